//! Rotations as their three smallest components.

use core::f32::consts::FRAC_1_SQRT_2;
use core::hint::cold_path;
use core::num::Wrapping;

use super::range::{Grid, RangePlan, round_to_level};
use super::tally::{Counter, Place, Tally};
use crate::Quat;
use crate::lanes::{Lanes, SIGN, Scalar};

/// Vixen quantizes each component over this range, and drops low bits for a narrower one.
const VIXEN_COMPONENT: RangePlan = RangePlan::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2, 10, Grid::Vixen);

/// The width and grid of a rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RotationPlan {
    bits: u8,
    grid: Grid,
}

impl RotationPlan {
    pub(super) const DEFAULT: Self = Self::new(10, Grid::Centered);

    /// Each component takes `bits` bits.
    #[inline]
    pub const fn new(bits: u8, grid: Grid) -> Self {
        Self { bits, grid }
    }

    /// The four levels of one rotation.
    #[inline]
    pub fn quantize_one(&self, rotation: Quat, tally: &mut Tally) -> [u32; 4] {
        let rotation = Unnormalized::measure(bytemuck::cast(rotation));
        let levels = self
            .splat::<Scalar, true>()
            .quantize(rotation, &mut Counter::all_lanes(tally, Place::Alone));
        levels.map(|level| level.0)
    }

    /// The rotation of four levels, which may be wider than they should.
    #[inline]
    pub fn dequantize_one(&self, levels: [u32; 4]) -> Quat {
        let levels = super::wire::limit::<Scalar, 4>(levels.map(Wrapping), self.widths());
        bytemuck::cast(
            self.splat::<Scalar, true>().restore(levels).measure().normalize().map(|bits| bits.0),
        )
    }

    #[inline(always)]
    pub(super) const fn is_default(&self) -> bool {
        self.is_single() && self.bits == Self::DEFAULT.bits
    }

    #[inline(always)]
    pub(super) const fn is_single(&self) -> bool {
        matches!(self.grid, Grid::Centered)
    }

    #[inline(always)]
    pub(super) const fn widths(&self) -> [u32; 4] {
        [2, self.bits as u32, self.bits as u32, self.bits as u32]
    }

    /// Without `DOUBLES` the grid must be centered, and no `f64` code is generated.
    #[inline(always)]
    pub(super) fn splat<L: Lanes, const DOUBLES: bool>(&self) -> Precision<L> {
        Precision::new(L::splat_u32(self.bits.into()), DOUBLES && !self.is_single())
    }
}

/// The constants for quantizing rotations, at a width for each lane.
#[derive(Clone, Copy)]
pub(super) struct Precision<L: Lanes> {
    pub(super) bits: L::U32,
    /// On the centered grid: the level of zero, the steps per unit, and a step.
    half: L::U32,
    scale: L::F32,
    step: L::F32,
    vixen: bool,
}

impl<L: Lanes> Precision<L> {
    #[inline(always)]
    pub(super) fn new(bits: L::U32, vixen: bool) -> Self {
        let one = L::splat_u32(1);
        let half = L::shr(L::shl_each(one, bits) - one, 1);
        let (steps, reach) = (L::from_signed(half), L::splat(FRAC_1_SQRT_2));
        Self { bits, half, scale: steps / reach, step: reach / steps, vixen }
    }

    /// The dropped component's index, and the others' levels.
    #[inline(always)]
    pub(super) fn quantize(
        &self,
        given: Unnormalized<L>,
        counter: &mut Counter<'_>,
    ) -> [L::U32; 4] {
        let [x, y, z, w] = given.normalize_or_identity(counter);

        // Strict comparisons, so that the first of equals is the largest.
        let [size_x, size_y, size_z, size_w] = [L::abs(x), L::abs(y), L::abs(z), L::abs(w)];
        let (y_over_x, w_over_z) = (L::lt(size_x, size_y), L::lt(size_z, size_w));
        let past_y = L::lt(L::max(size_x, size_y), L::max(size_z, size_w));
        let (past_x, past_z) = (past_y | y_over_x, past_y & w_over_z);
        let largest = L::select(past_y, L::select(w_over_z, w, z), L::select(y_over_x, y, x));
        let sign = L::to_bits(largest) & L::splat_u32(SIGN);

        [
            // A set mask is −1.
            L::splat_u32(0)
                - L::mask_to_u32(past_x)
                - L::mask_to_u32(past_y)
                - L::mask_to_u32(past_z),
            self.level(L::select(past_x, x, y), sign),
            self.level(L::select(past_y, y, z), sign),
            self.level(L::select(past_z, z, w), sign),
        ]
    }

    /// The first stage of decoding, from levels that fit their widths.
    #[inline(always)]
    pub(super) fn restore(&self, [dropped, a, b, c]: [L::U32; 4]) -> Restored<L> {
        let [a, b, c] = [self.component(a), self.component(b), self.component(c)];
        let largest = L::sqrt(L::max(L::splat(1.0) - (a * a + b * b + c * c), L::splat(0.0)));
        Restored { dropped, largest, others: [a, b, c] }
    }

