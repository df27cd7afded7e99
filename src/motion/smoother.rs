//! What a client draws between packets.

use bytemuck::Pod;
use posewire_simd::slerp;

use super::blend::{Outcome, Timeline, blend_pose};
use super::tracks::Tracks;
use super::{MotionSettings, Time};
use crate::record::{AsStridedMut, Pose};
use crate::scene::{NO_PARENT, NodeCapacityError, Nodes, Placement};
use crate::tick::{is_after, ticks_after};
use crate::{Backend, Quat, Storage, StorageError};

/// What a [`Smoother`] has done. A node that rests counts in none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SmootherCounters {
    /// Samples dropped because they were no newer than the newest.
    pub stale: u64,
    /// Values drawn between two samples.
    pub interpolated: u64,
    /// Values drawn past the newest sample.
    pub extrapolated: u64,
    /// Values held back because the next sample is a jump away, or its parent is missing.
    pub snapped: u64,
    /// Values held for want of a sample. Many mean that the delay or the depth is too small.
    pub starved: u64,
}

impl SmootherCounters {
    fn count(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Still => {}
            Outcome::Interpolated => self.interpolated += 1,
            Outcome::Extrapolated => self.extrapolated += 1,
            Outcome::Snapped => self.snapped += 1,
            Outcome::Starved => self.starved += 1,
        }
    }
}

/// Keeps each node's newest samples of `T`, a [`Placement`] or a [`Pose`], and blends them.
///
/// As packets arrive, call [`rest_until`](Self::rest_until) and `add`. Once a frame, call `sample`. When an
/// entity goes, call [`remove`](Self::remove).
#[derive(Clone, Debug)]
pub struct Smoother<T, S> {
    tracks: Tracks<T, S>,
    settings: MotionSettings,
    /// The instant that was last sampled.
    drawn: Option<Time>,
    counters: SmootherCounters,
}

impl<T: Pod> Smoother<T, ()> {
    /// The storage for `depth` samples of each of `capacity` nodes.
    pub const fn storage_words(capacity: usize, depth: usize) -> usize {
        Tracks::<T, ()>::storage_words(capacity, depth)
    }
}

impl<T: Pod, S: Storage> Smoother<T, S> {
    /// A smoother for node indices below `capacity`, which keeps `depth` samples of each:
    /// see [`MotionSettings::smoother_depth`].
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](Smoother::storage_words).
    pub fn new(
        capacity: usize,
        depth: usize,
        settings: MotionSettings,
        storage: S,
    ) -> Result<Self, StorageError> {
        let tracks = Tracks::new(capacity, depth, storage)?;
        Ok(Self { tracks, settings, drawn: None, counters: SmootherCounters::default() })
    }

    /// Notes that a node's newest sample was still true at `tick`. The node is then known to rest:
    /// it is not extrapolated, and it moves off from `tick` and not from when it stopped.
    ///
    /// An older tick, or a node with no samples, is ignored.
    pub fn rest_until(&mut self, node: u32, tick: u32) {
        let Ok(mut track) = self.tracks.get_mut(node) else { return };
        if let Some(newest) = track.newest().filter(|newest| is_after(tick, newest.until)) {
            newest.until = tick;
            track.gap().rest_until(tick);
        }
    }

    /// Forgets a node, so that its index can be reused. Its next sample is not blended with those
    /// before.
    pub fn remove(&mut self, node: u32) {
        self.tracks.clear(node);
    }

    fn add_sample(&mut self, node: u32, tick: u32, value: &T) -> Result<(), NodeCapacityError> {
        let drawn = self.drawn_at(node);
        let mut track = self.tracks.get_mut(node)?;
        if let Some((newest, drawn)) = track.newest().zip(drawn) {
            // The news of how long a rest lasted may have been lost. The node has been drawn at
            // rest until now, so that is when it moves off.
            let silence = ticks_after(tick, newest.until);
            let rested =
                newest.until != newest.from || silence > self.settings.longest_gap() as i32;
            let drawn_for = ticks_after(drawn.tick(), newest.until);
            if rested && drawn_for > 0 && silence > 0 {
                let until = newest.until.wrapping_add_signed(drawn_for.min(silence - 1));
                newest.until = until;
                track.gap().rest_until(until);
            }
        }
        if track.push(tick, value) {
            track.gap().observe(tick, &self.settings);
        } else {
            self.counters.stale += 1;
        }
        Ok(())
    }

    /// Moves on to `time`, and each node's gap delay with it.
    #[inline]
    fn advance(&mut self, time: Time, parent: impl Fn(u32) -> u32) {
        let elapsed = self.drawn.replace(time).map_or(0.0, |drawn| time.since(drawn));
        self.tracks.advance_gaps(elapsed, &self.settings, parent);
    }

    /// Checks that an output of `len` entries has one for each node that has samples.
    fn check_room(&self, len: usize) -> Result<(), NodeCapacityError> {
        let mut beyond = self.tracks.nodes().skip(len);
        match beyond.find(|&node| self.tracks.get(node).is_some()) {
            Some(node) => Err(NodeCapacityError { node, capacity: len }),
            None => Ok(()),
        }
    }
}

