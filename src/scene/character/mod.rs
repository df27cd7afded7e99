//! A character's joints on their way to and from pose records.
//!
//! ```text
//! parents ─ Selection ─ Skeleton ─ PrecisionTable ─ layouts        once for a rig
//! joints ─ Rigs::capture_parts ─ Compensation ─ poses ─ History    every tick
//! ```

mod anatomy;
mod compensation;
mod error;
mod precision;
mod rig;
mod selection;
mod skeleton;

pub use compensation::Compensation;
pub use error::{PrecisionError, RigError};
pub use precision::root_layout;
pub use rig::{Bones, RigCounters, Rigs};
pub use selection::Selection;
pub use skeleton::Skeleton;
