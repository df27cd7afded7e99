//! Records of any length, a record to a lane.
//!
//! A *tile* is a block of records transposed: a line for each of a record's words, as long as the
//! widest vector. On a microcontroller that is one lane, and a tile is just the record.
//!
//! ```text
//! rows    a0 a1 a2 | b0 b1 b2 | c0 c1 c2 | d0 d1 d2 | e0 e1 e2 | …
//! tiles   [a0 b0 c0 d0] [a1 b1 c1 d1] [a2 b2 c2 d2] | [e0 f0 g0 h0] …
//! ```
//!
//! Work goes down one column of all the tiles at a time, so a layout that is known only at run
//! time is looked at once for many records.

use core::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, try_cast_slice_mut};

use crate::invariant;
use crate::lanes::{Lanes, WIDEST_VECTOR};

/// The most words that a record has.
const MAX_WORDS: usize = 128;
/// Words are moved four at a time, so a tile's last move may reach this many lines past it.
const OVERRUN: usize = 3;

/// One word of each record in a tile.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[cfg_attr(wide_backend, repr(align(16)))]
#[cfg_attr(avx2_backend, repr(align(64)))]
struct Line([u32; WIDEST_VECTOR]);

/// One word of four records, which is stored at once.
#[cfg(wide_backend)]
type Four = wide::u32x4;
#[cfg(not(wide_backend))]
type Four = [u32; 4];

/// Room on the stack for a [`Chunk`].
#[derive(Debug)]
pub struct ChunkRoom(MaybeUninit<[Line; MAX_WORDS + OVERRUN]>);

impl ChunkRoom {
    /// It costs nothing until it is used.
    #[inline(always)]
    #[expect(clippy::new_without_default, reason = "there is one use")]
    pub const fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    /// A chunk for as many as fit of `count` records of `words` words. Only that much is cleared.
    #[inline(always)]
    pub fn chunk(&mut self, words: usize, count: usize) -> Chunk<'_> {
        let words = words.clamp(1, MAX_WORDS);
        let tiles = (MAX_WORDS / words).min(count.div_ceil(WIDEST_VECTOR)).max(1);
        let (start, len) = (self.0.as_mut_ptr().cast::<Line>(), tiles * words + OVERRUN);
        // SAFETY: `tiles * words` is at most `MAX_WORDS`, so the lines lie in the room, and zeros
        // are a valid `Line`.
        let lines = unsafe {
            start.write_bytes(0, len);
            core::slice::from_raw_parts_mut(start, len)
        };
        Chunk { lines, words, capacity: tiles * WIDEST_VECTOR }
    }
}

/// The words of some records, in tiles.
#[derive(Debug)]
pub struct Chunk<'a> {
    lines: &'a mut [Line],
    words: usize,
    capacity: usize,
}

impl<'a> Chunk<'a> {
    /// The same records, lent in a way that leaves their length known to the compiler.
    #[inline(always)]
    pub const fn reborrow(&mut self) -> Chunk<'_> {
        Chunk { lines: self.lines, ..*self }
    }

    /// How many records it has room for, which is never none.
    #[inline(always)]
    pub const fn capacity(&self) -> usize {
        self.capacity
    }

    /// Has `write` give the words of each of the first `count` records, in order, from what `get`
    /// finds at its index. If both are inlined and the record's length is constant, the words go
    /// straight to their lines.
    #[inline(always)]
    pub fn fill<V>(
        &mut self,
        count: usize,
        get: impl Fn(usize) -> Option<V>,
        mut write: impl FnMut(V, &mut [u32]),
    ) -> Option<()> {
        if const { WIDEST_VECTOR == 1 } {
            let mut lines = &mut *self.lines;
            for record in 0..count {
                write(get(record)?, cast_slice_mut(lines.split_off_mut(..self.words)?));
            }
            return Some(());
        }
        let mut rows = [[0; MAX_WORDS]; 4];
        let (words, [a, b, c, d]) = (self.words, &mut rows);
        let [a, b, c, d] =
            [a.get_mut(..words)?, b.get_mut(..words)?, c.get_mut(..words)?, d.get_mut(..words)?];
        let (mut lines, mut first) = (&mut *self.lines, 0);
        while first < count {
            let (tile, records) = (lines.split_off_mut(..words)?, WIDEST_VECTOR.min(count - first));
            // A store to another cache line takes a cycle, so four records share each.
            for four in 0..records / 4 {
                let at = first + 4 * four;
                let values = (get(at)?, get(at + 1)?, get(at + 2)?, get(at + 3)?);
                write(values.0, a);
                write(values.1, b);
                write(values.2, c);
                write(values.3, d);
                for (line, (((a, b), c), d)) in
                    tile.iter_mut().zip(a.iter().zip(&*b).zip(&*c).zip(&*d))
                {
                    *cast_slice_mut(core::slice::from_mut(line)).get_mut(four)? =
                        Four::from([*a, *b, *c, *d]);
                }
            }
            for lane in records / 4 * 4..records {
                write(get(first + lane)?, a);
                for (line, word) in tile.iter_mut().zip(&*a) {
                    *line.0.get_mut(lane)? = *word;
                }
            }
            first += records;
        }
        Some(())
    }

    /// The reverse of [`fill`](Self::fill).
    #[inline(always)]
    pub fn deliver(&self, count: usize, mut deliver: impl FnMut(usize, &[u32])) {
        let mut row = [0; MAX_WORDS];
        let Some(row) = row.get_mut(..self.words) else { return };
        let (mut lines, mut record) = (&*self.lines, 0);
        while record < count
            && let Some(tile) = invariant!(lines.split_off(..self.words))
        {
            for lane in 0..(count - record).min(WIDEST_VECTOR) {
                if WIDEST_VECTOR == 1 {
                    deliver(record, cast_slice(tile));
                } else {
                    for (word, line) in row.iter_mut().zip(tile) {
                        *word = line.0.get(lane).copied().unwrap_or(0);
                    }
                    deliver(record, row);
                }
                record += 1;
            }
        }
    }

    /// All its lines as vectors, and how many lines a tile has.
    #[inline(always)]
    pub(super) fn vectors<L: Lanes>(self) -> (&'a mut [L::U32], usize) {
        (invariant!(try_cast_slice_mut(self.lines)).unwrap_or_default(), self.words)
    }
}
