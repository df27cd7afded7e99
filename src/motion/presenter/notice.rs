//! What the game has yet to hear of a slot. It is a difference and no queue, so it cannot overflow.

use core::mem::take;

use bytemuck::{Pod, Zeroable};

use crate::record::RecordSet;
use crate::replicate::{Event, EventKind};

/// Why an entity went.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Departure(u16);

impl Departure {
    pub(super) const DROPPED: Self = Self(0);
    const DESPAWNED: Self = Self(1);
    const LEFT: Self = Self(2);

    pub(super) fn of(kind: EventKind) -> Self {
        match kind {
            EventKind::Despawned => Self::DESPAWNED,
            EventKind::Left => Self::LEFT,
            _ => Self::DROPPED,
        }
    }

    fn kind(self) -> EventKind {
        match self {
            Self::DESPAWNED => EventKind::Despawned,
            Self::LEFT => EventKind::Left,
            _ => EventKind::Dropped,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SlotNotice {
    /// The entity that the game believes to be here; 0 if none.
    told: u32,
    /// The record types that have changed since.
    pub(super) changed: u32,
    /// 1 if that entity has gone.
    has_gone: u16,
    departure: Departure,
}

impl SlotNotice {
    /// Notes that the slot's entity has gone, and says whether that is news to the game.
    pub(super) fn remove(&mut self, departure: Departure) -> bool {
        let is_news = self.told != 0 && self.has_gone == 0;
        if is_news {
            (self.has_gone, self.departure) = (1, departure);
        }
        is_news
    }

    pub(super) fn tell_removal(&mut self, slot: usize) -> Event {
        self.has_gone = 0;
        Event {
            kind: self.departure.kind(),
            id: take(&mut self.told),
            slot,
            records: RecordSet::EMPTY,
        }
    }

    /// Tells of the entity `id`, which has `records`.
    pub(super) fn tell(&mut self, slot: usize, id: u32, records: u32) -> Event {
        let changed = take(&mut self.changed);
        let (kind, records) = match core::mem::replace(&mut self.told, id) {
            0 => (EventKind::Spawned, records),
            _ => (EventKind::Changed, changed),
        };
        Event { kind, id, slot, records: RecordSet::from_bits(records) }
    }
}
