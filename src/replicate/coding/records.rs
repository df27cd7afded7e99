//! Picking out of a group the records of one type, and handing them to the kernels.

use posewire_simd::delta::{CHUNK, Codes, Column, Items};

use super::baselines::Baselines;
use crate::replicate::bit_set::{lowest, ones};
use crate::replicate::rows::{Chunk, RecordType};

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

    /// The record types that any member has, and those that all have.
    #[inline]
    pub(super) fn types(&self) -> (u32, u32) {
        let records = self.records.iter().take(self.count);
        records.fold((0, u32::MAX), |(any, all), records| (any | records, all & records))
    }

    /// The members that have a record of that type, where `all` have those types.
    #[inline]
    pub(super) fn having(&self, record: usize, all: u32) -> u32 {
        if all >> record & 1 != 0 {
            return lowest(self.count);
        }
        let records = self.records.iter().take(self.count).rev();
        records.fold(0, |members, records| members << 1 | records >> record & 1)
    }
}

/// Room for coding a group, which is made once for a packet.
pub(in crate::replicate) struct Workspace {
    pub(super) records: Records,
    /// For the rows, planes and stretches of a chunk of repeated blocks.
    pub(super) spare: [Column; 3],
    pub(super) codes: Codes,
}

/// The records of one type in a group.
pub(super) struct Records {
    pub count: usize,
    /// Where each starts within a plane.
    pub rows: Column,
    /// Their baselines, unless they are the group's first members.
    own: Baselines,
    are_first: bool,
}

impl Workspace {
    pub(in crate::replicate) const EMPTY: Self = Self {
        records: Records { count: 0, rows: [0; CHUNK], own: Baselines::EMPTY, are_first: true },
        spare: [[0; CHUNK]; 3],
        codes: Codes::EMPTY,
    };
}

impl Records {
    /// Becomes the records that `members` have of `kind`, whose rows are `rows` by entity.
    #[inline]
    pub(super) fn pick(&mut self, deltas: &Deltas, members: u32, kind: &RecordType, rows: &[u32]) {
        let start = |entity: u32| kind.packed_at(rows.get(entity as usize).copied().unwrap_or(0));
        self.count = members.count_ones() as usize;
        self.are_first = members == lowest(self.count);
        if self.are_first {
            for (row, &entity) in self.rows.iter_mut().zip(&deltas.entities).take(self.count) {
                *row = start(entity);
            }
            return;
        }
        let own = self.own.planes.iter_mut().zip(&mut self.own.stretches);
        for ((row, (planes, stretches)), member) in self.rows.iter_mut().zip(own).zip(ones(members))
        {
            let of = |column: &Column| column.get(member).copied().unwrap_or(0);
            *row = start(of(&deltas.entities));
            (*planes, *stretches) = (of(&deltas.baselines.planes), of(&deltas.baselines.stretches));
        }
    }

    /// One chunk of them, with new values in the plane `target`.
    #[inline(always)]
    pub(super) fn items<'a>(
        &'a self,
        deltas: &'a Deltas,
        chunk: &Chunk<'_>,
        [rows, planes, stretches]: &'a mut [Column; 3],
        (target, stride): (usize, usize),
    ) -> Items<'a> {
        let baselines = if self.are_first { &deltas.baselines } else { &self.own };
        Items {
            count: chunk.count,
            rows: chunk.column(&self.rows, chunk.segment.block.word_count, rows),
            planes: chunk.column(&baselines.planes, 0, planes),
            stretches: chunk.column(&baselines.stretches, 0, stretches),
            block_start: chunk.segment.first_word,
            stride: stride as u32,
            target: target as u32,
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
