//! Numbers, vectors and rotations as the fields of a [`record!`](crate::record!).

use super::shape::{Declared, Part, Shape};
use crate::quantize::Range;
use crate::record::FieldKind;
use crate::record::cursor::{WordReader, WordWriter};
use crate::{DVec3, Quat, Vec3};

/// A type that a field of a [`record!`](crate::record!) can have.
#[diagnostic::on_unimplemented(
    message = "a record cannot have a field of type `{Self}`",
    label = "see `posewire::record!` for the types that it can have"
)]
pub trait FieldValue: Sized {
    /// What it is made of.
    const SHAPE: Shape;

    /// A value that goes without being clamped: zero, or the bound nearest to it. It fills the
    /// lanes of what is absent, and is what a value is first read into.
    fn placeholder(declared: &Declared) -> Self;

    /// Gives a word for each of its lanes.
    fn write_words(&self, declared: &Declared, words: &mut WordWriter<'_>);

    /// Takes a word for each of its lanes. An axis that has none stays as it is.
    fn read_words(&mut self, declared: &Declared, words: &mut WordReader<'_>);

    /// A new value from its words.
    #[inline]
    fn from_words(declared: &Declared, words: &mut WordReader<'_>) -> Self {
        let mut value = Self::placeholder(declared);
        value.read_words(declared, words);
        value
    }

    /// Fills the lanes of a value that is absent.
    #[inline]
    fn write_absent(declared: &Declared, words: &mut WordWriter<'_>) {
        Self::placeholder(declared).write_words(declared, words);
    }
}

#[diagnostic::do_not_recommend]
impl FieldValue for bool {
    const SHAPE: Shape = Shape::Bool;

    #[inline]
    fn placeholder(_: &Declared) -> Self {
        false
    }

    #[inline]
    fn write_words(&self, _: &Declared, words: &mut WordWriter<'_>) {
        words.put((*self).into());
    }

    #[inline]
    fn read_words(&mut self, _: &Declared, words: &mut WordReader<'_>) {
        *self = words.take() != 0;
    }
}

macro_rules! integers {
    ($shape:ident: $($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl FieldValue for $type {
            const SHAPE: Shape = Shape::$shape { bits: Self::BITS };

            #[inline]
            fn placeholder(declared: &Declared) -> Self {
                let Declared::Kind(FieldKind::Integer { min, max }) = *declared else { return 0 };
                0.max(min).min(max) as Self
            }

            #[inline]
            fn write_words(&self, declared: &Declared, words: &mut WordWriter<'_>) {
                if let Declared::Kind(FieldKind::Integer { min, max }) = *declared
                    && i32::try_from(*self).is_err()
                {
                    return words.put_clamped(if *self > 0 { max } else { min } as u32);
                }
                words.put(*self as u32);
                if declared.high_bits(Self::BITS) > 0 {
                    words.put((*self as u64 >> u32::BITS) as u32);
                }
            }

            #[inline]
            fn read_words(&mut self, declared: &Declared, words: &mut WordReader<'_>) {
                let low = words.take();
                *self = match declared {
                    Declared::Kind(FieldKind::Integer { .. }) => low as i32 as Self,
                    _ if declared.high_bits(Self::BITS) == 0 => low as Self,
                    _ => (u64::from(words.take()) << u32::BITS | u64::from(low)) as Self,
                };
            }
        }
    )*};
}

integers!(Unsigned: u8, u16, u32, u64);
integers!(Signed: i8, i16, i32, i64);

#[diagnostic::do_not_recommend]
impl FieldValue for f32 {
    const SHAPE: Shape = Shape::Float;

    #[inline]
    fn placeholder(declared: &Declared) -> Self {
        match *declared {
            Declared::Kind(FieldKind::Range(range)) | Declared::Wrapping(range) => {
                nearest_within(range, 0.0)
            }
            _ => 0.0,
        }
    }

    #[inline(always)]
    fn write_words(&self, declared: &Declared, words: &mut WordWriter<'_>) {
        let value =
            if let Declared::Wrapping(range) = *declared { wrap(range, *self) } else { *self };
        words.put(value.to_bits());
    }

    #[inline]
    fn read_words(&mut self, _: &Declared, words: &mut WordReader<'_>) {
        *self = f32::from_bits(words.take());
    }
}

#[inline]
fn nearest_within(range: Range, value: f32) -> f32 {
    value.max(range.min()).min(range.max())
}

/// Moves `value` into `range` by whole turns.
#[inline]
fn wrap(range: Range, value: f32) -> f32 {
    if (range.min()..=range.max()).contains(&value) || !value.is_finite() {
        return value;
    }
    let turn = range.max() - range.min();
    let past_min = remainder(remainder(value, turn) - remainder(range.min(), turn), turn);
    nearest_within(range, past_min + if past_min < 0.0 { range.max() } else { range.min() })
}

/// `value % turn` for a finite value, by long division, in which every step is exact. `libm`'s has
/// paths to a panic.
fn remainder(value: f32, turn: f32) -> f32 {
    let (mut rest, mut multiple) = (value.abs(), turn);
    while multiple * 2.0 <= rest {
        multiple *= 2.0;
    }
    while rest >= turn {
        rest -= if rest >= multiple { multiple } else { 0.0 };
        multiple *= 0.5;
    }
    rest.copysign(value)
}

/// What is declared for one axis of a vector; `None` if it is not sent.
#[inline(always)]
fn axis(declared: &Declared, index: usize) -> Option<Declared> {
    match declared {
        Declared::Kind(FieldKind::Vector(axes)) => {
            Some(Declared::Kind(FieldKind::Range((*axes.get(index)?)?)))
        }
        other => Some(*other),
    }
}

// No loops and always inlined, so that what is declared is worked out while compiling.
#[diagnostic::do_not_recommend]
impl FieldValue for Vec3 {
    const SHAPE: Shape = Shape::Vector;

    #[inline]
    fn placeholder(declared: &Declared) -> Self {
        let along = |index| axis(declared, index).map_or(0.0, |axis| f32::placeholder(&axis));
        Self::new(along(0), along(1), along(2))
    }

    #[inline(always)]
    fn write_words(&self, declared: &Declared, words: &mut WordWriter<'_>) {
        axis(declared, 0).inspect(|axis| self.x.write_words(axis, words));
        axis(declared, 1).inspect(|axis| self.y.write_words(axis, words));
        axis(declared, 2).inspect(|axis| self.z.write_words(axis, words));
    }

    #[inline(always)]
    fn read_words(&mut self, declared: &Declared, words: &mut WordReader<'_>) {
        axis(declared, 0).inspect(|axis| self.x.read_words(axis, words));
        axis(declared, 1).inspect(|axis| self.y.read_words(axis, words));
        axis(declared, 2).inspect(|axis| self.z.read_words(axis, words));
    }
}

#[diagnostic::do_not_recommend]
impl FieldValue for f64 {
    const SHAPE: Shape = Shape::Double;

    #[inline]
    fn placeholder(_: &Declared) -> Self {
        0.0
    }

    #[inline]
    fn write_words(&self, _: &Declared, words: &mut WordWriter<'_>) {
        self.to_bits().write_words(&Declared::Nothing, words);
    }

    #[inline]
    fn read_words(&mut self, _: &Declared, words: &mut WordReader<'_>) {
        *self = f64::from_bits(u64::from_words(&Declared::Nothing, words));
    }
}

#[diagnostic::do_not_recommend]
impl FieldValue for DVec3 {
    const SHAPE: Shape = {
        const fn axis(name: &'static str) -> Part {
            Part { name, shape: Shape::Double, declared: Declared::Nothing }
        }
        const AXES: [Part; 3] = [axis("x"), axis("y"), axis("z")];
        Shape::Struct { fields: &AXES }
    };

    #[inline]
    fn placeholder(_: &Declared) -> Self {
        Self::ZERO
    }

    #[inline]
    fn write_words(&self, declared: &Declared, words: &mut WordWriter<'_>) {
        [self.x, self.y, self.z].iter().for_each(|axis| axis.write_words(declared, words));
    }

    #[inline]
    fn read_words(&mut self, declared: &Declared, words: &mut WordReader<'_>) {
        *self = [(); 3].map(|()| f64::from_words(declared, words)).into();
    }
}

#[diagnostic::do_not_recommend]
impl FieldValue for Quat {
    const SHAPE: Shape = Shape::Rotation;

    #[inline]
    fn placeholder(_: &Declared) -> Self {
        Self::IDENTITY
    }

    #[inline]
    fn write_words(&self, _: &Declared, words: &mut WordWriter<'_>) {
        bytemuck::cast::<_, [u32; 4]>(*self).into_iter().for_each(|word| words.put(word));
    }

    #[inline]
    fn read_words(&mut self, _: &Declared, words: &mut WordReader<'_>) {
        *self = bytemuck::cast([words.take(), words.take(), words.take(), words.take()]);
    }
}

/// Has other crates' types cross the wire as the ones of ours that they convert to.
#[cfg(any(feature = "glam-0_34", feature = "mint"))]
macro_rules! converted {
    ($($theirs:ty: $ours:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl FieldValue for $theirs {
            const SHAPE: Shape = <$ours>::SHAPE;

            #[inline]
            fn placeholder(declared: &Declared) -> Self {
                <$ours>::placeholder(declared).into()
            }

            #[inline]
            fn write_words(&self, declared: &Declared, words: &mut WordWriter<'_>) {
                <$ours>::from(*self).write_words(declared, words);
            }

            #[inline]
            fn read_words(&mut self, declared: &Declared, words: &mut WordReader<'_>) {
                let mut ours = <$ours>::from(*self);
                ours.read_words(declared, words);
                *self = ours.into();
            }
        }
    )*};
}

#[cfg(feature = "glam-0_34")]
const _: () = {
    use posewire_simd::glam;
    converted!(glam::Vec3: Vec3, glam::Vec3A: Vec3, glam::DVec3: DVec3, glam::Quat: Quat);
};

#[cfg(feature = "mint")]
const _: () = {
    use posewire_simd::mint;
    converted!(mint::Vector3<f32>: Vec3, mint::Point3<f32>: Vec3, mint::Quaternion<f32>: Quat);
};
