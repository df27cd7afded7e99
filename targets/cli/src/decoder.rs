//! What the command needs of whatever reads a connection's packets: the library's `Receiver`, or
//! the decoder of an earlier format.

use std::fmt;

use posewire::record::{Codec, Dequantize, RecordSet};
use posewire::replicate::{Part, ReadError, ReadErrorKind, Receiver};

/// A run of a packet's bits. The spans of one entity, or of one lane, need not be neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) bits: usize,
    /// 0 if it is about no entity, or several.
    pub(crate) id: u32,
    pub(crate) part: Part,
}

/// One record as a packet carries it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Update<'a> {
    pub(crate) id: u32,
    pub(crate) parent: u32,
    /// The index of its type.
    pub(crate) record: u8,
    pub(crate) levels: &'a [u32],
}

/// An entity that a decoder holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Held {
    pub(crate) id: u32,
    pub(crate) parent: u32,
    pub(crate) records: RecordSet,
}

/// Why a packet changed nothing.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// It came twice or too late, as packets do on any real network.
    Stale,
    Unreadable(String),
}

/// Whether a packet of `tick` has been overtaken by one of `newest`. Further back than a receiver
/// takes it, its sender has begun anew.
pub(crate) fn is_late(tick: u32, newest: u32) -> bool {
    const MOST_TICKS_LATE: u32 = 8;
    (1..=MOST_TICKS_LATE).contains(&newest.wrapping_sub(tick))
}

pub(crate) trait Decoder {
    /// Takes in a packet, all of it or none.
    fn read(&mut self, packet: &[u8]) -> Result<(), Refusal>;

    /// Gives every bit of a packet once, in order, and each record that it decodes to. It does not
    /// take the packet in.
    fn explain(
        &mut self,
        packet: &[u8],
        spans: impl FnMut(Span),
        updates: impl FnMut(Update<'_>),
    ) -> Result<(), Refusal>;

    fn restart(&mut self, epoch: u32);

    /// A `Presenter` takes nothing but the library's own.
    fn as_receiver(&self) -> Option<&Receiver<Vec<u32>>> {
        None
    }

    /// The newest tick, if it takes packets of earlier ones.
    fn tick(&self) -> Option<u32> {
        None
    }

    fn held(&self) -> impl Iterator<Item = Held>;

    fn levels(&self, layout: &impl Codec, id: u32) -> Option<&[u32]>;

    /// Writes the record of `ids[i]`, if there is one, to `target[i]`.
    fn dequantize<T>(&self, layout: &impl Dequantize<[T]>, ids: &[u32], target: &mut [T]) {
        for (index, &id) in ids.iter().enumerate() {
            if let Some(levels) = self.levels(layout, id) {
                layout.dequantize(levels, index, target);
            }
        }
    }
}

impl Decoder for Receiver<Vec<u32>> {
    fn read(&mut self, packet: &[u8]) -> Result<(), Refusal> {
        Receiver::read(self, packet)?;
        Ok(())
    }

    fn explain(
        &mut self,
        packet: &[u8],
        mut spans: impl FnMut(Span),
        mut updates: impl FnMut(Update<'_>),
    ) -> Result<(), Refusal> {
        Ok(Receiver::explain(
            self,
            packet,
            |it| spans(Span { start: it.start, bits: it.bits, id: it.id, part: it.part }),
            |it| {
                let (id, parent, record, levels) = (it.id, it.parent_id, it.record, it.levels);
                updates(Update { id, parent, record, levels });
            },
        )?)
    }

    fn restart(&mut self, epoch: u32) {
        Receiver::restart(self, epoch);
    }

    fn as_receiver(&self) -> Option<&Self> {
        Some(self)
    }

    fn tick(&self) -> Option<u32> {
        Receiver::tick(self)
    }

    fn held(&self) -> impl Iterator<Item = Held> {
        self.entities().map(|it| Held { id: it.id, parent: it.parent_id, records: it.records })
    }

    fn levels(&self, layout: &impl Codec, id: u32) -> Option<&[u32]> {
        Receiver::levels(self, layout, id)
    }

    fn dequantize<T>(&self, layout: &impl Dequantize<[T]>, ids: &[u32], target: &mut [T]) {
        Receiver::dequantize(self, layout, ids, target);
    }
}

impl From<ReadError> for Refusal {
    fn from(error: ReadError) -> Self {
        match error.kind {
            ReadErrorKind::Stale => Self::Stale,
            _ => Self::Unreadable(error.to_string()),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stale => "the packet came twice, or too late",
            Self::Unreadable(cause) => cause,
        })
    }
}

impl std::error::Error for Refusal {}
