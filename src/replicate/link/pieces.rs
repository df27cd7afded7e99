//! A packet that is longer than a frame goes in pieces, which are put together before it is read.
//!
//! A piece says where its bytes belong, so they may come in any order. The packet has a check of
//! its own, which refuses one that was put together from the pieces of two.

use core::num::NonZeroUsize;

use super::check::{CHECK_BYTES, WithCheck, seal};
use super::header::PIECE_MARK;
use crate::bits::{BitReader, BitWriter};
use crate::replicate::bit_set::{words_in, words_of};
use crate::replicate::error::ReadErrorKind;
use crate::storage::parts;

/// Keeps a piece from passing for a packet.
const KEY: u32 = 0x91EC_0000;
/// Pieces start at multiples of this many bytes.
const UNIT: usize = 4;
/// Each piece has so many bits of a count of the packets that went in pieces.
const NUMBER_BITS: u32 = 4;
/// How many packets may be half there at once.
const ASSEMBLIES: usize = 4;

/// What follows from the longest packet of one entity.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct PieceSize {
    /// Of that packet.
    pub units: usize,
}

impl PieceSize {
    pub(in crate::replicate) const fn new(longest_packet: usize) -> Self {
        Self { units: longest_packet.div_ceil(UNIT) }
    }

    const fn offset_bits(&self) -> u32 {
        if self.units <= 1 << u8::BITS { u8::BITS } else { u16::BITS }
    }

    /// The bytes of a frame that are not the packet's.
    const fn overhead(&self) -> usize {
        1 + self.offset_bits() as usize / 8 + CHECK_BYTES
    }

    /// The shortest frame that can hold a piece.
    pub(in crate::replicate) const fn least_frame(&self) -> usize {
        self.overhead() + UNIT
    }

    pub(in crate::replicate) const fn longest_packet(&self) -> usize {
        self.units * UNIT
    }

    /// Of all frames of the longest packet, in the shortest frames.
    pub(in crate::replicate) const fn most_bytes(&self) -> usize {
        self.units * self.least_frame()
    }

    /// The packet's bytes in each frame but its last.
    pub(in crate::replicate) const fn payload(&self, frame: usize) -> Option<NonZeroUsize> {
        NonZeroUsize::new(frame.saturating_sub(self.overhead()) / UNIT * UNIT)
    }

    /// The frames that a packet of `length` takes in pieces, and their bytes.
    pub(in crate::replicate) const fn cost(
        &self,
        length: usize,
        frame: usize,
    ) -> Option<(usize, usize)> {
        if frame < self.least_frame() {
            return None;
        }
        let room = frame - self.overhead();
        let Some(before_last) =
            (length.saturating_sub(room) + room / UNIT * UNIT - 1).checked_div(room / UNIT * UNIT)
        else {
            return None;
        };
        Some((before_last + 1, length + (before_last + 1) * self.overhead()))
    }

    /// Writes the piece of `packet` from `offset` on, and returns the frame's length and the next offset.
    pub(in crate::replicate) fn write(
        &self,
        packet: &[u8],
        number: u32,
        offset: usize,
        frame: &mut [u8],
    ) -> Option<(usize, usize)> {
        let (rest, room) = (packet.get(offset..)?, frame.len().checked_sub(self.overhead())?);
        let is_last = rest.len() <= room;
        let bytes = if is_last {
            rest
        } else {
            rest.get(..room / UNIT * UNIT).filter(|bytes| !bytes.is_empty())?
        };
        let mut writer = BitWriter::new(frame);
        let first = PIECE_MARK.0 | (u32::from(is_last) | number << 1) << PIECE_MARK.1;
        writer
            .write_bits(
                first & 0xFF | ((offset / UNIT) as u32) << u8::BITS,
                u8::BITS + self.offset_bits(),
            )
            .ok()?;
        writer.write_bytes(bytes).ok()?;
        let length = writer.finish().len();
        seal(frame, length, KEY)?;
        Some((length + CHECK_BYTES, offset + bytes.len()))
    }
}

