//! How much a gateway holds.

use crate::sync::sets::stored;
use crate::sync::{Chunk, StateMessage};

const BLOB_BYTES: usize = u16::MAX as usize;
/// What crosses the internet in one datagram.
const MESSAGE_BYTES: usize = 1200;

/// The limits of a [`Gateway`](super::Gateway), which fix the size of its storage.
///
/// Every entity has a block of the same size, so no entity can crowd another out. A limit
/// is cut to what the wire can carry: 255 behaviours, and 65,535 bytes of chunks or sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct GatewayCapacity {
    pub(super) entities: usize,
    pub(super) observers: usize,
    pub(super) behaviours: usize,
    pub(super) envelope_bytes: usize,
    cache_bytes: usize,
    members: usize,
}

impl GatewayCapacity {
    /// Room for so many entities, each held by up to `observers` clients.
    pub const fn new(entities: usize, observers: usize) -> Self {
        Self {
            entities,
            observers,
            behaviours: 8,
            envelope_bytes: MESSAGE_BYTES - StateMessage::MAX_CLIENT_OVERHEAD,
            cache_bytes: 256,
            members: 8,
        }
    }

    /// Sets how many of an entity's behaviours can be cached: 8 unless set.
    pub const fn with_behaviours(self, behaviours: usize) -> Self {
        Self { behaviours: at_most(behaviours, u8::MAX as usize), ..self }
    }

    /// Sets the bytes for all of an entity's keyframe bodies together: 256 unless set.
    pub const fn with_cache_bytes(self, bytes: usize) -> Self {
        Self { cache_bytes: at_most(bytes, BLOB_BYTES), ..self }
    }

    /// Sets the clients in all of an entity's custom audiences together: 8 unless set.
    pub const fn with_members(self, members: usize) -> Self {
        Self { members: at_most(members, BLOB_BYTES / 8), ..self }
    }

    /// Sets the largest envelope that can be relayed: 1,170 bytes unless set, with which no
    /// message to a client passes 1,200.
    pub const fn with_envelope_bytes(self, bytes: usize) -> Self {
        Self { envelope_bytes: at_most(bytes, BLOB_BYTES), ..self }
    }

    /// Room for any one message to a client: a relayed one, a snapshot, or one that clears
    /// every cached behaviour and every set that fits.
    pub(super) const fn scratch_words(&self) -> usize {
        let sets = self.set_words() * 4 / 3;
        let chunks = self.behaviours + at_most(sets, u8::MAX as usize);
        let made = 1 + chunks * Chunk::HEADER_BYTES + self.cache_words() * 4;
        let envelope = if made > self.envelope_bytes { made } else { self.envelope_bytes };
        (StateMessage::MAX_OVERHEAD + envelope).div_ceil(4)
    }

    pub(super) const fn cache_words(&self) -> usize {
        self.cache_bytes.div_ceil(4)
    }

    pub(super) const fn set_words(&self) -> usize {
        stored::words(self.behaviours, self.members)
    }
}

const fn at_most(value: usize, limit: usize) -> usize {
    if value < limit { value } else { limit }
}
