//! What a presenter keeps in its storage, and the steps that change it.

use bytemuck::{Pod, Zeroable};

use crate::motion::Smoother;
use crate::record::{Pose, PoseLayout, TransformLayout};
use crate::replicate::{Entity, Receiver};
use crate::scene::{NO_PARENT, Node, NodeCapacityError, Nodes, NodesMut, Placement, Placer};
use crate::storage::{take_mut, words_for};
use crate::{Storage, Transform};

pub(super) const SECTIONS: usize = 7;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    pub(super) nodes: usize,
    pub(super) poses: usize,
    pub(super) depth: usize,
}

impl Sizes {
    /// The words of each of the fields of [`Parts`], in order.
    pub(super) const fn sections(self) -> [usize; SECTIONS] {
        let Self { nodes, poses, depth } = self;
        [
            words_for::<Seen>(nodes),
            words_for::<Placement>(nodes),
            words_for::<u32>(poses),
            words_for::<Pose>(poses),
            Placer::storage_words(nodes),
            Smoother::<Placement, _>::storage_words(nodes, depth),
            Smoother::<Pose, _>::storage_words(poses, depth),
        ]
    }

    pub(super) const fn words(self) -> usize {
        let (mut rest, mut sum): (&[usize], usize) = (&self.sections(), 0);
        while let [first, others @ ..] = rest {
            (rest, sum) = (others, sum.saturating_add(*first));
        }
        sum
    }
}

/// The parts that do the work.
#[derive(Clone, Debug)]
pub(super) struct Stages<S> {
    pub(super) placer: Placer<S>,
    pub(super) placements: Smoother<Placement, S>,
    /// By row, because a ring of poses for every node would be mostly empty.
    pub(super) poses: Smoother<Pose, S>,
}

impl<S> Stages<S> {
    pub(super) fn over<R>(&self, [placer, placements, poses]: [R; 3]) -> Stages<R> {
        Stages {
            placer: self.placer.over(placer),
            placements: self.placements.over(placements),
            poses: self.poses.over(poses),
        }
    }
}

/// What was last taken in of a slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Seen {
    /// 0 if it is empty.
    pub(super) id: u32,
    pub(super) changed_at: u32,
    /// One more than the row of its pose; 0 if it has none.
    pose: u32,
}

impl Seen {
    pub(super) fn pose_row(&self) -> Option<u32> {
        self.pose.checked_sub(1)
    }

    /// Whether `entity` is the one that was seen, and not a new one with its id.
    fn is(&self, entity: &Entity) -> bool {
        let has_only_spawned = entity.held_until == entity.changed_at;
        self.id == entity.id && (self.changed_at == entity.changed_at || !has_only_spawned)
    }
}

/// A presenter's storage, carved up.
pub(super) struct Parts<'a> {
    pub(super) seen: &'a mut [Seen],
    /// Scratch.
    pub(super) drawn: &'a mut [Placement],
    /// For each row of poses, one more than its node; 0 if it is free.
    posed_nodes: &'a mut [u32],
    pub(super) drawn_poses: &'a mut [Pose],
    pub(super) stages: Stages<&'a mut [u32]>,
}

impl<'a> Parts<'a> {
    pub(super) fn lend(mut words: &'a mut [u32], sizes: Sizes, stages: &Stages<()>) -> Self {
        let [mut seen, mut drawn, posed_nodes, mut drawn_poses, lent @ ..] =
            sizes.sections().map(|len| take_mut(&mut words, len));
        Self {
            seen: take_mut(&mut seen, sizes.nodes),
            drawn: take_mut(&mut drawn, sizes.nodes),
            posed_nodes,
            drawn_poses: take_mut(&mut drawn_poses, sizes.poses),
            stages: stages.over(lent),
        }
    }

