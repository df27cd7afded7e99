//! Floats to integer levels and back, one value at a time.
//!
//! A [`Range`] quantizes numbers and a [`Rotation`] quaternions. Each is valid once it exists,
//! states its worst error, and gives the same levels on every processor. For batches, put them in
//! a [`record`](mod@crate::record).
//!
//! ```
//! use posewire::quantize::{Range, Rotation};
//! use posewire::{Quat, checked};
//!
//! const SPEED: Range = checked!(Range::new(-8.0, 8.0, 10));
//! let level = SPEED.quantize(3.3);
//! assert!((SPEED.dequantize(level) - 3.3).abs() <= SPEED.max_error());
//! assert_eq!(SPEED.dequantize(SPEED.quantize(0.0)), 0.0);
//!
//! let levels = Rotation::DEFAULT.quantize(Quat::IDENTITY);
//! assert_eq!(Rotation::DEFAULT.dequantize(levels), Quat::IDENTITY);
//! ```

mod dead_band;
mod error;
mod fixed;
mod range;
mod rotation;

pub use dead_band::DeadBand;
pub use error::LayoutError;
pub(crate) use fixed::FixedRange;
pub use fixed::{FixedComponent, FixedQuat};
pub use posewire_simd::{Grid, Tally};
pub use range::Range;
pub use rotation::Rotation;
