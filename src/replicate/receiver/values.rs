//! Showing the game a packet's values: from their plane to the rows of levels.

use core::ops::Range;

use posewire_simd::delta::{CHUNK, Column, Places, Unpack, Words, put_vector, vector, vectors};
use posewire_simd::{Kernel, Lanes};

use super::mirror::{MirrorMut, Times};
use crate::replicate::bit_set::{WORD, lowest, ones, words_of};
use crate::replicate::coding::{Deltas, Group};
use crate::replicate::rows::{RowsMut, chunks};

/// When a packet changes something.
#[derive(Clone, Copy)]
pub(super) struct ChangeTime {
    pub tick: u32,
    /// The newest earlier tick at which all that is held is known to have been current.
    pub complete_at: Option<u32>,
}

impl ChangeTime {
    /// How many ticks ago that was.
    #[inline(always)]
    fn known_age(&self) -> u32 {
        self.complete_at.map_or(u32::MAX, |complete| self.tick.wrapping_sub(complete))
    }

    /// Notes it for one slot of a word.
    pub(super) fn note_one(&self, times: &mut Times, bit: usize) -> Option<()> {
        let age = self.tick.wrapping_sub(*times.tick.get(bit)?).min(self.known_age());
        (*times.held_until.get_mut(bit)?, *times.changed_at.get_mut(bit)?) =
            (self.tick.wrapping_sub(age), self.tick);
        Some(())
    }

    /// The same for some `slots`, whose `record` it changes.
    #[inline(always)]
    fn note<L: Lanes>(&self, times: &mut Times, slots: u32, record: usize) {
        let tick = L::splat_u32(self.tick);
        for first in vectors_with::<L>(slots) {
            let age =
                L::min_u32(tick - vector::<L>(&times.tick, first), L::splat_u32(self.known_age()));
            let untold = vector::<L>(&times.untold, first) | L::splat_u32(1 << (record % 32));
            replace::<L>(&mut times.held_until, first, slots, tick - age);
            replace::<L>(&mut times.changed_at, first, slots, tick);
            replace::<L>(&mut times.untold, first, slots, untold);
        }
    }
}

/// The first slot of each vector of a word that has any of `slots`.
#[inline(always)]
fn vectors_with<L: Lanes>(mut slots: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(
        #[inline(always)]
        move || {
            let first = ones(slots).next()? / L::WIDTH * L::WIDTH;
            slots &= !(lowest(L::WIDTH) << first);
            Some(first)
        },
    )
}

#[inline(always)]
fn replace<L: Lanes>(column: &mut Column, first: usize, slots: u32, value: L::U32) {
    put_vector::<L>(
        column,
        first,
        L::select_u32(L::from_bitmask(slots >> first), value, vector::<L>(column, first)),
    );
}

/// Shows the values of `Mirror::applied` among some slots.
pub(super) struct Show<'a, 'm> {
    pub plane: usize,
    pub change: ChangeTime,
    pub mirror: &'a mut MirrorMut<'m>,
    pub rows: &'a mut RowsMut<'m>,
    pub slots: Range<usize>,
}

impl Kernel for Show<'_, '_> {
    type Output = Option<()>;
    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Option<()> {
        let (mut group, mut updates, mut columns) = (Group::EMPTY, Deltas::EMPTY, [[0; CHUNK]; 4]);
        let (mut slots, mut scratch) = (self.slots.clone(), [Words::<L>::zeros(); 2]);
        loop {
            group.gather::<L>(self.mirror.applied, slots.clone(), CHUNK);
            if group.count == 0 {
                break;
            }
            (slots.start, updates.count, updates.entities) =
                (group.end(), group.count, group.slots);
            group.copy_from::<L>(self.mirror.records, &mut updates.records);
            for record in ones(updates.types::<L>()) {
                let changed = self.unpack::<L>(&updates, record, (&mut columns, &mut scratch))?;
                for share in group.shares() {
                    let changed = share.slots_of::<L>(changed);
                    self.change.note::<L>(
                        self.mirror.times.get_mut(share.word())?,
                        changed,
                        record,
                    );
                    self.mirror.marks.get_mut(share.word())?.news |= changed;
                }
            }
        }
        for word in self.slots.start / WORD..words_of(self.slots.end) {
            let (applied, times) =
                (*self.mirror.applied.get(word)?, self.mirror.times.get_mut(word)?);
            for first in vectors_with::<L>(applied) {
                replace::<L>(&mut times.tick, first, applied, L::splat_u32(self.change.tick));
            }
        }
        Some(())
    }
}

impl Show<'_, '_> {
    /// Unpacks the `record` of the members that have one, and returns those whose levels that changed.
    #[inline(always)]
    fn unpack<L: Lanes>(
        &mut self,
        updates: &Deltas,
        record: usize,
        (columns, scratch): (&mut [Column; 4], &mut [Words<L>; 2]),
    ) -> Option<u32> {
        let (rows, [packed_rows, level_rows, spare_packed, spare_levels]) =
            (&mut *self.rows, columns);
        let (kind, members) = (rows.types.get(record)?, updates.having::<L>(record));
        let count = members.count_ones() as usize;
        updates.rows::<L>(members, rows.shared().rows_of(record), level_rows);
        for first in vectors::<L>(count) {
            let own = vector::<L>(level_rows, first);
            put_vector::<L>(packed_rows, first, kind.packed_starts::<L>(own));
            put_vector::<L>(level_rows, first, kind.level_starts::<L>(own));
        }
        let (plane, mut changed) = ((self.plane * rows.size.stride) as u32, 0);
        for chunk in chunks(kind.segments(rows.segments), count) {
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
            changed |= chunk.records_with(unpack.run(scratch));
        }
        Some(L::deposit_bits(changed, members))
    }
}
