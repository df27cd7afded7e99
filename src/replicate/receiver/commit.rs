//! Making a checked packet take effect. Nothing here can fail: a `None` only ends a step that has
//! nothing to do.

use super::check::Checked;
use super::event::EventKind;
use super::mirror::{MirrorMut, Slot, Staged};
use crate::bits::BitReader;
use crate::id_table;
use crate::record::Layout;
use crate::replicate::pool::{PoolMut, place_after, same_levels, set_bits};
use crate::replicate::timeline::Timeline;
use crate::replicate::wire::header::Header;
use crate::replicate::wire::whole::{self, Introduction, Shape};

/// A Receiver's storage while entities come and go.
pub(super) struct Commit<'a> {
    pub mirror: MirrorMut<'a>,
    pub pool: PoolMut<'a>,
    pub places: usize,
    /// No slot from here on has been used.
    pub end: &'a mut usize,
}

/// A packet that is taking effect.
pub(super) struct Arrival<'a> {
    pub packet: &'a [u8],
    pub header: Header,
    /// The newest earlier tick at which all that is held is known to have been current.
    pub confirmed: Option<u32>,
}

impl Commit<'_> {
    pub(super) fn apply(&mut self, arrival: &Arrival<'_>, checked: Checked) {
        let staged = core::mem::take(&mut self.mirror.staged);
        let staged = staged.get(..checked.staged).unwrap_or_default();
        // Rows are all given back before any is taken, since the check counted only the balance.
        for staged in if checked.reshapes { staged } else { &[] } {
            match staged.kind {
                Staged::DESPAWN => self.remove(staged.slot as usize, EventKind::Despawned),
                Staged::LEAVE => self.remove(staged.slot as usize, EventKind::Left),
                Staged::WHOLE => self.make_way(arrival, staged),
                _ => None,
            };
        }
        for staged in staged {
            let changed = (staged.detail != 0).then_some(staged.detail);
            match staged.kind {
                Staged::DELTA => self.advance(arrival, staged, changed),
                Staged::WHOLE => self.take_whole(arrival, staged),
                _ => None,
            };
        }
    }

    pub(super) fn remove_all(&mut self) {
        for index in 0..*self.end {
            self.remove(index, EventKind::Dropped);
        }
    }

    fn remove(&mut self, index: usize, why: EventKind) -> Option<()> {
        let slot = self.mirror.slots.get_mut(index).filter(|slot| slot.id != 0)?;
        id_table::remove(self.mirror.slot_of, slot.id);
        self.pool.free_rows(index, slot.shape.records);
        slot.notice.remove(why);
        (slot.id, slot.shape, slot.held) = (0, Shape::default(), 0);
        Some(())
    }

    /// Reads again what the check has read, and leaves the reader at the records.
    fn introduction<'p>(
        &self,
        arrival: &Arrival<'p>,
        staged: &Staged,
    ) -> Option<(Introduction, BitReader<'p>)> {
        let (mut reader, types) = (BitReader::new(arrival.packet), self.pool.shelves.len() as u32);
        reader.skip(staged.detail as usize).ok()?;
        Some((Introduction::read(types, arrival.header.one_way, &mut reader).ok()?, reader))
    }

    /// Gives up what a whole entity replaces. A new shape leaves no baselines.
    fn make_way(&mut self, arrival: &Arrival<'_>, staged: &Staged) -> Option<()> {
        let (index, (new, _)) = (staged.slot as usize, self.introduction(arrival, staged)?);
        let slot = self.mirror.slots.get_mut(index)?;
        if slot.id != new.id || slot.generation != new.generation.into() {
            return self.remove(index, EventKind::Dropped);
        }
        if slot.shape != new.shape {
            let lost = slot.shape.records & !new.shape.records;
            self.pool.free_rows(index, lost);
            slot.notice.change(lost);
            (slot.shape.records, slot.held) = (slot.shape.records & !lost, 0);
        }
        Some(())
    }

    #[inline(never)]
    fn take_whole(&mut self, arrival: &Arrival<'_>, staged: &Staged) -> Option<()> {
        let (index, (new, mut reader)) =
            (staged.slot as usize, self.introduction(arrival, staged)?);
        let spawned = self.mirror.slots.get(index)?.id == 0;
        if spawned {
            if let Some(elsewhere) = id_table::find(self.mirror.slot_of, new.id) {
                self.remove(elsewhere as usize, EventKind::Dropped);
            }
            id_table::insert(self.mirror.slot_of, new.id, staged.slot);
            *self.end = (*self.end).max(index + 1);
        }

        let slot = self.mirror.slots.get_mut(index)?;
        let (newest, spare) =
            (slot.newest.into(), place_after(slot.newest.into(), self.places as u32));
        let mut changed = new.shape.records & !slot.shape.records;
        let mut levels = [0; Layout::MAX_LEVELS];
        for record in set_bits(new.shape.records) {
            if changed >> record & 1 != 0 {
                self.pool.take_row(index, record)?;
            }
            let pool = self.pool.shared();
            let (shelf, row) = (pool.shelves.get(record)?, pool.row(index, record)?);
            let levels = levels.get_mut(..shelf.lanes as usize)?;
            whole::read_record(pool.models(shelf)?, levels, &mut reader).ok()?;
            changed |= u32::from(!same_levels(levels, pool.value(shelf, row, newest)?)) << record;
            self.pool.put(record, row, spare, levels);
        }
        (slot.id, slot.shape, slot.generation) = (new.id, new.shape, new.generation.into());
        let reshaped = slot.held == 0;
        if reshaped {
            (slot.passing, slot.kept) = (0, Timeline::EMPTY);
        }
        self.advance(arrival, staged, (reshaped || changed != 0).then_some(changed))?;
        if spawned {
            self.mirror.slots.get_mut(index)?.held_until = arrival.header.tick;
        }
        Some(())
    }

    /// Makes the values in a slot's spare place its newest. If anything has `changed`, that holds
    /// the record types that have.
    #[inline(always)]
    fn advance(
        &mut self,
        arrival: &Arrival<'_>,
        staged: &Staged,
        changed: Option<u32>,
    ) -> Option<()> {
        let (index, places, tick) = (staged.slot as usize, self.places, arrival.header.tick);
        let slot = self.mirror.slots.get_mut(index).filter(|slot| slot.id != 0)?;
        if let Some(records) = changed {
            slot.held_until = arrival.held_until(slot.tick, staged.rest);
            slot.changed_at = tick;
            slot.notice.change(records);
        }
        let spare = place_after(slot.newest.into(), places as u32);
        if slot.passing == 0 {
            slot.newest = spare as u16;
            slot.held = (slot.held + 1).min(places as u16 - 1);
        } else {
            replace_newest(&mut self.pool, index, slot, spare);
        }
        slot.passing = 1 - staged.keep;
        slot.tick = tick;
        if staged.keep != 0 {
            slot.kept.insert(tick);
        }
        Some(())
    }
}

impl Arrival<'_> {
    /// The last earlier tick at which values from the tick `captured` are known to have held.
    #[inline(always)]
    fn held_until(&self, captured: u32, [first, last]: [u32; 2]) -> u32 {
        let age = |tick: u32| self.header.tick.wrapping_sub(tick);
        let mut least = age(captured);
        if least <= age(first) {
            least = least.min(age(last));
        }
        self.header.tick.wrapping_sub(least.min(self.confirmed.map_or(least, age)))
    }
}

#[inline(never)]
fn replace_newest(pool: &mut PoolMut<'_>, index: usize, slot: &Slot, spare: u32) -> Option<()> {
    let mut levels = [0; Layout::MAX_LEVELS];
    for record in set_bits(slot.shape.records) {
        let shared = pool.shared();
        let (shelf, row) = (shared.shelves.get(record)?, shared.row(index, record)?);
        levels.iter_mut().zip(shared.value(shelf, row, spare)?).for_each(|(to, from)| *to = *from);
        pool.put(record, row, slot.newest.into(), &levels);
    }
    Some(())
}
