//! From what a receiver holds to what a client draws.

mod parts;

use self::parts::{Named, Parts, SECTIONS, Seen, Sizes, Stages};
use super::{MotionSettings, RenderClock, Smoother, SmootherCounters, Time};
use crate::record::{Pose, PoseLayout, TransformLayout};
use crate::replicate::Receiver;
use crate::scene::{NodeCapacityError, NodesMut, Placer, PlacerCounters};
use crate::storage::{claim, take};
use crate::{Storage, StorageError, Transform};

/// What a [`Presenter`] and its parts have met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct PresenterCounters {
    /// Of the smoothing of transforms.
    pub placements: SmootherCounters,
    /// Of the smoothing of poses.
    pub poses: SmootherCounters,
    /// Of the placing of nodes.
    pub placer: PlacerCounters,
    /// Poses not drawn because more entities had one than there is room for. Each waits for room.
    pub poses_without_room: u64,
}

/// Moves a client's nodes smoothly to where a [`Receiver`]'s entities are.
///
/// It joins a [`RenderClock`], a [`Smoother`] of placements, another of poses and a [`Placer`].
/// Call [`receive`](Self::receive) after each packet, and [`advance`](Self::advance) once a frame.
/// It only reads the receiver, whose events are still the game's to take.
///
/// An entity's node is the one at the index of its [slot](crate::replicate::Entity::slot). The
/// presenter writes that node's transform and parent, and the game its scale. The nodes need no ids.
#[derive(Clone, Debug)]
pub struct Presenter<S> {
    storage: S,
    sizes: Sizes,
    settings: MotionSettings,
    clock: RenderClock,
    /// Each call lends them their words.
    stages: Stages<()>,
    /// The receiver's counts when it was last looked at.
    packets: u64,
    connections: u64,
    poses_without_room: u64,
}

impl Presenter<()> {
    /// The storage for `nodes` slots, of which `poses` have a pose at once.
    pub const fn storage_words(nodes: usize, poses: usize, settings: &MotionSettings) -> usize {
        Sizes { nodes, poses, depth: settings.smoother_depth() }.words()
    }
}

