//! Entities whose values come from a client.
//!
//! Each grant has a number of its own, which goes down to the owner with the entity and comes back
//! with what the owner writes. So nothing that was written under an earlier grant is taken, even
//! if the same client owns the entity again.

use posewire_simd::invariant;

use super::store::Store;
use super::{History, StoredEntity};
use crate::record::RecordSet;
use crate::replicate::bit_set::ones;
use crate::replicate::coding::EntityShape;
use crate::replicate::error::CaptureError;
use crate::replicate::grant::Grant;
use crate::replicate::rows::Segment;
use crate::storage::Storage;

impl<S: Storage> History<S> {
    /// On a server: makes `client` the one owner of those `records` of an entity, in place of any
    /// earlier owner. With a `client` of 0, the server owns it again.
    ///
    /// The owner is sent the grant with the entity's present values. Once it has written to a
    /// record, it is no longer sent that record, except for one round trip after it restarts or
    /// the entity comes back into its interest. Granting again what is granted changes nothing.
    pub fn grant(&mut self, id: u32, client: u32, records: RecordSet) -> Result<(), CaptureError> {
        let mut world = self.world_mut()?;
        let types = RecordSet::first(world.rows.types.len());
        let granted = if client == 0 { 0 } else { (records & types).bits() };
        let (index, entity) = world.shared().find(id).ok_or(CaptureError::UnknownEntity { id })?;
        if (entity.owner, entity.granted) != (client, granted) {
            let grant = if client == 0 { 0 } else { world.totals.next_serial() };
            if let Some(entity) = world.edit(index) {
                *entity = StoredEntity { owner: client, grant, granted, adopted: 0, ..*entity };
            }
        }
        Ok(())
    }

    /// The client that owns an entity; 0 if none does.
    pub fn owner(&self, id: u32) -> u32 {
        self.world().find(id).map_or(0, |(_, entity)| entity.owner)
    }

    /// On a client: has what is captured of an entity go to the server under `grant`, from
    /// [`Entity::grant`](crate::replicate::Entity::grant). Only the granted records go. When the
    /// grant ends, [`despawn`](Self::despawn) the entity here.
    pub fn claim(&mut self, id: u32, grant: Grant) -> Result<(), CaptureError> {
        let mut world = self.world_mut()?;
        let index = world.find_or_spawn(id)?;
        if let Some(entity) = world.edit(index) {
            let (grant, granted) = (grant.number(), grant.records().bits());
            *entity = StoredEntity { owner: 0, grant, granted, adopted: 0, ..*entity };
        }
        Ok(())
    }

    /// The grant that an entity is under.
    pub(crate) fn grant_of(&self, id: u32) -> Option<Grant> {
        let (_, entity) = self.world().find(id)?;
        Grant::from_parts(entity.grant, RecordSet::from_bits(entity.granted))
    }

    /// Whether `client` may write an entity as `written`, and there is room for it. A refusal is counted.
    pub(in crate::replicate) fn admit(
        &mut self,
        id: u32,
        client: u32,
        written: &EntityShape,
    ) -> Result<(), CaptureError> {
        let world = self.world_mut()?;
        let is_granted = |entity: &&StoredEntity| {
            client != 0
                && (entity.owner, entity.grant) == (client, written.grant)
                && written.records & !entity.granted == 0
        };
        let refusal = match world.shared().find(id).map(|(_, entity)| entity).filter(is_granted) {
            None => CaptureError::NotGranted { id },
            Some(entity) if entity.parent != written.parent => CaptureError::OtherParent { id },
            Some(entity) => {
                let is_full = |&record: &usize| {
                    world.rows.types.get(record).is_none_or(|kind| kind.rows_taken == kind.rows)
                };
                let full = ones(written.records & !entity.records).find(is_full);
                return full.map_or(Ok(()), |record| {
                    Err(CaptureError::RecordsFull { id, record: record as u8 })
                });
            }
        };
        self.counters.writes_refused += 1;
        Err(refusal)
    }

    /// Stores a record of an entity that exists, whoever owns it. With `adopt`, its values come
    /// from the owner from now on.
    pub(crate) fn overwrite(
        &mut self,
        id: u32,
        record: usize,
        levels: &[u32],
        adopt: bool,
    ) -> Option<()> {
        let backend = self.backend;
        let mut world = self.world_mut().ok()?;
        let (index, &StoredEntity { adopted, .. }) = world.shared().find(id)?;
        let (store, row) =
            (Store::new(&world, backend, record)?, world.find_or_add(index, record)?);
        invariant!(store.overwrite(&mut world, row, levels));
        let bit = 1u32.wrapping_shl(record as u32);
        if adopt && adopted & bit == 0 {
            world.edit(index)?.adopted |= bit;
            world.set_row_id(index, record, 0)?;
        }
        Some(())
    }

    /// Whether the game has captured a record since this was last asked. A capture gives a row that
    /// has lost its id the id again.
    pub(crate) fn take_capture_mark(&mut self, id: u32, record: usize) -> Option<bool> {
        let world = self.world_mut().ok()?;
        world.shared().levels(id, record)?;
        let (index, _) = world.shared().find(id)?;
        let row = world.rows.shared().row(index, record)?;
        let row = world.rows.types.get(record)?.first_row.wrapping_add(row);
        Some(core::mem::take(world.directory.row_ids.get_mut(row as usize)?) != 0)
    }

    /// Reads what a record's row held `age` ticks ago. If the record is younger than that, or the
    /// tick was skipped, those are other levels.
    pub(crate) fn recall(&self, id: u32, record: usize, age: u32, out: &mut [u32]) -> Option<()> {
        let world = self.world();
        world.levels(id, record).filter(|_| age < world.ring.len())?;
        let (rows, (index, _)) = (world.rows, world.find(id)?);
        let packed = rows.planes.get(rows.packed_range(index, record, world.ring.place(age))?)?;
        for (block, word, lane) in Segment::blocks(rows.types.get(record)?.segments(rows.segments))
        {
            for (level, lane) in out.iter_mut().skip(lane).zip(block.lanes()) {
                let word = packed.get(word.wrapping_add(lane.word as usize))?;
                *level = word.wrapping_shr(lane.shift) & lane.top;
            }
        }
        Some(())
    }
}
