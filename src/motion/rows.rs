//! Rings of records beside each node's ring of samples.
//!
//! Most entities lack most types, so a node borrows a *row* of a type's pool only while it has such
//! a record. A row has a cell for each position in the node's ring, and one more as scratch. A
//! node's rows form a linked list, and so do a pool's free ones.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::tracks::RingSize;
use crate::constant::{compare, nth, nth_mut};
use crate::record::{Field, FieldKind, Layout, Manifest, Pose};
use crate::replicate::Capacity;
use crate::storage::{parts, words_for};

/// There is a pool for each record type, by its index, and then this one for poses of any type.
pub(super) const POSE_POOL: usize = Manifest::MAX_TYPES;
const POOLS: usize = POSE_POOL + 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pool {
    fingerprint: [u32; 2],
    rows: u32,
    /// The words of a cell.
    lanes: u32,
    free: RowLink,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    next: RowLink,
    record: u8,
    pool: u8,
    lanes: u16,
    /// Where its first cell starts.
    start: u32,
    /// The words from one of its cells to the next. A pool's rows are interleaved, as the rings are.
    stride: u32,
}

impl Row {
    #[inline]
    fn cell(&self, position: usize) -> Range<usize> {
        let start = (self.start as usize).wrapping_add(position.wrapping_mul(self.stride as usize));
        start..start.wrapping_add(self.lanes.into())
    }
}

/// One more than the index of a row; 0 for none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct RowLink(u32);

impl RowLink {
    #[inline]
    fn index(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

/// The pools to make.
#[derive(Clone, Copy)]
pub(super) struct PoolPlan([Pool; POOLS]);

impl PoolPlan {
    pub(super) const EMPTY: Self =
        Self([Pool { fingerprint: [0; 2], rows: 0, lanes: 0, free: RowLink(0) }; POOLS]);

    /// Rows for each record that `capacity` has room for.
    pub(super) const fn of(capacity: &Capacity<'_>) -> Self {
        let (mut plan, mut index) = (Self::EMPTY, 0);
        while let Some(layout) = capacity.manifest().layout(index) {
            if let Some(pool) = nth_mut(&mut plan.0, index) {
                (pool.fingerprint, pool.lanes) = (halves(layout), layout.level_count() as u32);
            }
            (plan, index) = (plan.with_rows(index, capacity.records(index)), index + 1);
        }
        plan
    }

    #[must_use]
    pub(super) const fn with_rows(mut self, pool: usize, rows: usize) -> Self {
        if let Some(sized) = nth_mut(&mut self.0, pool) {
            sized.rows = if rows > u32::MAX as usize { u32::MAX } else { rows as u32 };
            if pool == POSE_POOL {
                sized.lanes = words_for::<Pose>(1) as u32;
            }
        }
        self
    }

    pub(super) const fn size(&self, shape: RingSize) -> RecordRingsSize {
        let (mut size, mut rest) =
            (RecordRingsSize { shape, rows: 0, cells: 0 }, self.0.as_slice());
        while let [pool, others @ ..] = rest {
            let row = shape.depth.saturating_add(1).saturating_mul(pool.lanes as usize);
            size.rows = size.rows.saturating_add(pool.rows as usize);
            size.cells = size.cells.saturating_add(row.saturating_mul(pool.rows as usize));
            rest = others;
        }
        // Beyond what a row can point to, no storage is to be enough.
        if size.cells > u32::MAX as usize {
            size.cells = usize::MAX;
        }
        size
    }
}

const fn halves(layout: Layout<'_>) -> [u32; 2] {
    [layout.fingerprint() as u32, (layout.fingerprint() >> 32) as u32]
}

/// `from_layout` cannot run in a constant, where storage is sized, so these go by the names that
/// the library gives its own layouts' fields.
pub(super) const fn is_pose(layout: Layout<'_>) -> bool {
    matches!(nth(layout.fields(), 1), Some(Field { name, kind: FieldKind::Rotation(_), .. })
        if compare(name, "slot0").is_eq())
}

pub(super) const fn is_transform(layout: Layout<'_>) -> bool {
    matches!(layout.fields(), [_, .., Field { name, kind: FieldKind::Bits(8), .. }]
        if compare(name, "teleports").is_eq())
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RecordRingsSize {
    pub(super) shape: RingSize,
    rows: usize,
    /// In words.
    cells: usize,
}

parts! {
    pub(super) struct RecordRings / RecordRingsMut(size: RecordRingsSize) {
        pools: [Pool; POOLS],
        /// By node.
        firsts: [RowLink; size.shape.nodes],
        rows: [Row; size.rows],
        cells: [u32; size.cells],
    }
}

impl<'a> RecordRings<'a> {
    /// The index of a record type of the plan's manifest.
    pub(super) fn index_of(&self, layout: Layout<'_>) -> Option<usize> {
        self.pools.iter().position(|pool| pool.lanes != 0 && pool.fingerprint == halves(layout))
    }

    /// A bit for each record type that has rows.
    pub(super) fn kept_types(&self) -> u32 {
        let pools = (0..Manifest::MAX_TYPES).zip(self.pools);
        pools.fold(0, |types, (index, pool)| types | u32::from(pool.rows != 0) << index)
    }

    /// Each row that a node has.
    #[inline(always)]
    pub(super) fn rows_of(&self, node: u32) -> impl Iterator<Item = Row> {
        let mut link = self.firsts.get(node as usize).copied().unwrap_or(RowLink(0));
        core::iter::from_fn(move || {
            self.rows.get(link.index()?).copied().inspect(|row| link = row.next)
        })
    }

    #[inline(always)]
    pub(super) fn row(&self, node: u32, record: usize) -> Option<Row> {
        self.rows_of(node).find(|row| usize::from(row.record) == record)
    }

    #[inline]
    pub(super) fn cell(&self, row: Row, position: usize) -> Option<&'a [u32]> {
        self.cells.get(row.cell(position))
    }

    pub(super) fn pose(&self, row: Row, position: usize) -> Option<&'a Pose> {
        bytemuck::try_cast_slice(self.cell(row, position)?).ok()?.first()
    }
}

impl RecordRingsMut<'_> {
    /// Lays out the pools of the plan that they were sized by, with every row free.
    pub(super) fn lay_out(&mut self, plan: &PoolPlan, depth: usize) {
        let (mut rows, mut start) = ((1..u32::MAX).zip(self.rows.iter_mut()), 0u32);
        for ((index, pool), planned) in (0..u8::MAX).zip(self.pools.iter_mut()).zip(plan.0) {
            *pool = planned;
            let (lanes, stride) = (pool.lanes as u16, pool.rows.wrapping_mul(pool.lanes));
            // The last to be freed is the first to be borrowed, and has the first cells.
            for (nth, (link, row)) in (0..planned.rows).rev().zip(rows.by_ref()) {
                let next = core::mem::replace(&mut pool.free, RowLink(link));
                let start = start.wrapping_add(nth.wrapping_mul(pool.lanes));
                *row = Row { next, record: 0, pool: index, lanes, start, stride };
            }
            start = start.wrapping_add((depth as u32).wrapping_add(1).wrapping_mul(stride));
        }
    }

