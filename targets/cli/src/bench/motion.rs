//! What the jobs work on: the moving part of the built-in scene, repeated to any size.

use anyhow::Result;
use posewire::Transform;
use posewire::record::Pose;
use posewire::scene::{NO_PARENT, Node};

use crate::rig::{Choice, Rig};
use crate::snapshot::Snapshot;
use crate::source::{Harbour, Source};

/// A million poses would take gigabytes to smooth.
const MOST_POSES: usize = 50_000;

pub(super) struct Motion {
    pub(super) entities: usize,
    ticks: Vec<Snapshot>,
    /// The indices of the scene's entities that are always on the move.
    movers: Vec<usize>,
}

impl Motion {
    pub(super) fn new(entities: usize) -> Result<Self> {
        let harbour = Harbour::new(&Rig::new(Harbour::joints(), Choice::Trunk(Pose::SLOTS))?, 30.0);
        let at = |tick| {
            let mut world = Snapshot::default();
            harbour.fill(tick, &mut world);
            world
        };
        let ticks: Vec<Snapshot> = (0..harbour.ticks()).map(at).collect();
        let moves =
            |&at: &usize| ticks.array_windows().all(|[a, b]| a.transforms[at] != b.transforms[at]);
        let movers = (0..ticks[0].ids.len()).filter(moves).collect();
        Ok(Self { entities, ticks, movers })
    }

    pub(super) fn characters(&self) -> usize {
        self.entities.min(MOST_POSES)
    }

    /// Each copy of the scene is at another time.
    pub(super) fn transforms(&self, tick: u32) -> Vec<Transform> {
        let transform = |index: usize| {
            let (copy, mover) = (index / self.movers.len(), index % self.movers.len());
            self.world(tick, copy).transforms[self.movers[mover]]
        };
        (0..self.entities).map(transform).collect()
    }

    pub(super) fn poses(&self, tick: u32) -> Vec<Pose> {
        let copies = (0..).flat_map(|copy| &self.world(tick, copy).poses);
        copies.map(|pose| Pose::new(pose)).take(self.characters()).collect()
    }

    /// Four levels of equal size, in which each node hangs from a scattered one of the level above.
    pub(super) fn forest(&self) -> Vec<Node> {
        let level = self.entities.div_ceil(4);
        let node = |(index, transform): (usize, Transform)| {
            let above = (index / level).checked_sub(1);
            let parent = above.map(|above| above * level + index.wrapping_mul(7919) % level);
            Node {
                parent: parent.map_or(NO_PARENT, |at| at as u32),
                ..Node::new(index as u32 + 1, transform)
            }
        };
        self.transforms(0).into_iter().enumerate().map(node).collect()
    }

    /// Time runs back and forth, so that it never jumps.
    fn world(&self, tick: u32, copy: usize) -> &Snapshot {
        let last = self.ticks.len() - 1;
        &self.ticks[((tick as usize + 37 * copy) % (2 * last)).abs_diff(last)]
    }
}
