//! Gets a game's moving world across a network in few bits, with SIMD and without an allocator.
//!
//! ```
//! use posewire::record::{Dequantize, Quantize, TransformLayout};
//! use posewire::{Quat, Transform, Vec3};
//!
//! let (layout, mut wire) = (TransformLayout::DEFAULT, [0; 11]);
//! layout.encode(&[Transform::new(Vec3::new(12.5, 0.0, -3.0), Quat::IDENTITY)], &mut wire)?;
//! let mut received = [Transform::IDENTITY];
//! layout.decode(&wire, &mut received)?;
//! assert!((received[0].position.x - 12.5).abs() < 0.016);
//! # Ok::<(), posewire::record::CodecError>(())
//! ```
//!
//! Each layer is useful alone, and its page has an example.
//!
//! | Layer | Job |
//! |---|---|
//! | [`netcode`] | A whole game over the layers below: connections, inputs, prediction and events. Start here. |
//! | [`bits`] | Packs fields into bytes |
//! | [`quantize`] | Turns numbers and rotations into integer levels |
//! | [`record`](mod@record) | Describes transforms, poses and a game's own records, and codes them in batches |
//! | [`replicate`] | Keeps clients up to date over a lossy link |
//! | [`scene`] | Joins the wire to parented nodes and rigs |
//! | [`motion`] | Draws what lies between packets |
//! | [`sync`] | Relays behaviours' state through gateways |
//! | [`dump`] | Stores a connection's packets for the inspector |
//!
//! | Feature | Adds |
//! |---|---|
//! | `defmt` | `defmt::Format` for errors, counters and values |
//! | `glam-0_34`, `mint` | Conversions of the maths types, and those crates' types as a record's fields |
//! | `micromath` | Faster smoothing on chips without a floating-point unit; never used for the wire |

#![no_std]
#![cfg_attr(
    not(test),
    deny(
        clippy::expect_used,
        clippy::indexing_slicing,
        clippy::panic,
        clippy::unreachable,
        clippy::unwrap_used
    )
)]
#![forbid(unsafe_code)]

pub mod bits;
mod constant;
pub mod dump;
mod id_table;
pub mod motion;
pub mod netcode;
pub mod quantize;
pub mod record;
pub mod replicate;
pub mod scene;
mod storage;
pub mod sync;
mod tick;

#[doc(no_inline)]
pub use heapless;
pub use posewire_simd::{Affine, Backend, DTransform, DVec3, Mat4, Quat, Transform, Vec3, member};
#[doc(no_inline)]
pub use record::Pose;
pub use storage::{Storage, StorageError};

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/netcode.md")]
struct Netcode;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Embedding;

#[cfg(doctest)]
#[doc = include_str!("../docs/dump.md")]
struct Dump;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
