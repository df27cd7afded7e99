//! A seeded network, in which each datagram has its own delay and its own fate.

use std::collections::BTreeMap;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// The most ticks by which a reordered or duplicated datagram is late.
const LONGEST_DETOUR: u32 = 3;

/// How many values a `u32` has.
const U32_VALUES: f64 = (1_u64 << u32::BITS) as f64;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Faults {
    /// The chance of each mishap, from 0 to 1.
    pub(crate) loss: f64,
    pub(crate) reorder: f64,
    pub(crate) duplicate: f64,
    /// Each datagram is late by anything up to this many ticks.
    pub(crate) jitter: f64,
}

/// A tick, and how far into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Instant {
    pub(crate) tick: u32,
    fraction: u32,
}

impl Instant {
    pub(crate) fn start_of(tick: u32) -> Self {
        Self { tick, fraction: 0 }
    }

    pub(crate) fn end_of(tick: u32) -> Self {
        Self { tick, fraction: u32::MAX }
    }

    pub(crate) fn in_ticks(self) -> f64 {
        f64::from(self.tick) + f64::from(self.fraction) / U32_VALUES
    }
}

/// One direction of a link.
pub(crate) struct Link<T> {
    faults: Faults,
    delay: u32,
    random: Xoshiro256PlusPlus,
    /// Those that are due at one instant keep the order in which they set out.
    by_arrival: BTreeMap<(Instant, u64), T>,
    departures: u64,
}

impl<T: Clone> Link<T> {
    /// Datagrams take `delay` ticks when nothing happens to them.
    pub(crate) fn new(faults: Faults, delay: u32, seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { faults, delay, random, by_arrival: BTreeMap::new(), departures: 0 }
    }

    /// Sends at the start of `tick`. Returns whether the datagram is going to arrive.
    pub(crate) fn send(&mut self, tick: u32, datagram: T) -> bool {
        if self.happens(self.faults.loss) {
            return false;
        }
        let mut due = tick + self.delay;
        if self.happens(self.faults.reorder) {
            due += 1 + self.random.next_u32() % LONGEST_DETOUR;
        }
        if self.happens(self.faults.duplicate) {
            let again = tick + self.delay + self.random.next_u32() % (LONGEST_DETOUR + 1);
            self.depart(again, datagram.clone());
        }
        self.depart(due, datagram);
        true
    }

    /// The next datagram that has arrived by `now`, and when it did.
    pub(crate) fn receive(&mut self, now: Instant) -> Option<(Instant, T)> {
        let due = self.by_arrival.first_entry().filter(|due| due.key().0 <= now)?;
        Some((due.key().0, due.remove()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_arrival.is_empty()
    }

    fn depart(&mut self, due: u32, datagram: T) {
        let late = if self.faults.jitter > 0.0 { self.faults.jitter * self.share() } else { 0.0 };
        let arrival =
            Instant { tick: due + late as u32, fraction: (late.fract() * U32_VALUES) as u32 };
        self.by_arrival.insert((arrival, self.departures), datagram);
        self.departures += 1;
    }

    /// From 0 up to 1.
    fn share(&mut self) -> f64 {
        f64::from(self.random.next_u32()) / U32_VALUES
    }

    fn happens(&mut self, chance: f64) -> bool {
        self.share() < chance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends each tick's number for 10,000 ticks, and gives what came with how long it took.
    fn arrivals(faults: Faults) -> Vec<(u32, u32)> {
        let mut link = Link::new(faults, 4, 1);
        let mut arrivals = Vec::new();
        for tick in 0..10_010 {
            if tick < 10_000 {
                link.send(tick, tick);
            }
            let arrived = std::iter::from_fn(|| link.receive(Instant::end_of(tick)));
            arrivals.extend(arrived.map(|(_, n)| (n, tick - n)));
        }
        assert!(link.is_empty());
        arrivals
    }

    #[test]
    fn a_clean_link_only_delays() {
        assert!(arrivals(Faults::default()).into_iter().eq((0..10_000).map(|n| (n, 4))));
    }

    #[test]
    fn faults_come_as_often_as_asked() {
        let none = Faults::default();
        assert!(arrivals(Faults { loss: 1.0, ..none }).is_empty());
        assert!(arrivals(Faults { loss: 0.3, ..none }).len().abs_diff(7000) < 200);
        assert!(arrivals(Faults { duplicate: 0.2, ..none }).len().abs_diff(12_000) < 200);
        let reordered = arrivals(Faults { reorder: 0.1, ..none });
        assert!(reordered.iter().filter(|(_, took)| *took > 4).count().abs_diff(1000) < 100);
        assert!(!reordered.is_sorted());
    }

    #[test]
    fn jitter_shuffles_the_datagrams_of_one_tick() {
        let mut link = Link::new(Faults { jitter: 1.25, ..Faults::default() }, 0, 1);
        (0..1000).for_each(|number| assert!(link.send(7, number)));
        let (times, numbers): (Vec<_>, Vec<_>) =
            std::iter::from_fn(|| link.receive(Instant::end_of(7))).unzip();
        assert!(times.is_sorted() && !numbers.is_sorted() && numbers.len().abs_diff(800) < 50);
        let rest = std::iter::from_fn(|| link.receive(Instant::end_of(8)));
        assert_eq!(rest.filter(|(at, _)| at.in_ticks() < 8.25).count(), 1000 - numbers.len());
    }
}
