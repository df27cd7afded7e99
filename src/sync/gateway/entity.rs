//! What a gateway holds for one entity.

use bytemuck::{Pod, Zeroable};
use posewire_simd::invariant;

use super::cache::{Cache, CacheEntry, MaybeTick};
use super::capacity::GatewayCapacity;
use super::list::List;
use super::tiers::{Band, Bands};
use crate::storage::{UnalignedU64, parts};
use crate::sync::sets::stored;
use crate::sync::time::is_before;
use crate::sync::{Audience, ByteReader, ByteWriter, ContainerRef};
use crate::sync::{MemberSets, StateMessage, SyncError};
use crate::tick::is_after;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct EntityHeader {
    pub(super) net_id: UnalignedU64,
    pub(super) worker: UnalignedU64,
    pub(super) owner: UnalignedU64,
    pub(super) epoch: u32,
    pub(super) generation: u32,
    /// The highest tick of any message.
    pub(super) newest: MaybeTick,
    pub(super) bands: Bands,
    /// In its wire form.
    container: [u8; ContainerRef::MAX_BYTES.next_multiple_of(4)],
    /// While the block is vacant, the next vacant one.
    pub(super) next_vacant: u32,
}

impl EntityHeader {
    pub(super) fn set_container(&mut self, container: ContainerRef) -> Result<(), SyncError> {
        ByteWriter::new(&mut self.container).write(container)
    }

    /// The head of a message that the gateway makes itself.
    pub(super) fn message(&self, tick: u32) -> StateMessage<'static> {
        let container = invariant!(ByteReader::new(&self.container).read()).unwrap_or_default();
        let Self { net_id: UnalignedU64(net_id), epoch, .. } = *self;
        StateMessage { net_id, epoch, tick, container, ..StateMessage::default() }
    }

    /// Whether deltas may have followed a cached keyframe.
    pub(super) fn has_passed(&self, entry: &CacheEntry) -> bool {
        self.newest.get().is_some_and(|newest| newest != entry.stamp.tick)
    }

    /// Notes a message's tick. Returns whether it is as new as any.
    pub(super) fn see(&mut self, tick: u32) -> bool {
        let is_newest = self.newest.get().is_none_or(|newest| !is_before(tick, newest));
        if is_newest {
            self.newest = MaybeTick::new(tick);
        }
        is_newest
    }
}

/// A client that holds the entity.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Observer {
    pub(super) client: UnalignedU64,
    /// A bit for each rated behaviour of which the client has missed a chunk.
    pub(super) behind: UnalignedU64,
    pub(super) band: Band,
}

/// A behaviour's bit in [`Observer::behind`]. Those from 64 up have none, and count as unrated.
#[inline]
pub(super) const fn behind_bit(behaviour: u8) -> u64 {
    1_u64.unbounded_shl(behaviour as u32)
}

parts! {
    /// One entity's words.
    pub(super) struct BlockParts / BlockPartsMut(capacity: GatewayCapacity) {
        header: [EntityHeader; 1],
        /// How many entries and observers there are.
        counts: [[u32; 2]; 1],
        entries: [CacheEntry; capacity.behaviours],
        bodies: [[u8; 4]; capacity.cache_words()],
        observers: [Observer; capacity.observers],
        sets: [u32; capacity.set_words()],
    }
}

/// A view of an entity's block.
pub(super) struct EntityBlock<'a> {
    pub(super) header: &'a mut EntityHeader,
    pub(super) cache: Cache<'a>,
    /// Ascending by client.
    pub(super) observers: List<'a, Observer>,
    pub(super) sets: &'a mut [u32],
}

impl<'a> EntityBlock<'a> {
    #[inline]
    pub(super) fn at(
        blocks: &'a mut [u32],
        capacity: &'a GatewayCapacity,
        slot: u32,
    ) -> Option<Self> {
        let mut words =
            blocks.get_mut((slot as usize).checked_mul(BlockParts::words(capacity))?..)?;
        let BlockPartsMut { header, counts, entries, bodies, observers, sets, .. } =
            BlockPartsMut::cut(&mut words, capacity)?;
        let [entry_count, observer_count] = counts.first_mut()?;
        let cache =
            Cache { entries: List::new(entry_count, entries), bodies: bodies.as_flattened_mut() };
        let observers = List::new(observer_count, observers);
        Some(Self { header: header.first_mut()?, cache, observers, sets })
    }

    pub(super) fn find_observer(&self, client: u64) -> Result<usize, usize> {
        self.observers.binary_search_by_key(&client, |observer| observer.client.0)
    }

    /// Returns whether `client` was an observer.
    pub(super) fn remove_observer(&mut self, client: u64) -> bool {
        self.find_observer(client).map(|at| self.observers.remove(at)).is_ok()
    }
}

/// Who may see what.
#[derive(Clone, Copy)]
pub(super) struct Visibility<'a> {
    pub(super) owner: u64,
    pub(super) generation: u32,
    pub(super) sets: MemberSets<'a>,
}

impl<'a> Visibility<'a> {
    #[inline]
    pub(super) fn held(header: &EntityHeader, sets: &'a [u32]) -> Self {
        Self { owner: header.owner.0, generation: header.generation, sets: stored::load(sets) }
    }

    #[inline]
    pub(super) fn includes(&self, client: u64, behaviour: u8, audience: Audience) -> bool {
        match audience {
            Audience::Everyone => true,
            Audience::Owner => client == self.owner && client != 0,
            Audience::WorkersOnly => false,
            Audience::Custom => self.sets.admits(behaviour, client),
        }
    }

    /// Whether a chunk was written for member sets that have not arrived yet. They may leave out
    /// any present member, so nobody gets it.
    #[inline]
    pub(super) fn awaits_sets(&self, audience: Audience, generation: u32) -> bool {
        audience == Audience::Custom && is_after(generation, self.generation)
    }

    pub(super) fn shows(&self, client: u64, entry: &CacheEntry) -> bool {
        self.includes(client, entry.behaviour, entry.audience())
            && !self.awaits_sets(entry.audience(), entry.stamp.generation)
    }
}
