//! The record types that the targets replicate.

use posewire::checked;
use posewire::quantize::{Range, Rotation};
use posewire::record::{
    AnimatorStateLayout, Field, FieldKind, Layout, Manifest, PoseLayout, RotationLayout,
    TransformLayout,
};

pub const TRANSFORM: Layout = TransformLayout::DEFAULT.layout();
/// Its last eight slots make a series of like blocks.
const POSE: PoseLayout = checked!(PoseLayout::new(10, &[10, 4, 6, 6, 6, 6, 6, 6, 6, 6]));
const GEAR: Layout = checked!(Layout::new("gear", GEAR_FIELDS));

/// Every kind of lane, some of 32 bits, in several blocks.
const GEAR_FIELDS: &[Field] = &[
    Field::new("serial", FieldKind::Bits(32)),
    Field::new("heat", FieldKind::Float),
    Field::new("score", FieldKind::Integer { min: -5, max: 200 }),
    Field::new("velocity", FieldKind::Vector([Some(checked!(Range::new(-20.0, 20.0, 10))); 3])),
    Field::new("aim", FieldKind::Rotation(checked!(Rotation::new(15)))),
    Field::new("fuel", FieldKind::Range(checked!(Range::new(0.0, 50.0, 32)))),
    Field::new("armed", FieldKind::Bool),
];

const ALL: &[Layout] = &[
    TRANSFORM,
    POSE.layout(),
    GEAR,
    RotationLayout::DEFAULT.layout(),
    AnimatorStateLayout::DEFAULT.layout(),
];
const WITHOUT_TRANSFORMS: &[Layout] = &[GEAR, POSE.layout()];

pub const MANIFESTS: [Manifest; 4] = [
    checked!(Manifest::new(ALL)).with_baselines(12),
    checked!(Manifest::new(ALL)).with_baselines(2),
    checked!(Manifest::new(&[TRANSFORM])),
    checked!(Manifest::new(WITHOUT_TRANSFORMS)).with_baselines(4),
];
