//! The nodes that a client draws into.

use crate::netcode::game::Game;
use crate::netcode::memory::{Array, Supply, total};
use crate::scene::{Node, Nodes, NodesMut, UnalignedDVec3};
use crate::storage::words_for;
use crate::{DVec3, Storage, StorageError, Transform, Vec3};

pub(super) struct Scene<S> {
    pub nodes: Array<Node, S>,
    /// Their positions again in `f64`, which only a game with positions finer than `f32` uses.
    doubles: Array<UnalignedDVec3, S>,
    is_fine: bool,
}

pub(super) const fn scene_words(game: &Game) -> usize {
    let nodes = game.client_capacity().entities();
    total(&[words_for::<Node>(nodes), words_for::<UnalignedDVec3>(nodes)])
}

impl<S: Storage> Scene<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let count = game.client_capacity().entities();
        let mut scene = Self {
            nodes: Array::new(count, supply)?,
            doubles: Array::new(count, supply)?,
            is_fine: game.transforms().any(|layout| layout.is_fine()),
        };
        scene.nodes.fill(Node::EMPTY);
        Ok(scene)
    }
}

impl<S: Storage> Nodes for Scene<S> {
    #[inline]
    fn count(&self) -> u32 {
        (*self.nodes).count()
    }

    #[inline]
    fn node(&self, index: u32) -> Option<Node> {
        (*self.nodes).node(index)
    }

    #[inline]
    fn position_f64(&self, index: u32) -> Option<DVec3> {
        self.is_fine.then(|| self.doubles.get(index as usize).copied().map(bytemuck::cast))?
    }
}

impl<S: Storage> NodesMut for Scene<S> {
    #[inline]
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        (*self.nodes).place(index, parent, transform);
    }

    #[inline]
    fn set_position_f64(&mut self, index: u32, position: DVec3) {
        if self.is_fine
            && let Some(double) = self.doubles.get_mut(index as usize)
        {
            *double = bytemuck::cast(position);
        }
    }

    #[inline]
    fn set_scale(&mut self, index: u32, scale: Vec3) {
        (*self.nodes).set_scale(index, scale);
    }
}
