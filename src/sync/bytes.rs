//! Cursors over whole bytes.

use posewire_simd::invariant;

use super::SyncError;
use crate::bits::{BitError, BitReader, BitWriter};
use crate::record::{Dequantize, Quantize, Tally};

/// A value with a wire form, for [`ByteWriter::write`].
pub trait Encode {
    /// Writes the value's parts.
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError>;
}

/// A value with a wire form, for [`ByteReader::read`]. It may borrow from the input.
pub trait Decode<'a>: Sized {
    /// Reads the value's parts.
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError>;
}

/// Writes little-endian, unpadded values into a slice. A write that fails leaves nothing behind.
///
/// It deals in whole bytes, so that a gateway can skip a body and a reader can borrow from the
/// packet. [`write_packed`](Self::write_packed) lends its place to a [`BitWriter`].
#[derive(Debug)]
pub struct ByteWriter<'a> {
    bytes: &'a mut [u8],
    position: usize,
}

impl<'a> ByteWriter<'a> {
    /// A writer at the start of `bytes`.
    #[inline]
    pub const fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// The bytes written so far.
    #[inline]
    pub const fn position(&self) -> usize {
        self.position
    }

    /// Writes a value.
    #[inline]
    pub fn write(&mut self, value: impl Encode) -> Result<(), SyncError> {
        self.attempt(|writer| value.encode(writer))
    }

    /// Writes bytes with no length in front.
    #[inline]
    pub fn write_raw(&mut self, bytes: &[u8]) -> Result<(), SyncError> {
        let full = SyncError::BufferFull { offset: self.position };
        copy(self.free().get_mut(..bytes.len()).ok_or(full)?, bytes);
        self.position += bytes.len();
        Ok(())
    }

    /// Lets `fill` write into the front of the unused bytes. It returns how many it needs, and the
    /// write fails if there are not so many.
    pub fn write_in_place(
        &mut self,
        fill: impl FnOnce(&mut [u8]) -> usize,
    ) -> Result<(), SyncError> {
        let full = SyncError::BufferFull { offset: self.position };
        let free = self.free();
        let needed = fill(free);
        self.position += free.get(..needed).ok_or(full)?.len();
        Ok(())
    }

    /// Writes `values` as bit-packed records of `layout`. Returns what had to be clamped.
    pub fn write_records<V: ?Sized>(
        &mut self,
        layout: &impl Quantize<V>,
        values: &V,
    ) -> Result<Tally, SyncError> {
        let free = self.free();
        let encoded = layout.encode(values, free)?;
        self.position += encoded.bytes.min(free.len());
        Ok(encoded.tally)
    }

    /// Lets `pack` write bit fields, and pads them to a whole byte.
    pub fn write_packed(
        &mut self,
        pack: impl FnOnce(&mut BitWriter<'_>) -> Result<(), BitError>,
    ) -> Result<(), SyncError> {
        let mut bits = BitWriter::new(self.free());
        pack(&mut bits)?;
        self.position += bits.finish().len();
        Ok(())
    }

    /// The bytes that were written.
    #[inline]
    pub fn finish(self) -> &'a mut [u8] {
        invariant!(self.bytes.get_mut(..self.position)).unwrap_or_default()
    }

    /// The bytes that were written, and the unused rest of the slice.
    #[inline]
    pub(super) fn split(self) -> (&'a [u8], &'a mut [u8]) {
        let (written, free) =
            invariant!(self.bytes.split_at_mut_checked(self.position)).unwrap_or_default();
        (written, free)
    }

    /// Drops all that was written.
    #[inline]
    pub(super) const fn clear(&mut self) {
        self.position = 0;
    }

    /// Runs `write`, and drops what it wrote if it fails.
    #[inline]
    pub(super) fn attempt<T>(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<T, SyncError>,
    ) -> Result<T, SyncError> {
        let start = self.position;
        write(self).inspect_err(|_| self.position = start)
    }

