//! Between rows with a word for each level, which games see, and the packed rows of the planes.

use super::block::{Block, Words, wrapped, wrapped_mut};
use super::forecast::{Column, all_of, differences, is_nonzero, next_lane, vector, vectors};
use crate::lanes::{Kernel, Lanes};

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
}

/// The rows of a chunk that now differ from what was there, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// In any lane.
    pub any: u32,
    /// In a lane that counts teleports.
    pub teleports: u32,
}

/// Stores one block of a chunk of new rows, both packed and as levels.
#[derive(Debug)]
pub struct Pack<'a> {
    /// The block.
    pub block: &'a Block,
    /// How many rows there are.
    pub count: usize,
    /// The new levels, with three spare words after the last.
    pub source: (&'a [u32], Places<'a>),
    /// The packed rows.
    pub packed: (&'a mut [u32], Places<'a>),
    /// The same rows as levels.
    pub levels: (&'a mut [u32], Places<'a>),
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

/// The levels of a block, as its two halves.
type Levels<L> = [Words<L>; 2];

impl Kernel for Pack<'_> {
    type Output = Changes;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Changes {
        let Self { block, count, source, packed, levels } = self;
        let (zero, mut changes) = (L::splat_u32(0), Changes::default());
        for first in vectors::<L>(count) {
            let new = load::<L>(block, source.0, source.1.of::<L>(first));
            let mut words = [zero; Block::WORDS];
            for (lane, &level) in block.lanes().iter().zip(new.as_flattened()) {
                let word = wrapped_mut(&mut words, lane.word as usize);
                *word = *word | L::shl(level & L::splat_u32(lane.top), lane.shift);
            }
            let places = packed.1.of::<L>(first);
            let differences = differences::<L>(&words, &L::load_quads(packed.0, places));
            let mut any = zero;
            for &word in differences.iter().take(block.word_count as usize) {
                any = any | word;
            }
            let changed = is_nonzero::<L>(any) & all_of(count) >> first;
            if changed == 0 {
                continue;
            }
            changes.any |= changed << first;
            if let Some(index) = next_lane(&mut { block.teleports }) {
                let teleported = is_nonzero::<L>(block.lane(index).extract::<L>(&differences));
                changes.teleports |= (teleported & changed) << first;
            }
            // All are written, so that of a row that is there twice the last counts.
            let rows = all_of(count) >> first;
            L::store_quads(packed.0, places, words, block.word_count as usize, rows);
            store::<L>(block, levels.0, levels.1.of::<L>(first), new, rows);
        }
        changes
    }
}

impl Kernel for Unpack<'_> {
    /// A bit for each row that has changed.
    type Output = u32;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u32 {
        let Self { block, count, packed, levels } = self;
        let mut changed = 0;
        for first in vectors::<L>(count) {
            let (words, places) =
                (L::load_quads(packed.0, packed.1.of::<L>(first)), levels.1.of::<L>(first));
            let (mut held, mut any) = (load::<L>(block, levels.0, places), L::splat_u32(0));
            for (lane, held) in block.lanes().iter().zip(held.as_flattened_mut()) {
                let level = lane.extract::<L>(&words);
                (any, *held) = (any | (*held ^ level), level);
            }
            changed |= is_nonzero::<L>(any) << first;
            store::<L>(block, levels.0, places, held, all_of(count) >> first);
        }
        changed & all_of(count)
    }
}

#[inline(always)]
fn load<L: Lanes>(block: &Block, levels: &[u32], places: L::U32) -> Levels<L> {
    let low = L::load_quads(levels, places);
    [low, if block.lane_count > 4 { L::load_quads(levels, places + L::splat_u32(4)) } else { low }]
}

#[inline(always)]
fn store<L: Lanes>(block: &Block, levels: &mut [u32], places: L::U32, new: Levels<L>, rows: u32) {
    let lanes = block.lane_count as usize;
    for half in 0..lanes.div_ceil(4).min(2) {
        let places = places + L::splat_u32(4 * half as u32);
        L::store_quads(levels, places, *wrapped(&new, half), lanes - 4 * half, rows);
    }
}
