//! The same levels from integers and to integers, for chips that would have to emulate floats.

mod range;
mod rotation;
mod unit;

pub(crate) use range::FixedRange;
pub use rotation::{FixedComponent, FixedQuat};
