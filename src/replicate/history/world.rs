//! A History's storage: its entities, and the recent values of their records.

use bytemuck::{Pod, Zeroable};
use posewire_simd::invariant;

use crate::id_table::{self, Bucket, buckets_for};
use crate::replicate::bit_set::ones;
use crate::replicate::error::CaptureError;
use crate::replicate::rows::{Rows, RowsMut, RowsSize, TickRing};
use crate::storage::parts;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct StoredEntity {
    /// 0 while the index is vacant.
    pub id: u32,
    /// Tells it from the others that had, or will have, its id or index; 0 while vacant.
    pub incarnation: u32,
    pub parent: u32,
    /// The incarnation of its parent; 0 until that has been seen.
    pub parent_incarnation: u32,
    /// The tick at which the game last named its parent.
    pub parent_named_at: u32,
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

/// What is known of a row beside its values.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct RowState {
    /// The index of the entity whose record it is.
    pub entity: u32,
    /// That entity's revision after the row last changed, and after it last teleported.
    pub changed: u32,
    pub teleported: u32,
    /// The same for when the entity took this row. What the planes hold from before is not its own.
    pub taken: u32,
}

/// A revision rises by 1 with a record's value, and by this with anything else, so that a Sender
/// tells the two apart by its high half.
pub(in crate::replicate) const EDIT: u32 = 1 << 16;
/// Rows are carried from tick to tick in batches of this many.
pub(super) const BATCH: usize = 32;

parts! {
    /// A History's slices beside its rows.
    pub(in crate::replicate) struct Directory / DirectoryMut(size: RowsSize) {
        /// By entity. It is all that a Sender reads of an entity at rest.
        pub revisions: [u32; size.entities],
        pub entities: [StoredEntity; size.entities],
        pub index_of: [Bucket; buckets_for(size.entities)],
        /// By row of all types.
        pub row_states: [RowState; size.rows],
        /// By row of all types, the id under which the game captures it; 0 if it does not.
        pub row_ids: [u32; size.rows],
        /// A stack of indices, whose part from `Totals::live` on is free.
        pub free: [u32; size.entities],
        /// For each batch of rows, the count of ticks at which one last changed.
        pub batch_changes: [u32; size.rows.div_ceil(BATCH)],
        /// For each plane, the count of ticks at which it was last the present one; 0 if never.
        pub plane_visits: [u32; size.planes],
    }
}

/// What a History counts beside its storage.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub live: u32,
    /// No index from here on has ever been used.
    pub end: u32,
    /// How many ticks have begun.
    pub ticks: u32,
    /// Whether any entity has had a parent, and whether this tick has made or changed such a link.
    pub has_parents: bool,
    pub links_changed: bool,
    /// The number last given to an incarnation or a grant.
    serial: u32,
}

impl Totals {
    /// A number that is not 0 and was not given out lately.
    pub(super) const fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(if self.serial == u32::MAX { 2 } else { 1 });
        self.serial
    }
}

/// A History as its Senders read it.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct World<'a> {
    pub directory: Directory<'a>,
    pub rows: Rows<'a>,
    /// Of the planes.
    pub ring: TickRing,
}

impl<'a> World<'a> {
    #[inline]
    pub(in crate::replicate) fn find(&self, id: u32) -> Option<(usize, &'a StoredEntity)> {
        let index = id_table::find(self.directory.index_of, id)? as usize;
        Some((index, self.directory.entities.get(index)?))
    }

    /// Of a record that the entity has.
    #[inline]
    pub(in crate::replicate) fn row_state(
        &self,
        entity: usize,
        record: usize,
    ) -> Option<&'a RowState> {
        let row =
            self.rows.types.get(record)?.first_row.wrapping_add(self.rows.row(entity, record)?);
        self.directory.row_states.get(row as usize)
    }

    /// The present value of a record, if the entity has one.
    #[inline]
    pub(super) fn levels(&self, id: u32, record: usize) -> Option<&'a [u32]> {
        let (index, _) = self
            .find(id)
            .filter(|(_, entity)| entity.records.wrapping_shr(record as u32) & 1 != 0)?;
        self.rows.levels(index, record)
    }
}

/// A History during a tick.
pub(super) struct WorldMut<'a> {
    pub directory: DirectoryMut<'a>,
    pub rows: RowsMut<'a>,
    pub ring: TickRing,
    pub totals: &'a mut Totals,
    pub tick: u32,
}

