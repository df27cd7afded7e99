//! What a client holds of the world, and what it draws.

use posewire_simd::invariant;

use super::scene::{Scene, scene_words};
use crate::motion::{Presenter, Time};
use crate::netcode::game::{Game, MAX_POSES, MAX_TRANSFORMS};
use crate::netcode::memory::{Supply, total};
use crate::record::{PoseLayout, TransformLayout};
use crate::replicate::{Entity, ReadError, Receiver};
use crate::scene::{NO_PARENT, Nodes, Place, change_frame, put, standing, to_world};
use crate::tick::is_after;
use crate::{Storage, StorageError};

/// One entity. Another that takes its id comes in another slot, or only after this one has gone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Identity {
    pub id: u32,
    slot: u32,
}

impl Identity {
    pub(super) const fn of(entity: &Entity) -> Self {
        Self { id: entity.id, slot: entity.slot as u32 }
    }
}

/// An entity that was predicted, and so drawn ahead of the picture, until the packet of `tick`.
#[derive(Clone, Copy)]
struct FormerPlayer {
    entity: Identity,
    place: Place,
    tick: u32,
}

pub(super) struct Picture<S> {
    pub receiver: Receiver<S>,
    pub presenter: Presenter<S>,
    pub nodes: Scene<S>,
    /// The instant that was last drawn.
    pub time: Option<Time>,
    former_player: Option<FormerPlayer>,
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
            former_player: None,
            transforms: heapless::Vec::new(),
            poses: heapless::Vec::new(),
        };
        game.transforms().for_each(|layout| _ = picture.transforms.push(layout));
        game.poses().for_each(|layout| _ = picture.poses.push(layout));
        Ok(picture)
    }

    pub(super) fn clear(&mut self) {
        self.receiver.reset();
        (self.time, self.former_player) = (None, None);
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
        self.release_survivor();
        self.time = self.presenter.advance(elapsed, &mut self.nodes);
        self.former_player = self.former_player.filter(|it| self.shows(it.entity));
        if let Some(FormerPlayer { entity, place, .. }) = self.former_player {
            self.place(entity, place);
        }
    }

    /// Has an entity that is no longer predicted stand at `place`, until the picture reaches its
    /// end or it turns out to live on.
    pub(super) fn leave(&mut self, entity: Identity, place: Place) {
        self.former_player = self.receiver.tick().map(|tick| FormerPlayer { entity, place, tick });
    }

    /// Gives a former player that lives on back to the presenter. That does not write the node of
    /// an entity at rest, so the node is first put where the server has it.
    fn release_survivor(&mut self) -> Option<()> {
        let FormerPlayer { entity, tick, .. } = self.former_player?;
        let present = self.receiver.entity(entity.id)?;
        if Identity::of(&present) != entity || !is_after(present.current_at, tick) {
            return None;
        }
        self.former_player = None;
        let parent = self.nodes.node(entity.slot).filter(|_| self.shows(entity))?.parent;
        let place = self.transforms.iter().find_map(|layout| {
            Some(Place::from_levels(layout, self.receiver.levels(layout, entity.id)?))
        })?;
        put(&mut self.nodes, entity.slot, parent, place);
        Some(())
    }

    fn shows(&self, entity: Identity) -> bool {
        self.presenter.id(entity.slot) == Some(entity.id)
    }

    /// Where a node is drawn in the world.
    pub(super) fn transform(&self, index: u32) -> Option<Place> {
        let node = self.nodes.node(index).filter(|_| self.presenter.is_placed(index))?;
        to_world(&self.nodes, node.parent, standing(&self.nodes, index, &node)).ok()
    }

    /// Draws an entity at a place in the world, and whatever it carries with it.
    pub(super) fn place(&mut self, entity: Identity, world: Place) -> Option<()> {
        let index = self.shows(entity).then_some(entity.slot)?;
        let parent = self.nodes.node(index)?.parent;
        let local = change_frame(&self.nodes, world, NO_PARENT, parent).ok()?;
        let inherited = to_world(&self.nodes, parent, Place::IDENTITY).ok()?.teleports;
        let teleports = world.teleports.wrapping_sub(inherited);
        put(&mut self.nodes, index, parent, Place { teleports, ..local });
        Some(())
    }
}
