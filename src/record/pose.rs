//! The pose record: a count and up to 24 rotations.

use core::ops::RangeInclusive;

use posewire_simd::codec::{PosePlan, used_slot};

use super::kernel::{component, kernel_codec};
use super::layout::Summary;
use super::typed::typed_layout;
use super::{Field, FieldKind, Layout, Pose, Strided};
use crate::constant::first;
use crate::quantize::{Grid, LayoutError, Rotation, Tally};

/// The bits that a slot's components can have.
pub(super) const SLOT_BITS: RangeInclusive<u8> = 4..=10;
const FULL_BITS: u8 = *SLOT_BITS.end();

const SLOT_NAMES: [&str; Pose::SLOTS] = [
    "slot0", "slot1", "slot2", "slot3", "slot4", "slot5", "slot6", "slot7", "slot8", "slot9",
    "slot10", "slot11", "slot12", "slot13", "slot14", "slot15", "slot16", "slot17", "slot18",
    "slot19", "slot20", "slot21", "slot22", "slot23",
];

/// How [`Pose`]s cross the wire: an 8-bit count, then every slot at its own precision.
///
/// Slots that a pose does not use are sent as zeros. A count above the layout's slots is clamped.
/// A character with more than 24 gets its layouts from a [`PrecisionTable`](super::PrecisionTable).
///
/// ```
/// use posewire::checked;
/// use posewire::record::PoseLayout;
///
/// // The pelvis and spine at full precision, and the limbs coarser.
/// const RAGDOLL: PoseLayout = checked!(PoseLayout::new(8, &[10, 10, 10, 8, 6, 6, 6, 6]));
/// assert_eq!(RAGDOLL.bits(), 8 + 3 * 32 + 26 + 4 * 20);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PoseLayout<'a> {
    summary: Summary<'a>,
    fields: [Field<'static>; 1 + Pose::SLOTS],
    plan: PosePlan,
}

impl<'a> PoseLayout<'a> {
    /// 24 slots at 10 bits a component, which is 776 bits, under the name `pose`.
    pub const DEFAULT: Self = crate::checked!(Self::new(Pose::SLOTS, &[]));

    /// A layout of 1 to 24 slots on the centered grid, under the name `pose`. `precision` gives
    /// each slot 4 to 10 bits a component; those that it leaves out get 10.
    pub const fn new(slots: usize, precision: &[u8]) -> Result<Self, LayoutError> {
        Self::on_grid(slots, precision, Grid::Centered)
    }

    /// As [`new`](Self::new), on either grid.
    #[expect(clippy::indexing_slicing, reason = "a const fn has no `get`; the loop bounds it")]
    pub const fn on_grid(slots: usize, precision: &[u8], grid: Grid) -> Result<Self, LayoutError> {
        if slots == 0 || slots > Pose::SLOTS {
            return Err(LayoutError::SlotCount { slots });
        }
        if precision.len() > slots {
            return Err(LayoutError::TableTooLong { entries: precision.len(), slots });
        }
        let mut table = [FULL_BITS; Pose::SLOTS];
        let mut fields = [Field::new("count", FieldKind::Bits(8)); 1 + Pose::SLOTS];
        let mut slot = 0;
        while slot < Pose::SLOTS {
            if slot < precision.len() {
                table[slot] = precision[slot];
            }
            let bits = table[slot] as u32;
            let (Ok(rotation), ..=FULL_BITS) = (Rotation::on_grid(bits, grid), table[slot]) else {
                return Err(LayoutError::SlotBits { slot, bits });
            };
            fields[1 + slot] = Field::new(SLOT_NAMES[slot], FieldKind::Rotation(rotation));
            slot += 1;
        }
        let summary = Summary::of("pose", first(&fields, 1 + slots));
        Ok(Self { summary, fields, plan: PosePlan::new(table, slots, grid) })
    }

    /// The layout that has these fields, if they are a pose's.
    pub fn from_layout(layout: Layout<'a>) -> Option<Self> {
        let slots = layout.fields().get(1..)?;
        let (mut table, mut grid) = ([FULL_BITS; Pose::SLOTS], Grid::Centered);
        for (bits, slot) in table.iter_mut().zip(slots) {
            let FieldKind::Rotation(rotation) = slot.kind else { return None };
            (*bits, grid) = (rotation.component_bits() as u8, rotation.grid());
        }
        Self::on_grid(slots.len(), table.get(..slots.len())?, grid).ok()?.standing_for(layout)
    }

    /// How many slots are sent.
    pub const fn slots(&self) -> usize {
        self.summary.level_count() / 4
    }

    /// The precision of one slot, if it is sent.
    pub const fn slot(&self, slot: usize) -> Option<Rotation> {
        match self.fields().split_at_checked(slot) {
            Some((_, [_, Field { kind: FieldKind::Rotation(rotation), .. }, ..])) => {
                Some(*rotation)
            }
            _ => None,
        }
    }

    #[inline]
    const fn fields(&self) -> &[Field<'static>] {
        first(&self.fields, 1 + self.slots())
    }

    fn lane_of(&self, poses: Strided<'_, Pose>, record: usize, lane: usize) -> Option<f64> {
        let (slot, index) = (lane.checked_sub(1)? / 4, lane.checked_sub(1)? % 4);
        component(used_slot(poses, record, slot)?, index)
    }
}

typed_layout!(PoseLayout);
kernel_codec!(PoseLayout, Pose);
