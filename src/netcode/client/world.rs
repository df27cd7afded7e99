//! What a game reads from a client, to draw.

use super::state::Client;
use crate::motion::{Presenter, Time};
use crate::record::Record;
use crate::replicate::{self, Receiver};
use crate::scene::{Node, NodesMut, Place, put, standing};
use crate::{DTransform, Storage, Transform};

impl<S: Storage> Client<S> {
    /// Where to draw an entity in the world this frame; `None` if it is not to be drawn. The player is
    /// where it is predicted.
    pub fn transform(&self, id: u32) -> Option<Transform> {
        self.place(id).map(Place::to_f32)
    }

    /// As [`transform`](Self::transform), for a world too large for `f32`.
    pub fn transform_f64(&self, id: u32) -> Option<DTransform> {
        self.place(id).map(Place::to_f64)
    }

    fn place(&self, id: u32) -> Option<Place> {
        match self.drawn_player() {
            Some((player, transform)) if player.id == id => Some(transform),
            _ => self.picture.transform(self.picture.presenter.node(id)?),
        }
    }

    /// One of an entity's records as of the picture. Numbers, vectors and rotations are blended, and
    /// integers and flags step.
    pub fn get<T: Record>(&self, id: u32) -> Option<T> {
        self.picture.presenter.get(&T::LAYOUT, self.picture.presenter.node(id)?)
    }

    /// As [`get`](Self::get) for every entity, and faster: writes the record of each of the
    /// [`nodes`](Self::nodes) to the same index of `out`, and returns how many it wrote. Where a node
    /// has none, `out` keeps what it has.
    pub fn get_all<T: Record>(&self, out: &mut [T]) -> usize {
        self.picture.presenter.get_all(&T::LAYOUT, out)
    }

    /// Draws an entity that this client [owns](Self::owned) at `transform`, in its parent's space. Call
    /// it each frame, after [`advance`](Self::advance). At a handover the entity glides there.
    pub fn drive(&mut self, id: u32, transform: impl Into<DTransform>) {
        if let Some(node) = self.picture.presenter.node(id) {
            self.picture.presenter.drive(node, transform, &mut self.picture.nodes);
        }
    }

    /// The next entity that has come, changed or gone in the picture. What only moves is not told of.
    pub fn next_change(&mut self) -> Option<replicate::Event> {
        self.picture.presenter.next_event()
    }

    /// The instant that is drawn this frame.
    pub const fn drawn_at(&self) -> Option<Time> {
        self.picture.time
    }

    /// Every entity's node, at the index of its slot, for a [`Hierarchy`](crate::scene::Hierarchy)
    /// to make matrices of.
    pub fn nodes(&self) -> &[Node] {
        self.picture.nodes.nodes()
    }

    /// Writes those nodes' parents, transforms and scales into an engine's own scene, in its
    /// precision. Nodes beyond the scene's count are left out.
    pub fn draw(&self, scene: &mut (impl NodesMut + ?Sized)) {
        let (own, count) = (&self.picture.nodes, scene.count());
        for (index, node) in (0..count).zip(self.nodes()) {
            put(scene, index, node.parent, standing(own, index, node));
            scene.set_scale(index, node.scale);
        }
    }

    /// The world as it is drawn: which nodes are placed, and their poses.
    pub const fn presenter(&self) -> &Presenter<S> {
        &self.picture.presenter
    }

    /// The world as it was last sent.
    pub const fn receiver(&self) -> &Receiver<S> {
        &self.picture.receiver
    }
}
