//! Turning a Sender's counters into its budget.

use super::congestion::{Congestion, Interval};
use super::meter::Meter;
use crate::Storage;
use crate::netcode::game::Game;
use crate::netcode::time::{MILLISECOND, Micros, SECOND, from_seconds, seconds};
use crate::replicate::{Sender, SenderCounters};

pub(super) const SHORTEST_REVIEW: Micros = 100 * MILLISECOND;
/// The bytes of a packet's header and a player's transform, or more.
const PLAYER_BYTES: usize = 32;

#[derive(Debug)]
#[repr(C)]
pub(super) struct Pacer {
    /// In bytes a tick.
    budget: usize,
    /// What may still be spent. Up to `most_saved` is carried over, so that in time there is room for
    /// an entity that is larger than a tick's budget.
    credit: usize,
    most_saved: usize,
    /// When the present interval began, and the Sender's counters then.
    since: Micros,
    before: SenderCounters,
    /// Until when entities count as kept waiting by the budget.
    holds_back_until: Micros,
    congestion: Congestion,
}

impl Pacer {
    pub(super) fn new(game: &Game, before: SenderCounters, now: Micros) -> Self {
        Self {
            congestion: Congestion::new(game.bytes_per_second),
            since: now,
            before,
            holds_back_until: 0,
            budget: 0,
            credit: 0,
            // Deltas of noise, and pieces' headers, may double the size of the largest.
            most_saved: 2 * game.records.layouts().fold(PLAYER_BYTES, |sum, it| sum + it.bytes()),
        }
    }

    pub(super) const fn is_holding_back(&self, now: Micros) -> bool {
        now < self.holds_back_until
    }

    /// The bytes that the next tick may take.
    #[inline]
    pub(super) fn begin_tick(&mut self) -> usize {
        self.credit = self.credit.min(self.most_saved).saturating_add(self.budget);
        self.credit
    }

    #[inline]
    pub(super) const fn spend(&mut self, bytes: usize) {
        self.credit = self.credit.saturating_sub(bytes);
    }

    pub(super) fn review(
        &mut self,
        sender: &Sender<impl Storage>,
        meter: &mut Meter,
        game: &Game,
        now: Micros,
    ) {
        let (elapsed, tick) = (now.saturating_sub(self.since), game.tick_seconds());
        if elapsed >= from_seconds(meter.measures.round_trip).max(SHORTEST_REVIEW) {
            let (after, before) = (sender.counters(), &self.before);
            let gain = |after: u64, before: u64| after.wrapping_sub(before) as u32 as f32;
            let sent = gain(after.packets, before.packets);
            let arrived = gain(after.packets_arrived, before.packets_arrived);
            let interval = Interval {
                seconds: seconds(elapsed),
                bytes: gain(after.bytes, before.bytes),
                sent,
                // Nothing tells of arrivals on a lossless link, which delivers all in time.
                arrived: if game.is_lossless { sent } else { arrived },
                lost: gain(after.packets_lost, before.packets_lost),
                least_round_trip: meter.take_least(),
            };
            if after.held_back != before.held_back {
                self.holds_back_until = now + 2 * SECOND;
            }
            meter.settle(interval.arrived, interval.lost);
            self.congestion.review(interval, tick);
            (self.since, self.before) = (now, after);
        }
        // The player goes first, so a budget that it could fill would stop the rest of the world.
        let least = 2 * (PLAYER_BYTES + game.predicted.map_or(0, |layout| layout.bytes()));
        self.budget = ((self.congestion.rate() * tick) as u32 as usize).max(least);
    }
}
