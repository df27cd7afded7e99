//! Datagrams in and out of a client.

use posewire_simd::invariant;

use super::dialer::Answer;
use super::session::{KEEP_ALIVE, Session};
use super::state::{Client, Phase};
use crate::Storage;
use crate::bits::{BitError, BitReader, BitWriter};
use crate::netcode::error::Cause;
use crate::netcode::memory::Ring;
use crate::netcode::wire::frame::{self, Framed, Kind};
use crate::netcode::wire::handshake::{Topic, seat_of};
use crate::netcode::wire::header::{ClientHeader, ServerHeader, write_option};
use crate::netcode::wire::inputs::InputFormat;

impl<S: Storage> Client<S> {
    /// Takes in a datagram from the server. One that is not right is dropped and counted.
    ///
    /// It returns the replication packet in it, if one was accepted, for a game that keeps a
    /// [dump](crate::dump).
    pub fn receive<'d>(&mut self, datagram: &'d [u8]) -> Option<&'d [u8]> {
        let packet = match &mut self.phase {
            Phase::Dialing(dialer) => dialer.read(datagram).map(|answer| self.hear_answer(answer)),
            _ => self.hear(datagram),
        };
        self.counters.datagrams_refused += u64::from(packet.is_none());
        let (packet, Phase::Connected(session)) = (packet?, &mut self.phase) else { return None };
        session.has_heard = true;
        if packet.is_empty() {
            return None;
        }
        session.owes_ack = true;
        // The Receiver counts what it refuses. Only a lossless stream cannot go on without it.
        if self.picture.read(packet).is_err() {
            if self.game.is_lossless {
                session.parting = Cause::Gap;
                self.disconnect();
            }
            return None;
        }
        session.hear_tick(self.picture.receiver.tick()?);
        Some(packet)
    }

    /// An answer has no packet.
    fn hear_answer(&mut self, answer: Answer<'_>) -> &'static [u8] {
        match answer {
            Answer::Pending => {}
            Answer::Welcome(welcome) => {
                self.phase = Phase::Connected(Session::new(welcome, &self.game))
            }
            Answer::Refusal(refusal) => self.end(Topic::cause(refusal), refusal),
        }
        &[]
    }

    /// Takes in all but the packet, which it returns; `None` if the datagram is not right.
    fn hear<'d>(&mut self, datagram: &'d [u8]) -> Option<&'d [u8]> {
        let Phase::Connected(session) = &mut self.phase else { return None };
        if let Some(packet) = datagram.strip_prefix(&session.key.bare()) {
            return Some(packet);
        }
        let frame = Framed::parse(datagram).filter(|frame| frame.is_under(session.key))?;
        match frame.kind {
            Kind::Close => self.end(Cause::Dismissed, frame.body),
            Kind::Refusal => {
                let cause = session.farewell.map_or(Cause::TimedOut, |_| session.parting);
                self.end(cause, &[]);
            }
            Kind::FromServer => {
                let reader = &mut BitReader::new(frame.body);
                let header = ServerHeader::read(reader).ok()?;
                session.hear_header(&header);
                if let Some((owned, ack)) = self.owned.as_mut().zip(header.ack) {
                    // The Sender counts what it refuses.
                    let _ = owned.sender.acknowledge(ack);
                }
                self.events.read(&self.game, self.now, reader).ok()?;
            }
            _ => return None,
        }
        Some(frame.packet)
    }

    /// The next datagram to send to the server. Call it until there is none, each frame.
    pub fn transmit(&mut self) -> Option<&[u8]> {
        let length = match &mut self.phase {
            Phase::Dialing(dialer) => dialer.write(&self.game, self.buffer.bytes()),
            Phase::Connected(Session {
                farewell: Some(farewell), client, key, parting, ..
            }) => match farewell.next(self.now, self.events.is_flushed()) {
                Some(false) => self.write(),
                Some(true) => frame::write(self.buffer.bytes(), Kind::Close, *key, |writer| {
                    writer.write_bits(seat_of(*client).into(), u16::BITS)
                }),
                None => {
                    let cause = *parting;
                    self.end(cause, &[]);
                    None
                }
            },
            _ => self.write(),
        }?;
        self.counters.datagrams_sent += 1;
        self.counters.bytes_sent += length as u64;
        self.buffer.bytes().get(..length)
    }

    /// A datagram goes with each frame's inputs, and all else rides on it. Where there are none, what
    /// is owed goes about once a tick.
    fn write(&mut self) -> Option<usize> {
        let Self { game, now, events, owned, picture, format, inputs, .. } = self;
        let Phase::Connected(session) = &mut self.phase else { return None };
        let (schedule, has_ticked) =
            (session.schedule(*now, game), session.ticks.is_some_and(|it| it.is_open()));
        let idle = session.sent_at.map_or(KEEP_ALIVE, |at| now.saturating_sub(at));
        // With no time passed, this datagram takes what did not fit into the last.
        let may_speak = has_ticked || idle == 0 || idle > game.tick_micros() * 3 / 2;
        let is_owed = session.owes_ack || session.owes_assignment || events.is_due(|| schedule);
        let is_wanted =
            has_ticked && game.input.is_some() || may_speak && is_owed || idle >= KEEP_ALIVE;
        if !is_wanted && !owned.as_ref().is_some_and(|owned| owned.has_packets()) {
            return None;
        }

        let repeats_ack = now.saturating_sub(session.acked_at) >= KEEP_ALIVE;
        let ack = (is_wanted && (session.owes_ack || repeats_ack)).then(|| picture.receiver.ack());
        let header = ClientHeader {
            number: session.number,
            echo: session.echo,
            assignment: session.owes_assignment.then_some(session.player.serial),
            ack: ack.as_ref().filter(|_| !game.is_lossless).map(AsRef::as_ref),
        };
        let (loss, ticks) =
            (session.expected_link().loss_up, session.ticks.as_mut().filter(|_| has_ticked));
        let run =
            ticks.map(|ticks| (ticks.newest, ticks.send(loss))).filter(|_| game.input.is_some());
        let buffer = self.buffer.bytes();
        let body = invariant!(frame::write(buffer, Kind::FromClient, session.key, |writer| {
            writer.write_bits(seat_of(session.client).into(), u16::BITS)?;
            header.write(writer)?;
            write_option(writer, run, |run, writer| write_inputs(format, inputs, run, writer))?;
            events.write(game, &schedule, writer)
        }))?;
        let rest = frame::room_for_packet(buffer, body);
        let packet = owned
            .as_mut()
            .filter(|it| it.has_packets())
            .zip(rest)
            .and_then(|(it, rest)| it.write(rest));
        if !is_wanted && !is_owed && packet.is_none() {
            return None;
        }
        if ack.is_some() {
            (session.owes_ack, session.acked_at) = (false, *now);
        }
        (session.number, session.sent_at) = (session.number.wrapping_add(1), Some(*now));
        session.owes_assignment = false;
        Some(body + packet.unwrap_or(0))
    }
}

/// Writes the newest of `count` inputs, as many as leave room for the rest of the datagram.
fn write_inputs(
    format: &InputFormat,
    inputs: &Ring<impl Storage>,
    (newest, mut count): (u32, u32),
    writer: &mut BitWriter<'_>,
) -> Result<(), BitError> {
    const BITS_FOR_EVENTS: usize = 64;
    let (start, row_of) = (writer.position(), |tick| inputs.get(tick).unwrap_or(format.neutral()));
    loop {
        let written = format.write(newest, count, row_of, writer);
        if count <= 1 || written.is_ok() && writer.remaining() >= BITS_FOR_EVENTS {
            return written;
        }
        writer.rewind(start);
        count /= 2;
    }
}
