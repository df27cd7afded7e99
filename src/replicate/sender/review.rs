//! Looking closely at one slot: whether its entity comes or goes, and what the client is to know of it.

use super::slots::SlotsInUse;
use super::view::{SenderMarks, SenderSlot, SenderViewMut, flag};
use crate::replicate::bit_set::{locate, ones};
use crate::replicate::coding::EntityShape;
use crate::replicate::history::{RowState, StoredEntity, World};

/// What a tick's decisions depend on.
#[derive(Clone, Copy)]
pub(super) struct Reviewer<'a> {
    pub world: &'a World<'a>,
    pub tick: u32,
    /// All that was sent more than this many ticks ago is known to have arrived, or to be lost.
    pub age: u32,
    pub client: u32,
    /// A bit for each private record type.
    pub private: u32,
}

fn set(bits: &mut u32, bit: u32, is_on: bool) {
    *bits = if is_on { *bits | bit } else { *bits & !bit };
}

impl Reviewer<'_> {
    /// Brings a slot's marks up to date. Its entity had the revision `seen` when last planned.
    #[inline(never)]
    pub(super) fn review(
        &self,
        view: &mut SenderViewMut<'_>,
        in_use: &mut SlotsInUse,
        index: usize,
        seen: u32,
    ) -> Option<()> {
        let (word, bit) = locate(index);
        let (marks, slot) = (view.marks.get_mut(word)?, view.slots.get_mut(index)?);
        let (entity_index, last_sent) =
            (view.entities.as_flattened_mut().get_mut(index)?, view.last_sent.get_mut(index)?);
        if slot.shown != 0 && slot.shown_of == 0 {
            // If the entity that the client holds has just gone, it is the one that was meant.
            let held = if marks.live & bit != 0 { slot.incarnation } else { 0 };
            slot.shown_of = self.world.find(slot.id).map_or(held, |(_, entity)| entity.incarnation);
        }
        marks.review |= bit;
        let bound = self
            .world
            .directory
            .entities
            .get(*entity_index as usize)
            .filter(|entity| entity.incarnation == slot.incarnation);
        let is_live = marks.live & bit != 0;
        let entity = match bound.filter(|_| is_live && slot.has(flag::WANTED)) {
            Some(entity) => entity,
            None if is_live => {
                slot.flags =
                    slot.flags & !flag::LEFT | if bound.is_some() { flag::LEFT } else { 0 };
                marks.remove(bit);
                in_use.has_waiting_ids = true;
                return Some(());
            }
            // A slot is used again only once its removal has arrived, or a delta could
            // land on the wrong entity.
            None if marks.removing & bit != 0
                && (marks.pending & bit != 0 || !self.is_resolved(*last_sent)) =>
            {
                in_use.has_waiting_ids = true;
                return Some(());
            }
            None => {
                marks.removing &= !bit;
                if !slot.has(flag::WANTED) {
                    marks.review &= !bit;
                    in_use.vacate(view, index);
                    return Some(());
                }
                let Some((found, entity)) = self.world.find(slot.id) else { return Some(()) };
                (*entity_index, *last_sent) = (found as u32, self.tick);
                *view.seen.as_flattened_mut().get_mut(index)? =
                    *self.world.directory.revisions.get(found)?;
                let is_forgetful = entity.owner == self.client && entity.adopted != 0;
                slot.flags = slot.flags & !(flag::REMINDING | flag::REMINDED)
                    | if is_forgetful { flag::REMINDING } else { 0 };
                (slot.incarnation, slot.generation) =
                    (entity.incarnation, slot.generation.wrapping_add(1));
                marks.live |= bit;
                entity
            }
        };

        if is_live {
            self.follow_reminder(slot, marks.pending & bit != 0, *last_sent);
        }
        let (shape, records) = (self.shape_of(entity, slot), view.records.get_mut(index)?);
        // A record that was removed and added again has lost its past, though the shape is as it was.
        if !is_live
            || self.any_since(*entity_index as usize, shape.records, seen, |row| row.taken)
            || shape
                != (EntityShape {
                    parent: slot.parent,
                    records: *records,
                    grant: slot.grant,
                    granted: slot.granted,
                })
        {
            EntityShape {
                parent: slot.parent,
                records: *records,
                grant: slot.grant,
                granted: slot.granted,
            } = shape;
            (slot.since, marks.newest_since) = (self.tick, self.tick);
            marks.owe(bit);
        } else if self.any_since(*entity_index as usize, shape.records, seen, |row| row.changed) {
            marks.pending |= bit;
            if self.any_since(*entity_index as usize, shape.records, seen, |row| row.teleported) {
                marks.owe(bit);
            }
        }
        set(&mut marks.review, bit, slot.has(flag::REMINDING));
        set(&mut marks.partial, bit, shape.records != entity.records);
        set(&mut marks.spaced, bit, slot.interval > 1);
        set(&mut marks.confirmed, bit, slot.has(flag::CONFIRMED));
        Some(())
    }

    /// Whether, for any of an entity's `records`, the revision that `pick` takes from its row
    /// has come since `seen`.
    #[inline]
    pub(super) fn any_since(
        &self,
        entity: usize,
        records: u32,
        seen: u32,
        pick: impl Fn(&RowState) -> u32,
    ) -> bool {
        let news =
            self.world.directory.revisions.get(entity).map_or(0, |now| now.wrapping_sub(seen));
        let mut states = ones(records).filter_map(|record| self.world.row_state(entity, record));
        states.any(|state| pick(state).wrapping_sub(seen).wrapping_sub(1) < news)
    }

    const fn is_resolved(&self, sent: u32) -> bool {
        self.tick.wrapping_sub(sent) > self.age
    }

    /// A reminder ends when one update with it has arrived.
    const fn follow_reminder(&self, slot: &mut SenderSlot, is_pending: bool, last_sent: u32) {
        if slot.has(flag::REMINDING) && !slot.has(flag::REMINDED) && !is_pending {
            (slot.flags, slot.reminded_at) = (slot.flags | flag::REMINDED, last_sent);
        }
        if slot.has(flag::REMINDED) && self.is_resolved(slot.reminded_at) {
            slot.flags &= !(flag::REMINDING | flag::REMINDED);
        }
    }

    /// The entity as this client is to know it.
    fn shape_of(&self, entity: &StoredEntity, slot: &SenderSlot) -> EntityShape {
        let shown =
            !self.private | if slot.shown_of == entity.incarnation { slot.shown } else { 0 };
        let (parent, records) = (entity.parent, entity.records & slot.allowed);
        let StoredEntity { grant, granted, .. } = *entity;
        if grant != 0 && entity.owner == 0 {
            EntityShape { parent, records: records & granted, grant, granted }
        } else if grant != 0 && entity.owner == self.client {
            let echoes = if slot.has(flag::REMINDING) { 0 } else { entity.adopted };
            EntityShape { parent, records: records & (shown | granted) & !echoes, grant, granted }
        } else {
            EntityShape { parent, records: records & shown, grant: 0, granted: 0 }
        }
    }
}

impl SenderMarks {
    /// Has slots go at once.
    pub(super) const fn owe(&mut self, slots: u32) {
        self.pending |= slots;
        self.urgent |= slots;
    }

    /// Has the client lose what it holds in `slots`.
    pub(super) const fn remove(&mut self, slots: u32) {
        self.live &= !slots;
        self.confirmed &= !slots;
        self.rested &= !slots;
        self.removing |= slots;
        self.review |= slots;
        self.owe(slots);
    }
}
