//! Keeping a trembling value at rest.

use super::rotation::chord_to_degrees;
use super::{LayoutError, Range, Rotation};
use crate::Quat;

/// Lets a value keep its previous level until it has strayed a margin further than rounding
/// allows, so that noise on the boundary between two levels is not sent as motion.
///
/// Noise of ±n steps, on a number or on each component of a rotation, changes nothing under a
/// margin of more than 2n.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct DeadBand {
    margin: f32,
}

/// The margin is never NaN.
impl Eq for DeadBand {}

impl DeadBand {
    /// A margin of ⅝ of a step: enough for noise of ± a quarter, and for the rounding of `f32`.
    pub const DEFAULT: Self = crate::checked!(Self::new(0.625));

    /// A margin of 0 to 1,024 steps.
    pub const fn new(margin: f32) -> Result<Self, LayoutError> {
        if 0.0 <= margin && margin <= 1024.0 {
            Ok(Self { margin })
        } else {
            Err(LayoutError::Margin { steps: margin })
        }
    }

    /// The margin, in steps.
    pub const fn margin(&self) -> f32 {
        self.margin
    }

    /// How far a value inside `range` can be from what is decoded under this dead band.
    pub const fn max_error(&self, range: Range) -> f32 {
        range.max_error() + self.margin * range.step()
    }

    /// The largest angle between a rotation and what is decoded under this dead band.
    pub const fn max_error_degrees(&self, rotation: Rotation) -> f32 {
        chord_to_degrees(self.max_chord(rotation))
    }

    /// Whether a number that quantizes to `level` may keep `previous`. The levels rule out most
    /// moves before `value` is asked for.
    #[inline]
    pub(crate) fn holds_number(
        &self,
        range: Range,
        [previous, level]: [u32; 2],
        value: impl FnOnce() -> Option<f64>,
    ) -> bool {
        if previous.abs_diff(level) > self.margin as u32 + 1 || previous > range.steps() {
            return false;
        }
        let limit = f64::from((0.5 + self.margin) * range.step());
        value().is_some_and(|value| (value - range.dequantize_f64(previous)).abs() <= limit)
    }

    /// Whether a rotation that quantizes to `levels` may keep `previous`. The test is on the whole
    /// quaternion, so it does not matter which component either of them dropped.
    #[inline]
    pub(crate) fn holds_rotation(
        &self,
        rotation: Rotation,
        [previous, levels]: [[u32; 4]; 2],
        value: impl FnOnce() -> Option<Quat>,
    ) -> bool {
        // The chord below is under 2.5 + 2 × margin steps, and rounding adds a half.
        let reach = 2 * self.margin as u32 + 5;
        let is_far = previous.iter().zip(levels).any(|(old, new)| old.abs_diff(new) > reach);
        let [dropped, a, b, c] = previous;
        let is_valid = dropped < 4 && (a | b | c).unbounded_shr(rotation.component_bits()) == 0;
        if (is_far && dropped == levels[0]) || !is_valid {
            return false;
        }
        let Some(value) = value() else { return false };
        let held: [f32; 4] = bytemuck::cast(rotation.dequantize(previous));
        let value: [f32; 4] = bytemuck::cast(value);

        let length_squared = dot(value, value);
        if !(1e-12..=f32::MAX).contains(&length_squared) {
            return false;
        }
        let scale = (1.0 / libm::sqrtf(length_squared)).copysign(dot(value, held));
        let mut chord = held;
        for (chord, value) in chord.iter_mut().zip(value) {
            *chord -= value * scale;
        }
        let limit = self.max_chord(rotation) - 4.0 * f32::EPSILON;
        dot(chord, chord) <= limit * limit
    }

    /// A margin on each of four components is twice as long a line.
    const fn max_chord(&self, rotation: Rotation) -> f32 {
        rotation.max_chord() + 2.0 * self.margin * rotation.step()
    }
}

impl Default for DeadBand {
    fn default() -> Self {
        Self::DEFAULT
    }
}

fn dot([a, b, c, d]: [f32; 4], [e, f, g, h]: [f32; 4]) -> f32 {
    a * e + b * f + c * g + d * h
}
