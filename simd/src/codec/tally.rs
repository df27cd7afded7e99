//! Counts of the values that could not be sent as they were.

use core::hint::cold_path;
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
    /// The index in the batch of the first record that is counted here. A value that is quantized
    /// alone, in no batch, leaves it as it is.
    pub first_record: Option<usize>,
}

impl Tally {
    /// Nothing was replaced.
    pub const CLEAN: Self =
        Self { clamped: 0, non_finite: 0, zero_rotations: 0, first_record: None };

    /// Whether nothing was replaced.
    pub const fn is_clean(&self) -> bool {
        self.clamped | self.non_finite | self.zero_rotations == 0
    }

    /// This tally as that of a larger batch, in which its records, or its single values, start at
    /// record `first`.
    #[inline]
    #[must_use]
    pub fn starting_at(mut self, first: usize) -> Self {
        if !self.is_clean() {
            self.first_record = Some(first.saturating_add(self.first_record.unwrap_or(0)));
        }
        self
    }

    /// Counts one number of `record` that was out of bounds.
    #[doc(hidden)]
    #[inline(always)]
    pub fn count_clamped(&mut self, record: usize) {
        cold_path();
        self.clamped = self.clamped.saturating_add(1);
        self.first_record = earlier(self.first_record, record);
    }

    /// Counts one number of `record` that was not finite.
    #[doc(hidden)]
    #[inline(always)]
    pub fn count_non_finite(&mut self, record: usize) {
        cold_path();
        self.non_finite = self.non_finite.saturating_add(1);
        self.first_record = earlier(self.first_record, record);
    }
}

/// Of two parts of one batch. The counts saturate.
impl Add for Tally {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            clamped: self.clamped.saturating_add(other.clamped),
            non_finite: self.non_finite.saturating_add(other.non_finite),
            zero_rotations: self.zero_rotations.saturating_add(other.zero_rotations),
            first_record: match other.first_record {
                Some(record) => earlier(self.first_record, record),
                None => self.first_record,
            },
        }
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Which records of a batch the lanes hold.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The value is in no batch, or its record is found another way.
    Alone,
    /// A record to a lane, from this one on.
    From(usize),
    /// Every lane is a part of this record.
    Within(usize),
}

/// Adds to a tally from the lanes that count: not those that hold padding, or values that an
/// earlier block has counted. Kernels call it only on their cold paths.
pub(super) struct Counter<'a> {
    pub(super) tally: &'a mut Tally,
    /// Bit `i` is lane `i`.
    pub(super) lanes: u32,
    pub(super) place: Place,
}

impl<'a> Counter<'a> {
    #[inline(always)]
    pub(super) fn all_lanes(tally: &'a mut Tally, place: Place) -> Self {
        Self { tally, lanes: u32::MAX, place }
    }

    /// The counter whose first lane is `lane`.
    #[inline(always)]
    pub(super) fn skip(&mut self, lane: usize) -> Counter<'_> {
        let place = match self.place {
            Place::From(first) => Place::From(first.wrapping_add(lane)),
            place => place,
        };
        Counter { tally: self.tally, lanes: self.lanes >> lane, place }
    }

    /// Counts numbers that were outside their range.
    #[inline(always)]
    pub(super) fn numbers<L: Lanes>(&mut self, outside: L::Mask, finite: L::Mask) {
        self.tally.clamped = self.add::<L>(self.tally.clamped, outside & finite);
        self.tally.non_finite = self.add::<L>(self.tally.non_finite, !finite);
        self.locate::<L>(outside | !finite);
    }

    /// Counts rotations that could not be normalised.
    #[inline(always)]
    pub(super) fn rotations<L: Lanes>(&mut self, unusable: L::Mask, finite: L::Mask) {
        self.tally.zero_rotations = self.add::<L>(self.tally.zero_rotations, unusable & finite);
        self.tally.non_finite = self.add::<L>(self.tally.non_finite, !finite);
        self.locate::<L>(unusable);
    }

    #[inline(always)]
    fn add<L: Lanes>(&self, count: u32, mask: L::Mask) -> u32 {
        count.saturating_add((L::bitmask(mask) & self.lanes).count_ones())
    }

    #[inline(always)]
    fn locate<L: Lanes>(&mut self, replaced: L::Mask) {
        let record = match (self.place, L::bitmask(replaced) & self.lanes) {
            (Place::Alone, _) | (_, 0) => return,
            (Place::From(first), _) if L::WIDTH == 1 => first,
            (Place::From(first), lanes) => first.wrapping_add(lanes.trailing_zeros() as usize),
            (Place::Within(record), _) => record,
        };
        self.tally.first_record = earlier(self.tally.first_record, record);
    }
}

#[inline(always)]
fn earlier(first: Option<usize>, record: usize) -> Option<usize> {
    match first {
        Some(first) if first < record => Some(first),
        _ => Some(record),
    }
}
