//! A set of record types in one word.

use core::ops::{BitAnd, BitOr};

/// Some of a manifest's record types, from [`Manifest::records`](super::Manifest::records).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RecordSet(u32);

impl RecordSet {
    /// No type.
    pub const EMPTY: Self = Self(0);
    /// Every type.
    pub const ALL: Self = Self(u32::MAX);

    /// The set in which bit `i` stands for the type with index `i`.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// A bit for each type, by its index.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Both sets together: `|` for constants.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// This set less `other`.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The types with an index below `count`.
    pub(crate) const fn first(count: usize) -> Self {
        Self(!u32::MAX.unbounded_shl(count as u32))
    }
}

impl BitOr for RecordSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl BitAnd for RecordSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
