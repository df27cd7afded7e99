//! A checked source or target, with the kernels of its layout.

use posewire::quantize::Tally;
use posewire::record::{
    CodecError, Dequantize, Encoded, Pose, PoseLayout, Quantize, RotationLayout, Strided,
    StridedMut, TransformLayout, Transforms, TransformsMut,
};
use posewire::{DVec3, Quat, Transform, Vec3};

use crate::argument::Name;
use crate::codec::{posewire_source, posewire_target};
use crate::column::Column;
use crate::error::{Fault, Result};
use crate::layout::{Typed, posewire_layout};
use crate::rows::Rows;

/// Evaluates `$body` for whichever form a batch has.
macro_rules! dispatch {
    ($batch:ident, $value:expr, |$layout:ident, $view:ident| $body:expr) => {
        match $value {
            $batch::Transforms($layout, $view) => $body,
            $batch::Parts($layout, $view) => $body,
            $batch::Rotations($layout, $view) => $body,
            $batch::Poses($layout, $view) => $body,
            $batch::Words($layout, $view) => $body,
        }
    };
}

/// What reading and writing have in common.
macro_rules! batch {
    ($batch:ident, $given:ident: $type:ty, $strided:ident, $parts:ident, $writable:literal) => {
        pub(crate) enum $batch {
            Transforms(&'static TransformLayout<'static>, $strided<'static, Transform>),
            Parts(&'static TransformLayout<'static>, $parts<'static>),
            Rotations(&'static RotationLayout<'static>, $strided<'static, Quat>),
            Poses(&'static PoseLayout<'static>, $strided<'static, Pose>),
            Words(&'static posewire_layout, Rows<$writable>),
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
                    _ => {
                        let (records, name) = ($given.records, name!($given.records));
                        let (first, stride) = (records.first as *const _, records.stride);
                        // SAFETY: the caller in C has vouched for that many records of the layout.
                        Self::Words(layout, unsafe {
                            Rows::new(first, stride, count, layout, name)
                        }?)
                    }
                })
            }

            fn parts($given: &$type) -> Result<$parts<'static>> {
                let count = $given.count;
                let narrow: Option<$strided<'_, Vec3>> = optional_column!($given.positions, count);
                let wide: Option<$strided<'_, DVec3>> =
                    optional_column!($given.double_positions, count);
                let rotations: Option<$strided<'_, Quat>> =
                    optional_column!($given.rotations, count);
                let teleports: Option<$strided<'_, u32>> =
                    optional_column!($given.teleports, count);
                let parts = match (narrow, wide, rotations) {
                    (Some(narrow), None, Some(rotations)) => {
                        $parts::new::<Vec3>(narrow, rotations)?
                    }
                    (None, Some(wide), Some(rotations)) => $parts::new::<DVec3>(wide, rotations)?,
                    (Some(narrow), None, None) => $parts::from_positions::<Vec3>(narrow),
                    (None, Some(wide), None) => $parts::from_positions::<DVec3>(wide),
                    (None, None, Some(rotations)) => $parts::from_rotations(rotations),
                    (None, None, None) => return Err(Fault::Null.of(name!($given.positions))),
                    (Some(_), Some(_), _) => {
                        return Err(Fault::Other("has both kinds of positions").of(name!($given)));
                    }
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

batch!(Source, source: posewire_source, Strided, Transforms, false);
batch!(Target, target: posewire_target, StridedMut, TransformsMut, true);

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
