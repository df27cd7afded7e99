//! What both ends work out alike: each lane's prediction and the order of its code.

use super::block::{Block, Lane, Predictor, Weights, wrapped, wrapped_mut};
use super::chunk::{
    Batch, ByBaseline, Column, Vectors, Words, all_vectors, is_nonzero, next_lane, up_to, vector,
    zeros,
};
use super::quads::load_quads;
use super::rebase::rebase;
use crate::lanes::Lanes;

/// The most bits of a block's prefixes, and of the suffixes of either half of its lanes.
pub(super) const PART_BITS: u32 = 31;
/// The most bits of all its suffixes, which one unaligned load of 64 bits always holds.
pub(super) const SUFFIX_BITS: u32 = 56;
/// Residuals are under 2²⁰ and orders at most 20, so a float holds their sum exactly.
pub(super) const RESIDUAL_BITS: u32 = 20;
/// The lanes of each half of a block. A half's suffixes are gathered in one word.
pub(super) const HALVES: [u32; 2] = [0x0F, 0xF0];

/// The rows of a chunk, and their baselines.
#[derive(Clone, Copy, Debug)]
pub struct Items<'a> {
    /// How many there are.
    pub count: usize,
    /// Where each row starts within a plane.
    pub rows: &'a Column,
    /// The planes of its three baselines, a byte each, with the newest in the lowest.
    pub planes: &'a Column,
    /// For the near and the far slope, 16 bits each: the time since the newest baseline over the
    /// time that the slope spans, in sixteenths.
    pub stretches: &'a Column,
    /// Where the block starts within a row.
    pub block_start: u32,
    /// The words from one plane to the next.
    pub stride: u32,
    /// The plane of the new values.
    pub target: u32,
    /// How the lanes are predicted.
    pub predictor: &'a Predictor,
}

impl Items<'_> {
    /// Where the block starts in the rows from `first` on, in `planes`.
    #[inline(always)]
    fn starts<L: Lanes>(&self, first: usize, planes: L::U32) -> L::U32 {
        vector::<L>(self.rows, first)
            + L::splat_u32(self.block_start)
            + L::mul_u32(planes, L::splat_u32(self.stride))
    }

    /// Where their new values are.
    #[inline(always)]
    pub(super) fn targets<L: Lanes>(&self, first: usize) -> L::U32 {
        self.starts::<L>(first, L::splat_u32(self.target))
    }
}

/// The rows of a chunk that are not coded in the plain way, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// A lane that was the same in all baselines has moved, so all lanes have a code.
    pub woken: u32,
    /// A rotation drops another component than in the newest baseline.
    pub turned: u32,
    /// The levels go as they are, and there are no codes.
    pub raw: u32,
}

/// The baselines of a batch of rows.
pub(super) struct Baselines<'a, L: Lanes> {
    pub words: &'a mut [ByBaseline<L>; Block::WORDS],
    pub rebased: &'a mut [ByBaseline<L>; 3],
}

/// What is expected of one lane.
#[derive(Clone, Copy)]
pub(super) struct Forecast<L: Lanes> {
    /// It may overflow the lane's width.
    pub level: L::U32,
    pub order: L::U32,
    /// All ones where the lane is the same in all baselines. The order is then 0.
    pub still: L::U32,
}

/// The bits of a block's words that differ, in any row of a batch, between some of its values.
pub(super) struct Motion<L: Lanes>([L::U32; Block::WORDS]);

impl<L: Lanes> Motion<L> {
    #[inline(always)]
    pub(super) fn none() -> Self {
        Self([L::splat_u32(0); Block::WORDS])
    }

    #[inline(always)]
    pub(super) fn add(&mut self, one: [L::U32; Block::WORDS], other: [L::U32; Block::WORDS]) {
        let ([a, b, c, d], [e, f, g, h], [first, second, third, fourth]) = (one, other, self.0);
        self.0 = [first | (a ^ e), second | (b ^ f), third | (c ^ g), fourth | (d ^ h)];
    }

