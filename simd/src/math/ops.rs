//! The few operations that composing and blending transforms need.
//!
//! Nothing here fuses a multiply with an add, so a result is the same on every target.

use core::ops::{Add, Mul, Neg, Sub};

use super::{Quat, Transform, Vec3};

impl Vec3 {
    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The distance from the origin.
    #[inline]
    pub fn length(self) -> f32 {
        libm::sqrtf(self.dot(self))
    }

    /// Whether no component is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }
}

impl Add for Vec3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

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
        let factor = 1.0 / libm::sqrtf(squared);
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
