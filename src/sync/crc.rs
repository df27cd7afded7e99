//! zlib's CRC-32, a bit at a time: it hashes a few short names, so a table would only cost flash.

#[derive(Clone, Copy)]
pub(super) struct Crc32(u32);

impl Crc32 {
    pub(super) const NEW: Self = Self(u32::MAX);

    pub(super) const fn bytes(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0 ^= *byte as u32;
            let mut bit = 0;
            while bit < 8 {
                self.0 = self.0 >> 1 ^ (0xEDB8_8320 & (self.0 & 1).wrapping_neg());
                bit += 1;
            }
            bytes = rest;
        }
        self
    }

    pub(super) const fn word(self, word: u32) -> Self {
        self.bytes(&word.to_le_bytes())
    }

    pub(super) const fn finish(self) -> u32 {
        !self.0
    }
}
