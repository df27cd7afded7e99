//! What a client draws between packets, for samples from any source.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::blend::blend_pose;
use super::canvas::{Canvas, SmootherCounters};
use super::key::{Key, Steps};
use super::path::{FrameTime, KeyLevels, PathParts, PathPartsMut, Paths};
use super::tracks::{RingSize, Rings, RingsMut};
use super::{MotionSettings, Time};
use crate::record::{AsStridedMut, Pose, TransformLayout};
use crate::scene::{NO_PARENT, NodeCapacityError, Nodes, Place, Placement, Spot};
use crate::storage::{claim, parts};
use crate::{Storage, StorageError};

/// What a [`Smoother`] can keep: a [`Placement`] or a [`Pose`].
#[expect(private_bounds, reason = "sealed")]
pub trait Smoothed: Sealed {}

impl Smoothed for Placement {}
impl Smoothed for Pose {}

trait Sealed {
    /// What its rings hold. They come first in the storage.
    type Sample: Pod;
    /// Whether they are those of paths.
    const HAS_PATHS: bool;
}

impl Sealed for Placement {
    type Sample = Key;
    const HAS_PATHS: bool = true;
}

impl Sealed for Pose {
    type Sample = Self;
    const HAS_PATHS: bool = false;
}

/// Keeps each node's newest samples of `T`, a [`Placement`] or a [`Pose`], and blends them.
///
/// As packets arrive, call [`rest_until`](Self::rest_until) and `add`. Once a frame, call `sample`. When an
/// entity goes, call [`remove`](Self::remove).
#[derive(Clone, Debug)]
pub struct Smoother<T, S> {
    storage: S,
    shape: RingSize,
    samples: PhantomData<T>,
    settings: MotionSettings,
    /// The instant that was last sampled.
    drawn: Option<Time>,
    counters: SmootherCounters,
}

parts! {
    /// What a smoother of placements keeps. One of poses has only rings.
    struct SmootherParts / SmootherPartsMut(size: RingSize) {
        paths: (PathParts / PathPartsMut; size),
        /// Of each node's layout.
        steps: [Steps; size.nodes],
    }
}

impl<T: Smoothed> Smoother<T, ()> {
    /// The storage for `depth` samples of each of `capacity` nodes.
    pub const fn storage_words(capacity: usize, depth: usize) -> usize {
        let shape = RingSize::new(capacity, depth);
        match T::HAS_PATHS {
            true => SmootherParts::words(&shape),
            false => Rings::<T::Sample>::words(&shape),
        }
    }
}

impl<T: Smoothed, S: Storage> Smoother<T, S> {
    /// A smoother for node indices below `capacity`, which keeps `depth` samples of each:
    /// see [`MotionSettings::smoother_depth`].
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](Smoother::storage_words).
    pub fn new(
        capacity: usize,
        depth: usize,
        settings: MotionSettings,
        mut storage: S,
    ) -> Result<Self, StorageError> {
        claim(storage.as_mut(), Smoother::<T, ()>::storage_words(capacity, depth))?;
        let (shape, counters) = (RingSize::new(capacity, depth), SmootherCounters::default());
        Ok(Self { storage, shape, samples: PhantomData, settings, drawn: None, counters })
    }

    /// Notes that a node's newest sample was still true at `tick`. The node is then known to rest:
    /// it is not extrapolated, and it moves off from `tick` and not from when it stopped.
    ///
    /// An older tick, or a node with no samples, is ignored.
    pub fn rest_until(&mut self, node: u32, tick: u32) {
        let mut rings = RingsMut::<T::Sample>::take(&mut self.storage.as_mut(), &self.shape);
        if let Ok(mut track) = rings.get_mut(node) {
            track.rest_until(tick);
        }
    }

    /// Forgets a node's samples, so that its index can be reused. Its next is not blended with
    /// those before.
    pub fn remove(&mut self, node: u32) {
        RingsMut::<T::Sample>::take(&mut self.storage.as_mut(), &self.shape).clear(node);
        if T::HAS_PATHS {
            paths_and_steps(self.storage.as_mut(), &self.shape, &self.settings).0.cut(node);
        }
    }

    /// The instant that a node was last drawn at: the clock's, less its gap delay. This is what
    /// the server must rewind it to.
    pub fn drawn_at(&self, node: u32) -> Option<Time> {
        let rings = Rings::<T::Sample>::take(&mut self.storage.as_ref(), &self.shape);
        Some(rings.get(node)?.own_time(self.drawn?))
    }

    /// What has been done so far.
    pub fn counters(&self) -> SmootherCounters {
        self.counters
    }

    /// Moves on to `time`, if an output of `len` entries has one for each node that has samples.
    fn begin_frame(&mut self, time: Time, len: usize) -> Result<FrameTime, NodeCapacityError> {
        let rings = Rings::<T::Sample>::take(&mut self.storage.as_ref(), &self.shape);
        match self.shape.indices().skip(len).find(|&node| rings.get(node).is_some()) {
            Some(node) => Err(NodeCapacityError { node, capacity: len }),
            None => Ok(FrameTime::next(&mut self.drawn, time)),
        }
    }
}

