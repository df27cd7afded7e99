//! A ring of timed samples for each node.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::gap::GapDelay;
use super::{MotionSettings, Time};
use crate::scene::NodeCapacityError;
use crate::storage::{claim, take, take_mut, words_for};
use crate::tick::is_after;
use crate::{Storage, StorageError};

/// The ticks over which a value is known to have held, both included.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stamp {
    pub(super) from: u32,
    pub(super) until: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    newest: u32,
    len: u32,
    gap: GapDelay,
}

/// One value and when it held.
pub(super) type Sample<'a, T> = (Stamp, &'a T);

/// Where an instant falls among a node's samples.
pub(super) enum Span<'a, T> {
    /// While a value is known to have held, or before the first there ever was.
    Still(&'a T),
    /// Before the oldest that the ring has kept.
    Forgotten(&'a T),
    /// A share `weight` of the way to the next value, `elapsed` ticks after leaving the last.
    Between { from: &'a T, to: &'a T, weight: f32, elapsed: f32 },
    /// `late` ticks after the newest. `previous` is the value before it, and how many ticks before.
    Late { newest: &'a T, previous: Option<(&'a T, f32)>, late: f32 },
}

/// The rings of all nodes: every head, then every ring's stamps, then every ring's values.
#[derive(Clone)]
pub(super) struct Tracks<T, S> {
    storage: S,
    nodes: usize,
    /// At least 1.
    depth: usize,
    values: PhantomData<T>,
}

impl<T: Pod, S> Tracks<T, S> {
    pub(super) const fn storage_words(nodes: usize, depth: usize) -> usize {
        let samples = nodes.saturating_mul(if depth == 0 { 1 } else { depth });
        let rings = words_for::<Stamp>(samples).saturating_add(words_for::<T>(samples));
        rings.saturating_add(words_for::<Head>(nodes))
    }

    /// These rings on other storage, which must hold the same words.
    pub(super) fn over<R>(&self, storage: R) -> Tracks<T, R> {
        Tracks { storage, nodes: self.nodes, depth: self.depth, values: PhantomData }
    }

    pub(super) fn nodes(&self) -> Range<u32> {
        0..self.nodes.try_into().unwrap_or(u32::MAX)
    }
}

impl<T: Pod, S: AsRef<[u32]>> Tracks<T, S> {
    #[inline]
    pub(super) fn rings(&self) -> Rings<'_, T> {
        let (words, samples) = (&mut self.storage.as_ref(), self.nodes.wrapping_mul(self.depth));
        let (heads, stamps) = (take(words, self.nodes), take(words, samples));
        Rings { heads, stamps, values: take(words, samples), depth: self.depth }
    }

    /// `None` if the node has no samples.
    pub(super) fn get(&self, node: u32) -> Option<Track<'_, T>> {
        self.rings().get(node)
    }
}

impl<T: Pod, S: Storage> Tracks<T, S> {
    pub(super) fn new(nodes: usize, depth: usize, mut storage: S) -> Result<Self, StorageError> {
        claim(storage.as_mut(), Self::storage_words(nodes, depth))?;
        Ok(Self { storage, nodes, depth: depth.max(1), values: PhantomData })
    }

    #[inline]
    pub(super) fn get_mut(&mut self, node: u32) -> Result<TrackMut<'_, T>, NodeCapacityError> {
        let error = NodeCapacityError { node, capacity: self.nodes };
        let (words, samples) = (&mut self.storage.as_mut(), self.nodes.wrapping_mul(self.depth));
        Ok(TrackMut {
            head: take_mut(words, self.nodes).get_mut(node as usize).ok_or(error)?,
            stamps: take_mut(words, samples).get_mut(ring(node, self.depth)).ok_or(error)?,
            values: take_mut(words, samples).get_mut(ring(node, self.depth)).ok_or(error)?,
        })
    }

    pub(super) fn clear(&mut self, node: u32) {
        if let Ok(track) = self.get_mut(node) {
            *track.head = Head::zeroed();
        }
    }

    /// Lets `ticks` pass for each gap delay. A child is carried along at its parent's instant, so it
    /// takes on that delay: `parent` gives a node's parent index.
    #[inline]
    pub(super) fn advance_gaps(
        &mut self,
        ticks: f32,
        settings: &MotionSettings,
        parent: impl Fn(u32) -> u32,
    ) {
        let nodes = self.nodes();
        let heads = take_mut::<Head>(&mut self.storage.as_mut(), self.nodes);
        for node in nodes {
            let inherited =
                heads.get(parent(node) as usize).map_or(0.0, |head| head.gap.delay_ticks());
            if let Some(head) = heads.get_mut(node as usize).filter(|head| head.len > 0) {
                head.gap.advance(ticks, inherited, settings);
            }
        }
    }
}

/// Where a node's ring lies among all samples. It cannot wrap for a node that has a head.
#[inline]
fn ring(node: u32, depth: usize) -> Range<usize> {
    let start = (node as usize).wrapping_mul(depth);
    start..start.wrapping_add(depth)
}

