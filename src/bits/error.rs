//! Why a field could not be written or read.

use core::fmt;

/// A field could not be written or read. The writer or reader is as it was before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct BitError {
    /// The cause.
    pub kind: BitErrorKind,
    /// Where the field starts, in bits from the start of the slice.
    pub position: usize,
}

/// The cause of a [`BitError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BitErrorKind {
    /// The buffer has no room for the field.
    BufferFull,
    /// The input ends inside the field.
    Truncated,
    /// The width is over 32 bits.
    TooWide,
    /// The value lies outside what its width, range or type holds.
    OutOfRange,
}

impl fmt::Display for BitErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BufferFull => "the buffer has no room for the field",
            Self::Truncated => "the input ends inside the field",
            Self::TooWide => "a width of over 32 bits was given for the field",
            Self::OutOfRange => "the value is out of range for the field",
        })
    }
}

impl fmt::Display for BitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at bit {}", self.kind, self.position)
    }
}

impl core::error::Error for BitError {}
