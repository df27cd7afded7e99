//! Rotations in Q14 and Q30 as their three smallest components.
//!
//! Signs and magnitudes are kept apart, so that every product is unsigned and a quaternion and its
//! negation cannot differ.

use posewire_simd::invariant;

use super::unit::{Measured, ONE, Q30, high_product, root};
use crate::quantize::{Grid, Rotation};

const Q31: u32 = Q30 + 1;
/// √2 in Q31.
const ROOT_TWO: u32 = (2u64 << (2 * Q31)).isqrt() as u32;
/// Vixen quantizes every component to this width, and drops low bits for a narrower one.
const VIXEN_BITS: u32 = 10;
/// The widths of a component on the centered grid.
const NARROWEST: u32 = 4;
const WIDEST: u32 = 16;
const SIGN_BIT: u32 = i32::BITS - 1;

/// `i16` for Q14, in which one is 16,384, or `i32` for Q30, in which it is 2³⁰.
#[expect(private_bounds, reason = "sealed")]
pub trait FixedComponent: Sealed {}

impl FixedComponent for i16 {}
impl FixedComponent for i32 {}

trait Sealed: Copy {
    const ZERO: Self;
    const ONE: Self;

    fn to_q30(self) -> i32;

    /// The nearest to a Q30 magnitude of about one at most, with a sign.
    fn nearest(magnitude: u32, is_negative: bool) -> Self;
}

macro_rules! components {
    ($($type:ty: $fraction_bits:literal),*) => {$(
        impl Sealed for $type {
            const ZERO: Self = 0;
            const ONE: Self = 1 << $fraction_bits;

            #[inline(always)]
            fn to_q30(self) -> i32 {
                i32::from(self) << (Q30 - $fraction_bits)
            }

            #[inline]
            fn nearest(magnitude: u32, is_negative: bool) -> Self {
                const UNIT: u32 = ONE >> $fraction_bits;
                let magnitude = ((magnitude.min(ONE) + UNIT / 2) / UNIT) as Self;
                if is_negative { -magnitude } else { magnitude }
            }
        }
    )*};
}

components!(i16: 14, i32: 30);

/// A quaternion in fixed point, as motion sensors give them. It need not be normalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
#[expect(missing_docs, reason = "the components")]
pub struct FixedQuat<C> {
    pub x: C,
    pub y: C,
    pub z: C,
    pub w: C,
}

impl<C: FixedComponent> FixedQuat<C> {
    /// No rotation.
    pub const IDENTITY: Self = Self::new(C::ZERO, C::ZERO, C::ZERO, C::ONE);

    /// A quaternion from its components, as given.
    pub const fn new(x: C, y: C, z: C, w: C) -> Self {
        Self { x, y, z, w }
    }

    /// x, y, z and w in Q30.
    #[inline(always)]
    pub(crate) fn components(&self) -> [i32; 4] {
        [self.x.to_q30(), self.y.to_q30(), self.z.to_q30(), self.w.to_q30()]
    }

    /// One of x, y, z and w as the number that it stands for.
    pub(crate) fn real(&self, index: usize) -> Option<f64> {
        Some(f64::from(*self.components().get(index)?) / f64::from(ONE))
    }
}

impl<C: FixedComponent> Default for FixedQuat<C> {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// The constants of one width on one grid.
#[derive(Clone, Copy)]
struct WidthConstants {
    /// Of a level, before Vixen's grid drops any bits.
    width: u32,
    /// From −√½ to √½.
    steps: u32,
    /// The steps in one, with `32 − width` bits of fraction.
    per_unit: u32,
    /// The level of zero and a half, with `30 − width` bits of fraction.
    middle: u32,
    /// Half a step, with `30 + width` bits of fraction.
    half_step: u32,
}

impl WidthConstants {
    const fn new(width: u32, steps: u32) -> Self {
        let per_unit = ((ROOT_TWO as u64 * steps as u64) >> width) as u32;
        // A step is √2 over the steps. One bit halves it, and another takes it from Q31 to Q30.
        let half_step = ((((ROOT_TWO as u64) << width) / steps as u64) >> (1 + Q31 - Q30)) as u32;
        Self { width, steps, per_unit, middle: (steps + 1) << (Q30 - width - 1), half_step }
    }
}

static VIXEN: WidthConstants = WidthConstants::new(VIXEN_BITS, (1 << VIXEN_BITS) - 1);

/// By the width, from the narrowest on.
#[expect(clippy::indexing_slicing, reason = "evaluated while compiling")]
static CENTERED: [WidthConstants; (WIDEST - NARROWEST + 1) as usize] = {
    let (mut scales, mut at) = ([VIXEN; _], 0);
    while at < scales.len() {
        let width = NARROWEST + at as u32;
        scales[at] = WidthConstants::new(width, (1 << width) - 2);
        at += 1;
    }
    scales
};

impl Rotation {
    #[inline(always)]
    fn scale(&self) -> &'static WidthConstants {
        if self.grid() == Grid::Vixen {
            return &VIXEN;
        }
        invariant!(CENTERED.get((self.component_bits() - NARROWEST) as usize)).unwrap_or(&VIXEN)
    }

