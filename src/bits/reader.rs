//! Reading fields.

use core::ops::RangeInclusive;

use posewire_simd::invariant;

use super::{BitError, BitErrorKind, GROUP_MASK, MORE_FLAGS, MOST_GROUPS, WIDE_ACCESS};
use super::{capacity, low_bits, ranged_bits, sign_extend};

/// Reads back the fields of a [`BitWriter`](super::BitWriter).
///
/// Every read fails with [`BitErrorKind::Truncated`] if the input ends inside the field.
#[derive(Clone, Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    /// Never past the slice's capacity.
    position: usize,
}

impl<'a> BitReader<'a> {
    /// A reader at the start of `bytes`.
    #[inline]
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// The bits read so far.
    #[inline]
    pub const fn position(&self) -> usize {
        self.position
    }

    /// The bits that are left, the last byte's padding included.
    #[inline]
    pub const fn remaining(&self) -> usize {
        capacity(self.bytes.len()) - self.position
    }

    /// Reads `width` bits, 0 to 32 of them.
    #[inline]
    pub fn read_bits(&mut self, width: u32) -> Result<u32, BitError> {
        if width > u32::BITS {
            return Err(self.error(BitErrorKind::TooWide));
        }
        let bits = self.peek() & low_bits(width);
        self.skip(width as usize)?;
        Ok(bits as u32)
    }

    /// Reads one bit.
    #[inline]
    pub fn read_bool(&mut self) -> Result<bool, BitError> {
        Ok(self.read_bits(1)? != 0)
    }

    /// Reads two's complement of `width` bits.
    #[inline]
    pub fn read_signed(&mut self, width: u32) -> Result<i32, BitError> {
        Ok(sign_extend(self.read_bits(width)?, width))
    }

    /// Reads a value of `range`. A code that lies past its end is [`BitErrorKind::OutOfRange`].
    #[inline]
    pub fn read_ranged(&mut self, range: RangeInclusive<i32>) -> Result<i32, BitError> {
        let (start, end) = range.into_inner();
        self.attempt(|reader| {
            let value = start.checked_add_unsigned(reader.read_bits(ranged_bits(start..=end))?);
            value.filter(|&value| value <= end).ok_or(reader.error(BitErrorKind::OutOfRange))
        })
    }

    /// Reads 64 bits.
    #[inline]
    pub fn read_u64(&mut self) -> Result<u64, BitError> {
        self.attempt(|reader| {
            Ok(u64::from(reader.read_bits(32)?) | u64::from(reader.read_bits(32)?) << 32)
        })
    }

    /// Reads the 32 bits of a float, which may be a NaN.
    #[inline]
    pub fn read_f32(&mut self) -> Result<f32, BitError> {
        self.read_bits(32).map(f32::from_bits)
    }

    /// Reads the 64 bits of a float, which may be a NaN.
    #[inline]
    pub fn read_f64(&mut self) -> Result<f64, BitError> {
        self.read_u64().map(f64::from_bits)
    }

    /// Reads a varint. One that runs past 32 bits is [`BitErrorKind::OutOfRange`].
    #[inline]
    pub fn read_varint(&mut self) -> Result<u32, BitError> {
        let ahead = self.peek();
        // The fifth group is the last, whatever its top bit says.
        let width = (!ahead & MORE_FLAGS | 1 << (8 * MOST_GROUPS - 1)).trailing_zeros() + 1;
        let groups = ahead & low_bits(width);
        if groups >> (u32::BITS + MOST_GROUPS - 1) != 0 && self.remaining() >= width as usize {
            return Err(self.error(BitErrorKind::OutOfRange));
        }
        self.skip(width as usize)?;
        Ok((0..MOST_GROUPS).fold(0, |value, i| value | (groups & (GROUP_MASK << (8 * i))) >> i)
            as u32)
    }

    /// Fills `out` with whole bytes from where the reader stands.
    pub fn read_bytes(&mut self, out: &mut [u8]) -> Result<(), BitError> {
        self.clone().skip(out.len().saturating_mul(8))?;
        for byte in out {
            *byte = self.peek() as u8;
            self.position += 8;
        }
        Ok(())
    }

    /// Skips to the next whole byte, and borrows `len` bytes from there.
    #[inline]
    pub fn read_aligned(&mut self, len: usize) -> Result<&'a [u8], BitError> {
        self.attempt(|reader| {
            reader.align();
            let rest = invariant!(reader.bytes.get(reader.position / 8..)).unwrap_or_default();
            reader.skip(len.saturating_mul(8))?;
            Ok(invariant!(rest.get(..len)).unwrap_or_default())
        })
    }

    /// Passes over `bits` bits.
    #[inline]
    pub const fn skip(&mut self, bits: usize) -> Result<(), BitError> {
        if bits > self.remaining() {
            return Err(self.error(BitErrorKind::Truncated));
        }
        self.position += bits;
        Ok(())
    }

    /// Skips to the next whole byte.
    #[inline]
    pub const fn align(&mut self) {
        self.position = (self.position + 7) & !7;
    }

    /// Goes back to an earlier [`position`](Self::position). One that lies ahead does nothing.
    #[inline]
    pub fn rewind(&mut self, position: usize) {
        self.position = self.position.min(position);
    }

    /// The bits ahead, at least 57 of them, with zeros past the end of the input.
    #[inline]
    pub(crate) fn peek(&self) -> u64 {
        self.peek_at(self.position)
    }

    /// The same from any position up to the end.
    #[cfg_attr(target_os = "none", inline)]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn peek_at(&self, position: usize) -> u64 {
        let at = position / 8;
        let word = match self.bytes.get(at..at + 8).and_then(<[u8]>::as_array) {
            Some(chunk) if WIDE_ACCESS => u64::from_le_bytes(*chunk),
            _ => load_bytewise(self.bytes.get(at..).unwrap_or(&[])),
        };
        word >> (position % 8)
    }

    pub(crate) const fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// An error at the present position.
    #[inline]
    pub(crate) const fn error(&self, kind: BitErrorKind) -> BitError {
        BitError { kind, position: self.position }
    }

    /// Reads a field of several parts. If one fails, so does the whole, at its start.
    #[inline]
    pub(crate) fn attempt<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, BitError>,
    ) -> Result<T, BitError> {
        let start = self.position;
        read(self).map_err(|error| {
            self.position = start;
            self.error(error.kind)
        })
    }
}

/// The first eight bytes, or as many as there are, as a little-endian number.
#[cold]
#[inline(never)]
fn load_bytewise(bytes: &[u8]) -> u64 {
    // Acknowledgements and other short messages are read here alone. The two words may overlap.
    if WIDE_ACCESS
        && let (Some(low), Some(high), rest @ ..4) =
            (bytes.first_chunk(), bytes.last_chunk(), bytes.len().wrapping_sub(4))
    {
        return u64::from(u32::from_le_bytes(*low))
            | u64::from(u32::from_le_bytes(*high)) << (8 * rest);
    }
    bytes.get(..8).unwrap_or(bytes).iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}
