//! Putting levels into rows, and noting which have changed.

use posewire_simd::delta::{CHUNK, Column, Pack, Places};
use posewire_simd::{Backend, invariant, run_kernel};

use super::world::{BATCH, EDIT, WorldMut};
use crate::record::Layout;
use crate::replicate::bit_set::ones;
use crate::replicate::error::CaptureError;
use crate::replicate::rows::{RecordType, SPARE_WORDS, chunks};

/// Up to a chunk of records of one type on their way into their rows.
pub(super) struct Store {
    backend: Backend,
    record: usize,
    kind: RecordType,
    /// The row that the next record is likely to have: a game mostly lists its entities in the
    /// order in which it spawned them.
    guess: u32,
    count: usize,
    rows: Column,
    /// Where each starts among the new levels.
    sources: Column,
    /// The first record that could not be stored.
    pub outcome: Result<(), CaptureError>,
}

impl Store {
    pub(super) fn new(world: &WorldMut<'_>, backend: Backend, record: usize) -> Option<Self> {
        let kind = *world.rows.types.get(record)?;
        Some(Self {
            backend,
            record,
            kind,
            guess: 0,
            count: 0,
            rows: [0; CHUNK],
            sources: [0; CHUNK],
            outcome: Ok(()),
        })
    }

    /// Stores the record of each of `ids`. [`SPARE_WORDS`] follow the last in `levels`.
    #[inline(never)]
    pub(super) fn capture(&mut self, world: &mut WorldMut<'_>, ids: &[u32], levels: &[u32]) {
        for (ids, levels) in ids.chunks(CHUNK).zip(
            (0..)
                .step_by(CHUNK * self.kind.lanes.max(1) as usize)
                .filter_map(|start| levels.get(start..)),
        ) {
            self.find_rows(world, ids);
            invariant!(self.store(world, levels));
        }
    }

    /// Stores one record, whoever owns it.
    pub(super) fn overwrite(
        mut self,
        world: &mut WorldMut<'_>,
        row: u32,
        levels: &[u32],
    ) -> Option<()> {
        let mut padded = [0; Layout::MAX_LEVELS + SPARE_WORDS];
        padded.iter_mut().zip(levels).for_each(|(to, from)| *to = *from);
        (self.count, self.rows[0], self.sources[0]) = (1, row, 0);
        self.store(world, &padded)
    }

    #[inline]
    fn find_rows(&mut self, world: &mut WorldMut<'_>, ids: &[u32]) {
        let RecordType { first_row, rows, lanes, .. } = self.kind;
        let own_rows = first_row as usize..(first_row + rows) as usize;
        let guessed = |world: &WorldMut<'_>, guess: u32, ids: &[u32]| {
            let known = world
                .roster
                .row_ids
                .get(own_rows.clone())
                .and_then(|known| known.get(guess as usize..)?.get(..ids.len()));
            known.is_some_and(|known| {
                known
                    .iter()
                    .zip(ids)
                    .fold(true, |all, (&known, &id)| all & (known == id) & (id != 0))
            })
        };
        if guessed(world, self.guess, ids) {
            for ((row, source), nth) in
                self.rows.iter_mut().zip(&mut self.sources).zip(0..ids.len() as u32)
            {
                (*row, *source) = (self.guess + nth, nth * lanes);
            }
            (self.count, self.guess) = (ids.len(), self.guess + ids.len() as u32);
            return;
        }
        self.count = 0;
        for (&id, nth) in ids.iter().zip(0..) {
            let found = if guessed(world, self.guess, &[id]) {
                Ok(Some(self.guess))
            } else {
                self.look_up(world, id)
            };
            self.outcome = self.outcome.and(found.map(|_| ()));
            if let (Ok(Some(found)), Some(row), Some(source)) =
                (found, self.rows.get_mut(self.count), self.sources.get_mut(self.count))
            {
                (*row, *source) = (found, nth * lanes);
                (self.count, self.guess) = (self.count + 1, found + 1);
            }
        }
    }

    /// The row of the entity's record, unless its values come from its owner.
    #[inline(never)]
    fn look_up(&self, world: &mut WorldMut<'_>, id: u32) -> Result<Option<u32>, CaptureError> {
        let index = world.find_or_spawn(id)?;
        let row = world
            .find_or_add(index, self.record)
            .ok_or(CaptureError::RecordsFull { id, record: self.record as u8 })?;
        let is_own = world
            .roster
            .entities
            .get(index)
            .is_some_and(|entity| entity.adopted.wrapping_shr(self.record as u32) & 1 == 0);
        invariant!(world.set_row_id(index, self.record, if is_own { id } else { 0 }));
        Ok(is_own.then_some(row))
    }

    fn store(&self, world: &mut WorldMut<'_>, levels: &[u32]) -> Option<()> {
        let (kind, plane) = (&self.kind, (world.ring.place(0) * world.rows.size.stride) as u32);
        let [mut packed_rows, mut level_rows, spare @ ..] = [[0; CHUNK]; 5];
        for ((packed, levels), &row) in
            packed_rows.iter_mut().zip(&mut level_rows).zip(&self.rows).take(self.count)
        {
            (*packed, *levels) = (kind.packed_at(row), kind.levels_at(row));
        }
        let ([mut spare_sources, mut spare_packed, mut spare_levels], mut changed, mut teleported) =
            (spare, 0, 0);
        for chunk in chunks(kind.segments(world.rows.segments), self.count) {
            let (segment, block) = (chunk.segment, &chunk.segment.block);
            let of_levels = |offsets| Places { start: segment.first_lane, offsets };
            let packed = chunk.column(&packed_rows, block.word_count, &mut spare_packed);
            let pack = Pack {
                block,
                count: chunk.count,
                source: (
                    levels,
                    of_levels(chunk.column(&self.sources, block.lane_count, &mut spare_sources)),
                ),
                packed: (
                    &mut *world.rows.planes,
                    Places { start: plane.wrapping_add(segment.first_word), offsets: packed },
                ),
                levels: (
                    &mut *world.rows.levels,
                    of_levels(chunk.column(&level_rows, block.lane_count, &mut spare_levels)),
                ),
            };
            let changes = run_kernel(self.backend, pack);
            changed |= chunk.records_with(changes.any);
            teleported |= chunk.records_with(changes.teleports);
        }

        let roster = &mut world.roster;
        for nth in ones(changed) {
            let row = kind.first_row.wrapping_add(*self.rows.get(nth)?) as usize;
            let state = roster.row_states.get_mut(row)?;
            let revision = roster.revisions.get_mut(state.entity as usize)?;
            *revision = revision.wrapping_add(1);
            state.changed = *revision;
            *roster.batch_changes.get_mut(row / BATCH)? = world.totals.ticks;
        }
        // A teleport does not wait for an interval, so Senders must look closely.
        for nth in ones(teleported) {
            let state = roster
                .row_states
                .get_mut(kind.first_row.wrapping_add(*self.rows.get(nth)?) as usize)?;
            let revision = roster.revisions.get_mut(state.entity as usize)?;
            *revision = revision.wrapping_add(EDIT);
            state.teleported = *revision;
        }
        Some(())
    }
}
