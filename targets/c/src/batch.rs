//! Batches of records, where the engine keeps them.
//!
//! A checked source or target goes with the kernels of its layout.

use posewire::quantize::Tally;
use posewire::record::{
    AnimatorParameters, AnimatorParametersLayout, AnimatorState, AnimatorStateLayout, Codec,
    CodecError, Dequantize, Encoded, Layout, Pose, PoseLayout, Quantize, RotationLayout, Rotations,
    RotationsMut, Strided, StridedMut, StridedWords, StridedWordsMut, TransformLayout, Transforms,
    TransformsMut, Vectors, VectorsMut,
};
use posewire::scene::Scale;
use posewire::{DVec3, Transform, Vec3};

use crate::column::{Column, posewire_column, posewire_column_mut};
use crate::error::{Fault, Name, Result};
use crate::layout::{Typed, posewire_layout};

/// A batch to be read: either `records`, or for a transform any of its parts. A part that is not
/// given reads as zero, or as no rotation.
#[repr(C)]
pub struct posewire_source {
    /// How many values each column has.
    pub count: usize,
    /// Of the type that the layout's kind names.
    pub records: posewire_column,
    /// `posewire_vec3`s.
    pub positions: posewire_column,
    /// `posewire_dvec3`s, in place of `positions`.
    pub double_positions: posewire_column,
    /// `posewire_quat`s.
    pub rotations: posewire_column,
    /// `uint32_t`s.
    pub teleports: posewire_column,
    /// Zero.
    pub reserved: [usize; 4],
}

/// As `posewire_source`, to be written. What is not given, or not sent, is left alone.
#[repr(C)]
#[expect(missing_docs, reason = "as in the source")]
pub struct posewire_target {
    pub count: usize,
    pub records: posewire_column_mut,
    pub positions: posewire_column_mut,
    pub double_positions: posewire_column_mut,
    pub rotations: posewire_column_mut,
    pub teleports: posewire_column_mut,
    pub reserved: [usize; 4],
}

/// Evaluates `$body` for whichever form a batch has.
macro_rules! dispatch {
    ($batch:ident, $value:expr, |$layout:ident, $view:ident| $body:expr) => {
        match $value {
            $batch::Transforms($layout, $view) => $body,
            $batch::Parts($layout, $view) => $body,
            $batch::Rotations($layout, $view) => $body,
            $batch::Poses($layout, $view) => $body,
            $batch::AnimatorStates($layout, $view) => $body,
            $batch::AnimatorParameters($layout, $view) => $body,
            $batch::Scales($layout, $view) => $body,
            $batch::Words($layout, $view) => $body,
        }
    };
}

