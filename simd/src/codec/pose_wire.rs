//! A pose's slots in lanes, to and from a record in memory.

use bytemuck::cast;

use super::pose::{PosePlan, SLOTS, Slot};
use super::rotation::Precision;
use super::wire::little_endian;
use crate::lanes::Lanes;
use crate::strided::{Rows, RowsMut};

/// A packed slot is moved as up to 16 bytes from the one that it starts in. Any `u8` is a start that
/// fits in this, which spares a bounds check for each slot.
pub(super) type Window = [u8; u8::MAX as usize + 16];

/// Writes as many lanes as `out` has room for.
#[inline(always)]
pub(super) fn store_levels<L: Lanes>(levels: [L::U32; 4], out: &mut [u32]) {
    if let Some(rows) = RowsMut::<L, [u32; 4]>::within(out, 0, 4) {
        return rows.store_words::<0>(levels);
    }
    let slots = out.as_chunks_mut().0;
    L::store_word_rows(
        levels,
        #[inline(always)]
        |lane, row| slots.get_mut(lane).into_iter().for_each(|slot| *slot = row),
    );
}

/// Lays the count and the slots end to end at the front of `out`, and may spoil what follows.
#[inline(always)]
pub(super) fn write_packed<L: Lanes>(
    plan: &PosePlan,
    count: u32,
    slots: &[u32; SLOTS],
    out: &mut [u8],
) -> Option<()> {
    let mut spare = None;
    let window: &mut Window = match out.first_chunk_mut() {
        Some(window) => window,
        None => spare.insert([0; _]),
    };
    window[0] = count as u8;
    // Slots that are not sent are zero, and lie at the end of the record.
    let mut pending = 0u64;
    for group in (0..SLOTS).step_by(L::WIDTH) {
        // An inner loop this short is unrolled.
        for slot in group..group + L::WIDTH {
            let Slot { byte, bit, advance, .. } = *plan.table.get(slot)?;
            let shifted = u64::from(*slots.get(slot)?).wrapping_shl(bit.into());
            pending = pending.wrapping_shr(advance.into()) | shifted;
            *window.get_mut(byte.into()..)?.first_chunk_mut()? = pending.to_le_bytes();
        }
    }
    if let Some(spare) = &spare {
        out.get_mut(..plan.bytes)?.copy_from_slice(spare.get(..plan.bytes)?);
    }
    Some(())
}

/// The levels of the slots in `table`, each of which starts at `bit` of its first byte.
#[inline(always)]
pub(super) fn read_packed<L: Lanes>(
    table: &[Slot],
    bit: L::U32,
    precision: &Precision<L>,
    window: &Window,
) -> [L::U32; 4] {
    let [low, high, ..] = L::load_word_rows(
        #[inline(always)]
        |lane| {
            let byte = table.get(lane).map_or(0, |slot| usize::from(slot.byte));
            let row = window.get(byte..).and_then(<[u8]>::first_chunk::<16>);
            cast(row.copied().unwrap_or_default())
        },
    );
    let (low, high) = (little_endian::<L>(low), little_endian::<L>(high));
    let slot = L::shr_each(low, bit) | L::shl_each(high + high, L::splat_u32(31) - bit);

    let (a, bits, top) = (L::shr(slot, 2), precision.bits, precision.top());
    let b = L::shr_each(a, bits);
    [slot & L::splat_u32(3), a & top, b & top, L::shr_each(b, bits) & top]
}

/// Reads as many lanes as `input` has.
#[inline(always)]
pub(super) fn load_levels<L: Lanes>(precision: &Precision<L>, input: &[u32]) -> [L::U32; 4] {
    let [dropped, a, b, c] = match Rows::<L, [u32; 4]>::within(input, 0, 4) {
        Some(rows) => rows.load_words::<0>(),
        None => L::load_word_rows(
            #[inline(always)]
            |lane| input.as_chunks().0.get(lane).copied().unwrap_or_default(),
        ),
    };
    let (dropped, top) = (L::min_u32(dropped, L::splat_u32(3)), precision.top());
    [dropped, L::min_u32(a, top), L::min_u32(b, top), L::min_u32(c, top)]
}
