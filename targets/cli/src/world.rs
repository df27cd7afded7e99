//! Puts entities under their parents as a game would, to find where they stand in the world.

use std::collections::HashMap;

use anyhow::Result;
use posewire::Transform;
use posewire::scene::{Frame, Node, Nodes, NodesMut, Placement, Placer};

use crate::snapshot::Snapshot;

/// A child whose parent is missing stays where it was, or is left out if it has been nowhere yet.
pub(crate) struct World {
    scene: Scene,
    placer: Placer<Vec<u32>>,
    placed: Snapshot,
    lost_a_chain: bool,
}

#[derive(Default)]
struct Scene {
    nodes: Vec<Node>,
    index_of: HashMap<u32, u32>,
    unused: Vec<u32>,
}

impl World {
    pub(crate) fn new(capacity: usize) -> Result<Self> {
        let placer = Placer::new(capacity, vec![0; Placer::storage_words(capacity)])?;
        Ok(Self {
            scene: Scene::default(),
            placer,
            placed: Snapshot::default(),
            lost_a_chain: false,
        })
    }

    pub(crate) fn update(&mut self, local: &Snapshot) {
        let Self { scene, placer, placed, lost_a_chain } = self;
        let is_gone = |node: &Node| node.id != 0 && local.place_of(node.id).is_none();
        let indices = (0..).zip(&scene.nodes);
        let gone: Vec<u32> = indices.filter(|(_, node)| is_gone(node)).map(|(at, _)| at).collect();
        if !gone.is_empty() {
            placer.remove(&gone, scene);
            gone.into_iter().for_each(|index| scene.destroy(index));
        }

        let placement = |(id, parent_id, transform)| Placement {
            node: scene.node_of(id),
            parent_id,
            transform,
        };
        let placements: Vec<Placement> = local.placed().map(placement).collect();
        placer.apply(&placements, scene);

        placed.clear();
        for placement in placements.iter().filter(|placement| placer.is_placed(placement.node)) {
            let node = scene.nodes[placement.node as usize];
            // A chain can grow too long from above, when its root boards something.
            let Ok(frame) = Frame::of(scene, node.parent) else {
                *lost_a_chain = true;
                continue;
            };
            let teleports = node.transform.teleports;
            let parent = scene.node(node.parent).map_or(0, |parent| parent.id);
            placed.push(node.id, parent, Transform { teleports, ..frame.to_world(node.transform) });
        }
    }

    /// In world space, though parents are still named.
    pub(crate) fn placed(&self) -> &Snapshot {
        &self.placed
    }

    pub(crate) fn complaint(&self) -> Option<String> {
        (self.lost_a_chain || self.placer.counters().broken_chains > 0).then(|| {
            format!(
                "parents form a cycle, or a chain beyond the limit of {}; \
                 such children are held where they were, or left out",
                Frame::MAX_DEPTH
            )
        })
    }
}

impl Scene {
    /// Makes one if there is none.
    fn node_of(&mut self, id: u32) -> u32 {
        *self.index_of.entry(id).or_insert_with(|| {
            let index = self.unused.pop().unwrap_or(self.nodes.len() as u32);
            self.nodes.resize(self.nodes.len().max(index as usize + 1), Node::EMPTY);
            self.nodes[index as usize].id = id;
            index
        })
    }

    fn destroy(&mut self, index: u32) {
        self.index_of.remove(&std::mem::take(&mut self.nodes[index as usize]).id);
        self.unused.push(index);
    }
}

impl Nodes for Scene {
    fn count(&self) -> u32 {
        self.nodes.len() as u32
    }

    fn node(&self, index: u32) -> Option<Node> {
        self.nodes.node(index)
    }

    fn find(&self, id: u32) -> Option<u32> {
        self.index_of.get(&id).copied()
    }
}

impl NodesMut for Scene {
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        self.nodes.place(index, parent, transform);
    }
}
