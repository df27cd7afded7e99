//! One direction of a network, on a virtual clock. Each datagram has its own delay and fate.

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

pub(crate) struct Link {
    /// The mean delay, and the most that one datagram's differs from it either way.
    pub delay: Duration,
    pub jitter: Duration,
    /// The shares of datagrams that never come, and that come twice.
    pub loss: f64,
    pub repeats: f64,
    random: SmallRng,
    /// In the order of their arrival.
    in_flight: Vec<(Duration, Vec<u8>)>,
}

impl Link {
    pub(crate) fn new(delay: Duration, jitter: Duration, loss: f64, seed: u64) -> Self {
        Self {
            delay,
            jitter,
            loss,
            repeats: loss / 2.0,
            random: SmallRng::seed_from_u64(seed),
            in_flight: Vec::new(),
        }
    }

    pub(crate) fn send(&mut self, now: Duration, datagram: &[u8]) {
        for _ in 0..1 + u32::from(self.random.random_bool(self.repeats)) {
            let spread = self.jitter.mul_f64(self.random.random_range(0.0..2.0));
            let due = now + (self.delay + spread).saturating_sub(self.jitter);
            if !self.random.random_bool(self.loss) {
                let place = self.in_flight.partition_point(|(other, _)| *other <= due);
                self.in_flight.insert(place, (due, datagram.to_vec()));
            }
        }
    }

    pub(crate) fn deliver(&mut self, now: Duration) -> impl Iterator<Item = Vec<u8>> {
        let count = self.in_flight.partition_point(|(due, _)| *due <= now);
        self.in_flight.drain(..count).map(|(_, datagram)| datagram)
    }
}
