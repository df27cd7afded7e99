//! Arrays whose length depends on the backend.

/// `[Item; LEN]`, for code that cannot name the length.
pub trait Array: Copy {
    type Item: Copy;
    const LEN: usize;

    fn filled(item: Self::Item) -> Self;
    /// The item at `index` modulo the length.
    fn wrapped(&self, index: usize) -> &Self::Item;
    fn wrapped_mut(&mut self, index: usize) -> &mut Self::Item;
}

#[expect(clippy::indexing_slicing, reason = "the remainder is in range")]
impl<T: Copy, const N: usize> Array for [T; N] {
    type Item = T;
    const LEN: usize = N;

    #[inline(always)]
    fn filled(item: T) -> Self {
        [item; N]
    }

    #[inline(always)]
    fn wrapped(&self, index: usize) -> &T {
        &self[index % N]
    }

    #[inline(always)]
    fn wrapped_mut(&mut self, index: usize) -> &mut T {
        &mut self[index % N]
    }
}
