//! Four words of each of a vector's rows, wherever they lie in a table.
//!
//! All offsets are clamped in one instruction, which spares each row a check of its own.

use bytemuck::cast;

use super::block::wrapped;
use crate::lanes::{Lanes, WIDEST_VECTOR};

/// Offsets after each of which a table has four more words.
struct Offsets([u32; WIDEST_VECTOR]);

impl Offsets {
    /// `None` if a table of `len` words is too short for any.
    #[inline(always)]
    fn clamped<L: Lanes>(len: usize, offsets: L::U32) -> Option<Self> {
        let last = u32::try_from(len.checked_sub(4)?).unwrap_or(u32::MAX);
        let mut clamped = [0; WIDEST_VECTOR];
        L::store(L::min_u32(offsets, L::splat_u32(last)), &mut clamped);
        Some(Self(clamped))
    }

    #[inline(always)]
    fn get<L: Lanes>(&self, lane: usize) -> usize {
        let offset = wrapped(&self.0, lane);
        // SAFETY: it is a reference. Being volatile keeps it a load, which is quicker than taking
        // each lane out of its register.
        (if L::WIDTH == 1 { *offset } else { unsafe { core::ptr::read_volatile(offset) } }) as usize
    }
}

/// Transposes: lane `i` of the four vectors is the four words of `table` from `offsets[i]` on.
/// An offset that is too near the end reads the last four.
#[inline(always)]
pub(super) fn load_quads<L: Lanes>(table: &[u32], offsets: L::U32) -> [L::U32; 4] {
    let Some(offsets) = Offsets::clamped::<L>(table.len(), offsets) else { return [offsets; 4] };
    L::load_word_rows(
        #[inline(always)]
        // SAFETY: `table` has four words after each offset.
        |lane| unsafe { table.as_ptr().add(offsets.get::<L>(lane)).cast::<[u32; 4]>().read() },
    )
}

/// The inverse of [`load_quads`], for the first `count` words of the rows whose bit is in `lanes`.
/// The others go to the table's last four words, which must hold nothing.
#[inline(always)]
pub(super) fn store_quads<L: Lanes>(
    table: &mut [u32],
    offsets: L::U32,
    columns: [L::U32; 4],
    count: usize,
    lanes: u32,
) {
    let offsets = offsets | L::mask_to_u32(L::from_bitmask(!lanes));
    let Some(offsets) = Offsets::clamped::<L>(table.len(), offsets) else { return };
    // A copy for each length, so that no row branches.
    match count {
        0 | 1 => store_fronts::<L, 1>(table, &offsets, columns),
        2 => store_fronts::<L, 2>(table, &offsets, columns),
        3 => store_fronts::<L, 3>(table, &offsets, columns),
        _ => store_fronts::<L, 4>(table, &offsets, columns),
    }
}

/// `offsets` were clamped for `table`.
#[inline(always)]
fn store_fronts<L: Lanes, const N: usize>(
    table: &mut [u32],
    offsets: &Offsets,
    columns: [L::U32; 4],
) {
    L::store_word_rows(
        columns,
        #[inline(always)]
        |lane, row| {
            // SAFETY: `table` has four words after each offset.
            let to =
                unsafe { &mut *table.as_mut_ptr().add(offsets.get::<L>(lane)).cast::<[u32; 4]>() };
            let front: [u32; 2] = cast(cast::<_, [u64; 2]>(row)[0]);
            match N {
                1 => to[0] = row[0],
                2 => [to[0], to[1]] = front,
                3 => ([to[0], to[1]], to[2]) = (front, row[2]),
                _ => *to = row,
            }
        },
    );
}
