//! The record types that the tests replicate.

use posewire::record::{Manifest, PoseLayout, RecordSet, TransformLayout};
use posewire::{Quat, Vec3, checked, manifest, record};

record! {
    /// Has every kind of lane, some of 32 bits, and a rotation that lies across two blocks.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct Gear as "gear" {
        pub(crate) serial: u32,
        pub(crate) heat: f32,
        pub(crate) score: i32,
        pub(crate) velocity: Vec3 = vector(-20.0, 20.0, 10),
        pub(crate) aim: Quat = rotation(15),
        pub(crate) armed: bool,
    }
}

record! {
    /// What enemies must not see.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct Secret as "secret" {
        pub(crate) rounds: u8 = integer(0, 200),
    }
}

pub(crate) const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
pub(crate) const POSE: PoseLayout = checked!(PoseLayout::new(24, &[10, 4, 6, 8, 5]));
pub(crate) const MANIFEST: Manifest = manifest![TRANSFORM, POSE, Gear::LAYOUT, Secret::LAYOUT];

pub(crate) const TYPES: usize = MANIFEST.type_count();
pub(crate) const TRANSFORM_INDEX: usize = MANIFEST.index_of(TRANSFORM.layout()).unwrap();
pub(crate) const GEAR_INDEX: usize = MANIFEST.index_of(Gear::LAYOUT.layout()).unwrap();
pub(crate) const POSE_INDEX: usize = MANIFEST.index_of(POSE.layout()).unwrap();
pub(crate) const SECRET_INDEX: usize = MANIFEST.index_of(Secret::LAYOUT.layout()).unwrap();

pub(crate) const MOTION: RecordSet = checked!(MANIFEST.records(&[TRANSFORM.layout()]));
pub(crate) const SECRET: RecordSet = checked!(MANIFEST.records(&[Secret::LAYOUT.layout()]));
