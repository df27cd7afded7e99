//! Where the values of a batch of one-block records lie in a pool.

use posewire_simd::residual::{BLOCK, Block};

use super::pool::{Shelf, place_before};

/// The records in a batch.
pub(super) const BATCH: usize = 32;

/// It is laid out by field, so that [`locate`](Self::locate) is a few vector instructions.
pub(super) struct Sources {
    rows: [u32; BATCH],
    /// The place of the newest value; once located, its offset among the levels.
    newest: [u32; BATCH],
    /// How many places before that each baseline lies; once located, its offset.
    baselines: [[u32; BATCH]; 3],
    stretch: [[u32; 2]; BATCH],
}

impl Sources {
    pub(super) const EMPTY: Self = Self {
        rows: [0; BATCH],
        newest: [0; BATCH],
        baselines: [[0; BATCH]; 3],
        stretch: [[0; 2]; BATCH],
    };

    #[inline(always)]
    pub(super) fn set(
        &mut self,
        at: usize,
        row: u32,
        newest: u32,
        back: [u32; 3],
        stretch: [u32; 2],
    ) -> Option<()> {
        (*self.rows.get_mut(at)?, *self.newest.get_mut(at)?) = (row, newest);
        for (baselines, back) in self.baselines.iter_mut().zip(back) {
            *baselines.get_mut(at)? = back;
        }
        *self.stretch.get_mut(at)? = stretch;
        Some(())
    }

    /// Turns places into offsets, in a ring of `places`.
    #[inline(always)]
    pub(super) fn locate(&mut self, shelf: &Shelf, places: u32) {
        for baselines in &mut self.baselines {
            for ((back, &newest), &row) in baselines.iter_mut().zip(&self.newest).zip(&self.rows) {
                *back = shelf.offset(row, place_before(newest, *back, places)) as u32;
            }
        }
        for (newest, &row) in self.newest.iter_mut().zip(&self.rows) {
            *newest = shelf.offset(row, *newest) as u32;
        }
    }

    #[inline(always)]
    pub(super) fn row(&self, at: usize) -> Option<u32> {
        self.rows.get(at).copied()
    }

    #[inline(always)]
    pub(super) fn newest<'a>(&self, levels: &'a [u32], at: usize) -> Option<&'a Block> {
        block_at(levels, *self.newest.get(at)?)
    }

    /// The baselines, and how far their slopes are stretched.
    #[inline(always)]
    pub(super) fn baselines<'a>(
        &self,
        levels: &'a [u32],
        at: usize,
    ) -> Option<([&'a Block; 3], [u32; 2])> {
        let [a, b, c] = &self.baselines;
        let [a, b, c] = [*a.get(at)?, *b.get(at)?, *c.get(at)?];
        Some((
            [block_at(levels, a)?, block_at(levels, b)?, block_at(levels, c)?],
            *self.stretch.get(at)?,
        ))
    }
}

#[inline(always)]
fn block_at(levels: &[u32], offset: u32) -> Option<&Block> {
    levels.get(offset as usize..(offset as usize).wrapping_add(BLOCK))?.as_array()
}
