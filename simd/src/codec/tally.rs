//! Counts of the values that could not be sent as they were.

use core::ops::{Add, AddAssign};

use crate::lanes::Lanes;

/// The values that quantizing had to replace. A value that is not counted here comes back within
/// its stated error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Tally {
    /// Numbers further outside their range than half a step, which were sent as its nearer end.
    pub clamped: u32,
    /// Numbers that were NaN or infinite, and rotations whose squared length was.
    pub non_finite: u32,
    /// Rotations shorter than 10⁻⁶, which were sent as the identity.
    pub zero_rotations: u32,
}

impl Tally {
    /// Nothing was replaced.
    pub const CLEAN: Self = Self { clamped: 0, non_finite: 0, zero_rotations: 0 };

    /// Whether nothing was replaced.
    pub const fn is_clean(&self) -> bool {
        self.clamped | self.non_finite | self.zero_rotations == 0
    }
}

/// The counts saturate.
impl Add for Tally {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            clamped: self.clamped.saturating_add(other.clamped),
            non_finite: self.non_finite.saturating_add(other.non_finite),
            zero_rotations: self.zero_rotations.saturating_add(other.zero_rotations),
        }
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Adds to a tally from the lanes that count: not those that hold padding, or values that an
/// earlier block has counted.
pub(super) struct Counter<'a> {
    pub(super) tally: &'a mut Tally,
    /// Bit `i` is lane `i`.
    pub(super) lanes: u32,
}

impl<'a> Counter<'a> {
    #[inline(always)]
    pub(super) fn all_lanes(tally: &'a mut Tally) -> Self {
        Self { tally, lanes: u32::MAX }
    }

    /// Counts numbers that were outside their range.
    #[inline(always)]
    pub(super) fn numbers<L: Lanes>(&mut self, outside: L::Mask, finite: L::Mask) {
        self.tally.clamped = self.add::<L>(self.tally.clamped, outside & finite);
        self.tally.non_finite = self.add::<L>(self.tally.non_finite, !finite);
    }

    /// Counts rotations that could not be normalised.
    #[inline(always)]
    pub(super) fn rotations<L: Lanes>(&mut self, unusable: L::Mask, finite: L::Mask) {
        self.tally.zero_rotations = self.add::<L>(self.tally.zero_rotations, unusable & finite);
        self.tally.non_finite = self.add::<L>(self.tally.non_finite, !finite);
    }

    #[inline(always)]
    fn add<L: Lanes>(&self, count: u32, mask: L::Mask) -> u32 {
        count.saturating_add((L::bitmask(mask) & self.lanes).count_ones())
    }
}
