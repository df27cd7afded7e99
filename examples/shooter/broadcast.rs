//! A map of the vehicles and crates, sent to anyone who listens. Nothing comes back.

use posewire::Storage;
use posewire::replicate::{Capacity, History, Receiver, Sender};

use crate::Result;
use crate::link::{Link, write_packets};
use crate::records::{CRATES, MANIFEST, VEHICLES};

const OVERVIEW: Capacity = Capacity::new(&MANIFEST, 88);
/// Everything is repeated once in this many ticks.
const PERIOD: u32 = 10;
pub(crate) const TUNES_IN_AT: u32 = 200;

pub(crate) struct Broadcast {
    sender: Sender<Vec<u32>>,
    air: Link<Vec<u8>>,
    pub spectator: Receiver<Vec<u32>>,
}

impl Broadcast {
    pub(crate) fn new() -> Result<Self> {
        let mut sender =
            Sender::one_way(&OVERVIEW, PERIOD, vec![0; Sender::storage_words(&OVERVIEW)])?;
        sender.set_interest(Self::ids())?;
        let spectator = Receiver::new(&OVERVIEW, vec![0; Receiver::storage_words(&OVERVIEW)])?;
        Ok(Self { sender, air: Link::new(0), spectator })
    }

    pub(crate) fn ids() -> impl Iterator<Item = u32> {
        VEHICLES.chain(CRATES)
    }

    pub(crate) fn tick(&mut self, now: u32, history: &History<impl Storage>) -> Result {
        for packet in write_packets(&mut self.sender, history)? {
            self.air.send(now, packet);
        }
        for packet in self.air.deliver(now).filter(|_| now >= TUNES_IN_AT) {
            // One that was overtaken is refused.
            let _ = self.spectator.read(&packet);
        }
        Ok(())
    }
}
