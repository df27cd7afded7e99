//! The types that the fields of a [`record!`](crate::record!) can have.

use super::FieldKind;
use crate::quantize::Rotation;
use crate::{Quat, Vec3};

/// A type that a field of a [`record!`](crate::record!) can have.
#[diagnostic::on_unimplemented(
    message = "a record cannot have a field of type `{Self}`",
    note = "fields are `bool`, `f32`, integers of up to 32 bits, `Vec3` or `Quat`",
    note = "with their features, the vectors and quaternions of `glam` and `mint` serve too"
)]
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

/// Has other crates' types cross the wire as the ones of ours that they convert to.
#[cfg(any(feature = "glam-0_34", feature = "mint"))]
macro_rules! converted {
    ($($theirs:ty: $ours:ty),*) => {$(
        impl FieldValue for $theirs {
            const WHOLE: FieldKind = <$ours>::WHOLE;

            #[inline]
            fn write_words(&self, kind: &FieldKind, put: &mut impl FnMut(u32)) {
                <$ours>::from(*self).write_words(kind, put);
            }

            #[inline]
            fn read_words(&mut self, kind: &FieldKind, next: &mut impl FnMut() -> u32) {
                let mut ours = <$ours>::from(*self);
                ours.read_words(kind, next);
                *self = ours.into();
            }
        }
    )*};
}

#[cfg(feature = "glam-0_34")]
const _: () = {
    use posewire_simd::glam;
    converted!(glam::Vec3: Vec3, glam::Vec3A: Vec3, glam::Quat: Quat);
};

#[cfg(feature = "mint")]
const _: () = {
    use posewire_simd::mint;
    converted!(mint::Vector3<f32>: Vec3, mint::Point3<f32>: Vec3, mint::Quaternion<f32>: Quat);
};
