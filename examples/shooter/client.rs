//! A client's tick.

use posewire::replicate::{Event, History, Receiver, Sender};

use crate::Result;
use crate::link::{Datagram, Endpoint};
use crate::ownership::{self, FORGER, Hand};
use crate::prediction::{PREDICTED, Predictor};
use crate::records::{OWNED, VIEW};

pub(crate) struct Client {
    pub player: u32,
    pub connection: Endpoint,
    /// What this client owns, on its way to the server.
    owned: History<Vec<u32>>,
    /// Its own count, from 0 at each start.
    tick: u32,
    pub hand: Hand,
    pub predictor: Option<Predictor>,
    /// Those of the last tick. A game would create and destroy its objects by them.
    pub events: Vec<Event>,
}

impl Client {
    /// `boots` is how often this game has started before. As the epoch of both streams, it has
    /// the server begin anew, and both ends refuse what is still in flight from the last run.
    pub(crate) fn new(player: u32, boots: u32) -> Result<Self> {
        let mut sender = Sender::new(&OWNED, vec![0; Sender::storage_words(&OWNED)])?;
        let mut receiver = Receiver::new(&VIEW, vec![0; Receiver::storage_words(&VIEW)])?;
        sender.restart(boots);
        receiver.restart(boots);
        Ok(Self {
            player,
            connection: Endpoint { sender, receiver },
            owned: History::new(&OWNED, vec![0; History::storage_words(&OWNED)])?,
            tick: 0,
            hand: Hand::default(),
            predictor: (player == PREDICTED).then(Predictor::default),
            events: Vec::new(),
        })
    }

    pub(crate) fn receive(&mut self, datagram: &Datagram) {
        self.connection.read(datagram);
    }

    pub(crate) fn tick(&mut self) -> Result<Datagram> {
        let Endpoint { sender, receiver } = &mut self.connection;
        self.events = std::iter::from_fn(|| receiver.next_event()).collect();
        let inputs = self.predictor.as_mut().map(|predictor| predictor.tick(receiver));

        self.owned.begin_tick(self.tick)?;
        self.hand.tick(self.player, receiver, &mut self.owned)?;
        if self.player == FORGER {
            ownership::forge_ammo(&mut self.owned)?;
        }
        self.owned.end_tick();
        self.tick += 1;

        sender.set_interest(self.owned.ids())?;
        Ok(Datagram { inputs: inputs.unwrap_or_default(), ..self.connection.write(&self.owned)? })
    }
}
