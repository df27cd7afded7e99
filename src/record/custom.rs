//! Structs as records: what [`record!`](crate::record!) builds on.

use core::fmt;
use core::marker::PhantomData;

use super::{Codec, Field, FieldKind, Layout};
use crate::quantize::{LayoutError, Rotation, Tally};
use crate::{Backend, Quat, Vec3};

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

impl<T> RecordLayout<T> {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        fields: &'static [Field<'static>],
    ) -> Result<Self, LayoutError> {
        match Layout::new(name, fields) {
            Ok(layout) => Ok(Self { layout, record: PhantomData }),
            Err(error) => Err(error),
        }
    }

    /// Runs this layout's batches on `backend`, and not on the fastest.
    #[must_use]
    pub const fn with_backend(self, backend: Backend) -> Self {
        Self { layout: self.layout.with_backend(backend), ..self }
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
        impl<S: AsRef<[$record]> + ?Sized, $($generics)*> $crate::record::Quantize<S> for $layout {
            fn count(&self, values: &S) -> usize {
                values.as_ref().len()
            }

            fn quantize(&self, values: &S, first: usize, levels: &mut [u32]) -> Tally {
                let values = values.as_ref().get(first..).unwrap_or_default();
                $crate::record::custom::quantize(self.layout(), values, levels)
            }

            fn unquantized(&self, values: &S, record: usize, lane: usize) -> Option<f64> {
                $crate::record::custom::unquantized(values.as_ref().get(record)?, lane)
            }
        }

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
            own.clamped = own.clamped.saturating_add(value.is_clamped().into());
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

/// A type that a field of a [`record!`](crate::record!) can have.
pub trait FieldValue {
    /// Its kind when none is declared. A declared one must be of the same family.
    const WHOLE: FieldKind;

    /// Hands its words to `put`.
    fn write_words(&self, kind: &FieldKind, put: &mut impl FnMut(u32));

    /// Takes its words from `next`.
    fn read_words(&mut self, kind: &FieldKind, next: &mut impl FnMut() -> u32);
}

/// The kind of a field of type `T`. The macro calls it only for constants, so a panic here is a
/// compile error.
#[expect(clippy::panic, reason = "evaluated while compiling")]
pub const fn checked_kind<T: FieldValue>(declared: &[FieldKind]) -> FieldKind {
    use FieldKind::{Bits, Bool, Float, Integer, Range, Rotation, Vector};

    let Some(&kind) = declared.first() else {
        assert!(T::WHOLE.is_valid(), "a vector field needs `= vector(min, max, bits)`");
        return T::WHOLE;
    };
    match (T::WHOLE, kind) {
        (Bits(room), Bits(width)) if width <= room => kind,
        (Bits(room), Integer { min: 0.., max }) if (max as u64) < 1 << room => kind,
        (Integer { min: least, max: most }, Integer { min, max })
            if least <= min && max <= most =>
        {
            kind
        }
        (Bool, Bool) | (Float, Float | Range(_)) => kind,
        (Vector(_), Vector(_)) | (Rotation(_), Rotation(_)) => kind,
        _ => panic!("a field's type cannot hold every value of the kind declared for it"),
    }
}

macro_rules! one_word {
    ($($type:ty: $whole:expr, |$value:ident, $kind:pat_param| $write:expr, |$word:ident| $read:expr;)*) => {$(
        impl FieldValue for $type {
            const WHOLE: FieldKind = $whole;

            #[inline]
            fn write_words(&self, $kind: &FieldKind, put: &mut impl FnMut(u32)) {
                let $value = *self;
                put($write);
            }

            #[inline]
            fn read_words(&mut self, _: &FieldKind, next: &mut impl FnMut() -> u32) {
                let $word = next();
                *self = $read;
            }
        }
    )*};
}

const fn signed(bits: u32) -> FieldKind {
    FieldKind::Integer { min: i32::MIN >> (32 - bits), max: i32::MAX >> (32 - bits) }
}

one_word! {
    bool: FieldKind::Bool, |value, _| value.into(), |word| word != 0;
    f32: FieldKind::Float, |value, _| value.to_bits(), |word| f32::from_bits(word);
    u8: FieldKind::Bits(8), |value, _| value.into(), |word| word as u8;
    u16: FieldKind::Bits(16), |value, _| value.into(), |word| word as u16;
    u32: FieldKind::Bits(32), |value, kind| match kind {
        // An integer's word is signed, and a large value must not read as a negative one.
        FieldKind::Integer { .. } => value.min(i32::MAX as u32),
        _ => value,
    }, |word| word;
    i8: signed(8), |value, _| value as u32, |word| word as i8;
    i16: signed(16), |value, _| value as u32, |word| word as i16;
    i32: signed(32), |value, _| value as u32, |word| word as i32;
}

impl FieldValue for Vec3 {
    const WHOLE: FieldKind = FieldKind::Vector([None; 3]);

    #[inline]
    fn write_words(&self, kind: &FieldKind, put: &mut impl FnMut(u32)) {
        let axes = [self.x, self.y, self.z].into_iter().zip(kind.lanes());
        axes.filter(|(_, lane)| lane.is_some()).for_each(|(axis, _)| put(axis.to_bits()));
    }

    #[inline]
    fn read_words(&mut self, kind: &FieldKind, next: &mut impl FnMut() -> u32) {
        let axes = [&mut self.x, &mut self.y, &mut self.z].into_iter().zip(kind.lanes());
        axes.filter(|(_, lane)| lane.is_some())
            .for_each(|(axis, _)| *axis = f32::from_bits(next()));
    }
}

impl FieldValue for Quat {
    const WHOLE: FieldKind = FieldKind::Rotation(Rotation::DEFAULT);

    #[inline]
    fn write_words(&self, _: &FieldKind, put: &mut impl FnMut(u32)) {
        bytemuck::cast::<_, [u32; 4]>(*self).into_iter().for_each(put);
    }

    #[inline]
    fn read_words(&mut self, _: &FieldKind, next: &mut impl FnMut() -> u32) {
        *self = bytemuck::cast([next(), next(), next(), next()]);
    }
}
