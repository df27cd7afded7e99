//! Playing what owners send into a server's world, at an even pace.
//!
//! An owner's packets arrive unevenly. Taken as they come, one of the server's ticks would get two
//! of the owner's and the next none, and every other client would be shown that. So each owned
//! entity has a short ring and a clock of its own, and is sampled once a tick as a client samples it
//! once a frame.

mod owned;

use self::owned::{OwnedEntity, PlayoutParts};
use super::MotionSettings;
use super::path::{PathParts, PathPartsMut, Paths};
use super::rows::{PoolPlan, RecordRings, RecordRingsMut, RecordRingsSize};
use super::tracks::RingSize;
use crate::id_table::{Bucket, buckets_for};
use crate::record::{RecordSet, TransformLayout};
use crate::replicate::{Capacity, CaptureError, Entity, History, Receiver};
use crate::scene::{Worklist, WorklistView};
use crate::storage::{claim, parts};
use crate::{Storage, StorageError};

/// How far behind an owner's newest write its entity is played, before jitter adds to that. It
/// covers the wait for the server's next tick, and most of one lost packet.
const DELAY_TICKS: f32 = 1.5;

/// What a [`Playout`] has refused since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct PlayoutCounters {
    /// Writes outside the client's present grant, or under another parent. A few follow a handover.
    pub writes_refused: u64,
}

/// Puts what clients write to the entities that they own into a server's [`History`], evenly.
///
/// It takes the place of [`History::adopt`], at the price of about two ticks of delay. An owner's
/// jitter and loss then reach nobody else, and an entity keeps moving while it changes hands.
///
/// | When | Call |
/// |---|---|
/// | To give an entity away | [`grant`](Self::grant) |
/// | After each packet from a client | [`receive`](Self::receive) |
/// | Each tick, after the captures | [`play`](Self::play) |
#[derive(Clone, Debug)]
pub struct Playout<S> {
    storage: S,
    size: RecordRingsSize,
    /// Its hash.
    manifest: u64,
    settings: MotionSettings,
    counters: PlayoutCounters,
}

/// The settings that owners are played with.
const fn for_owners(settings: &MotionSettings) -> MotionSettings {
    MotionSettings { delay_ticks: DELAY_TICKS, ..*settings }
}

const fn sizes(capacity: &Capacity<'_>, settings: &MotionSettings) -> RecordRingsSize {
    let shape = RingSize::new(capacity.entities(), for_owners(settings).smoother_depth());
    PoolPlan::of(capacity).size(shape)
}

parts! {
    struct PlayoutStorage / PlayoutStorageMut(size: RecordRingsSize) {
        paths: (PathParts / PathPartsMut; &size.shape),
        rows: (RecordRings / RecordRingsMut; size),
        kept: [u32; size.shape.samples()],
        owned: [OwnedEntity; size.shape.nodes],
        index_of: [Bucket; buckets_for(size.shape.nodes)],
        free: (WorklistView / Worklist; &size.shape.nodes),
        used: (WorklistView / Worklist; &size.shape.nodes),
    }
}

impl Playout<()> {
    /// The storage for as many owned entities as `capacity` has room for, among all clients.
    pub const fn storage_words(capacity: &Capacity<'_>, settings: &MotionSettings) -> usize {
        PlayoutStorage::words(&sizes(capacity, settings))
    }
}

