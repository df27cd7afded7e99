//! What goes into the lanes of a vector: the same block of many entities, or the equal blocks of one.

use posewire_simd::delta::Column;

use super::segment::Segment;
use crate::replicate::bit_set::lowest;

/// The blocks that one call of a kernel takes.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct BlockChunk<'a> {
    pub segment: &'a Segment,
    /// How many there are.
    pub count: usize,
    /// The one record that they are all of, if the segment repeats.
    only: Option<usize>,
}

/// The chunks of `records` records of one type, in the order in which they are coded.
#[inline(always)]
pub(in crate::replicate) fn chunks(
    segments: &[Segment],
    records: usize,
) -> impl Iterator<Item = BlockChunk<'_>> {
    let (mut rest, mut record) = (segments, 0);
    core::iter::from_fn(move || {
        let (segment, later) = rest.split_first().filter(|_| records != 0)?;
        let only = (segment.repeats > 1).then_some(record);
        record += 1;
        if only.is_none() || record == records {
            (rest, record) = (later, 0);
        }
        Some(BlockChunk {
            segment,
            count: if only.is_some() { segment.repeats as usize } else { records },
            only,
        })
    })
}

impl BlockChunk<'_> {
    /// A value for each block, from one for each record that rises by `step` with each repeat.
    #[inline(always)]
    pub(in crate::replicate) fn column<'c>(
        &self,
        by_record: &'c Column,
        step: u32,
        spare: &'c mut Column,
    ) -> &'c Column {
        let Some(&first) = self.only.and_then(|record| by_record.get(record)) else {
            return by_record;
        };
        let mut value = first;
        for entry in spare.iter_mut().take(self.count) {
            (*entry, value) = (value, value.wrapping_add(step));
        }
        spare
    }

    /// The records that have any of `blocks`.
    #[inline(always)]
    pub(in crate::replicate) fn records_with(&self, blocks: u32) -> u32 {
        self.only.map_or(blocks, |record| u32::from(blocks != 0).wrapping_shl(record as u32))
    }

    /// The blocks of `records`.
    #[inline(always)]
    pub(in crate::replicate) fn blocks_of(&self, records: u32) -> u32 {
        self.only.map_or(records, |record| {
            lowest(self.count) * (records.wrapping_shr(record as u32) & 1)
        })
    }

    /// The record that a block is of, and the block's first lane there.
    pub(in crate::replicate) fn origin(&self, block: usize) -> (usize, usize) {
        let (record, repeat) = self.only.map_or((block, 0), |record| (record, block));
        (record, self.segment.first_lane as usize + repeat * self.segment.block.lane_count as usize)
    }
}
