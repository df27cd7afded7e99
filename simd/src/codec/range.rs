//! Numbers to levels and back.

use core::hint::cold_path;

use super::tally::{Counter, Place, Tally};
use crate::invariant;
use crate::lanes::{Lanes, Scalar, WIDEST_VECTOR};

/// How a range is cut into levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Grid {
    /// 2ⁿ − 2 steps, so that both ends and the middle are levels: zero and the identity rotation
    /// come back exactly.
    #[default]
    Centered,
    /// 2ⁿ − 1 steps, bit for bit as in the Vixen engine. It is slower, and the middle of a range
    /// is not a level.
    Vixen,
}

/// Adding this to a float of magnitude under 2²² rounds it to an integer, ties to even, and leaves
/// that integer in the low bits of the sum. Unlike a conversion, it is the same on every chip.
pub(super) const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
const ROUNDER_F64: f64 = 1.5 * (1u64 << 52) as f64;

/// `f32` tells levels well apart up to this many steps from zero.
const SINGLE_REACH: f32 = (1 << 19) as f32;

/// The constants for quantizing over one range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RangePlan {
    min: f32,
    max: f32,
    center: f32,
    /// Steps per unit, and its inverse.
    scale: f32,
    step: f32,
    /// The level of the center.
    half: u32,
    bits: u8,
    grid: Grid,
    /// Whether the arithmetic is `f32`.
    single: bool,
    /// Whether the outermost levels decode to `min` and `max` without help.
    exact_ends: bool,
}

impl RangePlan {
    /// Stands for an axis that is not sent.
    pub(super) const UNSENT: Self = Self::new(-1.0, 1.0, 0, Grid::Centered);

    /// Uses no `f64`, which a microcontroller would have to emulate.
    #[inline]
    pub const fn new(min: f32, max: f32, bits: u8, grid: Grid) -> Self {
        let half = top_level(bits as u32) / 2;
        let (center, radius) = (min * 0.5 + max * 0.5, max * 0.5 - min * 0.5);
        let (scale, step) = (half as f32 / radius, radius / half as f32);
        let reach = if -min > max { -min } else { max };
        let single = matches!(grid, Grid::Centered) && reach * scale <= SINGLE_REACH;
        let end = half as f32 * step;
        let exact_ends = center - end == min && center + end == max;
        Self { min, max, center, scale, step, half, bits, grid, single, exact_ends }
    }

    /// The width of a level.
    pub const fn bits(&self) -> u32 {
        self.bits as u32
    }

    /// Whether the arithmetic is `f32`, and not `f64`.
    pub const fn is_single(&self) -> bool {
        self.single
    }

    #[inline(always)]
    pub(super) fn sent(&self) -> Option<&Self> {
        (self.bits != 0).then_some(self)
    }

    /// Whether it is 16 bits around zero, with exact ends.
    pub(super) const fn is_like_default(&self) -> bool {
        self.single && self.bits == 16 && self.center == 0.0 && self.exact_ends
    }

    /// A range that [`is_like_default`](Self::is_like_default), with that known to the compiler.
    #[inline(always)]
    pub(super) const fn like_default(self) -> Self {
        Self { center: 0.0, half: top_level(15), exact_ends: true, ..self }
    }

    /// The level of one value.
    #[inline]
    pub fn quantize_one(&self, value: f32, tally: &mut Tally) -> u32 {
        self.quantize::<Scalar, true>(value, &mut Counter::all_lanes(tally, Place::Alone)).0
    }

    /// The level of one value.
    #[inline]
    pub fn quantize_one_f64(&self, value: f64, tally: &mut Tally) -> u32 {
        self.quantize_f64::<Scalar>(|_| value, &mut Counter::all_lanes(tally, Place::Alone)).0
    }

    /// The value of one level, which may be wider than the range's.
    #[inline]
    pub fn dequantize_one(&self, level: u32) -> f32 {
        self.dequantize::<Scalar, true>(core::num::Wrapping(level.min(top_level(self.bits()))))
    }

