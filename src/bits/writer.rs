//! Writing fields.

use core::ops::RangeInclusive;

use posewire_simd::invariant;

use super::{BitError, BitErrorKind, GROUP_MASK, MORE_FLAGS, MOST_GROUPS, WIDE_ACCESS};
use super::{capacity, low_bits, ranged_bits, sign_extend, varint_bits};

/// Packs fields into a slice, whose earlier contents do not matter.
///
/// Every write fails with [`BitErrorKind::BufferFull`] if the whole field does not fit. Up to
/// eight bytes of the slice after the last field may be zeroed.
#[derive(Debug)]
pub struct BitWriter<'a> {
    bytes: &'a mut [u8],
    /// Never past the slice's capacity.
    position: usize,
    /// The bits of the unfinished byte. They are in the slice too; this copy saves loading what
    /// was just stored.
    partial: u8,
}

impl<'a> BitWriter<'a> {
    /// A writer at the start of `bytes`.
    #[inline]
    pub const fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, position: 0, partial: 0 }
    }

    /// The bits written so far.
    #[inline]
    pub const fn position(&self) -> usize {
        self.position
    }

    /// The bits that still fit.
    #[inline]
    pub const fn remaining(&self) -> usize {
        capacity(self.bytes.len()) - self.position
    }

    /// Writes the low `width` bits of `value`, 0 to 32 of them, and ignores the others.
    #[inline]
    pub fn write_bits(&mut self, value: u32, width: u32) -> Result<(), BitError> {
        if width > u32::BITS {
            return Err(self.error(BitErrorKind::TooWide));
        }
        self.ensure_room(width as usize)?;
        self.put_word(value & !u32::MAX.unbounded_shl(width), width);
        Ok(())
    }

    /// Writes one bit.
    #[inline]
    pub fn write_bool(&mut self, value: bool) -> Result<(), BitError> {
        self.write_wide(value.into(), 1)
    }

    /// Writes `value` as two's complement in `width` bits, which must hold it.
    #[inline]
    pub fn write_signed(&mut self, value: i32, width: u32) -> Result<(), BitError> {
        if width <= u32::BITS && sign_extend(value as u32, width) != value {
            return Err(self.error(BitErrorKind::OutOfRange));
        }
        self.write_bits(value as u32, width)
    }

    /// Writes how far `value` lies from the start of `range`, which must hold it, in
    /// [`ranged_bits`] bits.
    #[inline]
    pub fn write_ranged(&mut self, value: i32, range: RangeInclusive<i32>) -> Result<(), BitError> {
        if !range.contains(&value) {
            return Err(self.error(BitErrorKind::OutOfRange));
        }
        self.write_wide(value.abs_diff(*range.start()).into(), ranged_bits(range))
    }

    /// Writes all 64 bits of `value`.
    #[inline]
    pub fn write_u64(&mut self, value: u64) -> Result<(), BitError> {
        self.ensure_room(64)?;
        self.put(value & low_bits(32), 32);
        self.put(value >> 32, 32);
        Ok(())
    }

    /// Writes the 32 bits of a float as they are, a NaN's payload included.
    #[inline]
    pub fn write_f32(&mut self, value: f32) -> Result<(), BitError> {
        self.write_bits(value.to_bits(), 32)
    }

    /// Writes the 64 bits of a float as they are.
    #[inline]
    pub fn write_f64(&mut self, value: f64) -> Result<(), BitError> {
        self.write_u64(value.to_bits())
    }

    /// Writes groups of 7 bits, lowest first, each followed by a bit that says whether more come.
    #[inline]
    pub fn write_varint(&mut self, value: u32) -> Result<(), BitError> {
        let width = varint_bits(value);
        let value = u64::from(value);
        let groups =
            (0..MOST_GROUPS).fold(0, |groups, i| groups | (value << i) & (GROUP_MASK << (8 * i)));
        self.write_wide(groups | MORE_FLAGS & low_bits(width - 8), width)
    }

    /// Writes whole bytes where the writer stands. After [`align`](Self::align) that is a plain
    /// copy, which [`BitReader::read_aligned`](super::BitReader::read_aligned) can borrow.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), BitError> {
        self.ensure_room(bytes.len().saturating_mul(8))?;
        if self.position.is_multiple_of(8) {
            let free = invariant!(self.bytes.get_mut(self.position / 8..)).unwrap_or_default();
            free.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
            self.position += bytes.len() * 8;
        } else {
            bytes.iter().for_each(|&byte| self.put(byte.into(), 8));
        }
        Ok(())
    }

    /// Pads with zeros to the next whole byte.
    #[inline]
    pub const fn align(&mut self) {
        self.position = (self.position + 7) & !7;
        self.partial = 0;
    }

    /// Drops all that was written after an earlier [`position`](Self::position). One that lies ahead
    /// does nothing.
    #[inline]
    pub fn rewind(&mut self, position: usize) {
        if position < self.position
            && let Some(byte) = self.bytes.get_mut(position / 8)
        {
            *byte &= !(u8::MAX << (position % 8));
            self.partial = *byte;
            self.position = position;
        }
    }

    /// The bytes that were written, the last one padded with zeros.
    #[inline]
    pub fn finish(self) -> &'a mut [u8] {
        invariant!(self.bytes.get_mut(..self.position.div_ceil(8))).unwrap_or_default()
    }

    /// Writes a field of at most 56 bits. `bits` must have none set above `width`.
    #[cfg_attr(target_os = "none", inline)]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn write_wide(&mut self, bits: u64, width: u32) -> Result<(), BitError> {
        self.ensure_room(width as usize)?;
        self.put(bits, width);
        Ok(())
    }

    /// Writes each item's `field` as [`write_wide`](Self::write_wide) does, with the writer in
    /// registers. After an error, some of them have been written.
    #[inline(always)]
    pub(crate) fn write_all<T>(
        &mut self,
        mut items: impl Iterator<Item = T>,
        field: impl Fn(T) -> (u64, u32),
    ) -> Result<(), BitError> {
        let (mut at, mut word, mut used) =
            (self.position / 8, u64::from(self.partial), (self.position % 8) as u32);
        let (last, bytes) = (self.bytes.len().checked_sub(8), &mut *self.bytes);
        while WIDE_ACCESS
            && last.is_some_and(|last| at <= last)
            && let Some(chunk) = bytes.get_mut(at..).and_then(<[u8]>::first_chunk_mut::<8>)
            && let Some(item) = items.next()
        {
            let (bits, width) = field(item);
            (word, used) = (word | bits << used, used + width);
            *chunk = word.to_le_bytes();
            (at, word, used) = (at + used as usize / 8, word.wrapping_shr(used & !7), used % 8);
        }
        (self.position, self.partial) = (8 * at + used as usize, word as u8);
        items.map(field).try_for_each(|(bits, width)| self.write_wide(bits, width))
    }

    /// Fails unless `bits` more bits fit.
    #[inline]
    pub(crate) const fn ensure_room(&self, bits: usize) -> Result<(), BitError> {
        if bits <= self.remaining() { Ok(()) } else { Err(self.error(BitErrorKind::BufferFull)) }
    }

    /// An error at the present position.
    #[inline]
    pub(crate) const fn error(&self, kind: BitErrorKind) -> BitError {
        BitError { kind, position: self.position }
    }

    /// As [`write_wide`](Self::write_wide), once the room is known to be there.
    #[inline]
    fn put(&mut self, bits: u64, width: u32) {
        if WIDE_ACCESS {
            return self.put_wide(bits, width);
        }
        self.put_bytewise(bits as u32, width.min(u32::BITS));
        if width > u32::BITS {
            self.put_bytewise((bits >> u32::BITS) as u32, width - u32::BITS);
        }
    }

    /// The same for at most 32 bits.
    #[inline(always)]
    fn put_word(&mut self, bits: u32, width: u32) {
        if WIDE_ACCESS { self.put_wide(bits.into(), width) } else { self.put_bytewise(bits, width) }
    }

    /// With no 64-bit shift, for which a microcontroller calls a routine.
    #[inline(never)]
    fn put_bytewise(&mut self, mut bits: u32, width: u32) {
        let (mut at, used) = (self.position / 8, (self.position % 8) as u32);
        let mut byte = self.partial | (bits << used) as u8;
        (self.position, bits) = (self.position + width as usize, bits >> (8 - used));
        while let Some(stored) = self.bytes.get_mut(at) {
            *stored = byte;
            if at == self.position / 8 {
                break;
            }
            (at, byte, bits) = (at + 1, bits as u8, bits >> 8);
        }
        self.partial = byte;
    }

    #[inline]
    fn put_wide(&mut self, bits: u64, width: u32) {
        let used = (self.position % 8) as u32;
        let word = u64::from(self.partial) | bits << used;
        let at = self.position / 8;
        match self.bytes.get_mut(at..at + 8).and_then(<[u8]>::as_mut_array) {
            Some(chunk) => *chunk = word.to_le_bytes(),
            _ => store_bytewise(
                invariant!(self.bytes.get_mut(at..)).unwrap_or_default(),
                word,
                used + width,
            ),
        }
        self.partial = word.wrapping_shr((used + width) & !7) as u8;
        self.position += width as usize;
    }
}

/// Stores the bytes that hold the low `width` bits of `word`.
#[cold]
#[inline(never)]
fn store_bytewise(bytes: &mut [u8], mut word: u64, width: u32) {
    for byte in bytes.iter_mut().take(width.div_ceil(8) as usize) {
        *byte = word as u8;
        word >>= 8;
    }
}
