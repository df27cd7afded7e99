//! Choosing which due slots go when a budget does not hold them all.
//!
//! A lost packet is made good by its range of slots, so a tick's packets go in the order of their
//! slots, whatever the priorities. The choice is therefore made first: the slots are ranked, and
//! the longest front of the ranking that fits is found by composing it on trial.

use posewire_simd::invariant;

use super::view::SenderViewMut;
use crate::replicate::bit_set::{WORD, locate, ones};
use crate::replicate::interest::Interest;

/// Four classes for each doubling of weight times wait. Within one, slots keep their order, so
/// that those chosen make long runs.
const WEIGHTED: usize = (u32::BITS << FRACTION_BITS) as usize;
/// The bits after the highest of a priority that decide its class.
const FRACTION_BITS: u32 = 2;
/// Entities that go "always" take turns too, if even they do not fit.
const ALWAYS: usize = 16;
/// Removals go first of all: they are short, and they make room at the receiver.
const CLASSES: usize = WEIGHTED + ALWAYS + 1;
/// The search stops once no more than this part of what fits can be missing.
const TOLERANCE: usize = 32;
/// After this many guesses by proportion, it halves.
const GUESSES: u32 = 3;

/// What some updates took when they were composed on trial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cost {
    pub updates: usize,
    pub bytes: usize,
}

impl Cost {
    /// How many updates `bytes` hold at this rate.
    fn updates_in(&self, bytes: usize) -> usize {
        self.updates.saturating_mul(bytes).checked_div(self.bytes).unwrap_or(usize::MAX)
    }
}

/// The due slots that `budget` holds.
pub(super) struct Chooser<'a, 'v> {
    pub view: &'a mut SenderViewMut<'v>,
    pub words: usize,
    pub budget: usize,
    /// The longest entity might not fit it.
    pub may_be_too_large: bool,
    /// Composes what is due, and gives up once that is well over the budget.
    pub trial: &'a mut dyn FnMut(&mut SenderViewMut<'v>) -> Cost,
    /// Is told of a slot that alone takes more than the budget.
    pub too_large: &'a mut dyn FnMut(u32, usize),
}

impl Chooser<'_, '_> {
    /// Leaves due only the most urgent of the `due` slots, and returns how many. `rate` is what
    /// updates have lately cost.
    #[inline(never)]
    pub(super) fn choose(&mut self, due: usize, rate: &mut Cost) -> usize {
        if rate.updates_in(self.budget) >= due {
            *rate = (self.trial)(self.view);
            if rate.updates == due && rate.bytes <= self.budget {
                return due;
            }
        }
        invariant!(self.rank());
        // One that can never fit would hold up all behind it, so it leaves the queue. If many do, the
        // budget is just too small.
        let (mut queued, mut fits) = (due, 0);
        while queued != 0 && due - queued <= WORD {
            let fails;
            (fits, fails) = self.search(queued, rate);
            let suspects =
                if fits == 0 || self.may_be_too_large { fits..fails.min(queued) } else { 0..0 };
            let Some(oversized) = suspects.into_iter().find(|&nth| self.is_too_large(nth)) else {
                break;
            };
            let queue = invariant!(self.view.queue.get_mut(oversized..queued)).unwrap_or(&mut []);
            queue.iter_mut().rev().fold(0, |later, slot| core::mem::replace(slot, later));
            queued -= 1;
        }
        self.make_due(0, fits);
        fits
    }

    /// How many of the first `queued` fit, and a few more, which do not.
    fn search(&mut self, queued: usize, rate: &mut Cost) -> (usize, usize) {
        let (mut fits, mut fails, mut guesses) = (0, queued + 1, 0);
        while fails - fits > 1 + fits / TOLERANCE {
            let guess =
                if guesses < GUESSES { rate.updates_in(self.budget) } else { fits.midpoint(fails) };
            let count = guess.max(fits + 1 + fits / TOLERANCE).min(fails - 1);
            self.make_due(0, count);
            *rate = (self.trial)(self.view);
            *if rate.updates == count && rate.bytes <= self.budget {
                &mut fits
            } else {
                &mut fails
            } = count;
            guesses += 1;
        }
        (fits, fails)
    }

    /// Tries the `nth` of the queue alone.
    fn is_too_large(&mut self, nth: usize) -> bool {
        self.make_due(nth, 1);
        let cost = (self.trial)(self.view);
        let fits = cost.updates == 1 && cost.bytes <= self.budget;
        if !fits {
            let slot =
                self.view.queue.get(nth).and_then(|&slot| self.view.slots.get(slot as usize));
            (self.too_large)(slot.map_or(0, |slot| slot.id), cost.bytes);
        }
        !fits
    }

    fn make_due(&mut self, first: usize, count: usize) {
        self.view.due.iter_mut().take(self.words).for_each(|due| *due = 0);
        for (word, bit) in
            self.view.queue.iter().skip(first).take(count).map(|&slot| locate(slot as usize))
        {
            if let Some(due) = self.view.due.get_mut(word) {
                *due |= bit;
            }
        }
    }

    /// Puts the due slots into the queue by a counting sort.
    fn rank(&mut self) -> Option<()> {
        let SenderViewMut { due, marks, slots, queue, .. } = self.view;
        let all = || {
            due.iter()
                .take(self.words)
                .enumerate()
                .flat_map(|(word, &due)| ones(due).map(move |bit| word * WORD + bit))
        };
        let class_of = |index: usize| {
            let (slot, (word, bit)) = (slots.get(index)?, locate(index));
            Some(class(slot.weight, slot.waited, marks.get(word)?.removing & bit != 0))
        };
        let mut starts = [0u32; CLASSES];
        for index in all() {
            *starts.get_mut(class_of(index)?)? += 1;
        }
        starts.iter_mut().fold(0, |before, start| before + core::mem::replace(start, before));
        for index in all() {
            let start = starts.get_mut(class_of(index)?)?;
            *queue.get_mut(*start as usize)? = index as u32;
            *start += 1;
        }
        Some(())
    }
}

/// 0 is the most urgent.
fn class(weight: u16, waited: u16, is_removal: bool) -> usize {
    let urgency = if is_removal {
        CLASSES - 1
    } else if weight == Interest::ALWAYS {
        WEIGHTED + usize::from(waited).min(ALWAYS - 1)
    } else {
        let priority = u32::from(weight) * (u32::from(waited) + 1);
        let doublings = (priority | 1).ilog2();
        let leading = priority << (u32::BITS - 1 - doublings);
        let fraction = (leading >> (u32::BITS - 1 - FRACTION_BITS)) % (1 << FRACTION_BITS);
        ((doublings << FRACTION_BITS) + fraction) as usize
    };
    CLASSES - 1 - urgency
}
