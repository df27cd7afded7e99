//! World matrices from local transforms.

mod kernel;
mod locals;
mod matrix;

pub use kernel::{Levels, world_matrices};
pub use locals::{Locals, NO_PARENT, Node};
pub use matrix::WorldMatrix;
pub(crate) use matrix::compose;
