//! Column-major matrices, which map column vectors.

use core::ops::Mul;

use bytemuck::{Pod, Zeroable};

use super::compose::compose;
use super::{Quat, Vec3};
use crate::lanes::Scalar;

/// A 3×4 column-major matrix: any mix of translation, rotation, scale and shear.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Affine {
    /// What the x axis becomes.
    pub x_axis: Vec3,
    /// What the y axis becomes.
    pub y_axis: Vec3,
    /// What the z axis becomes.
    pub z_axis: Vec3,
    /// Where the origin lands.
    pub translation: Vec3,
}

impl Affine {
    /// The matrix that changes nothing.
    pub const IDENTITY: Self = Self {
        x_axis: Vec3::new(1.0, 0.0, 0.0),
        y_axis: Vec3::new(0.0, 1.0, 0.0),
        z_axis: Vec3::new(0.0, 0.0, 1.0),
        translation: Vec3::ZERO,
    };

    /// The matrix that scales, then turns, then moves. The rotation need not be normalised.
    pub fn new(position: Vec3, rotation: Quat, scale: Vec3) -> Self {
        bytemuck::cast(compose::<Scalar>(position.into(), rotation.into(), scale.into()))
    }

    /// Where a point lands.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.transform_vector(point) + self.translation
    }

    /// What a direction or an offset becomes.
    #[inline]
    fn transform_vector(&self, v: Vec3) -> Vec3 {
        self.x_axis * v.x + self.y_axis * v.y + self.z_axis * v.z
    }

    /// The point that lands on `point`; `None` if a zero scale has flattened space, or the answer
    /// is not finite.
    pub fn inverse_transform_point(&self, point: Vec3) -> Option<Vec3> {
        let Self { x_axis: x, y_axis: y, z_axis: z, translation } = *self;
        let offset = point - translation;
        // Cramer's rule.
        let volumes = [y.cross(z), z.cross(x), x.cross(y)].map(|normal| normal.dot(offset));
        let solved = Vec3::from(volumes) * (1.0 / x.dot(y.cross(z)));
        solved.is_finite().then_some(solved)
    }
}

impl Default for Affine {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a * b` applies `b` and then `a`.
impl Mul for Affine {
    type Output = Self;

    fn mul(self, b: Self) -> Self {
        Self {
            x_axis: self.transform_vector(b.x_axis),
            y_axis: self.transform_vector(b.y_axis),
            z_axis: self.transform_vector(b.z_axis),
            translation: self.transform_point(b.translation),
        }
    }
}

/// A 4×4 column-major matrix, as a graphics API takes it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Mat4 {
    /// The x, y and z axes, then the translation.
    pub columns: [[f32; 4]; 4],
}

impl Mat4 {
    /// The matrix that changes nothing.
    pub const IDENTITY: Self = Self::from_affine(Affine::IDENTITY);

    const fn from_affine(matrix: Affine) -> Self {
        const fn column(v: Vec3, w: f32) -> [f32; 4] {
            [v.x, v.y, v.z, w]
        }
        let Affine { x_axis: x, y_axis: y, z_axis: z, translation } = matrix;
        Self { columns: [column(x, 0.0), column(y, 0.0), column(z, 0.0), column(translation, 1.0)] }
    }
}

impl Default for Mat4 {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Affine> for Mat4 {
    #[inline]
    fn from(matrix: Affine) -> Self {
        Self::from_affine(matrix)
    }
}