    /// The value of one level, which may be wider than the range's.
    #[inline]
    pub fn dequantize_one_f64(&self, level: u32) -> f64 {
        if self.single { self.dequantize_one(level).into() } else { self.double_value(level) }
    }

    /// Without `DOUBLES` the range must be single, and no `f64` code is generated.
    #[inline(always)]
    pub(super) fn quantize<L: Lanes, const DOUBLES: bool>(
        &self,
        value: L::F32,
        counter: &mut Counter<'_>,
    ) -> L::U32 {
        if DOUBLES && !self.single {
            let bits = L::to_array(L::to_bits(value));
            return self.quantize_double::<L>(
                #[inline(always)]
                |lane| f32::from_bits(invariant!(bits.get(lane)).copied().unwrap_or(0)).into(),
                counter,
            );
        }
        let (level, outside) = self.attempt::<L>(value);
        if !L::any(outside) {
            return level;
        }
        cold_path();
        self.repair::<L>(value, level, outside, counter)
    }

    /// The levels of a single range, and the lanes in which they are wrong because the value is
    /// outside it. NaN and offsets too large for the rounder land outside too.
    #[inline(always)]
    pub(super) fn attempt<L: Lanes>(&self, value: L::F32) -> (L::U32, L::Mask) {
        let offset = (value - L::splat(self.center)) * L::splat(self.scale);
        let level = round_to_level::<L>(offset, L::splat_u32(self.half));
        (level, L::lt_u32(L::splat_u32(self.half.wrapping_mul(2)), level))
    }

    /// Clamps and counts what [`attempt`](Self::attempt) got wrong.
    #[inline(always)]
    pub(super) fn repair<L: Lanes>(
        &self,
        value: L::F32,
        level: L::U32,
        outside: L::Mask,
        counter: &mut Counter<'_>,
    ) -> L::U32 {
        counter.numbers::<L>(outside, L::le(L::abs(value), L::splat(f32::MAX)));
        let (center, top) = (L::splat(self.center), L::splat_u32(self.half.wrapping_mul(2)));
        let (below, above) = (L::lt(value, center), L::lt(center, value));
        let end = L::select_u32(above, top, L::splat_u32(self.half) & L::mask_to_u32(!below));
        L::select_u32(outside, end, level)
    }

    /// A single range rounds its input to `f32` first, so a value has one level in either type.
    #[inline(always)]
    pub(super) fn quantize_f64<L: Lanes>(
        &self,
        value: impl Fn(usize) -> f64,
        counter: &mut Counter<'_>,
    ) -> L::U32 {
        if !self.single {
            return self.quantize_double::<L>(value, counter);
        }
        let narrowed = L::gather(
            #[inline(always)]
            |lane| narrow(value(lane)).to_bits(),
        );
        self.quantize::<L, false>(L::from_bits(narrowed), counter)
    }

    /// `level` must fit the range's width.
    #[inline(always)]
    pub(super) fn dequantize<L: Lanes, const DOUBLES: bool>(&self, level: L::U32) -> L::F32 {
        if DOUBLES && !self.single {
            let mut values = L::to_array(level);
            for value in values.iter_mut().take(L::WIDTH) {
                *value = (self.double_value(*value) as f32).to_bits();
            }
            return L::from_bits(L::load(&values));
        }
        let half = L::splat(self.half as f32);
        let offset = L::min(L::from_signed(level - L::splat_u32(self.half)), half);
        // Adds the center in a form that the compiler drops when it is known to be zero.
        let value = offset * L::splat(self.step) - L::splat(0.0 - self.center);
        if self.exact_ends {
            return value;
        }
        let value = L::select(L::eq_u32(level, L::splat_u32(0)), L::splat(self.min), value);
        L::select(L::le(half, offset), L::splat(self.max), value)
    }

    /// The lanes' values, then zeros.
    #[inline(always)]
    pub(super) fn dequantize_f64<L: Lanes>(&self, level: L::U32) -> [f64; WIDEST_VECTOR] {
        let mut values = [0.0; WIDEST_VECTOR];
        let lanes = values.iter_mut().take(L::WIDTH);
        if self.single {
            let singles = L::to_array(L::to_bits(self.dequantize::<L, false>(level)));
            for (value, single) in lanes.zip(&singles) {
                *value = f32::from_bits(*single).into();
            }
        } else {
            for (value, level) in lanes.zip(&L::to_array(level)) {
                *value = self.double_value(*level);
            }
        }
        values
    }

