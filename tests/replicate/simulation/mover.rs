//! Values for a record of any layout, which coast, swerve and jump.

use std::rc::Rc;

use posewire::record::{FieldKind, Layout, Quantize, Words};
use posewire::replicate::History;
use rand::Rng;
use rand::rngs::SmallRng;

use super::scenario::pick;

pub(super) struct Mover {
    layout: Layout<'static>,
    words: Vec<u32>,
    /// What each word gains in a step; 0 for one that stands still.
    rates: Vec<f32>,
    /// As the codec has them, whatever a History makes of the words.
    pub(super) levels: Rc<[u32]>,
}

impl Mover {
    pub(super) fn new(layout: Layout<'static>, random: &mut SmallRng) -> Self {
        let lanes = layout.level_count();
        let (words, rates) = (vec![0; lanes], vec![0.0; lanes]);
        let mut mover = Self { layout, words, rates, levels: Rc::new([]) };
        mover.change(random, true);
        mover
    }

    pub(super) fn advance(&mut self, random: &mut SmallRng) {
        let teleport = random.random_bool(0.01);
        self.change(random, teleport);
    }

    pub(super) fn capture(&self, history: &mut History<Vec<u32>>, id: u32) {
        history.capture(&self.layout, &[id], &Words::new(&self.words, 0)).unwrap();
    }

    fn change(&mut self, random: &mut SmallRng, teleport: bool) {
        if teleport || random.random_bool(0.05) {
            let pace = pick(random, &[0.001, 0.03, 0.3]);
            self.rates.fill_with(|| pace * pick(random, &[0.0, 0.0, -1.0, -0.3, 0.1, 0.7]));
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
                    FieldKind::Rotation(_) => ((value + rate + 3.0) % 2.0 - 1.0).to_bits(),
                    _ if teleport => {
                        (pick(random, &[15.0, 1100.0]) * random.random_range(-1f32..1.0)).to_bits()
                    }
                    _ => (value + 3.0 * rate).to_bits(),
                };
            }
        }
        let mut levels = vec![0; self.words.len()];
        self.layout.quantize(&Words::new(&self.words, 0), 0, &mut levels);
        self.levels = levels.into();
    }
}