    /// A bit for each lane of `block` that moves. With a dropped index, its components count as moving.
    #[inline(always)]
    pub(super) fn lanes(&self, block: &Block) -> u32 {
        let [a, b, c, d] = self.0;
        let (words, mut moving) =
            ([L::any_bits(a), L::any_bits(b), L::any_bits(c), L::any_bits(d)], 0);
        // A whole block unrolls. Lanes that are not in use have no bits.
        for index in up_to(if L::WIDTH > 1 { Block::LANES } else { block.lane_count as usize }) {
            let lane = block.lane(index);
            moving |= u32::from(wrapped(&words, lane.word as usize) & lane.mask != 0) << index;
        }
        moving | ((moving & block.rotations) * 0b1110)
    }
}

impl<L: Lanes> Baselines<'_, L> {
    /// Fetches those of a batch, and returns how they differ.
    #[inline(always)]
    pub(super) fn load(&mut self, ring: &[u32], items: &Items<'_>, batch: Batch) -> Motion<L> {
        let mut motion = Motion::none();
        for index in batch.vectors() {
            let first = batch.row::<L>(index);
            let mut planes = vector::<L>(items.planes, first);
            for baseline in up_to(3) {
                let starts = items.starts::<L>(first, planes & L::splat_u32(0xFF));
                let ([a, b, c, d], quads) = (&mut *self.words, load_quads::<L>(ring, starts));
                [
                    *cell_mut::<L>(a, baseline, index),
                    *cell_mut::<L>(b, baseline, index),
                    *cell_mut::<L>(c, baseline, index),
                    *cell_mut::<L>(d, baseline, index),
                ] = quads;
                planes = L::shr(planes, 8);
            }
            motion.add(self.get(0, index), self.get(1, index));
            motion.add(self.get(0, index), self.get(2, index));
        }
        motion
    }

    /// The words of one baseline, in one vector.
    #[inline(always)]
    pub(super) fn get(&self, baseline: usize, vector: usize) -> [L::U32; Block::WORDS] {
        let [a, b, c, d] = &*self.words;
        [
            cell::<L>(a, baseline, vector),
            cell::<L>(b, baseline, vector),
            cell::<L>(c, baseline, vector),
            cell::<L>(d, baseline, vector),
        ]
    }

    /// A lane's levels in one baseline and vector.
    #[inline(always)]
    pub(super) fn level(&self, lane: &Lane, baseline: usize, vector: usize) -> L::U32 {
        lane.extract::<L>(cell::<L>(wrapped(self.words, lane.word as usize), baseline, vector))
    }

    /// Forecasts each of the `moving` lanes but the dropped indices, for each vector. Where such an
    /// index is among them, its rotation is re-based to drop what it does in `target`.
    #[inline(always)]
    pub(super) fn forecast(
        &mut self,
        (block, items): (&Block, &Items<'_>),
        batch: Batch,
        (mut moving, target): (u32, &Words<L>),
        mut each: impl FnMut(usize, &Lane, usize, Forecast<L>),
    ) {
        let (mut turning, mut stretches) = (Block::LANES, zeros::<L>());
        for index in all_vectors::<L>() {
            *wrapped_mut(&mut stretches, index) =
                vector::<L>(items.stretches, batch.row::<L>(index));
        }
        while let Some(index) = next_lane(&mut moving) {
            if block.rotations >> index & 1 != 0 {
                self.rebase(block, batch, index, target);
                turning = index + 1;
                continue;
            }
            let lane = block.lane(index);
            let ([newest, middle, oldest], shift, top) =
                match self.rebased.get(index.wrapping_sub(turning)) {
                    Some(levels) => (levels, 0, u32::MAX),
                    None => (wrapped(self.words, lane.word as usize), lane.shift, lane.top),
                };
            // Copies, which no store can alias.
            let (lane, weights) = (&{ *lane }, *wrapped(items.predictor, lane.motion as usize));
            for vector in batch.vectors() {
                let level = inlined(
                    #[inline(always)]
                    |column: &Vectors<L>| {
                        L::shr(*wrapped(column, vector), shift) & L::splat_u32(top)
                    },
                );
                let stretches = *wrapped(&stretches, vector);
                let stretches = [stretches & L::splat_u32(0xFFFF), L::shr(stretches, 16)];
                each(
                    index,
                    lane,
                    vector,
                    extend::<L>(&weights, [level(newest), level(middle), level(oldest)], stretches),
                );
            }
        }
    }

    #[inline(always)]
    fn rebase(&mut self, block: &Block, batch: Batch, index: usize, target: &Words<L>) {
        let [dropped, a, b, c] = [
            *block.lane(index),
            *block.lane(index + 1),
            *block.lane(index + 2),
            *block.lane(index + 3),
        ];
        for vector in batch.vectors() {
            let wanted = dropped.read(target, vector);
            for baseline in up_to(3) {
                let held = self.level(&dropped, baseline, vector);
                let mut parts = [
                    self.level(&a, baseline, vector),
                    self.level(&b, baseline, vector),
                    self.level(&c, baseline, vector),
                ];
                // One lane can afford to ask, and mostly finds nothing to do.
                if L::WIDTH > 1 || is_nonzero::<L>(held ^ wanted) != 0 {
                    parts = rebase::<L>(parts, held, wanted, a.top / 2);
                }
                let [first, second, third] = &mut *self.rebased;
                [
                    *cell_mut::<L>(first, baseline, vector),
                    *cell_mut::<L>(second, baseline, vector),
                    *cell_mut::<L>(third, baseline, vector),
                ] = parts;
            }
        }
    }
}

