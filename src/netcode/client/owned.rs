//! The entities that a client is granted, and writes to.

use crate::netcode::game::Game;
use crate::netcode::memory::{Supply, total};
use crate::record::RecordSet;
use crate::replicate::{History, Receiver, Sender};
use crate::{Storage, StorageError};

pub(super) struct Owned<S> {
    /// Its ticks are its own, so that they go on rising whichever server it meets.
    pub history: History<S>,
    pub sender: Sender<S>,
    /// Whether the last tick may have more packets.
    has_packets: bool,
}

pub(super) const fn owned_words(game: &Game) -> usize {
    let capacity = game.owned_capacity();
    if game.owned == 0 {
        0
    } else {
        total(&[History::storage_words(&capacity), Sender::storage_words(&capacity)])
    }
}

impl<S: Storage> Owned<S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let capacity = game.owned_capacity();
        Ok(Self {
            history: History::new(&capacity, supply(History::storage_words(&capacity)))?,
            sender: Sender::new(&capacity, supply(Sender::storage_words(&capacity)))?,
            has_packets: false,
        })
    }

    /// Begins a tick that is `step` after the last, with the grants that `receiver` has now.
    pub(super) fn begin_tick(&mut self, step: u32, receiver: &Receiver<S>) {
        let history = &mut self.history;
        let _ = history.begin_tick(history.tick().unwrap_or(0).wrapping_add(step));
        let is_lost = |&id: &u32| receiver.entity(id).is_none_or(|entity| entity.grant.is_none());
        while let Some(id) = { history.ids().find(is_lost) }
            && history.despawn(id).is_ok()
        {}
        for entity in receiver.entities() {
            if let Some(grant) = entity.grant.filter(|grant| grant.records() != RecordSet::EMPTY) {
                // Without room, the game's capture of it says so.
                let _ = history.claim(entity.id, grant);
            }
        }
        self.has_packets = true;
    }

    pub(super) const fn has_packets(&self) -> bool {
        self.has_packets
    }

    /// Ends the tick, and writes its next packet.
    pub(super) fn write(&mut self, buffer: &mut [u8]) -> Option<usize> {
        self.history.end_tick();
        // It has room for all of the History, but for those that have only just left.
        let _ = self.sender.set_interest(self.history.ids());
        let length = self.sender.write(&self.history, buffer).ok().flatten().map(<[u8]>::len);
        self.has_packets = length.is_some();
        length
    }
}
