//! The wire page's arithmetic, written out plainly, as a check on the one-lane backend.

use std::f32::consts::FRAC_1_SQRT_2;

use posewire::Quat;
use posewire::quantize::{Grid, Range, Rotation};
use proptest::prelude::*;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::inputs::{self, config};
use crate::words;

/// The centre, scale and step of a range whose arithmetic is `f32`.
fn single(range: Range) -> Option<(f32, f32, f32)> {
    let half = (range.steps() / 2) as f32;
    let (low, high) = (range.min() / 2.0, range.max() / 2.0);
    let (scale, reach) = (half / (high - low), range.min().abs().max(range.max().abs()));
    (range.grid() == Grid::Centered && reach * scale <= 524_288.0).then_some((
        low + high,
        scale,
        (high - low) / half,
    ))
}

fn quantize(range: Range, value: f32) -> u32 {
    let (min, max, steps) =
        (f64::from(range.min()), f64::from(range.max()), f64::from(range.steps()));
    if range.grid() == Grid::Vixen {
        let t = (f64::from(value) - min) / (max - min);
        return if t > 1.0 { range.steps() } else { (t * steps + 0.5) as u32 };
    }
    let half = steps / 2.0;
    let offset = match single(range) {
        _ if value.is_nan() => 0.0,
        Some((center, scale, _)) => f64::from((value - center) * scale),
        None => (f64::from(value) - (min + max) / 2.0) * (half / ((max - min) / 2.0)),
    };
    (offset.clamp(-half, half).round_ties_even() + half) as u32
}

fn dequantize(range: Range, level: u32) -> f32 {
    let (min, max, steps) =
        (f64::from(range.min()), f64::from(range.max()), f64::from(range.steps()));
    let level = f64::from(level).min(steps);
    match single(range) {
        _ if range.grid() == Grid::Vixen => (min + level / steps * (max - min)) as f32,
        _ if level == 0.0 => range.min(),
        _ if level == steps => range.max(),
        Some((center, _, step)) => center + (level - steps / 2.0) as f32 * step,
        None => ((min + max) / 2.0 + (level - steps / 2.0) * ((max - min) / steps)) as f32,
    }
}

/// `a * b + c`: rounded twice, or once where a fused multiply-add is being imitated.
pub(crate) type MulAdd = fn(f32, f32, f32) -> f32;
pub(crate) const UNFUSED: MulAdd = |a, b, c| a * b + c;

fn normalize(q: [f32; 4], mul_add: MulAdd) -> [f32; 4] {
    let sum = q.iter().fold(0.0, |sum, &part| mul_add(part, part, sum));
    if sum < 1e-12 || !sum.is_finite() {
        return [0.0, 0.0, 0.0, 1.0];
    }
    q.map(|part| part * (1.0 / sum.sqrt()))
}

fn vixen_component() -> Range {
    Range::on_grid(-FRAC_1_SQRT_2, FRAC_1_SQRT_2, 10, Grid::Vixen).unwrap()
}

pub(crate) fn quantize_rotation(rotation: Rotation, q: Quat, mul_add: MulAdd) -> [u32; 4] {
    let q = normalize(bytemuck::cast(q), mul_add);
    let dropped = (0..4).find(|&i| q.iter().all(|part| part.abs() <= q[i].abs())).unwrap();
    let bits = rotation.component_bits();
    let level = |part| match rotation.grid() {
        Grid::Vixen => quantize(vixen_component(), part) >> (10 - bits),
        _ => quantize(Range::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2, bits).unwrap(), part),
    };
    let mut kept = (0..4).filter(|&i| i != dropped).map(|i| level(q[i] * q[dropped].signum()));
    [dropped as u32, kept.next().unwrap(), kept.next().unwrap(), kept.next().unwrap()]
}

fn dequantize_rotation(rotation: Rotation, [dropped, levels @ ..]: [u32; 4]) -> Quat {
    let bits = rotation.component_bits();
    let half = (1 << (bits - 1)) - 1;
    let [a, b, c] = levels.map(|level| match rotation.grid() {
        Grid::Vixen => dequantize(vixen_component(), (level << (10 - bits)) | (512 >> bits)),
        _ => (level as i32 - half).min(half) as f32 * (FRAC_1_SQRT_2 / half as f32),
    });
    let mut parts = vec![a, b, c];
    parts.insert(dropped as usize, (1.0 - (a * a + b * b + c * c)).max(0.0).sqrt());
    bytemuck::cast(normalize(parts.try_into().unwrap(), UNFUSED))
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn ranges_follow_the_wire_page(range in inputs::ranges(), seed: u64, wild: u32) {
        let rng = &mut SmallRng::seed_from_u64(seed);
        for _ in 0..100 {
            let value = inputs::number(range, rng);
            let level = range.quantize(value);
            prop_assert_eq!(level, quantize(range, value), "{:e}", value);
            prop_assert_eq!(level, range.quantize_f64(value.into()));
            prop_assert_eq!(range.dequantize(level).to_bits(), dequantize(range, level).to_bits());
        }
        prop_assert_eq!(range.dequantize(wild), dequantize(range, wild));
    }

    #[test]
    fn rotations_follow_the_wire_page(rotation in inputs::rotations(), seed: u64, any: [u32; 4]) {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let mut any = any.map(|level| level % (1 << rotation.component_bits()));
        any[0] %= 4;
        for _ in 0..50 {
            let q = inputs::rotation(rotation, rng);
            let levels = rotation.quantize(q);
            prop_assert_eq!(levels, quantize_rotation(rotation, q, UNFUSED), "{:?}", q);
            for levels in [levels, any] {
                let (ours, plain) = ([rotation.dequantize(levels)], [dequantize_rotation(rotation, levels)]);
                prop_assert_eq!(words(&ours), words(&plain));
            }
        }
    }
}
