//! Keeping a trembling value at rest.

use posewire_simd::codec::{NumberBand, RotationBand};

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

    /// A test of whether a number may keep its previous level, from that and its new one. The levels
    /// rule out most moves before the value is asked for.
    #[inline]
    pub(crate) fn for_numbers<V: FnOnce() -> Option<f64>>(
        &self,
        range: Range,
    ) -> impl Fn(u32, u32, V) -> bool + use<V> {
        let (plan, NumberBand { reach, top, limit }) = (range.plan(), self.around_number(range));
        let limit = f64::from(limit);
        move |previous, level, value| {
            previous.abs_diff(level) <= reach
                && previous <= top
                && value().is_some_and(|v| (v - plan.dequantize_one_f64(previous)).abs() <= limit)
        }
    }

    /// The same for a rotation. The test is on the whole quaternion, so it does not matter which
    /// component either set of levels dropped.
    #[inline]
    pub(crate) fn for_rotations<V: FnOnce() -> Option<Quat>>(
        &self,
        rotation: Rotation,
    ) -> impl Fn([u32; 4], [u32; 4], V) -> bool + use<V> {
        let RotationBand { reach, limit } = self.around_rotation(rotation);
        move |previous @ [dropped, a, b, c], levels, value| {
            let is_valid = dropped < 4 && (a | b | c).unbounded_shr(rotation.component_bits()) == 0;
            let is_far = previous.iter().zip(levels).any(|(old, new)| old.abs_diff(new) > reach);
            is_valid
                && !(is_far && dropped == levels[0])
                && value()
                    .is_some_and(|value| is_within(limit, rotation.dequantize(previous), value))
        }
    }

    #[inline]
    pub(crate) fn around_number(&self, range: Range) -> NumberBand {
        let limit = (0.5 + self.margin) * range.step();
        NumberBand { reach: self.margin as u32 + 1, top: range.steps(), limit }
    }

    #[inline]
    pub(crate) fn around_rotation(&self, rotation: Rotation) -> RotationBand {
        let limit = self.max_chord(rotation) - 4.0 * f32::EPSILON;
        // No component differs by more than the chord, and rounding adds less than a step.
        RotationBand { reach: (limit / rotation.step()) as u32 + 1, limit }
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

/// Whether the unit quaternion `held` is within a `limit` of chord of the rotation `value`.
#[inline]
fn is_within(limit: f32, held: Quat, value: Quat) -> bool {
    let length_squared = value.dot(value);
    let scale = (1.0 / posewire_simd::sqrt(length_squared)).copysign(value.dot(held));
    let mut chord: [f32; 4] = held.into();
    chord.iter_mut().zip(<[f32; 4]>::from(value)).for_each(|(chord, part)| *chord -= part * scale);
    let chord = Quat::from(chord);
    (1e-12..=f32::MAX).contains(&length_squared) && chord.dot(chord) <= limit * limit
}
