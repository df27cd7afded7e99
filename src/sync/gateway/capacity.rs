//! How much a gateway holds.

use super::cache::Entry;
use super::entity::{Counts, Header, Observer};
use crate::id_table::buckets_for;
use crate::storage::words_for;
use crate::sync::sets::stored;
use crate::sync::{Chunk, StateMessage};

/// A bucket of the table from entities' ids to their blocks.
pub(super) type Bucket = [u32; 3];

/// The limits of a [`Gateway`](super::Gateway), which fix the size of its storage.
///
/// Every entity has a block of the same size, so no entity can crowd another out.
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
            envelope_bytes: 1200,
            cache_bytes: 256,
            members: 8,
        }
    }

    /// Sets how many of an entity's behaviours can be cached: 8 unless set, and at most 255.
    pub const fn with_behaviours(self, behaviours: u8) -> Self {
        Self { behaviours: behaviours as usize, ..self }
    }

    /// Sets the bytes for all of an entity's keyframe bodies together: 256 unless set.
    pub const fn with_cache_bytes(self, bytes: u16) -> Self {
        Self { cache_bytes: bytes as usize, ..self }
    }

    /// Sets the clients in all of an entity's custom audiences together: 8 unless set.
    pub const fn with_members(self, members: u16) -> Self {
        Self { members: members as usize, ..self }
    }

    /// Sets the largest envelope that can be relayed: 1,200 bytes unless set.
    pub const fn with_envelope_bytes(self, bytes: u16) -> Self {
        Self { envelope_bytes: bytes as usize, ..self }
    }

    pub(super) const fn storage_words(&self) -> usize {
        words_for::<Bucket>(buckets_for(self.entities))
            .saturating_add(self.scratch_words())
            .saturating_add(self.entities.saturating_mul(self.block_words()))
    }

    /// Room for any one message to a client: a relayed one, a snapshot, or one that clears
    /// every cached behaviour and every set that fits.
    pub(super) const fn scratch_words(&self) -> usize {
        let sets = self.set_words() * 4 / 3;
        let chunks = self.behaviours + if sets < 255 { sets } else { 255 };
        let made = 1 + chunks * Chunk::HEADER_BYTES + self.cache_words() * 4;
        let envelope = if made > self.envelope_bytes { made } else { self.envelope_bytes };
        (StateMessage::MAX_OVERHEAD + envelope).div_ceil(4)
    }

    pub(super) const fn block_words(&self) -> usize {
        let fixed = words_for::<Header>(1) + words_for::<Counts>(1);
        let cache = words_for::<Entry>(self.behaviours) + self.cache_words();
        words_for::<Observer>(self.observers).saturating_add(fixed + cache + self.set_words())
    }

    pub(super) const fn cache_words(&self) -> usize {
        self.cache_bytes.div_ceil(4)
    }

    const fn set_words(&self) -> usize {
        stored::words(self.behaviours, self.members)
    }
}
