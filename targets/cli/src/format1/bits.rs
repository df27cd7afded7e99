//! Reads a packet's fields, and notes what each run of bits was for.

use posewire::bits::{BitError, BitErrorKind, BitReader};
use posewire::replicate::Part;

use crate::decoder::{Refusal, Span};

pub(super) struct Bits<'a> {
    reader: BitReader<'a>,
    spans: Vec<Span>,
}

impl<'a> Bits<'a> {
    pub(super) fn new(packet: &'a [u8]) -> Self {
        Self { reader: BitReader::new(packet), spans: Vec::new() }
    }

    pub(super) fn bit(&mut self) -> Result<bool, Refusal> {
        self.reader.read_bool().map_err(unreadable)
    }

    /// The page's `u(n)`.
    pub(super) fn field(&mut self, width: u32) -> Result<u32, Refusal> {
        self.reader.read_bits(width).map_err(unreadable)
    }

    pub(super) fn varint(&mut self) -> Result<u32, Refusal> {
        self.reader.read_varint().map_err(unreadable)
    }

    /// The page's `g(k)`.
    pub(super) fn golomb(&mut self, order: u32) -> Result<u32, Refusal> {
        let mut width = order;
        while !self.bit()? {
            width += 1;
            if width > u32::BITS {
                return Err(self.refuse("a code is too long"));
            }
        }
        let value = (1 << width) + u64::from(self.field(width)?) - (1 << order);
        value.try_into().map_err(|_| self.refuse("a code is too large"))
    }

    /// The bits since the last mark, if there are any, held `part` of the entity `id`.
    pub(super) fn mark(&mut self, id: u32, part: Part) {
        let start = self.spans.last().map_or(0, |span| span.start + span.bits);
        let bits = self.reader.position() - start;
        if bits > 0 {
            self.spans.push(Span { start, bits, id, part });
        }
    }

    /// Checks that only the last byte's padding is left.
    pub(super) fn finish(mut self) -> Result<Vec<Span>, Refusal> {
        let left = self.reader.remaining();
        if left >= 8 || self.field(left as u32)? != 0 {
            return Err(self.refuse("more follows the end mark"));
        }
        self.mark(0, Part::End);
        Ok(self.spans)
    }

    pub(super) fn refuse(&self, cause: &str) -> Refusal {
        Refusal::Unreadable(format!("{cause}, by bit {}", self.reader.position()))
    }
}

fn unreadable(error: BitError) -> Refusal {
    Refusal::Unreadable(match error.kind {
        BitErrorKind::Truncated => {
            format!("the packet ends inside the field at bit {}", error.position)
        }
        _ => format!("the packet is malformed at bit {}", error.position),
    })
}
