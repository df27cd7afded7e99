//! A Sender's storage: one slot for each entity that its client sees.

use bytemuck::{Pod, Zeroable};
use posewire_simd::residual::BLOCK;

use super::window::Window;
use crate::id_table::{self, buckets_for};
use crate::replicate::error::SendError;
use crate::replicate::interest::Interest;
use crate::replicate::parts::{Long, parts};
use crate::replicate::pool::set_bits;
use crate::replicate::timeline::Timeline;
use crate::replicate::wire::header::WINDOW;
use crate::replicate::wire::whole::Shape;

/// The states that a slot can be in, any number at once.
pub(super) mod flag {
    /// The id is in the client's interest.
    pub(crate) const WANTED: u8 = 1 << 0;
    /// The slot stands for one incarnation, which the client may hold.
    pub(crate) const BOUND: u8 = 1 << 1;
    /// That entity is being removed. The slot is not used again until the client is known to
    /// have heard, or its old and new occupants could be confused.
    pub(crate) const REMOVING: u8 = 1 << 2;
    /// The last entity to be removed still existed.
    pub(crate) const LEFT: u8 = 1 << 3;
    /// It goes whether or not a value has changed.
    pub(crate) const OWED: u8 = 1 << 4;
    /// It goes each interval, even at rest.
    pub(crate) const CONFIRMED: u8 = 1 << 5;
    /// The client is to be told of `Slot::rest`.
    pub(crate) const RESTED: u8 = 1 << 6;
    /// The interest that is being set has named it.
    pub(crate) const NAMED: u8 = 1 << 7;
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Slot {
    /// 0 while vacant.
    pub id: u32,
    pub flags: u8,
    pub interval: u8,
    pub weight: u16,
    /// The record types that the client may see.
    pub allowed: u32,
    pub incarnation: u32,
    /// While the entity has this edition, any change to it makes the slot due. [`ALERT`] if it
    /// takes more thought than that.
    pub plain_edition: u32,
    /// As the client has it, or is being sent it.
    pub shape: Shape,
    /// The tick of the last update or removal.
    pub last_sent: u32,
    /// The updates that the client keeps as baselines, less those known to be lost.
    pub kept: Timeline,
    /// The first and last tick of a rest.
    pub rest: [u32; 2],
    /// The ticks for which it has been held back.
    pub waited: u16,
    /// Counts the slot's occupants.
    pub generation: u8,
    /// 1 while an owner that had lost the entity is shown its own last values, to go on from.
    pub reminding: u8,
}

impl Slot {
    #[inline(always)]
    pub(super) const fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// Leaves a slot that was due for the next tick.
    pub(super) const fn hold_back(&mut self, watch: &mut Watch) {
        self.flags |= flag::OWED;
        self.waited = self.waited.saturating_add(1);
        watch.alert();
    }
}

/// No revision or edition is odd.
pub(super) const ALERT: u32 = 1;

/// What is compared each tick, apart from the slots so that a resting entity costs eight bytes
/// of cache.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Watch {
    /// The entity's index in the History.
    pub entity: u32,
    /// Its revision when the slot was last looked at.
    pub revision: u32,
}

impl Watch {
    /// An index that no History has, whose revision counts as 0.
    pub(super) const NOTHING: Self = Self { entity: u32::MAX, revision: 0 };

