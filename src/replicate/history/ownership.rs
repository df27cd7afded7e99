//! Entities whose values come from a client.
//!
//! Each grant has a number of its own, which goes down to the owner with the entity and comes back
//! with what the owner writes. So nothing that was written under an earlier grant is taken, even
//! if the same client owns the entity again.

use core::num::NonZeroU32;

use super::{Entity, History};
use crate::record::RecordSet;
use crate::replicate::error::CaptureError;
use crate::replicate::pool::set_bits;
use crate::replicate::receiver::Receiver;
use crate::storage::Storage;

/// A client's right to write to some records of an entity, as its [`Receiver`] tells of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Grant {
    number: NonZeroU32,
    records: RecordSet,
}

impl Grant {
    /// A grant from its parts, as they pass through another language; none if `number` is 0.
    pub const fn from_parts(number: u32, records: RecordSet) -> Option<Self> {
        match NonZeroU32::new(number) {
            Some(number) => Some(Self { number, records }),
            None => None,
        }
    }

    /// What tells it from the other grants of its server.
    pub const fn number(&self) -> u32 {
        self.number.get()
    }

    /// The records that the client may write.
    pub const fn records(&self) -> RecordSet {
        self.records
    }
}

impl<S: Storage> History<S> {
    /// On a server: makes `client` the one owner of those `records` of an entity, in place of any
    /// earlier owner. With a `client` of 0, the server owns it again.
    ///
    /// The owner is sent the grant with the entity's present values. Once it has written to a
    /// record, it is no longer sent that record, except for one round trip after it restarts or
    /// the entity comes back into its interest. Granting again what is granted changes nothing.
    pub fn grant(&mut self, id: u32, client: u32, records: RecordSet) -> Result<(), CaptureError> {
        let mut world = self.world_mut()?;
        let types = RecordSet::first(world.pool.shelves.len());
        let granted = if client == 0 { 0 } else { (records & types).bits() };
        let (index, entity) = world.shared().find(id).ok_or(CaptureError::UnknownEntity { id })?;
        if (entity.owner, entity.granted) != (client, granted) {
            let grant = if client == 0 { 0 } else { world.census.next_serial() };
            if let Some(entity) = world.edit(index) {
                *entity = Entity { owner: client, grant, granted, adopted: 0, ..*entity };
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
        let index = world.look_up_or_spawn(id)?;
        if let Some(entity) = world.edit(index) {
            let (grant, granted) = (grant.number(), grant.records.bits());
            *entity = Entity { owner: 0, grant, granted, adopted: 0, ..*entity };
        }
        Ok(())
    }

    /// On a server: takes the levels of an entity from `receiver`, which reads what `client` sends.
    ///
    /// Call it for each entity that the receiver tells has spawned or changed, after looking at
    /// the values there if they are not to be trusted. A write outside the client's present grant
    /// is refused whole, and counted. After [`CaptureError::OtherParent`], call it again once the
    /// parents agree: an owner at rest sends nothing more.
    pub fn adopt(
        &mut self,
        id: u32,
        client: u32,
        receiver: &Receiver<impl Storage>,
    ) -> Result<(), CaptureError> {
        let outcome = self.take_over(id, client, receiver);
        if let Err(CaptureError::NotGranted { .. } | CaptureError::OtherParent { .. }) = outcome {
            self.counters.writes_refused += 1;
        }
        outcome
    }

    fn take_over(
        &mut self,
        id: u32,
        client: u32,
        receiver: &Receiver<impl Storage>,
    ) -> Result<(), CaptureError> {
        if receiver.manifest() != self.manifest {
            return Err(CaptureError::OtherManifest);
        }
        let mut world = self.world_mut()?;
        let written = receiver.entity(id).ok_or(CaptureError::UnknownEntity { id })?;
        let records = written.records.bits();
        let is_granted = |(_, entity): &(usize, &Entity)| {
            (entity.owner, Some(entity.grant))
                == (client, written.grant.map(|grant| grant.number()))
                && client != 0
                && records & !entity.granted == 0
        };
        let found = world.shared().find(id).filter(is_granted);
        let (index, &entity) = found.ok_or(CaptureError::NotGranted { id })?;
        if written.parent_id != entity.parent {
            return Err(CaptureError::OtherParent { id });
        }
        for record in set_bits(records & !entity.records) {
            if world.pool.shelves.get(record).is_none_or(|shelf| shelf.rows_taken == shelf.rows) {
                return Err(CaptureError::RecordsFull { id, record: record as u8 });
            }
        }

        for record in set_bits(records) {
            if let Some(levels) = receiver.levels_by_index(record, id)
                && let Some(row) = world.find_or_add(index, record)
                && let Some(mut rack) = world.rack(record)
            {
                rack.store(row, levels, 0);
            }
        }
        if records & !entity.adopted != 0
            && let Some(entity) = world.edit(index)
        {
            entity.adopted |= records;
        }
        Ok(())
    }
}
