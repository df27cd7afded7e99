//! The arithmetic of vectors.
//!
//! Nothing here fuses a multiply with an add, so a result is the same on every target.

use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::{Vec3, sqrt};

/// The products of vectors of either precision.
macro_rules! products {
    ($number:ty) => {
        /// The dot product.
        #[inline]
        pub fn dot(self, other: Self) -> $number {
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
    };
}
pub(super) use products;

impl Vec3 {
    products!(f32);

    /// The distance from the origin.
    #[inline]
    pub fn length(self) -> f32 {
        sqrt(self.dot(self))
    }

    /// The distance between two points.
    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    /// The point `weight` of the way to `other`. It is exactly `self` at 0 and `other` at 1.
    #[inline]
    #[must_use]
    pub fn lerp(self, other: Self, weight: f32) -> Self {
        self * (1.0 - weight) + other * weight
    }

    /// Whether no component is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }
}

/// Implements an operator, and its assigning form, axis by axis.
macro_rules! by_axis {
    ($($trait:ident $method:ident, $assign_trait:ident $assign:ident, $other:ty;)*) => {$(
        impl $trait<$other> for Vec3 {
            type Output = Self;

            #[inline]
            fn $method(self, other: $other) -> Self {
                let Self { x, y, z } = other.to_axes();
                Self::new(self.x.$method(x), self.y.$method(y), self.z.$method(z))
            }
        }

        impl $assign_trait<$other> for Vec3 {
            #[inline]
            fn $assign(&mut self, other: $other) {
                *self = self.$method(other);
            }
        }
    )*};
}

by_axis! {
    Add add, AddAssign add_assign, Vec3;
    Sub sub, SubAssign sub_assign, Vec3;
    Mul mul, MulAssign mul_assign, Vec3;
    Mul mul, MulAssign mul_assign, f32;
    Div div, DivAssign div_assign, Vec3;
    Div div, DivAssign div_assign, f32;
}

/// The right side of an operator: a vector, or one number for every axis.
trait Operand {
    fn to_axes(self) -> Vec3;
}

impl Operand for Vec3 {
    #[inline]
    fn to_axes(self) -> Vec3 {
        self
    }
}

impl Operand for f32 {
    #[inline]
    fn to_axes(self) -> Vec3 {
        Vec3::new(self, self, self)
    }
}

impl Mul<Vec3> for f32 {
    type Output = Vec3;

    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        vector * self
    }
}

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl Sum for Vec3 {
    #[inline]
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::ZERO, Add::add)
    }
}
