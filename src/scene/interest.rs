//! Closing a client's interest over parents.

use posewire_simd::invariant;

use super::{NodeCapacityError, Nodes};
use crate::storage::{claim, parts};
use crate::{Storage, StorageError};

/// The network ids that a client is to see: those of the nodes that the game picks, and of the
/// parents without which they cannot be placed.
///
/// One set serves every client in turn. Filling and clearing it take time in step with its
/// members, whatever the size of the scene.
#[derive(Clone, Debug)]
pub struct InterestSet<S> {
    storage: S,
    capacity: usize,
    len: usize,
}

parts! {
    /// A node is in it if its position points at a member that points back.
    struct SparseSet / SparseSetMut(capacity: usize) {
        ids: [u32; *capacity],
        members: [u32; *capacity],
        /// By node.
        positions: [u32; *capacity],
    }
}

impl InterestSet<()> {
    /// The storage for a scene of `capacity` nodes.
    pub const fn storage_words(capacity: usize) -> usize {
        SparseSet::words(&capacity)
    }
}

impl<S: Storage> InterestSet<S> {
    /// An empty set for node indices below `capacity`.
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](InterestSet::storage_words).
    pub fn new(capacity: usize, mut storage: S) -> Result<Self, StorageError> {
        claim(storage.as_mut(), InterestSet::storage_words(capacity))?;
        Ok(Self { storage, capacity, len: 0 })
    }

    /// Adds the node at `index` and its networked ancestors, each once. It stops at a node with
    /// no network id, whose children travel in world space.
    ///
    /// # Errors
    /// If one of them has an index beyond the capacity. Those before it stay in the set.
    pub fn add(
        &mut self,
        nodes: &(impl Nodes + ?Sized),
        mut index: u32,
    ) -> Result<(), NodeCapacityError> {
        let capacity = self.capacity;
        let SparseSetMut { ids, members, positions, .. } =
            SparseSetMut::take(&mut self.storage.as_mut(), &self.capacity);
        while let Some(node) = nodes.node(index).filter(|node| node.id != 0) {
            let full = NodeCapacityError { node: index, capacity };
            let position = positions.get_mut(index as usize).ok_or(full)?;
            let at = *position as usize;
            if at < self.len && members.get(at) == Some(&index) {
                break;
            }
            let (id, member) = ids.get_mut(self.len).zip(members.get_mut(self.len)).ok_or(full)?;
            (*id, *member, *position) = (node.id, index, self.len as u32);
            self.len += 1;
            index = node.parent;
        }
        Ok(())
    }

    /// The members' network ids, in the order that they were added.
    pub fn ids(&self) -> &[u32] {
        let ids = SparseSet::take(&mut self.storage.as_ref(), &self.capacity).ids;
        invariant!(ids.get(..self.len)).unwrap_or_default()
    }

    /// Empties the set.
    pub fn clear(&mut self) {
        self.len = 0;
    }
}
