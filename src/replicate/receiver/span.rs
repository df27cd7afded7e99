//! Saying what each bit of a packet is for.

use crate::replicate::wire::delta::LaneObserver;

/// A run of a packet's bits, from [`Receiver::explain`](super::Receiver::explain).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Span {
    /// Its first bit.
    pub start: usize,
    /// Its length, which is never 0.
    pub bits: usize,
    /// The entity that it is about; 0 if none.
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
    /// Names an entity whose records follow as deltas.
    Delta,
    /// Names an entity whose records follow whole, with its id, parent and record types.
    Whole,
    /// Removes an entity.
    Removal,
    /// Sets up what follows: a return to slot 0, a number of baselines, or the end of a rest.
    Control,
    /// Says which lanes of a delta follow.
    Flags { record: u8 },
    /// One of a record's levels, whole or as a residual.
    Lane { record: u8, lane: usize },
    /// The end mark, and the padding to a whole byte.
    End,
}

/// One record as a packet carries it, from [`Receiver::explain`](super::Receiver::explain).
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

/// Follows the reading of a packet.
pub(super) trait Observer: LaneObserver {
    /// The bits since the last call, up to `position`, hold `part` of entity `id`.
    fn part(&mut self, id: u32, part: Part, position: usize);
    /// The lanes that follow are of this record type.
    fn record(&mut self, record: usize);
    /// The record has been decoded.
    fn update(&mut self, parent: u32, levels: &[u32]);
}

/// Nobody is looking.
impl LaneObserver for () {
    const ACTIVE: bool = false;

    #[inline(always)]
    fn lane(&mut self, _: Option<usize>, _: usize) {}
}

impl Observer for () {
    #[inline(always)]
    fn part(&mut self, _: u32, _: Part, _: usize) {}

    #[inline(always)]
    fn record(&mut self, _: usize) {}

    #[inline(always)]
    fn update(&mut self, _: u32, _: &[u32]) {}
}

/// Hands spans to the caller.
pub(super) struct Spans<'a> {
    spans: &'a mut dyn FnMut(Span),
    updates: &'a mut dyn FnMut(Update<'_>),
    start: usize,
    id: u32,
    record: u8,
}

impl<'a> Spans<'a> {
    pub(super) fn new(
        spans: &'a mut dyn FnMut(Span),
        updates: &'a mut dyn FnMut(Update<'_>),
    ) -> Self {
        Self { spans, updates, start: 0, id: 0, record: 0 }
    }
}

impl LaneObserver for Spans<'_> {
    const ACTIVE: bool = true;

    fn lane(&mut self, lane: Option<usize>, position: usize) {
        let record = self.record;
        let part = lane.map_or(Part::Flags { record }, |lane| Part::Lane { record, lane });
        self.part(self.id, part, position);
    }
}

impl Observer for Spans<'_> {
    fn part(&mut self, id: u32, part: Part, position: usize) {
        if position > self.start {
            (self.spans)(Span { start: self.start, bits: position - self.start, id, part });
        }
        (self.start, self.id) = (position, id);
    }

    fn record(&mut self, record: usize) {
        self.record = record as u8;
    }

    fn update(&mut self, parent: u32, levels: &[u32]) {
        (self.updates)(Update { id: self.id, parent_id: parent, record: self.record, levels });
    }
}
