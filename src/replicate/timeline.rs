//! A set of recent ticks in four words.

use bytemuck::{Pod, Zeroable};

use super::parts::Long;
use crate::tick::ticks_after;

/// The ticks at which something happened: all of the 64 up to the latest, and the newest before
/// those. So the value that a thing had through a long rest can still be found after it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Timeline {
    latest: u32,
    /// Bit `i` stands for the tick `latest - i`.
    recent: Long,
    /// How long before `latest` the newest tick that has left `recent` lies; 0 if none.
    spilled: u32,
}

impl Timeline {
    pub(super) const EMPTY: Self = Self { latest: 0, recent: Long::new(0), spilled: 0 };

    /// The tick that was inserted last, even if it has been removed.
    #[inline(always)]
    pub(super) const fn latest(&self) -> u32 {
        self.latest
    }

    #[inline(always)]
    pub(super) const fn is_empty(&self) -> bool {
        self.bits() == 0 && self.spilled == 0
    }

    /// The same ticks, counted back from the later tick `now`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn seen_from(self, now: u32) -> Self {
        let (by, bits) = (now.wrapping_sub(self.latest), self.bits());
        let leaving = bits.unbounded_shr(u64::BITS.saturating_sub(by));
        let spilled = match (leaving, self.spilled) {
            (0, 0) => 0,
            (0, spilled) => spilled.saturating_add(by),
            _ if by < u64::BITS => u64::BITS + leaving.trailing_zeros(),
            _ => by.saturating_add(leaving.trailing_zeros()),
        };
        Self { latest: now, recent: Long::new(bits.unbounded_shl(by)), spilled }
    }

    /// Adds a tick that is no earlier than the latest.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn insert(&mut self, tick: u32) {
        *self = self.seen_from(tick);
        self.recent = Long::new(self.bits() | 1);
    }

    pub(super) const fn remove(&mut self, tick: u32) {
        let age = self.latest.wrapping_sub(tick);
        self.recent = Long::new(self.bits() & !1u64.unbounded_shl(age));
        if self.spilled == age {
            self.spilled = 0;
        }
    }

    /// How many ticks lie after `tick`; `None` if some of them have been forgotten.
    #[inline(always)]
    pub(super) const fn count_after(&self, tick: u32) -> Option<u32> {
        let age = ticks_after(self.latest, tick);
        if age < u64::BITS as i32 {
            let age = if age > 0 { age } else { 0 };
            Some((self.bits() & !(u64::MAX << age)).count_ones())
        } else if self.spilled == 0 || age as u32 <= self.spilled {
            Some(self.bits().count_ones())
        } else {
            None
        }
    }

    /// The ticks among the 64 up to the later tick `now`.
    #[inline(always)]
    pub(super) const fn recent_at(&self, now: u32) -> Recent {
        Recent(self.bits().unbounded_shl(now.wrapping_sub(self.latest)))
    }

    /// A shorter [`insert`](Self::insert), which does not note what leaves. A tick that will never
    /// be removed must stay within the 64, so that it is the one noted when it leaves in its turn.
    #[inline(always)]
    pub(super) const fn insert_beside(&mut self, tick: u32) {
        let recent = self.bits().wrapping_shl(tick.wrapping_sub(self.latest));
        (self.latest, self.recent) = (tick, Long::new(recent | 1));
    }

    /// As [`Recent::split`], but the newest of the older ticks may be up to an era old.
    #[inline(always)]
    pub(super) const fn split(&self, age: u32) -> (u32, [u32; 3]) {
        match Recent(self.bits()).split(age) {
            (newer, [0, ..]) if self.spilled > age && self.spilled < ERA => {
                (newer, [self.spilled, 0, 0])
            }
            split => split,
        }
    }

    /// Moves the latest tick up to `floor` if it is older, so that it stays comparable.
    pub(super) const fn raise_to(&mut self, floor: u32, now: u32) {
        if raised(self.latest, floor, now) != self.latest {
            *self = Self { latest: floor, recent: Long::new(1), spilled: 0 };
        }
    }

    #[inline(always)]
    const fn bits(&self) -> u64 {
        self.recent.get()
    }
}

/// Some of the 64 ticks up to a present one. Bit `i` stands for the tick of age `i`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Recent(u64);

