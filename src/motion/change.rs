//! The difference between two transforms, which can be scaled: an offset, or a velocity.

use bytemuck::{Pod, Zeroable};
use posewire_simd::sqrt;

use crate::scene::Place;
use crate::{Quat, Vec3};

/// A move and a turn, both in the parent's space.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Change {
    pub(super) shift: Vec3,
    /// The axis, times the angle in radians.
    pub(super) turn: Vec3,
}

impl Change {
    pub(super) const NONE: Self = Self { shift: Vec3::ZERO, turn: Vec3::ZERO };

    /// What takes `from` to `to`, by the short arc.
    pub(super) fn between(from: &Place, to: &Place) -> Self {
        Self { shift: to.position - from.position, turn: turn_between(from.rotation, to.rotation) }
    }

    pub(super) fn times(self, factor: f32) -> Self {
        Self { shift: self.shift * factor, turn: self.turn * factor }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self { shift: self.shift + other.shift, turn: self.turn + other.turn }
    }

    /// The distance and the angle.
    pub(super) fn sizes(self) -> [f32; 2] {
        [self.shift.length(), self.turn.length()]
    }

    pub(super) fn apply(self, transform: Place) -> Place {
        let rotation = turned(transform.rotation, self.turn);
        Place { position: transform.position + self.shift, rotation, ..transform }
    }
}

/// The short turn from one rotation to another, as its axis times its angle.
pub(super) fn turn_between(from: Quat, to: Quat) -> Vec3 {
    let Quat { x, y, z, w } = to * from.conjugate();
    let axis = Vec3::new(x, y, z);
    let sine = axis.length();
    let factor = (2.0 * acute_angle(sine, w.abs()) / sine).copysign(w);
    if from != to && factor.is_finite() && sine.is_finite() { axis * factor } else { Vec3::ZERO }
}

/// `rotation` after a turn of any length.
pub(super) fn turned(rotation: Quat, turn: Vec3) -> Quat {
    let angle = turn.length();
    if !angle.is_normal() {
        return rotation;
    }
    let (sine, cosine) = half_angle(angle);
    let axis = turn * (sine / angle);
    Quat::new(axis.x, axis.y, axis.z, cosine) * rotation
}

/// The angle whose sine and cosine are in this ratio, neither negative, to within 10⁻⁵. `libm`'s
/// `atan2f` has a path to a panic.
fn acute_angle(sine: f32, cosine: f32) -> f32 {
    // The tangents of half and of a quarter of it. That is small enough for the series.
    let half = sine / (sqrt(sine * sine + cosine * cosine) + cosine);
    let quarter = half / (sqrt(half * half + 1.0) + 1.0);
    let terms = [1.0 / 11.0, 1.0 / 9.0, 1.0 / 7.0, 1.0 / 5.0, 1.0 / 3.0, 1.0];
    4.0 * quarter * terms.iter().fold(0.0, |sum, term| term - sum * quarter * quarter)
}

/// The sine and cosine of half of `angle`, to within 10⁻⁵. `libm`'s would bring `f64` arithmetic to
/// microcontrollers.
fn half_angle(angle: f32) -> (f32, f32) {
    use core::f32::consts::TAU;
    // A whole turn only negates a quaternion, so what is left of the half is within ±90°.
    let half = 0.5 * (angle - TAU * ((angle / TAU + 0.5) as u32) as f32);
    let series =
        |terms: [f32; 5]| terms.iter().fold(1.0, |sum, term| 1.0 - sum * half * half / term);
    (half * series([110.0, 72.0, 42.0, 20.0, 6.0]), series([90.0, 56.0, 30.0, 12.0, 2.0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_agree_with_the_trigonometric_functions() {
        let axis = Vec3::new(0.48, -0.6, 0.64);
        for angle in (-2000..2000).map(|hundredths| hundredths as f32 / 100.0) {
            let expected = Quat::from_axis_angle(axis, angle);
            let turn = turn_between(Quat::IDENTITY, expected);
            assert!(turn_between(turned(Quat::IDENTITY, axis * angle), expected).length() < 3e-5);
            assert!(
                angle.abs() > core::f32::consts::PI || (turn - axis * angle).length() < 2e-5,
                "{angle}"
            );
        }
    }
}
