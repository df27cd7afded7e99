//! Numbers in fixed point to the levels of a range, and back.

use crate::quantize::{LayoutError, Range};

/// A range is at least this many units long, which keeps every product within 128 bits.
const SHORTEST: f64 = 16.0;
const FRACTION_BITS: u32 = 64;

/// A [`Range`] over whole units. Making one takes `f64`, and using it none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FixedRange {
    to_level: Line,
    to_units: Line,
    top: u32,
}

/// A straight line whose values are rounded to the nearest integer.
#[derive(Clone, Copy, Debug)]
struct Line {
    /// Inputs count from here, so that the rounding of the slope does not grow with their size.
    origin: i32,
    slope: i128,
    /// Its value at the origin, and a half.
    offset: i128,
}

impl Line {
    const fn new(origin: i32, slope: f64, at_origin: f64) -> Self {
        const ONE: f64 = (1u128 << FRACTION_BITS) as f64;
        Self { origin, slope: (slope * ONE) as i128, offset: ((at_origin + 0.5) * ONE) as i128 }
    }

    fn at(&self, input: i64) -> i64 {
        let run = i128::from(input - i64::from(self.origin));
        (run.wrapping_mul(self.slope).wrapping_add(self.offset) >> FRACTION_BITS) as i64
    }
}

impl FixedRange {
    /// `range` for values of which `units` make one.
    pub(crate) const fn new(range: Range, units: u32) -> Result<Self, LayoutError> {
        let (min, max) = (range.min() as f64 * units as f64, range.max() as f64 * units as f64);
        // A range may end on 2³¹, which reads as one unit less.
        if min < i32::MIN as f64 || max > -(i32::MIN as f64) || max - min < SHORTEST {
            return Err(LayoutError::FixedUnits { units });
        }
        let (top, center) = (range.steps(), (min + max) * 0.5);
        let (step, origin) = ((max - min) / top as f64, center as i32);
        let at_origin = top as f64 * 0.5 + (origin as f64 - center) / step;
        let (to_level, to_units) =
            (Line::new(origin, 1.0 / step, at_origin), Line::new(0, step, min));
        Ok(Self { to_level, to_units, top })
    }

    /// The nearest level, or as the error that of the nearer end.
    #[inline]
    pub(crate) fn quantize(&self, value: i32) -> Result<u32, u32> {
        match self.to_level.at(value.into()) {
            ..0 => Err(0),
            level if level > self.top.into() => Err(self.top),
            level => Ok(level as u32),
        }
    }

    #[inline]
    pub(crate) fn dequantize(&self, level: u32) -> i32 {
        self.to_units.at(level.min(self.top).into()).min(i32::MAX.into()) as i32
    }
}
