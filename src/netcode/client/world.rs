//! What a game reads from a client, to draw.

use super::state::Client;
use crate::motion::{Presenter, Time};
use crate::replicate::{self, Receiver};
use crate::scene::Node;
use crate::{Storage, Transform};

impl<S: Storage> Client<S> {
    /// Where to draw an entity in the world this frame; `None` if it is not to be drawn. The player is
    /// where it is predicted.
    pub fn transform(&self, id: u32) -> Option<Transform> {
        match self.drawn_player() {
            Some((player, transform)) if player == id => Some(transform),
            _ => self.picture.transform(self.picture.node(id)?),
        }
    }

    /// The next entity that has come, changed or gone.
    pub fn next_change(&mut self) -> Option<replicate::Event> {
        self.picture.receiver.next_event()
    }

    /// The instant that is drawn this frame.
    pub const fn drawn_at(&self) -> Option<Time> {
        self.picture.time
    }

    /// Every entity's node, at the index of its slot, for a [`Hierarchy`](crate::scene::Hierarchy)
    /// to make matrices of.
    pub fn nodes(&self) -> &[Node] {
        &self.picture.nodes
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
