//! The bytes of each tick that had a packet.

use serde::Serialize;

/// Three lists, with an item for each such tick.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Timeline {
    /// The ticks since the one before, or for the first since tick 0.
    steps: Vec<u32>,
    delivered: Vec<u64>,
    lost: Vec<u64>,
    /// The first of the ticks with the most bytes.
    pub(super) busiest: u32,
    #[serde(skip)]
    pub(super) peak: u64,
    #[serde(skip)]
    latest: u32,
}

impl Timeline {
    /// Counts a packet. Ticks never fall from one call to the next.
    pub(crate) fn add(&mut self, tick: u32, bytes: u64, is_lost: bool) {
        if self.steps.is_empty() || tick != self.latest {
            self.steps.push(tick - std::mem::replace(&mut self.latest, tick));
            self.delivered.push(0);
            self.lost.push(0);
        }
        let last = self.steps.len() - 1;
        (if is_lost { &mut self.lost } else { &mut self.delivered })[last] += bytes;
        let of_tick = self.delivered[last] + self.lost[last];
        if of_tick > self.peak {
            (self.peak, self.busiest) = (of_tick, tick);
        }
    }
}
