//! The ticks of which a Sender remembers who was sent, and so can take baselines from.

use core::mem::take;
use core::ops::Range;

use posewire_simd::invariant;

use super::view::{SenderViewMut, flag, ticks_of};
use crate::replicate::bit_set::{WORD, ones, words_in};
use crate::replicate::rows::TickRing;
use crate::tick::is_after;

/// A bit for each place of the longest ring.
type RingPlaces = [u32; (u8::MAX as usize + 1) / WORD];

#[derive(Clone, Copy, Debug)]
pub(super) struct Recall {
    pub ring: TickRing,
    /// The newest tick.
    tick: u32,
    /// How many ticks are remembered, the newest among them.
    span: u32,
    /// The places of those that were planned. Of the others the History may hold nothing.
    planned: RingPlaces,
    /// The fate of a packet of this tick is unknown for good, so it and all before are forgotten.
    unreported: Option<u32>,
}

impl Recall {
    pub(super) const fn new(ticks: usize) -> Self {
        Self { ring: TickRing::new(ticks), tick: 0, span: 0, planned: [0; _], unreported: None }
    }

    /// Moves on to `tick`, and returns the age of the oldest baseline, which is at most `reach`.
    /// The fate of what was sent in the last `unknown` ticks is not known.
    pub(super) fn advance(
        &mut self,
        view: &mut SenderViewMut<'_>,
        words: usize,
        tick: u32,
        (reach, unknown): (u32, u32),
    ) -> u32 {
        let since_gap =
            self.unreported.map_or(u32::MAX, |gap| tick.wrapping_sub(gap).saturating_sub(1));
        self.unreported = self.unreported.filter(|_| since_gap < reach);
        let reach = reach.min(since_gap);
        let step = if self.span == 0 { self.ring.len() } else { tick.wrapping_sub(self.tick) };
        // By their ages before this step.
        let forgotten = (reach + 1).saturating_sub(step)..self.span;
        let (old, new, cleared) = (self.ring, self.ring.advanced(step), step.min(self.ring.len()));

        let (ticks, marks) = (view.size.ticks, view.marks.get_mut(..words).unwrap_or(&mut []));
        for age in forgotten.rev() {
            // What is still in flight counts as lost.
            let (known, mut at) =
                (if age.saturating_add(step) > unknown { u32::MAX } else { 0 }, old.place(age));
            for marks in &mut *marks {
                let Some((arrived, changed)) =
                    view.arrived.get_mut(at).zip(view.changed.get_mut(at))
                else {
                    break;
                };
                (marks.synced, at) =
                    (marks.synced & !take(changed) | take(arrived) & known, at + ticks);
            }
        }
        for age in 0..cleared {
            let (place, mut at) = (new.place(age), new.place(age));
            // Mostly its last tick has just been forgotten, which has cleared it.
            let is_clear = step <= old.len() && old.len() - step + age < self.span;
            for _ in 0..if is_clear { 0 } else { words } {
                let Some((arrived, changed)) =
                    view.arrived.get_mut(at).zip(view.changed.get_mut(at))
                else {
                    break;
                };
                (*arrived, *changed, at) = (0, 0, at + ticks);
            }
            if let Some(word) = invariant!(self.planned.get_mut(place / WORD)) {
                *word = *word & !(1 << (place % WORD)) | u32::from(age == 0) << (place % WORD);
            }
        }
        (self.ring, self.tick, self.span) =
            (new, tick, self.span.saturating_add(step).min(reach + 1));
        reach
    }

    /// The age of the oldest remembered tick that was planned.
    pub(super) fn oldest(&self) -> u32 {
        let is_planned = |place: usize| {
            self.planned.get(place / WORD).is_some_and(|word| word >> (place % WORD) & 1 != 0)
        };
        (0..self.span).rev().find(|&age| is_planned(self.ring.place(age))).unwrap_or(0)
    }

    /// Has all that a lost packet carried go again, unless it has since.
    pub(super) fn lose(
        &mut self,
        view: &mut SenderViewMut<'_>,
        tick: u32,
        slots: Range<usize>,
        is_reported: bool,
    ) -> Option<()> {
        if !is_reported && self.unreported.is_none_or(|gap| is_after(tick, gap)) {
            self.unreported = Some(tick);
        }
        let age = self.tick.wrapping_sub(tick);
        for (word, within) in words_in(slots) {
            if age < self.span {
                *view
                    .arrived
                    .get_mut(ticks_of(view.size, word))?
                    .get_mut(self.ring.place(age))? &= !within;
            }
            let marks = view.marks.get_mut(word)?;
            let last_sent = view.last_sent.get(word * WORD..)?.iter().take(WORD).rev();
            let owed = last_sent.fold(0, |owed, &sent| owed << 1 | u32::from(sent == tick))
                & within
                & (marks.live | marks.removing);
            marks.pending |= owed;
            marks.urgent |= owed;
            for bit in ones(marks.review & within) {
                let slot = view.slots.get_mut(word * WORD + bit)?;
                if slot.reminded_at == tick {
                    slot.flags &= !flag::REMINDED;
                }
            }
        }
        Some(())
    }
}