    /// The largest level that fits a component.
    #[inline(always)]
    pub(super) fn top(&self) -> L::U32 {
        self.half + self.half + L::splat_u32(1)
    }

    /// The level of a component, which is negated where `sign` is set. It needs no clamp: only
    /// the largest component of a unit quaternion can exceed √½.
    #[inline(always)]
    fn level(&self, component: L::F32, sign: L::U32) -> L::U32 {
        if self.vixen {
            let component = L::from_bits(L::to_bits(component) ^ sign);
            let mut unused = Tally::CLEAN;
            let level = VIXEN_COMPONENT
                .quantize::<L, true>(component, &mut Counter::all_lanes(&mut unused, Place::Alone));
            return L::shr_each(level, self.vixen_shift());
        }
        round_to_level::<L>(component * L::from_bits(L::to_bits(self.scale) ^ sign), self.half)
    }

    #[inline(always)]
    fn component(&self, level: L::U32) -> L::F32 {
        if self.vixen {
            // The middle of the interval that the dropped bits spanned.
            let middle =
                L::shr(L::shl_each(level + level + L::splat_u32(1), self.vixen_shift()), 1);
            return VIXEN_COMPONENT.dequantize::<L, true>(middle);
        }
        L::min(L::from_signed(level - self.half), L::from_signed(self.half)) * self.step
    }

    #[inline(always)]
    fn vixen_shift(&self) -> L::U32 {
        L::splat_u32(VIXEN_COMPONENT.bits()) - self.bits
    }
}

/// A decoded rotation whose components are not yet in order.
#[derive(Clone, Copy)]
pub(super) struct Restored<L: Lanes> {
    dropped: L::U32,
    largest: L::F32,
    others: [L::F32; 3],
}

impl<L: Lanes> Restored<L> {
    #[inline(always)]
    pub(super) fn measure(self) -> Unnormalized<L> {
        let Self { dropped, largest, others: [a, b, c] } = self;
        let past_x = L::lt_i32(L::splat_u32(0), dropped);
        let past_y = L::lt_i32(L::splat_u32(1), dropped);
        let past_z = L::lt_i32(L::splat_u32(2), dropped);
        Unnormalized::new([
            L::select(past_x, a, largest),
            L::select(past_y, b, L::select(past_x, largest, a)),
            L::select(past_z, c, L::select(past_y, largest, b)),
            L::select(past_z, largest, c),
        ])
    }
}

/// A quaternion, and what it must be multiplied by to be of unit length.
#[derive(Clone, Copy)]
pub(super) struct Unnormalized<L: Lanes> {
    pub(super) components: [L::F32; 4],
    pub(super) length: Length<L>,
}

#[derive(Clone, Copy)]
pub(super) struct Length<L: Lanes> {
    squared: L::F32,
    pub(super) inverse: L::F32,
}

impl<L: Lanes> Unnormalized<L> {
    /// From the bits of x, y, z and w.
    #[inline(always)]
    pub(super) fn measure([x, y, z, w]: [L::U32; 4]) -> Self {
        Self::new([L::from_bits(x), L::from_bits(y), L::from_bits(z), L::from_bits(w)])
    }

    /// The bits of x, y, z and w.
    #[inline(always)]
    pub(super) fn normalize(self) -> [L::U32; 4] {
        let [x, y, z, w] = self.scaled();
        [L::to_bits(x), L::to_bits(y), L::to_bits(z), L::to_bits(w)]
    }

    #[inline(always)]
    fn new(components @ [x, y, z, w]: [L::F32; 4]) -> Self {
        let squared = x * x + y * y + z * z + w * w;
        Self { components, length: Length { squared, inverse: L::splat(1.0) / L::sqrt(squared) } }
    }

    #[inline(always)]
    pub(super) fn scaled(self) -> [L::F32; 4] {
        let Self { components: [x, y, z, w], length: Length { inverse, .. } } = self;
        [x * inverse, y * inverse, z * inverse, w * inverse]
    }

    /// The lanes that are too short to normalise, or not finite.
    #[inline(always)]
    pub(super) fn is_unusable(self) -> L::Mask {
        // Floats that are not negative are ordered as their bits are, with infinity and NaN last.
        let (least, most) = (Quat::MIN_LENGTH_SQUARED.to_bits(), f32::MAX.to_bits());
        let above_least = L::to_bits(self.length.squared) - L::splat_u32(least);
        L::lt_u32(L::splat_u32(most - least), above_least)
    }

    #[inline(always)]
    fn normalize_or_identity(self, counter: &mut Counter<'_>) -> [L::F32; 4] {
        let ([x, y, z, w], unusable) = (self.scaled(), self.is_unusable());
        if !L::any(unusable) {
            return [x, y, z, w];
        }
        cold_path();
        counter.rotations::<L>(unusable, L::le(self.length.squared, L::splat(f32::MAX)));
        let (zero, one) = (L::splat(0.0), L::splat(1.0));
        [
            L::select(unusable, zero, x),
            L::select(unusable, zero, y),
            L::select(unusable, zero, z),
            L::select(unusable, one, w),
        ]
    }
}
