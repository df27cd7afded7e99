//! The rows that a kernel takes, and how it goes through them.
//!
//! A kernel works in stages, each a short loop over a *batch* of a few vectors. One vector's work
//! from end to end is a chain of dependencies longer than a processor looks ahead.

use super::block::{Block, wrapped, wrapped_mut};
use crate::lanes::{Array, Lanes};

/// The most rows that a kernel takes, so that a set of them is one word.
pub const CHUNK: usize = 32;

/// A word for each row of a chunk.
pub type Column = [u32; CHUNK];

/// A word for each row of a batch.
pub(super) type Vectors<L> = <L as Lanes>::Batch;

/// Some rows of a chunk.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    first: usize,
    vectors: usize,
}

impl Batch {
    /// Those of a chunk of `count` rows.
    #[inline(always)]
    pub(super) fn all<L: Lanes>(count: usize) -> impl Iterator<Item = Self> {
        let (end, rows) = (count.min(CHUNK), L::Batch::LEN * L::WIDTH);
        Batches { firsts: StepRange { next: 0, end, step: rows }, width: L::WIDTH }
    }

    /// The indices of its vectors.
    #[inline(always)]
    pub(super) const fn vectors(self) -> StepRange {
        up_to(self.vectors)
    }

    /// Its rows.
    #[inline(always)]
    pub(super) const fn rows<L: Lanes>(self) -> StepRange {
        StepRange { next: self.first, end: self.row::<L>(self.vectors), step: 1 }
    }

    /// The first row of one of them.
    #[inline(always)]
    pub(super) const fn row<L: Lanes>(self, vector: usize) -> usize {
        self.first + vector * L::WIDTH
    }

    /// Its own among some `rows` of the chunk.
    #[inline(always)]
    pub(super) const fn among<L: Lanes>(self, rows: u32) -> u32 {
        rows & all_of(self.vectors * L::WIDTH).wrapping_shl(self.first as u32)
    }
}

/// A range with a step. Unlike `core`'s, it is inlined in firmware that is built for size.
#[derive(Clone, Copy)]
pub(super) struct StepRange {
    next: usize,
    end: usize,
    step: usize,
}

impl Iterator for StepRange {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.next >= self.end {
            return None;
        }
        self.next += self.step;
        Some(self.next - self.step)
    }
}

struct Batches {
    firsts: StepRange,
    width: usize,
}

impl Iterator for Batches {
    type Item = Batch;

    #[inline(always)]
    fn next(&mut self) -> Option<Batch> {
        let (first, StepRange { end, step, .. }) = (self.firsts.next()?, self.firsts);
        let vectors = if step == 1 { 1 } else { (end - first).min(step).div_ceil(self.width) };
        Some(Batch { first, vectors })
    }
}

/// The words of a block, for each row of a batch.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "vectors have no `Debug`")]
pub struct Words<L: Lanes>(pub(super) [Vectors<L>; Block::WORDS]);

impl<L: Lanes> Words<L> {
    /// All zeros.
    #[inline(always)]
    pub fn zeros() -> Self {
        Self([zeros::<L>(); Block::WORDS])
    }

    #[inline(always)]
    pub(super) fn get(&self, vector: usize) -> [L::U32; Block::WORDS] {
        let [a, b, c, d] = &self.0;
        [*wrapped(a, vector), *wrapped(b, vector), *wrapped(c, vector), *wrapped(d, vector)]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, vector: usize, words: [L::U32; Block::WORDS]) {
        let [a, b, c, d] = &mut self.0;
        [
            *wrapped_mut(a, vector),
            *wrapped_mut(b, vector),
            *wrapped_mut(c, vector),
            *wrapped_mut(d, vector),
        ] = words;
    }
}

#[inline(always)]
pub(super) fn zeros<L: Lanes>() -> Vectors<L> {
    L::Batch::filled(L::splat_u32(0))
}

/// The first row of each vector of a chunk of `count`.
#[inline(always)]
pub fn vectors<L: Lanes>(count: usize) -> impl Iterator<Item = usize> {
    StepRange { next: 0, end: count.min(CHUNK), step: L::WIDTH }
}