impl<S: Storage> Presenter<S> {
    /// A presenter for a receiver with room for `nodes` entities, of which `poses` have a pose at
    /// once.
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](Presenter::storage_words).
    pub fn new(
        nodes: usize,
        poses: usize,
        settings: MotionSettings,
        mut storage: S,
    ) -> Result<Self, StorageError> {
        let sizes = Sizes { nodes, poses, depth: settings.smoother_depth() };
        claim(storage.as_mut(), sizes.words())?;
        let words = storage.as_mut();
        let stages = Stages {
            placer: Placer::new(nodes, &mut *words)?.over(()),
            placements: Smoother::new(nodes, sizes.depth, settings, &mut *words)?.over(()),
            poses: Smoother::new(poses, sizes.depth, settings, &mut *words)?.over(()),
        };
        let clock = RenderClock::new(settings);
        let (packets, connections, poses_without_room) = (0, 0, 0);
        Ok(Self {
            storage,
            sizes,
            settings,
            clock,
            stages,
            packets,
            connections,
            poses_without_room,
        })
    }

    /// Takes in what has come, changed and gone. Call it after each packet that `receiver` reads:
    /// a value that is replaced between two calls is never drawn. Call it before setting up the
    /// nodes of new entities, since it clears those whose slots have changed hands.
    ///
    /// An entity is drawn by the first of `transforms` that it has, and the first of `poses`. Axes
    /// that are not sent keep the node's values. One with no transform here, as its owner has none,
    /// is the game's to move, and can still be ridden on.
    ///
    /// The node of an entity that has gone becomes a root at the origin. When either end restarts,
    /// so does the clock.
    ///
    /// # Errors
    /// If a slot is beyond the capacity or the nodes. The other entities are taken in.
    pub fn receive(
        &mut self,
        receiver: &Receiver<impl Storage>,
        transforms: &[TransformLayout<'_>],
        poses: &[PoseLayout<'_>],
        nodes: &mut (impl NodesMut + ?Sized),
    ) -> Result<(), NodeCapacityError> {
        let counts = receiver.counters();
        let is_fresh = counts.connections != self.connections || counts.packets < self.packets;
        let saw_every_packet = counts.packets.wrapping_sub(self.packets) <= 1;
        (self.packets, self.connections) = (counts.packets, counts.connections);
        if is_fresh {
            self.clock = RenderClock::new(self.settings);
        }
        if let Some(tick) = receiver.tick() {
            self.clock.observe(tick);
        }

        let mut parts = Parts::lend(self.storage.as_mut(), self.sizes, &self.stages);
        parts.forget_gone(receiver.entities().filter(|_| !is_fresh), nodes);
        let has_new_room =
            parts.free_poses(|id| poses.iter().any(|pose| receiver.levels(pose, id).is_some()));
        let capacity = self.sizes.nodes.min(nodes.count() as usize);
        let mut outcome = Ok(());
        for entity in receiver.entities() {
            let node = entity.slot as u32;
            let Some(seen) = parts.seen.get_mut(entity.slot).filter(|_| entity.slot < capacity)
            else {
                outcome = outcome.and(Err(NodeCapacityError { node, capacity }));
                continue;
            };
            if (seen.id, seen.changed_at) != (entity.id, entity.changed_at) {
                (seen.id, seen.changed_at) = (entity.id, entity.changed_at);
                // After two changes, this would be the rest of a value that was never seen.
                if saw_every_packet {
                    parts.rest_until(node, entity.held_until);
                }
                let present = nodes.node(node).map_or(Transform::IDENTITY, |node| node.transform);
                outcome = outcome.and(parts.add_transform(receiver, &entity, transforms, present));
                self.poses_without_room +=
                    u64::from(parts.add_pose(receiver, &entity, poses).is_none());
            } else if has_new_room && seen.pose_row().is_none() {
                parts.add_pose(receiver, &entity, poses);
            }
            parts.rest_until(node, entity.current_at);
        }
        self.stages = parts.stages.over([(); 3]);
        outcome
    }

    /// Lets `seconds` pass, and moves the nodes and the poses to the instant that it returns. That
    /// is `None` until a packet has been received.
    pub fn advance(&mut self, seconds: f32, nodes: &mut (impl NodesMut + ?Sized)) -> Option<Time> {
        let time = self.clock.advance(seconds)?;
        let Parts { seen, drawn, drawn_poses, mut stages, .. } =
            Parts::lend(self.storage.as_mut(), self.sizes, &self.stages);
        let scene = &mut Named { seen, nodes };
        // Neither can fail: each output is as long as its smoother.
        stages
            .placer
            .apply(stages.placements.sample(time, scene, drawn).unwrap_or_default(), scene);
        let _ = stages.poses.sample(time, drawn_poses);
        self.stages = stages.over([(); 3]);
        Some(time)
    }

    /// Whether a node has been given a place. Do not draw it until then: its entity has only just
    /// come, or has come ahead of its parent. It stays false for an entity with no transform here,
    /// which the game places and draws as it sees fit.
    pub fn is_placed(&self, node: u32) -> bool {
        self.stages().placer.is_placed(node)
    }

    /// The pose to draw on a node; `None` if its entity has none.
    pub fn pose(&self, node: u32) -> Option<&Pose> {
        let [seen, _, _, poses, ..] = self.sections();
        let seen = take::<Seen>(&mut { seen }, self.sizes.nodes).get(node as usize)?;
        take(&mut { poses }, self.sizes.poses).get(seen.pose_row()? as usize)
    }

    /// The instant that a node was last drawn at, which a server rewinds it to.
    pub fn drawn_at(&self, node: u32) -> Option<Time> {
        self.stages().placements.drawn_at(node)
    }

    /// What has been met so far.
    pub fn counters(&self) -> PresenterCounters {
        let Stages { placer, placements, poses } = self.stages();
        PresenterCounters {
            placements: placements.counters(),
            poses: poses.counters(),
            placer: placer.counters(),
            poses_without_room: self.poses_without_room,
        }
    }

    fn sections(&self) -> [&[u32]; SECTIONS] {
        let words = &mut self.storage.as_ref();
        self.sizes.sections().map(|len| take(words, len))
    }

    fn stages(&self) -> Stages<&[u32]> {
        let [.., placer, placements, poses] = self.sections();
        self.stages.over([placer, placements, poses])
    }
}
