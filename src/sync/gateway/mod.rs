//! The gateway's side: chunks go to the clients that may see them, unread.

mod cache;
mod capacity;
mod entity;
mod list;
mod membership;
mod relay;
mod tiers;

use bytemuck::Zeroable;
pub use capacity::GatewayCapacity;
use entity::{BlockParts, EntityBlock, EntityHeader};
pub use tiers::{Tiers, Viewer};

use super::{AudienceMessage, Delivery, Destination, Envelope, EnvelopeWriter, Limit, Spawn};
use super::{StateMessage, SyncError, TickRate};
use crate::id_table::{WideBucket, buckets_for};
use crate::storage::{self, UnalignedU64, parts};
use crate::tick::is_after;
use crate::{Storage, StorageError, Vec3, id_table};

/// Relays workers' chunks to clients by audience and distance, and keeps each behaviour's last
/// keyframe for those who come late.
///
/// An entity lives from a worker's [`spawn`](Self::spawn) to its [`despawn`](Self::despawn). The
/// game decides which clients [`observe`](Self::observe) it, says where they are with
/// [`place`](Self::place), and passes each of the worker's messages to [`receive`](Self::receive).
/// Workers and clients are named by the game's own ids.
#[derive(Debug)]
pub struct Gateway<S> {
    storage: S,
    capacity: GatewayCapacity,
    rate: TickRate,
    len: usize,
    /// The first vacant block; each names the next.
    vacant: u32,
    counters: GatewayCounters,
}

/// Something for the game to send to a client. It lasts until the callback returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum ToClient<'a> {
    /// A [`StateMessage`].
    #[non_exhaustive]
    Message {
        /// How it must travel.
        delivery: Delivery,
        /// Its wire form.
        bytes: &'a [u8],
    },
    /// The keyframes for the game's own spawn message, which must travel reliably.
    #[non_exhaustive]
    Spawn {
        /// The entity.
        net_id: u64,
        /// What the client may see of it.
        snapshot: Envelope<'a>,
    },
}

/// What a [`Gateway`] has dropped or held back in the ordinary course of things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct GatewayCounters {
    /// Messages for an entity that it does not hold.
    pub unknown_entity: u64,
    /// Messages and spawns of an epoch that has passed.
    pub old_epoch: u64,
    /// Those from a worker that does not have authority.
    pub wrong_worker: u64,
    /// Member sets older than those held.
    pub old_sets: u64,
    /// Keyframes that were relayed but not cached, as a newer one was.
    pub delayed_keyframes: u64,
    /// Chunks kept from a member because they came ahead of their member sets.
    pub ahead_of_sets: u64,
    /// Chunks kept from a client by its distance.
    pub withheld: u64,
}

impl GatewayCounters {
    /// Whether `worker` may speak for an entity. Only one that `claims` it may take it over, with
    /// a newer epoch.
    fn accept(&mut self, header: &EntityHeader, worker: u64, epoch: u32, claims: bool) -> bool {
        if is_after(header.epoch, epoch) {
            self.old_epoch += 1;
            return false;
        }
        let accepted = worker == { header.worker.0 } || (claims && epoch != header.epoch);
        self.wrong_worker += u64::from(!accepted);
        accepted
    }
}

parts! {
    struct GatewayParts / GatewayPartsMut(capacity: GatewayCapacity) {
        /// From entities' ids to their blocks.
        table: [WideBucket; buckets_for(capacity.entities)],
        /// Room for one outgoing message.
        scratch: [[u8; 4]; capacity.scratch_words()],
        blocks: [u32; capacity.entities.saturating_mul(BlockParts::words(capacity))],
    }
}

impl Gateway<()> {
    /// The words for a gateway of this capacity.
    pub const fn storage_words(capacity: GatewayCapacity) -> usize {
        GatewayParts::words(&capacity)
    }
}

impl<S: Storage> Gateway<S> {
    /// A gateway with no entities, for workers that tick at `rate`.
    pub fn new(
        capacity: GatewayCapacity,
        rate: TickRate,
        mut storage: S,
    ) -> Result<Self, StorageError> {
        storage::claim(storage.as_mut(), GatewayParts::words(&capacity))?;
        let counters = GatewayCounters::default();
        let mut gateway = Self { storage, capacity, rate, len: 0, vacant: 0, counters };
        gateway.for_each_block(|slot, entity| entity.header.next_vacant = slot.wrapping_add(1));
        Ok(gateway)
    }

