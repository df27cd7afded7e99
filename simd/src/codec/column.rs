//! One field of a game's own records, turned from words into levels where it lies in its tiles.
//!
//! Packed words lie at the front of the same tiles. No level is wider than a word, so they overwrite
//! nothing that is still needed if fields are packed first to last, and unpacked last to first.

use core::hint::cold_path;

use super::pipeline::{in_stages, overlapped};
use super::range::{RangePlan, top_level};
use super::rotation::{RotationPlan, Unnormalized};
use super::tally::{Counter, Place, Tally};
use super::tiles::Tiles;
use super::wire::{Word, limit};
use crate::lanes::Lanes;

/// What a field, or one axis of it, holds. All take one word but a rotation, which takes four.
#[derive(Clone, Copy, Debug)]
pub enum Column {
    /// Zero, or anything else for true.
    Flag,
    /// That many low bits.
    Bits(u32),
    /// The bits of an `f32`, which are sent as they are.
    Float,
    /// An `i32`, which is sent as its distance from `min`.
    Integer {
        /// The least value.
        min: i32,
        /// How far the greatest is from that.
        span: u32,
    },
    /// The bits of an `f32`.
    Range(RangePlan),
    /// The bits of x, y, z and w.
    Rotation(RotationPlan),
}

/// Where a column starts in a record.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) level: usize,
    pub(super) bit: u32,
}

/// The width of a rotation's first level.
const DROPPED_BITS: u32 = 2;

impl Column {
    #[inline(always)]
    pub(super) fn levels(&self) -> usize {
        if matches!(self, Self::Rotation(_)) { 4 } else { 1 }
    }

    #[inline(always)]
    pub(super) fn bits(&self) -> u32 {
        match *self {
            Self::Flag => 1,
            Self::Bits(width) => width,
            Self::Float => u32::BITS,
            Self::Integer { span, .. } => u32::BITS - span.leading_zeros(),
            Self::Range(plan) => plan.bits(),
            Self::Rotation(plan) => DROPPED_BITS + 3 * plan.widths()[1],
        }
    }

    /// Counts what is replaced in the chunk's first `records`.
    #[inline(always)]
    pub(super) fn quantize<L: Lanes, W: Word>(
        &self,
        tiles: Tiles<'_, L>,
        at: Position,
        records: usize,
        tally: &mut Tally,
    ) -> Option<()> {
        let (mut counts, width) = (Counts { tally, records }, self.bits());
        macro_rules! each {
            (|$word:ident, $counter:pat_param| $level:expr) => {
                for block in 0..tiles.blocks {
                    let $word = tiles.get(block, at.level)?;
                    let $counter = &mut counts.from(tiles.first(block));
                    let level = $level;
                    match W::PACKED {
                        true => pack(tiles, block, (at.bit, width), level)?,
                        false => tiles.set(block, at.level, level)?,
                    }
                }
            };
        }
        match *self {
            Self::Flag => each!(|word, _| L::min_u32(word, L::splat_u32(1))),
            Self::Bits(_) => each!(|word, _| word & L::splat_u32(top_level(width))),
            Self::Float => each!(|word, counter| count_non_finite::<L>(word, counter)),
            Self::Integer { min, span } => {
                each!(|word, counter| offset::<L>(word, min, span, counter))
            }
            Self::Range(plan) if const { L::WIDTH > 1 } && plan.is_single() => {
                each!(|word, counter| plan.quantize::<L, false>(L::from_bits(word), counter));
            }
            Self::Range(plan) => {
                each!(|word, counter| plan.quantize::<L, true>(L::from_bits(word), counter));
            }
            Self::Rotation(plan) if const { L::WIDTH > 1 } && plan.is_single() => {
                quantize_rotations::<L, W, false>(plan, tiles, at, counts)?;
            }
            Self::Rotation(plan) => quantize_rotations::<L, W, true>(plan, tiles, at, counts)?,
        }
        Some(())
    }

    /// A level that is too wide reads as the largest.
    #[inline(always)]
    pub(super) fn dequantize<L: Lanes, W: Word>(
        &self,
        tiles: Tiles<'_, L>,
        at: Position,
    ) -> Option<()> {
        let width = self.bits();
        macro_rules! each {
            (|$level:ident| $word:expr) => {
                for block in 0..tiles.blocks {
                    let $level = match W::PACKED {
                        true => unpack(tiles, block, (at.bit, width))?,
                        false => {
                            L::min_u32(tiles.get(block, at.level)?, L::splat_u32(top_level(width)))
                        }
                    };
                    tiles.set(block, at.level, $word)?;
                }
            };
        }
        match *self {
            Self::Flag | Self::Bits(_) | Self::Float => each!(|level| level),
            Self::Integer { min, span } => {
                each!(|level| L::min_u32(level, L::splat_u32(span)) + L::splat_u32(min as u32));
            }
            Self::Range(plan) if const { L::WIDTH > 1 } && plan.is_single() => {
                each!(|level| L::to_bits(plan.dequantize::<L, false>(level)));
            }
            Self::Range(plan) => each!(|level| L::to_bits(plan.dequantize::<L, true>(level))),
            Self::Rotation(plan) if const { L::WIDTH > 1 } && plan.is_single() => {
                dequantize_rotations::<L, W, false>(plan, tiles, at)?;
            }
            Self::Rotation(plan) => dequantize_rotations::<L, W, true>(plan, tiles, at)?,
        }
        Some(())
    }
}

