//! Picking out of a group the records of one type, and handing them to the kernels.

use posewire_simd::Lanes;
use posewire_simd::delta::{
    CHUNK, Codes, Column, Items, Predictor, is_nonzero, look_up, put_vector, vector, vectors,
};

use super::baselines::Baselines;
use crate::replicate::bit_set::{lowest, ones};
use crate::replicate::rows::{BlockChunk, RecordType};

/// The members of a group that go as deltas.
pub(in crate::replicate) struct Deltas {
    /// How many members the group has.
    pub count: usize,
    /// By member: its record types, or none if it is no delta.
    pub records: Column,
    /// By member: its entity's index among the rows.
    pub entities: Column,
    pub baselines: Baselines,
}

impl Deltas {
    pub(in crate::replicate) const EMPTY: Self =
        Self { count: 0, records: [0; CHUNK], entities: [0; CHUNK], baselines: Baselines::EMPTY };

    /// The record types that any member has.
    #[inline(always)]
    pub(in crate::replicate) fn types<L: Lanes>(&self) -> u32 {
        let mut any = L::splat_u32(0);
        for first in vectors::<L>(self.count) {
            any = any
                | (vector::<L>(&self.records, first)
                    & L::mask_to_u32(L::from_bitmask(lowest(self.count) >> first)));
        }
        L::any_bits(any)
    }

    /// The members that have a record of that type.
    #[inline(always)]
    pub(in crate::replicate) fn having<L: Lanes>(&self, record: usize) -> u32 {
        let mut members = 0;
        for first in vectors::<L>(self.count) {
            members |= is_nonzero::<L>(
                vector::<L>(&self.records, first) & L::splat_u32(1 << (record % 32)),
            ) << first;
        }
        members & lowest(self.count)
    }

    /// Fills `rows` with the rows that `members` have, which are `by_entity`.
    #[inline(always)]
    pub(in crate::replicate) fn rows<L: Lanes>(
        &self,
        members: u32,
        by_entity: &[u32],
        rows: &mut Column,
    ) {
        let count = members.count_ones() as usize;
        if members == lowest(count) {
            return look_up::<L>(by_entity, &self.entities, count, rows);
        }
        select(&self.entities, members, rows);
        for first in vectors::<L>(count) {
            put_vector::<L>(rows, first, L::look_up(by_entity, vector::<L>(rows, first)));
        }
    }
}

/// Puts the entries of some `members` side by side.
#[inline(never)]
fn select(by_member: &Column, members: u32, selected: &mut Column) {
    for (entry, member) in selected.iter_mut().zip(ones(members)) {
        *entry = by_member.get(member).copied().unwrap_or(0);
    }
}

/// Room for coding a group, which is made once for a packet.
pub(in crate::replicate) struct Workspace {
    pub(super) records: GroupRecords,
    /// For the rows, planes and stretches of a chunk of repeated blocks.
    pub(super) spare: [Column; 3],
    pub(super) codes: Codes,
}

/// The records of one type in a group.
pub(super) struct GroupRecords {
    pub count: usize,
    /// Where each starts within a plane.
    pub rows: Column,
    /// Their baselines, if they are not the group's first members.
    own: Baselines,
    are_scattered: bool,
}

impl Workspace {
    pub(in crate::replicate) const EMPTY: Self = Self {
        records: GroupRecords {
            count: 0,
            rows: [0; CHUNK],
            own: Baselines::EMPTY,
            are_scattered: false,
        },
        spare: [[0; CHUNK]; 3],
        codes: Codes::EMPTY,
    };
}

impl GroupRecords {
    /// Becomes the records that `members` have of `kind`, whose rows are `by_entity`.
    #[inline(always)]
    pub(super) fn pick<L: Lanes>(
        &mut self,
        deltas: &Deltas,
        members: u32,
        kind: &RecordType,
        by_entity: &[u32],
    ) {
        self.count = members.count_ones() as usize;
        self.are_scattered = members != lowest(self.count);
        deltas.rows::<L>(members, by_entity, &mut self.rows);
        for first in vectors::<L>(self.count) {
            let starts = kind.packed_starts::<L>(vector::<L>(&self.rows, first));
            put_vector::<L>(&mut self.rows, first, starts);
        }
        if self.are_scattered {
            select(&deltas.baselines.planes, members, &mut self.own.planes);
            select(&deltas.baselines.stretches, members, &mut self.own.stretches);
        }
    }

    /// One chunk of them, with new values in the plane `target`.
    #[inline(always)]
    pub(super) fn items<'a>(
        &'a self,
        deltas: &'a Deltas,
        chunk: &BlockChunk<'_>,
        [rows, planes, stretches]: &'a mut [Column; 3],
        (target, stride, predictor): (usize, usize, &'a Predictor),
    ) -> Items<'a> {
        let baselines = if self.are_scattered { &self.own } else { &deltas.baselines };
        Items {
            count: chunk.count,
            rows: chunk.column(&self.rows, chunk.segment.block.word_count, rows),
            planes: chunk.column(&baselines.planes, 0, planes),
            stretches: chunk.column(&baselines.stretches, 0, stretches),
            block_start: chunk.segment.first_word,
            stride: stride as u32,
            target: target as u32,
            predictor,
        }
    }
}

/// Where the new value of one of `items` starts among all planes.
#[inline]
pub(super) fn target_of(items: &Items<'_>, item: usize) -> usize {
    let row = items.rows.get(item).copied().unwrap_or(0);
    items.target.wrapping_mul(items.stride).wrapping_add(row).wrapping_add(items.block_start)
        as usize
}
