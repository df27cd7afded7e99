//! Strategies for layouts, and for values that are hard on them.

use posewire::quantize::{Range, Rotation};
use posewire::record::{Axes, Pose, PoseLayout, TransformLayout};
use posewire::{Quat, Transform, Vec3};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rand::Rng;
use rand::rngs::SmallRng;

use crate::{GRIDS, all_rotations};

pub(crate) fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub(crate) fn ranges() -> impl Strategy<Value = Range> {
    let bounds = prop_oneof![
        (0.001f32..1e5).prop_map(|reach| (-reach, reach)),
        (0.001f32..1e5).prop_map(|max| (0.0, max)),
        (-1e4f32..1e4, 0.01f32..1e4).prop_map(|(min, span)| (min, min + span)),
        select(&[(-1e30, 1e30), (0.0, 1e-12), (-1e-12, 1e30)][..]),
    ];
    (bounds, 2..=32u32, select(&GRIDS[..]))
        .prop_map(|((min, max), bits, grid)| Range::on_grid(min, max, bits, grid).unwrap())
}

pub(crate) fn rotations() -> impl Strategy<Value = Rotation> {
    select(all_rotations().collect::<Vec<_>>())
}

/// Layouts for each of the kernel's specialised copies.
pub(crate) fn transform_layouts() -> impl Strategy<Value = TransformLayout<'static>> {
    let single = |bits: std::ops::RangeInclusive<u32>| {
        (-50f32..0.0, 50f32..4000.0, bits)
            .prop_map(|(min, max, b)| Range::new(min, max, b).unwrap())
    };
    let centered = (4..=16u32).prop_map(|bits| Rotation::new(bits).unwrap());
    let whole = prop_oneof![
        Just(TransformLayout::DEFAULT),
        [single(16..=16), single(16..=16), single(16..=16)]
            .prop_map(|axes| TransformLayout::new(axes, Rotation::DEFAULT)),
        ([single(2..=19), single(2..=19), single(2..=19)], centered)
            .prop_map(|(axes, rotation)| TransformLayout::new(axes, rotation)),
        ([ranges(), ranges(), ranges()], rotations())
            .prop_map(|(axes, rotation)| TransformLayout::new(axes, rotation)),
    ];
    (whole, prop_oneof![Just(15), 1..15]).prop_map(|(layout, mask)| {
        let parts = [Axes::X, Axes::Y, Axes::Z, Axes::ROTATION].into_iter().enumerate();
        let sent = parts.filter(|(bit, _)| mask >> bit & 1 == 1);
        layout.with_axes(sent.fold(Axes::NONE, |axes, (_, axis)| axes | axis)).unwrap()
    })
}

pub(crate) fn pose_layouts() -> impl Strategy<Value = PoseLayout<'static>> {
    let table = proptest::collection::vec(4..=10u8, 1..=Pose::SLOTS);
    (table, any::<bool>(), select(&GRIDS[..])).prop_map(|(table, full, grid)| {
        PoseLayout::on_grid(if full { Pose::SLOTS } else { table.len() }, &table, grid).unwrap()
    })
}

const SPECIAL: [f32; 12] = [
    0.0,
    -0.0,
    f32::NAN,
    -f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    f32::MIN,
    f32::MIN_POSITIVE,
    1e-40,
    -1e-45,
    1e-20,
];

fn special(rng: &mut SmallRng) -> f32 {
    SPECIAL[rng.random_range(0..SPECIAL.len())]
}

/// Moves a float by up to two of its neighbours.
fn nudge(value: f32, rng: &mut SmallRng) -> f32 {
    f32::from_bits(value.to_bits().wrapping_add_signed(rng.random_range(-2..=2)))
}

/// Mostly inside `range` and near the boundary between two levels; sometimes anything at all.
pub(crate) fn number(range: Range, rng: &mut SmallRng) -> f32 {
    let level = match rng.random_range(0..8) {
        0 => [-1, 0, i64::from(range.steps()) - 1, range.steps().into()][rng.random_range(0..4)],
        _ => rng.random_range(0..range.steps()).into(),
    };
    let step = (f64::from(range.max()) - f64::from(range.min())) / f64::from(range.steps());
    let after = |steps: f64| (f64::from(range.min()) + (level as f64 + steps) * step) as f32;
    match rng.random_range(0..40) {
        0 => special(rng),
        1 => f32::from_bits(rng.random()),
        2..20 => nudge(after(0.5), rng),
        _ => after(rng.random()),
    }
}

pub(crate) fn unit_rotation(rng: &mut SmallRng) -> Quat {
    let parts = glam::Vec4::from_array(rng.random()) * 2.0 - 1.0;
    bytemuck::cast(parts.normalize().to_array())
}

/// Unit or not, with ties for the largest component, boundaries between levels, and worse.
pub(crate) fn rotation(precision: Rotation, rng: &mut SmallRng) -> Quat {
    let mut parts: [f32; 4] = bytemuck::cast(unit_rotation(rng));
    let (one, other) = (rng.random_range(0..4), rng.random_range(0..4));
    match rng.random_range(0..40) {
        0 => parts[one] = special(rng),
        1 => parts = [special(rng); 4],
        2 => parts = parts.map(|part| part * 1e-6),
        3..6 => parts = parts.map(|part| 0.5f32.copysign(part)),
        6..12 => (parts[one], parts[other]) = (0.9, nudge(0.9, rng).copysign(parts[other])),
        12..16 => parts = parts.map(|part| part * 37.0),
        16..28 => {
            let step = precision.step();
            parts = parts.map(|part| ((part * 0.4 / step).floor() + 0.5) * step);
            parts[one] = 0.0;
            parts[one] = (1.0 - parts.iter().map(|part| part * part).sum::<f32>()).sqrt();
        }
        _ => {}
    }
    bytemuck::cast(parts)
}

pub(crate) fn transform(layout: &TransformLayout<'_>, rng: &mut SmallRng) -> Transform {
    let [x, y, z] = layout.position().map(|axis| number(axis.unwrap_or(Range::POSITION), rng));
    let rotation = rotation(layout.rotation().unwrap_or_default(), rng);
    Transform { position: Vec3::new(x, y, z), teleports: rng.random(), rotation }
}

pub(crate) fn pose(layout: &PoseLayout<'_>, rng: &mut SmallRng) -> Pose {
    let count = if rng.random() { layout.slots() as u32 } else { rng.random_range(0..27) };
    let slot = |slot| rotation(layout.slot(slot).unwrap_or_default(), rng);
    Pose { count, rotations: std::array::from_fn(slot) }
}
