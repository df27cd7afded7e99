//! Values at a stride, as one member is in an array of an engine's structs.

use core::ffi::c_void;

use bytemuck::Pod;
use posewire::record::{Strided, StridedMut};

use crate::argument::{Name, check_span};
use crate::error::{Fault, Result};

/// Values to be read. `POSEWIRE_COLUMN` makes one from a member of an array of structs.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_column {
    /// The first value; null if the column is not given.
    pub first: *const c_void,
    /// The bytes from each value to the next.
    pub stride: usize,
}

/// Values that may be written. What lies between them is not touched.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_column_mut {
    /// The first value; null if the column is not given.
    pub first: *mut c_void,
    /// The bytes from each value to the next.
    pub stride: usize,
}

/// Checks a run of `count` elements of `size` bytes, and gives its real stride.
pub(crate) fn check_run(
    first: *const c_void,
    stride: usize,
    size: usize,
    count: usize,
    name: Name,
) -> Result<usize> {
    let stride = if stride == 0 { size } else { stride };
    if first.is_null() && count != 0 {
        Err(Fault::Null.of(name))
    } else if stride < size {
        Err(Fault::Stride(size).of(name))
    } else {
        check_span(count, stride, name).map(|()| stride)
    }
}

/// `first` must be null, or the first of `count` readable values.
pub(crate) unsafe fn strided<T: Pod>(
    first: *const c_void,
    stride: usize,
    count: usize,
    name: Name,
) -> Result<Strided<'static, T>> {
    let stride = check_run(first, stride, size_of::<T>(), count, name)?;
    // SAFETY: it is not null, or there are no values.
    Ok(unsafe { Strided::from_raw_parts(first.cast(), stride, count) })
}

/// As [`strided`], and they must be writable.
pub(crate) unsafe fn strided_mut<T: Pod>(
    first: *mut c_void,
    stride: usize,
    count: usize,
    name: Name,
) -> Result<StridedMut<'static, T>> {
    let stride = check_run(first, stride, size_of::<T>(), count, name)?;
    // SAFETY: it is not null, or there are no values.
    Ok(unsafe { StridedMut::from_raw_parts(first.cast(), stride, count) })
}

/// Either kind of column. The methods ask what [`strided`] and [`strided_mut`] do.
pub(crate) trait Column: Sized {
    type View<T: Pod>;

    fn is_given(&self) -> bool;

    unsafe fn required<T: Pod>(self, count: usize, name: Name) -> Result<Self::View<T>>;

    unsafe fn optional<T: Pod>(self, count: usize, name: Name) -> Result<Option<Self::View<T>>> {
        // SAFETY: the same promise.
        self.is_given().then(|| unsafe { self.required(count, name) }).transpose()
    }
}

macro_rules! impl_column {
    ($($column:ty: $view:ident, $check:ident;)*) => {$(
        impl Column for $column {
            type View<T: Pod> = $view<'static, T>;

            fn is_given(&self) -> bool {
                !self.first.is_null()
            }

            unsafe fn required<T: Pod>(self, count: usize, name: Name) -> Result<Self::View<T>> {
                // SAFETY: the same promise.
                unsafe { $check(self.first, self.stride, count, name) }
            }
        }
    )*};
}

impl_column! {
    posewire_column: Strided, strided;
    posewire_column_mut: StridedMut, strided_mut;
}
