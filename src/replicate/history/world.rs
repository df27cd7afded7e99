//! A History's storage: its entities, and the recent values of their records.

use bytemuck::{Pod, Zeroable};

use crate::id_table::{self, buckets_for};
use crate::replicate::error::CaptureError;
use crate::replicate::parts::parts;
use crate::replicate::pool::{
    Pool, PoolMut, PoolSize, Shelf, copy_levels, place_after, place_before, same_levels, set_bits,
};
use crate::replicate::timeline::Timeline;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Entity {
    /// 0 while the index is vacant.
    pub id: u32,
    /// Tells it from the others that had, or will have, its id or index; 0 while vacant.
    pub incarnation: u32,
    /// Its revision when anything but the value of a record last changed.
    pub edition: u32,
    pub parent: u32,
    /// A bit for each record type that it has.
    pub records: u32,
    /// The client that may write to it; 0 if none.
    pub owner: u32,
    /// The number of the grant; 0 if none. With no owner, this is a client's own claim.
    pub grant: u32,
    /// The record types that the grant covers.
    pub granted: u32,
    /// Those of them whose values have come from the owner.
    pub adopted: u32,
}

/// One record's ring of values. It takes a new place only when it changes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Cell {
    /// Of the entity whose record it is; 0 if the row is free.
    pub id: u32,
    /// That entity's index.
    pub entity: u32,
    pub changes: Timeline,
    /// The place of the newest value.
    pub newest: u32,
    /// How many places hold a value.
    pub held: u32,
}

impl Cell {
    /// The place of the value that the record had at `tick`, unless that is no longer held.
    #[inline(always)]
    pub(in crate::replicate) fn place_at(&self, tick: u32, places: u32) -> Option<u32> {
        let back = self.changes.count_after(tick).filter(|&back| back < self.held)?;
        Some(place_before(self.newest, back, places))
    }
}

/// What a revision rises by. Being even, it never equals a Sender's mark for "look again".
const REVISION_STEP: u32 = 2;

parts! {
    /// A History's slices beside its pool.
    struct Roster / RosterMut(size: PoolSize) {
        /// For each entity index, a number that rises with any change. It is all that a Sender
        /// reads of an entity at rest.
        revisions: [u32; size.entities],
        entities: [Entity; size.entities],
        /// A stack of indices, whose part from `Census::live` on is free.
        free: [u32; size.entities],
        index_of: [[u32; 2]; buckets_for(size.entities)],
        /// One for each row of the pool.
        cells: [Cell; size.rows],
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::replicate) struct Census {
    pub live: u32,
    /// No index from here on has ever been used.
    pub end: u32,
    /// The number last given to an incarnation or a grant.
    serial: u32,
}

impl Census {
    /// A number that is not 0 and was not given out lately.
    pub(super) const fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(if self.serial == u32::MAX { 2 } else { 1 });
        self.serial
    }
}

/// A History as its Senders read it.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct World<'a> {
    pub roster: Roster<'a>,
    pub pool: Pool<'a>,
    pub places: u32,
}

impl<'a> World<'a> {
    #[inline(always)]
    pub(in crate::replicate) fn find(&self, id: u32) -> Option<(usize, &'a Entity)> {
        let index = id_table::find(self.roster.index_of, id)? as usize;
        Some((index, self.roster.entities.get(index)?))
    }

    /// Where the entity keeps a record that it has.
    #[inline(always)]
    pub(in crate::replicate) fn record(
        &self,
        entity: usize,
        record: usize,
    ) -> Option<(&'a Shelf, u32, &'a Cell)> {
        let (shelf, row) = (self.pool.shelves.get(record)?, self.pool.row(entity, record)?);
        Some((shelf, row, self.roster.cells.get(shelf.first_row.wrapping_add(row) as usize)?))
    }

    /// The present value of a record, if the entity has one.
    #[inline(always)]
    pub(in crate::replicate) fn levels(&self, entity: usize, record: usize) -> Option<&'a [u32]> {
        self.roster.entities.get(entity).filter(|entity| entity.records >> record & 1 != 0)?;
        let (shelf, row, cell) = self.record(entity, record)?;
        self.pool.value(shelf, row, cell.newest)
    }
}

/// A History during a tick.
pub(super) struct WorldMut<'a> {
    pub roster: RosterMut<'a>,
    pub pool: PoolMut<'a>,
    pub census: &'a mut Census,
    pub places: u32,
    pub tick: u32,
}

