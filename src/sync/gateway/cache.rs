//! An entity's last keyframes, for clients that come late.

use core::cell::Cell;

use bytemuck::{Pod, Zeroable};
use posewire_simd::invariant;

use super::list::List;
use crate::sync::behaviour::MAX_BEHAVIOURS;
use crate::sync::bytes::copy;
use crate::sync::time::is_before;
use crate::sync::{
    Audience, Chunk, Delivery, Envelope, Flags, Limit, Spawn, StateMessage, SyncError,
};

/// A tick, or none while all zero.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MaybeTick([u32; 2]);

impl MaybeTick {
    pub(super) const fn new(tick: u32) -> Self {
        Self([1, tick])
    }

    pub(super) fn get(self) -> Option<u32> {
        (self.0[0] != 0).then_some(self.0[1])
    }
}

/// When a keyframe was written, and for which member sets.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct KeyframeStamp {
    pub(super) epoch: u32,
    pub(super) generation: u32,
    /// The message's tick, or 0 for a spawn's keyframe.
    pub(super) tick: u32,
    /// Keyframes from before this tick are older, if they are of a class in `outdates`.
    as_of: u32,
    /// A bit for each [`Delivery`].
    outdates: u32,
}

impl KeyframeStamp {
    pub(super) const fn of_message(message: &StateMessage<'_>) -> Self {
        let StateMessage { epoch, generation, tick, .. } = *message;
        Self { epoch, generation, tick, as_of: tick, outdates: u32::MAX }
    }

    /// A spawn has no tick, so it counts as of the `newest` that its epoch has seen. Sequenced
    /// messages can run ahead of it and raise that, but a reliable one that follows it is newer.
    pub(super) fn of_spawn(spawn: &Spawn<'_>, newest: Option<u32>) -> Self {
        let outdates = u32::from(newest.is_some()) << Delivery::Sequenced as u32;
        let Spawn { epoch, generation, .. } = *spawn;
        Self { epoch, generation, tick: 0, as_of: newest.unwrap_or(0), outdates }
    }

    /// Whether this is newer than the keyframes of `message`. A new authority's word stands, even
    /// if its clock is behind the old one's.
    const fn outdates(&self, message: &StateMessage<'_>) -> bool {
        self.epoch == message.epoch
            && self.outdates >> message.delivery as u32 & 1 != 0
            && is_before(message.tick, self.as_of)
    }
}

/// One behaviour's keyframe.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CacheEntry {
    pub(super) behaviour: u8,
    flags: u8,
    len: u16,
    start: u32,
    pub(super) stamp: KeyframeStamp,
    /// For each delivery class, the last rated keyframe that was not a settle keyframe.
    windows: [MaybeTick; 2],
}

impl CacheEntry {
    pub(super) const fn audience(&self) -> Audience {
        Flags(self.flags).audience()
    }

    pub(super) const fn window(&mut self, delivery: Delivery) -> &mut MaybeTick {
        let [reliable, sequenced] = &mut self.windows;
        if matches!(delivery, Delivery::Reliable) { reliable } else { sequenced }
    }

    const fn end(&self) -> usize {
        self.start as usize + self.len as usize
    }
}

/// Entries ascend by behaviour, and their bodies lie end to end in the same order.
pub(super) struct Cache<'a> {
    pub(super) entries: List<'a, CacheEntry>,
    pub(super) bodies: &'a mut [u8],
}

