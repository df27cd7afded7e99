//! Passing a struct's words, one for each lane, to and from a slice.

use posewire_simd::invariant;

/// Takes a record's words in wire order, and keeps those that fall within its slice.
#[derive(Debug)]
pub struct WordWriter<'a> {
    words: &'a mut [u32],
    /// Where the next word goes. It starts below zero, by wrapping, if some are passed over.
    next: usize,
    clamped: u32,
}

impl<'a> WordWriter<'a> {
    /// `words` gets those from the lane `first` on.
    #[inline]
    pub(super) fn new(words: &'a mut [u32], first: usize) -> Self {
        Self { words, next: first.wrapping_neg(), clamped: 0 }
    }

    /// The word of the next lane.
    #[inline]
    pub fn put(&mut self, word: u32) {
        if let Some(place) = self.words.get_mut(self.next) {
            *place = word;
        }
        self.next = self.next.wrapping_add(1);
    }

    /// The nearer bound, in place of a value that no word holds.
    #[inline]
    pub(super) fn put_clamped(&mut self, bound: u32) {
        self.clamped = self.clamped.saturating_add(1);
        self.put(bound);
    }

    #[inline]
    pub(super) fn clamped(&self) -> u32 {
        self.clamped
    }
}

/// Gives a record's words in wire order.
#[derive(Debug)]
pub struct WordReader<'a>(pub(crate) &'a [u32]);

impl WordReader<'_> {
    /// The word of the next lane.
    #[inline]
    pub fn take(&mut self) -> u32 {
        invariant!(self.0.split_off_first()).copied().unwrap_or(0)
    }
}
