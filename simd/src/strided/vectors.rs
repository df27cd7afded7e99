//! Positions and scales in an engine's own precision.

use super::forms::in_every_form;
use super::{AsStrided, Strided, StridedMut};
use crate::{DVec3, Vec3};

/// A run of positions or scales, in either precision.
#[derive(Clone, Copy, Debug)]
pub enum Vectors<'a> {
    /// Three `f32`s each.
    F32(Strided<'a, Vec3>),
    /// Three `f64`s each.
    F64(Strided<'a, DVec3>),
}

/// [`Vectors`] that are written to.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "as in `Vectors`")]
pub enum VectorsMut<'a> {
    F32(StridedMut<'a, Vec3>),
    F64(StridedMut<'a, DVec3>),
}

in_every_form!(Vectors, VectorsMut: F32, F64);

impl Vectors<'_> {
    /// One of them, rounded to `f32`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Vec3> {
        match self {
            Self::F32(values) => values.get(index),
            Self::F64(values) => values.get(index).map(DVec3::to_f32),
        }
    }

    /// One of them, exactly.
    #[inline(always)]
    pub(crate) fn get_f64(&self, index: usize) -> Option<DVec3> {
        match self {
            Self::F32(values) => values.get(index).map(DVec3::from),
            Self::F64(values) => values.get(index),
        }
    }
}

impl VectorsMut<'_> {
    /// Overwrites one of them, if there is one at `index`.
    #[inline(always)]
    pub fn set(&self, index: usize, value: Vec3) {
        match self {
            Self::F32(values) => values.set(index, value),
            Self::F64(values) => values.set(index, value.into()),
        }
    }
}

/// [`Vectors`], or whatever holds a run of [`Vec3`].
pub trait AsVectors {
    /// The values.
    fn as_vectors(&self) -> Vectors<'_>;
}

impl<S: AsStrided<Vec3> + ?Sized> AsVectors for S {
    #[inline(always)]
    fn as_vectors(&self) -> Vectors<'_> {
        Vectors::F32(self.as_strided())
    }
}

impl AsVectors for Vectors<'_> {
    #[inline(always)]
    fn as_vectors(&self) -> Vectors<'_> {
        *self
    }
}

impl AsVectors for VectorsMut<'_> {
    #[inline(always)]
    fn as_vectors(&self) -> Vectors<'_> {
        self.as_read()
    }
}
