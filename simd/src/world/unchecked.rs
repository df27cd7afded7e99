//! Access to strided values by indices that were checked beforehand, all at once.

use core::hint::assert_unchecked;

use bytemuck::{Pod, Zeroable};

use crate::{Quat, Rotations, Strided, StridedMut, Vec3, Vectors, invariant};

/// A run of values, in any of its forms.
pub(super) trait Values: Copy {
    type Item;

    fn count(self) -> usize;

    /// Those from `first` on.
    fn starting_at(self, first: usize) -> Self;

    /// # Safety
    /// `index` must be below the count.
    unsafe fn get_unchecked(self, index: usize) -> Self::Item;
}

macro_rules! values {
    ($(impl$(<$value:ident>)? for $run:ty, of $item:ty;)*) => {$(
        impl$(<$value: Pod>)? Values for $run {
            type Item = $item;

            #[inline(always)]
            fn count(self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn starting_at(self, first: usize) -> Self {
                self.window(first, usize::MAX)
            }

            #[inline(always)]
            unsafe fn get_unchecked(self, index: usize) -> $item {
                // SAFETY: the caller says so.
                unsafe { assert_unchecked(index < self.len()) };
                invariant!(self.get(index)).unwrap_or(Zeroable::zeroed())
            }
        }
    )*};
}

values! {
    impl<T> for Strided<'_, T>, of T;
    impl for Vectors<'_>, of Vec3;
    impl for Rotations<'_>, of Quat;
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