/// The tally of a chunk's first `records`. The lanes past them hold junk, which is not counted.
struct Counts<'a> {
    tally: &'a mut Tally,
    records: usize,
}

impl Counts<'_> {
    #[inline(always)]
    fn from(&mut self, first: usize) -> Counter<'_> {
        let lanes = top_level(self.records.wrapping_sub(first) as u32);
        Counter { tally: self.tally, lanes, place: Place::From(first) }
    }
}

#[inline(always)]
fn count_non_finite<L: Lanes>(word: L::U32, counter: &mut Counter<'_>) -> L::U32 {
    let finite = L::le(L::abs(L::from_bits(word)), L::splat(f32::MAX));
    if L::any(!finite) {
        cold_path();
        counter.numbers::<L>(!finite, finite);
    }
    word
}

/// How far an integer is from `min`, clamped to `span`.
#[inline(always)]
fn offset<L: Lanes>(word: L::U32, min: i32, span: u32, counter: &mut Counter<'_>) -> L::U32 {
    let (min, span) = (L::splat_u32(min as u32), L::splat_u32(span));
    let outside = L::lt_u32(span, word - min);
    if !L::any(outside) {
        return word - min;
    }
    cold_path();
    counter.numbers::<L>(outside, outside | !outside);
    L::min_u32(word - min, span) & L::mask_to_u32(!L::lt_i32(word, min))
}

/// Appends `width` bits to a block's packed words, which end at `bit`.
#[inline(always)]
fn pack<L: Lanes>(
    tiles: Tiles<'_, L>,
    block: usize,
    (bit, width): (u32, u32),
    level: L::U32,
) -> Option<()> {
    let (word, shift) = (bit as usize / 32, bit % 32);
    let before = tiles.get(block, word)? & L::splat_u32(top_level(shift));
    tiles.set(block, word, before | L::shl(level, shift))?;
    if shift + width > 32 {
        tiles.set(block, word + 1, L::shr(level, 32 - shift))?;
    }
    Some(())
}

#[inline(always)]
fn unpack<L: Lanes>(tiles: Tiles<'_, L>, block: usize, (bit, width): (u32, u32)) -> Option<L::U32> {
    let (word, shift) = (bit as usize / 32, bit % 32);
    let mut level = L::shr(tiles.get(block, word)?, shift);
    if shift + width > 32 {
        level = level | L::shl(tiles.get(block, word + 1)?, 32 - shift);
    }
    Some(level & L::splat_u32(top_level(width)))
}

/// A rotation is packed as two pairs of levels, each of which fits a word.
#[inline(always)]
fn pairs(at: Position, bits: u32) -> [(u32, u32); 2] {
    [(at.bit, DROPPED_BITS + bits), (at.bit + DROPPED_BITS + bits, 2 * bits)]
}

#[inline(always)]
fn quantize_rotations<L: Lanes, W: Word, const DOUBLES: bool>(
    plan: RotationPlan,
    tiles: Tiles<'_, L>,
    at: Position,
    mut counts: Counts<'_>,
) -> Option<()> {
    let (precision, bits) = (plan.splat::<L, DOUBLES>(), plan.widths()[1]);
    let [front, back] = pairs(at, bits);
    in_stages::<L, _, _>(
        tiles.blocks,
        #[inline(always)]
        |block| Some(Unnormalized::<L>::measure(tiles.four(block, at.level)?).length),
        #[inline(always)]
        |_, _| Some(()),
        #[inline(always)]
        |block, length, ()| {
            let given =
                Unnormalized { length, ..Unnormalized::measure(tiles.four(block, at.level)?) };
            let levels @ [dropped, a, b, c] =
                precision.quantize(given, &mut counts.from(tiles.first(block)));
            if !W::PACKED {
                return tiles.set_four(block, at.level, levels);
            }
            pack(tiles, block, front, dropped | L::shl(a, DROPPED_BITS))?;
            pack(tiles, block, back, b | L::shl(c, bits))
        },
    )
}

#[inline(always)]
fn dequantize_rotations<L: Lanes, W: Word, const DOUBLES: bool>(
    plan: RotationPlan,
    tiles: Tiles<'_, L>,
    at: Position,
) -> Option<()> {
    let (precision, bits) = (plan.splat::<L, DOUBLES>(), plan.widths()[1]);
    let [front, back] = pairs(at, bits);
    overlapped::<L, _, _>(
        tiles.blocks,
        #[inline(always)]
        |block| {
            Some(precision.restore(if W::PACKED {
                let (front, back) = (unpack(tiles, block, front)?, unpack(tiles, block, back)?);
                let dropped = front & L::splat_u32(top_level(DROPPED_BITS));
                [dropped, L::shr(front, DROPPED_BITS), back & precision.top(), L::shr(back, bits)]
            } else {
                limit::<L, 4>(tiles.four(block, at.level)?, plan.widths())
            }))
        },
        #[inline(always)]
        |_, restored| Some(restored.measure()),
        #[inline(always)]
        |block, _, rotation| tiles.set_four(block, at.level, rotation.normalize()),
    )
}