    /// Adds an entity, or replaces its cache, owner and sets. A newer epoch makes `worker` its
    /// authority. Clients that hold it are sent what they lose, and then a new snapshot.
    pub fn spawn(
        &mut self,
        worker: u64,
        spawn: &Spawn<'_>,
        mut send: impl FnMut(u64, ToClient<'_>),
    ) -> Result<(), SyncError> {
        let (vacant, len, bands) = (self.vacant, self.len, Tiers::NORMAL.at(self.rate));
        let (mut entities, mut dispatch) = self.open(&mut send);
        if let Ok(mut entity) = entities.get(spawn.net_id) {
            if dispatch.counters.accept(entity.header, worker, spawn.epoch, true) {
                entity.spawn(spawn, spawn.epoch != entity.header.epoch, &mut dispatch)?;
                entity.header.worker = UnalignedU64(worker);
            }
            return Ok(());
        }

        let full = SyncError::Full { limit: Limit::Entities, needed: len + 1 };
        let mut entity = entities.at(vacant).ok_or(full)?;
        let next_vacant = entity.header.next_vacant;
        *entity.header = EntityHeader::zeroed();
        (entity.header.net_id, entity.header.worker) =
            (UnalignedU64(spawn.net_id), UnalignedU64(worker));
        (entity.header.bands, entity.header.next_vacant) = (bands, next_vacant);
        entity.spawn(spawn, true, &mut dispatch)?;
        id_table::insert(entities.table, spawn.net_id, vacant);
        (self.vacant, self.len) = (next_vacant, len + 1);
        Ok(())
    }

    /// Forgets an entity. Returns whether it was held.
    pub fn despawn(&mut self, net_id: u64) -> bool {
        let vacant = self.vacant;
        let mut entities = self.parts().0;
        let Some(slot) = id_table::remove(entities.table, net_id) else { return false };
        if let Some(mut entity) = entities.at(slot) {
            entity.observers.clear();
            entity.header.next_vacant = vacant;
        }
        (self.vacant, self.len) = (slot, self.len - 1);
        true
    }

    /// Has `client` hold an entity, and returns the snapshot for its spawn message. It counts as
    /// far away until the entity is next [placed](Self::place).
    pub fn observe(&mut self, net_id: u64, client: u64) -> Result<Envelope<'_>, SyncError> {
        let (mut entities, scratch, _) = self.parts();
        entities.get(net_id)?.observe(client, scratch)
    }

    /// Stops sending an entity to `client`. Returns whether the client held it.
    pub fn unobserve(&mut self, net_id: u64, client: u64) -> bool {
        self.parts().0.get(net_id).is_ok_and(|mut entity| entity.remove_observer(client))
    }

    /// Stops sending anything to `client`. This looks at every entity.
    pub fn disconnect(&mut self, client: u64) {
        self.for_each_block(|_, mut entity| _ = entity.remove_observer(client));
    }

    /// Gives an entity a position and tiers, and so puts each client that holds it into a
    /// distance band. `viewer` says where a client looks from.
    pub fn place<'v>(
        &mut self,
        net_id: u64,
        position: Vec3,
        tiers: Tiers,
        mut viewer: impl FnMut(u64) -> Viewer<'v>,
    ) -> Result<(), SyncError> {
        let bands = tiers.at(self.rate);
        let mut entities = self.parts().0;
        let mut entity = entities.get(net_id)?;
        entity.header.bands = bands;
        for observer in entity.observers.iter_mut() {
            observer.band = bands.band(net_id, position, viewer(observer.client.0));
        }
        Ok(())
    }

    /// Takes a [`StateMessage`] or an [`AudienceMessage`] from `worker`, and calls `send` with
    /// each client and what it gets.
    ///
    /// A message that is malformed or does not fit is an error, and nothing of it is cached or
    /// sent. One that is merely out of date is [counted](Self::counters).
    pub fn receive(
        &mut self,
        worker: u64,
        message: &[u8],
        mut send: impl FnMut(u64, ToClient<'_>),
    ) -> Result<(), SyncError> {
        let (mut entities, mut dispatch) = self.open(&mut send);
        entities.receive(worker, message, &mut dispatch)
    }

    /// How many entities it holds.
    pub const fn entities(&self) -> usize {
        self.len
    }

    /// What it has dropped or held back so far.
    pub const fn counters(&self) -> GatewayCounters {
        self.counters
    }

    fn for_each_block(&mut self, mut visit: impl FnMut(u32, EntityBlock<'_>)) {
        let mut entities = self.parts().0;
        for slot in 0..u32::MAX {
            let Some(entity) = entities.at(slot) else { break };
            visit(slot, entity);
        }
    }

    fn open<'a>(&'a mut self, send: &'a mut SendCallback<'a>) -> (Entities<'a>, Dispatch<'a>) {
        let (entities, scratch, counters) = self.parts();
        (entities, Dispatch { scratch, counters, send })
    }

    fn parts(&mut self) -> (Entities<'_>, &mut [u8], &mut GatewayCounters) {
        let GatewayPartsMut { size: capacity, table, scratch, blocks } =
            GatewayPartsMut::take(&mut self.storage.as_mut(), &self.capacity);
        (Entities { capacity, table, blocks }, scratch.as_flattened_mut(), &mut self.counters)
    }
}

