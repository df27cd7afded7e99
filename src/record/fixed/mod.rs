//! Transforms, poses and rotations in integers, through the layouts that floats use.

mod layout;
mod packer;
mod values;

pub use layout::FixedLayout;
pub use values::{FixedPose, FixedTransform};