/// [`Tracks`], carved up once for many look-ups.
pub(super) struct Rings<'a, T> {
    heads: &'a [Head],
    stamps: &'a [Stamp],
    values: &'a [T],
    depth: usize,
}

impl<'a, T> Rings<'a, T> {
    /// `None` if the node has no samples.
    #[inline]
    pub(super) fn get(&self, node: u32) -> Option<Track<'a, T>> {
        Some(Track {
            head: self.heads.get(node as usize).filter(|head| head.len > 0)?,
            stamps: self.stamps.get(ring(node, self.depth))?,
            values: self.values.get(ring(node, self.depth))?,
        })
    }
}

impl<T, S> fmt::Debug for Tracks<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { nodes, depth, .. } = self;
        f.debug_struct("Tracks").field("nodes", nodes).field("depth", depth).finish_non_exhaustive()
    }
}

/// One node's samples, of which there is at least one.
pub(super) struct Track<'a, T> {
    head: &'a Head,
    stamps: &'a [Stamp],
    values: &'a [T],
}

impl<'a, T> Track<'a, T> {
    /// The sample that came `back` before the newest.
    #[inline]
    pub(super) fn sample(&self, back: u32) -> Option<Sample<'a, T>> {
        if back >= self.head.len {
            return None;
        }
        let wrapped = if back > self.head.newest { self.stamps.len() as u32 } else { 0 };
        let at = self.head.newest.wrapping_sub(back).wrapping_add(wrapped) as usize;
        Some((*self.stamps.get(at)?, self.values.get(at)?))
    }

    /// How many samples began after `tick`, which is how far back the one that covers it is.
    #[inline]
    pub(super) fn count_after(&self, tick: u32) -> u32 {
        let Some((Stamp { until, .. }, _)) = self.sample(0) else { return 0 };
        if !is_after(until, tick) {
            return 0;
        }
        // Ages stay in order across a wrap, and there is at most one sample a tick.
        let age = until.wrapping_sub(tick);
        let (mut low, mut high) = (0, self.head.len.min(age));
        while low < high {
            let middle = low + (high - low) / 2;
            match self.sample(middle) {
                Some((stamp, _)) if until.wrapping_sub(stamp.from) < age => low = middle + 1,
                _ => high = middle,
            }
        }
        low
    }

    /// The instant that this node is drawn at while the clock shows `time`.
    #[inline]
    pub(super) fn own_time(&self, time: Time) -> Time {
        time.plus(-self.head.gap.delay_ticks())
    }

    /// Where the node is among its samples at `time`, which is its [own](Self::own_time).
    #[inline]
    pub(super) fn span(&self, time: Time) -> Option<Span<'a, T>> {
        let back = self.count_after(time.tick());
        let next = back.checked_sub(1).and_then(|back| self.sample(back));
        let Some((stamp, value)) = self.sample(back) else {
            let is_full = self.head.len as usize == self.stamps.len();
            let (_, oldest) = next?;
            return Some(if is_full { Span::Forgotten(oldest) } else { Span::Still(oldest) });
        };
        let has_rested = stamp.until != stamp.from;
        if !time.is_past(stamp.until) || has_rested && next.is_none() {
            return Some(Span::Still(value));
        }
        let elapsed = time.since(Time::at(stamp.until));
        let gap = |earlier: Stamp, later: Stamp| later.from.wrapping_sub(earlier.until) as f32;
        Some(match next {
            Some((next, to)) => {
                Span::Between { from: value, to, weight: elapsed / gap(stamp, next), elapsed }
            }
            None => {
                let previous = self.sample(1).map(|(earlier, value)| (value, gap(earlier, stamp)));
                Span::Late { newest: value, previous, late: elapsed }
            }
        })
    }
}

/// One node's samples, for writing.
pub(super) struct TrackMut<'a, T> {
    head: &'a mut Head,
    stamps: &'a mut [Stamp],
    values: &'a mut [T],
}

impl<T: Pod> TrackMut<'_, T> {
    pub(super) fn newest(&mut self) -> Option<&mut Stamp> {
        self.stamps.get_mut(self.head.newest as usize).filter(|_| self.head.len > 0)
    }

    pub(super) fn gap(&mut self) -> &mut GapDelay {
        &mut self.head.gap
    }

    /// Adds a sample, in place of the oldest if need be. It refuses one that is not the newest.
    pub(super) fn push(&mut self, tick: u32, value: &T) -> bool {
        if self.newest().is_some_and(|newest| !is_after(tick, newest.until)) {
            return false;
        }
        let depth = self.stamps.len() as u32;
        let at = self.head.newest.checked_add(1).filter(|&at| at < depth).unwrap_or(0);
        let cells = self.stamps.get_mut(at as usize).zip(self.values.get_mut(at as usize));
        let Some((stamp, slot)) = cells else { return false };
        (*stamp, *slot) = (Stamp { from: tick, until: tick }, *value);
        (self.head.newest, self.head.len) = (at, self.head.len.saturating_add(1).min(depth));
        true
    }
}
