//! From rows and their baselines to codes.

use super::block::{Block, wrapped, wrapped_mut};
use super::chunk::{
    Batch, ByLane, CHUNK, Column, Scratch, Vectors, Words, all_of, is_nonzero, next_lane,
    put_vector, up_to, vector, zeros,
};
use super::forecast::{Baselines, Flags, HALVES, Items, PART_BITS, RESIDUAL_BITS, SUFFIX_BITS};
use super::quads::load_quads;
use crate::lanes::Lanes;

/// Each row's codes for one block: all prefixes, and then all suffixes.
#[derive(Clone, Debug)]
pub struct Codes {
    /// The bits, from the lowest of the first word on.
    pub words: [Column; 3],
    /// How many there are: none for a raw row.
    pub lengths: Column,
    /// A bit for each row whose codes are too long for one store at any bit of a byte; for a
    /// half of that; and for a quarter.
    pub long: [u32; 3],
    /// For a row that has turned, the index that each rotation drops, two bits each.
    pub turns: Column,
}

impl Codes {
    /// Room for a chunk's.
    pub const EMPTY: Self =
        Self { words: [[0; CHUNK]; 3], lengths: [0; CHUNK], long: [0; 3], turns: [0; CHUNK] };
}

/// Codes one block of a chunk of rows.
#[derive(Debug)]
pub struct Encode<'a> {
    /// The block.
    pub block: &'a Block,
    /// All planes.
    pub ring: &'a [u32],
    /// The rows.
    pub items: Items<'a>,
    /// Where their codes go.
    pub codes: &'a mut Codes,
}

/// What the forecasts of a batch of rows missed.
struct Misses<'a, L: Lanes> {
    /// By lane, zigzagged. Only those of the `moving` lanes are meant.
    residuals: &'a mut ByLane<L>,
    /// Each code's order, or -1 for a still lane, whose order is 0.
    orders: &'a mut ByLane<L>,
    /// A bit for each lane that is not at rest in all rows, and is no dropped index.
    moving: u32,
    /// Not zero where a still lane has moved.
    woken: Vectors<L>,
}

impl Encode<'_> {
    /// Returns the rows that are not plain.
    #[inline(always)]
    pub fn run<L: Lanes>(self, scratch: &mut Scratch<'_, L>) -> Flags {
        let (Self { block, ring, items, codes }, mut flags) = (self, Flags::default());
        let Scratch { baselines, rebased, target, by_lane: [residuals, orders] } = scratch;
        let mut baselines = Baselines { words: baselines, rebased };
        let mut misses = Misses::<L> { residuals, orders, moving: 0, woken: zeros::<L>() };
        codes.long = [0; 3];
        for batch in Batch::all::<L>(items.count) {
            let mut motion = baselines.load(ring, &items, batch);
            for vector in batch.vectors() {
                target
                    .set(vector, load_quads::<L>(ring, items.targets::<L>(batch.row::<L>(vector))));
                motion.add(target.get(vector), baselines.get(0, vector));
            }
            let moving = motion.lanes(block);
            (misses.moving, misses.woken) = (moving & !block.rotations, zeros::<L>());
            baselines.forecast(
                (block, &items),
                batch,
                (moving, target),
                #[inline(always)]
                |index, lane, vector, forecast| {
                    let miss = L::shl(
                        L::shr(
                            *wrapped(wrapped(&target.0, lane.word as usize), vector),
                            lane.shift,
                        ) - forecast.level,
                        lane.unused,
                    );
                    let residual = L::shr((miss + miss) ^ L::sar(miss, 31), lane.unused);
                    *wrapped_mut(wrapped_mut(misses.residuals, index), vector) = residual;
                    *wrapped_mut(wrapped_mut(misses.orders, index), vector) =
                        forecast.order | forecast.still;
                    let woken = wrapped_mut(&mut misses.woken, vector);
                    *woken = *woken | (residual & forecast.still);
                },
            );
            for vector in batch.vectors() {
                let first = batch.row::<L>(vector);
                flags.woken |= is_nonzero::<L>(*wrapped(&misses.woken, vector)) << first;
                flags.raw |= misses.code(block, vector, codes, first) << first;
            }
            if moving & block.rotations != 0 {
                flags.turned |= turns(block, batch, (target, &baselines), &mut codes.turns);
            }
        }
        let raw = flags.raw & all_of(items.count);
        let coded = all_of(items.count) & !raw;
        Flags { woken: flags.woken & coded, turned: flags.turned & coded, raw }
    }
}