impl WorldMut<'_> {
    #[inline(always)]
    pub(super) fn shared(&self) -> World<'_> {
        World { roster: self.roster.shared(), pool: self.pool.shared(), places: self.places }
    }

    /// The index of `id`, which is spawned if need be. A game mostly lists its entities in the same
    /// order each tick, so `guess` is tried before the table.
    #[inline(always)]
    pub(super) fn find_or_spawn(&mut self, id: u32, guess: usize) -> Result<usize, CaptureError> {
        match self.roster.entities.get(guess) {
            Some(entity) if entity.id == id && id != 0 => Ok(guess),
            _ => self.look_up_or_spawn(id),
        }
    }

    /// The same with no guess.
    #[inline(never)]
    pub(super) fn look_up_or_spawn(&mut self, id: u32) -> Result<usize, CaptureError> {
        if id == 0 {
            return Err(CaptureError::ZeroId);
        }
        if let Some((index, _)) = self.shared().find(id) {
            return Ok(index);
        }
        let full = CaptureError::EntitiesFull { id };
        let index = *self.roster.free.get(self.census.live as usize).ok_or(full)?;
        let incarnation = self.census.next_serial();
        let entity = self.edit(index as usize).ok_or(full)?;
        (entity.id, entity.incarnation) = (id, incarnation);
        id_table::insert(self.roster.index_of, id, index);
        self.census.live += 1;
        self.census.end = self.census.end.max(index + 1);
        Ok(index as usize)
    }

    pub(super) fn despawn(&mut self, id: u32) -> Option<()> {
        let index = id_table::remove(self.roster.index_of, id)?;
        self.free_rows(index as usize, u32::MAX);
        let entity = self.edit(index as usize)?;
        *entity = Entity { edition: entity.edition, ..Entity::zeroed() };
        self.census.live = self.census.live.checked_sub(1)?;
        *self.roster.free.get_mut(self.census.live as usize)? = index;
        Some(())
    }

    #[inline(always)]
    pub(super) fn set_parent(&mut self, index: usize, parent: u32) {
        if self.roster.entities.get(index).is_some_and(|entity| entity.parent != parent)
            && let Some(entity) = self.edit(index)
        {
            entity.parent = parent;
        }
    }

    /// `None` if there is no such entity.
    pub(super) fn remove_record(&mut self, id: u32, record: usize) -> Option<()> {
        self.free_rows(self.shared().find(id)?.0, 1 << record)
    }

    /// Takes from an entity those of `records` that it has.
    fn free_rows(&mut self, index: usize, records: u32) -> Option<()> {
        let entity = self.edit(index)?;
        let lost = entity.records & records;
        (entity.records, entity.adopted) = (entity.records & !lost, entity.adopted & !lost);
        for record in set_bits(lost) {
            let row = self.pool.shared().row(index, record)?;
            self.rack(record)?.cells.get_mut(row as usize)?.id = 0;
        }
        self.pool.free_rows(index, lost);
        Some(())
    }

    /// The entity, which Senders will look at closely.
    pub(super) fn edit(&mut self, index: usize) -> Option<&mut Entity> {
        let entity = self.roster.entities.get_mut(index)?;
        entity.edition = revise(self.roster.revisions, index)?;
        Some(entity)
    }

    /// The row of an entity's record, which it is given if it has none and there is one left.
    pub(super) fn find_or_add(&mut self, index: usize, record: usize) -> Option<u32> {
        let &Entity { id, records, .. } = self.roster.entities.get(index)?;
        if records >> record & 1 != 0 {
            return self.pool.shared().row(index, record);
        }
        let (row, mut changes) = (self.pool.take_row(index, record)?, Timeline::EMPTY);
        changes.insert(self.tick);
        let cell = Cell { id, entity: index as u32, changes, newest: 0, held: 1 };
        *self.rack(record)?.cells.get_mut(row as usize)? = cell;
        self.edit(index)?.records |= 1 << record;
        Some(row)
    }

    #[inline(always)]
    pub(super) fn rack(&mut self, record: usize) -> Option<Rack<'_>> {
        let shelf = *self.pool.shelves.get(record)?;
        let cells = self.roster.cells.get_mut(shelf.first_row as usize..)?;
        Some(Rack {
            shelf,
            cells: cells.get_mut(..shelf.rows as usize)?,
            levels: self.pool.levels,
            entities: self.roster.entities,
            revisions: self.roster.revisions,
            places: self.places,
            tick: self.tick,
        })
    }
}

/// All records of one type, during a tick.
pub(super) struct Rack<'a> {
    shelf: Shelf,
    pub cells: &'a mut [Cell],
    levels: &'a mut [u32],
    entities: &'a [Entity],
    revisions: &'a mut [u32],
    places: u32,
    tick: u32,
}

impl Rack<'_> {
    /// Makes `levels` a row's value from this tick on, unless its entity has adopted a type in
    /// `yields_to`.
    #[inline(always)]
    pub(super) fn store(&mut self, row: u32, levels: &[u32], yields_to: u32) -> Option<()> {
        let cell = self.cells.get_mut(row as usize)?;
        let shelf = &self.shelf;
        let range =
            |place| shelf.offset(row, place)..shelf.offset(row, place).wrapping_add(levels.len());
        if same_levels(self.levels.get(range(cell.newest))?, levels)
            || self.entities.get(cell.entity as usize)?.adopted & yields_to != 0
        {
            return Some(());
        }
        if cell.changes.latest() != self.tick {
            cell.changes.insert(self.tick);
            cell.newest = place_after(cell.newest, self.places);
            cell.held = self.places.min(cell.held + 1);
        }
        copy_levels(self.levels.get_mut(range(cell.newest))?, levels);
        revise(self.revisions, cell.entity as usize).map(|_| ())
    }
}

/// Has Senders look at an entity again, and returns its new revision.
#[inline(always)]
fn revise(revisions: &mut [u32], index: usize) -> Option<u32> {
    let revision = revisions.get_mut(index)?;
    *revision = revision.wrapping_add(REVISION_STEP);
    Some(*revision)
}
