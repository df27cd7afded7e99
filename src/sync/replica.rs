//! The receiving side: chunks reach one entity's behaviours.

use bytemuck::{Pod, Zeroable};

use super::time::{HORIZON, is_at_or_before};
use super::{Behaviour, ByteReader, Chunk, Content, Delivery, Envelope, Flags};
use super::{Limit, StateMessage, SyncError};
use crate::storage::{self, parts};
use crate::tick::ticks_after;
use crate::{Storage, StorageError};

/// Hands chunks to one entity's behaviours, on a client or a worker that holds a ghost.
///
/// Once a client has left a behaviour's audience, it drops sequenced chunks that were written
/// before then, also after it has joined again. Keep it for as long as the entity is held.
#[derive(Debug)]
pub struct Replica<S> {
    storage: S,
    behaviours: usize,
}

/// What became of an envelope's chunks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Received {
    /// Chunks that a behaviour read.
    pub applied: u8,
    /// Chunks that cleared a behaviour.
    pub cleared: u8,
    /// Sequenced chunks from before their behaviour was cleared.
    pub stale: u8,
    /// Chunks for an index that no behaviour has.
    pub unknown: u8,
    /// Chunks that their behaviour refused. The others are not affected.
    pub failed: u8,
    /// The index and the error of the first that did.
    pub first_failure: Option<(u8, SyncError)>,
}

/// The tick at which a behaviour was last cleared.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Guard {
    tick: u32,
    is_set: u32,
}

impl Guard {
    /// Whether a sequenced chunk of `tick` is too old.
    fn stops(&mut self, tick: u32) -> bool {
        // Lifted when nothing that old can still arrive, or the wrap would make it bite again.
        if ticks_after(tick, self.tick) >= HORIZON as i32 {
            self.is_set = 0;
        }
        self.is_set != 0 && is_at_or_before(tick, self.tick)
    }
}

parts! {
    struct ReplicaParts / ReplicaPartsMut(behaviours: usize) {
        guards: [Guard; *behaviours],
    }
}

impl Replica<()> {
    /// The words for an entity with so many behaviours.
    pub const fn storage_words(behaviours: usize) -> usize {
        ReplicaParts::words(&behaviours)
    }
}

impl<S: Storage> Replica<S> {
    /// A replica of an entity with up to so many behaviours.
    pub fn new(behaviours: usize, mut storage: S) -> Result<Self, StorageError> {
        storage::claim(storage.as_mut(), Replica::storage_words(behaviours))?;
        Ok(Self { storage, behaviours })
    }

    /// Applies a spawn's snapshot.
    pub fn spawn(
        &mut self,
        snapshot: Envelope<'_>,
        behaviours: &mut [&mut dyn Behaviour],
    ) -> Result<Received, SyncError> {
        self.deliver(snapshot, Content::Snapshot, behaviours, |_, _| true)
    }

    /// Applies a message, which the game has matched to this entity by its `net_id`.
    pub fn receive(
        &mut self,
        message: &StateMessage<'_>,
        behaviours: &mut [&mut dyn Behaviour],
    ) -> Result<Received, SyncError> {
        let StateMessage { tick, delivery, envelope, .. } = *message;
        self.deliver(envelope, Content::Keyframe, behaviours, |guard, chunk| {
            if delivery == Delivery::Sequenced && guard.stops(tick) {
                return false;
            }
            if chunk.flags.contains(Flags::CLEARED) {
                *guard = Guard { tick, is_set: 1 };
            }
            true
        })
    }

    /// Hands on the chunks that `admit` lets through, the keyframes among them as `full`.
    fn deliver(
        &mut self,
        envelope: Envelope<'_>,
        full: Content,
        behaviours: &mut [&mut dyn Behaviour],
        admit: impl Fn(&mut Guard, Chunk<'_>) -> bool,
    ) -> Result<Received, SyncError> {
        Limit::Behaviours.check(behaviours.len(), self.behaviours)?;
        let guards = ReplicaPartsMut::take(&mut self.storage.as_mut(), &self.behaviours).guards;
        // No count can overflow: an envelope has at most 255 chunks.
        let mut received = Received::default();
        for chunk in envelope.chunks() {
            let index = usize::from(chunk.behaviour);
            let Some((behaviour, guard)) = behaviours.get_mut(index).zip(guards.get_mut(index))
            else {
                received.unknown += 1;
                continue;
            };
            if !admit(guard, chunk) {
                received.stale += 1;
            } else if chunk.flags.contains(Flags::CLEARED) {
                behaviour.cleared();
                received.cleared += 1;
            } else {
                let content = if chunk.flags.contains(Flags::FULL) { full } else { Content::Delta };
                match behaviour.read(content, &mut ByteReader::new(chunk.body)) {
                    Ok(()) => received.applied += 1,
                    Err(error) => {
                        received.failed += 1;
                        received.first_failure.get_or_insert((chunk.behaviour, error));
                    }
                }
            }
        }
        Ok(received)
    }
}