impl<S: Storage> Playout<S> {
    /// A playout for as many owned entities as `capacity` has room for, among all clients. Its
    /// manifest is the History's, and `settings` are the clients'.
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](Playout::storage_words).
    pub fn new(
        capacity: &Capacity<'_>,
        settings: MotionSettings,
        mut storage: S,
    ) -> Result<Self, StorageError> {
        claim(storage.as_mut(), Playout::storage_words(capacity, &settings))?;
        let (size, settings) = (sizes(capacity, &settings), for_owners(&settings));
        let (manifest, counters) = (capacity.manifest().hash(), PlayoutCounters::default());
        let mut playout = Self { storage, size, manifest, settings, counters };
        let (mut parts, _) = playout.parts();
        parts.rows.lay_out(&PoolPlan::of(capacity), size.shape.depth);
        size.shape.indices().for_each(|index| _ = parts.free.insert(index));
        Ok(playout)
    }

    /// As [`History::grant`]. The server's captures count until the owner's writes take over. With
    /// none, the entity goes on at its last velocity.
    ///
    /// # Errors
    /// Those of `History::grant`, or `EntitiesFull` if as many are owned as there is room for.
    /// Nothing is then granted.
    pub fn grant(
        &mut self,
        history: &mut History<impl Storage>,
        id: u32,
        client: u32,
        records: RecordSet,
    ) -> Result<(), CaptureError> {
        if client != 0 {
            let (mut parts, mut used) = self.parts();
            parts.find_or_add(id, &mut used).ok_or(CaptureError::EntitiesFull { id })?;
        }
        history.grant(id, client, records)
    }

    /// Takes in what `client` has written, from the `receiver` that reads its packets. Call it after
    /// each packet, at any time.
    ///
    /// `is_believable` is asked about each entity with new values, which it can look at in the
    /// receiver. A write outside the client's present grant, or under another parent than the
    /// History has, is refused whole and counted.
    ///
    /// # Errors
    /// `OtherManifest`, or `EntitiesFull` or `RecordsFull` for the first entity without room.
    pub fn receive(
        &mut self,
        history: &History<impl Storage>,
        client: u32,
        receiver: &Receiver<impl Storage>,
        transforms: &[TransformLayout<'_>],
        mut is_believable: impl FnMut(&Entity) -> bool,
    ) -> Result<(), CaptureError> {
        if receiver.manifest() != self.manifest {
            return Err(CaptureError::OtherManifest);
        }
        let ((mut parts, mut used), mut outcome, mut refused) = (self.parts(), Ok(()), 0);
        for entity in receiver.entities() {
            let (id, claimed) = (entity.id, entity.grant.map(|grant| grant.number()));
            let is_granted = client != 0
                && history.owner(id) == client
                && history.parent(id) == entity.parent_id
                && history.grant_of(id).is_some_and(|grant| {
                    Some(grant.number()) == claimed && grant.records().contains(entity.records)
                });
            if !is_granted {
                refused += u64::from(receiver.tick() == Some(entity.changed_at));
                continue;
            }
            let taken = parts
                .find_or_add(id, &mut used)
                .ok_or(CaptureError::EntitiesFull { id })
                .and_then(|index| {
                    parts.follow_grant(index, history);
                    parts.take(index, &entity, receiver, transforms, &mut is_believable)
                });
            outcome = outcome.and(taken);
        }
        self.counters.writes_refused += refused;
        outcome
    }

    /// Gives each owned entity its values for this tick. Call it once a tick, after the captures and
    /// grants and before `end_tick`.
    pub fn play(
        &mut self,
        history: &mut History<impl Storage>,
        transforms: &[TransformLayout<'_>],
    ) {
        let (mut parts, mut used) = self.parts();
        used.retain(|index| {
            let is_owned = parts.follow_grant(index, history).is_some();
            match is_owned {
                true => parts.play(index, history, transforms),
                false => parts.release(index),
            };
            is_owned
        });
    }

    /// What has been refused so far.
    pub fn counters(&self) -> PlayoutCounters {
        self.counters
    }

    /// Also gives the list of the indices that are in use.
    fn parts(&mut self) -> (PlayoutParts<'_>, Worklist<'_>) {
        let PlayoutStorageMut { paths, rows, kept, owned, index_of, free, used, .. } =
            PlayoutStorageMut::take(&mut self.storage.as_mut(), &self.size);
        let settings = &self.settings;
        let paths = Paths::new(paths, settings);
        (PlayoutParts { settings, paths, rows, kept, owned, index_of, free }, used)
    }
}