impl WorldMut<'_> {
    #[inline(always)]
    pub(super) fn shared(&self) -> World<'_> {
        World { directory: self.directory.shared(), rows: self.rows.shared(), ring: self.ring }
    }

    /// Makes the present plane a copy of `previous`, passing over rows that it has right already.
    pub(super) fn carry_forward(&mut self, previous: usize) -> Option<()> {
        let (plane, stride) = (self.ring.place(0), self.rows.size.stride);
        let now = self.totals.ticks.wrapping_add(1).max(1);
        self.totals.ticks = now;
        let visit = core::mem::replace(self.directory.plane_visits.get_mut(plane)?, now);
        for record in (0..self.rows.types.len()).filter(|_| plane != previous) {
            let kind = *self.rows.types.get(record)?;
            let (mut row, first) = (0, kind.first_row as usize);
            while row < kind.rows_used as usize {
                let batch = (first + row) / BATCH;
                let end = ((batch + 1) * BATCH - first).min(kind.rows_used as usize);
                let changed = *self.directory.batch_changes.get(batch)?;
                if visit == 0 || now.wrapping_sub(changed) < now.wrapping_sub(visit) {
                    let start = kind.packed_at(row as u32) as usize;
                    self.rows.copy(
                        previous * stride + start,
                        plane * stride + start,
                        (end - row) * kind.words as usize,
                    )?;
                }
                row = end;
            }
        }
        Some(())
    }

    /// The index of `id`, which is spawned if need be.
    #[inline(never)]
    pub(super) fn find_or_spawn(&mut self, id: u32) -> Result<usize, CaptureError> {
        if id == 0 {
            return Err(CaptureError::ZeroId);
        }
        if let Some((index, _)) = self.shared().find(id) {
            return Ok(index);
        }
        let full = CaptureError::EntitiesFull { id };
        let index = *self.directory.free.get(self.totals.live as usize).ok_or(full)?;
        let incarnation = self.totals.next_serial();
        let entity = self.edit(index as usize).ok_or(full)?;
        (entity.id, entity.incarnation) = (id, incarnation);
        id_table::insert(self.directory.index_of, id, index);
        self.totals.live += 1;
        self.totals.end = self.totals.end.max(index + 1);
        self.totals.links_changed = true;
        Ok(index as usize)
    }

    pub(super) fn despawn(&mut self, id: u32) -> Option<()> {
        let index = id_table::remove(self.directory.index_of, id)?;
        self.remove_records(index as usize, u32::MAX);
        *self.edit(index as usize)? = StoredEntity::zeroed();
        self.totals.live = self.totals.live.checked_sub(1)?;
        *self.directory.free.get_mut(self.totals.live as usize)? = index;
        Some(())
    }

    /// Takes from an entity those of `records` that it has.
    pub(super) fn remove_records(&mut self, index: usize, records: u32) -> Option<()> {
        let entity = self.edit(index)?;
        let lost = entity.records & records;
        (entity.records, entity.adopted) = (entity.records & !lost, entity.adopted & !lost);
        for record in ones(lost) {
            invariant!(self.set_row_id(index, record, 0));
        }
        self.rows.free_rows(index, lost);
        Some(())
    }

    /// The entity, which Senders will look at closely.
    pub(super) fn edit(&mut self, index: usize) -> Option<&mut StoredEntity> {
        let revision = self.directory.revisions.get_mut(index)?;
        *revision = revision.wrapping_add(EDIT);
        self.directory.entities.get_mut(index)
    }

    /// The row of an entity's record, which it is given if it has none and there is one left.
    pub(super) fn find_or_add(&mut self, index: usize, record: usize) -> Option<u32> {
        if self.directory.entities.get(index)?.records.wrapping_shr(record as u32) & 1 != 0 {
            return self.rows.shared().row(index, record);
        }
        let row = self.rows.take_row(index, record)?;
        self.edit(index)?.records |= 1u32.wrapping_shl(record as u32);
        let (revision, first_row) =
            (*self.directory.revisions.get(index)?, self.rows.types.get(record)?.first_row);
        *self.directory.row_states.get_mut((first_row + row) as usize)? = RowState {
            entity: index as u32,
            changed: revision,
            teleported: revision,
            taken: revision,
        };
        Some(row)
    }

    /// Says under which id the game captures a record that the entity has.
    pub(super) fn set_row_id(&mut self, index: usize, record: usize, id: u32) -> Option<()> {
        let row = self.rows.types.get(record)?.first_row + self.rows.shared().row(index, record)?;
        *self.directory.row_ids.get_mut(row as usize)? = id;
        Some(())
    }
}
