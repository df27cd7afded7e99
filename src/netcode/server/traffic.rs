//! Datagrams in and out of a server.

use core::time::Duration;

use super::seat::{Seat, Seats, connections};
use super::state::{Server, TransmitCursor};
use crate::bits::BitReader;
use crate::netcode::error::Cause;
use crate::netcode::time::{MILLISECOND, Micros, micros};
use crate::netcode::wire::frame::{CheckKey, Framed, Kind};

/// How often the seats are gone round while no ticks end.
const IDLE_ROUND: Micros = 100 * MILLISECOND;

impl<C: Seats> Server<C> {
    /// Takes in a datagram. One that is not right is dropped and counted.
    ///
    /// During a handshake, and for a client that does not know that its connection has ended, it
    /// returns the answer, to be sent back to `from`.
    #[must_use = "a client cannot connect unless it is sent the answer"]
    #[inline]
    pub fn receive(&mut self, now: Duration, from: C::Address, datagram: &[u8]) -> Option<&[u8]> {
        self.shared.now = self.shared.now.max(micros(now));
        let answer = match &Framed::parse(datagram) {
            Some(frame @ Framed { kind: Kind::FromClient | Kind::Close, .. }) => {
                if self.hear(from, frame).is_some() {
                    return None;
                }
                return self.turn_away(from, frame);
            }
            Some(frame) if frame.is_under(CheckKey::PUBLIC) => self.answer(from, frame),
            _ => None,
        };
        self.shared.counters.datagrams_refused += u64::from(answer.is_none());
        self.hand_out(answer?)
    }

    #[inline]
    fn hear(&mut self, from: C::Address, frame: &Framed<'_>) -> Option<()> {
        let (seat, body) = split_seat(frame)?;
        let connection = self.seats.get_mut(seat)?.connection_mut().filter(|it| it.is_open())?;
        connection
            .guest
            .as_ref()
            .filter(|guest| guest.address == from && frame.is_under(guest.key))?;
        if frame.kind == Kind::Close {
            connection.end(Cause::Left, self.shared.tick);
            self.shared.has_notices = true;
            return Some(());
        }
        connection.read(&mut BitReader::new(body), frame.packet, &mut self.shared).ok()
    }

    #[cold]
    fn turn_away(&mut self, from: C::Address, frame: &Framed<'_>) -> Option<&[u8]> {
        self.shared.counters.datagrams_refused += 1;
        let (seat, _) = split_seat(frame).filter(|_| frame.kind == Kind::FromClient)?;
        let connection = self.seats.get(seat)?.connection()?;
        let length = self.acceptor.turn_away(from, frame, connection, self.buffer.bytes())?;
        self.hand_out(length)
    }

    #[cold]
    fn answer(&mut self, from: C::Address, frame: &Framed<'_>) -> Option<usize> {
        let buffer = self.buffer.bytes();
        self.shared.has_notices |= frame.kind == Kind::Join;
        match frame.kind {
            Kind::Hello => self.acceptor.greet(from, frame, buffer, &self.shared),
            Kind::Join => self.acceptor.admit(from, frame, &mut self.seats, buffer, &self.shared),
            _ => None,
        }
    }

    /// The next datagram to send, and where to. Call it until there is none, after each tick. While
    /// the game is paused, go on calling it a few times a second, to keep the connections alive.
    #[inline]
    pub fn transmit(&mut self, now: Duration) -> Option<(C::Address, &[u8])> {
        self.shared.now = self.shared.now.max(micros(now));
        let first = match self.round {
            TransmitCursor::At { seat } => seat,
            TransmitCursor::Done
                if self.shared.now.saturating_sub(self.shared.round_at) < IDLE_ROUND =>
            {
                return None;
            }
            _ => self.begin_round(),
        };
        self.round = TransmitCursor::Done;
        let buffer = self.buffer.bytes();
        let rest = self.seats.get_mut(first..)?.iter_mut().map_while(Seat::connection_mut);
        let (seat, to, length) =
            rest.zip(first..).filter(|(it, _)| it.is_open()).find_map(|(connection, seat)| {
                let length = connection.write(&self.around.world, buffer, &mut self.shared)?;
                Some((seat, connection.guest.as_ref()?.address, length))
            })?;
        self.round = TransmitCursor::At { seat };
        Some((to, self.hand_out(length)?))
    }

    /// Returns the first seat.
    fn begin_round(&mut self) -> usize {
        let has_state = matches!(self.round, TransmitCursor::Due);
        self.shared.round_at = self.shared.now;
        for connection in connections(&mut self.seats).filter(|it| it.is_open()) {
            connection.begin_round(&mut self.shared, has_state);
        }
        0
    }

    #[inline]
    fn hand_out(&mut self, length: usize) -> Option<&[u8]> {
        self.shared.counters.datagrams_sent += 1;
        self.shared.counters.bytes_sent += length as u64;
        self.buffer.bytes().get(..length)
    }
}

/// The seat that a client's datagram names, and the rest of its body.
#[inline]
fn split_seat<'a>(frame: &Framed<'a>) -> Option<(usize, &'a [u8])> {
    let (&seat, body) = frame.body.split_first_chunk()?;
    Some((u16::from_le_bytes(seat).into(), body))
}
