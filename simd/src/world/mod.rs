//! World matrices from local transforms.

#[cfg(avx2_backend)]
mod avx2;
mod block;
mod kernel;
mod locals;
mod matrix;
#[cfg(wide_backend)]
mod narrow;
mod relative;
mod unchecked;

pub use kernel::{Levels, world_matrices};
pub use locals::{Locals, NO_PARENT, Node};
pub use matrix::WorldMatrix;
pub use relative::translate_from;
