//! Structs as records: what [`record!`](crate::record!) builds on.

use core::fmt;
use core::marker::PhantomData;

use super::{Codec, Field, Layout};
use crate::Backend;
use crate::quantize::{LayoutError, Tally};

/// A struct that has one word for each lane of its layout, as [`Words`](super::Words) describes.
pub trait Record {
    /// Hands each word to `put`, in wire order.
    fn write_words(&self, put: &mut impl FnMut(u32));

    /// Takes each word from `next`, in wire order.
    fn read_words(&mut self, next: &mut impl FnMut() -> u32);

    /// Whether `write_words` had to clamp something that the layout would have let through.
    fn is_clamped(&self) -> bool {
        false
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
    /// Runs this layout's batches on `backend`, and not on the fastest.
    #[must_use]
    pub const fn with_backend(self, backend: Backend) -> Self {
        Self { layout: self.layout.with_backend(backend), ..self }
    }

    /// The same type, but [private](Layout::private).
    #[must_use]
    pub const fn private(self) -> Self {
        Self { layout: self.layout.private(), ..self }
    }

    /// The name and the fields.
    pub const fn layout(&self) -> Layout<'static> {
        self.layout
    }

    /// The levels of a record.
    pub const fn level_count(&self) -> usize {
        self.layout.level_count()
    }

    /// The bits of a record.
    pub const fn bits(&self) -> u32 {
        self.layout.bits()
    }

    /// The bytes of a record in an encoded batch, where each starts on a byte.
    pub const fn bytes(&self) -> usize {
        self.layout.bytes()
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

/// Implements both traits for slices of a [`Record`].
macro_rules! record_codec {
    ([$($generics:tt)*] $layout:ty, $record:ty) => {
        #[diagnostic::do_not_recommend]
        impl<S: AsRef<[$record]> + ?Sized, $($generics)*> $crate::record::Quantize<S> for $layout {
            fn count(&self, values: &S) -> usize {
                values.as_ref().len()
            }

            fn quantize(&self, values: &S, first: usize, levels: &mut [u32]) -> Tally {
                let values = values.as_ref().get(first..).unwrap_or_default();
                $crate::record::custom::quantize(self.layout(), values, levels).starting_at(first)
            }

            fn unquantized(&self, values: &S, record: usize, lane: usize) -> Option<f64> {
                $crate::record::custom::unquantized(values.as_ref().get(record)?, lane)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<S: AsRef<[$record]> + AsMut<[$record]> + ?Sized, $($generics)*>
            $crate::record::Dequantize<S> for $layout
        {
            fn capacity(&self, target: &S) -> usize {
                target.as_ref().len()
            }

            fn dequantize(&self, levels: &[u32], first: usize, target: &mut S) {
                let target = target.as_mut().get_mut(first..).unwrap_or_default();
                $crate::record::custom::dequantize(self.layout(), levels, target);
            }
        }
    };
}
pub(super) use record_codec;

record_codec!([T: Record] RecordLayout<T>, T);

pub(super) fn quantize<T: Record>(layout: Layout<'_>, values: &[T], levels: &mut [u32]) -> Tally {
    let mut own = Tally::CLEAN;
    let tally = super::words::quantize_with(layout, values.len(), levels, |index, words| {
        let mut words = words.iter_mut();
        if let Some(value) = values.get(index) {
            value.write_words(&mut |word| words.next().into_iter().for_each(|slot| *slot = word));
            if value.is_clamped() {
                own.count_clamped(index);
            }
        }
    });
    tally + own
}

pub(super) fn dequantize<T: Record>(layout: Layout<'_>, levels: &[u32], target: &mut [T]) {
    super::words::dequantize_with(layout, target.len(), levels, |index, words| {
        let mut words = words.iter();
        if let Some(value) = target.get_mut(index) {
            value.read_words(&mut || words.next().copied().unwrap_or(0));
        }
    });
}

pub(super) fn unquantized<T: Record>(value: &T, lane: usize) -> Option<f64> {
    let (mut at, mut found) = (0, None);
    value.write_words(&mut |word| {
        found = if at == lane { Some(word) } else { found };
        at += 1;
    });
    found.map(|word| f32::from_bits(word).into())
}