    /// Has the slot looked at closely on the next tick.
    #[inline(always)]
    pub(super) const fn alert(&mut self) {
        self.revision = ALERT;
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct Size {
    pub slots: usize,
    pub types: usize,
}

parts! {
    /// A Sender's slices.
    struct View / ViewMut(size: Size) {
        /// Whole blocks of them, so that they can be compared in vectors.
        watches: [Watch; size.slots.div_ceil(BLOCK).saturating_mul(BLOCK)],
        slots: [Slot; size.slots],
        /// The slots that are due this tick, in the order in which they go.
        queue: [u32; size.slots],
        /// Where the queue is sorted.
        spare: [u32; size.slots],
        slot_of: [[u32; 2]; buckets_for(size.slots)],
        /// For each place in the window, the packet's tick.
        ticks: [u32; WINDOW as usize],
        /// For each place in the window, how many packets were written before it.
        numbers: [u32; WINDOW as usize],
        /// For each place in the window, a bit for each slot that the packet carried.
        carried: [u32; size.slots.div_ceil(32).saturating_mul(WINDOW as usize)],
        bits_by_type: [Long; size.types],
    }
}

/// Which slots are in use.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    /// No slot from here on has been used.
    pub end: usize,
    /// No slot before this is vacant. The lowest is always taken, which keeps gaps short.
    first_vacant: usize,
}

/// The part of `View::carried` for one packet.
#[inline(always)]
pub(super) fn carried_by(carried: &mut [u32], sequence: u32) -> &mut [u32] {
    let words = carried.len() / WINDOW as usize;
    let rest = carried.get_mut(Window::index(sequence) * words..).unwrap_or_default();
    rest.get_mut(..words).unwrap_or_default()
}

#[inline(always)]
pub(super) fn note_carried(carried: &mut [u32], slot: u32) {
    if let Some(word) = carried.get_mut(slot as usize / 32) {
        *word |= 1 << (slot % 32);
    }
}

impl ViewMut<'_> {
    pub(super) fn set_interest(
        &mut self,
        extent: &mut Extent,
        interests: impl Iterator<Item = Interest>,
    ) -> Result<(), SendError> {
        let (mut outcome, mut guess) = (Ok(()), 0);
        for interest in interests {
            match self.name(extent, interest, guess) {
                Ok(index) => guess = index + 1,
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        for (slot, watch) in self.slots.iter_mut().zip(&mut *self.watches).take(extent.end) {
            if slot.flags & (flag::WANTED | flag::NAMED) == flag::WANTED {
                slot.flags &= !flag::WANTED;
                watch.alert();
            }
            slot.flags &= !flag::NAMED;
        }
        outcome
    }

    /// Takes in one entry of an interest, and returns its slot, which is often `guess`.
    #[inline]
    fn name(
        &mut self,
        extent: &mut Extent,
        interest: Interest,
        guess: usize,
    ) -> Result<usize, SendError> {
        let Interest { id, records, weight, interval, confirmed } = interest;
        let full = SendError::InterestFull { id };
        let index = match self.slots.get(guess) {
            _ if id == 0 => return Err(SendError::ZeroId),
            Some(slot) if slot.id == id => guess,
            _ => self.find_or_occupy(extent, id).ok_or(full)?,
        };
        let (slot, watch) =
            self.slots.get_mut(index).zip(self.watches.get_mut(index)).ok_or(full)?;
        let flags = flag::WANTED | if confirmed { flag::CONFIRMED } else { 0 };
        if slot.flags & (flag::WANTED | flag::CONFIRMED) != flags
            || (slot.allowed, slot.interval) != (records.bits(), interval)
        {
            watch.alert();
        }
        slot.flags = slot.flags & !flag::CONFIRMED | flags | flag::NAMED;
        (slot.allowed, slot.weight, slot.interval) = (records.bits(), weight, interval);
        Ok(index)
    }

    fn find_or_occupy(&mut self, extent: &mut Extent, id: u32) -> Option<usize> {
        if let Some(index) = id_table::find(self.slot_of, id) {
            return Some(index as usize);
        }
        while self.slots.get(extent.first_vacant)?.id != 0 {
            extent.first_vacant += 1;
        }
        let index = extent.first_vacant;
        self.slots.get_mut(index)?.id = id;
        id_table::insert(self.slot_of, id, index as u32);
        extent.end = extent.end.max(index + 1);
        Some(index)
    }

    /// Has all that a lost packet carried go again, unless it has since.
    pub(super) fn lose(&mut self, sequence: u32) {
        let Some(&tick) = self.ticks.get(Window::index(sequence)) else { return };
        let words = carried_by(self.carried, sequence).iter().enumerate();
        for index in words.flat_map(|(word, &bits)| set_bits(bits).map(move |bit| word * 32 + bit))
        {
            if let Some((slot, watch)) = self.slots.get_mut(index).zip(self.watches.get_mut(index))
            {
                slot.kept.remove(tick);
                if slot.last_sent == tick && slot.has(flag::BOUND) {
                    slot.flags |= flag::OWED;
                    watch.alert();
                }
            }
        }
    }

    /// Forgets what the client holds, and keeps what it is to see.
    pub(super) fn start_over(&mut self, extent: &Extent) {
        for (slot, watch) in self.slots.iter_mut().zip(&mut *self.watches).take(extent.end) {
            slot.flags &= flag::WANTED | flag::CONFIRMED;
            watch.alert();
        }
    }
}

/// Frees a slot that the client neither holds nor is to see.
pub(super) fn vacate(slot: &mut Slot, index: usize, slot_of: &mut [[u32; 2]], extent: &mut Extent) {
    id_table::remove(slot_of, core::mem::take(&mut slot.id));
    extent.first_vacant = extent.first_vacant.min(index);
}
