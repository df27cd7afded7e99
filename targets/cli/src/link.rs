//! A seeded network on a clock of ticks.

use std::collections::{BTreeMap, VecDeque};

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// The most ticks by which a reordered or duplicated datagram is late.
pub(crate) const LONGEST_DETOUR: u32 = 3;

/// The chance of each mishap, from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Faults {
    pub(crate) loss: f64,
    pub(crate) reorder: f64,
    pub(crate) duplicate: f64,
}

/// One direction of a link.
pub(crate) struct Link<T> {
    faults: Faults,
    delay: u32,
    random: Xoshiro256PlusPlus,
    by_arrival: BTreeMap<u32, VecDeque<T>>,
}

impl<T: Clone> Link<T> {
    /// Datagrams take `delay` ticks when nothing happens to them.
    pub(crate) fn new(faults: Faults, delay: u32, seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { faults, delay, random, by_arrival: BTreeMap::new() }
    }

    /// Returns whether the datagram is going to arrive.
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
            self.by_arrival.entry(again).or_default().push_back(datagram.clone());
        }
        self.by_arrival.entry(due).or_default().push_back(datagram);
        true
    }

    /// The next datagram that has arrived by `tick`.
    pub(crate) fn receive(&mut self, tick: u32) -> Option<T> {
        let mut due = self.by_arrival.first_entry().filter(|due| *due.key() <= tick)?;
        let datagram = due.get_mut().pop_front();
        if due.get().is_empty() {
            due.remove();
        }
        datagram
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_arrival.is_empty()
    }

    fn happens(&mut self, chance: f64) -> bool {
        f64::from(self.random.next_u32()) < chance * 2_f64.powi(32)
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
            arrivals.extend(std::iter::from_fn(|| link.receive(tick)).map(|n| (n, tick - n)));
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
}
