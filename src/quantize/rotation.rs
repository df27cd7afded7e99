//! Rotations as their three smallest components.

use core::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use posewire_simd::codec::RotationPlan;

use super::{Grid, LayoutError, Tally};
use crate::Quat;

/// Vixen quantizes every component to this many bits, and drops the low ones for narrower widths.
const VIXEN_BITS: u8 = 10;
const VIXEN_LEVELS: u32 = 1 << VIXEN_BITS;

/// How finely rotations are quantized.
///
/// A rotation is normalised and becomes four levels: the index of its largest component, which is
/// dropped, and the other three in order. A quaternion and its negation give the same levels. One
/// that is nearly zero or not finite goes as the identity, and any levels decode to a unit
/// quaternion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Rotation {
    bits: u8,
    grid: Grid,
}

impl Rotation {
    /// 10 bits a component and 32 in all, within 0.28°.
    pub const DEFAULT: Self = crate::checked!(Self::new(10));

    /// 4 to 16 bits a component, on the centered grid.
    pub const fn new(component_bits: u32) -> Result<Self, LayoutError> {
        Self::on_grid(component_bits, Grid::Centered)
    }

    /// On either grid. Vixen's stops at 10 bits.
    pub const fn on_grid(component_bits: u32, grid: Grid) -> Result<Self, LayoutError> {
        match (component_bits, grid) {
            (4..=10, _) | (11..=16, Grid::Centered) => {
                Ok(Self { bits: component_bits as u8, grid })
            }
            (bits, _) => Err(LayoutError::RotationBits { bits }),
        }
    }

    /// The width of each of the three components.
    pub const fn component_bits(&self) -> u32 {
        self.bits as u32
    }

    /// The width of a whole rotation.
    pub const fn bits(&self) -> u32 {
        2 + 3 * self.component_bits()
    }

    /// How each component's range is cut.
    pub const fn grid(&self) -> Grid {
        self.grid
    }

    /// The distance between neighbouring levels of a component.
    pub const fn step(&self) -> f32 {
        match self.grid {
            Grid::Vixen => SQRT_2 / (VIXEN_LEVELS - 1) as f32 * self.vixen_levels_per_step(),
            _ => SQRT_2 / (1u32.unbounded_shl(self.component_bits()).wrapping_sub(2)) as f32,
        }
    }

    /// The largest angle between a rotation and what it decodes to.
    pub const fn max_error_degrees(&self) -> f32 {
        chord_to_degrees(self.max_chord())
    }

    /// The dropped component's index, then the levels of the other three.
    #[inline]
    pub fn quantize(&self, rotation: Quat) -> [u32; 4] {
        self.quantize_counted(rotation, &mut Tally::default())
    }

    /// As [`quantize`](Self::quantize). A rotation that has to be replaced adds to `tally`.
    #[inline]
    pub fn quantize_counted(&self, rotation: Quat, tally: &mut Tally) -> [u32; 4] {
        self.plan().quantize_one(rotation, tally)
    }

    /// The unit quaternion of four levels.
    #[inline]
    pub fn dequantize(&self, levels: [u32; 4]) -> Quat {
        self.plan().dequantize_one(levels)
    }

    /// The value of one component's level, before the whole is normalised.
    pub(crate) fn component(&self, level: u32) -> f32 {
        let level = level.min(!u32::MAX.unbounded_shl(self.component_bits())) as f32;
        let offset = match self.grid {
            Grid::Vixen if self.bits < VIXEN_BITS => 0.5,
            _ => 0.0,
        };
        ((level + offset) * self.step() - FRAC_1_SQRT_2).min(FRAC_1_SQRT_2)
    }

    #[inline]
    pub(crate) const fn plan(&self) -> RotationPlan {
        RotationPlan::new(self.bits, self.grid)
    }

    /// The longest straight line from a unit quaternion to what it decodes to.
    ///
    /// That is near (½, ½, ½, ½), where the dropped component is smallest and so moves most: by
    /// `d` with (½ − d)² = 1 − 3(½ + e)², if each of the others grows by `e`.
    pub(super) const fn max_chord(&self) -> f32 {
        /// Room for the rounding of `f32` arithmetic on numbers up to one.
        const ROUNDING: f32 = 4.0 * f32::EPSILON;

        let slack = match self.grid {
            Grid::Vixen if self.bits < VIXEN_BITS => 1.0 + 1.0 / self.vixen_levels_per_step(),
            _ => 1.0,
        };
        let e = self.step() * 0.5 * slack + ROUNDING;
        let shrink = 3.0 * (e + e * e);
        let d = shrink / (0.5 + sqrt(0.25 - shrink));
        sqrt(3.0 * e * e + d * d)
    }

    const fn vixen_levels_per_step(&self) -> f32 {
        VIXEN_LEVELS.unbounded_shr(self.component_bits()) as f32
    }
}

impl Default for Rotation {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// An upper bound on the angle between two rotations whose quaternions are `chord` apart, which
/// is 4 asin(chord / 2).
pub(super) const fn chord_to_degrees(chord: f32) -> f32 {
    let sine = chord * 0.5;
    (4.0 * (sine + 0.6 * sine * sine * sine)).to_degrees().min(180.0)
}

/// Newton's method, as `core` has no constant square root. `value` is positive and normal.
const fn sqrt(value: f32) -> f32 {
    // Halving the exponent is within 7%, and each round squares the error.
    let mut root = f32::from_bits((value.to_bits() >> 1) + (1f32.to_bits() >> 1));
    let mut round = 0;
    while round < 3 {
        root = (root + value / root) * 0.5;
        round += 1;
    }
    root
}
