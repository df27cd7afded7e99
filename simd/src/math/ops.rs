//! The few operations that composing and blending transforms need.
//!
//! Nothing here fuses a multiply with an add, so a result is the same on every target.

use core::ops::Mul;

use super::{Quat, Transform, Vec3, sqrt};

impl Quat {
    /// A turn of `radians` about a unit `axis`, anticlockwise as seen from its tip.
    pub fn from_axis_angle(axis: Vec3, radians: f32) -> Self {
        let (sin, cos) = libm::sincosf(radians * 0.5);
        Self::new(axis.x * sin, axis.y * sin, axis.z * sin, cos)
    }

    /// The dot product. For unit quaternions it is the cosine of half the angle between them.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z + self.w * other.w
    }

    /// The opposite turn.
    #[inline]
    #[must_use]
    pub fn conjugate(self) -> Self {
        Self::new(-self.x, -self.y, -self.z, self.w)
    }

    /// The same rotation at unit length; the identity if this is all but zero, or not finite.
    #[inline]
    #[must_use]
    pub fn normalize(self) -> Self {
        let squared = self.dot(self);
        if !(Self::MIN_LENGTH_SQUARED..=f32::MAX).contains(&squared) {
            return Self::IDENTITY;
        }
        let factor = 1.0 / sqrt(squared);
        Self::new(self.x * factor, self.y * factor, self.z * factor, self.w * factor)
    }

    /// Below this a quaternion has no direction worth the name.
    pub(crate) const MIN_LENGTH_SQUARED: f32 = 1e-12;
}

/// `a * b` turns by `b` and then by `a`.
impl Mul for Quat {
    type Output = Self;

    #[inline]
    fn mul(self, b: Self) -> Self {
        let a = self;
        Self::new(
            a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
            a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        )
    }
}

/// Turns a vector by a unit quaternion.
impl Mul<Vec3> for Quat {
    type Output = Vec3;

    #[inline]
    fn mul(self, v: Vec3) -> Vec3 {
        let axis = Vec3::new(self.x, self.y, self.z);
        let twice = axis.cross(v) * 2.0;
        v + twice * self.w + axis.cross(twice)
    }
}

impl Transform {
    /// The transform that undoes this one, with the same teleport counter.
    #[inline]
    #[must_use]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.normalize().conjugate();
        Self { position: -(rotation * self.position), rotation, ..self }
    }
}

/// `parent * child` is the child in the space that the parent is in. It keeps the child's teleport
/// counter.
impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        let turn = self.rotation.normalize();
        Self {
            position: turn * child.position + self.position,
            rotation: turn * child.rotation,
            ..child
        }
    }
}
