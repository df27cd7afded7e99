//! Records: layouts that are described once as constant data, and batches of values in them.
//!
//! A record is quantized to *levels*, one `u32` for each lane of its [`Layout`], and on the wire it
//! is those lanes packed in order. [`Quantize`] and [`Dequantize`] go between values and either
//! form, on the processor's widest vectors.
//!
//! | Values | Layout |
//! |---|---|
//! | [`Transform`](crate::Transform)s, or their parts as [`Transforms`] | [`TransformLayout`] |
//! | [`Quat`](crate::Quat)s | [`RotationLayout`] |
//! | [`Pose`]s | [`PoseLayout`] |
//! | [`AnimatorState`]s | [`AnimatorStateLayout`] |
//! | [`AnimatorParameters`] | [`AnimatorParametersLayout`] |
//! | [`RigidBody`]s | [`RigidBodyLayout`], or unrounded [`RigidBody::LAYOUT`] |
//! | Transforms, poses and rotations in integers | [`FixedLayout`] |
//! | A struct from [`record!`](crate::record!) | its `LAYOUT` |
//! | [`Words`] | any [`Layout`], also one built at run time |
//!
//! ```
//! use posewire::record::{Dequantize, Quantize, TransformLayout};
//! use posewire::{Quat, Transform, Vec3};
//!
//! const LAYOUT: TransformLayout = TransformLayout::DEFAULT;
//! let sent = [Transform::new(Vec3::new(12.5, 0.0, -3.0), Quat::IDENTITY); 100];
//! let mut wire = [0; 100 * LAYOUT.bytes()];
//! let encoded = LAYOUT.encode(&sent, &mut wire)?;
//! assert!(encoded.bytes == 1100 && encoded.tally.is_clean());
//!
//! let mut received = [Transform::IDENTITY; 100];
//! LAYOUT.decode(&wire, &mut received)?;
//! assert!((received[99].position.x - 12.5).abs() < 0.016);
//! # Ok::<(), posewire::record::CodecError>(())
//! ```

mod animator;
mod batch;
mod blank;
mod chunk;
mod codec;
mod cursor;
mod custom;
mod declare;
mod error;
mod field;
mod fingerprint;
mod fixed;
mod handshake;
mod kernel;
mod layout;
mod manifest;
mod pose;
mod precision;
mod rigid_body;
mod rotation;
mod set;
mod steady;
mod transform;
mod transforms;
mod typed;
mod words;

pub use animator::{
    AnimatorParameters, AnimatorParametersLayout, AnimatorState, AnimatorStateLayout,
};
pub use blank::Blank;
pub(crate) use chunk::{CHUNK_LEVELS, records_per_chunk};
pub use codec::{Codec, Dequantize, Encoded, Quantize};
pub(crate) use custom::AsWords;
pub use custom::{Record, RecordLayout};
pub use error::CodecError;
pub use field::{Field, FieldKind, Lane, Role};
pub(crate) use fingerprint::Fnv;
pub use fixed::{FixedLayout, FixedPose, FixedTransform};
pub use handshake::HandshakeError;
pub use layout::Layout;
pub use manifest::{Manifest, ManifestError};
pub use pose::PoseLayout;
pub use posewire_simd::{
    AsRotations, AsRotationsMut, AsStrided, AsStridedMut, AsVectors, Member, Pose, Rotations,
    RotationsMut, Strided, StridedMut, StridedWords, StridedWordsMut, Vectors, VectorsMut,
};
pub use precision::PrecisionTable;
pub use rigid_body::{RigidBody, RigidBodyLayout};
pub use rotation::RotationLayout;
pub use set::RecordSet;
pub use transform::{Axes, TransformLayout};
pub use transforms::{Position, Transforms, TransformsMut};
pub use words::Words;

#[doc(no_inline)]
pub use crate::quantize::{LayoutError, Tally};

/// The format of this release's packets.
pub(crate) const PACKET_FORMAT: u8 = manifest::FORMAT;

/// What [`record!`](crate::record!) expands to. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use super::cursor::{WordReader, WordWriter};
    pub use super::custom::record_layout;
    pub use super::declare::{Declared, FieldValue, Flat, Part, Shape, variant_index};
}
