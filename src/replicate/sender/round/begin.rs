//! Beginning a tick: what is due, and how much of that the budget holds.

use posewire_simd::invariant;

use super::{Write, composer};
use crate::replicate::bit_set::{WORD, ones};
use crate::replicate::error::SendError;
use crate::replicate::link::{Link, PacketHeader};
use crate::replicate::sender::budget::{Chooser, Cost};
use crate::replicate::sender::compose::Order;
use crate::replicate::sender::fit::fit;
use crate::replicate::sender::plan::Planner;
use crate::replicate::sender::repeat::Repeat;
use crate::replicate::sender::review::Reviewer;
use crate::replicate::sender::state::Round;
use crate::replicate::sender::view::SenderViewMut;

/// While something is unacknowledged, a silence of this many ticks is broken by a bare header.
/// Its acknowledgement shows whether the last packet before it was lost.
const PROBE_TICKS: u32 = 5;
/// For this many ticks after a loss, a client is taken to be missing confirmations.
const LOSSY_TICKS: u32 = 64;
/// After more ticks than this, a receiver might take a packet for one before its newest.
const LONGEST_SILENCE: u32 = i32::MAX as u32 - (1 << 12);

impl Write<'_, '_> {
    pub(super) fn begin(&mut self, buffer: &mut [u8]) -> Round {
        if self
            .state
            .last_packet
            .is_some_and(|(last, _)| self.tick.wrapping_sub(last) > LONGEST_SILENCE)
        {
            self.state.start(self.view, self.state.outbox.epoch.saturating_add(1));
        }
        let mut previous = self.state.round.take();
        // If the last tick was cut short, those that it left out come first.
        let resume = previous
            .as_ref()
            .filter(|round| round.due != 0 || round.was_cut_short)
            .map_or(0, |round| round.slots.start);
        if let Some(previous) = &mut previous {
            self.give_up(previous);
        }
        let (tick, state, view) = (self.tick, &mut *self.state, &mut *self.view);
        let age = state.outbox.horizon(view.window).map_or(0, |oldest| tick.wrapping_sub(oldest));
        if state.in_use.has_waiting_ids && age != 0 {
            invariant!(state.in_use.move_reused_ids(view, self.world));
        }
        let mut reach = state.terms.reach.min(self.world.ring.len() - 1);
        if let Some(repeat) = &mut state.repeat {
            invariant!(repeat.take_turns(view, self.world, &mut state.in_use, tick));
            reach = 0;
        }
        let end = state.in_use.end;
        let reach = state.recall.advance(view, state.in_use.words(), tick, (reach, age));
        state.last_loss = state.last_loss.filter(|&loss| tick.wrapping_sub(loss) < LOSSY_TICKS);
        let planner = Planner {
            reviewer: Reviewer {
                world: self.world,
                tick,
                age,
                client: state.client,
                private: state.private,
            },
            previous: previous.as_ref().map_or(tick, |round| round.tick),
            ring: state.recall.ring,
            just_confirmed: previous.is_some_and(|round| round.is_confirmed)
                && state.last_loss.is_none(),
        };
        let plan = planner.plan(self.backend, view, &mut state.in_use);
        state.counters.deferred += u64::from(plan.deferred);

        let (silence, had_updates) = state
            .last_packet
            .map_or((u32::MAX, false), |(last, any)| (tick.wrapping_sub(last), any));
        let is_unsure = state.link != Link::OneWay && !state.outbox.is_closed();
        let resume = if resume < end { resume } else { 0 };
        let mut round = Round {
            tick,
            age: age.min(PacketHeader::OLDEST),
            reach,
            counted_from: state.outbox.begin(tick),
            slots: resume..end,
            then_up_to: resume,
            planned: plan.due,
            due: plan.due,
            budget_left: state
                .interrupted
                .take()
                .filter(|&(at, _)| at == tick)
                .map_or(state.budget, |(_, left)| left),
            is_silent: true,
            must_speak: is_unsure && (had_updates || silence >= PROBE_TICKS)
                || state.heartbeat != 0 && silence >= state.heartbeat
                || state.last_packet.is_none()
                || state.repeat.as_ref().is_some_and(Repeat::is_starting)
                || state.outbox.must_probe,
            holds_back: plan.deferred != 0,
            was_cut_short: false,
            is_confirmed: false,
            is_settled: !is_unsure
                && !state.outbox.must_probe
                && plan.due == 0
                && plan.deferred == 0,
            pieces: 0..0,
            piece_number: 0,
            deferred_error: None,
        };
        if round.due.saturating_mul(view.size.pieces.most_bytes()) > round.budget_left {
            self.keep_to_budget(&mut round, buffer);
        }
        round
    }

    /// Leaves due only what the budget holds.
    #[inline(never)]
    fn keep_to_budget(&mut self, round: &mut Round, buffer: &mut [u8]) {
        (round.slots, round.then_up_to) = (0..self.state.in_use.end, 0);
        let mut rate = self.state.rate;
        let (composer, budget, end) = (
            composer(self.state, (self.backend, self.world), round, buffer.len()),
            round.budget_left,
            round.slots.end,
        );
        let mut trial = |view: &mut SenderViewMut<'_>| {
            let (mut cost, mut composer) = (Cost { updates: 0, bytes: 0 }, composer);
            let mut order = Order { slots: 0..end, most: usize::MAX, to_complete: None };
            while cost.bytes <= budget
                && let Some((packet, bytes)) = fit(&composer, view, &order, buffer)
                    .ok()
                    .filter(|(packet, _)| packet.updates != 0)
            {
                (cost.updates, cost.bytes, order.slots.start) =
                    (cost.updates + packet.updates, cost.bytes + bytes, packet.slots.end);
                composer.header = composer.header.next();
            }
            cost
        };
        // Only the whole budget can show an entity too large.
        let (is_whole, mut deferred_error) = (budget == self.state.budget, None);
        let mut too_large = |id, needed| {
            deferred_error = deferred_error
                .or((is_whole && needed > budget)
                    .then_some(SendError::BudgetTooSmall { id, needed }))
        };
        let words = self.state.in_use.words();
        let may_be_too_large = budget < self.view.size.pieces.most_bytes();
        let mut chooser = Chooser {
            view: self.view,
            words,
            budget,
            may_be_too_large,
            trial: &mut trial,
            too_large: &mut too_large,
        };
        let chosen = chooser.choose(round.due, &mut rate);
        (self.state.rate, round.deferred_error) = (rate, deferred_error);
        if chosen == round.due {
            return;
        }
        self.state.counters.held_back += (round.due - chosen) as u64;
        (round.due, round.holds_back) = (chosen, true);
        for (word, (marks, due)) in
            self.view.marks.iter_mut().zip(&*self.view.due).enumerate().take(words)
        {
            let waiting = (marks.pending | marks.confirmed)
                & !due
                & (marks.urgent | marks.waiting | !marks.spaced);
            marks.waiting |= waiting;
            for bit in ones(waiting) {
                if let Some(slot) = self.view.slots.get_mut(word * WORD + bit) {
                    slot.waited = slot.waited.saturating_add(1);
                }
            }
        }
    }
}
