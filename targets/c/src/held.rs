//! A part of a server or a client, which the functions for that part's own type work on.

use core::ops::{Deref, DerefMut};

/// What an object consists of: a value of its own, or one that lies inside another object.
pub(crate) enum Held<T> {
    Own(T),
    Lent { part: *mut T, is_writable: bool },
}

impl<T> Held<T> {
    /// `part` must lie for good inside the object that C holds as `owner`, and be used only while
    /// that is not.
    ///
    /// The loan is derived from `owner` and not from the reference, which the next call ends.
    pub(crate) unsafe fn lent<Owner>(owner: *mut Owner, part: &T, is_writable: bool) -> Self {
        Self::Lent { part: owner.with_addr((&raw const *part).addr()).cast(), is_writable }
    }

    /// `part` must outlive it.
    pub(crate) const unsafe fn borrowed(part: &T) -> Self {
        Self::Lent { part: (&raw const *part).cast_mut(), is_writable: false }
    }

    pub(crate) const fn is_writable(&self) -> bool {
        !matches!(self, Self::Lent { is_writable: false, .. })
    }
}

impl<T> Deref for Held<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match self {
            Self::Own(value) => value,
            // SAFETY: whoever made the loan has vouched that the part is there.
            Self::Lent { part, .. } => unsafe { &**part },
        }
    }
}

impl<T> DerefMut for Held<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        match self {
            Self::Own(value) => value,
            // SAFETY: as above, and `open_mut` gives no object that is not writable.
            Self::Lent { part, .. } => unsafe { &mut **part },
        }
    }
}