impl<S: Storage> Smoother<Placement, S> {
    /// Says what layout a node's samples come from. Motion of less than a step a tick is then drawn
    /// as motion, jumps are judged in the layout's unit, and axes that it does not send are taken
    /// from the scene.
    ///
    /// # Errors
    /// If the node is beyond the capacity.
    pub fn set_layout(
        &mut self,
        node: u32,
        layout: &TransformLayout<'_>,
    ) -> Result<(), NodeCapacityError> {
        let (_, steps) = paths_and_steps(self.storage.as_mut(), &self.shape, &self.settings);
        let error = NodeCapacityError { node, capacity: self.shape.nodes };
        steps.get_mut(node as usize).map(|steps| *steps = Steps::of(layout)).ok_or(error)
    }

    /// Adds the sample of `tick`. One that is no newer than the newest is dropped and counted.
    ///
    /// # Errors
    /// If the node is beyond the capacity.
    pub fn add(&mut self, tick: u32, placement: &Placement) -> Result<(), NodeCapacityError> {
        let Spot { node, parent_id, place: transform } = placement.into();
        let (mut paths, steps) =
            paths_and_steps(self.storage.as_mut(), &self.shape, &self.settings);
        let mut path = paths.get(node)?;
        if !path.track.is_news(tick) {
            self.counters.stale += 1;
            return Ok(());
        }
        let key = match steps.get(node as usize).filter(|steps| steps.are_known()) {
            Some(steps) => {
                let sent = steps.fill(transform, &Place::IDENTITY);
                (Key::new(parent_id, sent, *steps), KeyLevels::Known)
            }
            None => (Key::new(parent_id, transform, Steps::DEFAULT), KeyLevels::Unknown),
        };
        path.add(tick, key, self.drawn);
        Ok(())
    }

    /// Fills the front of `out` with the placement at `time` of each node that has samples, in
    /// index order, and returns that part. `nodes` is the scene that they are applied to, which
    /// gives ids, scales and present parents. The rest of `out` is scratch.
    ///
    /// # Errors
    /// If such a node's index is beyond the length of `out`. Nothing is changed.
    pub fn sample<'a>(
        &mut self,
        time: Time,
        nodes: &(impl Nodes + ?Sized),
        out: &'a mut [Placement],
    ) -> Result<&'a [Placement], NodeCapacityError> {
        let moment = self.begin_frame(time, out.len())?;
        let (mut paths, _) = paths_and_steps(self.storage.as_mut(), &self.shape, &self.settings);
        let end = self.shape.indices().end;
        let mut node = paths.reel.next_off(0);
        while node < end {
            paths.keep_time(node, nodes.node(node).map_or(NO_PARENT, |node| node.parent), moment);
            node = paths.reel.next_off(node + 1);
        }

        // The reel's placements go to their nodes' indices, and are then closed up among the others.
        let by_index = &mut *out;
        self.counters.interpolated += paths.reel.play(
            time,
            #[inline(always)]
            move |node, transform, _| {
                if let Some(placement) = by_index.get_mut(node as usize) {
                    *placement = Placement { node, parent_id: 0, transform };
                }
            },
        );
        let (mut canvas, mut next) = (Canvas::new(out), 0);
        while next < end {
            let node = paths.reel.next_off(next);
            canvas.keep(next as usize..node as usize);
            if let Some(blend) = paths.draw(node, moment, nodes) {
                self.counters.count(blend.outcome);
                canvas.push(node, &blend);
            }
            next = node.saturating_add(1);
        }
        Ok(canvas.finish())
    }
}

/// The paths, and the steps of each node's layout.
#[inline]
fn paths_and_steps<'a>(
    mut words: &'a mut [u32],
    shape: &'a RingSize,
    settings: &'a MotionSettings,
) -> (Paths<'a>, &'a mut [Steps]) {
    let SmootherPartsMut { paths, steps, .. } = SmootherPartsMut::take(&mut words, shape);
    (Paths::new(paths, settings), steps)
}

impl<S: Storage> Smoother<Pose, S> {
    /// Adds a node's pose at `tick`. One that is no newer than the newest is dropped and counted.
    ///
    /// # Errors
    /// If the node is beyond the capacity.
    pub fn add(&mut self, node: u32, tick: u32, pose: &Pose) -> Result<(), NodeCapacityError> {
        let mut rings = RingsMut::take(&mut self.storage.as_mut(), &self.shape);
        let mut track = rings.get_mut(node)?;
        if !track.is_news(tick) {
            self.counters.stale += 1;
            return Ok(());
        }
        if let Some(drawn) = self.drawn {
            track.move_off(tick, track.shared().own_time(drawn), &self.settings);
        }
        track.gap().observe(tick, &self.settings);
        track.push(tick, pose);
        Ok(())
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
        let moment = self.begin_frame(time, out.len())?;
        let mut rings = RingsMut::<Pose>::take(&mut self.storage.as_mut(), &self.shape);
        for node in self.shape.indices() {
            let Some(gap) = rings.gap(node) else { continue };
            gap.advance(moment.elapsed, 0.0, &self.settings);
            let track = rings.shared().get(node);
            if let Some(span) = track.and_then(|track| track.span(track.own_time(time))) {
                self.counters.count(blend_pose(&span, |pose| Some(pose), &mut pose));
                out.set(node as usize, pose);
            }
        }
        Ok(())
    }
}
