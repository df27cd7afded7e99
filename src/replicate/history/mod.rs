//! The world as it has been captured, tick by tick.

mod capture;
mod ownership;
mod parents;
mod store;
mod world;

use core::fmt;

use posewire_simd::invariant;

use self::world::{Directory, DirectoryMut, Totals, WorldMut};
pub(super) use self::world::{EDIT, RowState, StoredEntity, World};
use super::capacity::Capacity;
use super::error::{CaptureError, SendError};
use super::rows::{Rows, RowsMut, RowsSize, TickRing};
use crate::Backend;
use crate::quantize::Tally;
use crate::record::Codec;
use crate::storage::{Storage, StorageError, claim};
use crate::tick::is_after;

/// The recent levels of every entity, from which any number of [`Sender`](super::Sender)s write.
///
/// Each tick:
/// 1. [`begin_tick`](Self::begin_tick);
/// 2. [`capture`](Self::capture) each record type, [`set_parents`](Self::set_parents) and
///    [`despawn`](Self::despawn), in any order;
/// 3. [`end_tick`](Self::end_tick), after which the Senders write.
///
/// An entity is spawned when it is first captured, and keeps whatever is not captured again. The
/// History finds out what changed, so the game may capture everything every tick.
pub struct History<S> {
    storage: S,
    size: RowsSize,
    ring: TickRing,
    manifest: u64,
    backend: Backend,
    tick: Option<u32>,
    open: bool,
    totals: Totals,
    counters: HistoryCounters,
}

/// What a [`History`] has survived or refused since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct HistoryCounters {
    /// Captured values that lay outside their range.
    pub clamped: u64,
    /// Captured values that were not finite.
    pub non_finite: u64,
    /// Captured rotations too short to have a direction.
    pub zero_rotations: u64,
    /// Clients' writes that [`History::adopt`] refused.
    pub writes_refused: u64,
    /// In the last capture that had a value of the first three kinds, the first entity with one; 0
    /// if there has been none.
    pub first_replaced: u32,
}

impl HistoryCounters {
    fn add(&mut self, tally: &Tally, ids: &[u32]) {
        self.clamped += u64::from(tally.clamped);
        self.non_finite += u64::from(tally.non_finite);
        self.zero_rotations += u64::from(tally.zero_rotations);
        if let Some(&id) = tally.first_record.and_then(|record| ids.get(record)) {
            self.first_replaced = id;
        }
    }
}

/// A plane for the present tick, and one for each past one.
const fn size_of_history(capacity: &Capacity<'_>) -> RowsSize {
    capacity.rows(capacity.depth as usize + 1)
}

impl History<()> {
    /// The words of storage that a History of this capacity needs.
    pub const fn storage_words(capacity: &Capacity<'_>) -> usize {
        let size = size_of_history(capacity);
        Directory::words(&size).saturating_add(Rows::words(&size))
    }
}

impl<S: Storage> History<S> {
    /// An empty History, in [`storage_words`](History::storage_words) of storage.
    pub fn new(capacity: &Capacity<'_>, mut storage: S) -> Result<Self, StorageError> {
        let size = size_of_history(capacity);
        claim(storage.as_mut(), History::storage_words(capacity))?;
        let words = &mut storage.as_mut();
        DirectoryMut::take(words, &size).free.iter_mut().zip(0..).for_each(|(free, at)| *free = at);
        RowsMut::take(words, &size).lay_out(&capacity.manifest, &capacity.records);
        Ok(Self {
            storage,
            size,
            ring: TickRing::new(size.planes),
            manifest: capacity.manifest.hash(),
            backend: Backend::detect(),
            tick: None,
            open: false,
            totals: Totals::default(),
            counters: HistoryCounters::default(),
        })
    }

