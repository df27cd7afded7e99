//! Rotations as their three smallest components.

use core::f32::consts::FRAC_1_SQRT_2;
use core::hint::cold_path;
use core::num::Wrapping;

use super::batch::{self, Records, RecordsMut};
use super::range::{Grid, RangePlan, round_to_level, top_level};
use super::tally::{Counter, Tally};
use super::wire::Word;
use crate::lanes::{Lanes, SIGN, Scalar};
use crate::strided::{Rows, RowsMut};
use crate::{Backend, Quat, Strided, StridedMut};

/// A quaternion whose squared length is less has no direction to speak of.
const MIN_LENGTH_SQUARED: f32 = 1e-12;

/// Vixen quantizes each component over this range, and drops low bits for a narrower one.
const VIXEN_COMPONENT: RangePlan = RangePlan::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2, 10, Grid::Vixen);

/// The constants for quantizing rotations at one width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RotationPlan {
    /// Steps per unit on the centered grid, and its inverse.
    pub(super) scale: f32,
    pub(super) step: f32,
    pub(super) bits: u8,
    pub(super) grid: Grid,
}

impl RotationPlan {
    pub(super) const DEFAULT: Self = Self::new(10, Grid::Centered);

    /// Each component takes `bits` bits.
    #[inline]
    pub const fn new(bits: u8, grid: Grid) -> Self {
        let half = (top_level(bits as u32) / 2) as f32;
        Self { scale: half / FRAC_1_SQRT_2, step: FRAC_1_SQRT_2 / half, bits, grid }
    }

    /// The four levels of one rotation.
    #[inline]
    pub fn quantize_one(&self, rotation: Quat, tally: &mut Tally) -> [u32; 4] {
        let rotation = bytemuck::cast(rotation);
        let levels =
            self.splat::<Scalar, true>().quantize(rotation, &mut Counter::all_lanes(tally));
        levels.map(|level| level.0)
    }

    /// The rotation of four levels, which may be wider than they should.
    #[inline]
    pub fn dequantize_one(&self, levels: [u32; 4]) -> Quat {
        let levels = super::wire::limit::<Scalar, 4>(levels.map(Wrapping), self.widths());
        bytemuck::cast(self.splat::<Scalar, true>().dequantize(levels).map(|bits| bits.0))
    }

    /// Quantizes all of `rotations` into the front of `out`.
    #[inline(always)]
    pub fn encode<W: Word>(&self, on: Backend, from: Strided<'_, Quat>, out: &mut [W]) -> Tally {
        let plan = *self;
        if plan.is_default() && from.is_dense() {
            batch::encode(on, Rotations::<_, true, false> { plan, values: from }, out)
        } else if plan.is_single() {
            batch::encode(on, Rotations::<_, false, false> { plan, values: from }, out)
        } else {
            batch::encode(on, Rotations::<_, false, true> { plan, values: from }, out)
        }
    }

    /// Fills `to` from the front of `input`.
    #[inline(always)]
    pub fn decode<W: Word>(&self, on: Backend, input: &[W], to: StridedMut<'_, Quat>) {
        let plan = *self;
        if plan.is_default() && to.as_read().is_dense() {
            batch::decode(on, input, Rotations::<_, true, false> { plan, values: to });
        } else if plan.is_single() {
            batch::decode(on, input, Rotations::<_, false, false> { plan, values: to });
        } else {
            batch::decode(on, input, Rotations::<_, false, true> { plan, values: to });
        }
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
        Precision {
            scale: L::splat(self.scale),
            step: L::splat(self.step),
            bits: L::splat_u32(self.bits.into()),
            half: L::splat_u32(top_level(self.bits.into()) / 2),
            vixen: DOUBLES && !self.is_single(),
        }
    }
}

/// A [`RotationPlan`] for each lane.
pub(super) struct Precision<L: Lanes> {
    pub(super) scale: L::F32,
    pub(super) step: L::F32,
    pub(super) bits: L::U32,
    /// The level of zero on the centered grid.
    pub(super) half: L::U32,
    pub(super) vixen: bool,
}

