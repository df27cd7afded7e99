//! Transforms as a strided view of each part.

use super::batch::Count;
use crate::{DVec3, Quat, Strided, StridedMut, Transform, Vec3};

/// Positions in either precision.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Positions<Singles, Doubles> {
    None,
    F32(Singles),
    F64(Doubles),
}

impl<S, D> Positions<S, D> {
    /// Applies whichever function suits.
    #[inline]
    pub fn map<T, E>(self, f32: impl FnOnce(S) -> T, f64: impl FnOnce(D) -> E) -> Positions<T, E> {
        match self {
            Self::None => Positions::None,
            Self::F32(positions) => Positions::F32(f32(positions)),
            Self::F64(positions) => Positions::F64(f64(positions)),
        }
    }
}

/// The parts of `len` transforms. One that is missing reads as the identity's.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Columns<'a> {
    pub len: usize,
    pub positions: Positions<Strided<'a, Vec3>, Strided<'a, DVec3>>,
    pub rotations: Option<Strided<'a, Quat>>,
    pub teleports: Option<Strided<'a, u32>>,
}

/// The parts of `len` transforms. One that is missing is not written.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct ColumnsMut<'a> {
    pub len: usize,
    pub positions: Positions<StridedMut<'a, Vec3>, StridedMut<'a, DVec3>>,
    pub rotations: Option<StridedMut<'a, Quat>>,
    pub teleports: Option<StridedMut<'a, u32>>,
}

const TELEPORTS_AT: usize = core::mem::offset_of!(Transform, teleports);
const ROTATION_AT: usize = core::mem::offset_of!(Transform, rotation);

impl<'a> Columns<'a> {
    /// The parts of whole transforms.
    #[inline(always)]
    pub fn of(transforms: Strided<'a, Transform>) -> Self {
        Self {
            len: transforms.len(),
            positions: Positions::F32(transforms.part(0)),
            rotations: Some(transforms.part(ROTATION_AT)),
            teleports: Some(transforms.part(TELEPORTS_AT)),
        }
    }

    /// One axis of one position.
    #[inline]
    pub fn axis(&self, record: usize, axis: usize) -> Option<f64> {
        match self.positions {
            Positions::None => None,
            Positions::F32(positions) => positions.part::<f32>(4 * axis).get(record).map(f64::from),
            Positions::F64(positions) => positions.part(8 * axis).get(record),
        }
    }
}

impl<'a> ColumnsMut<'a> {
    /// The parts of whole transforms.
    #[inline(always)]
    pub fn of(transforms: StridedMut<'a, Transform>) -> Self {
        Self {
            len: transforms.len(),
            positions: Positions::F32(transforms.part(0)),
            rotations: Some(transforms.part(ROTATION_AT)),
            teleports: Some(transforms.part(TELEPORTS_AT)),
        }
    }
}

impl Count for Columns<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.len
    }
}

impl Count for ColumnsMut<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.len
    }
}
