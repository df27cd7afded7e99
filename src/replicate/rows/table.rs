//! The storage of rows, and which entity has which.

use bytemuck::{Pod, Zeroable};
use posewire_simd::{Lanes, invariant};

use super::segment::{RowSize, Segment};
use crate::constant::nth;
use crate::record::{Layout, Manifest};
use crate::replicate::bit_set::ones;
use crate::storage::{UnalignedU64, parts};

/// Kernels load four words at a time, and need somewhere to store the lanes that hold no row. So
/// this many follow the last row of a slice.
pub(in crate::replicate) const SPARE_WORDS: usize = 4;
/// Planes that lie a multiple of 4 KiB apart would fight for the same few lines of a cache.
const PAGE_WORDS: usize = 1024;
const LINE_WORDS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct RowsSize {
    pub entities: usize,
    pub types: usize,
    /// Of all types together.
    pub rows: usize,
    pub planes: usize,
    /// The words from one plane to the next.
    pub stride: usize,
    segments: usize,
    levels: usize,
}

impl RowsSize {
    /// `rows` are by the type's index.
    pub(in crate::replicate) const fn new(
        manifest: &Manifest<'_>,
        entities: usize,
        rows: &[usize],
        planes: usize,
    ) -> Self {
        let types = manifest.type_count();
        let mut size =
            Self { entities, types, rows: 0, planes, stride: 0, segments: 0, levels: SPARE_WORDS };
        let mut index = 0;
        while let (Some(layout), Some(&rows)) = (manifest.layout(index), nth(rows, index)) {
            let row = RowSize::of(layout);
            size.rows = size.rows.saturating_add(rows);
            size.segments = size.segments.saturating_add(row.segments);
            size.stride = size.stride.saturating_add(rows.saturating_mul(row.words));
            size.levels = size.levels.saturating_add(rows.saturating_mul(layout.level_count()));
            index += 1;
        }
        if size.stride > LINE_WORDS
            && size.stride.wrapping_add(LINE_WORDS) % PAGE_WORDS < 2 * LINE_WORDS
        {
            size.stride = size.stride.saturating_add(2 * LINE_WORDS);
        }
        // Offsets are kept in words, so no storage can serve more than this.
        if (size.levels | size.packed_words() | entities.saturating_mul(types + 1)) as u64
            >= u32::MAX as u64
        {
            size.levels = usize::MAX;
        }
        size
    }

    const fn packed_words(&self) -> usize {
        self.stride.saturating_mul(self.planes).saturating_add(SPARE_WORDS)
    }
}

/// Where one record type's rows lie.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct RecordType {
    fingerprint: UnalignedU64,
    pub lanes: u32,
    /// Of a packed row.
    pub words: u32,
    /// Of a whole record.
    pub bits: u32,
    first_segment: u32,
    end_segment: u32,
    /// Its first among the rows of all types.
    pub first_row: u32,
    pub rows: u32,
    pub rows_taken: u32,
    /// No row from here on has ever been taken.
    pub rows_used: u32,
    first_level: u32,
    first_word: u32,
}

impl RecordType {
    /// Where a row starts within a plane.
    #[inline(always)]
    pub(in crate::replicate) const fn packed_at(&self, row: u32) -> u32 {
        self.first_word.wrapping_add(row.wrapping_mul(self.words))
    }

    /// The same for a vector of rows.
    #[inline(always)]
    pub(in crate::replicate) fn packed_starts<L: Lanes>(&self, rows: L::U32) -> L::U32 {
        L::splat_u32(self.first_word) + L::mul_u32(rows, L::splat_u32(self.words))
    }

    /// Where a vector of rows start among the levels.
    #[inline(always)]
    pub(in crate::replicate) fn level_starts<L: Lanes>(&self, rows: L::U32) -> L::U32 {
        L::splat_u32(self.first_level) + L::mul_u32(rows, L::splat_u32(self.lanes))
    }

    /// Where a row starts among the levels.
    #[inline(always)]
    pub(in crate::replicate) const fn levels_at(&self, row: u32) -> u32 {
        self.first_level.wrapping_add(row.wrapping_mul(self.lanes))
    }

    #[inline(always)]
    pub(in crate::replicate) fn segments<'a>(&self, all: &'a [Segment]) -> &'a [Segment] {
        invariant!(all.get(self.first_segment as usize..self.end_segment as usize)).unwrap_or(&[])
    }
}

parts! {
    /// All rows.
    pub(in crate::replicate) struct Rows / RowsMut(size: RowsSize) {
        pub types: [RecordType; size.types],
        /// For each type and then each entity, the row that it has or had last.
        pub row_of: [u32; size.entities.saturating_mul(size.types)],
        /// The present values.
        pub levels: [u32; size.levels],
        pub segments: [Segment; size.segments],
        /// For each type, a stack whose part from `rows_taken` on is free.
        pub free_rows: [u32; size.rows],
        pub planes: [u32; size.packed_words()],
    }
}

