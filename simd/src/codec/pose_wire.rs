//! A pose's slots in lanes, to and from a record in memory.

use bytemuck::{Pod, Zeroable, cast, try_cast_slice};

use super::pose_plan::{COUNT_BITS, MAX_BYTES, PackedSlot, PosePlan, SLOTS};
use super::rotation::Precision;
use super::wire::{copy_to_front, little_endian};
use crate::invariant;
use crate::lanes::{Lanes, WIDEST_VECTOR};
use crate::strided::{Rows, RowsMut};

/// A packed slot is read as the 16 bytes from the one that it starts in. Any `u8` is a start that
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

/// A pose whose slots are each packed into a word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Packed {
    pub(super) count: u32,
    /// Those not in use are zero.
    pub(super) slots: [u32; SLOTS],
}

/// A record is stored 16 bytes at a time, and the longest takes this many such rows.
const ROWS: usize = MAX_BYTES.div_ceil(16);

/// Lays each pose's count and slots end to end, now with a pose to a lane, so that every shift is
/// the same for all. It writes as many records as `out` has room for, and may spoil later ones.
#[inline(always)]
pub(super) fn write_packed<L: Lanes>(
    plan: &PosePlan,
    poses: &[Packed],
    out: &mut [u8],
) -> Option<()> {
    let (poses, stride): (&[u32], _) = (try_cast_slice(poses).ok()?, size_of::<Packed>() / 4);
    let mut words = [L::splat_u32(0); 4 * ROWS];
    let (mut pending, mut at) =
        (Rows::<L, u32>::within(poses, 0, stride)?.load_word::<0>(), COUNT_BITS);
    for (index, table) in
        plan.table.as_chunks::<4>().0.iter().take(plan.slots.div_ceil(4)).enumerate()
    {
        let slots = Rows::<L, [u32; 4]>::within(poses, 1 + 4 * index, stride)?.load_words::<0>();
        for (&slot, entry) in slots.iter().zip(table) {
            let (shift, width) = (at % 32, 2 + 3 * u32::from(entry.component_bits));
            pending = pending | L::shl(slot, shift);
            if shift + width >= 32 {
                *words.get_mut(at as usize / 32)? = little_endian::<L>(pending);
                pending = L::shr(L::shr(slot, 1), 31 - shift);
            }
            at += width;
        }
    }
    *words.get_mut(at as usize / 32)? = little_endian::<L>(pending);

    let rows = words.as_chunks().0.get(..plan.bytes.div_ceil(16))?;
    let mut spare = None;
    let fits = out.len() >= plan.bytes * L::WIDTH + 16;
    let room = if fits { &mut *out } else { spare.insert([0; 16 * ROWS * WIDEST_VECTOR]) };
    // A record's last row runs over into the next one's first, so the first rows go last.
    for (index, &row) in rows.iter().enumerate().rev() {
        RowsMut::<L, [u32; 4]>::within(room, 16 * index, plan.bytes)?.store_words::<0>(row);
    }
    if let Some(spare) = &spare {
        let len = out.len().min(plan.bytes * L::WIDTH);
        copy_to_front(out, spare.get(..len)?)?;
    }
    Some(())
}

/// The levels of the slots in `table`, each of which starts at `bit` of its first byte.
#[inline(always)]
pub(super) fn read_packed<L: Lanes>(
    table: &[PackedSlot],
    bit: L::U32,
    precision: &Precision<L>,
    window: &Window,
) -> [L::U32; 4] {
    let [low, high, ..] = L::load_word_rows(
        #[inline(always)]
        |lane| {
            let byte = invariant!(table.get(lane)).map_or(0, |slot| usize::from(slot.byte));
            let row = window.get(byte..).and_then(<[u8]>::first_chunk::<16>);
            cast(invariant!(row).copied().unwrap_or_default())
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
