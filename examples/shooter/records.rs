//! What both ends are built with: ids, record types and capacities.

use std::ops::RangeInclusive;

use posewire::quantize::{Range, Rotation};
use posewire::record::{Manifest, PoseLayout, RecordSet, TransformLayout};
use posewire::replicate::Capacity;
use posewire::{checked, manifest};

/// A player's id is also the number of its client.
pub(crate) const PLAYERS: RangeInclusive<u32> = 1..=64;
pub(crate) const VEHICLES: RangeInclusive<u32> = 101..=108;
pub(crate) const CRATES: RangeInclusive<u32> = 201..=280;
pub(crate) const GRENADE: u32 = 900;

/// 8 km in steps of under 8 mm.
pub(crate) const MAP: Range = checked!(Range::new(-4000.0, 4000.0, 20));
pub(crate) const TRANSFORM: TransformLayout = TransformLayout::new([MAP; 3], Rotation::DEFAULT);
/// The pelvis and spine are finer than the limbs.
pub(crate) const RAGDOLL: PoseLayout =
    checked!(PoseLayout::new(11, &[10, 9, 8, 7, 7, 7, 7, 7, 7, 7, 7]));

posewire::record! {
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Health as "health" {
        pub points: u8 = integer(0, 100),
    }
}

// What is private is a record of its own, since interest shows or hides whole records.
posewire::record! {
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Ammo as "ammo" {
        pub magazine: u8 = integer(0, 30),
        pub reserve: u16 = integer(0, 300),
    }
}

pub(crate) const MANIFEST: Manifest = manifest![TRANSFORM, RAGDOLL, Health::LAYOUT, Ammo::LAYOUT];
pub(crate) const PRIVATE: RecordSet = checked!(MANIFEST.records(&[Ammo::LAYOUT.layout()]));
pub(crate) const PUBLIC: RecordSet = RecordSet::ALL.without(PRIVATE);

/// The server's History.
pub(crate) const WORLD: Capacity = Capacity::new(&MANIFEST, 160)
    .with_records(RAGDOLL.layout(), 8)
    .with_records(Health::LAYOUT.layout(), 64)
    .with_records(Ammo::LAYOUT.layout(), 64);
/// What one client sees.
pub(crate) const VIEW: Capacity = Capacity::new(&MANIFEST, 48).with_records(RAGDOLL.layout(), 4);
/// What one client owns.
pub(crate) const OWNED: Capacity = Capacity::new(&MANIFEST, 2).with_records(RAGDOLL.layout(), 0);
