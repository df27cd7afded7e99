//! One value for each lane, with the bounds checked once for all of them.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::{Strided, StridedMut};
use crate::lanes::{Lanes, LongRow};

/// `L::WIDTH` values at a fixed stride.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a, L, T> {
    /// It holds `L::WIDTH` values.
    view: Strided<'a, T>,
    lanes: PhantomData<L>,
}

/// [`Rows`] that are written to. They may overlap, and then the last one written wins.
#[derive(Clone, Copy)]
pub(crate) struct RowsMut<'a, L, T>(Rows<'a, L, T>);

impl<'a, L: Lanes, T: Pod> Rows<'a, L, T> {
    /// The values from `first` on, if there are enough.
    #[inline(always)]
    pub(crate) fn new(values: Strided<'a, T>, first: usize) -> Option<Self> {
        let view = Strided { start: values.address(first), len: L::WIDTH, ..values };
        (first <= values.len.checked_sub(L::WIDTH)?).then_some(Self { view, lanes: PhantomData })
    }

    /// The values that start at `items[first]` and at every `stride` items after it, if all of
    /// them lie inside `items`.
    #[inline(always)]
    pub(crate) fn within<I: Pod>(items: &'a [I], first: usize, stride: usize) -> Option<Self> {
        Self::within_raw(items.as_ptr(), items.len(), first, stride)
    }

    /// The caller holds `len` items at `items` for `'a`.
    #[inline(always)]
    fn within_raw<I>(items: *const I, len: usize, first: usize, stride: usize) -> Option<Self> {
        let span = stride.checked_mul(L::WIDTH - 1)?;
        let span = span.checked_add(size_of::<T>().div_ceil(size_of::<I>()))?;
        let start = items.wrapping_add(first).cast();
        let stride = stride.wrapping_mul(size_of::<I>());
        let view = Strided { start, stride, len: L::WIDTH, values: PhantomData };
        (first <= len.checked_sub(span)?).then_some(Self { view, lanes: PhantomData })
    }

    #[inline(always)]
    pub(crate) fn get(self, lane: usize) -> T {
        // SAFETY: there is a value for each lane, and any bits are a valid `Pod`.
        unsafe { self.view.address(lane % L::WIDTH).cast::<T>().read_unaligned() }
    }

    /// Word `C` of each value.
    #[inline(always)]
    pub(crate) fn load_word<const C: usize>(self) -> L::U32 {
        let words = self.part::<u32, C>();
        L::gather(
            #[inline(always)]
            |lane| words.get(lane),
        )
    }

    /// Words `C` to `C + 3` of each value, a vector for each word.
    #[inline(always)]
    pub(crate) fn load_words<const C: usize>(self) -> [L::U32; 4] {
        if const { L::WIDTH == 16 && size_of::<T>() == size_of::<[u32; 8]>() }
            && self.view.is_dense()
        {
            // SAFETY: eight vectors are as long as the lanes' values, which follow each other.
            let vectors = unsafe { self.view.start.cast::<[L::U32; 8]>().read_unaligned() };
            if let Some(words) = L::deinterleave(vectors, C as u32) {
                return words;
            }
        }
        let rows = self.part::<[u32; 4], C>();
        L::load_word_rows(
            #[inline(always)]
            |lane| rows.get(lane),
        )
    }

    /// The first three words of each value, without touching a fourth.
    #[inline(always)]
    pub(crate) fn load_three_words(self) -> [L::U32; 3] {
        let rows = self.part::<[u32; 3], 0>();
        let [a, b, c, _] = L::load_word_rows(
            #[inline(always)]
            |lane| {
                let [a, b, c] = rows.get(lane);
                [a, b, c, 0]
            },
        );
        [a, b, c]
    }

    /// The `U` that starts at word `C` of each value.
    #[inline(always)]
    fn part<U: Pod, const C: usize>(self) -> Rows<'a, L, U> {
        const { assert!(4 * C + size_of::<U>() <= size_of::<T>()) };
        Rows { view: self.view.part(4 * C), lanes: PhantomData }
    }
}

impl<'a, L: Lanes, T: Pod> RowsMut<'a, L, T> {
    /// See [`Rows::new`].
    #[inline(always)]
    pub(crate) fn new(values: StridedMut<'a, T>, first: usize) -> Option<Self> {
        Rows::new(values.view, first).map(Self)
    }

    /// See [`Rows::within`].
    #[inline(always)]
    pub(crate) fn within<I: Pod>(items: &'a mut [I], first: usize, stride: usize) -> Option<Self> {
        Rows::within_raw(items.as_mut_ptr(), items.len(), first, stride).map(Self)
    }

    #[inline(always)]
    pub(crate) fn as_read(self) -> Rows<'a, L, T> {
        self.0
    }

    #[inline(always)]
    pub(crate) fn set(self, lane: usize, value: T) {
        let address = self.0.view.address(lane % L::WIDTH).cast::<T>().cast_mut();
        // SAFETY: there is a value for each lane, in memory that both constructors take as
        // writable and that is `Pod`, so any bits are valid there.
        unsafe { address.write_unaligned(value) }
    }

    /// Overwrites word `C` of each value.
    #[inline(always)]
    pub(crate) fn store_word<const C: usize>(self, word: L::U32) {
        let words = RowsMut(self.0.part::<u32, C>());
        L::scatter(
            word,
            #[inline(always)]
            |lane, word| words.set(lane, word),
        );
    }

    /// Overwrites the first three words of each value.
    #[inline(always)]
    pub(crate) fn store_three_words(self, [a, b, c]: [L::U32; 3]) {
        let rows = RowsMut(self.0.part::<[u32; 3], 0>());
        L::store_word_rows(
            [a, b, c, c],
            #[inline(always)]
            |lane, [a, b, c, _]| rows.set(lane, [a, b, c]),
        );
    }

    /// Overwrites the first eight words of each value.
    #[inline(always)]
    pub(crate) fn store_eight_words(self, words @ [a, b, c, d, e, f, g, h]: [L::U32; 8]) {
        let rows = self.0.part::<[u32; 8], 0>().view;
        if const { L::WIDTH == 16 }
            && rows.is_dense()
            && let Some(vectors) = L::interleave(words)
        {
            // SAFETY: the vectors are as long as the lanes' rows, which follow each other and are
            // writable, as in `set`.
            return unsafe { rows.start.cast::<[L::U32; 8]>().cast_mut().write_unaligned(vectors) };
        }
        self.store_words::<0>([a, b, c, d]);
        self.store_words::<4>([e, f, g, h]);
    }

    /// Overwrites words `C` to `C + 3` of each value.
    #[inline(always)]
    pub(crate) fn store_words<const C: usize>(self, words: [L::U32; 4]) {
        let rows = RowsMut(self.0.part::<[u32; 4], C>());
        L::store_word_rows(
            words,
            #[inline(always)]
            |lane, row| rows.set(lane, row),
        );
    }
}

impl<L: Lanes> RowsMut<'_, L, LongRow> {
    /// Overwrites each value. They must start at least eight words apart for the last to win.
    #[inline(always)]
    pub(crate) fn store_long(self, words: [L::U32; 12]) {
        // SAFETY: there is a value for each lane, which is writable as in `set`.
        unsafe {
            L::store_long_rows(
                words,
                #[inline(always)]
                |lane| self.0.view.address(lane % L::WIDTH).cast_mut().cast(),
            );
        }
    }
}
