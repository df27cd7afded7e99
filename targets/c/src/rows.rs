//! Records that are a run of 32-bit words inside an engine's structs.
//!
//! The library takes such records only as a slice, which would also cover the engine's members in
//! between. So they pass through a chunk on the stack.

use core::ffi::c_void;

use bytemuck::{Pod, try_cast_slice, try_cast_slice_mut};
use posewire::quantize::Tally;
use posewire::record::{
    AnimatorParameters, AnimatorState, Codec, Dequantize, Layout, Quantize, Words,
};

use crate::argument::Name;
use crate::column::check_run;
use crate::error::Result;
use crate::layout::{Typed, posewire_layout};

const CHUNK_WORDS: usize = 2 * Layout::MAX_LEVELS;

/// `count` records of `words` words each.
pub(crate) struct Rows<const WRITABLE: bool> {
    first: *mut u8,
    stride: usize,
    count: usize,
    words: usize,
}

impl<const WRITABLE: bool> Rows<WRITABLE> {
    /// `first` must be null or the first of `count` records of `layout`, writable if `WRITABLE`.
    pub(crate) unsafe fn new(
        first: *const c_void,
        stride: usize,
        count: usize,
        layout: &posewire_layout,
        name: Name,
    ) -> Result<Self> {
        let words = layout.layout().level_count();
        let stride = check_run(first, stride, words * size_of::<u32>(), count, name)?;
        Ok(Self { first: first.cast_mut().cast(), stride, count, words })
    }

    /// The address of each word of the records from `first` on.
    fn addresses(&self, first: usize) -> impl Iterator<Item = *mut u32> {
        (first..self.count).flat_map(|record| {
            let start = self.first.wrapping_add(record * self.stride).cast::<u32>();
            (0..self.words).map(move |word| start.wrapping_add(word))
        })
    }

    fn read(&self, first: usize) -> impl Iterator<Item = u32> {
        // SAFETY: each address is that of a word of one of the records.
        self.addresses(first).map(|address| unsafe { address.read_unaligned() })
    }

    /// The first record of each chunk, and the chunk's words, for as far as `levels` levels go.
    fn chunks(&self, first: usize, levels: usize) -> impl Iterator<Item = (usize, usize)> {
        let words = self.words.max(1);
        let end = self.count.min(first.saturating_add(levels / words));
        let step = (CHUNK_WORDS / words).max(1);
        (first..end).step_by(step).map(move |first| (first, step.min(end - first) * words))
    }
}

impl<const WRITABLE: bool> Quantize<Rows<WRITABLE>> for posewire_layout {
    fn count(&self, rows: &Rows<WRITABLE>) -> usize {
        rows.count
    }

    fn quantize(&self, rows: &Rows<WRITABLE>, first: usize, mut levels: &mut [u32]) -> Tally {
        fn cast<T: Pod>(words: &[u32]) -> &[T] {
            try_cast_slice(words).unwrap_or_default()
        }

        let (mut chunk, mut tally) = ([0; CHUNK_WORDS], Tally::CLEAN);
        for (first, length) in rows.chunks(first, levels.len()) {
            let levels = levels.split_off_mut(..length).unwrap_or_default();
            let words = chunk.get_mut(..length).unwrap_or_default();
            words.iter_mut().zip(rows.read(first)).for_each(|(to, word)| *to = word);
            let counted = match &self.0 {
                Typed::AnimatorState(layout) => {
                    layout.quantize(cast::<AnimatorState>(words), 0, levels)
                }
                Typed::AnimatorParameters(layout) => {
                    layout.quantize(cast::<AnimatorParameters>(words), 0, levels)
                }
                _ => self.layout().quantize(&Words::new(&*words, 0), 0, levels),
            };
            tally += counted.starting_at(first);
        }
        tally
    }

    fn unquantized(&self, rows: &Rows<WRITABLE>, record: usize, lane: usize) -> Option<f64> {
        rows.read(record).nth(lane).map(|word| f32::from_bits(word).into())
    }
}

impl Dequantize<Rows<true>> for posewire_layout {
    fn capacity(&self, rows: &Rows<true>) -> usize {
        rows.count
    }

    fn dequantize(&self, mut levels: &[u32], first: usize, rows: &mut Rows<true>) {
        fn cast<T: Pod>(words: &mut [u32]) -> &mut [T] {
            try_cast_slice_mut(words).unwrap_or_default()
        }

        let mut chunk = [0; CHUNK_WORDS];
        for (first, length) in rows.chunks(first, levels.len()) {
            let levels = levels.split_off(..length).unwrap_or_default();
            let words = chunk.get_mut(..length).unwrap_or_default();
            match &self.0 {
                Typed::AnimatorState(layout) => {
                    layout.dequantize(levels, 0, cast::<AnimatorState>(words));
                }
                Typed::AnimatorParameters(layout) => {
                    layout.dequantize(levels, 0, cast::<AnimatorParameters>(words));
                }
                _ => self.layout().dequantize(levels, 0, &mut Words::new(&mut *words, 0)),
            }
            for (&word, address) in words.iter().zip(rows.addresses(first)) {
                // SAFETY: the address is that of a word of one of the records, which are writable.
                unsafe { address.write_unaligned(word) };
            }
        }
    }
}
