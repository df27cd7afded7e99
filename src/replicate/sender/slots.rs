//! Giving each id of the interest a slot.

use super::view::{SenderSlot, SenderViewMut, flag};
use crate::id_table;
use crate::replicate::bit_set::words_of;
use crate::replicate::error::SendError;
use crate::replicate::interest::Interest;

/// Which slots are in use.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SlotsInUse {
    /// No slot from here on has been used.
    pub end: usize,
    /// No slot before this is vacant. The lowest is always taken, which keeps runs long.
    first_vacant: usize,
}

impl SlotsInUse {
    pub(super) const fn words(&self) -> usize {
        words_of(self.end)
    }

    pub(super) fn set_interest(
        &mut self,
        view: &mut SenderViewMut<'_>,
        interests: impl Iterator<Item = Interest>,
    ) -> Result<(), SendError> {
        let (mut outcome, mut guess) = (Ok(()), 0);
        for interest in interests {
            match self.list(view, &interest, guess, flag::LISTED) {
                Ok(index) => guess = index + 1,
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        for index in 0..self.end {
            let Some(slot) = view.slots.get_mut(index) else { break };
            let is_dropped = slot.flags & (flag::WANTED | flag::LISTED) == flag::WANTED;
            slot.flags &= !if is_dropped { flag::WANTED } else { flag::LISTED };
            if is_dropped {
                view.review(index);
            }
        }
        outcome
    }

    pub(super) fn add_interest(
        &mut self,
        view: &mut SenderViewMut<'_>,
        interest: &Interest,
    ) -> Result<(), SendError> {
        self.list(view, interest, 0, flag::WANTED).map(|_| ())
    }

    /// Takes in one entry, and returns its slot, which is often `guess`. A slot with the flag
    /// `listed` has an entry already, which this one is merged with.
    #[inline]
    fn list(
        &mut self,
        view: &mut SenderViewMut<'_>,
        interest: &Interest,
        guess: usize,
        listed: u16,
    ) -> Result<usize, SendError> {
        let (id, full) = (interest.id, SendError::InterestFull { id: interest.id });
        let index = match view.slots.get(guess) {
            _ if id == 0 => return Err(SendError::ZeroId),
            Some(slot) if slot.id == id => guess,
            _ => self.find_or_occupy(view, id).ok_or(full)?,
        };
        let slot = view.slots.get_mut(index).ok_or(full)?;
        let terms = |slot: &SenderSlot| {
            (slot.allowed, slot.shown, slot.interval, slot.flags & (flag::WANTED | flag::CONFIRMED))
        };
        let before = terms(slot);
        if !slot.has(listed) {
            (slot.allowed, slot.shown, slot.weight, slot.interval) = (u32::MAX, 0, 0, u8::MAX);
            slot.flags &= !flag::CONFIRMED;
        }
        slot.allowed &= interest.records.bits();
        slot.shown |= interest.private.bits();
        slot.weight = slot.weight.max(interest.weight);
        slot.interval = slot.interval.min(interest.interval);
        slot.flags |= flag::WANTED | listed | if interest.confirmed { flag::CONFIRMED } else { 0 };
        let shows_anew = interest.private.bits() != 0;
        if shows_anew {
            slot.shown_of = 0;
        }
        if shows_anew || terms(slot) != before {
            view.review(index);
        }
        Ok(index)
    }

    fn find_or_occupy(&mut self, view: &mut SenderViewMut<'_>, id: u32) -> Option<usize> {
        if let Some(index) = id_table::find(view.slot_of, id) {
            return Some(index as usize);
        }
        while view.slots.get(self.first_vacant)?.id != 0 {
            self.first_vacant += 1;
        }
        let index = self.first_vacant;
        view.slots.get_mut(index)?.id = id;
        id_table::insert(view.slot_of, id, index as u32);
        self.end = self.end.max(index + 1);
        Some(index)
    }

    /// Frees a slot that the client neither holds nor is to see.
    pub(super) fn vacate(&mut self, view: &mut SenderViewMut<'_>, index: usize) {
        if let Some(slot) = view.slots.get_mut(index).filter(|slot| slot.id != 0) {
            id_table::remove(view.slot_of, core::mem::take(&mut slot.id));
            self.first_vacant = self.first_vacant.min(index);
        }
    }
}
