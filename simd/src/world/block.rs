//! Local matrices that wait for their parents.

use super::matrix::Columns;
use crate::invariant;
use crate::lanes::Lanes;

/// The nodes in a block. A microcontroller overlaps nothing, and has little stack.
pub(super) const BLOCK: usize = if cfg!(wide_backend) { 16 } else { 1 };

/// A run of nodes for each of the twelve elements, column by column.
#[cfg_attr(wide_backend, repr(align(64)))]
pub(super) struct Block([[u32; BLOCK]; 12]);

impl Block {
    pub(super) const EMPTY: Self = Self([[0; BLOCK]; 12]);

    #[inline(always)]
    pub(super) fn store<L: Lanes>(&mut self, at: usize, matrices: Columns<L::F32>) {
        let at = at.min(BLOCK - L::WIDTH);
        for (run, &element) in self.0.iter_mut().zip(matrices.as_flattened()) {
            L::store(L::to_bits(element), invariant!(run.get_mut(at..)).unwrap_or_default());
        }
    }

    #[inline(always)]
    pub(super) fn column<L: Lanes>(&self, at: usize, column: usize) -> [L::F32; 3] {
        let at = at.min(BLOCK - L::WIDTH);
        let mut elements = [L::splat(0.0); 3];
        for (element, run) in elements.iter_mut().zip(self.0.iter().skip(3 * column)) {
            *element = L::from_bits(L::load(invariant!(run.get(at..)).unwrap_or_default()));
        }
        elements
    }
}
