//! Plain values that an engine's own types convert to, or are cast to.

mod compose;
mod convert;
mod double;
mod matrix;
mod ops;
mod vector;

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Lanes, Scalar};
pub(crate) use compose::{Columns, compose};
pub use double::{DTransform, DVec3};
pub use matrix::{Affine, Mat4};

/// The correctly rounded square root, by the chip's own instruction where it has one.
#[inline]
pub fn sqrt(value: f32) -> f32 {
    Scalar::sqrt(value)
}

/// A position, offset or scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
#[expect(missing_docs, reason = "the components")]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// The scale that changes nothing.
    pub const ONE: Self = Self::new(1.0, 1.0, 1.0);
    /// One unit along x.
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    /// One unit along y.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    /// One unit along z.
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    /// A vector from its components.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }
}

/// A rotation as a quaternion, with `w` last.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
#[expect(missing_docs, reason = "the components")]
pub struct Quat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self::new(0.0, 0.0, 0.0, 1.0);

    /// A quaternion from its components, as given.
    pub const fn new(x: f32, y: f32, z: f32, w: f32) -> Self {
        Self { x, y, z, w }
    }
}

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Where an entity is and which way it faces. It fills one 256-bit vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Transform {
    /// In the parent's space, or the world's for a root.
    pub position: Vec3,
    /// Raise it to make receivers jump and not glide. Its low 8 bits are sent.
    pub teleports: u32,
    /// Need not be normalised.
    pub rotation: Quat,
}

impl Transform {
    /// At the origin and not turned.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A transform that has never teleported.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, teleports: 0, rotation }
    }
}