    /// Writes a 16-bit length and then what `fill` writes, which the length counts.
    #[inline]
    pub(super) fn write_sized<T>(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Result<T, SyncError>,
    ) -> Result<T, SyncError> {
        let offset = self.position;
        self.write(0_u16)?;
        let filled = fill(self)?;
        self.patch(offset, length(self.position.saturating_sub(offset + 2), offset)?.to_le_bytes());
        Ok(filled)
    }

    /// Replaces bytes that were reserved at `offset`.
    #[inline]
    pub(super) fn patch<const N: usize>(&mut self, offset: usize, bytes: [u8; N]) {
        if let Some(reserved) = self.bytes.get_mut(offset..).and_then(<[u8]>::first_chunk_mut) {
            *reserved = bytes;
        }
    }

    #[inline]
    fn free(&mut self) -> &mut [u8] {
        invariant!(self.bytes.get_mut(self.position..)).unwrap_or_default()
    }
}

/// Reads what a [`ByteWriter`] wrote. A read that fails does not move it.
#[derive(Clone, Debug)]
pub struct ByteReader<'a> {
    rest: &'a [u8],
    position: usize,
}

impl<'a> ByteReader<'a> {
    /// A reader at the start of `bytes`.
    #[inline]
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, position: 0 }
    }

    /// The bytes read so far.
    #[inline]
    pub const fn position(&self) -> usize {
        self.position
    }

    /// How many bytes are left.
    #[inline]
    pub const fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// Reads a value.
    #[inline]
    pub fn read<T: Decode<'a>>(&mut self) -> Result<T, SyncError> {
        let start = self.clone();
        T::decode(self).inspect_err(|_| *self = start)
    }

    /// Borrows the next `len` bytes.
    #[inline]
    pub fn read_raw(&mut self, len: usize) -> Result<&'a [u8], SyncError> {
        let bytes = self.rest.split_off(..len).ok_or(self.truncated())?;
        self.position += len;
        Ok(bytes)
    }

    /// Fills `values` with bit-packed records of `layout`, or if it fails leaves them alone.
    pub fn read_records<V: ?Sized>(
        &mut self,
        layout: &impl Dequantize<V>,
        values: &mut V,
    ) -> Result<(), SyncError> {
        self.read_raw(layout.decode(self.rest, values)?).map(drop)
    }

    /// Lets `unpack` read bit fields, and goes on from the next whole byte.
    pub fn read_packed<T>(
        &mut self,
        unpack: impl FnOnce(&mut BitReader<'a>) -> Result<T, BitError>,
    ) -> Result<T, SyncError> {
        let mut bits = BitReader::new(self.rest);
        let value = unpack(&mut bits)?;
        self.read_raw(bits.position().div_ceil(8))?;
        Ok(value)
    }

    #[inline]
    pub(super) fn read_array<const N: usize>(&mut self) -> Result<[u8; N], SyncError> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(self.truncated())?;
        *self = Self { rest, position: self.position + N };
        Ok(*bytes)
    }

    /// Reads a blob that holds a `T`, or that is empty and stands for `T`'s default. Errors keep
    /// their offsets in the outer slice.
    #[inline]
    pub(super) fn read_sized<T: Decode<'a> + Default>(&mut self) -> Result<T, SyncError> {
        let position = self.position + 2;
        match self.read()? {
            &[] => Ok(T::default()),
            rest => Self { rest, position }.read(),
        }
    }

    /// Runs `read`, and returns the bytes that it went over.
    #[inline]
    pub(super) fn span(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), SyncError>,
    ) -> Result<&'a [u8], SyncError> {
        let mut ahead = self.clone();
        read(&mut ahead)?;
        self.read_raw(ahead.position - self.position)
    }

    #[inline]
    const fn truncated(&self) -> SyncError {
        SyncError::Truncated { offset: self.position }
    }
}

/// `len` as the 16-bit length that stands at `offset`.
#[inline]
pub(super) fn length(len: usize, offset: usize) -> Result<u16, SyncError> {
    u16::try_from(len).map_err(|_| SyncError::TooLong { offset, len })
}

/// Copies as many bytes as both slices have, with no path to a panic.
#[inline]
pub(super) fn copy(to: &mut [u8], from: &[u8]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}
