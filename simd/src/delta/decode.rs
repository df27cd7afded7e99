//! From codes and baselines back to rows.

use super::block::{Block, Words, wrapped, wrapped_mut};
use super::forecast::{
    Baselines, Column, Flags, Forecast, HALVES, Items, PART_BITS, SUFFIX_BITS, all_of, any_in,
    any_in_rotation, is_nonzero, next_lane, vector, vectors,
};
use crate::lanes::{Kernel, Lanes, MAX_WIDTH};

/// Codes are longer than any encoder writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

/// What it takes to tell one row's codes apart: the order of each lane that has one.
pub type Shape = [Option<u32>; Block::LANES];

/// Decodes one block of a chunk of rows, into their target plane.
pub struct Decode<'a, 'o, P> {
    /// The block.
    pub block: &'a Block,
    /// All planes.
    pub ring: &'a mut [u32],
    /// The rows.
    pub items: Items<'a>,
    /// Those that are not plain.
    pub flags: Flags,
    /// For a row that has turned, the index that each rotation drops, two bits each.
    pub turns: &'a Column,
    /// The rows to write. Raw ones are never written.
    pub wanted: u32,
    /// The bit where the first code starts.
    pub position: usize,
    /// Gives at least 56 bits from a position on, with zeros past the end.
    pub peek: P,
    /// Is told each row's shape in turn, on the one-lane backend alone.
    pub observer: Option<&'o mut dyn FnMut(Shape)>,
}

impl<P> core::fmt::Debug for Decode<'_, '_, P> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Decode").field("position", &self.position).finish_non_exhaustive()
    }
}

/// What is expected of a vector of rows.
struct Expected<L: Lanes> {
    /// By lane. Only those of the lanes in `coded` are meant.
    levels: [L::U32; Block::LANES],
    orders: [L::U32; Block::LANES],
    /// All ones where the lane has a code.
    masks: [L::U32; Block::LANES],
    /// A bit for each lane that may have a code in any row.
    coded: u32,
    /// For each row, how many codes it has, and the sum of their orders.
    codes: L::U32,
    order_sum: L::U32,
    /// All ones for the rows that are woken, and for those that have no codes.
    woken: L::U32,
    absent: L::U32,
}

impl<P: Fn(usize) -> u64> Kernel for Decode<'_, '_, P> {
    /// The bit after the last code.
    type Output = Result<usize, Malformed>;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Self::Output {
        let zero = L::splat_u32(0);
        let lanes = [zero; Block::LANES];
        let mut expected = Expected::<L> {
            levels: lanes,
            orders: lanes,
            masks: lanes,
            coded: 0,
            codes: zero,
            order_sum: zero,
            woken: zero,
            absent: zero,
        };
        let present = all_of(self.items.count) & !self.flags.raw;
        let mut position = self.position;
        for first in vectors::<L>(self.items.count) {
            let baselines = Baselines::<L>::load(self.ring, &self.items, first);
            expected.woken = L::mask_to_u32(L::from_bitmask(self.flags.woken >> first));
            expected.absent = L::mask_to_u32(L::from_bitmask(!present >> first));
            let mut words = self.expect(&baselines, first, &mut expected);
            if L::WIDTH == 1
                && let Some(observer) = &mut self.observer
            {
                observer(expected.shape());
            }
            if expected.coded != 0 {
                let bits = expected.fetch(&self.peek, &mut position)?;
                expected.restore(self.block, bits, &mut words)?;
            }
            let wanted = (self.wanted & present) >> first;
            L::store_quads(
                self.ring,
                baselines.target,
                words,
                self.block.word_count as usize,
                wanted,
            );
        }
        Ok(position)
    }
}

impl<P> Decode<'_, '_, P> {
    /// Forecasts the lanes that move, and returns rows in which all others are right.
    #[inline(always)]
    fn expect<L: Lanes>(
        &self,
        baselines: &Baselines<L>,
        first: usize,
        expected: &mut Expected<L>,
    ) -> Words<L> {
        let (block, motion, mut words) = (self.block, baselines.motion(), baselines.words[0]);
        let in_vector = (1 << L::WIDTH) - 1;
        let (woken, turned) =
            (self.flags.woken >> first & in_vector, self.flags.turned >> first & in_vector);
        (expected.coded, expected.codes, expected.order_sum) =
            (0, L::splat_u32(0), L::splat_u32(0));
        let (mut index, mut turns) = (0, vector::<L>(self.turns, first));
        while index < block.lane_count as usize {
            let lane = block.lane(index);
            if block.rotations >> index & 1 == 0 {
                if woken != 0 || any_in::<L>(lane, &motion) {
                    expected.note(index, baselines.forecast(lane, baselines.levels(lane)));
                }
                index += 1;
                continue;
            }
            if woken | turned != 0 || any_in_rotation::<L>(block, index, &motion) {
                let mut dropped = lane.extract::<L>(&words);
                if turned != 0 {
                    dropped =
                        L::select_u32(L::from_bitmask(turned), turns & L::splat_u32(3), dropped);
                    lane.insert::<L>(&mut words, dropped);
                }
                for (levels, index) in
                    baselines.components(block, index, dropped).iter().zip(index + 1..)
                {
                    expected.note(index, baselines.forecast(block.lane(index), *levels));
                }
            }
            (index, turns) = (index + 4, L::shr(turns, 2));
        }
        words
    }
}

