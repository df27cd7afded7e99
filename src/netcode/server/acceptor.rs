//! The server's side of the handshake.
//!
//! Nothing is kept for an address, and it is sent no more than it sent, until it returns a cookie
//! that only a listener there can know.
//!
//! A connection's key follows from its address and its number. So a client that has missed its end
//! is known by its datagrams, and can be told, even when another has its seat.

use core::hash::{Hash, Hasher};

use super::connection::{Connection, ConnectionPhase, Guest, Shared};
use super::seat::{Seat, client_number, connections, numbers_back_from};
use crate::Storage;
use crate::bits::BitReader;
use crate::netcode::error::Cause;
use crate::netcode::time::{Micros, SECOND};
use crate::netcode::wire::frame::{self, CheckKey, Framed, Kind};
use crate::netcode::wire::handshake::{Cookie, Hello, Join, Terms, Topic, VERSION, Welcome};

const COOKIE_LIFE: Micros = 10 * SECOND;
/// How many of a seat's latest guests are known again. Each costs a signature for a stray datagram.
const GUESTS_RECALLED: usize = 4;

/// What a signature is for, so that one never serves as another.
#[derive(Hash)]
enum Purpose {
    Cookie,
    Key,
}

pub(super) struct Acceptor {
    secret: u128,
    terms: Terms,
    /// Seats are given out in turn, so that each remembers its last guest for as long as it can.
    next_seat: usize,
}

impl Acceptor {
    pub(super) const fn new(secret: u128, terms: Terms) -> Self {
        Self { secret, terms, next_seat: 0 }
    }

    /// Writes the answer to a `Hello`, and returns its length.
    pub(super) fn greet(
        &self,
        from: impl Hash,
        frame: &Framed<'_>,
        buffer: &mut [u8],
        shared: &Shared,
    ) -> Option<usize> {
        let Hello { version, nonce } = Hello::read(&mut BitReader::new(frame.body)).ok()?;
        if version != VERSION {
            return refuse(Topic::Version, nonce, buffer, shared);
        }
        let cookie = self.cookie(from, nonce, shared.now);
        frame::write(buffer, Kind::Challenge, CheckKey(nonce), |writer| cookie.write(writer))
    }

    /// The same for a `Join`.
    pub(super) fn admit<A: Copy + Eq + Hash, S: Storage>(
        &mut self,
        from: A,
        frame: &Framed<'_>,
        seats: &mut [Seat<A, S>],
        buffer: &mut [u8],
        shared: &Shared,
    ) -> Option<usize> {
        let Join { nonce, cookie, held, ticket, terms } =
            Join::read(&mut BitReader::new(frame.body)).ok()?;
        let age = shared.now.checked_sub(cookie.issued).filter(|&age| age <= COOKIE_LIFE)?;
        if cookie != self.cookie(from, nonce, cookie.issued) {
            return None;
        }
        if let Some(topic) = self.terms.first_difference(&terms) {
            return refuse(topic, nonce, buffer, shared);
        }
        let round_trip = age.saturating_sub(held.into());
        let welcome = |Guest { client, key: CheckKey(key), .. }, buffer: &mut [u8]| {
            let welcome = Welcome { client, key, round_trip: round_trip as u32, tick: shared.tick };
            frame::write(buffer, Kind::Welcome, CheckKey(nonce), |writer| welcome.write(writer))
        };

        // A `Join` may be repeated or overtaken. Only a newer one is a new connection.
        let mut is_freeing = false;
        for connection in connections(seats) {
            match connection.guest.filter(|guest| guest.address == from) {
                Some(guest) if guest.cookie == cookie => {
                    return connection.is_open().then(|| welcome(guest, buffer))?;
                }
                Some(guest) if guest.cookie.issued > cookie.issued => return None,
                Some(_) => connection.end(Cause::Replaced, shared.tick),
                None => {}
            }
            is_freeing |= matches!(connection.phase, ConnectionPhase::Ended { .. });
        }

        let phase = |seat: usize| Some(seats.get(seat)?.connection()?.phase);
        let mut in_turn = (self.next_seat..seats.len()).chain(0..self.next_seat);
        let Some(seat) = in_turn.find(|&seat| phase(seat) == Some(ConnectionPhase::Vacant)) else {
            // If a seat is about to be free, the client's next try gets it.
            return (!is_freeing).then(|| refuse(Topic::Full, nonce, buffer, shared))?;
        };
        self.next_seat = seat + 1;
        let connection = seats.get_mut(seat)?.connection_mut()?;
        let client = client_number(seat, connection.client());
        let key = self.key(from, client);
        let guest = Guest { address: from, client, key, cookie, ticket };
        connection.open(guest, round_trip, shared);
        welcome(guest, buffer)
    }

    /// The same for a client's datagram that names the seat of `connection`, and was not heard there.
    pub(super) fn turn_away<A: Copy + Hash, S: Storage>(
        &self,
        from: A,
        frame: &Framed<'_>,
        connection: &Connection<A, S>,
        buffer: &mut [u8],
    ) -> Option<usize> {
        let latest = connection.guest.as_ref()?.client;
        let gone =
            numbers_back_from(latest).take(GUESTS_RECALLED).skip(connection.is_open().into());
        let (client, key) = gone
            .map(|client| (client, self.key(from, client)))
            .find(|&(_, key)| frame.is_under(key))?;
        match connection.words {
            Some(_) if client == latest => connection.write_close(buffer),
            _ => frame::write(buffer, Kind::Refusal, key, |_| Ok(())),
        }
    }

    fn key(&self, address: impl Hash, client: u32) -> CheckKey {
        CheckKey(self.sign((Purpose::Key, client, address)) as u32)
    }

    fn cookie(&self, address: impl Hash, nonce: u32, issued: Micros) -> Cookie {
        Cookie { issued, signature: self.sign((Purpose::Cookie, nonce, issued, address)) }
    }

    #[expect(deprecated, reason = "it is SipHash-2-4, and its replacement takes no key")]
    fn sign(&self, message: impl Hash) -> u64 {
        let mut hasher =
            core::hash::SipHasher::new_with_keys(self.secret as u64, (self.secret >> 64) as u64);
        message.hash(&mut hasher);
        hasher.finish()
    }
}

fn refuse(topic: Topic, nonce: u32, buffer: &mut [u8], shared: &Shared) -> Option<usize> {
    frame::write(buffer, Kind::Refusal, CheckKey(nonce), |writer| {
        topic.refuse(&shared.game, writer)
    })
}
