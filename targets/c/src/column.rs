//! Values at a stride, as one member is in an array of an engine's structs.

use core::ffi::c_void;

use bytemuck::Pod;
use posewire::record::{Rotations, RotationsMut, Strided, StridedMut, Vectors, VectorsMut};

use crate::argument::check_span;
use crate::error::{Fault, Name, Result};

// A stride's top bit is its sign, and the next three are these flags. The header's template has them too.
const DOUBLES: usize = 1 << (usize::BITS - 2);
const W_FIRST: usize = DOUBLES >> 1;
const SIZED_AS_DOUBLES: usize = DOUBLES >> 2;

/// Values to be read. `POSEWIRE_COLUMN` makes one from a member of an array of structs.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_column {
    /// The first value; null if the column is not given.
    pub first: *const c_void,
    /// The bytes from each value to the next, with any of `POSEWIRE_DOUBLES` and `POSEWIRE_W_FIRST`.
    pub stride: usize,
}

/// Values that may be written. What lies between them is not touched.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_column_mut {
    /// The first value; null if the column is not given.
    pub first: *mut c_void,
    /// The bytes from each value to the next, with any of `POSEWIRE_DOUBLES` and `POSEWIRE_W_FIRST`.
    pub stride: usize,
}

impl From<posewire_column_mut> for posewire_column {
    fn from(posewire_column_mut { first, stride }: posewire_column_mut) -> Self {
        Self { first, stride }
    }
}

impl posewire_column {
    /// The column that these values lie in.
    pub(crate) fn of(values: Vectors<'_>) -> Self {
        match values {
            Vectors::F32(values) => Self { first: values.as_ptr().cast(), stride: values.stride() },
            Vectors::F64(values) => {
                Self { first: values.as_ptr().cast(), stride: values.stride() | DOUBLES }
            }
        }
    }

    /// The flags of its stride, if they are among `allowed`.
    fn flags(self, allowed: usize, name: Name) -> Result<usize> {
        let flags = self.stride & (DOUBLES | W_FIRST);
        if self.stride.cast_signed() < 0 {
            Err(Fault::TooLarge.of(name))
        } else if flags & !allowed != 0 {
            Err(Fault::Enum(flags as u64).of(name))
        } else if allowed & !flags & DOUBLES != 0 && self.stride & SIZED_AS_DOUBLES != 0 {
            Err(Fault::UndeclaredDoubles.of(name))
        } else {
            Ok(flags)
        }
    }

    /// Checks a run of `count` elements of `size` bytes, and gives its stride in bytes.
    fn bytes(self, size: usize, count: usize, name: Name) -> Result<usize> {
        let stride = self.stride & !(DOUBLES | W_FIRST | SIZED_AS_DOUBLES);
        let stride = if stride == 0 { size } else { stride };
        if self.first.is_null() && count != 0 {
            Err(Fault::Null.of(name))
        } else if stride < size {
            Err(Fault::Stride(size).of(name))
        } else {
            check_span(count, stride, name).map(|()| stride)
        }
    }
}

/// Either kind of column. For each method, the column must be null or start `count` values of the
/// type that it says, which are readable, and writable in a `posewire_column_mut`.
pub(crate) trait Column: Copy + Into<posewire_column> {
    type View<T: Pod>;

    /// Of values that start with a `T`, and have `size` bytes. It does not look at the flags.
    unsafe fn view<T: Pod>(self, size: usize, count: usize, name: Name) -> Result<Self::View<T>>;

    fn is_given(&self) -> bool {
        !(*self).into().first.is_null()
    }

    /// The column of a member that is documented to hold doubles.
    fn with_doubles(self) -> Self;

    /// Of records that have `words` words each; the view is of their first.
    unsafe fn starts(self, words: usize, count: usize, name: Name) -> Result<Self::View<u32>> {
        self.into().flags(0, name)?;
        // SAFETY: the same promise.
        unsafe { self.view(words.max(1) * size_of::<u32>(), count, name) }
    }
}

/// One of the library's views, which a column of kind `C` can be checked into.
pub(crate) trait View<C>: Sized {
    /// As for the methods of [`Column`].
    unsafe fn of(column: C, count: usize, name: Name) -> Result<Self>;
}

/// As [`View::of`]; `None` if the column is not given.
pub(crate) unsafe fn optional<C: Column, V: View<C>>(
    column: C,
    count: usize,
    name: Name,
) -> Result<Option<V>> {
    // SAFETY: the same promise.
    column.is_given().then(|| unsafe { V::of(column, count, name) }).transpose()
}

/// As [`View::of`], for a column that is given as two arguments.
pub(crate) unsafe fn strided<V: View<posewire_column>>(
    first: *const c_void,
    stride: usize,
    count: usize,
    name: Name,
) -> Result<V> {
    // SAFETY: the same promise.
    unsafe { V::of(posewire_column { first, stride }, count, name) }
}

/// As [`strided`], for values that are written.
pub(crate) unsafe fn strided_mut<V: View<posewire_column_mut>>(
    first: *mut c_void,
    stride: usize,
    count: usize,
    name: Name,
) -> Result<V> {
    // SAFETY: the same promise.
    unsafe { V::of(posewire_column_mut { first, stride }, count, name) }
}

/// As [`Column::view`], of plain `T`s.
unsafe fn whole<C: Column, T: Pod>(column: C, count: usize, name: Name) -> Result<C::View<T>> {
    // SAFETY: the same promise.
    unsafe { column.view(size_of::<T>(), count, name) }
}

macro_rules! impl_column {
    ($($column:ident: $strided:ident, $vectors:ident, $rotations:ident;)*) => {$(
        impl Column for $column {
            type View<T: Pod> = $strided<'static, T>;

            unsafe fn view<T: Pod>(self, size: usize, count: usize, name: Name) -> Result<Self::View<T>> {
                let stride = posewire_column::from(self).bytes(size, count, name)?;
                // SAFETY: it is not null, or there are no values.
                Ok(unsafe { $strided::from_raw_parts(self.first.cast(), stride, count) })
            }

            fn with_doubles(self) -> Self {
                Self { stride: self.stride | DOUBLES, ..self }
            }
        }

        impl<T: Pod> View<$column> for $strided<'static, T> {
            unsafe fn of(column: $column, count: usize, name: Name) -> Result<Self> {
                posewire_column::from(column).flags(0, name)?;
                // SAFETY: the same promise.
                unsafe { whole(column, count, name) }
            }
        }

        impl View<$column> for $vectors<'static> {
            unsafe fn of(column: $column, count: usize, name: Name) -> Result<Self> {
                // SAFETY: the same promise, for the type that the flags say.
                unsafe {
                    match posewire_column::from(column).flags(DOUBLES, name)? {
                        0 => whole(column, count, name).map(Self::F32),
                        _ => whole(column, count, name).map(Self::F64),
                    }
                }
            }
        }

        impl View<$column> for $rotations<'static> {
            unsafe fn of(column: $column, count: usize, name: Name) -> Result<Self> {
                // SAFETY: the same promise, for the type that the flags say.
                unsafe {
                    match posewire_column::from(column).flags(DOUBLES | W_FIRST, name)? {
                        0 => whole(column, count, name).map(Self::Xyzw),
                        W_FIRST => whole(column, count, name).map(Self::Wxyz),
                        DOUBLES => whole(column, count, name).map(Self::XyzwF64),
                        _ => whole(column, count, name).map(Self::WxyzF64),
                    }
                }
            }
        }
    )*};
}

impl_column! {
    posewire_column: Strided, Vectors, Rotations;
    posewire_column_mut: StridedMut, VectorsMut, RotationsMut;
}
