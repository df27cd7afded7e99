//! What a client holds of the world, and what it draws.

use posewire_simd::invariant;

use crate::motion::{Presenter, Time};
use crate::netcode::game::{Game, MAX_POSES, MAX_TRANSFORMS};
use crate::netcode::memory::{Array, Supply, total};
use crate::record::{PoseLayout, TransformLayout};
use crate::replicate::{ReadError, Receiver};
use crate::scene::{Frame, Node};
use crate::storage::words_for;
use crate::{Storage, StorageError, Transform};

pub(super) struct Picture<S> {
    pub receiver: Receiver<S>,
    pub presenter: Presenter<S>,
    pub nodes: Array<Node, S>,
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
    total(&[
        Receiver::storage_words(&capacity),
        presenter_words(game),
        words_for::<Node>(capacity.entities()),
    ])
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
            nodes: Array::new(capacity.entities(), supply)?,
            time: None,
            transforms: heapless::Vec::new(),
            poses: heapless::Vec::new(),
        };
        picture.nodes.fill(Node::EMPTY);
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
        let _ = invariant!(self.presenter.receive(receiver, transforms, poses, &mut **nodes));
    }

    pub(super) fn advance(&mut self, elapsed: f32) {
        self.time = self.presenter.advance(elapsed, &mut *self.nodes);
    }

    /// Where a node is drawn in the world.
    pub(super) fn transform(&self, node: u32) -> Option<Transform> {
        let node = self.nodes.get(node as usize).filter(|_| self.presenter.is_placed(node))?;
        Some(Frame::of(&*self.nodes, node.parent).ok()?.to_world(node.transform))
    }

    /// Draws an entity at a place in the world, and whatever it carries with it.
    pub(super) fn place(&mut self, id: u32, world: Transform) -> Option<()> {
        let node = self.presenter.node(id)? as usize;
        let local =
            Frame::of(&*self.nodes, self.nodes.get(node)?.parent).ok()?.to_local(world).ok()?;
        self.nodes.get_mut(node)?.transform = local;
        Some(())
    }
}