impl Cache<'_> {
    #[inline]
    pub(super) fn get(&self, behaviour: u8) -> Option<&CacheEntry> {
        self.entries.get(self.find(behaviour).ok()?)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, behaviour: u8) -> Option<&mut CacheEntry> {
        let at = self.find(behaviour).ok()?;
        self.entries.get_mut(at)
    }

    /// An entry as a client gets it.
    pub(super) fn chunk(&self, entry: &CacheEntry) -> Chunk<'_> {
        let body =
            invariant!(self.bodies.get(entry.start as usize..entry.end())).unwrap_or_default();
        Chunk { behaviour: entry.behaviour, flags: Flags::FULL | entry.audience().flags(), body }
    }

    /// Fails unless the keyframes of `snapshot` alone would fit.
    pub(super) fn check_replace(&self, snapshot: Envelope<'_>) -> Result<(), SyncError> {
        let sizes = Latest::of(snapshot);
        let sizes = sizes.keyframes().map(|chunk| chunk.body.len());
        let (entries, bytes) =
            sizes.fold((0, 0), |(entries, bytes), len| (entries + 1, bytes + len));
        self.check(entries, bytes)
    }

    /// Drops everything for the keyframes of a `snapshot` that passed `check_replace`.
    pub(super) fn replace(&mut self, snapshot: Envelope<'_>, stamp: KeyframeStamp) {
        self.entries.clear();
        Latest::of(snapshot).keyframes().for_each(|chunk| self.put(chunk, stamp));
    }

    /// Stores all of a message's keyframes or none, but for those older than what is held.
    /// Returns how many were older.
    pub(super) fn update(&mut self, message: &StateMessage<'_>) -> Result<u32, SyncError> {
        let (latest, stamp) = (Latest::of(message.envelope), KeyframeStamp::of_message(message));
        let (mut entries, mut bytes, mut delayed) = (self.entries.len(), self.used(), 0);
        let mut resized = false;
        for chunk in latest.keyframes() {
            match self.get(chunk.behaviour) {
                Some(entry) if entry.stamp.outdates(message) => delayed += 1,
                entry => {
                    let held = entry.map(|entry| usize::from(entry.len));
                    entries += usize::from(held.is_none());
                    bytes = bytes - held.unwrap_or(0) + chunk.body.len();
                    resized |= held != Some(chunk.body.len());
                }
            }
        }
        self.check(entries, bytes)?;

        // Bodies that do not grow go first, so that no state on the way is larger than the last.
        let mut store = |may_grow: bool| {
            for chunk in latest.keyframes() {
                let entry = self.get(chunk.behaviour);
                let grows = entry.is_none_or(|entry| chunk.body.len() > entry.len.into());
                if grows == may_grow && !entry.is_some_and(|entry| entry.stamp.outdates(message)) {
                    self.put(chunk, stamp);
                }
            }
        };
        store(false);
        if resized {
            store(true);
        }
        Ok(delayed)
    }

    fn check(&self, entries: usize, bytes: usize) -> Result<(), SyncError> {
        Limit::Behaviours.check(entries, self.entries.capacity())?;
        // The whole cache must also fit an envelope inside a message.
        let in_message = usize::from(u16::MAX) - 1 - entries * Chunk::HEADER_BYTES;
        Limit::CacheBytes.check(bytes, self.bodies.len().min(in_message))
    }

    fn put(&mut self, chunk: Chunk<'_>, stamp: KeyframeStamp) {
        let used = self.used();
        let at = self.find(chunk.behaviour).unwrap_or_else(|at| {
            let start = self.entries.get(at).map_or(used as u32, |next| next.start);
            self.entries.insert(
                at,
                CacheEntry { behaviour: chunk.behaviour, start, ..CacheEntry::zeroed() },
            );
            at
        });
        let from_here = self.entries.get_mut(at..).and_then(<[CacheEntry]>::split_first_mut);
        let Some((entry, later)) = invariant!(from_here) else { return };
        let old_end = entry.end();
        *entry = CacheEntry { flags: chunk.flags.0, len: chunk.body.len() as u16, stamp, ..*entry };
        if entry.end() != old_end {
            shift(self.bodies, old_end, entry.end(), used - old_end);
            let moved = (entry.end() as u32).wrapping_sub(old_end as u32);
            later.iter_mut().for_each(|entry| entry.start = entry.start.wrapping_add(moved));
        }
        copy(
            invariant!(self.bodies.get_mut(entry.start as usize..)).unwrap_or_default(),
            chunk.body,
        );
    }

    fn used(&self) -> usize {
        self.entries.last().map_or(0, CacheEntry::end)
    }

    #[inline]
    fn find(&self, behaviour: u8) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&behaviour, |entry| entry.behaviour)
    }
}

/// Moves `len` bytes, as `copy_within` does but with no path to a panic.
fn shift(bytes: &mut [u8], from: usize, to: usize, len: usize) {
    let cells = Cell::from_mut(bytes).as_slice_of_cells();
    let run = |start: usize| invariant!(cells.get(start..start + len)).unwrap_or_default();
    let pairs = run(to).iter().zip(run(from));
    let carry = |(to, from): (&Cell<u8>, &Cell<u8>)| to.set(from.get());
    if to < from { pairs.for_each(carry) } else { pairs.rev().for_each(carry) }
}

/// Each behaviour's last keyframe in an envelope.
struct Latest<'a> {
    envelope: Envelope<'a>,
    /// By behaviour, the keyframe's place in the envelope, counted from 1.
    places: [u8; MAX_BEHAVIOURS],
}

impl<'a> Latest<'a> {
    #[inline]
    fn of(envelope: Envelope<'a>) -> Self {
        let mut places = [0; MAX_BEHAVIOURS];
        for (place, chunk) in (1..=u8::MAX).zip(envelope.chunks()) {
            if let Some(last) = places.get_mut(usize::from(chunk.behaviour))
                && chunk.flags.is_keyframe()
            {
                *last = place;
            }
        }
        Self { envelope, places }
    }

    #[inline]
    fn keyframes(&self) -> impl Iterator<Item = Chunk<'a>> {
        (1..=u8::MAX).zip(self.envelope.chunks()).filter_map(|(place, chunk)| {
            (self.places.get(usize::from(chunk.behaviour)) == Some(&place)).then_some(chunk)
        })
    }
}
