//! One direction of a network that loses, repeats and reorders.

use std::ops::Range;

use rand::Rng;

use super::random::Random;
use super::scenario::Scenario;

pub(super) struct Link<T> {
    random: Random,
    scenario: Scenario,
    blackout: Range<u32>,
    /// With the step at which each arrives.
    in_flight: Vec<(u32, T)>,
    pub(super) lost: u64,
    pub(super) doubled: u64,
}

impl<T: Clone> Link<T> {
    pub(super) fn new(scenario: &Scenario, seed: u64, blackout: Range<u32>) -> Self {
        let random = Random::new(seed);
        Self {
            random,
            scenario: scenario.clone(),
            blackout,
            in_flight: Vec::new(),
            lost: 0,
            doubled: 0,
        }
    }

    pub(super) fn send(&mut self, step: u32, message: T) {
        let Scenario { loss, duplication, delay, jitter, .. } = self.scenario;
        let doubled = self.random.chance(duplication);
        self.doubled += u64::from(doubled);
        for _ in 0..=u32::from(doubled) {
            if self.random.chance(loss) || self.blackout.contains(&step) {
                self.lost += 1;
            } else {
                let arrival = step + delay + self.random.random_range(0..=jitter);
                // With jitter, those that arrive in the same step are reordered too.
                let last = self.in_flight.len();
                let place = if jitter > 0 { self.random.random_range(0..=last) } else { last };
                self.in_flight.insert(place, (arrival, message.clone()));
            }
        }
    }

    pub(super) fn receive(&mut self, step: u32) -> Vec<T> {
        let due = self.in_flight.extract_if(.., |(arrival, _)| *arrival <= step);
        due.map(|(_, message)| message).collect()
    }
}
