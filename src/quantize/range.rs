//! Numbers between two bounds.

use posewire_simd::codec::RangePlan;

use super::{Grid, LayoutError, Tally};

/// The numbers from `min` to `max`, cut into the levels that `bits` bits can name.
///
/// A value outside goes as the nearer end, and so does an infinity. NaN goes as the middle, or on
/// Vixen's grid as `min`. A level above the top reads as `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Range {
    min: f32,
    max: f32,
    bits: u8,
    grid: Grid,
}

/// The bounds are never NaN.
impl Eq for Range {}

impl Range {
    /// ±1,000 m in 16 bits, which is steps of 3 cm: the default for each axis of a position.
    pub const POSITION: Self = crate::checked!(Self::new(-1000.0, 1000.0, 16));

    /// A range of 2 to 32 bits on the centered grid.
    pub const fn new(min: f32, max: f32, bits: u32) -> Result<Self, LayoutError> {
        Self::on_grid(min, max, bits, Grid::Centered)
    }

    /// A range on either grid. Vixen's allows a single bit too.
    pub const fn on_grid(min: f32, max: f32, bits: u32, grid: Grid) -> Result<Self, LayoutError> {
        // Beyond these sizes a denormal could change a level, and some processors flush those.
        const fn is_ordinary(bound: f32) -> bool {
            bound.abs().to_bits() == 0 || (1e-12 <= bound.abs() && bound.abs() <= 1e30)
        }

        if !(is_ordinary(min) && is_ordinary(max) && min < max) {
            return Err(LayoutError::RangeBounds { min, max });
        }
        match (bits, grid) {
            // Adding zero turns −0 into 0, so that equal ranges have equal bits.
            (2..=32, _) | (1, Grid::Vixen) => {
                Ok(Self { min: min + 0.0, max: max + 0.0, bits: bits as u8, grid })
            }
            _ => Err(LayoutError::RangeBits { bits }),
        }
    }

    /// The value of level 0.
    pub const fn min(&self) -> f32 {
        self.min
    }

    /// The value of the top level.
    pub const fn max(&self) -> f32 {
        self.max
    }

    /// The width of a level.
    pub const fn bits(&self) -> u32 {
        self.bits as u32
    }

    /// How the range is cut.
    pub const fn grid(&self) -> Grid {
        self.grid
    }

    /// The number of steps, which is also the top level.
    pub const fn steps(&self) -> u32 {
        let all_ones = !u32::MAX.unbounded_shl(self.bits());
        if matches!(self.grid, Grid::Vixen) { all_ones } else { all_ones & !1 }
    }

    /// The distance between neighbouring levels.
    pub const fn step(&self) -> f32 {
        (self.max - self.min) / self.steps() as f32
    }

    /// How far a value inside the range can be from what it decodes to as an `f32`: half a step,
    /// and the rounding of the arithmetic.
    pub const fn max_error(&self) -> f32 {
        let roundings = if self.plan().is_single() { 7.0 } else { 2.0 };
        self.step() * 0.5 * (1.0 + 2.0 * f32::EPSILON)
            + self.reach() * (roundings * 0.5 * f32::EPSILON)
    }

    /// As [`max_error`](Self::max_error), when decoding to an `f64`. It is less only for ranges
    /// that are too fine for `f32`.
    pub const fn max_error_f64(&self) -> f64 {
        if self.plan().is_single() {
            return self.max_error() as f64;
        }
        let step = (self.max as f64 - self.min as f64) / self.steps() as f64;
        step * 0.5 + self.reach() as f64 * (8.0 * f64::EPSILON)
    }

    /// The nearest level.
    #[inline]
    pub fn quantize(&self, value: f32) -> u32 {
        self.quantize_counted(value, &mut Tally::default())
    }

    /// The nearest level. A value that is outside the range or not finite adds to `tally`.
    #[inline]
    pub fn quantize_counted(&self, value: f32, tally: &mut Tally) -> u32 {
        self.plan().quantize_one(value, tally)
    }

    /// As [`quantize`](Self::quantize), for values finer than an `f32` holds.
    #[inline]
    pub fn quantize_f64(&self, value: f64) -> u32 {
        self.quantize_f64_counted(value, &mut Tally::default())
    }

    /// As [`quantize_counted`](Self::quantize_counted), for values finer than an `f32` holds.
    #[inline]
    pub fn quantize_f64_counted(&self, value: f64, tally: &mut Tally) -> u32 {
        self.plan().quantize_one_f64(value, tally)
    }

    /// The value of a level.
    #[inline]
    pub fn dequantize(&self, level: u32) -> f32 {
        self.plan().dequantize_one(level)
    }

    /// The value of a level, for ranges finer than an `f32` holds.
    #[inline]
    pub fn dequantize_f64(&self, level: u32) -> f64 {
        self.plan().dequantize_one_f64(level)
    }

    #[inline]
    pub(crate) const fn plan(&self) -> RangePlan {
        RangePlan::new(self.min, self.max, self.bits, self.grid)
    }

    /// The size of the bound that is further from zero.
    const fn reach(&self) -> f32 {
        self.max.max(-self.min)
    }
}
