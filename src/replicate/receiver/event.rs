//! Telling the game what has come, changed and gone.
//!
//! Each slot notes how it differs from what the game was last told, so there is no queue to
//! overflow, however many packets are read before the game looks.

use core::mem::{replace, take};

use super::mirror::{MirrorMut, ReceiverMarks};
use crate::record::RecordSet;
use crate::replicate::bit_set::{WORD, ones};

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

    /// The kind of removal that was stored `as u8`.
    pub(super) const fn of_removal(stored: u8) -> Self {
        match stored {
            _ if stored == Self::Despawned as u8 => Self::Despawned,
            _ if stored == Self::Left as u8 => Self::Left,
            _ => Self::Dropped,
        }
    }
}

/// No word of slots before these has a removal to tell, or anything else. Removals are told first,
/// so that an id that has moved to another slot goes before it comes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    removals: usize,
    others: usize,
}

impl Cursor {
    /// Goes back to a word that may have news.
    pub(super) fn rewind(&mut self, word: usize) {
        (self.removals, self.others) = (self.removals.min(word), self.others.min(word));
    }

    #[inline]
    pub(super) fn next(&mut self, mirror: MirrorMut<'_>, words: usize) -> Option<Event> {
        let marks = mirror.marks.get_mut(..words)?;
        if let Some(index) = take_next(marks, &mut self.removals, |marks| &mut marks.gone) {
            let slot = mirror.slots.get_mut(index)?;
            let kind = EventKind::of_removal(slot.told_fate);
            return Some(Event {
                kind,
                id: take(&mut slot.told),
                slot: index,
                records: RecordSet::EMPTY,
            });
        }
        let index = take_next(marks, &mut self.others, |marks| &mut marks.news)?;
        let (slot, changed) = (
            mirror.slots.get_mut(index)?,
            take(mirror.times.get_mut(index / WORD)?.untold.get_mut(index % WORD)?),
        );
        let id = *mirror.ids.get(index)?;
        let (kind, records) = match replace(&mut slot.told, id) {
            0 => (EventKind::Spawned, *mirror.records.get(index)?),
            _ => (EventKind::Changed, changed),
        };
        Some(Event { kind, id, slot: index, records: RecordSet::from_bits(records) })
    }
}

/// Takes the first slot of a set, from `word` on.
#[inline]
fn take_next(
    marks: &mut [ReceiverMarks],
    word: &mut usize,
    set: impl Fn(&mut ReceiverMarks) -> &mut u32,
) -> Option<usize> {
    loop {
        let set = set(marks.get_mut(*word)?);
        if let Some(bit) = ones(*set).next() {
            *set &= !(1 << bit);
            return Some(*word * WORD + bit);
        }
        *word += 1;
    }
}
