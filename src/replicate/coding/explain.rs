//! Saying what each bit of a packet is for.

use posewire_simd::delta::{Block, CHUNK, CodeOrders};
use posewire_simd::invariant;

use crate::bits::BitReader;
use crate::record::Layout;
use crate::replicate::rows::Segment;

/// A run of a packet's bits, from [`Receiver::explain`](crate::replicate::Receiver::explain).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Span {
    /// Its first bit.
    pub start: usize,
    /// Its length. Only a [`Part::Delta`] may have none.
    pub bits: usize,
    /// The entity that it is about; 0 if none, or several.
    pub id: u32,
    /// What it holds.
    pub part: Part,
}

/// What a [`Span`] holds. A `record` is a type's [index](crate::record::Manifest::index_of).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are told with their variants")]
pub enum Part {
    /// The header of the packet for `tick`.
    Header { tick: u32 },
    /// Says which entities a group holds, and which of them are not plain deltas.
    Control,
    /// An entity whose records follow as deltas. Mostly its group has said all.
    Delta,
    /// An entity whose records follow whole, with its id, parent and record types.
    Whole,
    /// Removes an entity.
    Removal,
    /// Says which lanes of some deltas follow.
    Flags { record: u8 },
    /// One of a record's levels, or the prefix or the suffix of its residual's code.
    Lane { record: u8, lane: usize },
    /// The end mark, the padding to a whole byte, and the check.
    End,
    /// All of a frame that holds a piece of a longer packet.
    Piece,
}

/// One record as a packet carries it, from [`Receiver::explain`](crate::replicate::Receiver::explain).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Update<'a> {
    /// The entity.
    pub id: u32,
    /// Its parent; 0 for the world.
    pub parent_id: u32,
    /// The [index](crate::record::Manifest::index_of) of the record's type.
    pub record: u8,
    /// The record's levels.
    pub levels: &'a [u32],
}

/// The block that some bits are about.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Subject {
    pub member: usize,
    pub record: u8,
    pub first_lane: usize,
}

/// Follows the reading of a packet. Being `dyn`, it is linked only into programs that explain.
pub(in crate::replicate) trait Listener {
    /// A member of the present group is the entity `id`, under `parent`.
    fn name(&mut self, member: usize, id: u32, parent: u32);
    /// The bits since the last call, up to `end`, hold `part`.
    fn span(&mut self, member: Option<usize>, part: Part, end: usize);
    /// A block's levels come next, as they are.
    fn raw(&mut self, subject: Subject, block: &Block);
    /// A block's codes come next.
    fn codes(&mut self, subject: Subject, orders: CodeOrders);
    /// A whole record comes next.
    fn whole(&mut self, member: usize, record: usize, segments: &[Segment]);
    /// A delta has been decoded to that packed row.
    fn decoded(&mut self, member: usize, record: usize, segments: &[Segment], row: &[u32]);
}

/// Hands spans and updates to the caller.
pub(in crate::replicate) struct Tracer<'a> {
    spans: &'a mut dyn FnMut(Span),
    updates: &'a mut dyn FnMut(Update<'_>),
    packet: BitReader<'a>,
    /// The first bit that is in no span yet.
    next: usize,
    /// Each member's id and parent.
    names: [(u32, u32); CHUNK],
}

impl<'a> Tracer<'a> {
    pub(in crate::replicate) fn new(
        packet: &'a [u8],
        spans: &'a mut dyn FnMut(Span),
        updates: &'a mut dyn FnMut(Update<'_>),
    ) -> Self {
        Self { spans, updates, packet: BitReader::new(packet), next: 0, names: [(0, 0); CHUNK] }
    }

    /// The next bits. Codes are told before they are checked, and so may run past the end.
    fn peek(&self) -> u64 {
        self.packet.peek_at(self.next.min(self.packet.remaining()))
    }

    fn name_of(&self, member: usize) -> (u32, u32) {
        invariant!(self.names.get(member).copied()).unwrap_or_default()
    }

    /// The next `bits` are of one lane of `subject`.
    fn lane(&mut self, Subject { member, record, first_lane }: Subject, index: usize, bits: u32) {
        let part = Part::Lane { record, lane: first_lane + index };
        self.span(Some(member), part, self.next.saturating_add(bits as usize));
    }

    /// Tells of a record, with `level` giving each lane of each block.
    fn update(
        &mut self,
        member: usize,
        record: usize,
        segments: &[Segment],
        mut level: impl FnMut(&mut Self, &Block, (usize, usize), usize) -> u32,
    ) {
        let (mut levels, mut count) = ([0; Layout::MAX_LEVELS], 0);
        for (block, word, first_lane) in Segment::blocks(segments) {
            for (entry, index) in levels.iter_mut().skip(first_lane).zip(0..block.lanes().len()) {
                (*entry, count) = (level(self, block, (word, first_lane), index), count + 1);
            }
        }
        let ((id, parent_id), levels) =
            (self.name_of(member), levels.get(..count).unwrap_or(&levels));
        (self.updates)(Update { id, parent_id, record: record as u8, levels });
    }
}

impl Listener for Tracer<'_> {
    fn name(&mut self, member: usize, id: u32, parent: u32) {
        if let Some(name) = invariant!(self.names.get_mut(member)) {
            *name = (id, parent);
        }
    }

    fn span(&mut self, member: Option<usize>, part: Part, end: usize) {
        // Bad codes are only refused once they have been told, and may run past the packet.
        let end = end.min(self.packet.remaining());
        if end > self.next || part == Part::Delta {
            let id = member.map_or(0, |member| self.name_of(member).0);
            (self.spans)(Span { start: self.next, bits: end.saturating_sub(self.next), id, part });
        }
        self.next = end;
    }

    fn raw(&mut self, subject: Subject, block: &Block) {
        for (index, lane) in block.lanes().iter().enumerate() {
            self.lane(subject, index, lane.top.count_ones());
        }
    }

    fn codes(&mut self, subject: Subject, mut orders: CodeOrders) {
        for (index, digits) in orders.iter_mut().enumerate() {
            if let Some(digits) = digits {
                let zeros = self.peek().trailing_zeros();
                self.lane(subject, index, zeros + 1);
                *digits += zeros;
            }
        }
        for (index, digits) in orders.into_iter().enumerate() {
            self.lane(subject, index, digits.unwrap_or(0));
        }
    }

    fn whole(&mut self, member: usize, record: usize, segments: &[Segment]) {
        self.update(member, record, segments, |tracer, block, (_, first_lane), index| {
            let top = block.lanes.get(index).map_or(0, |lane| lane.top);
            let level = tracer.peek() as u32 & top;
            tracer.lane(
                Subject { member, record: record as u8, first_lane },
                index,
                top.count_ones(),
            );
            level
        });
    }

    fn decoded(&mut self, member: usize, record: usize, segments: &[Segment], row: &[u32]) {
        self.update(member, record, segments, |_, block, (word, _), index| {
            invariant!(block.lanes.get(index).and_then(|lane| lane.level(row.get(word..)?)))
                .unwrap_or(0)
        });
    }
}
