//! From codes and baselines back to rows.

use super::block::{Block, wrapped, wrapped_mut};
use super::chunk::{
    Batch, ByLane, Column, Scratch, Vectors, Words, all_of, next_lane, put_vector, vector, zeros,
};
use super::encode::Codes;
use super::forecast::{Baselines, Flags, HALVES, Items, PART_BITS, SUFFIX_BITS};
use super::quads::store_quads;
use crate::lanes::Lanes;

/// Codes are longer than any encoder writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

/// What it takes to tell one row's codes apart: the order of each lane that has one.
pub type CodeOrders = [Option<u32>; Block::LANES];

/// Decodes one block of a chunk of rows, into their target plane.
pub struct Decode<'a, 'o> {
    /// The block.
    pub block: &'a Block,
    /// All planes, and then four spare words.
    pub ring: &'a mut [u32],
    /// The rows.
    pub items: Items<'a>,
    /// Those that are not plain.
    pub flags: Flags,
    /// Has the turns, and is room for the rest.
    pub codes: &'a mut Codes,
    /// The rows to write. Raw ones are never written.
    pub wanted: u32,
    /// The bit where the first code starts.
    pub position: usize,
    /// What the codes are in.
    pub bytes: &'a [u8],
    /// Is told each row's shape in turn, on the one-lane backend alone.
    pub listener: Option<&'o mut dyn FnMut(CodeOrders)>,
}

impl core::fmt::Debug for Decode<'_, '_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Decode").field("position", &self.position).finish_non_exhaustive()
    }
}

/// What is expected of a batch of rows.
struct Expected<'a, L: Lanes> {
    /// By lane. Only those of the lanes in `coded` are meant.
    levels: &'a mut ByLane<L>,
    /// Each lane's share of a row's totals: 1 above its order plus one, or 0 if it has no code.
    shortest: &'a mut ByLane<L>,
    /// A bit for each lane that may have a code in any row.
    coded: u32,
}

/// A row's count of codes is kept above the sum of their shortest lengths.
const COUNT_SHIFT: u32 = 16;

impl Decode<'_, '_> {
    /// Returns the bit after the last code, which may lie past the bytes' end.
    #[inline(always)]
    pub fn run<L: Lanes>(self, scratch: &mut Scratch<'_, L>) -> Result<usize, Malformed> {
        let Self { block, ring, items, flags, codes, wanted, mut position, bytes, mut listener } =
            self;
        let Scratch { baselines, rebased, target: words, by_lane: [levels, shortest] } = scratch;
        let mut baselines = Baselines { words: baselines, rebased };
        let mut expected = Expected::<L> { levels, shortest, coded: 0 };
        let present = all_of(items.count) & !flags.raw;
        for batch in Batch::all::<L>(items.count) {
            let mut moving = baselines.load(ring, &items, batch).lanes(block);
            batch.vectors().for_each(
                #[inline(always)]
                |vector| words.set(vector, baselines.get(0, vector)),
            );
            if batch.among::<L>(flags.turned) != 0 {
                turn(block, batch, (flags.turned, &codes.turns), words);
                moving |= block.rotations * 0b1111;
            }
            if batch.among::<L>(flags.woken) != 0 {
                moving |= block.codable();
            }
            let totals = expected.forecast(
                (block, &items),
                batch,
                (moving, words),
                &mut baselines,
                (flags.woken, present),
            );
            if L::WIDTH == 1
                && let Some(listener) = &mut listener
            {
                batch.vectors().for_each(|vector| listener(expected.orders(vector)));
            }
            if expected.coded != 0 {
                batch.vectors().for_each(
                    #[inline(always)]
                    |vector| {
                        put_vector::<L>(
                            &mut codes.lengths,
                            batch.row::<L>(vector),
                            *wrapped(&totals, vector),
                        )
                    },
                );
                position = fetch::<L>(batch, codes, bytes, position)?;
                expected.restore(block, batch, codes, words)?;
            }
            for vector in batch.vectors() {
                let first = batch.row::<L>(vector);
                store_quads::<L>(
                    ring,
                    items.targets::<L>(first),
                    words.get(vector),
                    block.word_count as usize,
                    (wanted & present) >> first,
                );
            }
        }
        Ok(position)
    }
}

