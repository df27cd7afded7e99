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
mod strided;

pub use backend::Backend;
pub use codec::{Grid, Pose, Tally};
pub use math::{DVec3, Quat, Transform, Vec3};
pub use strided::{AsStrided, AsStridedMut, Member, Strided, StridedMut};
