//! The nodes that a client draws into.

use crate::netcode::game::Game;
use crate::netcode::memory::{Supply, piece};
use crate::scene::{Node, Nodes, NodesMut, UnalignedDVec3};
use crate::storage::parts;
use crate::{DVec3, Storage, StorageError, Transform, Vec3};

parts! {
    struct SceneView / SceneParts (size: usize) {
        nodes: [Node; *size],
        /// Their positions again in `f64`, which only a game with positions finer than `f32` uses.
        doubles: [UnalignedDVec3; *size],
    }
}

pub(super) struct Scene<S> {
    storage: S,
    size: usize,
    is_fine: bool,
}

pub(super) const fn scene_words(game: &Game) -> usize {
    SceneView::words(&game.client_capacity().entities())
}

impl<S: Storage> Scene<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let mut scene = Self {
            storage: piece(scene_words(game), supply)?,
            size: game.client_capacity().entities(),
            is_fine: game.transforms().any(|layout| layout.is_fine()),
        };
        scene.parts().nodes.fill(Node::EMPTY);
        Ok(scene)
    }

    #[inline]
    pub(super) fn nodes(&self) -> &[Node] {
        self.view().nodes
    }

    #[inline]
    fn view(&self) -> SceneView<'_> {
        SceneView::take(&mut self.storage.as_ref(), &self.size)
    }

    #[inline]
    fn parts(&mut self) -> SceneParts<'_> {
        SceneParts::take(&mut self.storage.as_mut(), &self.size)
    }
}

impl<S: Storage> Nodes for Scene<S> {
    #[inline]
    fn count(&self) -> u32 {
        self.nodes().count()
    }

    #[inline]
    fn node(&self, index: u32) -> Option<Node> {
        self.nodes().node(index)
    }

    #[inline]
    fn position_f64(&self, index: u32) -> Option<DVec3> {
        self.is_fine
            .then(|| self.view().doubles.get(index as usize).copied().map(bytemuck::cast))?
    }
}

impl<S: Storage> NodesMut for Scene<S> {
    #[inline]
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        self.parts().nodes.place(index, parent, transform);
    }

    #[inline]
    fn set_position_f64(&mut self, index: u32, position: DVec3) {
        if self.is_fine
            && let Some(double) = self.parts().doubles.get_mut(index as usize)
        {
            *double = bytemuck::cast(position);
        }
    }

    #[inline]
    fn set_scale(&mut self, index: u32, scale: Vec3) {
        self.parts().nodes.set_scale(index, scale);
    }
}
