//! Clients that enter and leave an entity's audiences.

use super::cache::{Cache, KeyframeStamp};
use super::entity::{EntityBlock, EntityHeader, Observer, Visibility, behind_bit};
use super::tiers::FAR;
use super::{Dispatch, ToClient};
use crate::storage::UnalignedU64;
use crate::sync::index_set::IndexSet;
use crate::sync::sets::stored;
use crate::sync::{Audience, AudienceMessage, Chunk, Envelope, Flags, Limit, Spawn, SyncError};
use crate::tick::is_after;

impl EntityBlock<'_> {
    /// Adds an observer, or starts one afresh. Returns its snapshot.
    pub(super) fn observe<'s>(
        &mut self,
        client: u64,
        scratch: &'s mut [u8],
    ) -> Result<Envelope<'s>, SyncError> {
        let passed = self.cache.entries.iter().filter(|entry| self.header.has_passed(entry));
        let behind = UnalignedU64(passed.fold(0, |bits, entry| bits | behind_bit(entry.behaviour)));
        match self.find_observer(client) {
            Ok(at) => self.observers.get_mut(at).into_iter().for_each(|held| held.behind = behind),
            Err(at) => {
                Limit::Observers.check(self.observers.len() + 1, self.observers.capacity())?;
                self.observers
                    .insert(at, Observer { client: UnalignedU64(client), behind, band: FAR });
            }
        }
        snapshot(&self.cache, Visibility::held(self.header, self.sets), client, scratch)
    }

    /// Takes a worker's spawn, and passes it on to the observers. Changes nothing if it does not
    /// fit.
    pub(super) fn spawn(
        &mut self,
        spawn: &Spawn<'_>,
        is_new_epoch: bool,
        dispatch: &mut Dispatch<'_>,
    ) -> Result<(), SyncError> {
        let Spawn { net_id, epoch, owner, generation, sets, .. } = *spawn;
        self.cache.check_replace(spawn.snapshot)?;
        stored::check(self.sets.len(), sets)?;
        self.header.set_container(spawn.container)?;
        self.header.epoch = epoch;

        let old = Visibility::held(self.header, self.sets);
        let takes_sets = is_new_epoch || !is_after(old.generation, generation);
        let new = if takes_sets {
            Visibility { owner, generation, sets }
        } else {
            Visibility { owner, ..old }
        };
        let leaving = Leaving::new(self.header, &self.cache, old, new);
        self.observers
            .iter()
            .try_for_each(|observer| leaving.clear(observer.client.0, dispatch))?;

        let newest = self.header.newest.get().filter(|_| !is_new_epoch);
        self.cache.replace(spawn.snapshot, KeyframeStamp::of_spawn(spawn, newest));
        for observer in self.observers.iter_mut() {
            observer.behind = UnalignedU64(0);
            let snapshot = snapshot(&self.cache, new, observer.client.0, dispatch.scratch)?;
            (dispatch.send)(observer.client.0, ToClient::Spawn { net_id, snapshot });
        }

        (self.header.owner, self.header.generation) = (UnalignedU64(owner), new.generation);
        if takes_sets {
            stored::save(self.sets, sets);
        } else {
            dispatch.counters.old_sets += 1;
        }
        Ok(())
    }

    /// Takes new member sets, and tells the observers that they add or leave out.
    pub(super) fn change_sets(
        &mut self,
        message: &AudienceMessage<'_>,
        dispatch: &mut Dispatch<'_>,
    ) -> Result<(), SyncError> {
        let AudienceMessage { epoch, generation, sets, .. } = *message;
        if is_after(self.header.generation, generation) {
            dispatch.counters.old_sets += 1;
            return Ok(());
        }
        stored::check(self.sets.len(), sets)?;
        self.header.epoch = epoch;

        let old = Visibility::held(self.header, self.sets);
        let new = Visibility { generation, sets, ..old };
        let leaving = Leaving::new(self.header, &self.cache, old, new);
        for observer in self.observers.iter_mut() {
            let client = observer.client.0;
            leaving.clear(client, dispatch)?;
            // A keyframe that overtook these sets went to nobody, so old members get it now too.
            let entries = self.cache.entries.iter();
            for entry in entries.filter(|e| new.shows(client, e) && !old.shows(client, e)) {
                let header = self.header.message(entry.stamp.tick);
                dispatch.post(client, &header, |out| out.push(self.cache.chunk(entry)))?;
                let bit = behind_bit(entry.behaviour);
                let behind = if self.header.has_passed(entry) { bit } else { 0 };
                observer.behind.0 = observer.behind.0 & !bit | behind;
            }
        }
        self.header.generation = generation;
        stored::save(self.sets, sets);
        Ok(())
    }
}

/// The cached keyframes that `client` may see.
fn snapshot<'s>(
    cache: &Cache<'_>,
    visibility: Visibility<'_>,
    client: u64,
    scratch: &'s mut [u8],
) -> Result<Envelope<'s>, SyncError> {
    let mut shown = cache.entries.iter().filter(|entry| visibility.shows(client, entry));
    Envelope::build(scratch, |out| shown.try_for_each(|entry| out.push(cache.chunk(entry))))
}

/// A change of owner or sets, for those who lose by it.
struct Leaving<'a> {
    header: &'a EntityHeader,
    cache: &'a Cache<'a>,
    old: Visibility<'a>,
    new: Visibility<'a>,
    /// The behaviours that a client could lose.
    restricted: IndexSet,
}

impl<'a> Leaving<'a> {
    fn new(
        header: &'a EntityHeader,
        cache: &'a Cache<'a>,
        old: Visibility<'a>,
        new: Visibility<'a>,
    ) -> Self {
        let owned = cache.entries.iter().filter(|entry| entry.audience() == Audience::Owner);
        let restricted = owned.map(|entry| entry.behaviour).chain(old.sets.behaviours()).collect();
        Self { header, cache, old, new, restricted }
    }

    /// Sends `client` a `CLEARED` chunk for each behaviour that it has lost.
    fn clear(&self, client: u64, dispatch: &mut Dispatch<'_>) -> Result<(), SyncError> {
        let mut lost = self.restricted.iter().filter_map(|behaviour| {
            let audience = self.cache.get(behaviour).map_or(Audience::Custom, |e| e.audience());
            let included =
                |visibility: Visibility<'_>| visibility.includes(client, behaviour, audience);
            let chunk = Chunk { behaviour, flags: Flags::CLEARED | audience.flags(), body: &[] };
            (included(self.old) && !included(self.new)).then_some(chunk)
        });
        let header = self.header.message(self.header.newest.get().unwrap_or(0));
        // An envelope has room for all but one of 256 behaviours.
        dispatch.post(client, &header, |out| {
            lost.by_ref().take(u8::MAX.into()).try_for_each(|c| out.push(c))
        })?;
        lost.try_for_each(|last| dispatch.post(client, &header, |out| out.push(last)))
    }
}
