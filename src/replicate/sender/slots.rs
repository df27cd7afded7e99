//! Giving each id of the interest a slot.

use super::view::{SenderSlot, SenderViewMut, flag};
use crate::id_table;
use crate::record::RecordSet;
use crate::replicate::bit_set::{WORD, ones, words_of};
use crate::replicate::error::SendError;
use crate::replicate::history::World;
use crate::replicate::interest::Interest;

/// Which slots are in use.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SlotsInUse {
    /// No slot from here on has been used.
    pub end: usize,
    /// No slot from here on has had an id.
    pub occupied_end: usize,
    /// No slot before this is vacant. The lowest is always taken, which keeps runs long.
    first_vacant: usize,
    /// An id that is still wanted may be waiting for its last entity's removal to arrive.
    pub has_waiting_ids: bool,
    /// How many slots have had their id moved, and are not yet vacant.
    moved: usize,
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
            Some(slot) if slot.id == id && !slot.has(flag::MOVED) => guess,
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
            slot.shown_of = interest.shown_of;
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
        let index = self.occupy(view, id).or_else(|| self.succeed(view, id))?;
        id_table::insert(view.slot_of, id, index as u32);
        Some(index)
    }

    fn occupy(&mut self, view: &mut SenderViewMut<'_>, id: u32) -> Option<usize> {
        while view.slots.get(self.first_vacant)?.id != 0 {
            self.first_vacant += 1;
        }
        let index = self.first_vacant;
        view.slots.get_mut(index)?.id = id;
        (self.end, self.occupied_end) = (self.end.max(index + 1), self.occupied_end.max(index + 1));
        Some(index)
    }

    /// Has `id` wait in a slot whose own has moved on, so that moving never costs any room.
    fn succeed(&mut self, view: &mut SenderViewMut<'_>, id: u32) -> Option<usize> {
        self.moved = self.moved.checked_sub(1)?;
        let (index, slot) =
            view.slots.iter_mut().enumerate().find(|(_, slot)| slot.has(flag::MOVED))?;
        (slot.id, slot.flags) = (id, 0);
        Some(index)
    }

    /// Gives another slot, where there is one, to each id that has been used again while its last
    /// entity's removal is in flight. Its own is of no use for a round trip.
    #[inline(never)]
    pub(super) fn move_reused_ids(
        &mut self,
        view: &mut SenderViewMut<'_>,
        world: &World<'_>,
    ) -> Option<()> {
        self.has_waiting_ids = false;
        for word in 0..self.words() {
            for from in ones(view.marks.get(word)?.removing).map(|bit| word * WORD + bit) {
                let old = *view.slots.get(from)?;
                if old.flags & (flag::WANTED | flag::LEFT) != flag::WANTED
                    || world.find(old.id).is_none()
                {
                    continue;
                }
                let Some(to) = self.occupy(view, old.id) else { return Some(()) };
                id_table::remove(view.slot_of, old.id);
                id_table::insert(view.slot_of, old.id, to as u32);
                *view.slots.get_mut(to)? = old;
                view.slots.get_mut(from)?.flags = flag::MOVED;
                view.review(to);
                self.moved += 1;
            }
        }
        Some(())
    }

    /// Frees a slot that the client neither holds nor is to see.
    pub(super) fn vacate(&mut self, view: &mut SenderViewMut<'_>, index: usize) {
        if let Some(slot) = view.slots.get_mut(index).filter(|slot| slot.id != 0) {
            let (id, has_moved) = (core::mem::take(&mut slot.id), slot.has(flag::MOVED));
            slot.flags &= !flag::MOVED;
            if has_moved {
                self.moved = self.moved.saturating_sub(1);
            } else {
                id_table::remove(view.slot_of, id);
            }
            self.first_vacant = self.first_vacant.min(index);
        }
    }
}

pub(super) fn take_interest(view: &mut SenderViewMut<'_>, id: u32) -> Option<Interest> {
    let index = id_table::find(view.slot_of, id)? as usize;
    let slot = view.slots.get_mut(index).filter(|slot| slot.has(flag::WANTED))?;
    slot.flags &= !flag::WANTED;
    let (weight, interval, confirmed) = (slot.weight, slot.interval, slot.has(flag::CONFIRMED));
    let records = RecordSet::from_bits(slot.allowed);
    view.review(index);
    Some(Interest { records, weight, interval, confirmed, ..Interest::new(id) })
}
