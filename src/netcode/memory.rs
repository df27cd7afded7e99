//! Pieces of the caller's storage. One that holds several arrays declares them with `parts!`.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use bytemuck::Pod;
use posewire_simd::invariant;

use crate::storage::{claim, cut, cut_mut, words_for};
use crate::{Storage, StorageError, id_table};

/// Gives a piece of storage of so many words.
pub(super) type Supply<'a, S> = &'a mut dyn FnMut(usize) -> S;

/// A zeroed piece of so many words.
pub(super) fn piece<S: Storage>(words: usize, supply: Supply<'_, S>) -> Result<S, StorageError> {
    let mut storage = supply(words);
    claim(storage.as_mut(), words)?;
    Ok(storage)
}

/// Adds up sizes of storage. It saturates, as they do.
pub(super) const fn total(mut sizes: &[usize]) -> usize {
    let mut sum = 0usize;
    while let [size, rest @ ..] = sizes {
        (sum, sizes) = (sum.saturating_add(*size), rest);
    }
    sum
}

/// A slice that starts out zeroed.
pub(super) struct Array<T, S> {
    storage: S,
    len: usize,
    item: PhantomData<T>,
}

impl<T: Pod, S: Storage> Array<T, S> {
    pub(super) fn new(len: usize, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        Ok(Self { storage: piece(words_for::<T>(len), supply)?, len, item: PhantomData })
    }
}

impl<T: Pod, S: Storage> Deref for Array<T, S> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        invariant!(cut(&mut self.storage.as_ref(), self.len)).unwrap_or_default()
    }
}

impl<T: Pod, S: Storage> DerefMut for Array<T, S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        invariant!(cut_mut(&mut self.storage.as_mut(), self.len)).unwrap_or_default()
    }
}

/// Room for one datagram.
pub(super) struct Buffer<S> {
    words: Array<u32, S>,
    len: usize,
}

pub(super) const fn buffer_words(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

impl<S: Storage> Buffer<S> {
    pub(super) fn new(len: usize, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        Ok(Self { words: Array::new(buffer_words(len), supply)?, len })
    }

    #[inline]
    pub(super) fn bytes(&mut self) -> &mut [u8] {
        let bytes = bytemuck::try_cast_slice_mut(&mut self.words).ok();
        invariant!(bytes.and_then(|bytes| bytes.get_mut(..self.len))).unwrap_or_default()
    }
}

/// Rows of words, one for each of the latest numbers, such as ticks. A row knows its number, so one
/// that was never written, or has been written over, is not found.
pub(super) struct Ring<S> {
    words: Array<u32, S>,
    /// The number, and then the row.
    stride: usize,
    /// A power of two above 1.
    rows: u32,
}

pub(super) const fn ring_words(rows: usize, width: usize) -> usize {
    rows.saturating_mul(width.saturating_add(1))
}

impl<S: Storage> Ring<S> {
    /// `rows` is a power of two above 1, or 0 for a ring that holds nothing.
    pub(super) fn new(
        rows: usize,
        width: usize,
        supply: Supply<'_, S>,
    ) -> Result<Self, StorageError> {
        let words = Array::new(ring_words(rows, width), supply)?;
        let mut ring = Self { words, stride: width.saturating_add(1), rows: rows as u32 };
        ring.clear();
        Ok(ring)
    }

    pub(super) const fn rows(&self) -> u32 {
        self.rows
    }

    pub(super) fn clear(&mut self) {
        (0..self.rows).for_each(|number| self.remove(number));
    }

    #[inline]
    pub(super) fn get(&self, number: u32) -> Option<&[u32]> {
        let (held, row) = self.words.get(self.place(number))?.split_first()?;
        (*held == number).then_some(row)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, number: u32) -> Option<&mut [u32]> {
        let (held, row) = self.slot(number)?;
        (*held == number).then_some(row)
    }

    /// The row for `number`, with whatever was there before.
    #[inline]
    pub(super) fn insert(&mut self, number: u32) -> &mut [u32] {
        let Some((held, row)) = invariant!(self.slot(number)) else { return &mut [] };
        *held = number;
        row
    }

    /// Empties the place of `number`, by giving it a number that belongs in another.
    #[inline]
    pub(super) fn remove(&mut self, number: u32) {
        if let Some((held, _)) = self.slot(number) {
            *held = !number;
        }
    }

    #[inline]
    fn slot(&mut self, number: u32) -> Option<(&mut u32, &mut [u32])> {
        let place = self.place(number);
        self.words.get_mut(place)?.split_first_mut()
    }

    #[inline]
    fn place(&self, number: u32) -> core::ops::Range<usize> {
        let start = ((number & self.rows.wrapping_sub(1)) as usize).wrapping_mul(self.stride);
        start..start.wrapping_add(self.stride)
    }
}

/// A map from ids to numbers. Its owner keeps it within its capacity.
pub(super) struct IdMap<S>(Array<id_table::Bucket, S>);

pub(super) const fn id_map_words(capacity: usize) -> usize {
    words_for::<id_table::Bucket>(id_table::buckets_for(capacity))
}

impl<S: Storage> IdMap<S> {
    pub(super) fn new(capacity: usize, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        Array::new(id_table::buckets_for(capacity), supply).map(Self)
    }

    #[inline]
    pub(super) fn get(&self, id: u32) -> Option<u32> {
        id_table::find(&self.0, id)
    }

    #[inline]
    pub(super) fn insert(&mut self, id: u32, number: u32) {
        id_table::insert(&mut self.0, id, number);
    }

    pub(super) fn remove(&mut self, id: u32) {
        id_table::remove(&mut self.0, id);
    }

    pub(super) fn clear(&mut self) {
        self.0.fill([0; 2]);
    }
}

/// Copies as many words as both have.
#[inline]
pub(super) fn copy(to: &mut [u32], from: &[u32]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}