    /// As [`quantize`](Self::quantize), for x, y, z and w in Q30. `None` if all are zero.
    #[inline(always)]
    pub(crate) fn quantize_fixed(&self, [x, y, z, w]: [i32; 4]) -> Option<[u32; 4]> {
        let sizes = [x.unsigned_abs(), y.unsigned_abs(), z.unsigned_abs(), w.unsigned_abs()];
        // Strict comparisons, so that the first of equals is the largest.
        let [size_x, size_y, size_z, size_w] = sizes;
        let front = if size_y > size_x { size_y } else { size_x };
        let (dropped, largest, [a, b, c]) = if size_w > size_z && size_w > front {
            (3, w, [x, y, z])
        } else if size_z > front {
            (2, z, [x, y, w])
        } else if size_y > size_x {
            (1, y, [x, z, w])
        } else {
            (0, x, [y, z, w])
        };
        let sizes = [largest.unsigned_abs(), a.unsigned_abs(), b.unsigned_abs(), c.unsigned_abs()];
        let Measured { magnitudes: [_, size_a, size_b, size_c], half_inverse_length } =
            Measured::new(sizes)?;

        let &WidthConstants { per_unit, middle, .. } = self.scale();
        let (factor, shift) =
            (2 * high_product(half_inverse_length, per_unit), Q30 - self.component_bits());
        macro_rules! level {
            ($value:ident, $size:ident) => {{
                // All ones for a component below zero. Mirror images then get mirrored levels.
                let below = (($value ^ largest) & ($size as i32).wrapping_neg()) >> SIGN_BIT;
                middle.wrapping_add(high_product($size, factor) ^ below as u32) >> shift
            }};
        }
        Some([dropped, level!(a, size_a), level!(b, size_b), level!(c, size_c)])
    }

    /// As [`dequantize`](Self::dequantize).
    pub(crate) fn dequantize_fixed<C: FixedComponent>(
        &self,
        [dropped, a, b, c]: [u32; 4],
    ) -> FixedQuat<C> {
        let [(a, a_below), (b, b_below), (c, c_below)] = self.fixed_components([a, b, c]);
        let square = |size: u32| high_product(size << 1, size << 1);
        let sum = square(a) + square(b) + square(c);
        let mut sizes = [root(ONE.saturating_sub(sum)), a, b, c];
        // Only levels that no unit quaternion gives are too long.
        if sum > ONE
            && let Some(Measured { magnitudes, half_inverse_length }) = Measured::new(sizes)
        {
            sizes = magnitudes.map(|size| high_product(2 * size, half_inverse_length));
        }
        let [largest, a, b, c] = sizes;
        let [a, b, c] = [C::nearest(a, a_below), C::nearest(b, b_below), C::nearest(c, c_below)];
        let largest = C::nearest(largest, false);
        match dropped {
            0 => FixedQuat::new(largest, a, b, c),
            1 => FixedQuat::new(a, largest, b, c),
            2 => FixedQuat::new(a, b, largest, c),
            _ => FixedQuat::new(a, b, c, largest),
        }
    }

    /// Each component's magnitude in Q30, and whether it is negative.
    fn fixed_components(&self, levels: [u32; 3]) -> [(u32, bool); 3] {
        let (&WidthConstants { width, steps, half_step, .. }, bits) =
            (self.scale(), self.component_bits());
        levels.map(|level| {
            // The middle of the interval that any dropped bits spanned.
            let level = ((2 * level.min((1 << bits) - 1) + 1) << (width - bits)) >> 1;
            let half_steps = (2 * level).abs_diff(steps).min(steps);
            let size = high_product(half_steps << (u32::BITS - width), half_step);
            (size, 2 * level < steps)
        })
    }
}