impl<L: Lanes> Precision<L> {
    /// From the bits of x, y, z and w, to the dropped component's index and the others' levels.
    #[inline(always)]
    pub(super) fn quantize(&self, bits: [L::U32; 4], counter: &mut Counter<'_>) -> [L::U32; 4] {
        let [x, y, z, w] = bits;
        let rotation = [L::from_bits(x), L::from_bits(y), L::from_bits(z), L::from_bits(w)];
        let [x, y, z, w] = normalize_or_identity::<L>(rotation, counter);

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

    /// From levels that fit their widths, to the bits of x, y, z and w.
    #[inline(always)]
    pub(super) fn dequantize(&self, [dropped, a, b, c]: [L::U32; 4]) -> [L::U32; 4] {
        let [a, b, c] = [self.component(a), self.component(b), self.component(c)];
        let largest = L::sqrt(L::max(L::splat(1.0) - a * a - b * b - c * c, L::splat(0.0)));

        let past_x = L::lt_i32(L::splat_u32(0), dropped);
        let past_y = L::lt_i32(L::splat_u32(1), dropped);
        let past_z = L::lt_i32(L::splat_u32(2), dropped);
        let rotation = [
            L::select(past_x, a, largest),
            L::select(past_y, b, L::select(past_x, largest, a)),
            L::select(past_z, c, L::select(past_y, largest, b)),
            L::select(past_z, largest, c),
        ];
        let [x, y, z, w] = normalize::<L>(rotation, length_squared::<L>(rotation));
        [L::to_bits(x), L::to_bits(y), L::to_bits(z), L::to_bits(w)]
    }

    /// The level of a component, which is negated where `sign` is set. It needs no clamp: only
    /// the largest component of a unit quaternion can exceed √½.
    #[inline(always)]
    fn level(&self, component: L::F32, sign: L::U32) -> L::U32 {
        if self.vixen {
            let component = L::from_bits(L::to_bits(component) ^ sign);
            let mut unused = Tally::CLEAN;
            let level = VIXEN_COMPONENT
                .quantize::<L, true>(component, &mut Counter::all_lanes(&mut unused));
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

#[inline(always)]
fn length_squared<L: Lanes>([x, y, z, w]: [L::F32; 4]) -> L::F32 {
    x * x + y * y + z * z + w * w
}

#[inline(always)]
fn normalize<L: Lanes>([x, y, z, w]: [L::F32; 4], length_squared: L::F32) -> [L::F32; 4] {
    let inverse = L::splat(1.0) / L::sqrt(length_squared);
    [x * inverse, y * inverse, z * inverse, w * inverse]
}

#[inline(always)]
fn normalize_or_identity<L: Lanes>(
    rotation: [L::F32; 4],
    counter: &mut Counter<'_>,
) -> [L::F32; 4] {
    let squared = length_squared::<L>(rotation);
    let [x, y, z, w] = normalize::<L>(rotation, squared);

    // Floats that are not negative are ordered as their bits are, with infinity and NaN last.
    let (least, most) = (MIN_LENGTH_SQUARED.to_bits(), f32::MAX.to_bits());
    let unusable = L::lt_u32(L::splat_u32(most - least), L::to_bits(squared) - L::splat_u32(least));
    if !L::any(unusable) {
        return [x, y, z, w];
    }
    cold_path();
    counter.rotations::<L>(unusable, L::le(squared, L::splat(f32::MAX)));
    let (zero, one) = (L::splat(0.0), L::splat(1.0));
    [
        L::select(unusable, zero, x),
        L::select(unusable, zero, y),
        L::select(unusable, zero, z),
        L::select(unusable, one, w),
    ]
}

/// A batch of rotations. `DEFAULT` stands for a slice of them at the default width.
struct Rotations<V, const DEFAULT: bool, const DOUBLES: bool> {
    plan: RotationPlan,
    values: V,
}

impl<V, const DEFAULT: bool, const DOUBLES: bool> Rotations<V, DEFAULT, DOUBLES> {
    #[inline(always)]
    fn plan(&self) -> RotationPlan {
        if DEFAULT { RotationPlan::DEFAULT } else { self.plan }
    }
}

impl<const DEFAULT: bool, const DOUBLES: bool> Records<4>
    for Rotations<Strided<'_, Quat>, DEFAULT, DOUBLES>
{
    #[inline(always)]
    fn len(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn widths(&self) -> [u32; 4] {
        self.plan().widths()
    }

    #[inline(always)]
    fn quantize<L: Lanes>(&self, first: usize, counter: &mut Counter<'_>) -> Option<[L::U32; 4]> {
        let values = if DEFAULT { self.values.dense() } else { self.values };
        let rotation = Rows::<L, _>::new(values, first)?.load_words::<0>();
        Some(self.plan().splat::<L, DOUBLES>().quantize(rotation, counter))
    }
}

impl<const DEFAULT: bool, const DOUBLES: bool> RecordsMut<4>
    for Rotations<StridedMut<'_, Quat>, DEFAULT, DOUBLES>
{
    #[inline(always)]
    fn len(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn widths(&self) -> [u32; 4] {
        self.plan().widths()
    }

    #[inline(always)]
    fn dequantize<L: Lanes>(&self, first: usize, levels: [L::U32; 4]) -> Option<()> {
        let values = if DEFAULT { self.values.dense() } else { self.values };
        let rotation = self.plan().splat::<L, DOUBLES>().dequantize(levels);
        RowsMut::<L, _>::new(values, first)?.store_words::<0>(rotation);
        Some(())
    }
}
