//! A Receiver's storage beside its rows: the entities that it holds, by the sender's slots.

use bytemuck::{Pod, Zeroable};
use posewire_simd::delta::Column;

use crate::id_table::{Bucket, buckets_for};
use crate::replicate::bit_set::words_of;
use crate::replicate::capacity::Capacity;
use crate::replicate::link::{LATE_TICKS, LogSize, PieceSize};
use crate::replicate::rows::RowsSize;
use crate::storage::parts;

/// The ticks of which it is known which slots they named: a power of two over [`LATE_TICKS`].
const RECENT_TICKS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct ReceiverSize {
    pub rows: RowsSize,
    /// The ticks that have a plane: the newest, and any that a late packet's baselines can be of.
    pub ticks: usize,
    pub log: LogSize,
    pub pieces: PieceSize,
}

impl ReceiverSize {
    pub(super) const fn of(capacity: &Capacity<'_>) -> Self {
        let reach = capacity.manifest.baselines() as usize;
        let ticks = 1 + LATE_TICKS as usize + reach;
        // One more plane is spare, and one holds the anchors.
        Self {
            rows: capacity.rows(ticks + 2),
            ticks,
            log: LogSize::new(capacity.window(), reach),
            pieces: capacity.pieces(),
        }
    }

    /// The plane that holds, for each entity, its newest kept update from before those ticks.
    pub(super) const fn anchors(&self) -> usize {
        self.ticks + 1
    }

    /// One word's part of `Mirror::kept`.
    pub(super) const fn ticks_of(&self, word: usize) -> core::ops::Range<usize> {
        word * self.ticks..(word + 1) * self.ticks
    }

    const fn words(&self) -> usize {
        words_of(self.rows.entities)
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ReceiverSlot {
    pub parent: u32,
    pub grant: u32,
    pub granted: u32,
    /// The record types that it had before they last changed, by which a late packet is read.
    pub former_records: u32,
    /// The entity that the game believes to be here; 0 if none.
    pub told: u32,
    pub generation: u16,
    /// Why `told` went, and why the last occupant did, as `EventKind`s.
    pub told_fate: u8,
    pub last_fate: u8,
}

/// What each update of a slot writes, in columns for a word of slots.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Times {
    /// The tick of the newest values.
    pub tick: Column,
    pub changed_at: Column,
    pub held_until: Column,
    /// The record types that have changed since the game was last told.
    pub untold: Column,
}

/// The slots of one word that a tick's packets named, and those whose record types that changed.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mentions {
    pub named: u32,
    pub reshaped: u32,
}

/// The state of a word of slots, as one set for each thing that can be said of a slot.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ReceiverMarks {
    pub occupied: u32,
    /// It has a row among the anchors.
    pub anchored: u32,
    /// The last packet that was accepted has filled, changed or emptied it.
    pub touched: u32,
    /// The game has yet to hear that its entity has gone, or has come or changed.
    pub gone: u32,
    pub news: u32,
    /// The packet that is being read names it, has values for it, and has been overtaken for it.
    pub named: u32,
    pub updated: u32,
    pub superseded: u32,
    /// By tick.
    pub recent: [Mentions; RECENT_TICKS],
}

impl ReceiverMarks {
    pub(super) fn at(&self, tick: u32) -> Mentions {
        self.recent.get(tick as usize % RECENT_TICKS).copied().unwrap_or(Mentions::zeroed())
    }

    pub(super) fn at_mut(&mut self, tick: u32) -> Option<&mut Mentions> {
        self.recent.get_mut(tick as usize % RECENT_TICKS)
    }

    /// Forgets the `count` ticks up to `tick`.
    pub(super) fn begin(&mut self, tick: u32, count: u32) {
        for back in 0..count.min(RECENT_TICKS as u32) {
            if let Some(mentions) = self.at_mut(tick.wrapping_sub(back)) {
                *mentions = Mentions::zeroed();
            }
        }
    }
}

/// An exception in a packet that has been read and is yet to take effect.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Staged {
    pub slot: u32,
    /// The bit where it starts.
    pub position: u32,
    /// 1 if it tells of a rest.
    pub has_rest: u32,
}

parts! {
    /// A Receiver's slices beside its rows and its link's.
    pub(super) struct Mirror / MirrorMut(size: ReceiverSize) {
        /// By slot; 0 while it is vacant.
        pub ids: [u32; size.rows.entities],
        pub slots: [ReceiverSlot; size.rows.entities],
        pub times: [Times; size.words()],
        /// By slot, its entity's record types.
        pub records: [u32; size.rows.entities],
        pub marks: [ReceiverMarks; size.words()],
        pub slot_of: [Bucket; buckets_for(size.rows.entities)],
        /// For each word and then each tick, the slots whose update was kept.
        pub kept: [u32; size.words().saturating_mul(size.ticks)],
        /// The plane of each tick's place, and then the spare one. A packet of a new tick is read
        /// into that, so that refusing it loses nothing.
        pub planes: [u32; size.ticks + 1],
        pub staged: [Staged; size.rows.entities],
        /// The slots whose values the packet that is taking effect replaces.
        pub applied: [u32; size.words()],
    }
}
