//! Quaternions in an engine's own order and precision.
//!
//! Rotations are worked on as `f32` whatever they are stored as. So a rotation has the same levels
//! in every form, and `f32` is far finer than any of those.

use super::forms::in_every_form;
use super::{AsStrided, AsStridedMut, Rows, RowsMut, Strided, StridedMut};
use crate::Quat;
use crate::lanes::Lanes;

/// A run of quaternions, with `w` last or first and in either precision.
#[derive(Clone, Copy, Debug)]
pub enum Rotations<'a> {
    /// As a [`Quat`].
    Xyzw(Strided<'a, Quat>),
    /// Four `f32`s, with `w` first.
    Wxyz(Strided<'a, [f32; 4]>),
    /// Four `f64`s, with `w` last.
    XyzwF64(Strided<'a, [f64; 4]>),
    /// Four `f64`s, with `w` first.
    WxyzF64(Strided<'a, [f64; 4]>),
}

/// [`Rotations`] that are written to.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "as in `Rotations`")]
pub enum RotationsMut<'a> {
    Xyzw(StridedMut<'a, Quat>),
    Wxyz(StridedMut<'a, [f32; 4]>),
    XyzwF64(StridedMut<'a, [f64; 4]>),
    WxyzF64(StridedMut<'a, [f64; 4]>),
}

in_every_form!(Rotations, RotationsMut: Xyzw, Wxyz, XyzwF64, WxyzF64);

#[inline(always)]
fn w_last<T>([w, x, y, z]: [T; 4]) -> [T; 4] {
    [x, y, z, w]
}

#[inline(always)]
fn w_first<T>([x, y, z, w]: [T; 4]) -> [T; 4] {
    [w, x, y, z]
}

#[inline(always)]
fn narrow([a, b, c, d]: [f64; 4]) -> [f32; 4] {
    [a as f32, b as f32, c as f32, d as f32]
}

#[inline(always)]
fn widen([a, b, c, d]: [f32; 4]) -> [f64; 4] {
    [a.into(), b.into(), c.into(), d.into()]
}

impl Rotations<'_> {
    /// One of them.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Quat> {
        Some(match self {
            Self::Xyzw(values) => values.get(index)?,
            Self::Wxyz(values) => w_last(values.get(index)?).into(),
            Self::XyzwF64(values) => narrow(values.get(index)?).into(),
            Self::WxyzF64(values) => w_last(narrow(values.get(index)?)).into(),
        })
    }

    /// The bits of x, y, z and w of those from `first` on, if they fill the lanes.
    #[inline(always)]
    pub(crate) fn load<L: Lanes>(self, first: usize) -> Option<[L::U32; 4]> {
        let words = match self {
            Self::Xyzw(values) => Rows::<L, _>::new(values, first)?.load_words::<0>(),
            Self::Wxyz(values) => Rows::<L, _>::new(values, first)?.load_words::<0>(),
            Self::XyzwF64(values) | Self::WxyzF64(values) => {
                let rows = Rows::<L, _>::new(values, first)?;
                L::load_word_rows(
                    #[inline(always)]
                    |lane| bytemuck::cast(narrow(rows.get(lane))),
                )
            }
        };
        Some(if matches!(self, Self::Wxyz(_) | Self::WxyzF64(_)) { w_last(words) } else { words })
    }
}

impl RotationsMut<'_> {
    /// Overwrites one of them, if there is one at `index`.
    #[inline(always)]
    pub fn set(&self, index: usize, value: Quat) {
        match self {
            Self::Xyzw(values) => values.set(index, value),
            Self::Wxyz(values) => values.set(index, w_first(value.into())),
            Self::XyzwF64(values) => values.set(index, widen(value.into())),
            Self::WxyzF64(values) => values.set(index, widen(w_first(value.into()))),
        }
    }

    /// The reverse of [`Rotations::load`].
    #[inline(always)]
    pub(crate) fn store<L: Lanes>(self, first: usize, words: [L::U32; 4]) -> Option<()> {
        let is_w_first = matches!(self, Self::Wxyz(_) | Self::WxyzF64(_));
        let words = if is_w_first { w_first(words) } else { words };
        match self {
            Self::Xyzw(values) => RowsMut::<L, _>::new(values, first)?.store_words::<0>(words),
            Self::Wxyz(values) => RowsMut::<L, _>::new(values, first)?.store_words::<0>(words),
            Self::XyzwF64(values) | Self::WxyzF64(values) => {
                let rows = RowsMut::<L, _>::new(values, first)?;
                L::store_word_rows(
                    words,
                    #[inline(always)]
                    |lane, row| rows.set(lane, widen(bytemuck::cast(row))),
                );
            }
        }
        Some(())
    }
}

/// [`Rotations`], or whatever holds a run of [`Quat`].
pub trait AsRotations {
    /// The values.
    fn as_rotations(&self) -> Rotations<'_>;
}

/// [`RotationsMut`], or whatever holds a run of [`Quat`] that may be written.
pub trait AsRotationsMut: AsRotations {
    /// The values.
    fn as_rotations_mut(&mut self) -> RotationsMut<'_>;
}

impl<S: AsStrided<Quat> + ?Sized> AsRotations for S {
    #[inline(always)]
    fn as_rotations(&self) -> Rotations<'_> {
        Rotations::Xyzw(self.as_strided())
    }
}

impl<S: AsStridedMut<Quat> + ?Sized> AsRotationsMut for S {
    #[inline(always)]
    fn as_rotations_mut(&mut self) -> RotationsMut<'_> {
        RotationsMut::Xyzw(self.as_strided_mut())
    }
}

impl AsRotations for Rotations<'_> {
    #[inline(always)]
    fn as_rotations(&self) -> Rotations<'_> {
        *self
    }
}

impl AsRotations for RotationsMut<'_> {
    #[inline(always)]
    fn as_rotations(&self) -> Rotations<'_> {
        self.as_read()
    }
}

impl AsRotationsMut for RotationsMut<'_> {
    #[inline(always)]
    fn as_rotations_mut(&mut self) -> RotationsMut<'_> {
        *self
    }
}

impl<'a> From<Strided<'a, Quat>> for Rotations<'a> {
    #[inline]
    fn from(values: Strided<'a, Quat>) -> Self {
        Self::Xyzw(values)
    }
}

impl<'a, S: AsRef<[Quat]> + ?Sized> From<&'a S> for Rotations<'a> {
    #[inline]
    fn from(values: &'a S) -> Self {
        Self::Xyzw(values.into())
    }
}

impl<'a> From<StridedMut<'a, Quat>> for RotationsMut<'a> {
    #[inline]
    fn from(values: StridedMut<'a, Quat>) -> Self {
        Self::Xyzw(values)
    }
}

impl<'a, S: AsMut<[Quat]> + ?Sized> From<&'a mut S> for RotationsMut<'a> {
    #[inline]
    fn from(values: &'a mut S) -> Self {
        Self::Xyzw(values.into())
    }
}
