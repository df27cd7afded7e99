//! The entities that have a value out of range, so that each is reported once and not every tick.

use crate::id_table::{self, Bucket, buckets_for};
use crate::netcode::memory::{Supply, piece};
use crate::record::{Layout, Quantize};
use crate::storage::parts;
use crate::{Storage, StorageError};

parts! {
    struct ListView / ListParts (entities: usize) {
        ids: [u32; *entities],
        /// By id: 1 for those that have been out of range in this tick.
        is_fresh: [Bucket; buckets_for(*entities)],
    }
}

pub(super) struct OutOfRange<S> {
    storage: S,
    entities: usize,
    len: usize,
    /// How many of the ids have been reported.
    told: usize,
}

pub(super) const fn out_of_range_words(entities: usize) -> usize {
    ListView::words(&entities)
}

impl<S: Storage> OutOfRange<S> {
    pub(super) fn new(entities: usize, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let storage = piece(out_of_range_words(entities), supply)?;
        Ok(Self { storage, entities, len: 0, told: 0 })
    }

    /// Notes each record of a batch, from `first` on, that could not be sent as it was.
    #[cold]
    pub(super) fn find<V: ?Sized>(
        &mut self,
        layout: &impl Quantize<V>,
        ids: &[u32],
        values: &V,
        first: usize,
    ) {
        let (mut levels, mut at) = ([0; Layout::MAX_LEVELS], first);
        let chunk = levels.len() / layout.layout().level_count().max(1);
        while at < ids.len() {
            let record = layout.quantize(values, at, &mut levels).first_record.map(|it| it.max(at));
            record.and_then(|record| ids.get(record)).into_iter().for_each(|&id| self.note(id));
            at = record.map_or(at.saturating_add(chunk.max(1)), |record| record.saturating_add(1));
        }
    }

    fn note(&mut self, id: u32) {
        let ListParts { ids, is_fresh, .. } =
            ListParts::take(&mut self.storage.as_mut(), &self.entities);
        if id_table::find(is_fresh, id).is_none() {
            let Some(place) = ids.get_mut(self.len) else { return };
            (*place, self.len) = (id, self.len + 1);
        }
        id_table::insert(is_fresh, id, 1);
    }

    pub(super) fn next_untold(&mut self) -> Option<u32> {
        let ids = ListView::take(&mut self.storage.as_ref(), &self.entities).ids;
        let id = *ids.get(self.told).filter(|_| self.told < self.len)?;
        self.told += 1;
        Some(id)
    }

    /// Forgets those that have been reported and are back in range.
    pub(super) fn end_tick(&mut self) {
        let ListParts { ids, is_fresh, .. } =
            ListParts::take(&mut self.storage.as_mut(), &self.entities);
        let (len, told) = (core::mem::take(&mut self.len), core::mem::take(&mut self.told));
        for at in 0..len {
            let Some(&id) = ids.get(at) else { break };
            if at < told && id_table::find(is_fresh, id) == Some(0) {
                id_table::remove(is_fresh, id);
            } else if let Some(place) = ids.get_mut(self.len) {
                (*place, self.len, self.told) =
                    (id, self.len + 1, self.told + usize::from(at < told));
                id_table::insert(is_fresh, id, 0);
            }
        }
    }
}
