//! Telling the game what has come, changed and gone.
//!
//! Each slot notes how it differs from what the game was last told, so there is no queue to
//! overflow, however many packets are read before the game looks.

use core::mem::{replace, take};

use bytemuck::{Pod, Zeroable};

use super::mirror::Slot;
use crate::record::RecordSet;

/// One difference between what a [`Receiver`](super::Receiver) holds and what it last told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// To which entity. After a removal the id may be in use again, for one whose spawn follows.
    pub id: u32,
    /// Its [slot](super::Entity::slot).
    pub slot: usize,
    /// The records that it came with, or that changed, came or went. Empty if only its parent or
    /// its grant changed, and for an entity that is gone.
    pub records: RecordSet,
}

/// The kind of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum EventKind {
    /// It is new here: it was made, or came into this client's interest.
    Spawned,
    /// Its records, its parent or its grant changed.
    Changed,
    /// It no longer exists.
    Despawned,
    /// It still exists, outside this client's interest.
    Left,
    /// It is gone and nothing says why: an end restarted, or a one-way link lost its removal.
    Dropped,
}

impl EventKind {
    /// Whether the entity is gone from the receiver, for whichever reason.
    pub const fn is_removal(self) -> bool {
        !matches!(self, Self::Spawned | Self::Changed)
    }
}

/// What the game has yet to hear of a slot.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Notice {
    /// The entity that the game believes to be here; 0 if none.
    told: u32,
    records: u32,
    /// 1 if there is a change to tell.
    changed: u16,
    /// If `told` has gone, why, as an `EventKind`; else 0.
    gone: u16,
}

impl Notice {
    #[inline(always)]
    pub(super) const fn change(&mut self, records: u32) {
        (self.changed, self.records) = (1, self.records | records);
    }

    pub(super) const fn remove(&mut self, why: EventKind) {
        if self.told != 0 && self.gone == 0 {
            self.gone = why as u16;
        }
    }
}

/// How far the slots have been gone through: once for removals, then once for the rest. An id that
/// has moved to another slot thus goes before it comes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub removals: usize,
    pub others: usize,
}

impl Cursor {
    #[inline]
    pub(super) fn next(&mut self, slots: &mut [Slot]) -> Option<Event> {
        while let Some(Slot { notice, .. }) = slots.get_mut(self.removals) {
            self.removals += 1;
            let kind = match take(&mut notice.gone) {
                0 => continue,
                why if why == EventKind::Despawned as u16 => EventKind::Despawned,
                why if why == EventKind::Left as u16 => EventKind::Left,
                _ => EventKind::Dropped,
            };
            let id = take(&mut notice.told);
            return Some(Event { kind, id, slot: self.removals - 1, records: RecordSet::EMPTY });
        }
        while let Some(Slot { id, shape, notice, .. }) = slots.get_mut(self.others) {
            self.others += 1;
            let (kind, records) = match replace(notice, Notice { told: *id, ..Notice::zeroed() }) {
                _ if *id == 0 => continue,
                Notice { told: 0, .. } => (EventKind::Spawned, shape.records),
                Notice { changed: 1, records, .. } => (EventKind::Changed, records),
                _ => continue,
            };
            let records = RecordSet::from_bits(records);
            return Some(Event { kind, id: *id, slot: self.others - 1, records });
        }
        None
    }
}
