//! Structs as records: what [`record!`](crate::record!) builds on.

use core::borrow::Borrow;
use core::fmt;
use core::marker::PhantomData;

use posewire_simd::invariant;

use super::batch::{Fill, decode_with, dequantize_with, encode_with, quantize_with};
use super::cursor::{WordReader, WordWriter};
use super::declare::{Declared, FieldValue, Shape};
use super::{Blank, Codec, CodecError, Dequantize, Encoded, Field, Layout, Quantize};
use crate::quantize::{LayoutError, Tally};

/// A struct that [`record!`](crate::record!) declared, for code that is generic over them.
#[diagnostic::on_unimplemented(message = "`{Self}` was not declared with `posewire::record!`")]
pub trait Record: FieldValue {
    /// How it crosses the wire.
    const LAYOUT: RecordLayout<Self>;

    /// Writes its levels at the front of `levels`, or nothing if they do not fit.
    fn to_levels(&self, levels: &mut [u32]) -> Tally {
        quantize::<Self, _>(Self::LAYOUT.layout, 1, |_| Some(self), levels)
    }

    /// The value of the levels at the front of `levels`, or a [blank](Blank) one if there are too
    /// few.
    fn from_levels(levels: &[u32]) -> Self {
        let mut value = Self::blank();
        dequantize(Self::LAYOUT.layout, levels, core::slice::from_mut(&mut value));
        value
    }
}

impl<T: Record> Blank for T {
    #[inline]
    fn blank() -> Self {
        Self::placeholder(&Declared::Nothing)
    }
}

/// A struct that has one word for each lane of its layout, as [`Words`](super::Words) describes.
pub(crate) trait AsWords {
    /// What it is made of, if it was declared.
    const SHAPE: Option<Shape> = None;

    fn write(&self, words: &mut WordWriter<'_>);
    fn read(&mut self, words: &mut WordReader<'_>);
}

impl<T: Record> AsWords for T {
    const SHAPE: Option<Shape> = Some(<T as FieldValue>::SHAPE);

    #[inline(always)]
    fn write(&self, words: &mut WordWriter<'_>) {
        self.write_words(&Declared::Nothing, words);
    }

    #[inline(always)]
    fn read(&mut self, words: &mut WordReader<'_>) {
        self.read_words(&Declared::Nothing, words);
    }
}

/// The layout of a struct that [`record!`](crate::record!) declared. It encodes and decodes arrays,
/// slices and `Vec`s of that struct.
pub struct RecordLayout<T> {
    layout: Layout<'static>,
    record: PhantomData<fn(T) -> T>,
}

/// Checks the fields of `T`.
pub const fn record_layout<T>(
    name: &'static str,
    fields: &'static [Field<'static>],
) -> Result<RecordLayout<T>, LayoutError> {
    match Layout::new(name, fields) {
        Ok(layout) => Ok(RecordLayout { layout, record: PhantomData }),
        Err(error) => Err(error),
    }
}

impl<T> RecordLayout<T> {
    super::typed::layout_methods!(layout.summary);

    /// The name and the fields.
    pub const fn layout(&self) -> Layout<'static> {
        self.layout
    }
}

impl<T> Clone for RecordLayout<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for RecordLayout<T> {}

impl<T> fmt::Debug for RecordLayout<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.layout.fmt(f)
    }
}

impl<T> Codec for RecordLayout<T> {
    #[inline]
    fn layout(&self) -> Layout<'_> {
        self.layout
    }
}

impl<T: Record> RecordLayout<T> {
    /// The same layout, with its size known to the compiler.
    #[inline(always)]
    fn constant(&self) -> Layout<'static> {
        T::LAYOUT.layout.with_backend(self.backend())
    }
}

#[diagnostic::do_not_recommend]
impl<S: AsRef<[T]> + ?Sized, T: Record> Quantize<S> for RecordLayout<T> {
    fn count(&self, values: &S) -> usize {
        values.as_ref().len()
    }

    fn quantize(&self, values: &S, first: usize, levels: &mut [u32]) -> Tally {
        let values = values.as_ref().get(first..).unwrap_or_default();
        quantize::<T, _>(self.constant(), values.len(), |index| values.get(index), levels)
            .starting_at(first)
    }

    fn unquantized(&self, values: &S, record: usize, lane: usize) -> Option<f64> {
        unquantized(self.layout(), values.as_ref().get(record)?, lane)
    }

    fn encode(&self, values: &S, out: &mut [u8]) -> Result<Encoded, CodecError> {
        let (values, mut own) = (values.as_ref(), Tally::CLEAN);
        let fill = fill::<T, _>(|index| values.get(index), &mut own);
        let encoded = encode_with(self.constant(), values.len(), out, fill)?;
        Ok(Encoded { tally: encoded.tally + own, ..encoded })
    }
}

#[diagnostic::do_not_recommend]
impl<S: AsRef<[T]> + AsMut<[T]> + ?Sized, T: Record> Dequantize<S> for RecordLayout<T> {
    fn capacity(&self, target: &S) -> usize {
        target.as_ref().len()
    }

    fn dequantize(&self, levels: &[u32], first: usize, target: &mut S) {
        dequantize(self.constant(), levels, target.as_mut().get_mut(first..).unwrap_or_default());
    }

    fn decode(&self, input: &[u8], target: &mut S) -> Result<usize, CodecError> {
        let target = target.as_mut();
        decode_with(self.constant(), target.len(), input, deliver(target))
    }
}

/// Quantizes at most `count` values, each of which `get` gives by its index.
#[inline(always)]
pub(super) fn quantize<T: AsWords, V: Borrow<T>>(
    layout: Layout<'_>,
    count: usize,
    get: impl Fn(usize) -> Option<V>,
    levels: &mut [u32],
) -> Tally {
    let mut own = Tally::CLEAN;
    quantize_with(layout, count, levels, fill(get, &mut own)) + own
}

#[inline(always)]
fn dequantize<T: AsWords>(layout: Layout<'_>, levels: &[u32], target: &mut [T]) {
    dequantize_with(layout, target.len(), levels, deliver(target));
}

/// Counts in `tally` what no word holds.
#[inline(always)]
fn fill<T: AsWords, V: Borrow<T>>(
    get: impl Fn(usize) -> Option<V>,
    tally: &mut Tally,
) -> impl Fill {
    (
        #[inline(always)]
        move |index| Some((index, get(index)?)),
        #[inline(always)]
        move |(index, value): (usize, V), words: &mut [u32]| {
            let words = &mut WordWriter::new(words, 0);
            value.borrow().write(words);
            (0..words.clamped()).for_each(|_| tally.count_clamped(index));
        },
    )
}

#[inline(always)]
fn deliver<T: AsWords>(target: &mut [T]) -> impl FnMut(usize, &[u32]) {
    #[inline(always)]
    move |index, words| {
        if let Some(value) = invariant!(target.get_mut(index)) {
            value.read(&mut WordReader(words));
        }
    }
}

pub(super) fn unquantized(layout: Layout<'_>, value: &impl AsWords, lane: usize) -> Option<f64> {
    let mut word = 0;
    value.write(&mut WordWriter::new(core::slice::from_mut(&mut word), lane));
    (lane < layout.level_count()).then(|| f32::from_bits(word).into())
}
