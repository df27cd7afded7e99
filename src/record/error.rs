//! Why a batch could not be encoded or decoded.

use core::fmt;

/// A batch was refused. Nothing was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum CodecError {
    /// The buffer has no room for every record.
    BufferFull {
        /// The first record that does not fit.
        record: usize,
        /// The bytes that the batch takes.
        needed: usize,
        /// The bytes that the buffer has.
        given: usize,
    },
    /// The input ends before the last record does.
    Truncated {
        /// The first record that is not whole.
        record: usize,
        /// The bytes that the batch takes.
        needed: usize,
        /// The bytes that the input has.
        given: usize,
    },
    /// Arrays that hold parts of the same records differ in length.
    LengthMismatch {
        /// The length of the first array.
        expected: usize,
        /// The length of the one that differs.
        given: usize,
    },
}

impl fmt::Display for CodecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::BufferFull { record, needed, given } => {
                write!(f, "no room for record {record}: the buffer has {given} of {needed} bytes")
            }
            Self::Truncated { record, needed, given } => {
                write!(f, "record {record} is cut short: the input has {given} of {needed} bytes")
            }
            Self::LengthMismatch { expected, given } => {
                write!(f, "an array has {given} values where the others have {expected}")
            }
        }
    }
}

impl core::error::Error for CodecError {}
