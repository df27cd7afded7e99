//! A packet that is longer than a frame goes in pieces, which are put together before it is read.
//!
//! A piece says where its bytes belong, so they may come in any order. The packet has a check of
//! its own, which refuses one that was put together from the pieces of two.

use core::num::NonZeroUsize;
use core::ops::Range;

use super::check::{CHECK_BYTES, WithCheck, seal};
use super::header::PIECE_MARK;
use crate::bits::{BitReader, BitWriter};
use crate::replicate::error::ReadErrorKind;

/// Keeps a piece from passing for a packet.
const KEY: u32 = 0x91EC_0000;
/// With no more than this many packets a tick, short numbers outlast any lateness.
const MOST_SHORT_A_TICK: usize = 2;
/// How many packets may be half there at once. A place is taken by several numbers in turn, so that
/// what is left of a lost packet has gone before its own number comes again.
const FEWEST_PLACES: usize = 4;
const MOST_PLACES: usize = 512;
const MOST_SHORT_PLACES: usize = 8;

/// How much a piece spells out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) struct PieceForm {
    /// Of a count of the packets that went in pieces.
    number_bits: u32,
    offset_bits: u32,
    /// Offsets count in this power of two of bytes.
    unit_bits: u32,
}

impl PieceForm {
    const SHORT: Self = Self { number_bits: 5, offset_bits: 6, unit_bits: 2 };
    const LONG: Self = Self { number_bits: 12, offset_bits: 15, unit_bits: 0 };
    /// The shortest frame that can hold a piece of either form.
    pub(in crate::replicate) const LEAST_FRAME: usize = Self::SHORT.overhead() + Self::SHORT.unit();

    /// For a packet of `length`, on a tick with so many `updates`.
    pub(in crate::replicate) const fn of(updates: usize, length: usize) -> Self {
        let is_within_reach = length <= Self::SHORT.unit() << Self::SHORT.offset_bits;
        if updates <= MOST_SHORT_A_TICK && is_within_reach { Self::SHORT } else { Self::LONG }
    }

    /// The fewest of a packet's bytes that a frame other than its last holds, in this form or a shorter.
    pub(in crate::replicate) const fn least_payload(self, frame: usize) -> Option<NonZeroUsize> {
        let (short, own) = (Self::SHORT.payload(frame), self.payload(frame));
        NonZeroUsize::new(if short < own { short } else { own })
    }

    const fn unit(self) -> usize {
        1 << self.unit_bits
    }

    /// Of the mark, two flags, the number and the offset.
    const fn header_bits(self) -> u32 {
        PIECE_MARK.1 + 2 + self.number_bits + self.offset_bits
    }

    /// The bytes of a frame that are not the packet's.
    const fn overhead(self) -> usize {
        self.header_bits() as usize / 8 + CHECK_BYTES
    }

    /// The packet's bytes in each frame but its last.
    const fn payload(self, frame: usize) -> usize {
        frame.saturating_sub(self.overhead()) & !(self.unit() - 1)
    }

    /// The bytes of all frames that a packet of `length` takes in pieces.
    pub(in crate::replicate) fn cost(self, length: usize, frame: usize) -> Option<usize> {
        let payload =
            NonZeroUsize::new(self.payload(frame)).filter(|_| frame >= Self::LEAST_FRAME)?;
        let before_last = length.saturating_sub(frame - self.overhead()).div_ceil(payload.get());
        Some(length + (before_last + 1) * self.overhead())
    }

    /// Writes the piece of `packet` from `offset` on, and returns the frame's length and the next offset.
    pub(in crate::replicate) fn write(
        self,
        packet: &[u8],
        number: u16,
        offset: usize,
        frame: &mut [u8],
    ) -> Option<(usize, usize)> {
        let (rest, room) = (packet.get(offset..)?, frame.len().checked_sub(self.overhead())?);
        let is_last = rest.len() <= room;
        let bytes = if is_last {
            rest
        } else {
            rest.get(..self.payload(frame.len())).filter(|bytes| !bytes.is_empty())?
        };
        let place = (offset >> self.unit_bits) as u32 | u32::from(number) << self.offset_bits;
        let fields = u32::from(is_last) | u32::from(self == Self::LONG) << 1 | place << 2;
        let mut writer = BitWriter::new(frame);
        writer.write_bits(PIECE_MARK.0 | fields << PIECE_MARK.1, self.header_bits()).ok()?;
        writer.write_bytes(bytes).ok()?;
        let length = writer.finish().len();
        seal(frame, length, KEY)?;
        Some((length + CHECK_BYTES, offset + bytes.len()))
    }
}

