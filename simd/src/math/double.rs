//! Positions in a world too large for `f32`.

use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::{Quat, Transform, Vec3};

/// A position in a world too large for `f32`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
#[expect(missing_docs, reason = "the components")]
pub struct DVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl DVec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    /// A vector from its components.
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// The nearest `f32`s. Subtract a nearby origin first, to keep the precision.
    #[inline]
    pub const fn to_f32(self) -> Vec3 {
        Vec3::new(self.x as f32, self.y as f32, self.z as f32)
    }

    super::vector::products!(f64);
}

impl From<Vec3> for DVec3 {
    #[inline]
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self::new(x.into(), y.into(), z.into())
    }
}

impl Add for DVec3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for DVec3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f64> for DVec3 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// A [`Transform`] whose position is `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[expect(missing_docs, reason = "as in a `Transform`")]
pub struct DTransform {
    pub position: DVec3,
    pub teleports: u32,
    pub rotation: Quat,
}

impl DTransform {
    /// A transform that has never teleported.
    pub const fn new(position: DVec3, rotation: Quat) -> Self {
        Self { position, teleports: 0, rotation }
    }

    /// With its position rounded to `f32`.
    #[inline]
    pub const fn to_f32(self) -> Transform {
        let Self { position, teleports, rotation } = self;
        Transform { position: position.to_f32(), teleports, rotation }
    }
}

impl From<Transform> for DTransform {
    #[inline]
    fn from(Transform { position, teleports, rotation }: Transform) -> Self {
        Self { position: position.into(), teleports, rotation }
    }
}
