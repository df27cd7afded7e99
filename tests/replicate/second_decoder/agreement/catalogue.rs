//! Manifests of the library's own record types and of invented ones.

use posewire::checked;
use posewire::quantize::{Grid, Range, Rotation};
use posewire::record::{
    AnimatorParametersLayout, AnimatorStateLayout, Axes, Field, FieldKind, Layout, Manifest,
    PoseLayout, RotationLayout, TransformLayout,
};
use rand::prelude::*;

const DOOR: TransformLayout =
    checked!(TransformLayout::DEFAULT.with_axes(Axes::ROTATION)).named("door");
const LIFT: TransformLayout = checked!(TransformLayout::DEFAULT.with_axes(Axes::Y)).named("lift");
const ARM: PoseLayout = checked!(PoseLayout::on_grid(3, &[10, 7, 4], Grid::Vixen)).named("arm");

pub(super) const BUILT_IN: [Layout; 8] = [
    TransformLayout::DEFAULT.layout(),
    DOOR.layout(),
    LIFT.layout(),
    RotationLayout::DEFAULT.layout(),
    PoseLayout::DEFAULT.layout(),
    ARM.layout(),
    AnimatorStateLayout::DEFAULT.layout(),
    AnimatorParametersLayout::DEFAULT.layout(),
];

/// Mostly of a few types, and now and then of as many as there may be.
pub(super) fn any_manifest(rng: &mut SmallRng) -> Manifest<'static> {
    let mut types = BUILT_IN.to_vec();
    types.extend(["é", "a", "ab", "Z"].map(|name| any_layout(name, rng)));
    types.shuffle(rng);
    types.truncate(rng.random_range(1..5));
    if rng.random_ratio(1, 20) {
        types.extend((types.len()..32).map(|i| any_layout(i.to_string().leak(), rng)));
    }
    let baselines = *[2, 3, 4, 8, 8, 8, 20].choose(rng).unwrap();
    Manifest::new(types.leak()).unwrap().with_content(rng.random()).with_baselines(baselines)
}

fn any_layout(name: &'static str, rng: &mut SmallRng) -> Layout<'static> {
    let fields =
        (0..rng.random_range(1..10)).map(|i| Field::new(i.to_string().leak(), any_kind(rng)));
    Layout::new(name, Vec::from_iter(fields).leak()).unwrap()
}

fn any_kind(rng: &mut SmallRng) -> FieldKind {
    let (grid, narrowest, finest) =
        if rng.random() { (Grid::Centered, 2, 16) } else { (Grid::Vixen, 1, 10) };
    let range = |rng: &mut SmallRng| {
        let (min, max) = (rng.random_range(-90.0..-1.0), rng.random_range(1.0..90.0));
        Range::on_grid(min, max, rng.random_range(narrowest..=32), grid).unwrap()
    };
    match rng.random_range(0..8) {
        0 => FieldKind::Bool,
        1 => {
            let shift = rng.random_range(0..32);
            FieldKind::Integer {
                min: i32::MIN >> rng.random_range(shift..32),
                max: i32::MAX >> shift,
            }
        }
        2 => FieldKind::Bits(rng.random_range(1..=32)),
        3 => FieldKind::Float,
        4 => FieldKind::Range(range(rng)),
        5 => {
            let sent = rng.random_range(1..8);
            FieldKind::Vector([1, 2, 4].map(|axis| (sent & axis != 0).then(|| range(rng))))
        }
        _ => FieldKind::Rotation(Rotation::on_grid(rng.random_range(4..=finest), grid).unwrap()),
    }
}