    /// Forgets each node that is not among `entities`, which are in the order of their slots.
    pub(super) fn forget_gone(
        &mut self,
        entities: impl Iterator<Item = Entity>,
        nodes: &mut (impl NodesMut + ?Sized),
    ) {
        let mut entities = entities.peekable();
        let gone = (0..NO_PARENT).zip(&*self.seen).filter(|&(node, seen)| {
            let entity = entities.next_if(|entity| entity.slot == node as usize);
            seen.id != 0 && !entity.is_some_and(|entity| seen.is(&entity))
        });
        let list: &mut [u32] = bytemuck::try_cast_slice_mut(self.drawn).unwrap_or_default();
        let count = list.iter_mut().zip(gone).map(|(entry, (node, _))| *entry = node).count();
        let gone = list.get(..count).unwrap_or_default();

        self.stages.placer.remove(gone, &mut Named { seen: self.seen, nodes });
        for &node in gone {
            nodes.place(node, NO_PARENT, Transform::IDENTITY);
            self.stages.placements.remove(node);
            if let Some(seen) = self.seen.get_mut(node as usize) {
                seen.id = 0;
            }
        }
    }

    /// Frees the row of each pose whose entity has gone, or has one no longer. Returns whether
    /// there was any.
    pub(super) fn free_poses(&mut self, has_pose: impl Fn(u32) -> bool) -> bool {
        let mut any = false;
        for (row, node) in (0..u32::MAX).zip(&mut *self.posed_nodes) {
            let seen = node.checked_sub(1).and_then(|node| self.seen.get_mut(node as usize));
            if let Some(seen) = seen.filter(|seen| seen.id == 0 || !has_pose(seen.id)) {
                (seen.pose, *node) = (0, 0);
                self.stages.poses.remove(row);
                any = true;
            }
        }
        any
    }

    pub(super) fn rest_until(&mut self, node: u32, tick: u32) {
        self.stages.placements.rest_until(node, tick);
        if let Some(row) = self.seen.get(node as usize).and_then(Seen::pose_row) {
            self.stages.poses.rest_until(row, tick);
        }
    }

    /// `present` gives the axes that are not sent.
    pub(super) fn add_transform(
        &mut self,
        receiver: &Receiver<impl Storage>,
        entity: &Entity,
        layouts: &[TransformLayout<'_>],
        present: Transform,
    ) -> Result<(), NodeCapacityError> {
        let (node, mut sent) = (entity.slot as u32, [present]);
        let has = |layout: &&_| receiver.dequantize(*layout, &[entity.id], &mut sent) == 1;
        let Some(layout) = layouts.iter().find(has) else {
            self.stages.placements.remove(node);
            return Ok(());
        };
        self.stages.placer.set_axes(node, layout.axes())?;
        let ([transform], parent_id) = (sent, entity.parent_id);
        self.stages.placements.add(entity.changed_at, &Placement { node, parent_id, transform })
    }

    /// `None` if the entity has a pose and there is no room for it.
    pub(super) fn add_pose(
        &mut self,
        receiver: &Receiver<impl Storage>,
        entity: &Entity,
        layouts: &[PoseLayout<'_>],
    ) -> Option<()> {
        let sent = layouts.iter().find_map(|layout| receiver.get::<Pose>(layout, entity.id));
        let Some(pose) = &sent else { return Some(()) };
        let seen = self.seen.get_mut(entity.slot)?;
        if seen.pose == 0 {
            let rows = self.posed_nodes.iter_mut().zip(&mut *self.drawn_poses);
            let (row, (node, drawn)) =
                (1..u32::MAX).zip(rows).find(|(_, (node, _))| **node == 0)?;
            (seen.pose, *node, *drawn) = (row, entity.slot as u32 + 1, *pose);
        }
        self.stages.poses.add(seen.pose_row()?, entity.changed_at, pose).ok()
    }
}

/// The game's nodes, under the ids of the entities in their slots.
pub(super) struct Named<'a, N: ?Sized> {
    pub(super) seen: &'a [Seen],
    pub(super) nodes: &'a mut N,
}

impl<N: Nodes + ?Sized> Nodes for Named<'_, N> {
    fn count(&self) -> u32 {
        self.nodes.count()
    }

    #[inline]
    fn node(&self, index: u32) -> Option<Node> {
        let id = self.seen.get(index as usize).map_or(0, |seen| seen.id);
        Some(Node { id, ..self.nodes.node(index)? })
    }

    fn find(&self, id: u32) -> Option<u32> {
        (0..NO_PARENT).zip(self.seen).find_map(|(index, seen)| (seen.id == id).then_some(index))
    }
}

impl<N: NodesMut + ?Sized> NodesMut for Named<'_, N> {
    #[inline]
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        self.nodes.place(index, parent, transform);
    }
}
