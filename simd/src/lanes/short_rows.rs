//! The byte permutations by which AVX-512 moves four rows of up to 16 bytes at once.
//!
//! Between the rows and the lanes stand *pairs*: a vector with the first two words of eight rows,
//! and one with their other two. Each table is indexed by a row's size, and picks from two vectors.
#![expect(clippy::indexing_slicing, reason = "the tables are made while compiling")]

const VECTOR: usize = 64;
const PAIR: usize = 8;
const SIZES: usize = 2 * PAIR + 1;

/// From two vectors of four rows each: their first pairs, and their second.
pub(super) const GATHER: &[[[u8; VECTOR]; 2]; SIZES] = &table(true);
/// From the first and second pairs of eight rows: the first four rows, and the other four.
pub(super) const SCATTER: &[[[u8; VECTOR]; 2]; SIZES] = &table(false);

const fn table(gather: bool) -> [[[u8; VECTOR]; 2]; SIZES] {
    let (mut table, mut size) = ([[[0; VECTOR]; 2]; SIZES], 0);
    while size < SIZES {
        let mut at = 0;
        while at < 8 * size {
            let (row, byte) = (at / size, at % size);
            let in_rows = row / 4 * VECTOR + row % 4 * size + byte;
            let in_pairs = byte / PAIR * VECTOR + row * PAIR + byte % PAIR;
            let (to, from) = if gather { (in_pairs, in_rows) } else { (in_rows, in_pairs) };
            table[size][to / VECTOR][to % VECTOR] = from as u8;
            at += 1;
        }
        size += 1;
    }
    table
}

/// A bit for each byte of four rows, if `len` bytes hold sixteen. `size` is 16 at most.
#[inline(always)]
pub(super) fn mask(len: usize, size: usize) -> Option<u64> {
    (len >= 16 * size).then_some(!u64::MAX.unbounded_shl(4 * size as u32))
}
