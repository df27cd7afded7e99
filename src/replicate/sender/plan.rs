//! Deciding, once a tick, which slots are due.

use core::ops::Range;

use posewire_simd::delta::{is_nonzero, put_vector, vector, vectors};
use posewire_simd::{Backend, Kernel, Lanes, invariant, run_kernel};

use super::review::Reviewer;
use super::slots::SlotsInUse;
use super::view::{SenderViewMut, ticks_of};
use crate::id_table::GOLDEN;
use crate::replicate::bit_set::{WORD, ones};
use crate::replicate::history::EDIT;
use crate::replicate::rows::TickRing;

/// A pause of more ticks than this is a rest, whose end the client is told, so that it does not
/// draw the first move as a slow glide. Shorter ones are not worth the bits.
const SHORTEST_REST: u32 = 8;
/// For how many ticks after a rest the updates tell of it, in case the first is lost.
const REST_ECHOES: u32 = 3;

pub(super) struct Planner<'a> {
    pub reviewer: Reviewer<'a>,
    /// The tick that was planned before this one.
    pub previous: u32,
    /// Of the remembered ticks.
    pub ring: TickRing,
    /// The last tick's packets told the client that all it holds is current. It then sees for
    /// itself where a rest ends.
    pub just_confirmed: bool,
}

/// The outcome of planning.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TickPlan {
    pub due: usize,
    /// The entities that have changed and wait for their interval.
    pub deferred: u32,
}

impl Planner<'_> {
    pub(super) fn plan(
        &self,
        backend: Backend,
        view: &mut SenderViewMut<'_>,
        in_use: &mut SlotsInUse,
    ) -> TickPlan {
        run_kernel(backend, Planning { planner: self, view, in_use })
    }

    /// Finds the slots of a word that have changed. Returns whether any may be due.
    #[inline(always)]
    fn notice<L: Lanes>(
        &self,
        view: &mut SenderViewMut<'_>,
        in_use: &mut SlotsInUse,
        word: usize,
    ) -> Option<bool> {
        let (marks, entities, seen) =
            (view.marks.get(word)?, view.entities.get(word)?, view.seen.get_mut(word)?);
        let (revisions, count) = (
            self.reviewer.world.directory.revisions,
            if L::WIDTH == 1 { in_use.end - word * WORD } else { WORD },
        );
        let (mut now, mut any) = ([0; WORD], L::splat_u32(0));
        let run = marks.run_in(revisions);
        for first in vectors::<L>(count) {
            let revisions = match run {
                Some(run) => vector::<L>(run, first),
                None => L::look_up(revisions, vector::<L>(entities, first)),
            };
            any = any | (revisions ^ vector::<L>(seen, first));
            put_vector::<L>(&mut now, first, revisions);
        }
        if is_nonzero::<L>(any) | marks.review | marks.rested == 0 {
            return Some(marks.pending | marks.confirmed != 0);
        }

        let (before, mut touched, mut edited) = (*seen, 0, 0);
        *seen = now;
        for first in vectors::<L>(count) {
            let news = vector::<L>(&before, first) ^ vector::<L>(&now, first);
            touched |= is_nonzero::<L>(news) << first;
            edited |= is_nonzero::<L>(L::shr(news, EDIT.ilog2())) << first;
        }
        let (review, was_pending) = (marks.review | marks.live & edited, marks.pending);
        let (touched, partial) = (marks.live & touched & !review, marks.partial);
        view.marks.get_mut(word)?.pending |= touched & !partial;
        if review | touched & partial != 0 {
            self.look_closely(view, in_use, word, (review, touched & partial), &before)?;
        }
        let marks = view.marks.get(word)?;
        let mut woken =
            if self.just_confirmed { 0 } else { marks.pending & !was_pending & marks.live };
        let (changed, mut place) =
            (view.changed.get(ticks_of(view.size, word))?, self.ring.place(0));
        for _ in 0..SHORTEST_REST.min(self.ring.len() - 1) {
            place = place.checked_sub(1).unwrap_or(changed.len().wrapping_sub(1));
            woken &= !changed.get(place)?;
            if woken == 0 {
                break;
            }
        }
        if marks.rested | woken != 0 {
            self.note_rests(view, word, woken)?;
        }
        Some(true)
    }

    #[inline(never)]
    fn look_closely(
        &self,
        view: &mut SenderViewMut<'_>,
        in_use: &mut SlotsInUse,
        word: usize,
        (review, partial): (u32, u32),
        before: &[u32; WORD],
    ) -> Option<()> {
        for bit in ones(review) {
            self.reviewer.review(view, in_use, word * WORD + bit, *before.get(bit)?)?;
        }
        if review != 0 {
            let (marks, entities) = (view.marks.get_mut(word)?, view.entities.get(word)?);
            let mut runs = ones(marks.live).filter_map(|bit| {
                Some(entities.get(bit)?.wrapping_sub(bit as u32).wrapping_add(1))
            });
            marks.run = runs.next().filter(|&run| runs.all(|other| other == run)).unwrap_or(0);
        }
        // A change to a hidden record must not show, not even as an update that changes nothing.
        for bit in ones(partial) {
            let (entity, records) =
                (*view.entities.get(word)?.get(bit)?, *view.records.get(word * WORD + bit)?);
            let has_changed =
                self.reviewer
                    .any_since(entity as usize, records, *before.get(bit)?, |row| row.changed);
            view.marks.get_mut(word)?.pending |= u32::from(has_changed) << bit;
        }
        Some(())
    }

    #[inline(never)]
    fn note_rests(&self, view: &mut SenderViewMut<'_>, word: usize, woken: u32) -> Option<()> {
        let marks = view.marks.get_mut(word)?;
        for bit in ones(marks.rested) {
            let (last, sent) = (
                view.slots.get(word * WORD + bit)?.rest[1],
                *view.last_sent.get(word * WORD + bit)?,
            );
            if sent.wrapping_sub(last) as i32 >= REST_ECHOES as i32 {
                marks.rested &= !(1 << bit);
            }
        }
        for bit in ones(woken) {
            let sent = *view.last_sent.get(word * WORD + bit)?;
            if self.previous.wrapping_sub(sent) as i32 >= SHORTEST_REST as i32 {
                view.slots.get_mut(word * WORD + bit)?.rest = [sent, self.previous];
                marks.rested |= 1 << bit;
            }
        }
        Some(())
    }

    /// Those of a word's `slots` whose interval is not over.
    ///
    /// Time is cut into intervals at an offset that differs between ids, so that entities with the
    /// same interval do not all go on the same tick.
    #[inline(never)]
    fn not_yet(&self, view: &SenderViewMut<'_>, word: usize, slots: u32) -> u32 {
        let waits = |index: usize| {
            let (slot, sent) = (view.slots.get(index)?, *view.last_sent.get(index)?);
            let phase = self
                .reviewer
                .tick
                .wrapping_add(slot.id.wrapping_mul(GOLDEN) >> (u32::BITS - u8::BITS))
                .checked_rem(slot.interval.into())?;
            Some(self.reviewer.tick.wrapping_sub(sent) <= phase)
        };
        ones(slots).fold(0, |waiting, bit| {
            waiting | u32::from(invariant!(waits(word * WORD + bit)) == Some(true)) << bit
        })
    }

    #[inline(always)]
    fn decide(&self, view: &mut SenderViewMut<'_>, word: usize, plan: &mut TickPlan) -> Option<()> {
        let marks = view.marks.get(word)?;
        let wanted = marks.pending | marks.confirmed;
        let spaced = wanted & marks.spaced & !marks.urgent;
        let waiting = if spaced == 0 { 0 } else { self.not_yet(view, word, spaced) };
        // A mere confirmation that waits holds nothing back.
        plan.deferred += (waiting & marks.pending).count_ones();
        plan.due += (wanted & !waiting).count_ones() as usize;
        *view.due.get_mut(word)? = wanted & !waiting;
        *view.changed.get_mut(ticks_of(view.size, word).start + self.ring.place(0))? = wanted;
        Some(())
    }
}

