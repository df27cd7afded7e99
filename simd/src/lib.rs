//! The maths types and batch kernels behind `posewire`.
//!
//! Depend on `posewire`, which exports what a game needs of this crate and asks for its exact
//! version. Anything else here may change in any release.
//!
//! ```
//! use posewire_simd::{Affine, Quat, Vec3};
//!
//! let doubled = Affine::new(Vec3::ZERO, Quat::IDENTITY, Vec3::ONE * 2.0);
//! assert_eq!(doubled.transform_point(Vec3::ONE), Vec3::new(2.0, 2.0, 2.0));
//! ```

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

// UEFI's floats are in software, and round as all others do.
#[cfg(all(target_arch = "x86", not(target_feature = "sse2"), not(target_os = "uefi")))]
compile_error!(
    "posewire needs SSE2 on x86: x87 arithmetic rounds differently, and would give other bytes \
     than every other processor. Use an i686 target, or -C target-feature=+sse2."
);

mod backend;
#[doc(hidden)]
pub mod codec;
#[doc(hidden)]
pub mod delta;
mod invariant;
mod lanes;
mod math;
mod pose;
mod slerp;
mod strided;
mod world;

pub use backend::Backend;
#[doc(hidden)]
pub use backend::run_kernel;
pub use codec::{Grid, Tally};
#[cfg(feature = "glam-0_34")]
#[doc(hidden)]
pub use glam;
#[doc(hidden)]
pub use invariant::Claim;
#[doc(hidden)]
pub use lanes::{Kernel, Lanes};
#[doc(hidden)]
pub use math::sqrt;
pub use math::{Affine, DTransform, DVec3, Mat4, Quat, Transform, Vec3};
#[cfg(feature = "mint")]
#[doc(hidden)]
pub use mint;
pub use pose::Pose;
pub use slerp::slerp;
#[doc(hidden)]
pub use slerp::slerp_lanes;
pub use strided::{
    AsRotations, AsRotationsMut, AsStrided, AsStridedMut, AsVectors, Member, Rotations,
    RotationsMut, Strided, StridedMut, StridedWords, StridedWordsMut, Vectors, VectorsMut,
};
#[doc(hidden)]
pub use world::{Levels, crowd_matrices, translate_from, world_matrices};
pub use world::{Locals, NO_PARENT, Node, WorldMatrix};
