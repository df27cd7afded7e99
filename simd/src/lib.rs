//! The maths types and batch kernels behind `posewire`.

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

mod backend;
#[doc(hidden)]
pub mod codec;
mod lanes;
mod math;
mod pose;
#[doc(hidden)]
pub mod residual;
mod slerp;
mod strided;
mod world;

pub use backend::Backend;
pub use codec::{Grid, Tally};
#[doc(hidden)]
pub use lanes::{Kernel, Lanes};
pub use math::{Affine, DVec3, Mat4, Quat, Transform, Vec3};
pub use pose::Pose;
pub use slerp::slerp;
pub use strided::{AsStrided, AsStridedMut, Member, Strided, StridedMut};
#[doc(hidden)]
pub use world::{Levels, world_matrices};
pub use world::{Locals, NO_PARENT, Node, WorldMatrix};