    /// A node's row for `record`. If it has none it borrows one of `pool`, if there is one left.
    #[inline]
    pub(super) fn borrow(&mut self, node: u32, record: usize, pool: usize) -> Option<Row> {
        if let Some(row) = self.shared().row(node, record) {
            return Some(row);
        }
        let (free, first) =
            (&mut self.pools.get_mut(pool)?.free, self.firsts.get_mut(node as usize)?);
        let (link, row) = (*free, self.rows.get_mut(free.index()?)?);
        (*free, row.next, *first, row.record) = (row.next, *first, link, record as u8);
        Some(*row)
    }

    /// Gives back a node's rows, but for those of the record types in `kept`.
    pub(super) fn give_back(&mut self, node: u32, kept: u32) -> Option<()> {
        let first = self.firsts.get_mut(node as usize)?;
        let mut link = core::mem::replace(first, RowLink(0));
        loop {
            let row = self.rows.get_mut(link.index()?)?;
            let list = match kept.unbounded_shr(row.record.into()) & 1 {
                0 => &mut self.pools.get_mut(usize::from(row.pool))?.free,
                _ => &mut *first,
            };
            (link, row.next, *list) = (row.next, *list, link);
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, row: Row, position: usize, words: &[u32]) -> Option<()> {
        copy_words(words, self.cells.get_mut(row.cell(position))?)
    }

    pub(super) fn store_pose(&mut self, row: Row, position: usize, pose: &Pose) {
        let cell = self.cells.get_mut(row.cell(position));
        if let Some(cell) = cell.and_then(|cell| cell.first_chunk_mut()) {
            *cell = bytemuck::cast::<_, [u32; words_for::<Pose>(1)]>(*pose);
        }
    }
}

/// Copies `from` to the front of `to`. A record is too short for a call of `memcpy` to pay.
#[inline(always)]
pub(super) fn copy_words(from: &[u32], to: &mut [u32]) -> Option<()> {
    let to = to.get_mut(..from.len())?;
    let mut copy = |at: usize| {
        *to.get_mut(at..)?.first_chunk_mut::<4>()? = *from.get(at..)?.first_chunk()?;
        Some(())
    };
    match from.len() {
        // The pieces may overlap.
        len @ 4..=12 => [0, len / 2 - 2, len - 4].into_iter().try_for_each(&mut copy),
        _ => {
            to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
            Some(())
        }
    }
}

/// The index of each set bit, lowest first.
#[inline]
pub(super) fn ones(mut set: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        index
    })
}

/// The set of one record type.
#[inline]
pub(super) fn bit(record: usize) -> u32 {
    1u32.unbounded_shl(record as u32)
}
