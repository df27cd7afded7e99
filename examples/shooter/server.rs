//! The server's tick.

use posewire::replicate::{History, Receiver, Sender};

use crate::link::{Datagram, Endpoint};
use crate::ownership::Steward;
use crate::prediction::{Authority, PREDICTED};
use crate::records::{OWNED, PLAYERS, VIEW, WORLD};
use crate::world::{World, index};
use crate::{Result, interest};

/// Bytes a tick for each client.
pub(crate) const BUDGET: usize = 96;

pub(crate) struct Server {
    pub world: World,
    pub history: History<Vec<u32>>,
    /// One for each player.
    pub connections: Vec<Endpoint>,
    pub steward: Steward,
    authority: Authority,
}

impl Server {
    pub(crate) fn new() -> Result<Self> {
        let connect = |player| {
            let mut sender = Sender::new(&VIEW, vec![0; Sender::storage_words(&VIEW)])?;
            sender.set_budget(Some(BUDGET));
            sender.set_client(player);
            let receiver = Receiver::new(&OWNED, vec![0; Receiver::storage_words(&OWNED)])?;
            Ok(Endpoint { sender, receiver })
        };
        Ok(Self {
            world: World::new(),
            history: History::new(&WORLD, vec![0; History::storage_words(&WORLD)])?,
            connections: PLAYERS.map(connect).collect::<Result<_>>()?,
            steward: Steward::default(),
            authority: Authority::default(),
        })
    }

    pub(crate) fn receive(&mut self, player: u32, datagram: &Datagram) {
        self.connections[index(player)].read(datagram);
        if player == PREDICTED {
            self.authority.queue(&datagram.inputs);
        }
    }

    pub(crate) fn tick(&mut self, tick: u32) -> Result {
        self.world.step(tick);
        self.authority.step(tick, &mut self.world.players.transforms[index(PREDICTED)]);

        self.history.begin_tick(tick)?;
        self.world.capture(&mut self.history)?;
        Steward::assign(tick, &self.world, &mut self.history)?;
        for (player, Endpoint { receiver, .. }) in PLAYERS.zip(&mut self.connections) {
            self.steward.take_writes(player, receiver, &self.world, &mut self.history)?;
        }
        self.history.end_tick();
        Ok(())
    }

    pub(crate) fn send(&mut self, player: u32) -> Result<Datagram> {
        let connection = &mut self.connections[index(player)];
        connection.sender.set_interest(interest::of(player, &self.world))?;
        Ok(connection.write(&self.history)?)
    }
}
