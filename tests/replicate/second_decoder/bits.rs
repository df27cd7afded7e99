//! Fields, a bit at a time. `None` is a refusal.

pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub(super) fn flag(&mut self) -> Option<bool> {
        let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
        self.position += 1;
        Some(bit == 1)
    }

    pub(super) fn u(&mut self, width: u32) -> Option<u32> {
        (0..width).map(|place| Some(u32::from(self.flag()?) << place)).sum()
    }

    pub(super) fn g(&mut self, order: u32) -> Option<u32> {
        let mut width = order;
        while !self.flag()? {
            width += 1;
        }
        if width > 32 {
            return None;
        }
        ((1u64 << width) + u64::from(self.u(width)?) - (1 << order)).try_into().ok()
    }

    pub(super) fn varint(&mut self) -> Option<u32> {
        let mut value = 0u64;
        for group in 0..5 {
            value |= u64::from(self.u(7)?) << (7 * group);
            if !self.flag()? {
                return value.try_into().ok();
            }
        }
        None
    }

    /// Takes the padding, after which there must be nothing.
    pub(super) fn end(&mut self) -> Option<()> {
        let left = 8 * self.bytes.len() - self.position;
        (left < 8 && self.u(left as u32)? == 0).then_some(())
    }
}