impl Recent {
    /// How many are younger than `age`, which is under 64.
    #[inline(always)]
    pub(super) const fn count_under(self, age: u32) -> u32 {
        (self.0 & !u64::MAX.wrapping_shl(age)).count_ones()
    }

    /// How many are no older than `age`, and the ages of the newest three of the rest, with 0 in
    /// place of those that there are not.
    #[inline(always)]
    pub(super) const fn split(self, age: u32) -> (u32, [u32; 3]) {
        let first = self.0 & (!1u64).unbounded_shl(age);
        let second = first & first.wrapping_sub(1);
        let third = second & second.wrapping_sub(1);
        let ages = [first.trailing_zeros(), second.trailing_zeros(), third.trailing_zeros()];
        ((self.0 ^ first).count_ones(), [ages[0] % 64, ages[1] % 64, ages[2] % 64])
    }
}

/// The part of a [`Recent`] that a split depended on. Neighbouring entities mostly share it, and
/// with it all that follows from the split.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    ticks: u64,
    reach: u64,
}

impl Pattern {
    /// It matches nothing.
    pub(super) const NONE: Self = Self { ticks: 1, reach: 0 };

    /// Of the split of `recent` that gave these ages.
    #[inline(always)]
    pub(super) const fn new(recent: Recent, [_, _, oldest]: [u32; 3]) -> Self {
        let reach = if oldest == 0 { u64::MAX } else { !(!1u64).wrapping_shl(oldest) };
        Self { ticks: recent.0 & reach, reach }
    }

    #[inline(always)]
    pub(super) const fn matches(&self, recent: Recent) -> bool {
        recent.0 & self.reach == self.ticks
    }
}

/// Three of something for `count` baselines: the last of those stands in for the others.
#[inline(always)]
pub(super) const fn padded([newest, second, oldest]: [u32; 3], count: u32) -> [u32; 3] {
    match count {
        1 => [newest; 3],
        2 => [newest, second, second],
        _ => [newest, second, oldest],
    }
}

/// Two ticks compare only while they are under 2³¹ apart. So time is cut into eras, and whoever
/// enters a new one deals with the ticks from before the last.
const ERA: u32 = 1 << 29;

/// The oldest tick to keep, if the step from `previous` to `now` enters a new era.
pub(super) const fn era_floor(previous: u32, now: u32) -> Option<u32> {
    if previous / ERA == now / ERA { None } else { Some((now / ERA * ERA).wrapping_sub(ERA)) }
}

/// The later of `tick` and `floor`, both of which are before `now`.
pub(super) const fn raised(tick: u32, floor: u32, now: u32) -> u32 {
    if now.wrapping_sub(tick) > now.wrapping_sub(floor) { floor } else { tick }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::vec::Vec;

    use rand::{Rng, SeedableRng, rngs::SmallRng};

    use super::*;

    #[test]
    fn agrees_with_a_list_of_ticks() {
        let mut random = SmallRng::seed_from_u64(2);
        let (mut timeline, mut ticks, mut now) = (Timeline::EMPTY, Vec::new(), u32::MAX - 9_000);
        for _ in 0..2_000 {
            now =
                now.wrapping_add([1, 1, 1, 2, 5, 62, 63, 64, 65, 200][random.random_range(0..10)]);
            timeline.insert(now);
            ticks.insert(0, now);
            let ages = || ticks.iter().map(|&tick| now.wrapping_sub(tick));
            let spilled = ages().find(|&age| age >= 64);

            let age = random.random_range(0..150);
            let tick = now.wrapping_sub(age);
            let later = ages().filter(|&other| other < age).count();
            let known = spilled.is_none_or(|spilled| spilled >= age);
            assert_eq!(timeline.count_after(tick), known.then_some(later as u32));

            let mut older: Vec<u32> = ages().filter(|&other| other > age && other < 64).collect();
            if older.is_empty() {
                older.extend(spilled.filter(|&spilled| spilled > age));
            }
            older.resize(3, 0);
            let recent = ages().filter(|&other| other <= age.min(63)).count() as u32;
            assert_eq!(timeline.split(age), (recent, [older[0], older[1], older[2]]));
        }
    }
}
