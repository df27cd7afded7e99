//! zlib's CRC-32, a bit at a time, which needs no table in flash.

#[derive(Clone, Copy)]
pub(crate) struct Crc32(u32);

impl Crc32 {
    pub(crate) const NEW: Self = Self(u32::MAX);

    pub(crate) const fn bytes(mut self, mut bytes: &[u8]) -> Self {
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

    pub(crate) const fn word(self, word: u32) -> Self {
        self.bytes(&word.to_le_bytes())
    }

    pub(crate) const fn finish(self) -> u32 {
        !self.0
    }
}
