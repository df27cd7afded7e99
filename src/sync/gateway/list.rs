//! A vector in borrowed words.

use core::mem;
use core::ops::{Deref, DerefMut};

use bytemuck::Pod;
use posewire_simd::invariant;

/// The first `len` of `slots`.
pub(super) struct List<'a, T> {
    len: &'a mut u32,
    slots: &'a mut [T],
}

impl<'a, T: Pod> List<'a, T> {
    pub(super) const fn new(len: &'a mut u32, slots: &'a mut [T]) -> Self {
        Self { len, slots }
    }

    pub(super) const fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub(super) const fn clear(&mut self) {
        *self.len = 0;
    }

    /// Inserts `item` before the one at `at`. The caller has made sure of the room.
    pub(super) fn insert(&mut self, at: usize, item: T) {
        if let Some(moved) = invariant!(self.slots.get_mut(at..*self.len as usize + 1)) {
            moved.iter_mut().fold(item, |carried, slot| mem::replace(slot, carried));
            *self.len += 1;
        }
    }

    pub(super) fn remove(&mut self, at: usize) {
        if let Some(moved @ [_, ..]) = self.get_mut(at..) {
            moved.iter_mut().rfold(T::zeroed(), |carried, slot| mem::replace(slot, carried));
            *self.len -= 1;
        }
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        invariant!(self.slots.get(..*self.len as usize)).unwrap_or_default()
    }
}

impl<T> DerefMut for List<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        invariant!(self.slots.get_mut(..*self.len as usize)).unwrap_or_default()
    }
}