/// Gives the `turned` rows the dropped indices of their `turns`.
#[inline(always)]
fn turn<L: Lanes>(
    block: &Block,
    batch: Batch,
    (turned, turns): (u32, &Column),
    words: &mut Words<L>,
) {
    let (mut rotations, mut shift) = (block.rotations, 0);
    while let Some(index) = next_lane(&mut rotations) {
        let lane = *block.lane(index);
        for at in batch.vectors() {
            let first = batch.row::<L>(at);
            let new = L::shr(vector::<L>(turns, first), shift);
            lane.write(
                words,
                at,
                L::select_u32(L::from_bitmask(turned >> first), new, lane.read(words, at)),
            );
        }
        shift += 2;
    }
}

/// Finds each row's prefixes and the two words of its suffixes, and returns where they end.
///
/// This is the only serial step. A row's prefixes end at its last code's stop bit, and each of their
/// zeros adds a bit to the suffixes.
#[inline(always)]
fn fetch<L: Lanes>(
    batch: Batch,
    codes: &mut Codes,
    bytes: &[u8],
    mut position: usize,
) -> Result<usize, Malformed> {
    let mut padded = [0; 8];
    if bytes.len() < padded.len() {
        padded.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
    }
    let bytes = if bytes.len() < padded.len() { &padded } else { bytes };
    let (Codes { words: [prefixes, low, high], lengths: totals, .. }, mut longest) = (codes, 0);
    for row in batch.rows::<L>() {
        let (bits, totals) = (peek(bytes, position) as u32, *wrapped(totals, row));
        let (count, shortest) = (totals >> COUNT_SHIFT, totals % (1 << COUNT_SHIFT));
        let length = L::length_with_ones(bits, count) as usize;
        let suffixes = peek(bytes, position.wrapping_add(length));
        (*wrapped_mut(prefixes, row), *wrapped_mut(low, row), *wrapped_mut(high, row)) =
            (bits, suffixes as u32, (suffixes >> 32) as u32);
        position = position
            .wrapping_add(shortest as usize)
            .wrapping_sub(2 * count as usize)
            .wrapping_add(2 * length);
        longest |= length;
    }
    if longest > PART_BITS as usize { Err(Malformed) } else { Ok(position) }
}

/// At least 56 bits from `position` on, with zeros past the end, of at least 8 `bytes`.
#[inline(always)]
fn peek(bytes: &[u8], position: usize) -> u64 {
    match bytes.get(position / 8..position / 8 + 8).and_then(<[u8]>::as_array) {
        Some(word) => u64::from_le_bytes(*word) >> (position % 8),
        None => {
            core::hint::cold_path();
            let (last, past) = (
                bytes.last_chunk().map_or(0, |word| u64::from_le_bytes(*word)),
                position.wrapping_add(64).wrapping_sub(8 * bytes.len()),
            );
            last.unbounded_shr(past.min(64) as u32)
        }
    }
}