impl<T: Pod, S: AsRef<[u32]>> Smoother<T, S> {
    /// The instant that a node was last drawn at: the clock's, less its gap delay. This is what
    /// the server must rewind it to.
    pub fn drawn_at(&self, node: u32) -> Option<Time> {
        Some(self.tracks.get(node)?.own_time(self.drawn?))
    }

    /// What has been done so far.
    pub fn counters(&self) -> SmootherCounters {
        self.counters
    }
}

impl<T: Pod, S> Smoother<T, S> {
    /// This smoother on other storage, which must hold the same words.
    pub(super) fn over<R>(&self, storage: R) -> Smoother<T, R> {
        let Self { settings, drawn, counters, .. } = *self;
        Smoother { tracks: self.tracks.over(storage), settings, drawn, counters }
    }
}

impl<S: Storage> Smoother<Placement, S> {
    /// Adds the sample of `tick`. One that is no newer than the newest is dropped and counted.
    ///
    /// If some axes are not sent for a node that rides or is ridden on, fill them in from the
    /// scene: a change of parent is worked out from whole transforms.
    ///
    /// # Errors
    /// If the node is beyond the capacity.
    pub fn add(&mut self, tick: u32, placement: &Placement) -> Result<(), NodeCapacityError> {
        self.add_sample(placement.node, tick, placement)
    }

    /// Fills the front of `out` with the placement at `time` of each node that has samples, in
    /// index order, and returns that part. `nodes` is the scene that they are applied to, which
    /// gives ids, scales and present parents.
    ///
    /// # Errors
    /// If such a node's index is beyond the length of `out`. Nothing is changed.
    pub fn sample<'a>(
        &mut self,
        time: Time,
        nodes: &(impl Nodes + ?Sized),
        out: &'a mut [Placement],
    ) -> Result<&'a [Placement], NodeCapacityError> {
        self.check_room(out.len())?;
        self.advance(time, |node| nodes.node(node).map_or(NO_PARENT, |node| node.parent));
        let timeline = Timeline { rings: self.tracks.rings(), nodes, settings: &self.settings };
        let blends = self.tracks.nodes().filter_map(|node| timeline.blend(node, time));
        let (mut turns, mut len) = (Turns::NONE, 0);
        for blend in blends {
            let Some(placement) = out.get_mut(len) else { break };
            *placement = blend.placement;
            self.counters.count(blend.outcome);
            if let Some((target, weight)) = blend.turn {
                turns.add(out, len, target, weight);
            }
            len += 1;
        }
        turns.flush(out);
        Ok(out.get(..len).unwrap_or_default())
    }
}

impl<S: Storage> Smoother<Pose, S> {
    /// Adds a node's pose at `tick`. One that is no newer than the newest is dropped and counted.
    ///
    /// # Errors
    /// If the node is beyond the capacity.
    pub fn add(&mut self, node: u32, tick: u32, pose: &Pose) -> Result<(), NodeCapacityError> {
        self.add_sample(node, tick, pose)
    }

    /// Writes each node's pose at `time` to `out[node]`. That of a node with no samples is left
    /// alone.
    ///
    /// # Errors
    /// If a node with samples is beyond the length of `out`. Nothing is changed.
    pub fn sample(
        &mut self,
        time: Time,
        out: &mut (impl AsStridedMut<Pose> + ?Sized),
    ) -> Result<(), NodeCapacityError> {
        let (out, mut pose) = (out.as_strided_mut(), Pose::EMPTY);
        self.check_room(out.len())?;
        self.advance(time, |_| NO_PARENT);
        for node in self.tracks.nodes() {
            if let Some(span) =
                self.tracks.get(node).and_then(|track| track.span(track.own_time(time)))
            {
                self.counters.count(blend_pose(span, &mut pose));
                out.set(node as usize, pose);
            }
        }
        Ok(())
    }
}

const BATCH: usize = 8;

/// Rotations that wait for enough others to fill the lanes.
struct Turns {
    at: [usize; BATCH],
    targets: [Quat; BATCH],
    weights: [f32; BATCH],
    len: usize,
}

impl Turns {
    const NONE: Self =
        Self { at: [0; BATCH], targets: [Quat::IDENTITY; BATCH], weights: [0.0; BATCH], len: 0 };

    #[inline]
    fn add(&mut self, out: &mut [Placement], at: usize, target: Quat, weight: f32) {
        let mut entries = self.at.iter_mut().zip(&mut self.targets).zip(&mut self.weights);
        if let Some(((a, t), w)) = entries.nth(self.len) {
            (*a, *t, *w) = (at, target, weight);
            self.len += 1;
        }
        if self.len == BATCH {
            self.flush(out);
        }
    }

    fn flush(&mut self, out: &mut [Placement]) {
        let len = core::mem::take(&mut self.len);
        let mut rotations =
            self.at.map(|at| out.get(at).map_or(Quat::IDENTITY, |p| p.transform.rotation));
        let weights = self.weights.get(..len).unwrap_or_default();
        slerp(Backend::detect(), &mut rotations, &self.targets, weights);
        for (&at, rotation) in self.at.iter().zip(rotations).take(len) {
            if let Some(placement) = out.get_mut(at) {
                placement.transform.rotation = rotation;
            }
        }
    }
}