/// How many packets have gone in short pieces, and in long ones. Pieces bear that and not their packet's
/// number, so that what is left of a lost one is soon replaced.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct PieceNumbers([u16; 2]);

impl PieceNumbers {
    pub(super) const FIRST: Self = Self([0; 2]);

    pub(in crate::replicate) fn take(&mut self, form: PieceForm) -> u16 {
        let [short, long] = &mut self.0;
        let count = if form == PieceForm::SHORT { short } else { long };
        core::mem::replace(count, count.wrapping_add(1))
    }
}

/// The room for packets that go in pieces.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct PieceSize {
    /// Of the longest packet of one entity.
    pub words: usize,
    /// A power of two.
    pub(super) places: usize,
}

impl PieceSize {
    /// For a receiver at which so many packets may be `unfinished`.
    pub(in crate::replicate) const fn new(longest_packet: usize, unfinished: usize) -> Self {
        let places = match unfinished {
            ..FEWEST_PLACES => FEWEST_PLACES,
            MOST_PLACES.. => MOST_PLACES,
            _ => unfinished.next_power_of_two(),
        };
        Self { words: longest_packet.div_ceil(size_of::<u32>()), places }
    }

    pub(in crate::replicate) const fn longest_packet(&self) -> usize {
        self.words * size_of::<u32>()
    }

    /// Of all frames of the longest packet, in the shortest frames.
    pub(in crate::replicate) const fn most_bytes(&self) -> usize {
        let payload = const { PieceForm::LONG.payload(PieceForm::LEAST_FRAME) };
        self.longest_packet() / payload * PieceForm::LEAST_FRAME
    }
}

/// A piece that is intact.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Piece<'a> {
    /// Its number, above whether it is long.
    pub(super) name: u32,
    /// Where its packet is put together.
    pub(super) place: usize,
    pub(super) is_last: bool,
    pub(super) offset: usize,
    pub(super) bytes: &'a [u8],
}

impl<'a> Piece<'a> {
    /// `None` if the frame is a whole packet.
    pub(in crate::replicate) fn read(
        size: &PieceSize,
        frame: &'a [u8],
    ) -> Option<Result<Self, ReadErrorKind>> {
        let is_piece = BitReader::new(frame).read_bits(PIECE_MARK.1) == Ok(PIECE_MARK.0);
        is_piece.then(|| {
            let sealed = WithCheck::new(frame)
                .filter(|sealed| sealed.is_intact(KEY))
                .ok_or(ReadErrorKind::Damaged)?;
            Self::parse(size, &mut BitReader::new(sealed.body)).ok_or(ReadErrorKind::Malformed)
        })
    }

    fn parse(size: &PieceSize, reader: &mut BitReader<'a>) -> Option<Self> {
        reader.skip(PIECE_MARK.1 as usize).ok()?;
        let (is_last, is_long) = (reader.read_bool().ok()?, reader.read_bool().ok()?);
        let (form, places) = match is_long {
            true => (PieceForm::LONG, size.places),
            false => (PieceForm::SHORT, size.places.min(MOST_SHORT_PLACES)),
        };
        let offset = reader.read_bits(form.offset_bits).ok()? as usize * form.unit();
        let number = reader.read_bits(form.number_bits).ok()?;
        let bytes = reader.read_aligned(reader.remaining() / 8).ok()?;
        let (name, place) =
            (number << 1 | u32::from(is_long), number as usize & places.wrapping_sub(1));
        let is_sound = !bytes.is_empty() && offset + bytes.len() <= size.longest_packet();
        is_sound.then_some(Self { name, place, is_last, offset, bytes })
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.bytes.len()
    }
}