impl<'a> Rows<'a> {
    /// The index of a record type.
    #[inline]
    pub(in crate::replicate) fn find(&self, layout: Layout<'_>) -> Option<usize> {
        let fingerprint = UnalignedU64(layout.fingerprint());
        self.types.iter().position(|kind| kind.fingerprint == fingerprint)
    }

    /// The rows of one type, by entity.
    #[inline(always)]
    pub(in crate::replicate) fn rows_of(&self, record: usize) -> &'a [u32] {
        invariant!(self.row_of.get(record * self.size.entities..)).unwrap_or(&[])
    }

    #[inline(always)]
    pub(in crate::replicate) fn row(&self, entity: usize, record: usize) -> Option<u32> {
        self.row_of.get(record * self.size.entities + entity).copied()
    }

    /// The present value of a record that the entity has.
    #[inline(always)]
    pub(in crate::replicate) fn levels(&self, entity: usize, record: usize) -> Option<&'a [u32]> {
        let kind = self.types.get(record)?;
        self.levels
            .get(kind.levels_at(self.row(entity, record)?) as usize..)?
            .get(..kind.lanes as usize)
    }

    /// Where a record that the entity has lies in `plane`.
    #[inline]
    pub(in crate::replicate) fn packed_range(
        &self,
        entity: usize,
        record: usize,
        plane: usize,
    ) -> Option<core::ops::Range<usize>> {
        let kind = self.types.get(record)?;
        let start = (plane * self.size.stride)
            .checked_add(kind.packed_at(self.row(entity, record)?) as usize)?;
        Some(start..start.checked_add(kind.words as usize)?)
    }
}

impl RowsMut<'_> {
    /// Lays out rows that are all zeros.
    pub(in crate::replicate) fn lay_out(&mut self, manifest: &Manifest<'_>, rows: &[usize]) {
        let mut next = RecordType::zeroed();
        for ((kind, layout), &rows) in self.types.iter_mut().zip(manifest.layouts()).zip(rows) {
            let (size, rows) = (RowSize::of(layout), rows as u32);
            *kind = RecordType {
                fingerprint: UnalignedU64(layout.fingerprint()),
                lanes: layout.level_count() as u32,
                words: size.words as u32,
                bits: layout.bits(),
                end_segment: next.first_segment + size.segments as u32,
                rows,
                ..next
            };
            Segment::describe(
                layout,
                invariant!(self.segments.get_mut(next.first_segment as usize..)).unwrap_or(&mut []),
            );
            let free_rows = self.free_rows.iter_mut().skip(next.first_row as usize);
            free_rows.zip(0..rows).for_each(|(free, row)| *free = row);
            next.first_segment = kind.end_segment;
            next.first_row += rows;
            (next.first_level, next.first_word) = (kind.levels_at(rows), kind.packed_at(rows));
        }
    }

    /// Gives `entity` a row of that type, unless all are taken.
    pub(in crate::replicate) fn take_row(&mut self, entity: usize, record: usize) -> Option<u32> {
        let row_of = self.row_of.get_mut(record * self.size.entities + entity)?;
        let kind = self.types.get_mut(record).filter(|kind| kind.rows_taken < kind.rows)?;
        *row_of = *self.free_rows.get((kind.first_row + kind.rows_taken) as usize)?;
        kind.rows_taken += 1;
        kind.rows_used = kind.rows_used.max(kind.rows_taken);
        Some(*row_of)
    }

    /// Takes back the rows that `entity` has for the types in `records`.
    pub(in crate::replicate) fn free_rows(&mut self, entity: usize, records: u32) {
        for record in ones(records) {
            invariant!(self.free_row(entity, record));
        }
    }

    /// Copies `words` words from one place in the planes to another, which does not overlap it.
    #[inline]
    pub(in crate::replicate) fn copy(
        &mut self,
        from: usize,
        to: usize,
        words: usize,
    ) -> Option<()> {
        let (front, back) = self.planes.split_at_mut_checked(from.max(to))?;
        let (front, back) =
            (front.get_mut(from.min(to)..)?.get_mut(..words)?, back.get_mut(..words)?);
        let (source, target) = if from < to { (front, back) } else { (back, front) };
        target.iter_mut().zip(source).for_each(|(to, from)| *to = *from);
        Some(())
    }

    fn free_row(&mut self, entity: usize, record: usize) -> Option<()> {
        let row = self.shared().row(entity, record)?;
        let kind = self.types.get_mut(record)?;
        kind.rows_taken = kind.rows_taken.checked_sub(1)?;
        *self.free_rows.get_mut((kind.first_row + kind.rows_taken) as usize)? = row;
        Some(())
    }
}