/// The blocks, and the table that finds them.
struct Entities<'a> {
    capacity: &'a GatewayCapacity,
    table: &'a mut [WideBucket],
    blocks: &'a mut [u32],
}

impl Entities<'_> {
    fn at(&mut self, slot: u32) -> Option<EntityBlock<'_>> {
        EntityBlock::at(self.blocks, self.capacity, slot)
    }

    fn get(&mut self, net_id: u64) -> Result<EntityBlock<'_>, SyncError> {
        let entity = id_table::find(self.table, net_id).and_then(|slot| self.at(slot));
        entity.ok_or(SyncError::UnknownEntity { net_id })
    }

    fn receive(
        &mut self,
        worker: u64,
        bytes: &[u8],
        dispatch: &mut Dispatch<'_>,
    ) -> Result<(), SyncError> {
        if bytes.first() == Some(&AudienceMessage::ID) {
            let message = AudienceMessage::parse(bytes)?;
            let entity = self.addressed(message.net_id, worker, message.epoch, dispatch.counters);
            return entity.map_or(Ok(()), |mut entity| entity.change_sets(&message, dispatch));
        }
        let message = StateMessage::parse(bytes)?;
        if message.destination != Destination::Gateway {
            return Err(SyncError::WrongMessage { id: message.destination as u8 });
        }
        Limit::EnvelopeBytes
            .check(message.envelope.as_bytes().len(), self.capacity.envelope_bytes)?;
        let entity = self.addressed(message.net_id, worker, message.epoch, dispatch.counters);
        entity.map_or(Ok(()), |mut entity| entity.relay(&message, dispatch))
    }

    /// The entity that a message is for, unless the message is to be dropped.
    fn addressed(
        &mut self,
        net_id: u64,
        worker: u64,
        epoch: u32,
        counters: &mut GatewayCounters,
    ) -> Option<EntityBlock<'_>> {
        let entity = self.get(net_id).inspect_err(|_| counters.unknown_entity += 1).ok()?;
        counters.accept(entity.header, worker, epoch, false).then_some(entity)
    }
}

/// The game's callback. Behind `dyn`, the relay is compiled once however many callbacks there are.
type SendCallback<'a> = dyn FnMut(u64, ToClient<'_>) + 'a;

/// Where messages to clients are made and sent.
struct Dispatch<'a> {
    /// Large enough for any of them.
    scratch: &'a mut [u8],
    counters: &'a mut GatewayCounters,
    send: &'a mut SendCallback<'a>,
}

impl Dispatch<'_> {
    /// Sends `client` the chunks that `fill` adds, if there are any.
    #[inline]
    fn post(
        &mut self,
        client: u64,
        header: &StateMessage<'_>,
        fill: impl FnOnce(&mut EnvelopeWriter<'_, '_>) -> Result<(), SyncError>,
    ) -> Result<(), SyncError> {
        let (bytes, _) = header.build(self.scratch, fill)?;
        if !bytes.is_empty() {
            (self.send)(client, ToClient::Message { delivery: header.delivery, bytes });
        }
        Ok(())
    }
}
