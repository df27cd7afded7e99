//! The levels of all records, as a History and a Receiver both keep them.
//!
//! Each record type has rows, which entities take and give back, and each row has a ring of
//! places for successive values. The same place of all rows lies together, so that entities
//! which move in step are read in one sweep.

use bytemuck::{Pod, Zeroable};
use posewire_simd::residual::{BLOCK, Model};

use super::capacity::Capacity;
use super::model::describe;
use super::parts::{Long, parts};
use crate::record::Layout;

#[derive(Clone, Copy, Debug)]
pub(super) struct PoolSize {
    pub entities: usize,
    pub types: usize,
    pub rows: usize,
    pub places: usize,
    models: usize,
    levels: usize,
}

impl PoolSize {
    pub(super) const fn new(capacity: &Capacity<'_>, places: usize) -> Self {
        let (entities, types) = (capacity.entities, capacity.manifest.type_count());
        // A record's last block may be read past the end of the last row.
        let levels = BLOCK;
        let mut size = Self { entities, types, rows: 0, places, models: 0, levels };
        let mut index = 0;
        while let Some(layout) = capacity.manifest.layout(index) {
            let (rows, lanes) = (capacity.records(index), layout.level_count());
            size.rows = size.rows.saturating_add(rows);
            size.models = size.models.saturating_add(lanes.div_ceil(BLOCK));
            let levels = rows.saturating_mul(lanes).saturating_mul(places);
            size.levels = size.levels.saturating_add(levels);
            index += 1;
        }
        // Offsets are kept in words, so no storage can serve more than this.
        if (size.levels | size.rows | entities) as u64 >= u32::MAX as u64 {
            size.levels = usize::MAX;
        }
        size
    }
}

/// Where one record type's share of the pool lies.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Shelf {
    fingerprint: Long,
    pub lanes: u32,
    /// Of a whole record.
    pub bits: u32,
    first_model: u32,
    end_model: u32,
    /// Its first among the rows of all types.
    pub first_row: u32,
    pub rows: u32,
    pub rows_taken: u32,
    first_level: u32,
    /// The levels from one place to the next.
    plane: u32,
}

impl Shelf {
    /// Where a value starts among the pool's levels.
    #[inline(always)]
    pub(super) const fn offset(&self, row: u32, place: u32) -> usize {
        let within = place.wrapping_mul(self.plane).wrapping_add(row.wrapping_mul(self.lanes));
        self.first_level.wrapping_add(within) as usize
    }
}

parts! {
    /// The slices of a pool.
    struct Pool / PoolMut(size: PoolSize) {
        shelves: [Shelf; size.types],
        models: [Model; size.models],
        /// For each entity and type, the row, while the entity has such a record.
        row_of: [u32; size.entities.saturating_mul(size.types)],
        /// For each type, a stack whose part from `rows_taken` on is free.
        free_rows: [u32; size.rows],
        levels: [u32; size.levels],
    }
}

impl<'a> Pool<'a> {
    /// The index of a record type.
    #[inline]
    pub(super) fn find(&self, layout: Layout<'_>) -> Option<usize> {
        let fingerprint = Long::new(layout.fingerprint());
        self.shelves.iter().position(|shelf| shelf.fingerprint == fingerprint)
    }

    #[inline(always)]
    pub(super) fn models(&self, shelf: &Shelf) -> Option<&'a [Model]> {
        self.models.get(shelf.first_model as usize..shelf.end_model as usize)
    }

    #[inline(always)]
    pub(super) fn row(&self, entity: usize, record: usize) -> Option<u32> {
        self.row_of.get(entity * self.shelves.len() + record).copied()
    }

    /// One value of a record.
    #[inline(always)]
    pub(super) fn value(&self, shelf: &Shelf, row: u32, place: u32) -> Option<&'a [u32]> {
        self.levels.get(shelf.offset(row, place)..)?.get(..shelf.lanes as usize)
    }
}

