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

mod math;

pub use math::{DVec3, Quat, Transform, Vec3};
