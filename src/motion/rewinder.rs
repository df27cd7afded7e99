//! What a server remembers, to judge a shot as the shooter saw it.

use core::borrow::Borrow;
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::blend::{Timeline, blend_pose};
use super::key::{AsKey, Steps};
use super::tracks::{RingSize, Rings, RingsMut, Track};
use super::{MotionSettings, Time};
use crate::record::{Pose, TransformLayout};
use crate::scene::{NodeCapacityError, Nodes, Place, Placement};
use crate::storage::claim;
use crate::{Storage, StorageError, Transform};

/// How far either side of a missing tick [`Rewinder::state_at`] looks.
const NEARBY: u32 = 4;

/// What a [`Rewinder`] has met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct RewinderCounters {
    /// States dropped because they were no newer than the node's newest.
    pub stale: u64,
}

/// Each node's state over the last ticks, for lag compensation.
///
/// `T` is a [`Placement`], a [`Pose`], the `[Pose; N]` of a whole character, or any `Pod` whose
/// size is a multiple of four and whose alignment is four at most. A game's own struct can be
/// [rewound](Self::rewind) if it is `AsRef<Placement>`.
#[derive(Clone, Debug)]
pub struct Rewinder<T, S> {
    storage: S,
    shape: RingSize,
    states: PhantomData<T>,
    steps: Steps,
    window: u32,
    settings: MotionSettings,
    counters: RewinderCounters,
}

impl<T: Pod> Rewinder<T, ()> {
    /// The storage for `window` ticks of each of `capacity` nodes.
    pub const fn storage_words(capacity: usize, window: usize) -> usize {
        Rings::<T>::words(&shape(capacity, window))
    }
}

const fn shape(capacity: usize, window: usize) -> RingSize {
    RingSize::new(if window == 0 { 0 } else { capacity }, window)
}

impl<T: Pod, S: Storage> Rewinder<T, S> {
    /// A rewinder that keeps `window` ticks for node indices below `capacity`. `settings` are the clients'.
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](Rewinder::storage_words).
    pub fn new(
        capacity: usize,
        window: usize,
        settings: MotionSettings,
        mut storage: S,
    ) -> Result<Self, StorageError> {
        let shape = shape(capacity, window);
        claim(storage.as_mut(), Rings::<T>::words(&shape))?;
        let (steps, counters) = (Steps::DEFAULT, RewinderCounters::default());
        let window = window.try_into().unwrap_or(u32::MAX);
        Ok(Self { storage, shape, states: PhantomData, steps, window, settings, counters })
    }

    /// Says how finely positions are sent, if not as in [`TransformLayout::DEFAULT`]. Clients judge
    /// by that whether a sudden move is a jump, and so does rewinding.
    pub fn set_layout(&mut self, layout: &TransformLayout<'_>) {
        self.steps = Steps::of(layout).whole();
    }

    /// Adds a node's state: every tick where it is simulated, and on receipt, under the
    /// sender's tick, where it is a ghost. A tick no newer than the newest is dropped and counted.
    ///
    /// # Errors
    /// If the node is beyond the capacity.
    pub fn add(&mut self, node: u32, tick: u32, state: &T) -> Result<(), NodeCapacityError> {
        if self.window == 0 {
            return Ok(());
        }
        let mut rings = RingsMut::take(&mut self.storage.as_mut(), &self.shape);
        let mut track = rings.get_mut(node)?;
        match track.is_news(tick) {
            true => track.push(tick, state),
            false => self.counters.stale += 1,
        }
        Ok(())
    }

    /// Forgets a node, so that its index can be reused.
    pub fn remove(&mut self, node: u32) {
        RingsMut::<T>::take(&mut self.storage.as_mut(), &self.shape).clear(node);
    }

    /// What has been met so far.
    pub fn counters(&self) -> RewinderCounters {
        self.counters
    }

    /// The oldest and the newest tick that a node has in the window.
    pub fn ticks(&self, node: u32) -> Option<(u32, u32)> {
        let track = self.rings().get(node)?;
        let tick = |back| track.sample(back).map(|(stamp, _)| stamp.from);
        let newest = tick(0)?;
        let in_window = track.count_after(newest.wrapping_sub(self.window));
        Some((tick(in_window.checked_sub(1)?)?, newest))
    }

    /// A state as it was recorded, and its tick: that of `tick`, or else the nearest within four,
    /// the later of two. `None` outside [`ticks`](Self::ticks).
    pub fn state_at(&self, node: u32, tick: u32) -> Option<(u32, &T)> {
        let recorded = |tick| {
            let track = self.covering(node, Time::at(tick))?;
            let (stamp, state) = track.sample(track.count_after(tick))?;
            (stamp.from == tick).then_some((tick, state))
        };
        self.covering(node, Time::at(tick))?;
        (0..=NEARBY).find_map(|by| {
            recorded(tick.wrapping_add(by)).or_else(|| recorded(tick.wrapping_sub(by)))
        })
    }

    /// Where a node was in the world at `time`, by the interpolation that a client draws with:
    /// in its parent's space, with the parent rewound too. `nodes` gives ids and scales, and
    /// ancestors with no history.
    ///
    /// `None` outside [`ticks`](Self::ticks), or if a parent of that time is gone.
    pub fn rewind(&self, node: u32, time: Time, nodes: &(impl Nodes + ?Sized)) -> Option<Transform>
    where
        T: AsRef<Placement>,
    {
        self.rewind_place(node, time, nodes).map(Place::to_f32)
    }

    /// As [`rewind`](Self::rewind), at the precision of the states and the scene.
    #[expect(private_bounds, reason = "it is for the states that this crate keeps")]
    pub(crate) fn rewind_place(
        &self,
        node: u32,
        time: Time,
        nodes: &(impl Nodes + ?Sized),
    ) -> Option<Place>
    where
        T: AsKey,
    {
        self.covering(node, time)?;
        let (rings, settings) = (self.rings(), &self.settings);
        Timeline { rings, nodes, settings, steps: self.steps }.world(node, time)
    }

    /// A node's pose at `time`, by the interpolation that a client draws with. `None` outside
    /// [`ticks`](Self::ticks).
    pub fn rewind_pose(&self, node: u32, time: Time) -> Option<Pose>
    where
        T: AsRef<Pose>,
    {
        let mut pose = Pose::zeroed();
        blend_pose(
            &self.covering(node, time)?.span(time)?,
            |state| Some(state.as_ref()),
            &mut pose,
        );
        Some(pose)
    }

    /// The parts of a character at `time`, all from the same two ticks. `None` outside
    /// [`ticks`](Self::ticks).
    pub fn rewind_poses<const PARTS: usize>(&self, node: u32, time: Time) -> Option<[Pose; PARTS]>
    where
        T: Borrow<[Pose; PARTS]>,
    {
        let (span, mut poses) = (self.covering(node, time)?.span(time)?, [Pose::EMPTY; PARTS]);
        for (part, pose) in poses.iter_mut().enumerate() {
            blend_pose(&span, |state| <T as Borrow<[Pose; PARTS]>>::borrow(state).get(part), pose);
        }
        Some(poses)
    }

    fn rings(&self) -> Rings<'_, T> {
        Rings::take(&mut self.storage.as_ref(), &self.shape)
    }

    /// A node's samples, if `time` lies within those of the window.
    fn covering(&self, node: u32, time: Time) -> Option<Track<'_, T>> {
        let (oldest, newest) = self.ticks(node)?;
        let offset = |time: Time| time.to_bits().wrapping_sub(Time::at(oldest).to_bits());
        self.rings().get(node).filter(|_| offset(time) <= offset(Time::at(newest)))
    }
}
