//! Between rows with a word for each level, which games see, and the packed rows of the planes.
//! Each table ends in four spare words.

use super::block::{Block, wrapped, wrapped_mut};
use super::chunk::{
    Batch, Column, Words, all_of, all_vectors, is_nonzero, next_lane, up_to, vector, zeros,
};
use super::quads::{load_quads, store_quads};
use crate::lanes::Lanes;

/// The words that are loaded from a row at once.
const QUAD: usize = 4;

/// Where one block of each row of a chunk lies in a slice: at `start + offsets[row]`.
#[derive(Clone, Copy, Debug)]
pub struct Places<'a> {
    /// What all have in common.
    pub start: u32,
    /// Each row's own.
    pub offsets: &'a Column,
}

impl Places<'_> {
    #[inline(always)]
    fn of<L: Lanes>(&self, first: usize) -> L::U32 {
        L::splat_u32(self.start) + vector::<L>(self.offsets, first)
    }

    /// Fetches four words of each row of a batch, from the `skip`th on.
    #[inline(always)]
    fn load<L: Lanes>(&self, table: &[u32], batch: Batch, skip: u32, words: &mut Words<L>) {
        for vector in batch.vectors() {
            words.set(
                vector,
                load_quads::<L>(table, self.of::<L>(batch.row::<L>(vector)) + L::splat_u32(skip)),
            );
        }
    }
}

/// The rows of a chunk that now differ from what was there, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// In any lane.
    pub any: u32,
    /// In a lane that counts teleports.
    pub teleports: u32,
}

/// Packs one block of a chunk of new rows. Of a row that is there twice, the last counts.
#[derive(Debug)]
pub struct Pack<'a> {
    /// The block.
    pub block: &'a Block,
    /// How many rows there are.
    pub count: usize,
    /// The new levels.
    pub levels: (&'a [u32], Places<'a>),
    /// The packed rows.
    pub packed: (&'a mut [u32], Places<'a>),
}

/// Brings one block of a chunk of rows of levels up to date with their packed rows.
#[derive(Debug)]
pub struct Unpack<'a> {
    /// The block.
    pub block: &'a Block,
    /// How many rows there are.
    pub count: usize,
    /// The packed rows.
    pub packed: (&'a [u32], Places<'a>),
    /// The rows of levels.
    pub levels: (&'a mut [u32], Places<'a>),
}

impl Pack<'_> {
    /// Returns the rows that have changed. `scratch` holds nothing that matters.
    #[inline(always)]
    pub fn run<L: Lanes>(self, scratch: &mut Words<L>) -> Changes {
        let Self { block, count, levels, packed } = self;
        let (mut changes, half, words) = (Changes::default(), scratch, block.word_count as usize);
        for batch in Batch::all::<L>(count) {
            let mut new = Words::<L>::zeros();
            for index in up_to(block.lane_count as usize) {
                if index % QUAD == 0 {
                    levels.1.load(levels.0, batch, index as u32, half);
                }
                let lane = *block.lane(index);
                for at in all_vectors::<L>() {
                    let level = *wrapped(wrapped(&half.0, index), at) & L::splat_u32(lane.top);
                    let word = wrapped_mut(wrapped_mut(&mut new.0, lane.word as usize), at);
                    *word = *word | L::shl(level, lane.shift);
                }
            }
            let (old, mut differences) = (&mut *half, zeros::<L>());
            packed.1.load(packed.0, batch, 0, old);
            for word in up_to(words) {
                for at in all_vectors::<L>() {
                    let (old, any) = (
                        wrapped_mut(wrapped_mut(&mut old.0, word), at),
                        wrapped_mut(&mut differences, at),
                    );
                    *old = *old ^ *wrapped(wrapped(&new.0, word), at);
                    *any = *any | *old;
                }
            }
            for vector in batch.vectors() {
                let first = batch.row::<L>(vector);
                changes.any |= is_nonzero::<L>(*wrapped(&differences, vector)) << first;
                if let Some(index) = next_lane(&mut { block.teleports }) {
                    changes.teleports |=
                        is_nonzero::<L>(block.lane(index).read(old, vector)) << first;
                }
                store_quads::<L>(
                    packed.0,
                    packed.1.of::<L>(first),
                    new.get(vector),
                    words,
                    all_of(count) >> first,
                );
            }
        }
        Changes { any: changes.any & all_of(count), teleports: changes.teleports & all_of(count) }
    }
}

impl Unpack<'_> {
    /// Returns a bit for each row that has changed. `scratch` holds nothing that matters.
    #[inline(always)]
    pub fn run<L: Lanes>(self, scratch: &mut [Words<L>; 2]) -> u32 {
        let Self { block, count, packed, levels } = self;
        let (mut changed, [words, half]) = (0, scratch);
        for batch in Batch::all::<L>(count) {
            let mut differences = zeros::<L>();
            packed.1.load(packed.0, batch, 0, words);
            for quad in up_to(block.lanes().len().div_ceil(QUAD)) {
                let skip = quad * QUAD;
                let lanes = (block.lanes().len() - skip).min(QUAD);
                levels.1.load(levels.0, batch, skip as u32, half);
                for index in up_to(lanes) {
                    let lane = *block.lane(skip + index);
                    for at in all_vectors::<L>() {
                        let (level, held) = (
                            lane.read(words, at),
                            wrapped_mut(wrapped_mut(&mut half.0, index), at),
                        );
                        let any = wrapped_mut(&mut differences, at);
                        (*any, *held) = (*any | (*held ^ level), level);
                    }
                }
                for vector in batch.vectors() {
                    let first = batch.row::<L>(vector);
                    store_quads::<L>(
                        levels.0,
                        levels.1.of::<L>(first) + L::splat_u32(skip as u32),
                        half.get(vector),
                        lanes,
                        all_of(count) >> first,
                    );
                }
            }
            for vector in batch.vectors() {
                changed |=
                    is_nonzero::<L>(*wrapped(&differences, vector)) << batch.row::<L>(vector);
            }
        }
        changed & all_of(count)
    }
}
