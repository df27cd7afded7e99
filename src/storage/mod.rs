//! Memory that the caller provides.

mod parts;

use core::fmt;

use bytemuck::{Pod, Zeroable};
pub(crate) use parts::{cut, cut_mut, part, parts, words_for};

/// The words that a type keeps its state in: an array, a `&mut [u32]`, a `Vec<u32>` or a box.
///
/// Each such type has a `const fn storage_words` that says how many it needs. What they hold
/// beforehand does not matter. Size them by that function and not by a number, since a later
/// release may need more or fewer.
pub trait Storage: AsRef<[u32]> + AsMut<[u32]> {}

impl<S: AsRef<[u32]> + AsMut<[u32]>> Storage for S {}

/// The storage is shorter than its `storage_words`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct StorageError {
    /// The words that the capacities call for.
    pub needed: usize,
    /// The words that were given.
    pub given: usize,
}

impl fmt::Display for StorageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the storage has {} words and needs {}", self.given, self.needed)
    }
}

impl core::error::Error for StorageError {}

/// A `u64` at the alignment of the storage's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct UnalignedU64(pub u64);

/// Zeroes the first `needed` words of `storage`.
pub(crate) fn claim(storage: &mut [u32], needed: usize) -> Result<(), StorageError> {
    let given = storage.len();
    storage.get_mut(..needed).ok_or(StorageError { needed, given })?.fill(0);
    Ok(())
}
