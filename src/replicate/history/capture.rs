//! Taking the game's values in, a chunk at a time.

use super::History;
use super::store::Store;
use super::world::World;
use crate::quantize::{DeadBand, Tally};
use crate::record::{CHUNK_LEVELS, Layout, Quantize, records_per_chunk};
use crate::replicate::error::CaptureError;
use crate::replicate::rows::SPARE_WORDS;
use crate::storage::Storage;

impl<S: Storage> History<S> {
    /// Quantizes record `i` of `values` as that of the entity `ids[i]`, and returns what was
    /// clamped or not finite. [`HistoryCounters::first_replaced`](super::HistoryCounters) names the
    /// entity.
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
        mut quantize: impl FnMut(&RecordRun<'_>, &mut [u32]) -> Tally,
    ) -> Result<Tally, CaptureError> {
        let backend = self.backend;
        let mut world = self.world_mut()?;
        let record = world.rows.shared().find(layout).ok_or(CaptureError::UnknownType)?;
        let mut store = Store::new(&world, backend, record).ok_or(CaptureError::UnknownType)?;
        if ids.len() != values {
            return Err(CaptureError::LengthMismatch { ids: ids.len(), values });
        }

        let lanes = layout.level_count().max(1);
        let mut levels = [0; CHUNK_LEVELS + SPARE_WORDS];
        let (mut tally, mut first) = (Tally::CLEAN, 0);
        for ids in ids.chunks(records_per_chunk(lanes)) {
            let chunk = RecordRun { world: world.shared(), record, lanes, first, ids };
            tally += quantize(&chunk, levels.get_mut(..ids.len() * lanes).unwrap_or(&mut []));
            store.capture(&mut world, ids, &levels);
            first += ids.len();
        }
        self.counters.add(&tally, ids);
        store.outcome.map(|()| tally)
    }
}

/// Some of the records of one capture.
struct RecordRun<'a> {
    world: World<'a>,
    record: usize,
    lanes: usize,
    /// Where it starts among the game's values.
    first: usize,
    ids: &'a [u32],
}

impl RecordRun<'_> {
    /// Fills `previous` with the levels that the records have now, or impossible ones if none.
    fn recall(&self, previous: &mut [u32]) {
        for (&id, to) in self.ids.iter().zip(previous.chunks_exact_mut(self.lanes.max(1))) {
            match self.world.levels(id, self.record) {
                Some(from) => to.iter_mut().zip(from).for_each(|(to, from)| *to = *from),
                None => to.fill(u32::MAX),
            }
        }
    }
}