    /// The loops have no branches, and the compiler turns them into vectors of `f64`.
    #[inline(always)]
    fn quantize_double<L: Lanes>(
        &self,
        value: impl Fn(usize) -> f64,
        counter: &mut Counter<'_>,
    ) -> L::U32 {
        let (min, max) = (f64::from(self.min), f64::from(self.max));
        let mut unclamped = [0.0; WIDEST_VECTOR];
        let lanes = unclamped.iter_mut().take(L::WIDTH).enumerate();
        let (top, for_nan) = match self.grid {
            Grid::Centered => {
                let half = f64::from(self.half);
                let (center, scale) = ((min + max) * 0.5, half / ((max - min) * 0.5));
                for (lane, level) in lanes {
                    *level = round((value(lane) - center) * scale) + half;
                }
                (half * 2.0, half)
            }
            Grid::Vixen => {
                let top = f64::from(top_level(self.bits()));
                for (lane, level) in lanes {
                    *level = floor((value(lane) - min) / (max - min) * top + 0.5);
                }
                (top, 0.0)
            }
        };

        let (mut levels, mut outside) = ([0; WIDEST_VECTOR], false);
        for (level, &unclamped) in levels.iter_mut().zip(&unclamped).take(L::WIDTH) {
            *level = (unclamped + ROUNDER_F64).to_bits() as u32;
            outside |= !((0.0 <= unclamped) & (unclamped <= top));
        }
        if outside {
            cold_path();
            let lanes = levels.iter_mut().zip(unclamped).take(L::WIDTH).enumerate();
            for (lane, (level, unclamped)) in lanes {
                let clamped =
                    if unclamped.is_nan() { for_nan } else { unclamped.max(0.0).min(top) };
                *level = clamped as u32;
                counter.skip(lane).numbers::<Scalar>(clamped != unclamped, value(lane).is_finite());
            }
        }
        L::load(&levels)
    }

    #[inline(always)]
    fn double_value(&self, level: u32) -> f64 {
        let (min, max) = (f64::from(self.min), f64::from(self.max));
        match self.grid {
            Grid::Centered => {
                let half = f64::from(self.half);
                let step = (max - min) * 0.5 / half;
                let value = (min + max) * 0.5 + (f64::from(level) - half) * step;
                let value = if level == 0 { min } else { value };
                if level >= self.half.wrapping_mul(2) { max } else { value }
            }
            Grid::Vixen => {
                let top = top_level(self.bits());
                min + f64::from(level.min(top)) / f64::from(top) * (max - min)
            }
        }
    }
}

/// The largest level that `bits` bits hold.
#[inline(always)]
pub(super) const fn top_level(bits: u32) -> u32 {
    !u32::MAX.unbounded_shl(bits)
}

/// The level that lies `offset` steps from the level `half`, rounded to an even offset on a tie.
#[inline(always)]
pub(super) fn round_to_level<L: Lanes>(offset: L::F32, half: L::U32) -> L::U32 {
    L::to_bits(offset + L::splat(ROUNDER)) - (L::splat_u32(ROUNDER.to_bits()) - half)
}

/// Ties go to even. A value beyond 2⁵¹ stays about as large.
#[inline(always)]
fn round(value: f64) -> f64 {
    (value + ROUNDER_F64) - ROUNDER_F64
}

#[inline(always)]
fn floor(value: f64) -> f64 {
    let rounded = round(value);
    rounded - if rounded > value { 1.0 } else { 0.0 }
}

/// Rounds to `f32`, and keeps a finite value finite.
#[inline(always)]
fn narrow(value: f64) -> f32 {
    let narrowed = value as f32;
    if narrowed.is_infinite() & value.is_finite() { f32::MAX.copysign(narrowed) } else { narrowed }
}
