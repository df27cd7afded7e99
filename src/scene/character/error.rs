//! What can be wrong with a rig, or with what is asked of it.

use core::fmt;

use crate::quantize::LayoutError;
use crate::record::PrecisionTable;

/// A rig does not go with what was asked of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RigError {
    /// More slots were asked for than a character has.
    #[non_exhaustive]
    TooManySlots {
        /// How many were asked for.
        asked: usize,
    },
    /// No root leads to a joint: its ancestors form a cycle, or one of them is out of range.
    #[non_exhaustive]
    Unreachable {
        /// The first such joint.
        joint: u32,
    },
    /// A joint has no offset, or one that is not finite.
    #[non_exhaustive]
    Offset {
        /// The first such joint.
        joint: u32,
    },
    /// A precision table has fewer slots than the selection.
    #[non_exhaustive]
    ShortTable {
        /// The table's slots.
        entries: usize,
        /// The selection's.
        slots: usize,
    },
}

impl fmt::Display for RigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManySlots { asked } => {
                let most = PrecisionTable::MAX_SLOTS;
                write!(f, "{asked} slots were asked for, and a character has at most {most}")
            }
            Self::Unreachable { joint } => write!(f, "no root leads to joint {joint}"),
            Self::Offset { joint } => write!(f, "joint {joint} has no finite offset"),
            Self::ShortTable { entries, slots } => {
                write!(f, "the precision table has {entries} entries for {slots} slots")
            }
        }
    }
}

impl core::error::Error for RigError {}

/// No precision could be chosen for an error bound.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PrecisionError {
    /// The finest precision misses the bound.
    #[non_exhaustive]
    TooTight {
        /// The bound that it meets.
        least: f32,
    },
    /// The bound or the reach is negative or not finite.
    NotADistance,
    /// The motion ends inside a frame.
    #[non_exhaustive]
    PartialFrame {
        /// The rotations that a frame has, one for each joint of the rig.
        joints: usize,
    },
    /// No joint is selected, or a root's bounds make no range.
    Layout(LayoutError),
}

impl PrecisionError {
    /// The cause without its figures. [`checked!`](crate::checked) shows it.
    pub const fn message(&self) -> &'static str {
        match self {
            Self::TooTight { .. } => "no precision meets the error bound",
            Self::NotADistance => "an error bound or a reach must be finite and not negative",
            Self::PartialFrame { .. } => "the motion ends inside a frame",
            Self::Layout(error) => error.message(),
        }
    }
}

impl fmt::Display for PrecisionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = self.message();
        match self {
            Self::TooTight { least } => write!(f, "{message}; the least that is met is {least}"),
            Self::NotADistance => f.write_str(message),
            Self::PartialFrame { joints } => write!(f, "{message} of {joints} rotations"),
            Self::Layout(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for PrecisionError {}