/// A piece that is intact.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Piece<'a> {
    number: u32,
    is_last: bool,
    offset: usize,
    bytes: &'a [u8],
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
        let is_last = reader.read_bits(PIECE_MARK.1 + 1).ok()? >> PIECE_MARK.1 != 0;
        let number = reader.read_bits(NUMBER_BITS).ok()?;
        let offset = reader.read_bits(size.offset_bits()).ok()? as usize * UNIT;
        let bytes = reader.read_aligned(reader.remaining() / 8).ok()?;
        let is_sound = !bytes.is_empty()
            && offset + bytes.len() <= size.units * UNIT
            && (is_last || bytes.len().is_multiple_of(UNIT));
        is_sound.then_some(Self { number, is_last, offset, bytes })
    }

    fn units(&self) -> core::ops::Range<usize> {
        self.offset / UNIT..(self.offset + self.bytes.len()).div_ceil(UNIT)
    }

    fn place(&self) -> usize {
        self.number as usize % ASSEMBLIES
    }
}

parts! {
    /// The packets that are half there.
    pub(in crate::replicate) struct Assemblies / AssembliesMut(size: PieceSize) {
        /// For each: its number, and its length once its last piece has come.
        states: [[u32; 2]; ASSEMBLIES],
        /// A bit for each unit that has come.
        present: [u32; ASSEMBLIES * words_of(size.units)],
        units: [[u8; UNIT]; ASSEMBLIES * size.units],
        /// Where a packet is put together to be read.
        whole: [[u8; UNIT]; size.units],
    }
}

impl<'a> AssembliesMut<'a> {
    /// The packet that `piece` completes, if it does. The piece is not taken in yet.
    pub(in crate::replicate) fn completed_by(
        self,
        piece: &Piece<'_>,
    ) -> Result<Option<&'a [u8]>, ReadErrorKind> {
        let Some((&[_, length], present, held)) = self.shared().of(piece) else { return Ok(None) };
        let has = |word: usize| present.get(word).copied().unwrap_or(0);
        if words_in(piece.units()).any(|(word, units)| has(word) & units != 0) {
            return Err(ReadErrorKind::Stale);
        }
        let length = if piece.is_last { piece.offset + piece.bytes.len() } else { length as usize };
        let mut others = words_in(0..piece.units().start)
            .chain(words_in(piece.units().end..length.div_ceil(UNIT)));
        if length == 0 || others.any(|(word, units)| has(word) & units != units) {
            return Ok(None);
        }
        let start = held.start;
        let whole = self.whole.as_flattened_mut();
        copy(whole, self.units.get(start..).unwrap_or(&[]).as_flattened());
        copy(whole.get_mut(piece.offset..).unwrap_or(&mut []), piece.bytes);
        Ok(whole.get(..length))
    }

    /// Takes in a piece, in place of another packet's if need be.
    pub(in crate::replicate) fn add(&mut self, piece: &Piece<'_>) -> Option<()> {
        if self.shared().of(piece).is_none() {
            self.forget(piece);
        }
        let (place, words) = (piece.place(), words_of(self.size.units));
        for (word, units) in words_in(piece.units()) {
            *self.present.get_mut(place * words + word)? |= units;
        }
        if piece.is_last {
            self.states.get_mut(place)?[1] = (piece.offset + piece.bytes.len()) as u32;
        }
        copy(
            self.units
                .as_flattened_mut()
                .get_mut(place * self.size.units * UNIT + piece.offset..)?,
            piece.bytes,
        );
        Some(())
    }

    pub(in crate::replicate) fn clear(&mut self) {
        self.present.fill(0);
        self.states.fill([0; 2]);
    }

    /// Frees the place of the packet that `piece` is of.
    pub(in crate::replicate) fn forget(&mut self, piece: &Piece<'_>) {
        let words = words_of(self.size.units);
        self.present.iter_mut().skip(piece.place() * words).take(words).for_each(|word| *word = 0);
        if let Some(state) = self.states.get_mut(piece.place()) {
            *state = [piece.number, 0];
        }
    }
}

impl<'a> Assemblies<'a> {
    /// What is held of the packet that `piece` is of. A piece that contradicts it is of another.
    fn of(&self, piece: &Piece<'_>) -> Option<(&'a [u32; 2], &'a [u32], core::ops::Range<usize>)> {
        let (place, words, units) = (piece.place(), words_of(self.size.units), self.size.units);
        let state = self.states.get(place).filter(|[number, _]| *number == piece.number)?;
        let present = self.present.get(place * words..)?.get(..words)?;
        let overlaps = words_in(piece.units())
            .any(|(word, units)| present.get(word).is_some_and(|held| held & units != 0));
        let held = self.units.get(place * units..)?.as_flattened();
        (!overlaps || held.get(piece.offset..)?.starts_with(piece.bytes)).then_some((
            state,
            present,
            place * units..(place + 1) * units,
        ))
    }
}

fn copy(to: &mut [u8], from: &[u8]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}
