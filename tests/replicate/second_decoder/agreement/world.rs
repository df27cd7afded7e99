//! A world of any manifest, whose levels drift, turn, rest and jump.

use std::f64::consts::SQRT_2;

use posewire::quantize::Tally;
use posewire::record::{Codec, FieldKind, Layout, Manifest, Quantize, RecordSet};
use posewire::replicate::History;
use rand::prelude::*;

/// Captures one record's levels as they are.
struct Levels(Layout<'static>);

impl Codec for Levels {
    fn layout(&self) -> Layout<'_> {
        self.0
    }
}

impl Quantize<[u32]> for Levels {
    fn count(&self, _: &[u32]) -> usize {
        1
    }

    fn quantize(&self, values: &[u32], _: usize, levels: &mut [u32]) -> Tally {
        levels[..values.len()].copy_from_slice(values);
        Tally::default()
    }

    fn unquantized(&self, _: &[u32], _: usize, _: usize) -> Option<f64> {
        None
    }
}

/// Has each entity's records change, and with the chance `churn` something else about it.
pub(super) fn play(
    history: &mut History<Vec<u32>>,
    manifest: &Manifest<'static>,
    ids: u32,
    churn: f64,
    rng: &mut SmallRng,
) {
    let tick = history.tick().unwrap();
    for id in 1..=ids {
        let is_new = !history.ids().any(|other| other == id);
        let is_resting =
            (tick / 8).wrapping_add(id).is_multiple_of(5) || id % 7 == 3 && tick % 32 > 2;
        for layout in manifest.layouts() {
            let has_it = history.levels(&layout, id).is_some();
            let share =
                if is_new { (2.5 / manifest.type_count() as f64).min(0.9) } else { churn / 8.0 };
            if if has_it { !is_resting } else { rng.random_bool(share) } {
                // There may be no room for the record.
                _ = history.capture(&Levels(layout), &[id], &levels(layout, id, tick, rng)[..]);
            }
        }
        if !is_new && rng.random_bool(churn) {
            let layout = manifest.layouts().choose(rng).unwrap();
            match rng.random_range(0..4) {
                0 => history.despawn(id).unwrap(),
                1 => history.remove_record(&layout, id).unwrap(),
                2 => history.set_parents(&[id], &[rng.random_range(0..id)]).unwrap(),
                _ => history
                    .grant(id, rng.random_range(0..3), RecordSet::from_bits(rng.random()))
                    .unwrap(),
            }
        }
    }
}

fn levels(layout: Layout<'_>, id: u32, tick: u32, rng: &mut SmallRng) -> Vec<u32> {
    let (mut levels, is_wild) = (Vec::new(), id % 6 == 5);
    for field in layout.fields() {
        // Each field of each entity keeps to a course of its own, which may be to stand still.
        let mut course = SmallRng::seed_from_u64(u64::from(id) << 32 | levels.len() as u64);
        let pace = *[0.0, 0.0, 1e-7, 1e-4, 0.003, 0.02, 0.1].choose(&mut course).unwrap();
        let mut wave = || {
            (course.random_range(0.0..7.0) + course.random::<f64>() * pace * f64::from(tick % 4096))
                .sin()
        };
        let top = |bits: u32| u32::MAX >> (32 - bits);
        if rng.random_ratio(1, if is_wild { 4 } else { 200 }) {
            let any = |bits| *[0, top(bits), rng.random::<u32>() & top(bits)].choose(rng).unwrap();
            levels.extend(field.lanes().map(|lane| lane.width).map(any));
        } else if let FieldKind::Rotation(rotation) = field.kind {
            let parts = [wave(), wave(), wave(), wave()];
            let largest =
                (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap();
            let length =
                parts.iter().map(|part| part * part).sum::<f64>().sqrt().copysign(parts[largest]);
            let middle = f64::from(top(rotation.component_bits() - 1));
            let others = (0..4).filter(|&part| part != largest);
            levels.push(largest as u32);
            levels.extend(
                others.map(|part| (middle * (1.0 + SQRT_2 * parts[part] / length)).round() as u32),
            );
        } else {
            levels.extend(
                field
                    .lanes()
                    .map(|lane| (f64::from(top(lane.width)) * (1.0 + wave()) / 2.0).round() as u32),
            );
        }
    }
    levels
}
