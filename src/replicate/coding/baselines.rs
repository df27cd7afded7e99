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

use core::ops::RangeInclusive;

use posewire_simd::delta::{CHUNK, Column};

use crate::replicate::bit_set::{first_run, lowest, ones};
use crate::replicate::rows::Ring;

/// For one word of slots and each recent tick, the slots whose update arrived.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Arrivals<'a> {
    /// By place in the ring.
    pub sets: &'a [u32],
    pub ring: Ring,
}

/// The ages of three baselines, newest first. Where there are fewer, the last repeats.
pub(in crate::replicate) type Ages = [u32; 3];

impl Arrivals<'_> {
    /// Tells `found` the baselines within `ages` of each class of `slots`, and returns the slots
    /// that have none.
    #[inline]
    pub(in crate::replicate) fn baselines(
        &self,
        slots: u32,
        ages: RangeInclusive<u32>,
        mut found: impl FnMut(u32, Ages),
    ) -> u32 {
        let oldest = *ages.end();
        self.newest(slots, ages, |slots, first| {
            // A slope over a short time is mostly rounding, which a long prediction would multiply.
            let spacing = (first / 2).min((oldest - first) / 3).max(1);
            let alone = self.newest(slots, first + spacing..=oldest, |slots, second| {
                let paired = self.newest(slots, second + spacing..=oldest, |slots, third| {
                    found(slots, [first, second, third]);
                });
                if paired != 0 {
                    found(paired, [first, second, second]);
                }
            });
            if alone != 0 {
                found(alone, [first; 3]);
            }
        })
    }

    /// Tells `found` the age of each of `slots`' newest update within `ages`, and returns the slots
    /// that have none.
    #[inline(always)]
    pub(in crate::replicate) fn newest(
        &self,
        mut slots: u32,
        ages: RangeInclusive<u32>,
        mut found: impl FnMut(u32, u32),
    ) -> u32 {
        let (mut age, oldest) = ages.into_inner();
        while slots != 0 && age <= oldest {
            let arrived = self.sets.get(self.ring.place(age)).map_or(0, |set| set & slots);
            if arrived != 0 {
                found(arrived, age);
                slots &= !arrived;
            }
            age += 1;
        }
        slots
    }
}

/// The baselines of a group's members, as the kernels take them.
pub(in crate::replicate) struct Baselines {
    pub planes: Column,
    pub stretches: Column,
}

impl Baselines {
    pub(in crate::replicate) const EMPTY: Self = Self { planes: [0; CHUNK], stretches: [0; CHUNK] };

    /// Gives `members` the baselines of those `ages`, which lie in those `planes`.
    #[inline(never)]
    pub(in crate::replicate) fn set(&mut self, members: u32, ages: Ages, planes: [usize; 3]) {
        let stretch = |age: u32| (16 * ages[0]).checked_div(age.wrapping_sub(ages[0])).unwrap_or(0);
        let stretches = stretch(ages[1]) | stretch(ages[2]) << 16;
        let planes = (planes[0] | planes[1] << 8 | planes[2] << 16) as u32;
        // Mostly a whole group has one class.
        let run = first_run(members);
        for (column, value) in [(&mut self.planes, planes), (&mut self.stretches, stretches)] {
            column.get_mut(run.clone()).unwrap_or(&mut []).fill(value);
            for member in ones(members & !lowest(run.end)) {
                if let Some(entry) = column.get_mut(member) {
                    *entry = value;
                }
            }
        }
    }

    /// Gives `members` one baseline, in `plane`.
    pub(in crate::replicate) fn set_alone(&mut self, members: u32, plane: usize) {
        self.set(members, [0; 3], [plane; 3]);
    }

    /// Leaves `members` their newest baseline alone.
    pub(in crate::replicate) fn keep_newest(&mut self, members: u32) {
        for member in ones(members) {
            let plane = self.planes.get(member).map_or(0, |&planes| planes as u8);
            self.set_alone(1 << member, plane.into());
        }
    }
}
