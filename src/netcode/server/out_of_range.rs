//! The entities that have a value out of range, so that each is reported once and not every tick.

use crate::netcode::memory::{Array, IdMap, Supply, id_map_words, total};
use crate::record::{Layout, Quantize};
use crate::{Storage, StorageError};

pub(super) struct OutOfRange<S> {
    ids: Array<u32, S>,
    len: usize,
    /// How many of `ids` have been reported.
    told: usize,
    /// 1 for those that have been out of range in this tick.
    is_fresh: IdMap<S>,
}

pub(super) const fn out_of_range_words(entities: usize) -> usize {
    total(&[entities, id_map_words(entities)])
}

impl<S: Storage> OutOfRange<S> {
    pub(super) fn new(entities: usize, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let (ids, is_fresh) = (Array::new(entities, supply)?, IdMap::new(entities, supply)?);
        Ok(Self { ids, len: 0, told: 0, is_fresh })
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
        if self.is_fresh.get(id).is_none() {
            let Some(place) = self.ids.get_mut(self.len) else { return };
            (*place, self.len) = (id, self.len + 1);
        }
        self.is_fresh.insert(id, 1);
    }

    pub(super) fn next_untold(&mut self) -> Option<u32> {
        let id = *self.ids.get(self.told).filter(|_| self.told < self.len)?;
        self.told += 1;
        Some(id)
    }

    /// Forgets those that have been reported and are back in range.
    pub(super) fn end_tick(&mut self) {
        let (len, told) = (core::mem::take(&mut self.len), core::mem::take(&mut self.told));
        for at in 0..len {
            let Some(&id) = self.ids.get(at) else { break };
            if at < told && self.is_fresh.get(id) == Some(0) {
                self.is_fresh.remove(id);
            } else if let Some(place) = self.ids.get_mut(self.len) {
                (*place, self.len, self.told) =
                    (id, self.len + 1, self.told + usize::from(at < told));
                self.is_fresh.insert(id, 0);
            }
        }
    }
}
