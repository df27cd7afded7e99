//! Putting levels into rows, and noting which have changed.

use posewire_simd::delta::{CHUNK, Column, Pack, Places, Words, put_vector, vector, vectors};
use posewire_simd::{Backend, Kernel, Lanes, invariant, run_kernel};

use super::world::{BATCH, EDIT, WorldMut};
use crate::record::Layout;
use crate::replicate::bit_set::{ones, runs};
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
    /// Both rise by one from each record to the next.
    are_in_order: bool,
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
            are_in_order: false,
            outcome: Ok(()),
        })
    }

    /// Stores the record of each of `ids`. [`SPARE_WORDS`] follow the last in `levels`.
    pub(super) fn capture(&mut self, world: &mut WorldMut<'_>, ids: &[u32], levels: &[u32]) {
        invariant!(run_kernel(
            self.backend,
            Storing { store: self, world, ids: Some(ids), levels }
        ));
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
        run_kernel(self.backend, Storing { store: &mut self, world, ids: None, levels: &padded })
    }

    /// Whether `ids` have the rows from the guess on.
    #[inline(always)]
    fn is_guessed(&self, world: &WorldMut<'_>, ids: &[u32]) -> bool {
        let start = (self.kind.first_row + self.guess) as usize;
        let known = world
            .directory
            .row_ids
            .get(start..start + ids.len())
            .filter(|_| self.guess as usize + ids.len() <= self.kind.rows as usize);
        let compare = |(any, least): (u32, u32), (&known, &id): (&u32, &u32)| {
            (any | (known ^ id), least.min(id))
        };
        known.is_some_and(|known| {
            matches!(known.iter().zip(ids).fold((0, u32::MAX), compare), (0, 1..))
        })
    }

    /// Finds the rows of `ids`. Returns whether any of them may be about to change.
    #[inline(always)]
    fn find_rows<L: Lanes>(
        &mut self,
        world: &mut WorldMut<'_>,
        ids: &[u32],
        levels: &[u32],
    ) -> Option<bool> {
        let (first_row, lanes) = (self.guess, self.kind.lanes);
        self.are_in_order = self.is_guessed(world, ids);
        if !self.are_in_order {
            self.find_each_row(world, ids);
            return Some(true);
        }
        (self.count, self.guess) = (ids.len(), first_row + ids.len() as u32);
        let held = world
            .rows
            .levels
            .get(self.kind.levels_at(first_row) as usize..)?
            .get(..ids.len() * lanes as usize)?;
        // Where much moves, the first level mostly tells.
        if held.first() == levels.first()
            && held.iter().zip(levels).fold(0, |any, (held, new)| any | (held ^ new)) == 0
        {
            return Some(false);
        }
        for first in vectors::<L>(ids.len()) {
            let nth = L::splat_u32(first as u32) + L::indices();
            put_vector::<L>(&mut self.rows, first, nth + L::splat_u32(first_row));
            put_vector::<L>(&mut self.sources, first, L::mul_u32(nth, L::splat_u32(lanes)));
        }
        Some(true)
    }

    #[inline(never)]
    fn find_each_row(&mut self, world: &mut WorldMut<'_>, ids: &[u32]) {
        self.count = 0;
        for (&id, nth) in ids.iter().zip(0..) {
            let found = if self.is_guessed(world, &[id]) {
                Ok(Some(self.guess))
            } else {
                self.look_up(world, id)
            };
            self.outcome = self.outcome.and(found.map(|_| ()));
            if let (Ok(Some(found)), Some(row), Some(source)) =
                (found, self.rows.get_mut(self.count), self.sources.get_mut(self.count))
            {
                (*row, *source) = (found, nth * self.kind.lanes);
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
            .directory
            .entities
            .get(index)
            .is_some_and(|entity| entity.adopted.wrapping_shr(self.record as u32) & 1 == 0);
        invariant!(world.set_row_id(index, self.record, if is_own { id } else { 0 }));
        Ok(is_own.then_some(row))
    }

    #[inline(always)]
    fn store<L: Lanes>(&self, world: &mut WorldMut<'_>, levels: &[u32]) -> Option<()> {
        let (kind, plane) = (&self.kind, (world.ring.place(0) * world.rows.size.stride) as u32);
        let [mut starts, mut spare_sources, mut spare_starts] = [[0; CHUNK]; 3];
        for first in vectors::<L>(self.count) {
            put_vector::<L>(
                &mut starts,
                first,
                kind.packed_starts::<L>(vector::<L>(&self.rows, first)),
            );
        }
        let (mut changed, mut teleported, mut scratch) = (0, 0, Words::<L>::zeros());
        for chunk in chunks(kind.segments(world.rows.segments), self.count) {
            let (segment, block) = (chunk.segment, &chunk.segment.block);
            let sources = Places {
                start: segment.first_lane,
                offsets: chunk.column(&self.sources, block.lane_count, &mut spare_sources),
            };
            let packed = Places {
                start: plane.wrapping_add(segment.first_word),
                offsets: chunk.column(&starts, block.word_count, &mut spare_starts),
            };
            let changes = Pack {
                block,
                count: chunk.count,
                levels: (levels, sources),
                packed: (&mut *world.rows.planes, packed),
            }
            .run(&mut scratch);
            changed |= chunk.records_with(changes.any);
            teleported |= chunk.records_with(changes.teleports);
        }

        let together = if self.are_in_order { self.count } else { 1 };
        for (&row, &source) in
            self.rows.iter().zip(&self.sources).take(self.count.div_ceil(together.max(1)))
        {
            let held = world
                .rows
                .levels
                .get_mut(kind.levels_at(row) as usize..)?
                .get_mut(..together * kind.lanes as usize)?;
            held.iter_mut()
                .zip(levels.get(source as usize..)?)
                .for_each(|(held, new)| *held = *new);
        }
        for run in runs(changed) {
            let together = if self.are_in_order { run.len() } else { 1 };
            for &row in self.rows.get(run)?.iter().step_by(together.max(1)) {
                world.revise(kind.first_row.wrapping_add(row) as usize, together)?;
            }
        }
        // A teleport does not wait for an interval, so Senders must look closely.
        for nth in ones(teleported) {
            let state = world
                .directory
                .row_states
                .get_mut(kind.first_row.wrapping_add(*self.rows.get(nth)?) as usize)?;
            let revision = world.directory.revisions.get_mut(state.entity as usize)?;
            *revision = revision.wrapping_add(EDIT);
            state.teleported = *revision;
        }
        Some(())
    }
}

impl WorldMut<'_> {
    /// Notes that `count` rows from `first` on have changed, which are at most a batch.
    #[inline(always)]
    fn revise(&mut self, first: usize, count: usize) -> Option<()> {
        let revisions = &mut *self.directory.revisions;
        for state in self.directory.row_states.get_mut(first..)?.get_mut(..count)? {
            let revision = revisions.get_mut(state.entity as usize)?;
            *revision = revision.wrapping_add(1);
            state.changed = *revision;
        }
        for row in [first, (first + count).wrapping_sub(1)] {
            *self.directory.batch_changes.get_mut(row / BATCH)? = self.totals.ticks;
        }
        Some(())
    }
}

/// Storing is a kernel, so that rows are compared and copied in the backend's vectors.
struct Storing<'a, 'w> {
    store: &'a mut Store,
    world: &'a mut WorldMut<'w>,
    /// `None` if the store has its row already.
    ids: Option<&'a [u32]>,
    levels: &'a [u32],
}

impl Kernel for Storing<'_, '_> {
    type Output = Option<()>;
    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<()> {
        let Self { store, world, ids, mut levels } = self;
        for chunk in ids.unwrap_or(&[0]).chunks(CHUNK) {
            if ids.is_none() || store.find_rows::<L>(world, chunk, levels)? {
                store.store::<L>(world, levels)?;
            }
            levels = levels.get(chunk.len() * store.kind.lanes as usize..)?;
        }
        Some(())
    }
}
