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

/// A receiver that knew this sender before a reboot refuses its first packets as old, so all goes
/// again once that receiver has understood.
#[derive(Clone, Copy, Debug)]
enum Start {
    Unbegun,
    At(u32),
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
        match self.start {
            Start::Unbegun => self.start = Start::At(tick),
            // With a margin, in case the very first packets are lost.
            Start::At(first) if tick.wrapping_sub(first) >= REBOOT_TICKS + REBOOT_TICKS / 2 => {
                view.marks.iter_mut().for_each(|marks| marks.owe(marks.live));
                // A receiver that took the reboot for a pause still holds what filled the other slots.
                in_use.end = view.slots.len();
                for (word, unused) in words_in(end..in_use.end) {
                    view.marks.get_mut(word)?.remove(unused);
                }
                self.start = Start::Over;
            }
            _ => {}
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
