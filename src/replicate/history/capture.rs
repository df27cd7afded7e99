//! Taking the game's values in, a chunk at a time.

use posewire_simd::residual::BLOCK;
use posewire_simd::{Kernel, Lanes, run_kernel};

use super::History;
use super::world::{Rack, WorldMut};
use crate::quantize::{DeadBand, Tally};
use crate::record::{CHUNK_LEVELS, Layout, Quantize, records_per_chunk};
use crate::replicate::FAST_PATHS;
use crate::replicate::error::CaptureError;
use crate::replicate::pool::copy_levels;
use crate::storage::Storage;

impl<S: Storage> History<S> {
    /// Quantizes record `i` of `values` as that of the entity `ids[i]`, and returns what was
    /// clamped or not finite.
    ///
    /// It is quickest if the ids come in much the same order each tick. A record whose values
    /// come from a client that [owns](Self::grant) it is left as it is.
    #[cfg_attr(target_os = "none", inline(always))]
    pub fn capture<V: ?Sized>(
        &mut self,
        layout: &impl Quantize<V>,
        ids: &[u32],
        values: &V,
    ) -> Result<Tally, CaptureError> {
        let count = layout.count(values);
        self.capture_chunks(
            layout.layout(),
            ids,
            count,
            #[inline(always)]
            |chunk, levels| layout.quantize(values, chunk.first, levels),
        )
    }

    /// As [`capture`](Self::capture), but a value within `dead_band` of its last level keeps that
    /// level, so that noise on a thing at rest costs no bytes.
    pub fn capture_steady<V: ?Sized>(
        &mut self,
        layout: &impl Quantize<V>,
        ids: &[u32],
        values: &V,
        dead_band: DeadBand,
    ) -> Result<Tally, CaptureError> {
        let count = layout.count(values);
        let mut previous = [0; CHUNK_LEVELS];
        self.capture_chunks(layout.layout(), ids, count, |chunk, levels| {
            chunk.recall(&mut previous);
            layout.quantize_steady(values, chunk.first, &previous, dead_band, levels)
        })
    }

    /// `quantize` is not `dyn`, which would hide a constant layout from the optimiser and so link
    /// every copy of its kernel.
    #[cfg_attr(target_os = "none", inline(always))]
    fn capture_chunks(
        &mut self,
        layout: Layout<'_>,
        ids: &[u32],
        values: usize,
        mut quantize: impl FnMut(&Chunk<'_, '_>, &mut [u32]) -> Tally,
    ) -> Result<Tally, CaptureError> {
        let backend = self.backend;
        let mut world = self.world_mut()?;
        let record = world.pool.shared().find(layout).ok_or(CaptureError::UnknownType)?;
        if ids.len() != values {
            return Err(CaptureError::LengthMismatch { ids: ids.len(), values });
        }

        let lanes = layout.level_count().max(1);
        let mut levels = [0; CHUNK_LEVELS];
        let (mut tally, mut outcome, mut first, mut guess) = (Tally::CLEAN, Ok(()), 0, 0);
        for ids in ids.chunks(records_per_chunk(lanes)) {
            let levels = levels.get_mut(..ids.len() * lanes).unwrap_or_default();
            let chunk = Chunk { world: &mut world, record, lanes, first, ids };
            tally += quantize(&chunk, levels);
            let stored;
            (guess, stored) = run_kernel(backend, Store { chunk, levels, guess });
            if outcome.is_ok() {
                outcome = stored;
            }
            first += ids.len();
        }
        self.counters.clamped += u64::from(tally.clamped);
        self.counters.non_finite += u64::from(tally.non_finite);
        self.counters.zero_rotations += u64::from(tally.zero_rotations);
        outcome.map(|()| tally)
    }
}

/// Some of the records of one capture.
struct Chunk<'a, 'w> {
    world: &'a mut WorldMut<'w>,
    record: usize,
    lanes: usize,
    /// Where it starts among the game's values.
    first: usize,
    ids: &'a [u32],
}

impl Chunk<'_, '_> {
    /// Fills `previous` with the levels that the records have now, or impossible ones if none.
    fn recall(&self, previous: &mut [u32]) {
        let world = self.world.shared();
        for (&id, to) in self.ids.iter().zip(previous.chunks_exact_mut(self.lanes.max(1))) {
            match world.find(id).and_then(|(index, _)| world.levels(index, self.record)) {
                Some(from) => copy_levels(to, from),
                None => to.fill(u32::MAX),
            }
        }
    }
}

/// Stores a chunk's levels. It is a kernel so that they are compared in the backend's vectors.
struct Store<'a, 'w> {
    chunk: Chunk<'a, 'w>,
    levels: &'a [u32],
    /// The row that the first record is likely to have.
    guess: u32,
}

impl Kernel for Store<'_, '_> {
    /// The next guess, and the first error.
    type Output = (u32, Result<(), CaptureError>);

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let Self { chunk: Chunk { world, record, lanes, mut ids, .. }, mut levels, mut guess } =
            self;
        let mut outcome = Ok(());
        while let Some(rack) = world.rack(record) {
            // A copy of the loop for records of one block, which are then compared in a register.
            let stored = match lanes {
                BLOCK if FAST_PATHS => {
                    store_in_order(rack, guess, ids, levels.chunks_exact(BLOCK), record)
                }
                _ => store_in_order(rack, guess, ids, levels.chunks_exact(lanes.max(1)), record),
            };
            (ids, levels) = (after(ids, stored), after(levels, stored * lanes));
            guess += stored as u32;
            let Some(&id) = ids.first() else { break };
            match find_row(world, id, record) {
                Ok(row) => guess = row,
                Err(error) => {
                    outcome = outcome.and(Err(error));
                    (ids, levels) = (after(ids, 1), after(levels, lanes));
                }
            }
        }
        (guess, outcome)
    }
}

/// Stores records for as long as their ids are those of the rows from `first` on, and returns how
/// many that was. A game mostly lists its entities in the order in which it spawned them.
#[inline(always)]
fn store_in_order<'a>(
    mut rack: Rack<'_>,
    first: u32,
    ids: &[u32],
    records: impl Iterator<Item = &'a [u32]>,
    record: usize,
) -> usize {
    let mut row = first;
    for (&id, levels) in ids.iter().zip(records) {
        if id == 0 || rack.cells.get(row as usize).is_none_or(|cell| cell.id != id) {
            break;
        }
        rack.store(row, levels, 1 << record);
        row += 1;
    }
    (row - first) as usize
}

#[inline(never)]
fn find_row(world: &mut WorldMut<'_>, id: u32, record: usize) -> Result<u32, CaptureError> {
    let index = world.look_up_or_spawn(id)?;
    world.find_or_add(index, record).ok_or(CaptureError::RecordsFull { id, record: record as u8 })
}

#[inline(always)]
fn after(words: &[u32], count: usize) -> &[u32] {
    words.get(count..).unwrap_or_default()
}
