//! A set of byte-sized indices.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct IndexSet([u32; 8]);

impl IndexSet {
    pub(super) fn insert(&mut self, index: u8) {
        if let Some(word) = self.0.get_mut(usize::from(index / 32)) {
            *word |= 1 << (index % 32);
        }
    }

    pub(super) fn contains(&self, index: u8) -> bool {
        self.0.get(usize::from(index / 32)).is_some_and(|word| word >> (index % 32) & 1 != 0)
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The indices, ascending.
    pub(super) fn iter(&self) -> impl Iterator<Item = u8> + Clone {
        self.0.iter().zip((0..8).map(|word: u8| word * 32)).flat_map(|(&word, first)| {
            let mut left = word;
            core::iter::from_fn(move || {
                let bit = left.trailing_zeros() as u8;
                left &= left.checked_sub(1)?;
                Some(first + bit)
            })
        })
    }
}

impl FromIterator<u8> for IndexSet {
    fn from_iter<I: IntoIterator<Item = u8>>(indices: I) -> Self {
        let mut set = Self::default();
        indices.into_iter().for_each(|index| set.insert(index));
        set
    }
}
