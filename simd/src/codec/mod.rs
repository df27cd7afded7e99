//! The kernels that turn floats into levels or packed records, and back.
//!
//! This is the inside of `posewire`, which validates what it passes in; nothing here is promised
//! to stay. Invalid plans and mismatched lengths give meaningless values, but never an access out
//! of bounds, nor without debug assertions a panic.

mod batch;
mod chunk;
mod column;
mod parts;
mod pipeline;
mod pose;
mod pose_plan;
mod pose_wire;
mod range;
mod rotation;
mod rotations;
mod steady;
mod tally;
mod tiles;
mod transform;
mod wire;
mod words;

pub use chunk::{Chunk, ChunkRoom};
pub use column::Column;
pub use parts::{Columns, ColumnsMut};
pub use pose::used_slot;
pub use pose_plan::PosePlan;
pub use range::{Grid, RangePlan};
pub use rotation::RotationPlan;
pub use rotations::RotationsPlan;
pub use steady::{NumberBand, RotationBand, TransformBand};
pub use tally::Tally;
pub use transform::TransformPlan;
pub use wire::Word;
pub use words::{Columnar, WordsPlan};
