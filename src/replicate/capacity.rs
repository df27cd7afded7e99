//! How much an end of a link can hold.

use super::link::{LATE_TICKS, PacketHeader, PieceForm, PieceSize};
use super::rows::{RowSize, RowsSize};
use crate::constant::{nth, nth_mut};
use crate::record::{Layout, Manifest};

/// The window has room for packets that hold this many bytes of whole records, and for a few more
/// on each tick.
const SMALLEST_PACKET: usize = 1024;
const SPARE_PACKETS: usize = 3;
const LEAST_WINDOW: usize = 32;
const MOST_WINDOW: usize = 1 << 14;
/// The most bits that name one entity and introduce it, and that flag one of its blocks.
const MOST_NAMING_BITS: usize = 400;
const MOST_FLAG_BITS: usize = 4;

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
    pub(super) records: [usize; Manifest::MAX_TYPES],
    pub(super) depth: u8,
}

impl<'a> Capacity<'a> {
    /// Room for `entities`, each with a record of every type.
    pub const fn new(manifest: &Manifest<'a>, entities: usize) -> Self {
        let (records, depth) = ([entities; Manifest::MAX_TYPES], manifest.baselines());
        Self { manifest: *manifest, entities, records, depth }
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

    /// Has a History keep fewer past ticks than the manifest's
    /// [`baselines`](Manifest::with_baselines), to save memory at this end alone. It is at least 1.
    ///
    /// Where the round trip is longer, entities go whole.
    #[must_use]
    pub const fn with_depth(mut self, depth: u8) -> Self {
        let most = self.manifest.baselines();
        self.depth = if depth == 0 {
            1
        } else if depth < most {
            depth
        } else {
            most
        };
        self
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

    /// The most frames of `frame_bytes` that a Sender writes for one tick, whatever the ids, values
    /// and losses; `None` if they are too short for a piece.
    ///
    /// It allows every number its longest form, so most ticks take far fewer.
    pub const fn most_frames(&self, frame_bytes: usize) -> Option<usize> {
        let longest = self.pieces().longest_packet();
        let form = PieceForm::of(self.entities, longest);
        let Some(payload) = form.least_payload(frame_bytes) else { return None };
        let frames = if longest <= frame_bytes {
            // A packet is closed when the next entity does not fit, or it is eight ninths full.
            let room = (frame_bytes - PacketHeader::MAX_BYTES) / 9 * 8;
            match room.checked_div(longest.saturating_sub(PacketHeader::MAX_BYTES)) {
                // The slots may go in two ranges, which share no packet.
                Some(held @ 2..) => self.entities.div_ceil(held).saturating_add(1),
                _ => self.entities,
            }
        } else {
            // Each entity has a packet of its own, whose last frame may be all but empty.
            let each = payload.get().saturating_add(PacketHeader::MAX_BYTES + MOST_NAMING_BITS / 8);
            let (mut bytes, mut index) = (self.entities.saturating_mul(each), 0);
            while let Some(layout) = self.manifest.layout(index) {
                let records = most_bits(layout).div_ceil(8).saturating_mul(self.records(index));
                (bytes, index) = (bytes.saturating_add(records), index + 1);
            }
            bytes / payload.get()
        };
        // A bare header may come first.
        Some(frames.saturating_add(1))
    }

    pub(super) const fn rows(&self, planes: usize) -> RowsSize {
        RowsSize::new(&self.manifest, self.entities, &self.records, planes)
    }

    /// How many packets may be in flight: the whole world on each tick that can be a baseline.
    pub(super) const fn window(&self) -> usize {
        let (mut bytes, mut index) = (0usize, 0);
        while let Some(layout) = self.manifest.layout(index) {
            bytes = bytes.saturating_add(layout.bytes().saturating_mul(self.records(index)));
            index += 1;
        }
        let packets = (SPARE_PACKETS + bytes / SMALLEST_PACKET)
            .saturating_mul(self.manifest.baselines() as usize);
        if packets < LEAST_WINDOW {
            LEAST_WINDOW
        } else if packets < MOST_WINDOW {
            packets
        } else {
            MOST_WINDOW
        }
    }

    /// For a packet of one entity that has every record.
    pub(super) const fn pieces(&self) -> PieceSize {
        let (mut bits, mut index) = (MOST_NAMING_BITS, 0);
        while let Some(layout) = self.manifest.layout(index) {
            bits += most_bits(layout);
            index += 1;
        }
        // Few baselines speak of a short link, on which little is overtaken.
        let ticks = self.manifest.baselines() as u32 / 2;
        let ticks = if ticks < LATE_TICKS { ticks } else { LATE_TICKS };
        PieceSize::new(
            PacketHeader::MAX_BYTES + bits.div_ceil(8),
            self.entities.saturating_mul(ticks as usize),
        )
    }
}

/// Of one record, whole or as a delta.
const fn most_bits(layout: Layout<'_>) -> usize {
    layout.bits() as usize + MOST_FLAG_BITS * RowSize::of(layout).blocks
}
