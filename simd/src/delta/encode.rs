//! From rows and their baselines to codes.

use super::block::{Block, Lane, wrapped, wrapped_mut};
use super::forecast::{
    Baselines, CHUNK, Column, Flags, Forecast, HALVES, Items, PART_BITS, RESIDUAL_BITS,
    SUFFIX_BITS, all_of, any_in, any_in_rotation, differences, either, is_nonzero, next_lane,
    pushed_out, put_vector, vectors,
};
use crate::lanes::{Kernel, Lanes};

/// Each row's codes for one block: all prefixes, and then all suffixes.
#[derive(Clone, Debug)]
pub struct Codes {
    /// The bits, from the lowest of the first word on.
    pub words: [Column; 3],
    /// How many there are: none for a raw row.
    pub lengths: Column,
}

impl Codes {
    /// Room for a chunk's.
    pub const EMPTY: Self = Self { words: [[0; CHUNK]; 3], lengths: [0; CHUNK] };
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

/// What the forecasts of a vector of rows missed.
struct Misses<L: Lanes> {
    /// By lane, zigzagged. Only those of the `moving` lanes are meant.
    residuals: [L::U32; Block::LANES],
    orders: [L::U32; Block::LANES],
    stills: [L::U32; Block::LANES],
    /// A bit for each lane that is not at rest in all rows.
    moving: u32,
    /// Not zero where a still lane has moved.
    woken: L::U32,
    /// All residuals together.
    any: L::U32,
}

impl Kernel for Encode<'_> {
    type Output = Flags;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Flags {
        let Self { block, ring, items, codes } = self;
        let zero = L::splat_u32(0);
        let lanes = [zero; Block::LANES];
        let mut misses = Misses::<L> {
            residuals: lanes,
            orders: lanes,
            stills: lanes,
            moving: 0,
            woken: zero,
            any: zero,
        };
        let mut flags = Flags::default();
        for first in vectors::<L>(items.count) {
            let turned = misses.measure(block, ring, &items, first);
            flags.turned |= turned << first;
            flags.woken |= is_nonzero::<L>(misses.woken) << first;
            flags.raw |= misses.code(block, codes, first) << first;
        }
        let raw = flags.raw & all_of(items.count);
        let coded = all_of(items.count) & !raw;
        Flags { woken: flags.woken & coded, turned: flags.turned & coded, raw }
    }
}

impl<L: Lanes> Misses<L> {
    /// Compares a vector of rows with their forecasts, and returns those that have turned.
    #[inline(always)]
    fn measure(&mut self, block: &Block, ring: &[u32], items: &Items<'_>, first: usize) -> u32 {
        let baselines = Baselines::<L>::load(ring, items, first);
        let (target, newest) = (L::load_quads(ring, baselines.target), &baselines.words[0]);
        let motion = either::<L>(baselines.motion(), differences::<L>(&target, newest));
        (self.moving, self.woken, self.any) = (0, L::splat_u32(0), L::splat_u32(0));
        let (mut index, mut turned) = (0, 0);
        while index < block.lane_count as usize {
            let lane = block.lane(index);
            if block.rotations >> index & 1 == 0 {
                if any_in::<L>(lane, &motion) {
                    let forecast = baselines.forecast(lane, baselines.levels(lane));
                    self.note(index, lane, forecast, lane.extract::<L>(&target));
                }
                index += 1;
                continue;
            }
            if any_in_rotation::<L>(block, index, &motion) {
                let dropped = lane.extract::<L>(&target);
                turned |= is_nonzero::<L>(dropped ^ lane.extract::<L>(newest));
                for (levels, index) in
                    baselines.components(block, index, dropped).iter().zip(index + 1..)
                {
                    let lane = block.lane(index);
                    self.note(
                        index,
                        lane,
                        baselines.forecast(lane, *levels),
                        lane.extract::<L>(&target),
                    );
                }
            }
            index += 4;
        }
        turned
    }

    #[inline(always)]
    fn note(&mut self, index: usize, lane: &Lane, forecast: Forecast<L>, level: L::U32) {
        let miss = L::shl(level - forecast.level, lane.unused);
        let residual = L::shr((miss + miss) ^ L::sar(miss, 31), lane.unused);
        *wrapped_mut(&mut self.residuals, index) = residual;
        *wrapped_mut(&mut self.orders, index) = forecast.order;
        *wrapped_mut(&mut self.stills, index) = forecast.still;
        self.moving |= 1 << (index % Block::LANES);
        self.woken = self.woken | (residual & forecast.still);
        self.any = self.any | residual;
    }

    /// Joins each row's exponential Golomb codes, and returns the rows that must go raw. Their
    /// shifts may run past a word, and what that gives is not used.
    #[inline(always)]
    fn code(&self, block: &Block, codes: &mut Codes, first: usize) -> u32 {
        let (zero, one) = (L::splat_u32(0), L::splat_u32(1));
        let woken = L::mask_to_u32(!L::eq_u32(self.woken, zero)) & one;
        let lanes = if is_nonzero::<L>(woken) == 0 { self.moving } else { block.codable() };
        let (mut prefixes, mut prefix_bits) = (zero, zero);
        let mut halves = [(zero, zero); 2];
        for ((suffixes, suffix_bits), half) in halves.iter_mut().zip(HALVES) {
            let mut lanes = lanes & half;
            while let Some(index) = next_lane(&mut lanes) {
                let mut stop = woken;
                if self.moving >> index & 1 != 0 {
                    let order = *wrapped(&self.orders, index);
                    let biased = *wrapped(&self.residuals, index) + L::shl_each(one, order);
                    let digits = L::ilog2(biased);
                    *suffixes =
                        *suffixes | L::shl_each(biased ^ L::shl_each(one, digits), *suffix_bits);
                    *suffix_bits = *suffix_bits + digits;
                    prefix_bits = prefix_bits + digits - order;
                    stop = stop | (*wrapped(&self.stills, index) + one);
                }
                prefixes = prefixes | L::shl_each(stop, prefix_bits);
                prefix_bits = prefix_bits + stop;
            }
        }

        let [(low, low_bits), (high, high_bits)] = halves;
        let length = prefix_bits + low_bits + high_bits;
        let raw = L::lt_i32(zero, L::shr(self.any, RESIDUAL_BITS))
            | L::lt_i32(L::splat_u32(PART_BITS), prefix_bits | low_bits | high_bits)
            | L::lt_i32(L::splat_u32(SUFFIX_BITS), low_bits + high_bits)
            | L::lt_i32(L::splat_u32(block.bits), length);
        let (low, high) = (low | L::shl_each(high, low_bits), pushed_out::<L>(high, low_bits));
        let [first_words, second_words, third_words] = &mut codes.words;
        let keep = L::mask_to_u32(!raw);
        put_vector::<L>(first_words, first, (prefixes | L::shl_each(low, prefix_bits)) & keep);
        let second = pushed_out::<L>(low, prefix_bits) | L::shl_each(high, prefix_bits);
        put_vector::<L>(second_words, first, second & keep);
        put_vector::<L>(third_words, first, pushed_out::<L>(high, prefix_bits));
        put_vector::<L>(&mut codes.lengths, first, length & keep);
        L::bitmask(raw)
    }
}
