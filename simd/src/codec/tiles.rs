//! A [`Chunk`]'s tiles as one backend's vectors, and their way to and from rows in memory.

use core::cell::Cell;
use core::hint::black_box;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::chunk::Chunk;
use super::pipeline::RUN;
use super::wire::{Word, all_little_endian, copy_to_front};
use crate::lanes::{Lanes, LongRow, WIDEST_VECTOR};
use crate::strided::{Rows, RowsMut};

const MOVE_BYTES: usize = size_of::<[u32; 4]>();

/// A run of blocks, each of which is `L::WIDTH` lanes of a tile.
#[derive(Clone, Copy)]
pub(super) struct Tiles<'a, L: Lanes> {
    vectors: &'a [Cell<L::U32>],
    /// The lines in a tile.
    pitch: usize,
    /// How many of the chunk's blocks come before.
    start: usize,
    pub(super) blocks: usize,
}

impl<'a, L: Lanes> Tiles<'a, L> {
    const PER_LINE: usize = WIDEST_VECTOR / L::WIDTH;

    /// The first `count` records of `chunk`, in runs that are short enough to be staged.
    #[inline(always)]
    pub(super) fn runs(chunk: Chunk<'a>, count: usize) -> impl Iterator<Item = Self> {
        let ((vectors, pitch), all) = (chunk.vectors::<L>(), count.div_ceil(L::WIDTH));
        let (vectors, mut next) = (Cell::from_mut(vectors).as_slice_of_cells(), 0);
        core::iter::from_fn(move || {
            let (start, left) = (next, all - next);
            let blocks = if L::WIDTH == 1 { left } else { left.min(RUN) };
            next += blocks;
            (blocks > 0).then_some(Self { vectors, pitch, start, blocks })
        })
    }

    /// The index in the chunk of a block's first record.
    #[inline(always)]
    pub(super) fn first(&self, block: usize) -> usize {
        (self.start + block) * L::WIDTH
    }

    #[inline(always)]
    fn cell(&self, block: usize, column: usize) -> Option<&Cell<L::U32>> {
        let (tile, part) =
            ((self.start + block) / Self::PER_LINE, (self.start + block) % Self::PER_LINE);
        self.vectors.get((tile * self.pitch + column) * Self::PER_LINE + part)
    }

    #[inline(always)]
    pub(super) fn get(&self, block: usize, column: usize) -> Option<L::U32> {
        Some(self.cell(block, column)?.get())
    }

    #[inline(always)]
    pub(super) fn set(&self, block: usize, column: usize, vector: L::U32) -> Option<()> {
        self.cell(block, column)?.set(vector);
        Some(())
    }

    #[inline(always)]
    pub(super) fn four(&self, block: usize, at: usize) -> Option<[L::U32; 4]> {
        let (a, b) = (self.get(block, at)?, self.get(block, at + 1)?);
        Some([a, b, self.get(block, at + 2)?, self.get(block, at + 3)?])
    }

    #[inline(always)]
    pub(super) fn set_four(
        &self,
        block: usize,
        at: usize,
        [a, b, c, d]: [L::U32; 4],
    ) -> Option<()> {
        self.set(block, at, a)?;
        self.set(block, at + 1, b)?;
        self.set(block, at + 2, c)?;
        self.set(block, at + 3, d)
    }

    /// Fills the front of each tile from rows of `size` items. What `rows` lacks reads as zero. It
    /// spoils the tile that follows the last.
    #[inline(always)]
    pub(super) fn load<W: Word>(&self, rows: &[W], size: usize) -> Option<()> {
        let (rows, size) = (cast_slice::<W, u8>(rows), size * size_of::<W>());
        for block in 0..self.blocks {
            for part in 0..size.div_ceil(MOVE_BYTES) {
                let words =
                    load_rows::<L>(rows, self.first(block) * size + part * MOVE_BYTES, size)?;
                self.set_four(block, 4 * part, in_order::<L, W>(words))?;
            }
        }
        Some(())
    }

