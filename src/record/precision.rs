//! The precision of a whole character, from which its pose layouts follow.

use posewire_simd::invariant;

use super::pose::SLOT_BITS;
use super::{Pose, PoseLayout};
use crate::constant::{first, nth, nth_mut};
use crate::quantize::{Grid, LayoutError, Rotation};

const MAX_SLOTS: usize = PrecisionTable::MAX_SLOTS;

/// In the order of their names, which is a manifest's.
const PART_NAMES: [&str; PrecisionTable::MAX_PARTS] = [
    "pose", "pose01", "pose02", "pose03", "pose04", "pose05", "pose06", "pose07", "pose08",
    "pose09", "pose10",
];

/// The bits of each of a character's slots, up to 256.
///
/// A character crosses the wire in *parts*, which are [`Pose`] records of one entity. Part `k` has
/// the slots from `24 × k` on.
///
/// ```
/// use posewire::record::{Manifest, PoseLayout, PrecisionTable};
/// use posewire::{checked, manifest};
///
/// const TABLE: PrecisionTable = checked!(PrecisionTable::new(&[9; 70]));
/// const POSES: [PoseLayout; TABLE.parts()] = checked!(TABLE.layouts());
/// const MANIFEST: Manifest = manifest![POSES[0], POSES[1], POSES[2]];
/// assert_eq!(POSES.map(|part| part.slots()), [24, 24, 22]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct PrecisionTable {
    bits: [u8; MAX_SLOTS],
    is_still: [bool; MAX_SLOTS],
    slots: usize,
    grid: Grid,
}

impl PrecisionTable {
    /// The most slots that a character has.
    pub const MAX_SLOTS: usize = 256;
    /// The most parts that a character has.
    pub const MAX_PARTS: usize = MAX_SLOTS.div_ceil(Pose::SLOTS);

    /// 4 to 10 bits a component for each of 1 to 256 slots, on the centered grid.
    pub const fn new(bits: &[u8]) -> Result<Self, LayoutError> {
        Self::on_grid(bits, Grid::Centered)
    }

    /// As [`new`](Self::new), on either grid.
    pub const fn on_grid(bits: &[u8], grid: Grid) -> Result<Self, LayoutError> {
        let mut table = match Self::finest(bits.len(), grid) {
            Ok(table) => table,
            Err(error) => return Err(error),
        };
        let mut slot = 0;
        while let (Some(&given), Some(held)) = (nth(bits, slot), nth_mut(&mut table.bits, slot)) {
            if given < *SLOT_BITS.start() || given > *SLOT_BITS.end() {
                return Err(LayoutError::SlotBits { slot, bits: given as u32 });
            }
            *held = given;
            slot += 1;
        }
        Ok(table)
    }

    /// Marks the slots whose joints seldom move. A [`Compensation`](crate::scene::Compensation)
    /// leaves those as they are, so that they cost no bytes. The layouts do not change.
    pub const fn with_still(mut self, mut slots: &[usize]) -> Result<Self, LayoutError> {
        while let [slot, rest @ ..] = slots {
            if *slot >= self.slots {
                let entries = slot.saturating_add(1);
                return Err(LayoutError::TableTooLong { entries, slots: self.slots });
            }
            self.set_still(*slot);
            slots = rest;
        }
        Ok(self)
    }

    /// The bits of a component, for each slot.
    pub const fn bits(&self) -> &[u8] {
        first(&self.bits, self.slots)
    }

    /// The slots that are marked as still, in order.
    pub fn still(&self) -> impl Iterator<Item = usize> {
        (0..self.slots).filter(|&slot| self.is_still(slot))
    }

    /// How many pose records the character takes.
    pub const fn parts(&self) -> usize {
        self.slots.div_ceil(Pose::SLOTS)
    }

    /// The layout of one part. They are named `pose`, and `pose01` to `pose10`.
    pub const fn part(&self, part: usize) -> Option<PoseLayout<'static>> {
        let Some(name) = nth(&PART_NAMES, part) else { return None };
        let Some((_, rest)) = self.bits().split_at_checked(part * Pose::SLOTS) else { return None };
        let bits = first(rest, Pose::SLOTS);
        match PoseLayout::on_grid(bits.len(), bits, self.grid) {
            Ok(layout) => Some(layout.named(name)),
            Err(_) => None,
        }
    }

    /// The layouts of all the parts, of which there must be `PARTS`.
    pub const fn layouts<const PARTS: usize>(
        &self,
    ) -> Result<[PoseLayout<'static>; PARTS], LayoutError> {
        if PARTS != self.parts() {
            return Err(LayoutError::PartCount { asked: PARTS, parts: self.parts() });
        }
        let (mut layouts, mut part) = ([PoseLayout::DEFAULT; PARTS], 0);
        while let (Some(layout), Some(held)) = (self.part(part), nth_mut(&mut layouts, part)) {
            *held = layout;
            part += 1;
        }
        Ok(layouts)
    }

    pub(crate) const fn finest(slots: usize, grid: Grid) -> Result<Self, LayoutError> {
        if slots == 0 || slots > MAX_SLOTS {
            return Err(LayoutError::SlotCount { slots });
        }
        Ok(Self { bits: [*SLOT_BITS.end(); _], is_still: [false; _], slots, grid })
    }

    pub(crate) fn slot(&self, slot: usize) -> Option<Rotation> {
        invariant!(Rotation::on_grid((*self.bits().get(slot)?).into(), self.grid)).ok()
    }

    pub(crate) fn is_still(&self, slot: usize) -> bool {
        self.is_still.get(slot) == Some(&true)
    }

    pub(crate) const fn set_still(&mut self, slot: usize) {
        if let Some(is_still) = nth_mut(&mut self.is_still, slot) {
            *is_still = true;
        }
    }

    /// Whether the slot had a bit to spare.
    pub(crate) fn take_bit(&mut self, slot: usize) -> bool {
        let spare = self.bits.get_mut(slot).filter(|bits| **bits > *SLOT_BITS.start());
        spare.map(|bits| *bits -= 1).is_some()
    }
}
