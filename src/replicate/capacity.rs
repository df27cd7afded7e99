//! How much an end of a link can hold.

use super::pool::PoolSize;
use super::{history, receiver, sender};
use crate::record::{Layout, Manifest};

/// The limits of a [`History`](super::History), [`Sender`](super::Sender) or
/// [`Receiver`](super::Receiver), from which the size of its storage follows.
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

    /// Room for only `count` records of one type: a world has fewer ragdolls than crates.
    #[must_use]
    pub const fn with_records(mut self, layout: Layout<'_>, count: usize) -> Self {
        if let Some(index) = self.manifest.index_of(layout)
            && let Some((_, [limit, ..])) = self.records.split_at_mut_checked(index)
            && count < self.entities
        {
            *limit = count;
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

    /// The words of storage that a [`History`](super::History) needs.
    pub const fn history_words(&self) -> usize {
        history::storage_words(&self.history_size())
    }

    /// The words of storage that a [`Sender`](super::Sender) needs.
    pub const fn sender_words(&self) -> usize {
        sender::storage_words(&self.sender_size())
    }

    /// The words of storage that a [`Receiver`](super::Receiver) needs.
    pub const fn receiver_words(&self) -> usize {
        receiver::storage_words(&self.receiver_size())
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
        match self.records.split_at_checked(index) {
            Some((_, [limit, ..])) => *limit,
            _ => 0,
        }
    }
}
