//! Records of any layout, as plain 32-bit words.

use posewire_simd::invariant;

use super::batch::{decode_with, dequantize_with, encode_with, quantize_with};
use super::{
    CodecError, Dequantize, Encoded, Layout, Quantize, StridedWords, StridedWordsMut, Vectors,
    VectorsMut,
};
use crate::quantize::Tally;

/// Records whose layout is known only at run time, as from C or a script: one word for each lane.
///
/// | Field | Words |
/// |---|---|
/// | `Bool` | zero, or anything else for true |
/// | `Integer` | an `i32` |
/// | `Bits` | a `u32` |
/// | `Float`, `Range` | the bits of an `f32` |
/// | `Vector` | an `f32` for each axis that is sent |
/// | `Rotation` | x, y, z and w as `f32` |
///
/// ```
/// use posewire::record::{Field, FieldKind, Layout, Quantize, Words};
///
/// let fields = [Field::new("alive", FieldKind::Bool), Field::new("ammo", FieldKind::Bits(7))];
/// let layout = Layout::new("soldier", &fields)?;
/// let mut wire = [0; 2];
/// layout.encode(&Words::new([1, 30, 0, 2], 2), &mut wire)?;
/// assert_eq!(wire, [61, 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Words<S> {
    words: S,
    stride: usize,
}

impl<S: AsRef<[u32]>> Words<S> {
    /// Records that start `stride` words apart, as many as lie wholly in `words`. A stride below
    /// the layout's [`level_count`](Layout::level_count) means that they follow without a gap.
    pub const fn new(words: S, stride: usize) -> Self {
        Self { words, stride }
    }

    /// The words again.
    pub fn into_inner(self) -> S {
        self.words
    }

    fn stride(&self, layout: &Layout<'_>) -> usize {
        self.stride.max(layout.level_count()).max(1)
    }

    /// Copies out the records from `first` on, one for each call.
    fn fill(&self, layout: &Layout<'_>, first: usize) -> impl FnMut(usize, &mut [u32]) {
        let mut records = self.words.as_ref().chunks(self.stride(layout)).skip(first);
        move |_, words| copy(invariant!(records.next()).unwrap_or_default(), words)
    }

    /// Overwrites the records from `first` on, one for each call.
    fn deliver(&mut self, layout: &Layout<'_>, first: usize) -> impl FnMut(usize, &[u32])
    where
        S: AsMut<[u32]>,
    {
        let stride = self.stride(layout);
        let mut records = self.words.as_mut().chunks_mut(stride).skip(first);
        move |_, words| copy(words, invariant!(records.next()).unwrap_or_default())
    }
}

impl<S: AsRef<[u32]>> Quantize<Words<S>> for Layout<'_> {
    fn count(&self, values: &Words<S>) -> usize {
        let spare = values.words.as_ref().len().checked_sub(self.level_count());
        spare.map_or(0, |spare| spare / values.stride(self) + 1)
    }

    fn quantize(&self, values: &Words<S>, first: usize, levels: &mut [u32]) -> Tally {
        let count = self.count(values).saturating_sub(first);
        quantize_with(*self, count, levels, (Some, values.fill(self, first))).starting_at(first)
    }

    fn encode(&self, values: &Words<S>, out: &mut [u8]) -> Result<Encoded, CodecError> {
        encode_with(*self, self.count(values), out, (Some, values.fill(self, 0)))
    }

    fn unquantized(&self, values: &Words<S>, record: usize, lane: usize) -> Option<f64> {
        let words = values.words.as_ref().chunks(values.stride(self)).nth(record)?;
        Some(f32::from_bits(*words.get(lane)?).into())
    }
}

impl<S: AsRef<[u32]> + AsMut<[u32]>> Dequantize<Words<S>> for Layout<'_> {
    fn capacity(&self, target: &Words<S>) -> usize {
        self.count(target)
    }

    fn dequantize(&self, levels: &[u32], first: usize, target: &mut Words<S>) {
        let room = self.count(target).saturating_sub(first);
        dequantize_with(*self, room, levels, target.deliver(self, first));
    }

    fn decode(&self, input: &[u8], target: &mut Words<S>) -> Result<usize, CodecError> {
        decode_with(*self, self.count(target), input, target.deliver(self, 0))
    }
}

/// Records whose words are read one at a time.
trait WordSource {
    fn records(&self) -> usize;
    fn word(&self, record: usize, lane: usize) -> Option<u32>;
}

impl WordSource for StridedWords<'_> {
    fn records(&self) -> usize {
        self.len()
    }

    #[inline]
    fn word(&self, record: usize, lane: usize) -> Option<u32> {
        self.record(record).get(lane)
    }
}

impl WordSource for Vectors<'_> {
    fn records(&self) -> usize {
        self.len()
    }

    #[inline]
    fn word(&self, record: usize, lane: usize) -> Option<u32> {
        <[f32; 3]>::from(self.get(record)?).get(lane).map(|axis| axis.to_bits())
    }
}

macro_rules! quantize_views {
    ($($view:ident: $read:ident),*) => {$(
        /// The words are those of [`Words`], and a vector is three floats, as a scale is. Any that a
        /// record lacks read as zero.
        impl Quantize<$view<'_>> for Layout<'_> {
            fn count(&self, values: &$view<'_>) -> usize {
                values.$read().records()
            }

            fn quantize(&self, values: &$view<'_>, first: usize, levels: &mut [u32]) -> Tally {
                let values = values.$read();
                let write = |index: usize, words: &mut [u32]| {
                    for (lane, word) in words.iter_mut().enumerate() {
                        *word = values.word(first.wrapping_add(index), lane).unwrap_or(0);
                    }
                };
                let count = values.records().saturating_sub(first);
                quantize_with(*self, count, levels, (Some, write)).starting_at(first)
            }

            fn unquantized(&self, values: &$view<'_>, record: usize, lane: usize) -> Option<f64> {
                Some(f32::from_bits(values.$read().word(record, lane)?).into())
            }
        }
    )*};
}

quantize_views!(StridedWords: clone, StridedWordsMut: as_read, Vectors: clone, VectorsMut: as_read);

impl Dequantize<StridedWordsMut<'_>> for Layout<'_> {
    fn capacity(&self, target: &StridedWordsMut<'_>) -> usize {
        self.count(target)
    }

    fn dequantize(&self, levels: &[u32], first: usize, target: &mut StridedWordsMut<'_>) {
        dequantize_with(*self, self.count(target).saturating_sub(first), levels, |index, words| {
            let record = target.record(first.wrapping_add(index));
            words.iter().enumerate().for_each(|(lane, &word)| record.set(lane, word));
        });
    }
}

impl Dequantize<VectorsMut<'_>> for Layout<'_> {
    fn capacity(&self, target: &VectorsMut<'_>) -> usize {
        self.count(target)
    }

    fn dequantize(&self, levels: &[u32], first: usize, target: &mut VectorsMut<'_>) {
        dequantize_with(*self, self.count(target).saturating_sub(first), levels, |index, words| {
            let mut vector = [0; 3];
            copy(words, &mut vector);
            target.set(first.wrapping_add(index), bytemuck::cast(vector));
        });
    }
}

/// Copies as many words as both have.
fn copy(from: &[u32], to: &mut [u32]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}
