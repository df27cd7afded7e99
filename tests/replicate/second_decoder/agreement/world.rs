//! A small world in which everything that a packet can tell of happens.

use posewire::quantize::Range;
use posewire::record::{FieldKind, Layout, Manifest, RecordSet, Words};
use posewire::replicate::{History, Interest};
use rand::prelude::*;

pub(super) const CLIENT: u32 = 1;

struct Body {
    interest: Interest,
    seen: bool,
    types: u32,
    /// How far along its path it is, and how far it goes in a tick.
    phase: f32,
    pace: f32,
}

pub(super) struct World {
    bodies: Vec<Body>,
    /// One in this many ticks does something to a body besides moving it.
    calm: u32,
}

impl World {
    pub(super) fn new(bodies: u32, rng: &mut SmallRng) -> Self {
        let body = |i: u32| Body {
            interest: Interest::new(
                (rng.random::<u32>() >> rng.random_range(0..32)) << 6 | (i + 1),
            ),
            seen: true,
            types: rng.random::<u32>() | 1,
            phase: rng.random_range(0.0..9.0),
            pace: 0.02,
        };
        Self { bodies: (0..bodies).map(body).collect(), calm: rng.random_range(4..60) }
    }

    pub(super) fn interest(&self) -> impl Iterator<Item = Interest> {
        self.bodies.iter().filter(|body| body.seen).map(|body| body.interest)
    }

    /// Moves and captures every body, in an open tick.
    pub(super) fn step(
        &mut self,
        history: &mut History<Vec<u32>>,
        manifest: &Manifest,
        rng: &mut SmallRng,
    ) {
        let ids: Vec<_> = self.bodies.iter().map(|body| body.interest.id()).collect();
        for (body, &id) in self.bodies.iter_mut().zip(&ids) {
            let exists = history.ids().any(|other| other == id);
            if rng.random_ratio(1, self.calm) {
                let some = RecordSet::from_bits(rng.random());
                match rng.random_range(0..16) {
                    0 if exists => history.despawn(id).unwrap(),
                    1 if exists => {
                        let parent = ids.choose(rng).filter(|&&parent| parent != id);
                        history.set_parents(&[id], &[*parent.unwrap_or(&0)]).unwrap();
                    }
                    2 if exists => history.grant(id, rng.random_range(0..3), some).unwrap(),
                    3 if exists => {
                        body.types = some.bits();
                        manifest.layouts().for_each(|l| history.remove_record(&l, id).unwrap());
                    }
                    4 => body.interest = body.interest.with_records(some),
                    5 => body.interest = Interest::new(id).with_interval(rng.random_range(1..5)),
                    6 => {
                        body.interest = Interest::new(id).with_weight(Interest::ALWAYS).confirmed()
                    }
                    7 => body.seen = false,
                    8 | 9 => (body.seen, body.types) = (true, body.types | 1),
                    10..13 => body.pace = 0.0,
                    _ => body.pace = *[0.0001, 0.01, 0.2, 2.0].choose(rng).unwrap(),
                }
            }
            body.phase += body.pace;
            for (index, layout) in manifest.layouts().enumerate() {
                if body.types >> index & 1 == 1 {
                    let words = Words::new(words(layout, body.phase), 0);
                    history.capture(&layout, &[id], &words).unwrap();
                }
            }
        }
    }
}

/// A record's values at a point of a smooth path, on which every third field moves in jerks.
fn words(layout: Layout, phase: f32) -> Vec<u32> {
    let mut words = Vec::new();
    for (place, field) in layout.fields().iter().enumerate() {
        let phase = if place % 3 == 2 { phase.floor() } else { phase };
        let wave = |lane: usize| (phase * (1.0 + 0.3 * lane as f32) + place as f32).sin();
        let within =
            |r: Range, lane| (r.min() + (r.max() - r.min()) * (0.5 + 0.55 * wave(lane))).to_bits();
        match field.kind {
            FieldKind::Bool => words.push((wave(0) > 0.0).into()),
            FieldKind::Integer { max, .. } => words.push((wave(0) * max as f32) as i32 as u32),
            FieldKind::Bits(_) => words.push((phase as u32).wrapping_mul(0x0123_4567)),
            FieldKind::Float => words.push(wave(0).to_bits()),
            FieldKind::Range(range) => words.push(within(range, 0)),
            FieldKind::Vector(axes) => {
                words.extend(axes.iter().flatten().zip(0..).map(|(&range, i)| within(range, i)));
            }
            FieldKind::Rotation(_) => words.extend((0..4).map(|lane| wave(lane).to_bits())),
            kind => panic!("no motion for {kind:?}"),
        }
    }
    words
}