impl<L: Lanes> Expected<L> {
    #[inline(always)]
    fn note(&mut self, index: usize, forecast: Forecast<L>) {
        let all = L::splat_u32(u32::MAX);
        let mask = ((forecast.still ^ all) | self.woken) & (self.absent ^ all);
        *wrapped_mut(&mut self.levels, index) = forecast.level;
        *wrapped_mut(&mut self.orders, index) = forecast.order & mask;
        *wrapped_mut(&mut self.masks, index) = mask;
        self.coded |= 1 << (index % Block::LANES);
        self.codes = self.codes - mask;
        self.order_sum = self.order_sum + (forecast.order & mask);
    }

    /// Finds each row's prefixes, and the two words of its suffixes.
    ///
    /// This is the only serial step. A row's prefixes end at its last code's stop bit, and their
    /// zeros are as many as the suffixes' bits beyond their orders.
    #[inline(always)]
    fn fetch(
        &self,
        peek: &impl Fn(usize) -> u64,
        position: &mut usize,
    ) -> Result<[L::U32; 3], Malformed> {
        let (counts, extras) = (L::to_array(self.codes), L::to_array(self.order_sum - self.codes));
        let ([mut prefixes, mut low, mut high], mut longest) = ([[0; MAX_WIDTH]; 3], 0);
        for row in 0..L::WIDTH {
            let bits = peek(*position) as u32;
            let length = L::length_with_ones(bits, *wrapped(&counts, row));
            let suffixes = peek(position.wrapping_add(length as usize));
            *wrapped_mut(&mut prefixes, row) = bits;
            *wrapped_mut(&mut low, row) = suffixes as u32;
            *wrapped_mut(&mut high, row) = (suffixes >> 32) as u32;
            *position =
                position.wrapping_add((2 * length).wrapping_add(*wrapped(&extras, row)) as usize);
            longest |= length;
        }
        if longest > PART_BITS {
            return Err(Malformed);
        }
        Ok([L::load(&prefixes), L::load(&low), L::load(&high)])
    }

    #[inline(always)]
    fn restore(
        &self,
        block: &Block,
        [mut prefixes, low, high]: [L::U32; 3],
        words: &mut Words<L>,
    ) -> Result<(), Malformed> {
        let (zero, one) = (L::splat_u32(0), L::splat_u32(1));
        let (mut suffixes, mut total, mut longest) = (low, zero, zero);
        for half in HALVES {
            let (mut lanes, mut used) = (self.coded & half, zero);
            while let Some(index) = next_lane(&mut lanes) {
                let (mask, order) = (*wrapped(&self.masks, index), *wrapped(&self.orders, index));
                let zeros = L::ilog2(prefixes & (zero - prefixes)) & mask;
                prefixes = L::shr_each(prefixes, zeros - mask);
                let digits = zeros + order;
                let top = L::shl_each(one, digits);
                let biased = (L::shr_each(suffixes, used) & (top - one)) | top;
                let residual = biased - L::shl_each(one, order);
                let miss = L::shr(residual, 1) ^ (zero - (residual & one));
                block.lane(index).insert::<L>(words, *wrapped(&self.levels, index) + miss);
                used = used + digits;
            }
            suffixes = L::shr_each(low, used) | L::shl_each(high + high, used ^ L::splat_u32(31));
            (total, longest) = (total + used, longest | used);
        }
        let too_long = L::lt_i32(L::splat_u32(PART_BITS), longest)
            | L::lt_i32(L::splat_u32(SUFFIX_BITS), total);
        if L::any(too_long) { Err(Malformed) } else { Ok(()) }
    }

    /// Of the first row.
    fn shape(&self) -> Shape {
        core::array::from_fn(|index| {
            let is_coded = self.coded >> index & is_nonzero::<L>(*wrapped(&self.masks, index)) & 1;
            (is_coded != 0).then_some(L::to_array(*wrapped(&self.orders, index))[0])
        })
    }
}