impl PoolMut<'_> {
    /// Lays out a pool that is all zeros.
    pub(super) fn furnish(&mut self, capacity: &Capacity<'_>, places: usize) {
        let (mut first_model, mut first_row, mut first_level) = (0, 0, 0);
        let layouts = capacity.manifest.layouts().enumerate();
        for (shelf, (index, layout)) in self.shelves.iter_mut().zip(layouts) {
            let (lanes, rows) = (layout.level_count() as u32, capacity.records(index) as u32);
            *shelf = Shelf {
                fingerprint: Long::new(layout.fingerprint()),
                lanes,
                bits: layout.bits(),
                first_model,
                end_model: first_model + lanes.div_ceil(BLOCK as u32),
                first_row,
                rows,
                rows_taken: 0,
                first_level,
                plane: rows * lanes,
            };
            describe(layout, self.models.get_mut(first_model as usize..).unwrap_or_default());
            let free_rows = self.free_rows.iter_mut().skip(first_row as usize);
            free_rows.zip(0..rows).for_each(|(free, row)| *free = row);
            first_model = shelf.end_model;
            first_row += rows;
            first_level += shelf.plane * places as u32;
        }
    }

    /// Gives `entity` a row of that type, unless all are taken.
    pub(super) fn take_row(&mut self, entity: usize, record: usize) -> Option<u32> {
        let row_of = self.row_of.get_mut(entity * self.shelves.len() + record)?;
        let shelf = self.shelves.get_mut(record).filter(|shelf| shelf.rows_taken < shelf.rows)?;
        *row_of = *self.free_rows.get((shelf.first_row + shelf.rows_taken) as usize)?;
        shelf.rows_taken += 1;
        Some(*row_of)
    }

    /// Overwrites one value of a record with the front of `levels`.
    #[inline(always)]
    pub(super) fn put(
        &mut self,
        record: usize,
        row: u32,
        place: u32,
        levels: &[u32],
    ) -> Option<()> {
        let shelf = self.shelves.get(record)?;
        let value = self.levels.get_mut(shelf.offset(row, place)..)?;
        copy_levels(value.get_mut(..shelf.lanes as usize)?, levels);
        Some(())
    }

    /// Takes back the rows that `entity` has for the types in `records`.
    pub(super) fn free_rows(&mut self, entity: usize, records: u32) {
        for record in set_bits(records) {
            self.free_row(entity, record);
        }
    }

    fn free_row(&mut self, entity: usize, record: usize) -> Option<()> {
        let row = self.shared().row(entity, record)?;
        let shelf = self.shelves.get_mut(record)?;
        shelf.rows_taken = shelf.rows_taken.checked_sub(1)?;
        *self.free_rows.get_mut((shelf.first_row + shelf.rows_taken) as usize)? = row;
        Some(())
    }
}

/// The place `back` before `place` in a ring of `places`, for `back` of at most `places`.
#[inline(always)]
pub(super) const fn place_before(place: u32, back: u32, places: u32) -> u32 {
    let place = place.wrapping_sub(back);
    if (place as i32) < 0 { place.wrapping_add(places) } else { place }
}

#[inline(always)]
pub(super) const fn place_after(place: u32, places: u32) -> u32 {
    if place + 1 < places { place + 1 } else { 0 }
}

/// The indices of the bits that are set, from the lowest.
#[inline(always)]
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(
        #[inline(always)]
        move || {
            let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            lowest
        },
    )
}

// A transform is one block. Treating that length apart makes these a vector instruction or two,
// where a call to `memcmp` or `memcpy` would cost more than the rest of a capture.

#[inline(always)]
pub(super) fn same_levels(a: &[u32], b: &[u32]) -> bool {
    match (a.as_array::<BLOCK>(), b.as_array::<BLOCK>()) {
        (Some(a), Some(b)) => a == b,
        _ => a == b,
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn copy_levels(to: &mut [u32], from: &[u32]) {
    match (to.as_mut_array::<BLOCK>(), from.as_array::<BLOCK>()) {
        (Some(to), Some(from)) => *to = *from,
        _ => to.iter_mut().zip(from).for_each(|(to, from)| *to = *from),
    }
}
