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
mod lanes;
mod math;

pub use backend::Backend;
pub use math::{DVec3, Quat, Transform, Vec3};
