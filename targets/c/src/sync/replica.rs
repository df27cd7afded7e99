//! The sync channel: the receiving side.

use core::ffi::c_void;

use posewire::sync::{Envelope, Received, Replica};

use super::behaviour::{check_count, posewire_behaviour, with_behaviours};
use super::message::posewire_state_message;
use crate::argument::Optional;
use crate::error::{Failure, Result};
use crate::object::{Object, Storage, memory_for_words};
use crate::values::posewire_memory;

/// What became of an envelope's chunks.
#[repr(C)]
pub struct posewire_received {
    /// Chunks that a behaviour read.
    pub applied: u32,
    /// Chunks that cleared a behaviour.
    pub cleared: u32,
    /// Sequenced chunks from before their behaviour was cleared.
    pub stale: u32,
    /// Chunks for an index that no behaviour has.
    pub unknown: u32,
    /// Chunks that their behaviour refused.
    pub failed: u32,
    /// Zero.
    pub reserved: [u32; 3],
}

/// Gives the counts, and fails if any chunk did.
fn tell(received: Received, out: Optional<posewire_received>) -> Result {
    out.write(posewire_received {
        applied: received.applied.into(),
        cleared: received.cleared.into(),
        stale: received.stale.into(),
        unknown: received.unknown.into(),
        failed: received.failed.into(),
        reserved: [0; 3],
    });
    received.first_failure.map_or(Ok(()), |(index, error)| Err(Failure::Chunk(index, error)))
}

/// Hands chunks to one entity's behaviours, on a client or a worker that holds a ghost. Keep it for
/// as long as the entity is held.
pub struct posewire_replica(Replica<Storage>);

impl Object for posewire_replica {
    const TAG: [u8; 4] = *b"repl";
}

exports!(
    /// Gives the block that a replica of up to that many behaviours needs.
    fn posewire_replica_memory(behaviours: usize, memory: *mut posewire_memory) {
        let words = Replica::storage_words(check_count(behaviours)?);
        output!(memory).write(memory_for_words::<posewire_replica>(words)?);
    }

    /// Makes a replica.
    fn posewire_replica_init(
        block: *mut c_void,
        size: usize,
        behaviours: usize,
        replica: *mut *mut posewire_replica,
    ) {
        make!(block, size, Replica::storage_words(check_count(behaviours)?), replica, |storage| {
            Replica::new(behaviours, storage).map(posewire_replica)
        });
    }

    /// Applies a spawn's snapshot. `received` may be null.
    ///
    /// With `POSEWIRE_ERROR_CHUNK_REFUSED`, the other chunks are still applied and `received` is set.
    fn posewire_replica_spawn(
        replica: *mut posewire_replica,
        snapshot: *const u8,
        length: usize,
        behaviours: *const posewire_behaviour,
        count: usize,
        received: *mut posewire_received,
    ) {
        let (replica, received) = (&mut object_mut!(replica).0, optional_output!(received));
        let (snapshot, behaviours) =
            (Envelope::parse(slice!(snapshot, length))?, slice!(behaviours, count));
        tell(with_behaviours(behaviours, |list| replica.spawn(snapshot, list))?, received)?;
    }

    /// Likewise applies a message, which the game has read and matched to this entity by its
    /// `net_id`.
    fn posewire_replica_receive(
        replica: *mut posewire_replica,
        message: *const posewire_state_message,
        behaviours: *const posewire_behaviour,
        count: usize,
        received: *mut posewire_received,
    ) {
        let (replica, received) = (&mut object_mut!(replica).0, optional_output!(received));
        let (message, behaviours) = (input!(message).check()?, slice!(behaviours, count));
        tell(with_behaviours(behaviours, |list| replica.receive(&message, list))?, received)?;
    }
);
