//! The game's datagram, and a network that loses, delays and reorders it.

use posewire::Storage;
use posewire::replicate::{Ack, History, Receiver, SendError, Sender};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::prediction::Input;

pub(crate) const LOSS: f64 = 0.1;
/// The most ticks that a datagram takes. Most take two less.
pub(crate) const LONGEST_TRIP: u32 = 4;

/// What one end sends in a tick. It is the same in both directions.
pub(crate) struct Datagram {
    pub packets: Vec<Vec<u8>>,
    /// Of the packets that came the other way.
    pub ack: Ack,
    pub inputs: Vec<(u32, Input)>,
}

/// One end of a connection on which state runs both ways.
pub(crate) struct Endpoint {
    pub sender: Sender<Vec<u32>>,
    pub receiver: Receiver<Vec<u32>>,
}

impl Endpoint {
    /// Whatever is refused changes nothing and is counted, so the errors need no handling.
    pub(crate) fn read(&mut self, datagram: &Datagram) {
        let _ = self.sender.acknowledge(datagram.ack.as_bytes());
        for packet in &datagram.packets {
            let _ = self.receiver.read(packet);
        }
    }

    pub(crate) fn write(&mut self, history: &History<impl Storage>) -> Result<Datagram, SendError> {
        let packets = write_packets(&mut self.sender, history)?;
        Ok(Datagram { packets, ack: self.receiver.ack(), inputs: Vec::new() })
    }
}

pub(crate) fn write_packets(
    sender: &mut Sender<impl Storage>,
    history: &History<impl Storage>,
) -> Result<Vec<Vec<u8>>, SendError> {
    let (mut packets, mut buffer) = (Vec::new(), [0; 1100]);
    while let Some(packet) = sender.write(history, &mut buffer)? {
        packets.push(packet.to_vec());
    }
    Ok(packets)
}

/// One direction of a connection.
pub(crate) struct Link<T> {
    random: SmallRng,
    /// Each with the tick at which it arrives.
    in_flight: Vec<(u32, T)>,
}

impl<T> Link<T> {
    pub(crate) fn new(seed: u32) -> Self {
        Self { random: SmallRng::seed_from_u64(seed.into()), in_flight: Vec::new() }
    }

    pub(crate) fn send(&mut self, now: u32, datagram: T) {
        if !self.random.random_bool(LOSS) {
            let trip = if self.random.random_bool(0.02) { LONGEST_TRIP } else { LONGEST_TRIP - 2 };
            self.in_flight.push((now + trip, datagram));
        }
    }

    pub(crate) fn deliver(&mut self, now: u32) -> impl Iterator<Item = T> {
        self.in_flight.extract_if(.., move |(due, _)| *due <= now).map(|(_, datagram)| datagram)
    }
}
