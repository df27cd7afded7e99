//! The messages that begin and end a connection.
//!
//! ```text
//! client ── Hello ──────► server      which keeps nothing, and answers with fewer bytes
//!        ◄─ Challenge ───             a cookie that only this address is told
//!        ── Join ───────►             the cookie, and what the client was built from
//!        ◄─ Welcome, or Refusal ───
//! ```

use core::fmt;

use crate::bits::{BitError, BitReader, BitWriter};
use crate::netcode::error::Cause;
use crate::netcode::game::Game;
use crate::netcode::time::{Micros, SECOND};
use crate::record::{Fnv, Manifest};

/// The version of the datagrams' format. A `Hello` and its `Refusal` are the same in every version.
pub(in crate::netcode) const VERSION: u8 = 1;
/// A `Hello` is padded to this, so that it is longer than any answer.
const HELLO_BYTES: usize = 24;
/// What its version and its nonce leave of that.
const HELLO_PADDING: usize = HELLO_BYTES - size_of::<u8>() - size_of::<u32>();

/// The most bytes of the words with which a server ends a connection.
pub(in crate::netcode) const WORDS_BYTES: usize = 200;
/// The most bytes of a refusal.
pub(in crate::netcode) const REFUSAL_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(in crate::netcode) struct Hello {
    pub version: u8,
    /// The key of the server's answers.
    pub nonce: u32,
}

impl Hello {
    pub(in crate::netcode) fn write(&self, writer: &mut BitWriter<'_>) -> Result<(), BitError> {
        writer.write_bits(self.version.into(), 8)?;
        writer.write_bits(self.nonce, 32)?;
        writer.write_bytes(&[0; HELLO_PADDING])
    }

    pub(in crate::netcode) fn read(reader: &mut BitReader<'_>) -> Result<Self, BitError> {
        let hello = Self { version: reader.read_bits(8)? as u8, nonce: reader.read_bits(32)? };
        reader.read_aligned(HELLO_PADDING).map(|_| hello)
    }
}

/// The server's proof to itself that an address has heard from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::netcode) struct Cookie {
    /// In microseconds of the server's clock.
    pub issued: u64,
    pub signature: u64,
}

impl Cookie {
    pub(in crate::netcode) fn write(&self, writer: &mut BitWriter<'_>) -> Result<(), BitError> {
        writer.write_u64(self.issued)?;
        writer.write_u64(self.signature)
    }

    pub(in crate::netcode) fn read(reader: &mut BitReader<'_>) -> Result<Self, BitError> {
        Ok(Self { issued: reader.read_u64()?, signature: reader.read_u64()? })
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::netcode) struct Join {
    pub nonce: u32,
    pub cookie: Cookie,
    /// The microseconds for which the client has had the cookie.
    pub held: u32,
    pub ticket: u64,
    pub terms: Terms,
}

impl Join {
    pub(in crate::netcode) fn write(&self, writer: &mut BitWriter<'_>) -> Result<(), BitError> {
        writer.write_bits(self.nonce, 32)?;
        self.cookie.write(writer)?;
        writer.write_bits(self.held, 32)?;
        writer.write_u64(self.ticket)?;
        self.terms.0.iter().try_for_each(|&term| writer.write_u64(term))
    }

    pub(in crate::netcode) fn read(reader: &mut BitReader<'_>) -> Result<Self, BitError> {
        let (nonce, cookie) = (reader.read_bits(32)?, Cookie::read(reader)?);
        let (held, ticket, mut terms) = (reader.read_bits(32)?, reader.read_u64()?, [0; _]);
        terms.iter_mut().try_for_each(|term| reader.read_u64().map(|read| *term = read))?;
        Ok(Self { nonce, cookie, held, ticket, terms: Terms(terms) })
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::netcode) struct Welcome {
    pub client: u32,
    pub key: u32,
    /// Of the handshake, in microseconds.
    pub round_trip: u32,
    pub tick: u32,
}

impl Welcome {
    pub(in crate::netcode) fn write(&self, writer: &mut BitWriter<'_>) -> Result<(), BitError> {
        [self.client, self.key, self.round_trip, self.tick]
            .iter()
            .try_for_each(|&it| writer.write_bits(it, 32))
    }

