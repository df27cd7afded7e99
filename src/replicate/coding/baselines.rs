//! Choosing baselines, for a word of slots at once.
//!
//! ```text
//!  age   1   2   3   4   5   6   7   8   9  10
//!      │ in flight │ fate known to both ends   │
//!        ?   ?   ?   ■   ■   ·   ■   ■   ■   ·      one slot's updates that arrived
//!                    b0          b1      b2
//! ```
//!
//! Slots whose updates fared alike get the same ages, and are found together.

use core::mem::take;
use core::ops::RangeInclusive;

use posewire_simd::Lanes;
use posewire_simd::delta::{CHUNK, Column, put_vector, vector, vectors};

use crate::replicate::bit_set::ones;
use crate::replicate::rows::TickRing;

/// For one word of slots and each recent tick, the slots whose update arrived.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct ArrivalSets<'a> {
    /// By place in the ring.
    pub sets: &'a [u32],
    pub ring: TickRing,
}

/// The ages of three baselines, newest first. Where there are fewer, the last repeats.
type Ages = [u32; 3];

/// A stretch is the newest baseline's age over its gap to an older one, in these fractions.
const STRETCH_ONE: u32 = 16;
/// Times a plane's number, it names that plane for all three baselines.
const SAME_PLANE: u32 = 0x01_01_01;

/// Goes through the classes of some slots: those whose baselines have the same ages.
pub(in crate::replicate) struct Classes<'a> {
    arrivals: ArrivalSets<'a>,
    oldest: u32,
    /// For each baseline, the slots that are yet to be given one, and the age to try next.
    searches: [(u32, u32); 3],
    /// The ages of the first two baselines of the slots that are being split further, and the least
    /// gap between theirs.
    ages: [u32; 3],
}

impl<'a> ArrivalSets<'a> {
    /// The classes of `slots`, by their baselines within `ages`.
    #[inline(always)]
    pub(in crate::replicate) const fn classes(
        self,
        slots: u32,
        ages: RangeInclusive<u32>,
    ) -> Classes<'a> {
        Classes {
            arrivals: self,
            oldest: *ages.end(),
            searches: [(slots, *ages.start()), (0, 0), (0, 0)],
            ages: [0; 3],
        }
    }

    /// Finds the next age up to `oldest` at which any of the search's slots has an update, and takes
    /// those out of it.
    #[inline(always)]
    pub(in crate::replicate) fn next(
        &self,
        (slots, age): &mut (u32, u32),
        oldest: u32,
    ) -> Option<(u32, u32)> {
        let mut place = self.ring.place(*age);
        while *slots != 0 && *age <= oldest {
            let arrived = self.sets.get(place).or_else(|| {
                place = self.sets.len().wrapping_sub(1);
                self.sets.last()
            })? & *slots;
            (*age, place) = (*age + 1, place.wrapping_sub(1));
            if arrived != 0 {
                *slots ^= arrived;
                return Some((arrived, *age - 1));
            }
        }
        None
    }
}

impl Classes<'_> {
    /// Once all classes are through, the slots that have no baseline.
    pub(in crate::replicate) const fn without(&self) -> u32 {
        self.searches[0].0
    }
}

impl Iterator for Classes<'_> {
    type Item = (u32, Ages);

    #[inline(always)]
    fn next(&mut self) -> Option<(u32, Ages)> {
        let Self {
            arrivals,
            searches: [firsts, seconds, thirds],
            ages: [first, second, gap],
            oldest,
        } = self;
        let oldest = *oldest;
        if seconds.0 | thirds.0 == 0 {
            let (slots, age) = arrivals.next(firsts, oldest)?;
            // A slope over a short time is mostly rounding, which a long prediction would multiply.
            (*first, *gap) = (age, (age / 2).min((oldest - age) / 3).max(1));
            *seconds = (slots, age + *gap);
        }
        if thirds.0 == 0 {
            let Some((slots, age)) = arrivals.next(seconds, oldest) else {
                return Some((take(&mut seconds.0), [*first; 3]));
            };
            (*second, *thirds) = (age, (slots, age + *gap));
        }
        let (slots, third) =
            arrivals.next(thirds, oldest).unwrap_or_else(|| (take(&mut thirds.0), *second));
        Some((slots, [*first, *second, third]))
    }
}

/// The baselines of a group's members, as the kernels take them.
pub(in crate::replicate) struct Baselines {
    pub planes: Column,
    pub stretches: Column,
}

impl Baselines {
    pub(in crate::replicate) const EMPTY: Self = Self { planes: [0; CHUNK], stretches: [0; CHUNK] };

    /// Gives `members` the baselines of those `ages`, each in the plane that `plane` names.
    #[inline(always)]
    pub(in crate::replicate) fn set<L: Lanes>(
        &mut self,
        members: u32,
        ages: Ages,
        plane: impl Fn(u32) -> usize,
    ) {
        let stretch =
            |age: u32| (STRETCH_ONE * ages[0]).checked_div(age.wrapping_sub(ages[0])).unwrap_or(0);
        let planes = plane(ages[0]) | plane(ages[1]) << 8 | plane(ages[2]) << 16;
        let (planes, stretches) =
            (L::splat_u32(planes as u32), L::splat_u32(stretch(ages[1]) | stretch(ages[2]) << 16));
        for first in vectors::<L>(if L::WIDTH == 1 {
            CHUNK - members.leading_zeros() as usize
        } else {
            CHUNK
        }) {
            let is_member = L::from_bitmask(members >> first);
            for (column, value) in [(&mut self.planes, planes), (&mut self.stretches, stretches)] {
                put_vector::<L>(
                    column,
                    first,
                    L::select_u32(is_member, value, vector::<L>(column, first)),
                );
            }
        }
    }

    /// Gives `members` one baseline: that in `plane`, or else the newest that they have.
    #[inline(never)]
    pub(in crate::replicate) fn set_alone(&mut self, members: u32, plane: Option<usize>) {
        for member in ones(members) {
            if let (Some(planes), Some(stretches)) =
                (self.planes.get_mut(member), self.stretches.get_mut(member))
            {
                (*planes, *stretches) =
                    (plane.map_or(*planes & 0xFF, |plane| plane as u32) * SAME_PLANE, 0);
            }
        }
    }
}
