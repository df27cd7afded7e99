//! Access to strided values by indices that were checked beforehand, all at once.

use core::hint::assert_unchecked;

use bytemuck::Pod;

use crate::invariant;
use crate::{Strided, StridedMut};

impl<T: Pod> Strided<'_, T> {
    /// # Safety
    /// `index` must be below the length.
    #[inline(always)]
    pub(super) unsafe fn get_unchecked(&self, index: usize) -> T {
        // SAFETY: the caller says so.
        unsafe { assert_unchecked(index < self.len()) };
        invariant!(self.get(index)).unwrap_or(T::zeroed())
    }
}

impl<T: Pod> StridedMut<'_, T> {
    /// # Safety
    /// `index` must be below the length.
    #[inline(always)]
    pub(super) unsafe fn set_unchecked(&self, index: usize, value: T) {
        // SAFETY: the caller says so.
        unsafe { assert_unchecked(index < self.as_read().len()) };
        self.set(index, value);
    }
}