    pub(in crate::netcode) fn read(reader: &mut BitReader<'_>) -> Result<Self, BitError> {
        let (client, key) = (reader.read_bits(32)?, reader.read_bits(32)?);
        Ok(Self { client, key, round_trip: reader.read_bits(32)?, tick: reader.read_bits(32)? })
    }
}

/// What two ends must have in common, each as a number, by [`Topic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::netcode) struct Terms([u64; Topic::TERMS.len()]);

/// What a refusal is about. Its number is a refusal's first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::netcode) enum Topic {
    Version,
    Full,
    TickRate,
    Records,
    Input,
    Reliable,
    Unreliable,
    Capacities,
}

impl Terms {
    pub(in crate::netcode) fn of(game: &Game) -> Self {
        Self(Topic::TERMS.map(|topic| match topic {
            Topic::TickRate => game.tick_rate.into(),
            Topic::Capacities => {
                let modes = usize::from(game.rewind != 0) | usize::from(game.is_lossless) << 1;
                let view = game.client_capacity();
                let sizes = [view.entities(), game.owned, game.event_queue(), modes];
                let records = (0..game.records.type_count()).map(|index| view.records(index));
                sizes.into_iter().chain(records).fold(Fnv::START, |hash, it| hash.word(it as u32)).0
            }
            _ => topic.manifest(game).map_or(0, |manifest| manifest.hash()),
        }))
    }

    pub(in crate::netcode) fn first_difference(&self, other: &Self) -> Option<Topic> {
        let mut terms = Topic::TERMS.into_iter().zip(self.0.iter().zip(&other.0));
        terms.find_map(|(topic, (ours, theirs))| (ours != theirs).then_some(topic))
    }
}

impl Topic {
    const TERMS: [Self; 6] = [
        Self::TickRate,
        Self::Records,
        Self::Input,
        Self::Reliable,
        Self::Unreliable,
        Self::Capacities,
    ];

    fn manifest(self, game: &Game) -> Option<Manifest<'_>> {
        match self {
            Self::Records => Some(game.records),
            Self::Input => Manifest::new(game.input.as_slice()).ok(),
            Self::Reliable => Some(game.reliable),
            Self::Unreliable => Some(game.unreliable),
            _ => None,
        }
    }

    /// Writes a refusal with the server's side of the matter, for the client to put into words.
    pub(in crate::netcode) fn refuse(
        self,
        game: &Game,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        writer.write_bits(self as u32, 8)?;
        match (self, self.manifest(game)) {
            (Self::Version, _) => writer.write_bits(VERSION.into(), 8),
            (Self::TickRate, _) => writer.write_bits(game.tick_rate, 8),
            (_, Some(manifest)) => {
                // One that does not fit is left out, and the client names only the topic.
                let mut buffer = [0; REFUSAL_BYTES - 1];
                let _ = manifest.write_handshake(&mut buffer).and_then(|it| writer.write_bytes(it));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub(in crate::netcode) fn cause(refusal: &[u8]) -> Cause {
        if refusal.first() == Some(&(Self::Full as u8)) { Cause::Full } else { Cause::Mismatch }
    }

    /// Says what a refusal means to a client that was built from `game`.
    pub(in crate::netcode) fn explain(
        refusal: &[u8],
        game: &Game,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let (number, detail) = refusal.split_first().unwrap_or((&u8::MAX, &[]));
        let topic = Self::TERMS.into_iter().chain([Self::Version]).find(|&it| it as u8 == *number);
        let what = match (topic, detail) {
            (Some(Self::Version), [theirs, ..]) => {
                return write!(f, "the server speaks netcode format {theirs}, not {VERSION}");
            }
            (Some(Self::TickRate), [theirs, ..]) => {
                return write!(
                    f,
                    "the server runs {theirs} ticks a second, not {}",
                    game.tick_rate
                );
            }
            (Some(Self::Records), _) => "records",
            (Some(Self::Input), _) => "inputs",
            (Some(Self::Reliable), _) => "reliable events",
            (Some(Self::Unreliable), _) => "unreliable events",
            (Some(Self::Capacities), _) => "capacities, lag compensation or transport",
            _ => return write!(f, "{}", Self::cause(refusal)),
        };
        write!(f, "the server has other {what}")?;
        let ours = topic.and_then(|topic| topic.manifest(game)).filter(|_| !detail.is_empty());
        ours.and_then(|ours| ours.check_handshake(detail).err())
            .map_or(Ok(()), |how| write!(f, ": {how}"))
    }
}

/// The seat that a client names in its datagrams.
#[inline]
pub(in crate::netcode) const fn seat_of(client: u32) -> u16 {
    (client as u16).wrapping_sub(1)
}

/// How either end takes its leave: it waits a while for its last events to be acknowledged, and
/// then sends a few `Close`s, since nothing acknowledges those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::netcode) struct Farewell {
    deadline: Micros,
    closes: u8,
}

impl Farewell {
    pub(in crate::netcode) const fn new(now: Micros) -> Self {
        Self { deadline: now + SECOND, closes: 3 }
    }

    /// Whether to send a `Close` now; `None` once the last has gone.
    pub(in crate::netcode) fn next(&mut self, now: Micros, is_flushed: bool) -> Option<bool> {
        let is_time = is_flushed || now >= self.deadline;
        self.closes = self.closes.checked_sub(is_time.into())?;
        Some(is_time)
    }
}
