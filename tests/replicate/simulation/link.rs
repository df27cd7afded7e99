//! One direction of a network that gives each datagram its own delay and fate.

use std::ops::Range;

use rand::Rng;

use super::random::Random;
use super::scenario::Scenario;

pub(super) struct Link<T> {
    random: Random,
    scenario: Scenario,
    blackout: Range<u32>,
    /// In the order of arrival, each with the step at which it does.
    in_flight: Vec<(f64, T)>,
    pub(super) lost: u64,
    pub(super) doubled: u64,
    pub(super) damaged: u64,
}

impl<T: Clone> Link<T> {
    pub(super) fn new(scenario: &Scenario, seed: u64, blackout: Range<u32>) -> Self {
        let (random, scenario) = (Random::new(seed), scenario.clone());
        Self { random, scenario, blackout, in_flight: Vec::new(), lost: 0, doubled: 0, damaged: 0 }
    }

    pub(super) fn send(&mut self, step: u32, message: T) {
        let Scenario { loss, duplication, hz, round_trip_ms, jitter_ms, .. } = self.scenario;
        let doubled = self.random.chance(duplication);
        self.doubled += u64::from(doubled);
        for _ in 0..=u32::from(doubled) {
            if self.random.chance(loss) || self.blackout.contains(&step) {
                self.lost += 1;
            } else {
                let ms = f64::from(round_trip_ms) / 2.0
                    + f64::from(jitter_ms) * self.random.random::<f64>();
                let arrival = f64::from(step) + ms * f64::from(hz) / 1000.0;
                let place = self.in_flight.partition_point(|&(other, _)| other <= arrival);
                self.in_flight.insert(place, (arrival, message.clone()));
            }
        }
    }

    pub(super) fn receive(&mut self, step: u32) -> Vec<T> {
        let due = self.in_flight.partition_point(|&(arrival, _)| arrival <= f64::from(step));
        self.in_flight.drain(..due).map(|(_, message)| message).collect()
    }

    /// Now and then, what `bytes` have become on the way.
    pub(super) fn damage(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        self.random.chance(self.scenario.damage).then(|| {
            let (mut bytes, bit) = (bytes.to_vec(), self.random.random_range(0..8 * bytes.len()));
            bytes[bit / 8] ^= 1 << (bit % 8);
            self.damaged += 1;
            bytes
        })
    }
}
