//! Putting packets together from their pieces.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::pieces::{Piece, PieceSize};
use crate::replicate::bit_set::{words_in, words_of};
use crate::replicate::error::ReadErrorKind;
use crate::storage::parts;

/// A packet that is half there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Assembly {
    name: u32,
    /// 0 until its last piece has come.
    length: u32,
}

parts! {
    /// The packets that are half there, by place.
    pub(in crate::replicate) struct Assemblies / AssembliesMut(size: PieceSize) {
        states: [Assembly; size.places],
        /// A bit for each byte that has come.
        present: [u32; size.places * words_of(size.longest_packet())],
        bytes: [[u8; 4]; size.places * size.words],
        /// Where a packet is put together to be read.
        whole: [[u8; 4]; size.words],
    }
}

impl<'a> AssembliesMut<'a> {
    /// The packet that `piece` completes, if it does. The piece is not taken in yet.
    pub(in crate::replicate) fn completed_by(
        self,
        piece: &Piece<'_>,
    ) -> Result<Option<&'a [u8]>, ReadErrorKind> {
        let Self { size, states, present, bytes, whole } = self;
        let Some(Held { length, present, bytes }) =
            Assemblies { size, states, present, bytes, whole: &[] }.of(piece)
        else {
            return Ok(None);
        };
        if count_set(present, piece.range()) != 0 {
            return Err(ReadErrorKind::Stale);
        }
        let length = if piece.is_last { piece.range().end } else { length };
        let own = piece.range().end.min(length).saturating_sub(piece.offset);
        if length == 0 || count_set(present, 0..length) + own != length {
            return Ok(None);
        }
        let whole = whole.as_flattened_mut();
        copy(whole, bytes);
        copy(whole.get_mut(piece.offset..).unwrap_or(&mut []), piece.bytes);
        Ok(whole.get(..length))
    }

    /// Takes in a piece, in place of another packet's if need be.
    pub(in crate::replicate) fn add(&mut self, piece: &Piece<'_>) -> Option<()> {
        if self.shared().of(piece).is_none() {
            self.forget(piece)?;
        }
        let present = self.present.get_mut(self.size.present_at(piece.place))?;
        for (word, bits) in words_in(piece.range()) {
            *present.get_mut(word)? |= bits;
        }
        if piece.is_last {
            self.states.get_mut(piece.place)?.length = piece.range().end as u32;
        }
        let bytes = self.bytes.get_mut(self.size.bytes_at(piece.place))?.as_flattened_mut();
        copy(bytes.get_mut(piece.offset..)?, piece.bytes);
        Some(())
    }

    pub(in crate::replicate) fn clear(&mut self) {
        self.present.fill(0);
        self.states.fill(Assembly::zeroed());
    }

    /// Frees the place of the packet that `piece` is of.
    pub(in crate::replicate) fn forget(&mut self, piece: &Piece<'_>) -> Option<()> {
        self.present.get_mut(self.size.present_at(piece.place))?.fill(0);
        *self.states.get_mut(piece.place)? = Assembly { name: piece.name, length: 0 };
        Some(())
    }
}

impl PieceSize {
    const fn present_at(&self, place: usize) -> Range<usize> {
        let words = words_of(self.longest_packet());
        place * words..(place + 1) * words
    }

    const fn bytes_at(&self, place: usize) -> Range<usize> {
        place * self.words..(place + 1) * self.words
    }
}

/// What has come of one packet.
struct Held<'a> {
    length: usize,
    present: &'a [u32],
    bytes: &'a [u8],
}

impl<'a> Assemblies<'a> {
    /// What is held of the packet that `piece` is of. A piece that contradicts it is of another.
    fn of(&self, piece: &Piece<'_>) -> Option<Held<'a>> {
        let state = self.states.get(piece.place).filter(|state| state.name == piece.name)?;
        let present = self.present.get(self.size.present_at(piece.place))?;
        let bytes = self.bytes.get(self.size.bytes_at(piece.place))?.as_flattened();
        let shared = count_set(present, piece.range());
        let is_repeat = shared == piece.bytes.len() && bytes.get(piece.range())? == piece.bytes;
        (shared == 0 || is_repeat).then_some(Held { length: state.length as usize, present, bytes })
    }
}

fn count_set(set: &[u32], range: Range<usize>) -> usize {
    let count =
        |(word, bits): (usize, u32)| set.get(word).map_or(0, |held| (held & bits).count_ones());
    words_in(range).map(count).sum::<u32>() as usize
}

fn copy(to: &mut [u8], from: &[u8]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}
