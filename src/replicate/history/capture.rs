//! Taking the game's values in, a chunk at a time.

use posewire_simd::{Kernel, Lanes};

use super::History;
use super::world::WorldMut;
use crate::id_table;
use crate::quantize::{DeadBand, Tally};
use crate::record::{CHUNK_LEVELS, Layout, Quantize, records_per_chunk};
use crate::replicate::error::CaptureError;
use crate::replicate::pool::copy_levels;
use crate::storage::Storage;

impl<S: Storage> History<S> {
    /// Quantizes record `i` of `values` as that of the entity `ids[i]`, and returns what was
    /// clamped or not finite.
    ///
    /// It is quickest if the ids come in much the same order each tick. A record whose values
    /// come from a client that [owns](Self::grant) it is left as it is.
    pub fn capture<V: ?Sized>(
        &mut self,
        layout: &impl Quantize<V>,
        ids: &[u32],
        values: &V,
    ) -> Result<Tally, CaptureError> {
        let count = layout.count(values);
        self.capture_chunks(layout.layout(), ids, count, &mut |chunk, levels| {
            layout.quantize(values, chunk.first, levels)
        })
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
        self.capture_chunks(layout.layout(), ids, count, &mut |chunk, levels| {
            chunk.recall(&mut previous);
            layout.quantize_steady(values, chunk.first, &previous, dead_band, levels)
        })
    }

    /// All of a capture that does not depend on the type of the values, compiled once.
    fn capture_chunks(
        &mut self,
        layout: Layout<'_>,
        ids: &[u32],
        values: usize,
        quantize: &mut dyn FnMut(&Chunk<'_, '_>, &mut [u32]) -> Tally,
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
            (guess, stored) = backend.run(Store { chunk, levels, guess });
            (outcome, first) = (outcome.and(stored), first + ids.len());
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
            let index = id_table::find(world.roster.index_of, id);
            match index.and_then(|index| world.levels(index as usize, self.record)) {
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
    guess: usize,
}

impl Kernel for Store<'_, '_> {
    /// The next guess, and the first error.
    type Output = (usize, Result<(), CaptureError>);

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let Self { chunk: Chunk { world, record, lanes, ids, .. }, levels, mut guess } = self;
        let mut outcome = Ok(());
        for (&id, levels) in ids.iter().zip(levels.chunks_exact(lanes.max(1))) {
            let stored = world.find_or_spawn(id, guess).and_then(
                #[inline(always)]
                |index| {
                    guess = index + 1;
                    let full = CaptureError::RecordsFull { id, record: record as u8 };
                    if world.is_adopted(index, record) {
                        return Ok(());
                    }
                    world.store(index, record, levels).ok_or(full)
                },
            );
            if stored.is_err() {
                outcome = outcome.and(stored);
            }
        }
        (guess, outcome)
    }
}
