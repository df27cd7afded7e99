//! Transforms whose parts lie in an engine's own arrays or structs.

use core::cell::Cell;

use bytemuck::Pod;
use posewire_simd::codec::{Columns, ColumnsMut};

use super::{
    AsRotations, CodecError, Member, Rotations, RotationsMut, Strided, StridedMut, Vectors,
    VectorsMut,
};
use crate::{DVec3, Quat, Transform, Vec3};

/// [`Vec3`], or [`DVec3`] for a world too large for `f32`.
#[expect(private_bounds, reason = "sealed")]
pub trait Position: Sealed {}

impl Position for Vec3 {}
impl Position for DVec3 {}

trait Sealed: Pod {
    fn column(values: Strided<'_, Self>) -> Vectors<'_>;
    fn column_mut(values: StridedMut<'_, Self>) -> VectorsMut<'_>;
}

macro_rules! position {
    ($($type:ty: $variant:ident),*) => {$(
        impl Sealed for $type {
            #[inline]
            fn column(values: Strided<'_, Self>) -> Vectors<'_> {
                Vectors::$variant(values)
            }

            #[inline]
            fn column_mut(values: StridedMut<'_, Self>) -> VectorsMut<'_> {
                VectorsMut::$variant(values)
            }
        }
    )*};
}

position!(Vec3: F32, DVec3: F64);

/// Transforms to be read from separate arrays, or from fields of an engine's structs. A part that
/// is not given reads as zero, or as no rotation. For rotations that are not laid out as a [`Quat`],
/// give [`new`](Self::new) their [`Rotations`].
///
/// ```
/// use posewire::record::{Quantize, TransformLayout, Transforms};
/// use posewire::{Vec3, member};
///
/// struct Node {
///     name: String,
///     position: [f32; 3],
///     rotation: [f32; 4],
/// }
///
/// let nodes = [Node { name: "crate".into(), position: [1.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] }];
/// let transforms =
///     Transforms::members::<_, Vec3>(&nodes, member!(Node, position), member!(Node, rotation), None);
/// TransformLayout::DEFAULT.encode(&transforms, &mut [0; 11])?;
/// # Ok::<(), posewire::record::CodecError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Transforms<'a>(Columns<'a>);

/// As [`Transforms`], to be written. A part that is not given is skipped.
#[derive(Debug)]
pub struct TransformsMut<'a>(pub(super) ColumnsMut<'a>);

/// What reading and writing have in common.
macro_rules! view {
    ($view:ident, $columns:ident, $strided:ident, $rotations:ident, $column:ident) => {
        impl<'a> $view<'a> {
            /// Positions and rotations of the same length, from slices or strided views.
            #[inline]
            pub fn new<P: Position>(
                positions: impl Into<$strided<'a, P>>,
                rotations: impl Into<$rotations<'a>>,
            ) -> Result<Self, CodecError> {
                let (mut view, rotations) = (Self::from_positions(positions), rotations.into());
                same_length(view.len(), rotations.as_rotations().len())?;
                view.0.rotations = Some(rotations);
                Ok(view)
            }

            /// Positions alone.
            #[inline]
            pub fn from_positions<P: Position>(positions: impl Into<$strided<'a, P>>) -> Self {
                let positions = positions.into();
                let (len, positions) = (positions.len(), Some(P::$column(positions)));
                Self($columns { len, positions, rotations: None, teleports: None })
            }

            /// Rotations alone.
            #[inline]
            pub fn from_rotations(rotations: impl Into<$rotations<'a>>) -> Self {
                let rotations = rotations.into();
                let (len, rotations) = (rotations.as_rotations().len(), Some(rotations));
                Self($columns { len, positions: None, rotations, teleports: None })
            }

            /// Adds a teleport counter for each transform.
            #[inline]
            pub fn with_teleports(
                mut self,
                teleports: impl Into<$strided<'a, u32>>,
            ) -> Result<Self, CodecError> {
                let teleports = teleports.into();
                same_length(self.len(), teleports.len())?;
                self.0.teleports = Some(teleports);
                Ok(self)
            }

            /// How many transforms there are.
            pub const fn len(&self) -> usize {
                self.0.len
            }

            /// Whether there are none.
            pub const fn is_empty(&self) -> bool {
                self.0.len == 0
            }
        }
    };
}

view!(Transforms, Columns, Strided, Rotations, column);
view!(TransformsMut, ColumnsMut, StridedMut, RotationsMut, column_mut);

impl<'a> Transforms<'a> {
    /// Fields of `structs`, each named by [`member!`](crate::member).
    #[inline]
    pub fn members<S, P: Position>(
        structs: &'a [S],
        position: Member<S, P>,
        rotation: Member<S, Quat>,
        teleports: Option<Member<S, u32>>,
    ) -> Self {
        Self(Columns {
            len: structs.len(),
            positions: Some(P::column(Strided::member(structs, position))),
            rotations: Some(Strided::member(structs, rotation).into()),
            teleports: teleports.map(|teleports| Strided::member(structs, teleports)),
        })
    }

    /// `transforms`, with as many `positions` in place of their own.
    pub(crate) fn relocated(transforms: &'a [Transform], positions: Vectors<'a>) -> Self {
        Self(Columns { positions: Some(positions), ..Columns::of(transforms.into()) })
    }

    #[inline]
    pub(super) fn columns(&self) -> Columns<'a> {
        self.0
    }
}

impl<'a> TransformsMut<'a> {
    /// Fields of `structs`, each named by [`member!`](crate::member).
    #[inline]
    pub fn members<S, P: Position>(
        structs: &'a mut [S],
        position: Member<S, P>,
        rotation: Member<S, Quat>,
        teleports: Option<Member<S, u32>>,
    ) -> Self {
        let cells = Cell::from_mut(structs).as_slice_of_cells();
        Self(ColumnsMut {
            len: cells.len(),
            positions: Some(P::column_mut(StridedMut::member_of_cells(cells, position))),
            rotations: Some(StridedMut::member_of_cells(cells, rotation).into()),
            teleports: teleports.map(|teleports| StridedMut::member_of_cells(cells, teleports)),
        })
    }

    #[inline]
    pub(super) fn columns(&self) -> Columns<'a> {
        self.0.as_read()
    }
}

fn same_length(expected: usize, given: usize) -> Result<(), CodecError> {
    if expected == given { Ok(()) } else { Err(CodecError::LengthMismatch { expected, given }) }
}

/// Makes a function that narrows columns to at most `len` transforms from `first` on.
macro_rules! window {
    ($name:ident, $columns:ident) => {
        #[inline]
        pub(super) fn $name(all: $columns<'_>, first: usize, len: usize) -> $columns<'_> {
            $columns {
                len: len.min(all.len.saturating_sub(first)),
                positions: all.positions.map(|values| values.window(first, len)),
                rotations: all.rotations.map(|values| values.window(first, len)),
                teleports: all.teleports.map(|values| values.window(first, len)),
            }
        }
    };
}

window!(window, Columns);
window!(window_mut, ColumnsMut);
