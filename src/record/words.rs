//! Records of any layout, as plain 32-bit words.
//!
//! A value takes as many words as it has lanes, so words become levels where they lie, a field at
//! a time across all the records.

use posewire_simd::codec::{Column, dequantize_column, quantize_column};
use posewire_simd::invariant;

use super::chunk::for_each_chunk;
use super::{
    Codec, Dequantize, Lane, Layout, Quantize, Role, StridedWords, StridedWordsMut, Vectors,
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
}

impl<S: AsRef<[u32]>> Quantize<Words<S>> for Layout<'_> {
    fn count(&self, values: &Words<S>) -> usize {
        let spare = values.words.as_ref().len().checked_sub(self.level_count());
        spare.map_or(0, |spare| spare / values.stride(self) + 1)
    }

    fn quantize(&self, values: &Words<S>, first: usize, levels: &mut [u32]) -> Tally {
        let mut records = values.words.as_ref().chunks(values.stride(self)).skip(first);
        quantize_with(*self, self.count(values).saturating_sub(first), levels, |_, words| {
            copy(invariant!(records.next()).unwrap_or_default(), words);
        })
        .starting_at(first)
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
        let (room, stride) = (self.count(target).saturating_sub(first), target.stride(self));
        let mut records = target.words.as_mut().chunks_mut(stride).skip(first);
        dequantize_with(*self, room, levels, |_, words| {
            copy(words, invariant!(records.next()).unwrap_or_default());
        });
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
                quantize_with(*self, values.records().saturating_sub(first), levels, |index, words| {
                    for (lane, word) in words.iter_mut().enumerate() {
                        *word = values.word(first.wrapping_add(index), lane).unwrap_or(0);
                    }
                })
                .starting_at(first)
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

/// Has `fill` write the words of at most `count` records into `levels`, and quantizes them.
pub(super) fn quantize_with(
    layout: Layout<'_>,
    count: usize,
    levels: &mut [u32],
    mut fill: impl FnMut(usize, &mut [u32]),
) -> Tally {
    let size = layout.level_count().max(1);
    let count = count.min(levels.len() / size);
    let levels = invariant!(levels.get_mut(..count * size)).unwrap_or_default();
    levels.chunks_exact_mut(size).enumerate().for_each(|(index, words)| fill(index, words));
    words_to_levels(layout, levels)
}

/// Dequantizes at most `count` records, and hands each one's words to `deliver`.
pub(super) fn dequantize_with(
    layout: Layout<'_>,
    count: usize,
    levels: &[u32],
    mut deliver: impl FnMut(usize, &[u32]),
) {
    let size = layout.level_count().max(1);
    for_each_chunk(layout, count.min(levels.len() / size), |first, words| {
        copy(invariant!(levels.get(first * size..)).unwrap_or_default(), words);
        levels_to_words(layout, words);
        let records = words.chunks_exact(size.max(1));
        (first..).zip(records).for_each(|(index, words)| deliver(index, words));
    });
}

fn words_to_levels(layout: Layout<'_>, words: &mut [u32]) -> Tally {
    let (backend, stride) = (layout.backend(), layout.level_count().max(1));
    let mut tally = Tally::CLEAN;
    for_each_column(layout, words, |lane, words| {
        if let Some(column) = float_column(lane) {
            tally += quantize_column(backend, column, words, stride);
            return;
        }
        for (record, word) in words.iter_mut().step_by(stride).enumerate() {
            *word = match lane.role {
                Role::Flag => u32::from(*word != 0),
                Role::Integer { min, max } => {
                    let value = (*word as i32).max(min).min(max);
                    if value != *word as i32 {
                        tally.count_clamped(record);
                    }
                    value.abs_diff(min)
                }
                Role::Float if !f32::from_bits(*word).is_finite() => {
                    tally.count_non_finite(record);
                    *word
                }
                _ => *word & lane.top(),
            };
        }
    });
    tally
}

fn levels_to_words(layout: Layout<'_>, levels: &mut [u32]) {
    let (backend, stride) = (layout.backend(), layout.level_count().max(1));
    for_each_column(layout, levels, |lane, levels| {
        if let Some(column) = float_column(lane) {
            return dequantize_column(backend, column, levels, stride);
        }
        for level in levels.iter_mut().step_by(stride) {
            *level = match lane.role {
                Role::Integer { min, max } => min.saturating_add_unsigned(*level).min(max) as u32,
                _ => (*level).min(lane.top()),
            };
        }
    });
}

/// Calls `work` for each column, with `words` from that column of the first record on.
fn for_each_column(layout: Layout<'_>, words: &mut [u32], mut work: impl FnMut(Lane, &mut [u32])) {
    layout.columns().for_each(|(at, lane)| work(lane, words.get_mut(at..).unwrap_or_default()));
}

fn float_column(lane: Lane) -> Option<Column> {
    match lane.role {
        Role::Range(range) => Some(Column::Range(range.plan())),
        Role::Component(rotation) => Some(Column::Rotation(rotation.plan())),
        _ => None,
    }
}
