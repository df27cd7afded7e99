//! Where each slot of a pose lies in its packed record.

use super::range::Grid;
use crate::Pose;

pub(super) const SLOTS: usize = Pose::SLOTS;
pub(super) const COUNT_BITS: u32 = 8;
pub(super) const MAX_BYTES: usize = 1 + 4 * SLOTS;
const MOST_COMPONENT_BITS: u8 = 10;

/// The constants for quantizing poses in one layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PosePlan {
    pub(super) table: [PackedSlot; SLOTS],
    pub(super) slots: usize,
    pub(super) bytes: usize,
    pub(super) grid: Grid,
}

/// A slot's width, and its place in a packed record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PackedSlot {
    pub(super) component_bits: u8,
    /// The byte that it starts in, and at which of its bits.
    pub(super) byte: u8,
    pub(super) bit: u8,
}

impl PosePlan {
    /// The first `slots` slots are sent, with components of 10 `bits` at most.
    #[expect(clippy::indexing_slicing, reason = "a const fn has no `get`; the loop bounds it")]
    pub const fn new(bits: [u8; SLOTS], slots: usize, grid: Grid) -> Self {
        let slots = if matches!(slots, 1..SLOTS) { slots } else { SLOTS };
        let mut table = [PackedSlot { component_bits: 0, byte: 0, bit: 0 }; SLOTS];
        let (mut slot, mut end) = (0, COUNT_BITS);
        while slot < SLOTS {
            let component_bits =
                if bits[slot] < MOST_COMPONENT_BITS { bits[slot] } else { MOST_COMPONENT_BITS };
            table[slot] = PackedSlot { component_bits, byte: (end / 8) as u8, bit: end as u8 % 8 };
            if slot < slots {
                end += 2 + 3 * component_bits as u32;
            }
            slot += 1;
        }
        Self { table, slots, bytes: end.div_ceil(8) as usize, grid }
    }
}
