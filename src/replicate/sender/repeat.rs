//! On a one-way link nothing is acknowledged, so each slot goes again in its turn.

use core::num::NonZeroU32;

use super::slots::SlotsInUse;
use super::view::{SenderViewMut, flag};
use crate::replicate::bit_set::{locate, words_in};
use crate::replicate::history::World;
use crate::replicate::link::REBOOT_TICKS;

#[derive(Debug)]
pub(super) struct Repeat {
    period: NonZeroU32,
    /// Each tick adds the number of slots, and each repeat takes the period.
    credit: u64,
    cursor: usize,
    start: Start,
}

/// The ticks after the start at which all goes again. Any of them may be lost.
const ENCORES: [u32; 4] = [REBOOT_TICKS + 3, REBOOT_TICKS + 6, REBOOT_TICKS + 9, REBOOT_TICKS + 12];

/// A receiver that knew this sender before a reboot refuses its first packets as old. So a packet
/// goes on each tick until that receiver has understood, and then all goes again.
#[derive(Clone, Copy, Debug)]
enum Start {
    Unbegun,
    At { first: u32, encores: usize },
    Over,
}

impl Repeat {
    pub(super) fn new(period: u32) -> Self {
        Self {
            period: NonZeroU32::new(period).unwrap_or(NonZeroU32::MIN),
            credit: 0,
            cursor: 0,
            start: Start::Unbegun,
        }
    }

    pub(super) const fn is_starting(&self) -> bool {
        !matches!(self.start, Start::Over)
    }

    fn is_time_for_encore(&mut self, tick: u32) -> bool {
        let (first, before) = match self.start {
            Start::Unbegun => (tick, 0),
            Start::At { first, encores } => (first, encores),
            Start::Over => return false,
        };
        // A sender that skips ticks still has each.
        let is_due = ENCORES.get(before).is_some_and(|&at| tick.wrapping_sub(first) >= at);
        let encores = before + usize::from(is_due);
        self.start =
            if encores < ENCORES.len() { Start::At { first, encores } } else { Start::Over };
        is_due
    }

    /// Makes this tick's share of the slots due. A vacant one repeats its removal.
    #[inline(never)]
    pub(super) fn take_turns(
        &mut self,
        view: &mut SenderViewMut<'_>,
        world: &World<'_>,
        in_use: &mut SlotsInUse,
        tick: u32,
    ) -> Option<()> {
        let end = in_use.occupied_end;
        self.credit += end as u64;
        if self.is_time_for_encore(tick) {
            view.marks.iter_mut().for_each(|marks| marks.owe(marks.live));
            // A receiver that took the reboot for a pause still holds what filled the other slots.
            in_use.end = view.slots.len();
            for (word, unused) in words_in(end..in_use.end) {
                view.marks.get_mut(word)?.remove(unused);
            }
        }
        while let Some(credit) = self.credit.checked_sub(self.period.get().into()) {
            self.credit = credit;
            self.cursor = if self.cursor + 1 < end { self.cursor + 1 } else { 0 };
            let (word, bit) = locate(self.cursor);
            let (marks, slot) = (view.marks.get_mut(word)?, view.slots.get(self.cursor)?);
            // A removal that has just gone is left to finish, or a short period would never free its
            // slot. And one would put off an entity that is about to spawn.
            if marks.live & bit != 0 {
                marks.owe(bit);
            } else if marks.removing & bit == 0
                && !(slot.has(flag::WANTED) && world.find(slot.id).is_some())
            {
                marks.remove(bit);
            }
        }
        Some(())
    }
}
