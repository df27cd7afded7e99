//! A hash that does not depend on byte order or word size.

use core::hash::Hasher;

use bytemuck::Pod;
use fnv::FnvHasher;
use posewire::Transform;
use posewire::record::Tally;

#[derive(Default)]
pub struct Digest(FnvHasher);

impl Digest {
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len() as u32);
        self.0.write(bytes);
    }

    pub fn word(&mut self, word: u32) {
        self.0.write(&word.to_le_bytes());
    }

    pub fn words(&mut self, words: &[u32]) {
        words.iter().for_each(|&word| self.word(word));
    }

    pub fn longs(&mut self, longs: &[u64]) {
        longs.iter().for_each(|long| self.0.write(&long.to_le_bytes()));
    }

    /// Platforms differ in a NaN's sign and payload, and in whether they flush a denormal to zero.
    /// Every other bit counts.
    pub fn float(&mut self, value: f32) {
        const SIGN: u32 = 1 << 31;
        self.word(match value.to_bits() & !SIGN {
            0..0x0080_0000 => value.to_bits() & SIGN,
            0x7f80_0001.. => u32::MAX,
            _ => value.to_bits(),
        });
    }

    /// For values that consist of `f32`s alone.
    pub fn floats<T: Pod>(&mut self, values: &[T]) {
        bytemuck::cast_slice(values).iter().for_each(|&value| self.float(value));
    }

    pub fn transform(&mut self, transform: &Transform) {
        self.floats(&[transform.position]);
        self.floats(&[transform.rotation]);
        self.word(transform.teleports);
    }

    pub fn tally(&mut self, tally: Tally) {
        self.words(&[tally.clamped, tally.non_finite, tally.zero_rotations]);
    }

    pub fn finish(&self) -> u64 {
        self.0.finish()
    }
}