/// All vectors that a batch can have.
#[inline(always)]
pub(super) const fn all_vectors<L: Lanes>() -> StepRange {
    StepRange { next: 0, end: L::Batch::LEN, step: 1 }
}

/// `0..end`.
#[inline(always)]
pub(super) const fn up_to(end: usize) -> StepRange {
    StepRange { next: 0, end, step: 1 }
}

/// The vector of a column that starts at row `first`.
#[inline(always)]
pub fn vector<L: Lanes>(column: &Column, first: usize) -> L::U32 {
    L::load(column.get(aligned::<L>(first)..).unwrap_or(&[]))
}

/// The inverse of [`vector`].
#[inline(always)]
pub fn put_vector<L: Lanes>(column: &mut Column, first: usize, value: L::U32) {
    L::store(value, column.get_mut(aligned::<L>(first)..).unwrap_or(&mut []));
}

/// Gives the first `count` rows of `found` the entries of `table` that `indices` name.
#[inline(always)]
pub fn look_up<L: Lanes>(table: &[u32], indices: &Column, count: usize, found: &mut Column) {
    // They mostly follow each other, and a gather is many times slower than a load.
    if L::WIDTH > 1
        && let Some(run) = table.get(indices[0] as usize..).and_then(<[u32]>::first_chunk)
    {
        let (start, mut astray) = (L::splat_u32(indices[0]) + L::indices(), 0);
        for first in vectors::<L>(CHUNK) {
            astray |=
                is_nonzero::<L>(vector::<L>(indices, first) ^ (start + L::splat_u32(first as u32)))
                    << first;
        }
        if astray & all_of(count) == 0 {
            *found = *run;
            return;
        }
    }
    for first in vectors::<L>(count) {
        put_vector::<L>(found, first, L::look_up(table, vector::<L>(indices, first)));
    }
}

/// A vector's first row, in a form that shows the compiler that it needs no check.
#[inline(always)]
const fn aligned<L: Lanes>(first: usize) -> usize {
    first & (CHUNK - L::WIDTH)
}

/// A bit for each of the first `count` rows.
#[inline(always)]
pub(super) const fn all_of(count: usize) -> u32 {
    !u32::MAX.unbounded_shl(count as u32)
}

/// A bit for each lane of a vector that is not zero.
#[inline(always)]
pub fn is_nonzero<L: Lanes>(value: L::U32) -> u32 {
    L::bitmask(L::eq_u32(value, L::splat_u32(0))) ^ ((1 << L::WIDTH) - 1)
}

/// Takes the lowest of the `lanes`.
#[inline(always)]
pub(super) const fn next_lane(lanes: &mut u32) -> Option<usize> {
    if *lanes == 0 {
        return None;
    }
    let lowest = lanes.trailing_zeros() as usize;
    *lanes &= *lanes - 1;
    Some(lowest % Block::LANES)
}

/// A batch's worth of each of a block's lanes.
pub(super) type ByLane<L> = [Vectors<L>; Block::LANES];

/// A batch's worth of one word in each baseline, newest first.
pub(super) type ByBaseline<L> = [Vectors<L>; 3];

/// Where the stages of coding hand their results on. It is made once for many chunks, in parts that
/// are each quick to clear.
#[expect(missing_debug_implementations, reason = "vectors have no `Debug`")]
pub struct Scratch<'a, L: Lanes> {
    /// By word.
    pub(super) baselines: &'a mut [ByBaseline<L>; Block::WORDS],
    /// The components of one rotation after re-basing.
    pub(super) rebased: &'a mut [ByBaseline<L>; 3],
    pub(super) target: &'a mut Words<L>,
    pub(super) by_lane: [&'a mut ByLane<L>; 2],
}

impl<L: Lanes> Scratch<'_, L> {
    /// Lends `work` one.
    #[inline(always)]
    pub fn with<R>(work: impl FnOnce(&mut Scratch<'_, L>) -> R) -> R {
        let lanes = [zeros::<L>(); Block::LANES];
        work(&mut Scratch {
            baselines: &mut [[zeros::<L>(); 3]; Block::WORDS],
            rebased: &mut [[zeros::<L>(); 3]; 3],
            target: &mut Words::zeros(),
            by_lane: [&mut { lanes }, &mut { lanes }],
        })
    }
}