/// What reading and writing have in common.
macro_rules! batch {
    ($batch:ident, $given:ident: $type:ty, $strided:ident, $parts:ident, $vectors:ident, $rotations:ident, $words:ident) => {
        pub(crate) enum $batch {
            Transforms(&'static TransformLayout<'static>, $strided<'static, Transform>),
            Parts(&'static TransformLayout<'static>, $parts<'static>),
            Rotations(&'static RotationLayout<'static>, $rotations<'static>),
            Poses(&'static PoseLayout<'static>, $strided<'static, Pose>),
            AnimatorStates(&'static AnimatorStateLayout<'static>, $strided<'static, AnimatorState>),
            AnimatorParameters(
                &'static AnimatorParametersLayout<'static>,
                $strided<'static, AnimatorParameters>,
            ),
            Scales(Layout<'static>, $vectors<'static>),
            Words(Layout<'static>, $words<'static>),
        }

        impl $batch {
            /// The pointer must be an argument of an exported function, as must its columns.
            pub(crate) unsafe fn new(
                $given: *const $type,
                layout: &'static posewire_layout,
                name: Name,
            ) -> Result<Self> {
                let $given = input!($given);
                check_reserved!($given);
                let count = $given.count;
                let parts =
                    [$given.positions, $given.double_positions, $given.rotations, $given.teleports];
                let has_parts = parts.iter().any(Column::is_given);
                Ok(match &layout.0 {
                    Typed::Transform(layout) if has_parts && !$given.records.is_given() => {
                        Self::Parts(layout, Self::parts($given)?)
                    }
                    _ if has_parts => {
                        let text = "may have parts only for a transform, and in place of records";
                        return Err(Fault::Other(text).of(name));
                    }
                    Typed::Transform(layout) => {
                        Self::Transforms(layout, column!($given.records, count))
                    }
                    Typed::Rotation(layout) => {
                        Self::Rotations(layout, column!($given.records, count))
                    }
                    Typed::Pose(layout) => Self::Poses(layout, column!($given.records, count)),
                    Typed::AnimatorState(layout) => {
                        Self::AnimatorStates(layout, column!($given.records, count))
                    }
                    Typed::AnimatorParameters(layout) => {
                        Self::AnimatorParameters(layout, column!($given.records, count))
                    }
                    Typed::Custom(layout) if layout.fields() == Scale::LAYOUT.layout().fields() => {
                        Self::Scales(*layout, column!($given.records, count))
                    }
                    _ => {
                        let words = layout.layout().level_count();
                        let starts = checked!(Column::starts, $given.records, words, count);
                        // SAFETY: the caller in C has vouched for that many records of the layout.
                        Self::Words(layout.layout(), unsafe { $words::from_starts(starts, words) })
                    }
                })
            }

            fn parts($given: &$type) -> Result<$parts<'static>> {
                let (count, double_positions) =
                    ($given.count, $given.double_positions.with_doubles());
                let positions: Option<$vectors<'_>> = match $given.positions.is_given() {
                    false => optional_column!(double_positions, count),
                    true if double_positions.is_given() => {
                        return Err(Fault::Other("has both kinds of positions").of(name!($given)));
                    }
                    true => Some(column!($given.positions, count)),
                };
                let rotations: Option<$rotations<'_>> = optional_column!($given.rotations, count);
                let teleports: Option<$strided<'_, u32>> =
                    optional_column!($given.teleports, count);
                let parts = match (positions, rotations) {
                    (Some($vectors::F32(at)), Some(rotations)) => {
                        $parts::new::<Vec3>(at, rotations)?
                    }
                    (Some($vectors::F64(at)), Some(rotations)) => {
                        $parts::new::<DVec3>(at, rotations)?
                    }
                    (Some($vectors::F32(at)), None) => $parts::from_positions::<Vec3>(at),
                    (Some($vectors::F64(at)), None) => $parts::from_positions::<DVec3>(at),
                    (None, Some(rotations)) => $parts::from_rotations(rotations),
                    (None, None) => return Err(Fault::Null.of(name!($given.positions))),
                };
                Ok(match teleports {
                    Some(teleports) => parts.with_teleports(teleports)?,
                    None => parts,
                })
            }
        }

        impl Quantize<$batch> for posewire_layout {
            fn count(&self, batch: &$batch) -> usize {
                dispatch!($batch, batch, |layout, view| layout.count(view))
            }

            #[inline(never)]
            fn quantize(&self, batch: &$batch, first: usize, levels: &mut [u32]) -> Tally {
                dispatch!($batch, batch, |layout, view| layout.quantize(view, first, levels))
            }

            fn unquantized(&self, batch: &$batch, record: usize, lane: usize) -> Option<f64> {
                dispatch!($batch, batch, |layout, view| layout.unquantized(view, record, lane))
            }

            fn encode(
                &self,
                batch: &$batch,
                out: &mut [u8],
            ) -> core::result::Result<Encoded, CodecError> {
                dispatch!($batch, batch, |layout, view| layout.encode(view, out))
            }
        }
    };
}

batch!(Source, source: posewire_source, Strided, Transforms, Vectors, Rotations, StridedWords);
batch!(Target, target: posewire_target, StridedMut, TransformsMut, VectorsMut, RotationsMut, StridedWordsMut);

impl Dequantize<Target> for posewire_layout {
    fn capacity(&self, target: &Target) -> usize {
        self.count(target)
    }

    #[inline(never)]
    fn dequantize(&self, levels: &[u32], first: usize, target: &mut Target) {
        dispatch!(Target, target, |layout, view| layout.dequantize(levels, first, view));
    }

    fn decode(&self, input: &[u8], target: &mut Target) -> core::result::Result<usize, CodecError> {
        dispatch!(Target, target, |layout, view| layout.decode(input, view))
    }
}
