//! What [`record!`](crate::record!) is built from.
//!
//! Whatever a field's type, it goes as fields of the few kinds that a [`Layout`](super::Layout)
//! has, so deltas, dumps and C know nothing of enums or strings. Each type gives a constant
//! [`Shape`], which is flattened to those fields while compiling, and moves one word for each of
//! their lanes. The two must agree: a value moves the same number of words whatever it holds.

mod containers;
mod flatten;
mod macros;
mod shape;
mod value;

pub use containers::variant_index;
pub use flatten::Flat;
pub use shape::{Declared, Part, Shape};
pub use value::FieldValue;