impl<L: Lanes> Expected<'_, L> {
    /// Returns each row's count of codes, above the sum of their shortest lengths.
    #[inline(always)]
    fn forecast(
        &mut self,
        (block, items): (&Block, &Items<'_>),
        batch: Batch,
        moving: (u32, &Words<L>),
        baselines: &mut Baselines<'_, L>,
        (woken, present): (u32, u32),
    ) -> Vectors<L> {
        let [mut totals, mut asleep, mut is_present] = [zeros::<L>(); 3];
        for vector in batch.vectors() {
            *wrapped_mut(&mut asleep, vector) =
                L::mask_to_u32(L::from_bitmask(!woken >> batch.row::<L>(vector)));
            *wrapped_mut(&mut is_present, vector) =
                L::mask_to_u32(L::from_bitmask(present >> batch.row::<L>(vector)));
        }
        self.coded = moving.0 & !block.rotations;
        baselines.forecast(
            (block, items),
            batch,
            moving,
            #[inline(always)]
            |index, _, vector, forecast| {
                let has_code = ((forecast.still & *wrapped(&asleep, vector))
                    ^ L::splat_u32(u32::MAX))
                    & *wrapped(&is_present, vector);
                let share = (forecast.order + L::splat_u32(1 | 1 << COUNT_SHIFT)) & has_code;
                *wrapped_mut(wrapped_mut(self.levels, index), vector) = forecast.level;
                *wrapped_mut(wrapped_mut(self.shortest, index), vector) = share;
                *wrapped_mut(&mut totals, vector) = *wrapped(&totals, vector) + share;
            },
        );
        totals
    }

    #[inline(always)]
    fn restore(
        &self,
        block: &Block,
        batch: Batch,
        codes: &Codes,
        words: &mut Words<L>,
    ) -> Result<(), Malformed> {
        let (zero, one) = (L::splat_u32(0), L::splat_u32(1));
        let ([mut prefixes, mut suffixes, mut total], mut excess) = ([zeros::<L>(); 3], zero);
        for at in batch.vectors() {
            *wrapped_mut(&mut prefixes, at) = vector::<L>(&codes.words[0], batch.row::<L>(at));
            *wrapped_mut(&mut suffixes, at) = vector::<L>(&codes.words[1], batch.row::<L>(at));
        }
        for half in HALVES {
            let (mut lanes, mut used) = (self.coded & half, zeros::<L>());
            while let Some(index) = next_lane(&mut lanes) {
                let lane = *block.lane(index);
                for at in batch.vectors() {
                    let (share, prefixes, used) = (
                        *wrapped(wrapped(self.shortest, index), at),
                        wrapped_mut(&mut prefixes, at),
                        wrapped_mut(&mut used, at),
                    );
                    let stop = L::shr(share, COUNT_SHIFT);
                    let order = (share & L::splat_u32(0xFF)) - stop;
                    // Where there is no code, a made-up stop bit gives no zeros.
                    let bits = *prefixes | (stop ^ one);
                    let zeros = L::ilog2(bits & (zero - bits));
                    let top = L::shl_each(one, zeros + order);
                    let residual = (L::shr_each(*wrapped(&suffixes, at), *used) & (top - one))
                        + top
                        - L::shl_each(one, order);
                    let miss = L::shr(residual, 1) ^ (zero - (residual & one));
                    lane.write(words, at, *wrapped(wrapped(self.levels, index), at) + miss);
                    (*prefixes, *used) =
                        (L::shr_each(*prefixes, zeros + stop), *used + zeros + order);
                }
            }
            for at in batch.vectors() {
                let (used, high) =
                    (*wrapped(&used, at), vector::<L>(&codes.words[2], batch.row::<L>(at)));
                let (suffixes, total) =
                    (wrapped_mut(&mut suffixes, at), wrapped_mut(&mut total, at));
                *suffixes = L::shr_each(*suffixes, used)
                    | L::shl_each(high + high, used ^ L::splat_u32(31));
                *total = *total + used;
                // Negative where a limit is passed.
                excess = excess
                    | (L::splat_u32(PART_BITS) - used)
                    | (L::splat_u32(SUFFIX_BITS) - *total);
            }
        }
        if L::any(L::lt_i32(excess, zero)) { Err(Malformed) } else { Ok(()) }
    }

    /// Of the first row of a vector.
    fn orders(&self, vector: usize) -> CodeOrders {
        core::array::from_fn(|index| {
            let shortest = L::to_array(*wrapped(wrapped(self.shortest, index), vector))[0]
                % (1 << COUNT_SHIFT);
            shortest.checked_sub(1).filter(|_| self.coded >> index & 1 != 0)
        })
    }
}
