//! Joins the wire to a game's nodes and rigs.

mod selection;

pub use selection::{RigError, Selection};

/// The parent index of a root.
pub const NO_PARENT: u32 = u32::MAX;
