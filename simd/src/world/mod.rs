//! World matrices from local transforms.

#[cfg(avx2_backend)]
mod avx2;
mod block;
#[cfg(wide_backend)]
mod crowd;
mod kernel;
mod locals;
mod matrix;
#[cfg(wide_backend)]
mod narrow;
mod relative;
mod transfer;
mod unchecked;

pub use kernel::{Levels, crowd_matrices, world_matrices};
pub use locals::{Locals, NO_PARENT, Node};
pub use matrix::WorldMatrix;
pub use relative::translate_from;
