//! Records whose length is known only at run time.

use core::marker::PhantomData;

use super::{Strided, StridedMut};

/// Runs of 32-bit words at a fixed stride, as a record is inside each of an engine's structs when
/// no Rust type describes it. What lies between them is not touched.
#[derive(Clone, Copy, Debug)]
pub struct StridedWords<'a> {
    /// The first word of each record, which has `words` in all.
    starts: Strided<'a, u32>,
    words: usize,
}

/// [`StridedWords`] that are written to.
#[derive(Clone, Copy, Debug)]
pub struct StridedWordsMut<'a> {
    /// Its records are writable too.
    view: StridedWords<'a>,
    words: PhantomData<StridedMut<'a, u32>>,
}

impl<'a> StridedWords<'a> {
    /// The records of `words` words that begin at each of `starts`.
    ///
    /// # Safety
    /// What [`Strided::from_raw_parts`] asks of `starts` must hold for the whole of each record.
    pub const unsafe fn from_starts(starts: Strided<'a, u32>, words: usize) -> Self {
        Self { starts, words }
    }

    /// How many records there are.
    pub const fn len(&self) -> usize {
        self.starts.len
    }

    /// Whether there are none.
    pub const fn is_empty(&self) -> bool {
        self.starts.len == 0
    }

    /// The words of one record; none if there is no such record.
    #[inline]
    pub fn record(&self, index: usize) -> Strided<'a, u32> {
        let len = if index < self.starts.len { self.words } else { 0 };
        Strided { start: self.starts.address(index), stride: size_of::<u32>(), len, ..self.starts }
    }
}

impl<'a> StridedWordsMut<'a> {
    /// The records of `words` words that begin at each of `starts`.
    ///
    /// # Safety
    /// What [`StridedMut::from_raw_parts`] asks of `starts` must hold for the whole of each record.
    pub const unsafe fn from_starts(starts: StridedMut<'a, u32>, words: usize) -> Self {
        Self { view: StridedWords { starts: starts.view, words }, words: PhantomData }
    }

    /// The same records, for reading.
    pub const fn as_read(&self) -> StridedWords<'a> {
        self.view
    }

    /// The words of one record; none if there is no such record.
    #[inline]
    pub fn record(&self, index: usize) -> StridedMut<'a, u32> {
        StridedMut::new(self.view.record(index))
    }
}
