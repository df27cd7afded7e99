//! A Sender's storage: what its client is to see, and what it is known to have.

use bytemuck::{Pod, Zeroable};

use crate::id_table::{Bucket, buckets_for};
use crate::replicate::bit_set::{WORD, locate, words_of};
use crate::replicate::capacity::Capacity;
use crate::replicate::link::{PieceSize, Sent};
use crate::storage::{UnalignedU64, parts};

#[derive(Clone, Copy, Debug)]
pub(super) struct SenderSize {
    pub slots: usize,
    words: usize,
    types: usize,
    /// The present tick, and those that can be baselines.
    pub ticks: usize,
    window: usize,
    pub pieces: PieceSize,
}

impl SenderSize {
    pub(super) const fn of(capacity: &Capacity<'_>) -> Self {
        Self {
            slots: capacity.entities,
            words: words_of(capacity.entities),
            types: capacity.manifest.type_count(),
            ticks: capacity.manifest.baselines() as usize + 1,
            window: capacity.window(),
            pieces: capacity.pieces(),
        }
    }
}

/// What a tick need not look at of an entity that merely moves.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SenderSlot {
    /// 0 while vacant.
    pub id: u32,
    /// Of the entity that the client has, or is to get.
    pub incarnation: u32,
    /// With `SenderView::records`, its shape as the client is to know it.
    pub parent: u32,
    pub grant: u32,
    pub granted: u32,
    /// The tick since which it has had that shape. No older update is a baseline.
    pub since: u32,
    /// The record types that the interest allows, and the private ones that it shows.
    pub allowed: u32,
    pub shown: u32,
    /// The incarnation that they are shown of; 0 until the id has one.
    pub shown_of: u32,
    /// The first and last tick of its last rest.
    pub rest: [u32; 2],
    /// When its owner was reminded of its own values.
    pub reminded_at: u32,
    pub weight: u16,
    /// The ticks that it has been held back.
    pub waited: u16,
    pub interval: u8,
    pub generation: u8,
    pub flags: u16,
}

pub(super) mod flag {
    /// It is in the interest.
    pub(in super::super) const WANTED: u16 = 1;
    /// It is in the interest that is being set.
    pub(in super::super) const LISTED: u16 = 1 << 1;
    pub(in super::super) const CONFIRMED: u16 = 1 << 2;
    /// It is being removed although it still exists.
    pub(in super::super) const LEFT: u16 = 1 << 3;
    /// Its owner does not have its own last values, and is sent them once.
    pub(in super::super) const REMINDING: u16 = 1 << 4;
    /// They are in flight, since `reminded_at`.
    pub(in super::super) const REMINDED: u16 = 1 << 5;
    /// Its id has gone on to another slot, and it only waits for its removal to arrive.
    pub(in super::super) const MOVED: u16 = 1 << 6;
}

impl SenderSlot {
    pub(super) const fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }
}

/// The state of a word of slots, as one set for each thing that can be said of a slot.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SenderMarks {
    /// The client has its entity, or is to get it.
    pub live: u32,
    /// The client is to lose its entity, and is not yet known to have.
    pub removing: u32,
    /// The next tick is to look at it closely.
    pub review: u32,
    /// It has changed since it was last sent, or that was lost.
    pub pending: u32,
    /// That is not to wait for its interval.
    pub urgent: u32,
    /// Its entity has records that the client is not sent.
    pub partial: u32,
    /// Its interval is over 1.
    pub spaced: u32,
    /// It goes even at rest.
    pub confirmed: u32,
    /// Its updates tell of its last rest.
    pub rested: u32,
    /// It has been held back.
    pub waiting: u32,
    /// Its last change before the ticks that are remembered has arrived, so that what the client
    /// last kept of it is what the History has at the oldest of them.
    pub synced: u32,
    /// Not a set: the newest `since` of its slots.
    pub newest_since: u32,
    /// Not a set: if its live slots' entities follow each other, one more than the index that its
    /// first slot's would have; else 0.
    pub run: u32,
}

impl SenderMarks {
    /// Its slots' entries of `by_entity`, if their entities follow each other.
    #[inline(always)]
    pub(super) fn run_in<'a>(&self, by_entity: &'a [u32]) -> Option<&'a [u32; WORD]> {
        by_entity.get((self.run as usize).wrapping_sub(1)..)?.first_chunk()
    }
}

parts! {
    /// A Sender's slices.
    pub(super) struct SenderView / SenderViewMut(size: SenderSize) {
        pub marks: [SenderMarks; size.words],
        /// The slots that are yet to go on this tick.
        pub due: [u32; size.words],
        /// By slot: its entity's index in the History, and the revision that was last seen there.
        pub entities: [[u32; WORD]; size.words],
        pub seen: [[u32; WORD]; size.words],
        /// By slot: the record types that the client is sent.
        pub records: [u32; size.slots],
        pub last_sent: [u32; size.slots],
        /// For each word and then each remembered tick: the slots that were sent and are not known
        /// to be lost, and those that had anything to send.
        pub arrived: [u32; size.words.saturating_mul(size.ticks)],
        pub changed: [u32; size.words.saturating_mul(size.ticks)],
        pub window: [Sent; size.window],
        pub slots: [SenderSlot; size.slots],
        pub slot_of: [Bucket; buckets_for(size.slots)],
        /// The due slots by priority, under a budget.
        pub queue: [u32; size.slots],
        pub bits_by_type: [UnalignedU64; size.types],
        /// By type: the bits of the packet that was last composed, and then of its last group.
        pub packet_bits: [u32; 2 * size.types],
        /// A packet that goes in pieces.
        pub long_packet: [[u8; 4]; size.pieces.words],
    }
}

impl SenderViewMut<'_> {
    /// Has the next tick look closely at a slot.
    pub(super) fn review(&mut self, slot: usize) {
        let (word, bit) = locate(slot);
        if let Some(marks) = self.marks.get_mut(word) {
            marks.review |= bit;
        }
    }
}

/// One word's part of `SenderView::arrived` or `SenderView::changed`.
#[inline(always)]
pub(super) const fn ticks_of(size: &SenderSize, word: usize) -> core::ops::Range<usize> {
    word * size.ticks..(word + 1) * size.ticks
}
