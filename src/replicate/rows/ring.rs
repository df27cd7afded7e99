//! Places that ticks take in turn.

/// A ring of places, of which the newest tick has the `head`.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct TickRing {
    len: u32,
    head: u32,
}

impl TickRing {
    /// `len` is at least 1.
    pub(in crate::replicate) const fn new(len: usize) -> Self {
        Self { len: len as u32, head: 0 }
    }

    pub(in crate::replicate) const fn len(self) -> u32 {
        self.len
    }

    /// The place of the tick `age` before the newest, for an age under the length.
    #[inline(always)]
    pub(in crate::replicate) const fn place(self, age: u32) -> usize {
        let (place, wrapped) = self.head.overflowing_sub(age);
        (if wrapped { place.wrapping_add(self.len) } else { place }) as usize
    }

    /// The ring as it is `ticks` later.
    #[must_use]
    pub(in crate::replicate) fn advanced(self, ticks: u32) -> Self {
        // A chip may have no division, and a tick mostly follows the last.
        let ticks =
            if ticks <= self.len { ticks } else { ticks.checked_rem(self.len).unwrap_or(0) };
        self.rewound(self.len - ticks)
    }

    /// The ring as it was `ticks` ago, which are at most its length.
    #[must_use]
    pub(in crate::replicate) const fn rewound(self, ticks: u32) -> Self {
        Self { head: self.place(ticks) as u32, ..self }
    }
}