    /// Captures, and has its Senders write, on `backend`, and not on the fastest.
    pub const fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
    }

    /// Opens `tick` for changes. The first may be any number; each later one is after the one
    /// before, by any step under 2³¹ and across the wrap.
    pub fn begin_tick(&mut self, tick: u32) -> Result<(), CaptureError> {
        let previous = self.tick.unwrap_or(tick.wrapping_sub(1));
        if !is_after(tick, previous) {
            return Err(CaptureError::TickOrder { tick, previous });
        }
        self.end_tick();
        let plane = self.ring.place(0);
        (self.tick, self.open, self.ring) =
            (Some(tick), true, self.ring.advanced(tick.wrapping_sub(previous)));
        invariant!(self.world_mut()?.carry_forward(plane));
        Ok(())
    }

    /// Closes the tick. What a Sender has sent of it may become a baseline, so it must not change
    /// any more.
    pub fn end_tick(&mut self) {
        if let Ok(mut world) = self.world_mut() {
            invariant!(world.check_parents());
        }
        self.open = false;
    }

    /// Makes the transform of `ids[i]` relative to the entity `parent_ids[i]`, or to the world if that
    /// is 0. A parent reaches a client together with the records of the same tick.
    ///
    /// If the parent despawns and another entity takes its id, the child stays where it was, unless
    /// this names that id again on the same tick or later.
    pub fn set_parents(&mut self, ids: &[u32], parent_ids: &[u32]) -> Result<(), CaptureError> {
        let mut world = self.world_mut()?;
        if ids.len() != parent_ids.len() {
            return Err(CaptureError::LengthMismatch { ids: ids.len(), values: parent_ids.len() });
        }
        let (mut outcome, mut guess) = (Ok(()), 0);
        for (&id, &parent) in ids.iter().zip(parent_ids) {
            // A game mostly lists its entities in the same order each tick.
            let is_next = world
                .directory
                .entities
                .get(guess)
                .is_some_and(|entity| entity.id == id && id != 0);
            match if is_next { Ok(guess) } else { world.find_or_spawn(id) } {
                Ok(index) => {
                    invariant!(world.set_parent(index, parent));
                    guess = index + 1;
                }
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        outcome
    }

    /// Takes one record from an entity, if it has it.
    pub fn remove_record(&mut self, layout: &impl Codec, id: u32) -> Result<(), CaptureError> {
        let mut world = self.world_mut()?;
        let record = world.rows.shared().find(layout.layout()).ok_or(CaptureError::UnknownType)?;
        let index = world.shared().find(id).map(|(index, _)| index);
        let removed =
            index.and_then(|index| world.remove_records(index, 1u32.wrapping_shl(record as u32)));
        removed.ok_or(CaptureError::UnknownEntity { id })
    }

    /// Ends an entity. Its id may be captured again at once, and is then another entity.
    pub fn despawn(&mut self, id: u32) -> Result<(), CaptureError> {
        self.world_mut()?.despawn(id).ok_or(CaptureError::UnknownEntity { id })
    }

    /// The tick last begun.
    pub const fn tick(&self) -> Option<u32> {
        self.tick
    }

    /// The ids of all entities.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.incarnations().map(|(id, _)| id)
    }

    /// What tells the entity that has `id` from the others that had it, or will.
    #[inline]
    pub(crate) fn incarnation(&self, id: u32) -> Option<u32> {
        self.world().find(id).map(|(_, entity)| entity.incarnation)
    }

    /// The id and the incarnation of each entity.
    pub(crate) fn incarnations(&self) -> impl Iterator<Item = (u32, u32)> {
        let entities = self.world().directory.entities.iter().take(self.totals.end as usize);
        entities.map(|entity| (entity.id, entity.incarnation)).filter(|&(id, _)| id != 0)
    }

    /// The entity that the transform of `id` is relative to; 0 for the world, or if there is no `id`.
    pub fn parent(&self, id: u32) -> u32 {
        self.world().find(id).map_or(0, |(_, entity)| entity.parent)
    }

    /// The present levels of one record.
    pub fn levels(&self, layout: &impl Codec, id: u32) -> Option<&[u32]> {
        let world = self.world();
        world.levels(id, world.rows.find(layout.layout())?)
    }

    /// What it has survived or refused so far.
    pub const fn counters(&self) -> HistoryCounters {
        self.counters
    }

    /// The tick that a Sender with that manifest may write, once there is one.
    #[inline]
    pub(super) const fn tick_to_send(&self, manifest: u64) -> Result<Option<u32>, SendError> {
        if manifest != self.manifest {
            Err(SendError::OtherManifest)
        } else if self.open {
            Err(SendError::OpenTick)
        } else {
            Ok(self.tick)
        }
    }

    pub(super) const fn manifest(&self) -> u64 {
        self.manifest
    }

    pub(super) const fn backend(&self) -> Backend {
        self.backend
    }

    #[inline]
    pub(super) fn world(&self) -> World<'_> {
        let (words, size) = (&mut self.storage.as_ref(), &self.size);
        World {
            directory: Directory::take(words, size),
            rows: Rows::take(words, size),
            ring: self.ring,
        }
    }

    #[inline]
    fn world_mut(&mut self) -> Result<WorldMut<'_>, CaptureError> {
        let tick = self.tick.filter(|_| self.open).ok_or(CaptureError::NoOpenTick)?;
        let (words, size) = (&mut self.storage.as_mut(), &self.size);
        let (directory, rows) = (DirectoryMut::take(words, size), RowsMut::take(words, size));
        Ok(WorldMut { directory, rows, ring: self.ring, totals: &mut self.totals, tick })
    }
}

impl<S> fmt::Debug for History<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("History");
        debug.field("tick", &self.tick).field("entities", &self.totals.live).finish_non_exhaustive()
    }
}
