//! A set of indices whose every operation costs what it holds, and not what it could hold.

use bytemuck::{Pod, Zeroable};

use crate::storage::parts;

/// Which of the items are in use.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bounds {
    first: u32,
    end: u32,
}

parts! {
    /// Indices below a capacity, each at most once, in the order of their insertion. All zeros are
    /// an empty one.
    pub(crate) struct WorklistView / Worklist(capacity: usize) {
        bounds: [Bounds; 1],
        /// A bit for each index.
        listed: [u32; capacity.div_ceil(32)],
        items: [u32; *capacity],
    }
}

impl Worklist<'_> {
    #[inline]
    pub(crate) fn items(&self) -> &[u32] {
        let range =
            self.bounds.first().map_or(0..0, |bounds| bounds.first as usize..bounds.end as usize);
        self.items.get(range).unwrap_or(&[])
    }

    /// Adds an index, unless it is there or is beyond the capacity.
    #[inline]
    pub(crate) fn insert(&mut self, index: u32) -> Option<()> {
        let (word, bit) = (index as usize / 32, 1 << (index % 32));
        if self.listed.get(word)? & bit != 0 || index as usize >= self.items.len() {
            return None;
        }
        if self.bounds.first()?.end as usize == self.items.len() {
            self.retain(|_| true);
        }
        let bounds = self.bounds.first_mut()?;
        *self.items.get_mut(bounds.end as usize)? = index;
        bounds.end += 1;
        *self.listed.get_mut(word)? |= bit;
        Some(())
    }

    /// Takes out the index that has been there longest.
    pub(crate) fn pop(&mut self) -> Option<u32> {
        let index = *self.items().first()?;
        let bounds = self.bounds.first_mut()?;
        bounds.first += 1;
        if bounds.first == bounds.end {
            *bounds = Bounds::zeroed();
        }
        unlist(self.listed, index);
        Some(index)
    }

    /// Visits each index in order, and keeps those for which `keep` is true.
    #[inline(always)]
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(u32) -> bool) {
        let Some(bounds) = self.bounds.first_mut() else { return };
        let mut end = 0;
        for at in bounds.first..bounds.end {
            let Some(&index) = self.items.get(at as usize) else { break };
            if !keep(index) {
                unlist(self.listed, index);
            } else if let Some(item) = self.items.get_mut(end as usize) {
                (*item, end) = (index, end + 1);
            }
        }
        *bounds = Bounds { first: 0, end };
    }
}

fn unlist(listed: &mut [u32], index: u32) {
    if let Some(word) = listed.get_mut(index as usize / 32) {
        *word &= !(1 << (index % 32));
    }
}

#[cfg(test)]
mod tests {
    use super::{Worklist, WorklistView};

    #[test]
    fn indices_keep_their_order_and_are_listed_once() {
        let mut words = [0; WorklistView::words(&3)];
        let mut list = Worklist::take(&mut &mut words[..], &3);
        [2, 0, 2, 3, 1].into_iter().for_each(|index| _ = list.insert(index));
        assert_eq!((list.pop(), list.items()), (Some(2), &[0, 1][..]));
        list.insert(2);
        list.retain(|index| index != 1);
        assert_eq!([list.pop(), list.pop(), list.pop()], [Some(0), Some(2), None]);
    }
}
