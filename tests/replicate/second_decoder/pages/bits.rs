//! The wire page's "Bits", and the packet page's `g(k)`.

use super::Refusal;

/// Reads a bit at a time, least significant first.
pub(crate) struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub(crate) fn position(&self) -> usize {
        self.position
    }

    pub(crate) fn bit(&mut self) -> Result<bool, Refusal> {
        let byte = self.bytes.get(self.position / 8).ok_or(Refusal::CutShort)?;
        let bit = byte >> (self.position % 8) & 1;
        self.position += 1;
        Ok(bit == 1)
    }

    pub(crate) fn u(&mut self, width: u32) -> Result<u32, Refusal> {
        let mut value = 0;
        for place in 0..width {
            value |= u32::from(self.bit()?) << place;
        }
        Ok(value)
    }

    pub(crate) fn u64(&mut self) -> Result<u64, Refusal> {
        Ok(u64::from(self.u(32)?) | u64::from(self.u(32)?) << 32)
    }

    pub(crate) fn varint(&mut self) -> Result<u32, Refusal> {
        let mut value = 0;
        for group in 0..5 {
            value |= u64::from(self.u(7)?) << (7 * group);
            if !self.bit()? {
                return u32::try_from(value).map_err(|_| Refusal::Varint);
            }
        }
        Err(Refusal::Varint)
    }

    pub(crate) fn g(&mut self, k: u32) -> Result<u32, Refusal> {
        let mut z = 0;
        while !self.bit()? {
            z += 1;
            if z + k > 32 {
                return Err(Refusal::Golomb);
            }
        }
        let value = (1 << (z + k)) + u64::from(self.u(z + k)?) - (1 << k);
        u32::try_from(value).map_err(|_| Refusal::Golomb)
    }

    /// Checks that only the last byte's padding is left.
    pub(crate) fn finish(mut self) -> Result<(), Refusal> {
        match self.bytes.len() * 8 - self.position {
            left @ 0..8 if self.u(left as u32)? == 0 => Ok(()),
            _ => Err(Refusal::Padding),
        }
    }
}
