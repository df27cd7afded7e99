//! What a Receiver knows of one entity.

use super::mirror::Mirror;
use crate::record::RecordSet;
use crate::replicate::bit_set::WORD;
use crate::replicate::grant::Grant;

/// An entity that a [`Receiver`](super::Receiver) holds. Its records, its parent and its grant were
/// all captured at one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Entity {
    /// The game's id for it.
    pub id: u32,
    /// An index below the receiver's capacity that is its own for as long as it stays, for the
    /// game's own arrays.
    pub slot: usize,
    /// The entity that its transform is relative to; 0 for the world.
    pub parent_id: u32,
    /// The records that it has here.
    pub records: RecordSet,
    /// The tick at which what is held of it was captured.
    pub tick: u32,
    /// The newest tick at which all that is known to be still so. It goes on rising while the
    /// entity rests, as long as packets come and the sender holds nothing back.
    pub current_at: u32,
    /// The tick of the last update that changed anything.
    pub changed_at: u32,
    /// The last tick at which what it had before that change is known to have been so: where a
    /// move after a rest begins. For an entity that has only spawned, `changed_at`. It speaks of
    /// the last change alone, so look after each packet.
    pub held_until: u32,
    /// Set if this client owns it.
    pub grant: Option<Grant>,
}

impl Mirror<'_> {
    /// The entity in a slot. `now` is the newest packet's tick.
    #[inline]
    pub(super) fn entity(
        &self,
        index: usize,
        now: u32,
        complete_at: Option<u32>,
    ) -> Option<Entity> {
        let (id, slot, times) = (
            *self.ids.get(index).filter(|&&id| id != 0)?,
            self.slots.get(index)?,
            self.times.get(index / WORD)?,
        );
        let of = |column: &[u32; WORD]| column.get(index % WORD).copied();
        let tick = of(&times.tick)?;
        let is_newer = |other: &u32| now.wrapping_sub(*other) < now.wrapping_sub(tick);
        Some(Entity {
            id,
            slot: index,
            parent_id: slot.parent,
            records: RecordSet::from_bits(*self.records.get(index)?),
            tick,
            current_at: complete_at.filter(is_newer).unwrap_or(tick),
            changed_at: of(&times.changed_at)?,
            held_until: of(&times.held_until)?,
            grant: Grant::from_parts(slot.grant, RecordSet::from_bits(slot.granted)),
        })
    }
}
