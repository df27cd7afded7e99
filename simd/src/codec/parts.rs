//! Transforms as a strided view of each part.

use super::batch::Count;
use crate::{Rotations, RotationsMut, Strided, StridedMut, Transform, Vectors, VectorsMut};

/// The parts of `len` transforms. One that is missing reads as the identity's.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Columns<'a> {
    pub len: usize,
    pub positions: Option<Vectors<'a>>,
    pub rotations: Option<Rotations<'a>>,
    pub teleports: Option<Strided<'a, u32>>,
}

/// The parts of `len` transforms. One that is missing is not written.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct ColumnsMut<'a> {
    pub len: usize,
    pub positions: Option<VectorsMut<'a>>,
    pub rotations: Option<RotationsMut<'a>>,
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
            positions: Some(Vectors::F32(transforms.part(0))),
            rotations: Some(Rotations::Xyzw(transforms.part(ROTATION_AT))),
            teleports: Some(transforms.part(TELEPORTS_AT)),
        }
    }

    /// One axis of one position.
    #[inline]
    pub fn axis(&self, record: usize, axis: usize) -> Option<f64> {
        match self.positions? {
            Vectors::F32(positions) => positions.part::<f32>(4 * axis).get(record).map(f64::from),
            Vectors::F64(positions) => positions.part(8 * axis).get(record),
        }
    }

    /// Whether every part is laid out as in a [`Transform`].
    #[inline(always)]
    pub(super) const fn is_native(&self) -> bool {
        matches!(self.positions, None | Some(Vectors::F32(_)))
            && matches!(self.rotations, None | Some(Rotations::Xyzw(_)))
    }
}

impl<'a> ColumnsMut<'a> {
    /// The parts of whole transforms.
    #[inline(always)]
    pub fn of(transforms: StridedMut<'a, Transform>) -> Self {
        Self {
            len: transforms.len(),
            positions: Some(VectorsMut::F32(transforms.part(0))),
            rotations: Some(RotationsMut::Xyzw(transforms.part(ROTATION_AT))),
            teleports: Some(transforms.part(TELEPORTS_AT)),
        }
    }

    /// The same parts, for reading.
    #[inline(always)]
    pub fn as_read(&self) -> Columns<'a> {
        Columns {
            len: self.len,
            positions: self.positions.as_ref().map(VectorsMut::as_read),
            rotations: self.rotations.as_ref().map(RotationsMut::as_read),
            teleports: self.teleports.as_ref().map(StridedMut::as_read),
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
