//! Values for a record of any layout, which coast, swerve and jump.

use posewire::record::{FieldKind, Layout, Quantize, Words};
use posewire::replicate::History;
use rand::Rng;

use super::random::Random;
use super::truth::Digest;

pub(super) struct Mover {
    layout: Layout<'static>,
    words: Vec<u32>,
    /// What each word gains in a step; 0 for one that stands still.
    rates: Vec<f32>,
}

/// Records of one type that are to be captured in one call.
pub(super) struct Batch {
    layout: Layout<'static>,
    ids: Vec<u32>,
    words: Vec<u32>,
    levels: Vec<u32>,
}

impl Mover {
    pub(super) fn new(layout: Layout<'static>, random: &mut Random) -> Self {
        let lanes = layout.level_count();
        let (words, rates) = (vec![0; lanes], vec![0.0; lanes]);
        let mut mover = Self { layout, words, rates };
        mover.change(random, true);
        mover
    }

    pub(super) fn advance(&mut self, random: &mut Random) {
        let teleport = random.chance(0.01);
        self.change(random, teleport);
    }

    fn change(&mut self, random: &mut Random, teleport: bool) {
        if teleport || random.chance(0.05) {
            let pace = random.pick(&[0.001, 0.03, 0.3]);
            self.rates.fill_with(|| pace * random.pick(&[0.0, 0.0, -1.0, -0.3, 0.1, 0.7]));
        }
        let mut lanes = self.words.iter_mut().zip(&self.rates);
        for field in self.layout.fields() {
            for (word, &rate) in lanes.by_ref().take(field.level_count()) {
                let value = f32::from_bits(*word);
                *word = match field.kind {
                    // A pose keeps all its slots in use.
                    FieldKind::Bits(_) if field.name == "count" => 24,
                    FieldKind::Bits(8) => *word + u32::from(teleport),
                    FieldKind::Bool => *word ^ u32::from(rate > 0.0),
                    FieldKind::Integer { min, max } if teleport => {
                        random.random_range(min..=max) as u32
                    }
                    FieldKind::Bits(_) | FieldKind::Float if teleport => random.random(),
                    FieldKind::Bits(_) | FieldKind::Float | FieldKind::Integer { .. } => {
                        word.wrapping_add_signed((rate * rate * rate * 1e5) as i32)
                    }
                    FieldKind::Rotation(_) if teleport => random.random_range(-1f32..1.0).to_bits(),
                    FieldKind::Rotation(_) => {
                        let next = value + rate;
                        if next.abs() > 1.0 { next - 2f32.copysign(next) } else { next }.to_bits()
                    }
                    _ if teleport => {
                        (random.pick(&[15.0, 1100.0]) * random.random_range(-1f32..1.0)).to_bits()
                    }
                    _ => (value + 3.0 * rate).to_bits(),
                };
            }
        }
    }
}

impl Batch {
    pub(super) const fn new(layout: Layout<'static>) -> Self {
        Self { layout, ids: Vec::new(), words: Vec::new(), levels: Vec::new() }
    }

    pub(super) fn push(&mut self, id: u32, mover: &Mover) {
        self.ids.push(id);
        self.words.extend(&mover.words);
    }

    /// Empties it into `history`, and has each id `noted` with its levels as the codec has them,
    /// whatever the History makes of the words.
    pub(super) fn capture(
        &mut self,
        history: &mut History<Vec<u32>>,
        mut noted: impl FnMut(u32, Digest),
    ) {
        if self.ids.is_empty() {
            return;
        }
        let words = Words::new(&self.words, 0);
        history.capture(&self.layout, &self.ids, &words).unwrap();
        self.levels.resize(self.words.len(), 0);
        self.layout.quantize(&words, 0, &mut self.levels);
        for (id, levels) in self.ids.drain(..).zip(self.levels.chunks(self.layout.level_count())) {
            noted(id, Digest::of(levels));
        }
        self.words.clear();
    }
}