    /// Writes the front of each tile to rows of `size` items, as far as `rows` goes. It spoils the
    /// rows that follow the last record's.
    #[inline(always)]
    pub(super) fn store<W: Word>(&self, rows: &mut [W], size: usize) -> Option<()> {
        let (rows, size) = (cast_slice_mut::<W, u8>(rows), size * size_of::<W>());
        for block in 0..self.blocks {
            if const { L::WIDTH >= 8 } && self.store_long::<W>(block, rows, size).is_some() {
                continue;
            }
            // A row's last move runs over the start of the next, so it comes first.
            for part in (0..size.div_ceil(MOVE_BYTES)).rev() {
                let words = in_order::<L, W>(self.four(block, 4 * part)?);
                store_rows::<L>(words, rows, self.first(block) * size + part * MOVE_BYTES, size)?;
            }
        }
        Some(())
    }

    /// [`store`](Self::store) for one block, if its rows of `size` bytes take three moves, which
    /// are then made as one.
    #[inline(always)]
    fn store_long<W: Word>(&self, block: usize, rows: &mut [u8], size: usize) -> Option<()> {
        if size.div_ceil(MOVE_BYTES) != 3 {
            return None;
        }
        let rows =
            RowsMut::<L, LongRow>::within(rows, self.first(block) * size, hidden::<L>(size))?;
        rows.store_long(cast([
            in_order::<L, W>(self.four(block, 0)?),
            in_order::<L, W>(self.four(block, 4)?),
            in_order::<L, W>(self.four(block, 8)?),
        ]));
        Some(())
    }
}

/// Packed words are little-endian in memory, and others are as the processor has them.
#[inline(always)]
fn in_order<L: Lanes, W: Word>(words: [L::U32; 4]) -> [L::U32; 4] {
    if W::PACKED { all_little_endian::<L, 4>(words) } else { words }
}

/// Left in sight, a stride makes the compiler keep an address for each lane on the stack.
#[inline(always)]
fn hidden<L: Lanes>(stride: usize) -> usize {
    if L::WIDTH > 4 { black_box(stride) } else { stride }
}

/// Four words from byte `at` and from each `size` bytes after, cut short by the end of `rows`.
#[inline(always)]
fn load_rows<L: Lanes>(rows: &[u8], at: usize, size: usize) -> Option<[L::U32; 4]> {
    if let Some(words) = L::load_short_rows(rows.get(at..).unwrap_or_default(), size) {
        return Some(words);
    }
    if let Some(rows) = Rows::<L, [u32; 4]>::within(rows, at, hidden::<L>(size)) {
        return Some(rows.load_words::<0>());
    }
    let mut spare = [[0; MOVE_BYTES]; WIDEST_VECTOR];
    read_last_rows(rows, at, size, spare.get_mut(..L::WIDTH)?);
    Some(Rows::<L, [u32; 4]>::within(&spare, 0, 1)?.load_words::<0>())
}

/// The reverse of [`load_rows`].
#[inline(always)]
fn store_rows<L: Lanes>(words: [L::U32; 4], rows: &mut [u8], at: usize, size: usize) -> Option<()> {
    if L::store_short_rows(words, rows.get_mut(at..).unwrap_or_default(), size).is_some() {
        return Some(());
    }
    if let Some(rows) = RowsMut::<L, [u32; 4]>::within(rows, at, hidden::<L>(size)) {
        rows.store_words::<0>(words);
        return Some(());
    }
    let mut spare = [[0; MOVE_BYTES]; WIDEST_VECTOR];
    RowsMut::<L, [u32; 4]>::within(&mut spare, 0, 1)?.store_words::<0>(words);
    write_last_rows(spare.get(..L::WIDTH)?, rows, at, size);
    Some(())
}

fn read_last_rows(rows: &[u8], at: usize, size: usize, to: &mut [[u8; MOVE_BYTES]]) {
    for (lane, to) in to.iter_mut().enumerate() {
        let Some(rest) = rows.get(at + lane * size..) else { break };
        match rest.first_chunk() {
            Some(whole) => *to = *whole,
            None => _ = copy_to_front(to, rest),
        }
    }
}

fn write_last_rows(from: &[[u8; MOVE_BYTES]], rows: &mut [u8], at: usize, size: usize) {
    for (lane, from) in from.iter().enumerate() {
        let Some(rest) = rows.get_mut(at + lane * size..) else { break };
        match rest.first_chunk_mut() {
            Some(whole) => *whole = *from,
            None => _ = copy_to_front(rest, from.get(..rest.len()).unwrap_or_default()),
        }
    }
}
