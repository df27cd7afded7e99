//! How much an end of a link can hold.

use super::pool::PoolSize;
use super::sender;
use crate::constant::{nth, nth_mut};
use crate::record::{Layout, Manifest};

/// The limits of a [`History`](super::History), [`Sender`](super::Sender) or
/// [`Receiver`](super::Receiver), from which its `storage_words` follow.
///
/// A History's is that of the world. A Sender's is that of the most that its client sees at once,
/// plus those that leave its sight within a round trip; the Receiver's must be as large.
#[derive(Clone, Copy, Debug)]
pub struct Capacity<'a> {
    pub(super) manifest: Manifest<'a>,
    pub(super) entities: usize,
    /// By the record type's index.
    records: [usize; Manifest::MAX_TYPES],
    depth: u8,
}

impl<'a> Capacity<'a> {
    /// Room for `entities`, each with a record of every type.
    pub const fn new(manifest: &Manifest<'a>, entities: usize) -> Self {
        Self { manifest: *manifest, entities, records: [entities; Manifest::MAX_TYPES], depth: 16 }
    }

    /// Room for only `count` records of one type: a world has fewer ragdolls than crates. A type
    /// that is not in the manifest is ignored.
    #[must_use]
    pub const fn with_records(mut self, layout: Layout<'_>, count: usize) -> Self {
        if let Some(index) = self.manifest.index_of(layout)
            && let Some(limit) = nth_mut(&mut self.records, index)
        {
            *limit = if count < self.entities { count } else { self.entities };
        }
        self
    }

    /// How many values of each record a History keeps: 16 by default, and at least 1.
    ///
    /// A record that changes more often than that within a round trip goes whole. Up to a round
    /// trip of 6 ticks, 2 more than the round trip is enough; for longer ones, take 1.6 times it.
    #[must_use]
    pub const fn with_depth(mut self, depth: u8) -> Self {
        self.depth = if depth == 0 { 1 } else { depth };
        self
    }

    pub(super) const fn history_size(&self) -> PoolSize {
        PoolSize::new(self, self.depth as usize)
    }

    pub(super) const fn sender_size(&self) -> sender::Size {
        sender::Size { slots: self.entities, types: self.manifest.type_count() }
    }

    /// Beside its baselines, a Receiver has a place for a value that is not kept as one, and one
    /// for the packet that is being checked.
    pub(super) const fn receiver_size(&self) -> PoolSize {
        PoolSize::new(self, self.manifest.baselines() as usize + 2)
    }

    /// The manifest.
    pub const fn manifest(&self) -> &Manifest<'a> {
        &self.manifest
    }

    /// The most entities.
    pub const fn entities(&self) -> usize {
        self.entities
    }

    /// The most records of the type with that [index](Manifest::index_of).
    pub const fn records(&self, index: usize) -> usize {
        if let Some(&limit) = nth(&self.records, index) { limit } else { 0 }
    }
}
