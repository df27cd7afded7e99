//! Values that lie at a fixed distance from each other, as a field does in an array of structs.

use core::cell::Cell;
use core::marker::PhantomData;

use crate::invariant;
use bytemuck::Pod;

mod forms;
mod member;
mod rotations;
mod rows;
mod vectors;
mod words;

pub use member::Member;
pub use rotations::{AsRotations, AsRotationsMut, Rotations, RotationsMut};
pub(crate) use rows::{Rows, RowsMut};
pub use vectors::{AsVectors, Vectors, VectorsMut};
pub use words::{StridedWords, StridedWordsMut};

/// A borrowed run of `T` at a fixed stride: a slice, or one field of each struct in a slice.
#[derive(Clone, Copy, Debug)]
pub struct Strided<'a, T> {
    /// For each `i < len`, the `T` at `start + i * stride` is readable, and perhaps unaligned.
    start: *const u8,
    stride: usize,
    len: usize,
    values: PhantomData<&'a [T]>,
}

/// A [`Strided`] that is written to.
///
/// Like a `&[Cell<T>]` it can be copied and cannot leave its thread, so several may cover
/// different fields of the same structs.
#[derive(Clone, Copy, Debug)]
pub struct StridedMut<'a, T> {
    /// Its values are writable too.
    view: Strided<'a, T>,
    values: PhantomData<&'a [Cell<T>]>,
}

impl<'a, T: Pod> Strided<'a, T> {
    /// One field of each of `structs`.
    pub fn member<S>(structs: &'a [S], member: Member<S, T>) -> Self {
        let start = structs.as_ptr().cast::<u8>().wrapping_add(member.offset());
        Self { start, stride: size_of::<S>(), len: structs.len(), values: PhantomData }
    }

    /// Another crate's values as ours, which must have the same components in the same order.
    ///
    /// It does not compile unless each has the size of a `T`, or that size padded to its alignment.
    /// So `glam`'s `Vec3A` is a [`Vec3`](crate::Vec3), and its `Affine3A`, whose columns are
    /// padded, is a [`Mat4`](crate::Mat4) and no [`Affine`](crate::Affine).
    ///
    /// ```compile_fail,E0080
    /// posewire_simd::Strided::<posewire_simd::Affine>::cast(&[[0.0f32; 16]; 3]);
    /// ```
    pub fn cast<S: Pod>(values: &'a [S]) -> Self {
        Self::member(values, Member::CAST)
    }

    /// `len` values that start `stride` bytes apart. They need no alignment.
    ///
    /// # Safety
    /// All of them must lie in one allocation, be initialised, and stay readable for `'a`. Other
    /// threads must not write to them meanwhile.
    pub const unsafe fn from_raw_parts(start: *const T, stride: usize, len: usize) -> Self {
        Self { start: start.cast(), stride, len, values: PhantomData }
    }

    /// How many values there are.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The address of the first value, which may be unaligned.
    pub const fn as_ptr(&self) -> *const T {
        self.start.cast()
    }

    /// The bytes from each value to the next.
    pub const fn stride(&self) -> usize {
        self.stride
    }

    /// A copy of one value.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<T> {
        // SAFETY: the value is one of ours, and any bits are a valid `Pod`.
        (index < self.len).then(|| unsafe { self.address(index).cast::<T>().read_unaligned() })
    }

    /// At most `len` values from `first` on.
    #[inline(always)]
    #[must_use]
    #[doc(hidden)]
    pub fn window(&self, first: usize, len: usize) -> Self {
        Self { start: self.address(first), len: len.min(self.len.saturating_sub(first)), ..*self }
    }

    /// The `U` that lies `offset` bytes into each value. There are as many as there are values,
    /// whatever the offset, since unchecked accesses rest on that.
    #[inline(always)]
    pub(crate) fn part<U: Pod>(&self, offset: usize) -> Strided<'a, U> {
        let last = const { size_of::<T>() - size_of::<U>() };
        let start = self.start.wrapping_add(if invariant!(offset <= last) { offset } else { last });
        Strided { start, stride: self.stride, len: self.len, values: PhantomData }
    }

    /// The array of `U` that fills the value at `index` from `offset` to its end.
    #[inline(always)]
    pub(crate) fn array<U: Pod>(&self, index: usize, offset: usize) -> Strided<'a, U> {
        let bytes = if index < self.len { size_of::<T>().saturating_sub(offset) } else { 0 };
        let len = invariant!(bytes.checked_div(size_of::<U>())).unwrap_or(0);
        let start = self.address(index).wrapping_add(offset);
        Strided { start, stride: size_of::<U>(), len, values: PhantomData }
    }

    /// Whether the values lie as they would in a slice.
    #[inline(always)]
    pub(crate) const fn is_dense(&self) -> bool {
        self.stride == size_of::<T>()
    }

    /// The same values with a stride that the compiler knows; none unless they are dense.
    #[inline(always)]
    pub(crate) const fn dense(&self) -> Self {
        Self { stride: size_of::<T>(), len: if self.is_dense() { self.len } else { 0 }, ..*self }
    }

    #[inline(always)]
    fn address(&self, index: usize) -> *const u8 {
        self.start.wrapping_add(index.wrapping_mul(self.stride))
    }
}

