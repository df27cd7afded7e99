//! Gets a game's moving world across a network in few bits, with SIMD and without an allocator.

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
mod crc;
pub mod dump;
mod id_table;
pub mod motion;
pub mod quantize;
pub mod record;
pub mod replicate;
pub mod scene;
mod storage;
pub mod sync;
mod tick;

pub use posewire_simd::{Affine, Backend, DVec3, Mat4, Quat, Transform, Vec3, member};
pub use storage::{Storage, StorageError};

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
struct Guide;
