//! Where a record's levels go as they are made: into a slice, or straight into bytes.

use core::mem::take;

use posewire_simd::invariant;

const DROPPED_BITS: u32 = 2;

/// Each level that it takes fits its width.
pub(super) trait Sink {
    fn put(&mut self, level: u32, width: u32);
    fn put_rotation(&mut self, levels: [u32; 4], component_bits: u32);
}

impl Sink for &mut [u32] {
    #[inline(always)]
    fn put(&mut self, level: u32, _: u32) {
        if let Some(place) = invariant!(self.split_off_first_mut()) {
            *place = level;
        }
    }

    #[inline(always)]
    fn put_rotation(&mut self, levels: [u32; 4], _: u32) {
        if let Some((place, rest)) = invariant!(take(self).split_first_chunk_mut()) {
            (*place, *self) = (levels, rest);
        }
    }
}

/// Packs one record into a slice of its size. A `BitWriter` checks each field and works
/// in 64 bits, which on a Cortex-M0 would take longer than the quantizing.
pub(super) struct Packer<'a> {
    free: &'a mut [u8],
    /// Fewer than 32 bits that are not yet written.
    pending: u32,
    pending_bits: u32,
}

impl<'a> Packer<'a> {
    pub(super) fn new(record: &'a mut [u8]) -> Self {
        Self { free: record, pending: 0, pending_bits: 0 }
    }

    /// Writes the last bytes.
    pub(super) fn finish(self) {
        self.free.iter_mut().zip(self.pending.to_le_bytes()).for_each(|(to, from)| *to = from);
    }
}

impl Sink for Packer<'_> {
    #[inline(always)]
    fn put(&mut self, level: u32, width: u32) {
        let held = self.pending_bits;
        self.pending |= level << held;
        self.pending_bits = (held + width) % u32::BITS;
        if held + width >= u32::BITS
            && let Some((word, rest)) = invariant!(take(&mut self.free).split_first_chunk_mut())
        {
            // Byte by byte: a build for size would call `memcpy` for a word that is not aligned.
            let [a, b, c, d] = word;
            [*a, *b, *c, *d] = self.pending.to_le_bytes();
            (self.free, self.pending) = (rest, (level >> 1) >> (u32::BITS - 1 - held));
        }
    }

    #[inline(always)]
    fn put_rotation(&mut self, [dropped, a, b, c]: [u32; 4], bits: u32) {
        let (front, front_bits) = (dropped | a << DROPPED_BITS, DROPPED_BITS + bits);
        let (back, back_bits) = (b | c << bits, 2 * bits);
        if front_bits + back_bits <= u32::BITS {
            self.put(front | back << front_bits, front_bits + back_bits);
        } else {
            self.put(front, front_bits);
            self.put(back, back_bits);
        }
    }
}