/// Notes the dropped indices of a block's rotations, and returns the rows where any is not as before.
#[inline(always)]
fn turns<L: Lanes>(
    block: &Block,
    batch: Batch,
    (new, old): (&Words<L>, &Baselines<'_, L>),
    turns: &mut Column,
) -> u32 {
    let (mut rotations, mut shift, mut turned) = (block.rotations, 0, 0);
    while let Some(index) = next_lane(&mut rotations) {
        let (lane, earlier) = (*block.lane(index), L::splat_u32((1 << shift) - 1));
        for at in batch.vectors() {
            let (first, dropped) = (batch.row::<L>(at), lane.read(new, at));
            put_vector::<L>(
                turns,
                first,
                (vector::<L>(turns, first) & earlier) | L::shl(dropped, shift),
            );
            turned |= is_nonzero::<L>(dropped ^ old.level(&lane, 0, at)) << first;
        }
        shift = 2;
    }
    turned
}

impl<L: Lanes> Misses<'_, L> {
    /// Joins each row's exponential Golomb codes, and returns the rows that must go raw. Their
    /// shifts may run past a word, and what that gives is not used.
    #[inline(always)]
    fn code(&self, block: &Block, vector: usize, codes: &mut Codes, first: usize) -> u32 {
        let (zero, one) = (L::splat_u32(0), L::splat_u32(1));
        let woken = L::min_u32(*wrapped(&self.woken, vector), one);
        let coded = if is_nonzero::<L>(woken) == 0 { self.moving } else { block.codable() };
        let (mut prefixes, mut prefix_bits, mut any) = (zero, zero, zero);
        let mut halves = [(zero, zero); 2];
        for ((suffixes, suffix_bits), half) in halves.iter_mut().zip(HALVES) {
            let mut lanes = coded & half;
            while let Some(index) = next_lane(&mut lanes) {
                let mut stop = woken;
                if self.moving >> index & 1 != 0 {
                    let (residual, order) = (
                        *wrapped(wrapped(self.residuals, index), vector),
                        *wrapped(wrapped(self.orders, index), vector),
                    );
                    let still = L::shr(order, 31);
                    let order = order + still;
                    let biased = residual + L::shl_each(one, order);
                    let digits = L::ilog2(biased);
                    *suffixes =
                        *suffixes | L::shl_each(biased ^ L::shl_each(one, digits), *suffix_bits);
                    *suffix_bits = *suffix_bits + digits;
                    (prefix_bits, stop, any) =
                        (prefix_bits + (digits - order), stop | (still ^ one), any | residual);
                }
                prefixes = prefixes | L::shl_each(stop, prefix_bits);
                prefix_bits = prefix_bits + stop;
            }
        }

        // Where only a position moves, the second half is empty, and this copy knows that.
        let (prefixes, [low, high]) = ((prefixes, prefix_bits), halves);
        if L::WIDTH > 1 && coded & HALVES[1] == 0 {
            Self::join(block, [prefixes, low, (zero, zero)], any, codes, first)
        } else {
            Self::join(block, [prefixes, low, high], any, codes, first)
        }
    }

    /// Strings the prefixes and both halves' suffixes together, each given with its length. `any` has
    /// the bits of all residuals.
    #[inline(always)]
    fn join(
        block: &Block,
        parts: [(L::U32, L::U32); 3],
        any: L::U32,
        codes: &mut Codes,
        first: usize,
    ) -> u32 {
        let (zero, [(prefixes, prefix_bits), (low, low_bits), (high, high_bits)]) =
            (L::splat_u32(0), parts);
        let length = prefix_bits + low_bits + high_bits;
        // With its flags, a row that has turned is then hardly longer than it is raw.
        let longest = block.bits.wrapping_sub(block.turn_bits + block.turn_bits / 2);
        let raw = L::lt_i32(zero, L::shr(any, RESIDUAL_BITS))
            | L::lt_i32(L::splat_u32(PART_BITS), prefix_bits | low_bits | high_bits)
            | L::lt_i32(L::splat_u32(SUFFIX_BITS), low_bits + high_bits)
            | L::lt_i32(L::splat_u32(longest), length);
        let (low, high) = (low | L::shl_each(high, low_bits), pushed_out::<L>(high, low_bits));
        let ([first_words, second_words, third_words], keep) =
            (&mut codes.words, L::mask_to_u32(!raw));
        put_vector::<L>(first_words, first, (prefixes | L::shl_each(low, prefix_bits)) & keep);
        let second = pushed_out::<L>(low, prefix_bits) | L::shl_each(high, prefix_bits);
        put_vector::<L>(second_words, first, second & keep);
        put_vector::<L>(third_words, first, pushed_out::<L>(high, prefix_bits) & keep);
        put_vector::<L>(&mut codes.lengths, first, length & keep);
        for halvings in up_to(if L::WIDTH == 1 { 1 } else { codes.long.len() }) {
            let is_long = L::lt_i32(L::splat_u32(SUFFIX_BITS >> halvings), length & keep);
            *wrapped_mut(&mut codes.long, halvings) |= L::bitmask(is_long) << first;
        }
        L::bitmask(raw)
    }
}

/// `value >> (32 - by)`, for `by` from 0 to 31: what `value << by` pushes out.
#[inline(always)]
fn pushed_out<L: Lanes>(value: L::U32, by: L::U32) -> L::U32 {
    L::shr_each(L::shr(value, 1), by ^ L::splat_u32(31))
}
