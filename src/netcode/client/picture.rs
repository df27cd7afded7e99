//! What a client holds of the world, and what it draws.

use posewire_simd::invariant;

use super::scene::{Scene, scene_words};
use crate::motion::{Presenter, Time};
use crate::netcode::game::{Game, MAX_POSES, MAX_TRANSFORMS};
use crate::netcode::memory::{Supply, total};
use crate::record::{PoseLayout, TransformLayout};
use crate::replicate::{ReadError, Receiver};
use crate::scene::{NO_PARENT, Nodes, Place, change_frame, put, standing, to_world};
use crate::{Storage, StorageError};

pub(super) struct Picture<S> {
    pub receiver: Receiver<S>,
    pub presenter: Presenter<S>,
    pub nodes: Scene<S>,
    /// The instant that was last drawn.
    pub time: Option<Time>,
    transforms: heapless::Vec<TransformLayout<'static>, MAX_TRANSFORMS>,
    poses: heapless::Vec<PoseLayout<'static>, MAX_POSES>,
}

const fn presenter_words(game: &Game) -> usize {
    Presenter::storage_words_for(&game.client_capacity(), &game.motion)
}

pub(super) const fn picture_words(game: &Game) -> usize {
    let capacity = game.client_capacity();
    total(&[Receiver::storage_words(&capacity), presenter_words(game), scene_words(game)])
}

impl<S: Storage> Picture<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let capacity = game.client_capacity();
        let mut picture = Self {
            receiver: Receiver::new(&capacity, supply(Receiver::storage_words(&capacity)))?,
            presenter: Presenter::for_capacity(
                &capacity,
                game.motion,
                supply(presenter_words(game)),
            )?,
            nodes: Scene::new(game, supply)?,
            time: None,
            transforms: heapless::Vec::new(),
            poses: heapless::Vec::new(),
        };
        game.transforms().for_each(|layout| _ = picture.transforms.push(layout));
        game.poses().for_each(|layout| _ = picture.poses.push(layout));
        Ok(picture)
    }

    pub(super) fn clear(&mut self) {
        self.receiver.reset();
        self.time = None;
        self.present();
    }

    pub(super) fn read(&mut self, packet: &[u8]) -> Result<(), ReadError> {
        self.receiver.read(packet).map(|_| self.present())
    }

    fn present(&mut self) {
        let Self { receiver, transforms, poses, nodes, .. } = self;
        let _ = invariant!(self.presenter.receive(receiver, transforms, poses, nodes));
    }

    pub(super) fn advance(&mut self, elapsed: f32) {
        self.time = self.presenter.advance(elapsed, &mut self.nodes);
    }

    /// Where a node is drawn in the world.
    pub(super) fn transform(&self, index: u32) -> Option<Place> {
        let node = self.nodes.node(index).filter(|_| self.presenter.is_placed(index))?;
        to_world(&self.nodes, node.parent, standing(&self.nodes, index, &node)).ok()
    }

    /// Draws an entity at a place in the world, and whatever it carries with it.
    pub(super) fn place(&mut self, id: u32, world: Place) -> Option<()> {
        let index = self.presenter.node(id)?;
        let parent = self.nodes.node(index)?.parent;
        let local = change_frame(&self.nodes, world, NO_PARENT, parent).ok()?;
        let inherited = to_world(&self.nodes, parent, Place::IDENTITY).ok()?.teleports;
        let teleports = world.teleports.wrapping_sub(inherited);
        put(&mut self.nodes, index, parent, Place { teleports, ..local });
        Some(())
    }
}
