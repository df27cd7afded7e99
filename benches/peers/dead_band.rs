//! Transforms to levels under a dead band, one tick after the levels that may be kept.

use std::f32::consts::SQRT_2;
use std::hint::black_box;

use posewire::quantize::{DeadBand, Range, Rotation};
use posewire::record::{Quantize, TransformLayout};
use posewire::{Quat, Transform, Vec3};

use crate::common::backend;
use crate::common::scalar::{self, Slot, dequantize_rotation, quantize_rotation};
use crate::{Bench, ENTITIES};

type Levels = [u32; TransformLayout::DEFAULT.level_count()];

const BAND: DeadBand = DeadBand::DEFAULT;
/// How far a number may stray, in metres and in levels.
const DISTANCE: f32 = (0.5 + BAND.margin()) * Range::POSITION.step();
const NUMBER_REACH: u32 = BAND.margin() as u32 + 1;

pub(crate) fn run(bench: &mut Bench) {
    let layout = TransformLayout::DEFAULT.with_backend(backend());
    let [before, now] = [0, 1].map(|tick| bench.motion.transforms(ENTITIES, tick));
    let [mut previous, mut plain, mut ours, mut theirs] = [0; 4].map(|_| vec![[0; 8]; ENTITIES]);
    layout.quantize(&before, 0, previous.as_flattened_mut());
    layout.quantize(&now, 0, plain.as_flattened_mut());

    // The chord of the stated angle, less what the test itself may round away.
    let angle = f64::from(BAND.max_error_degrees(Rotation::DEFAULT)).to_radians();
    let chord = (2.0 * (angle / 4.0).sin()) as f32 - 4.0 * f32::EPSILON;
    bench.race(
        "dead_band",
        &mut || {
            let (previous, out) = (previous.as_flattened(), ours.as_flattened_mut());
            black_box(layout.quantize_steady(black_box(&now), 0, previous, BAND, black_box(out)));
        },
        &mut [("scalar", &mut || {
            steady(black_box(&now), &previous, chord, black_box(&mut theirs))
        })],
    );
    assert!(ours == theirs && ours != plain && ours != previous);
}

/// Looks at the levels first, and decodes the previous ones only where they differ by little.
fn steady(transforms: &[Transform], previous: &[Levels], chord: f32, out: &mut [Levels]) {
    let reach = (chord / (SQRT_2 / 1022.0)) as u32 + 1;
    for ((transform, old), out) in transforms.iter().zip(previous).zip(out) {
        let Vec3 { x, y, z } = transform.position;
        let [dropped, a, b, c] =
            turn(transform.rotation, [old[3], old[4], old[5], old[6]], chord, reach);
        let [x, y, z] = [axis(x, old[0]), axis(y, old[1]), axis(z, old[2])];
        *out = [x, y, z, dropped, a, b, c, transform.teleports & 0xFF];
    }
}

#[inline(always)]
fn axis(value: f32, old: u32) -> u32 {
    let new = scalar::Default::quantize_axis(value);
    let holds = old != new
        && old.abs_diff(new) <= NUMBER_REACH
        && (value - scalar::Default::dequantize_axis(old)).abs() <= DISTANCE;
    if holds { old } else { new }
}

#[inline(always)]
fn turn(value: Quat, old @ [dropped, a, b, c]: [u32; 4], chord: f32, reach: u32) -> [u32; 4] {
    let packed = quantize_rotation(value, &Slot::FULL);
    let new = [packed & 3, packed >> 2 & 0x3FF, packed >> 12 & 0x3FF, packed >> 22];
    let old_packed = dropped | a << 2 | b << 12 | c << 22;
    let furthest = a.abs_diff(new[1]).max(b.abs_diff(new[2])).max(c.abs_diff(new[3]));
    if old_packed == packed || dropped > 3 || dropped == new[0] && furthest > reach {
        return new;
    }
    let held = glam::Vec4::from_array(dequantize_rotation(old_packed, &Slot::FULL).into());
    let value = glam::Vec4::from_array(value.into());
    let unit = value * value.length_recip().copysign(value.dot(held));
    if held.distance_squared(unit) <= chord * chord { old } else { new }
}