/// Planning is a kernel, since it compares the revisions of all slots in vectors.
struct Planning<'a, 'p, 'v> {
    planner: &'a Planner<'p>,
    view: &'a mut SenderViewMut<'v>,
    in_use: &'a mut SlotsInUse,
}

impl Kernel for Planning<'_, '_, '_> {
    type Output = TickPlan;
    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) -> TickPlan {
        let (Self { planner, view, in_use }, mut plan) = (self, TickPlan::default());
        let (revisions, words, mut word) =
            (planner.reviewer.world.directory.revisions, in_use.words(), 0);
        view.due.iter_mut().take(words).for_each(|due| *due = 0);
        while word < words {
            if L::WIDTH > 1 {
                word += calm_words::<L>(view, revisions, word..words);
            }
            if word < words && invariant!(planner.notice::<L>(view, in_use, word)) == Some(true) {
                invariant!(planner.decide(view, word, &mut plan));
            }
            word += 1;
        }
        plan
    }
}

/// How many of `words`, from the first on, plainly have nothing to send. Most of a world is at rest.
#[inline(always)]
fn calm_words<L: Lanes>(view: &SenderViewMut<'_>, revisions: &[u32], words: Range<usize>) -> usize {
    let (Some(marks), Some(seen)) = (view.marks.get(words.clone()), view.seen.get(words)) else {
        return 0;
    };
    let mut calm = 0;
    for (marks, seen) in marks.iter().zip(seen) {
        let Some(now) = marks.run_in(revisions) else { break };
        let mut any = L::splat_u32(marks.review | marks.rested | marks.pending | marks.confirmed);
        for first in vectors::<L>(WORD) {
            any = any | (vector::<L>(now, first) ^ vector::<L>(seen, first));
        }
        if is_nonzero::<L>(any) != 0 {
            break;
        }
        calm += 1;
    }
    calm
}