/// The `min` spares a chip with no division a call for the remainder.
#[inline(always)]
fn cell<L: Lanes>(word: &ByBaseline<L>, baseline: usize, vector: usize) -> L::U32 {
    *wrapped(wrapped(word, baseline.min(word.len() - 1)), vector)
}

#[inline(always)]
fn cell_mut<L: Lanes>(word: &mut ByBaseline<L>, baseline: usize, vector: usize) -> &mut L::U32 {
    let baseline = baseline.min(word.len() - 1);
    wrapped_mut(wrapped_mut(word, baseline), vector)
}

impl Lane {
    /// Its levels in one vector of a batch.
    #[inline(always)]
    pub(super) fn read<L: Lanes>(&self, words: &Words<L>, vector: usize) -> L::U32 {
        self.extract::<L>(*wrapped(wrapped(&words.0, self.word as usize), vector))
    }

    /// Replaces them with the low bits of `levels`.
    #[inline(always)]
    pub(super) fn write<L: Lanes>(&self, words: &mut Words<L>, vector: usize, levels: L::U32) {
        let word = wrapped_mut(wrapped_mut(&mut words.0, self.word as usize), vector);
        *word = *word ^ ((*word ^ L::shl(levels, self.shift)) & L::splat_u32(self.mask));
    }
}

/// Extends the line through a lane's levels, newest first.
#[inline(always)]
fn extend<L: Lanes>(
    weights: &Weights,
    [newest, middle, oldest]: [L::U32; 3],
    stretches: [L::U32; 2],
) -> Forecast<L> {
    let (near, far) = (newest - middle, newest - oldest);
    let still = L::mask_to_u32(L::eq_u32(near | far, L::splat_u32(0)));
    let (near, far) = (L::mul_u32(near, stretches[0]), L::mul_u32(far, stretches[1]));
    let step = weigh::<L>(near, weights.near) + weigh::<L>(far, weights.far);
    let miss = weigh::<L>(L::abs_i32(far), weights.speed)
        + weigh::<L>(L::abs_i32(near - far), weights.swerve);
    // The bias also keeps the logarithm's argument above zero.
    let miss =
        L::min_u32(miss, L::splat_u32(256 << RESIDUAL_BITS)) + L::splat_u32(weights.bias as u32);
    Forecast {
        level: newest + L::sar(step + L::splat_u32(128), 8),
        order: L::ilog2(L::shr(miss, 8)),
        still,
    }
}

#[inline(always)]
fn weigh<L: Lanes>(value: L::U32, weight: i32) -> L::U32 {
    L::mul_u32(value, L::splat_u32(weight as u32))
}

/// Gives a closure a place where it can have an attribute.
#[inline(always)]
const fn inlined<A, R, F: Fn(&A) -> R>(closure: F) -> F {
    closure
}