impl<'a, T: Pod> StridedMut<'a, T> {
    /// As [`Strided::cast`].
    pub fn cast<S: Pod>(values: &'a mut [S]) -> Self {
        Self::member(values, Member::CAST)
    }

    /// One field of each of `structs`.
    pub fn member<S>(structs: &'a mut [S], member: Member<S, T>) -> Self {
        Self::member_of_cells(Cell::from_mut(structs).as_slice_of_cells(), member)
    }

    /// As [`member`](Self::member), for when other fields are to be written too.
    #[doc(hidden)]
    pub fn member_of_cells<S>(structs: &'a [Cell<S>], member: Member<S, T>) -> Self {
        let start = structs.as_ptr().cast::<u8>().wrapping_add(member.offset());
        Self::new(Strided {
            start,
            stride: size_of::<S>(),
            len: structs.len(),
            values: PhantomData,
        })
    }

    /// `len` values that start `stride` bytes apart. They need no alignment.
    ///
    /// # Safety
    /// All of them must lie in one allocation, and stay readable and writable for `'a`. Meanwhile
    /// they must be reached only through strided views, and on this thread. A value need not be
    /// initialised until it is read through one.
    pub const unsafe fn from_raw_parts(start: *mut T, stride: usize, len: usize) -> Self {
        Self::new(Strided { start: start.cast_const().cast(), stride, len, values: PhantomData })
    }

    /// How many values there are.
    pub const fn len(&self) -> usize {
        self.view.len
    }

    /// Whether there are none.
    pub const fn is_empty(&self) -> bool {
        self.view.len == 0
    }

    /// The same values, for reading.
    #[inline(always)]
    pub const fn as_read(&self) -> Strided<'a, T> {
        self.view
    }

    /// Overwrites one value, if there is one at `index`.
    #[inline(always)]
    pub fn set(&self, index: usize, value: T) {
        if index < self.view.len {
            // SAFETY: the value is one of ours, and no reference to it exists.
            unsafe { self.pointer_to(index).write_unaligned(value) }
        }
    }

    /// At most `len` values from `first` on.
    #[inline(always)]
    #[must_use]
    #[doc(hidden)]
    pub fn window(&self, first: usize, len: usize) -> Self {
        Self::new(self.view.window(first, len))
    }

    /// Where the value at `index` may be written, if there is one. It may be unaligned.
    #[inline(always)]
    pub(crate) fn pointer_to(&self, index: usize) -> *mut T {
        self.view.address(index).cast_mut().cast()
    }

    #[inline(always)]
    pub(crate) fn part<U: Pod>(&self, offset: usize) -> StridedMut<'a, U> {
        StridedMut::new(self.view.part(offset))
    }

    #[inline(always)]
    pub(crate) fn array<U: Pod>(&self, index: usize, offset: usize) -> StridedMut<'a, U> {
        StridedMut::new(self.view.array(index, offset))
    }

    #[inline(always)]
    pub(crate) const fn dense(&self) -> Self {
        Self::new(self.view.dense())
    }

    /// `view` must have been derived from memory that may be written.
    #[inline(always)]
    const fn new(view: Strided<'a, T>) -> Self {
        Self { view, values: PhantomData }
    }
}

/// Whatever holds a run of `T`: an array, a slice, a `Vec` or a strided view.
pub trait AsStrided<T> {
    /// The values.
    fn as_strided(&self) -> Strided<'_, T>;
}

/// Whatever holds a run of `T` that may be written.
pub trait AsStridedMut<T>: AsStrided<T> {
    /// The values.
    fn as_strided_mut(&mut self) -> StridedMut<'_, T>;
}

impl<T: Pod, S: AsRef<[T]> + ?Sized> AsStrided<T> for S {
    #[inline(always)]
    fn as_strided(&self) -> Strided<'_, T> {
        Strided::member(self.as_ref(), Member::WHOLE)
    }
}

impl<T: Pod, S: AsRef<[T]> + AsMut<[T]> + ?Sized> AsStridedMut<T> for S {
    #[inline(always)]
    fn as_strided_mut(&mut self) -> StridedMut<'_, T> {
        StridedMut::member(self.as_mut(), Member::WHOLE)
    }
}

impl<T: Pod> AsStrided<T> for Strided<'_, T> {
    #[inline(always)]
    fn as_strided(&self) -> Strided<'_, T> {
        *self
    }
}

impl<T: Pod> AsStrided<T> for StridedMut<'_, T> {
    #[inline(always)]
    fn as_strided(&self) -> Strided<'_, T> {
        self.view
    }
}

impl<T: Pod> AsStridedMut<T> for StridedMut<'_, T> {
    #[inline(always)]
    fn as_strided_mut(&mut self) -> StridedMut<'_, T> {
        StridedMut::new(self.view)
    }
}

impl<'a, T: Pod, S: AsRef<[T]> + ?Sized> From<&'a S> for Strided<'a, T> {
    fn from(values: &'a S) -> Self {
        values.as_strided()
    }
}

impl<'a, T: Pod, S: AsMut<[T]> + ?Sized> From<&'a mut S> for StridedMut<'a, T> {
    fn from(values: &'a mut S) -> Self {
        Self::member(values.as_mut(), Member::WHOLE)
    }
}
