//! The value that a record is first read into.

use super::Pose;
use crate::{Quat, Transform};

/// A value that can be read from the wire with none to overwrite. Every struct from
/// [`record!`](crate::record!) is one, whether or not it has a `Default`.
pub trait Blank {
    /// Zeros, or the bounds nearest to them; no rotation, no text, and each enum's first variant.
    fn blank() -> Self;
}

macro_rules! blank_by_default {
    ($($type:ty),*) => {$(
        impl $crate::record::Blank for $type {
            #[inline]
            fn blank() -> Self {
                Self::default()
            }
        }
    )*};
}
pub(super) use blank_by_default;

blank_by_default!(Transform, Quat, Pose);
