//! Showing the game a packet's values: from their plane to the rows of levels.

use core::ops::Range;

use posewire_simd::delta::{CHUNK, Column, Places, Unpack};
use posewire_simd::{Backend, run_kernel};

use super::mirror::{MirrorMut, Times};
use crate::replicate::bit_set::{deposit, ones};
use crate::replicate::coding::Group;
use crate::replicate::rows::{RowsMut, chunks};

/// The values of one packet.
pub(super) struct Values {
    pub backend: Backend,
    pub plane: usize,
    pub tick: u32,
    /// The newest earlier tick at which all that is held is known to have been current.
    pub complete_at: Option<u32>,
}

impl Times {
    /// Notes that something has changed at `tick`, with `records` among it.
    #[inline(always)]
    pub(super) fn change(&mut self, tick: u32, complete_at: Option<u32>, records: u32) {
        let known = complete_at.map_or(u32::MAX, |complete| tick.wrapping_sub(complete));
        self.held_until = tick.wrapping_sub(tick.wrapping_sub(self.tick).min(known));
        (self.changed_at, self.untold) = (tick, self.untold | records);
    }
}

impl Values {
    /// Shows those of `Mirror::applied` among `slots`.
    #[inline(never)]
    pub(super) fn show(
        &self,
        mirror: &mut MirrorMut<'_>,
        rows: &mut RowsMut<'_>,
        mut slots: Range<usize>,
    ) -> Option<()> {
        let (mut group, mut records, mut columns) = (Group::EMPTY, [0; CHUNK], [[0; CHUNK]; 4]);
        loop {
            group.gather(mirror.applied, slots.clone(), CHUNK);
            if group.count == 0 {
                return Some(());
            }
            slots.start = group.end();
            group.copy_from(mirror.records, &mut records);
            let records = records.get(..group.count)?;
            let (any, all) = records
                .iter()
                .fold((0, u32::MAX), |(any, all), records| (any | records, all & records));
            let mut changed = 0;
            for record in ones(any) {
                let has = |members: u32, records: &u32| members << 1 | records >> record & 1;
                let members = if all >> record & 1 != 0 {
                    group.members()
                } else {
                    records.iter().rev().fold(0, has)
                };
                let members = self.unpack(rows, &group, (record, members), &mut columns)?;
                for member in ones(members) {
                    mirror.times.get_mut(group.slot(member))?.change(
                        self.tick,
                        self.complete_at,
                        1 << record,
                    );
                }
                changed |= members;
            }
            for &slot in group.slots.iter().take(group.count) {
                mirror.times.get_mut(slot as usize)?.tick = self.tick;
            }
            for share in group.shares() {
                mirror.marks.get_mut(share.word)?.news |= share.slots_of(changed);
            }
        }
    }

    /// Unpacks the `record` of some `members`, and returns those whose levels that changed.
    #[inline]
    fn unpack(
        &self,
        rows: &mut RowsMut<'_>,
        group: &Group,
        (record, members): (usize, u32),
        columns: &mut [Column; 4],
    ) -> Option<u32> {
        let (kind, [packed_rows, level_rows, spare_packed, spare_levels]) =
            (*rows.types.get(record)?, columns);
        let row_of = rows.shared().rows_of(record);
        for ((packed, levels), member) in
            packed_rows.iter_mut().zip(&mut *level_rows).zip(ones(members))
        {
            let row = *row_of.get(group.slot(member))?;
            (*packed, *levels) = (kind.packed_at(row), kind.levels_at(row));
        }
        let (plane, mut changed) = ((self.plane * rows.size.stride) as u32, 0);
        for chunk in chunks(kind.segments(rows.segments), members.count_ones() as usize) {
            let (segment, block) = (chunk.segment, &chunk.segment.block);
            let packed = Places {
                start: plane.wrapping_add(segment.first_word),
                offsets: chunk.column(packed_rows, block.word_count, spare_packed),
            };
            let levels = Places {
                start: segment.first_lane,
                offsets: chunk.column(level_rows, block.lane_count, spare_levels),
            };
            let unpack = Unpack {
                block,
                count: chunk.count,
                packed: (rows.planes, packed),
                levels: (&mut *rows.levels, levels),
            };
            changed |= chunk.records_with(run_kernel(self.backend, unpack));
        }
        Some(deposit(changed, members))
    }
}
