//! The client's side of the handshake.

use crate::bits::BitReader;
use crate::netcode::game::Game;
use crate::netcode::time::{MILLISECOND, Micros, SECOND};
use crate::netcode::wire::frame::{self, CheckKey, Framed, Kind};
use crate::netcode::wire::handshake::{Cookie, Hello, Join, Terms, VERSION, Welcome};

const RETRY: Micros = 100 * MILLISECOND;
/// A cookie that has got no answer for this long may be from a server that has since restarted.
const COOKIE_PATIENCE: Micros = 3 * SECOND;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialer {
    nonce: u32,
    ticket: u64,
    /// With how long it has been held.
    cookie: Option<(Cookie, Micros)>,
    /// How long it has been dialling; `None` until the first frame, since which the time counts.
    pub waited: Option<Micros>,
    until_retry: Micros,
}

pub(super) enum Answer<'a> {
    Pending,
    Welcome(Welcome),
    Refusal(&'a [u8]),
}

impl Dialer {
    pub(super) const fn new(nonce: u32, ticket: u64) -> Self {
        Self { nonce, ticket, cookie: None, waited: None, until_retry: 0 }
    }

    pub(super) fn pass(&mut self, elapsed: Micros) {
        self.waited = Some(self.waited.map_or(0, |waited| waited.saturating_add(elapsed)));
        // A cookie that has not gone back yet came during this frame.
        if self.until_retry != 0 {
            self.cookie = self.cookie.map(|(cookie, held)| (cookie, held.saturating_add(elapsed)));
        }
        self.cookie.take_if(|(_, held)| *held > COOKIE_PATIENCE);
        self.until_retry = self.until_retry.saturating_sub(elapsed);
    }

    /// `None` if the datagram is no answer to this client.
    pub(super) fn read<'a>(&mut self, datagram: &'a [u8]) -> Option<Answer<'a>> {
        let frame = Framed::parse(datagram).filter(|frame| frame.is_under(CheckKey(self.nonce)))?;
        let reader = &mut BitReader::new(frame.body);
        match frame.kind {
            Kind::Challenge if self.cookie.is_none() => {
                (self.cookie, self.until_retry) = (Some((Cookie::read(reader).ok()?, 0)), 0);
                Some(Answer::Pending)
            }
            Kind::Challenge => Some(Answer::Pending),
            Kind::Welcome => Welcome::read(reader).ok().map(Answer::Welcome),
            Kind::Refusal => Some(Answer::Refusal(frame.body)),
            _ => None,
        }
    }

    pub(super) fn write(&mut self, game: &Game, buffer: &mut [u8]) -> Option<usize> {
        if self.until_retry != 0 {
            return None;
        }
        self.until_retry = RETRY;
        let Self { nonce, ticket, .. } = *self;
        match self.cookie {
            None => frame::write(buffer, Kind::Hello, CheckKey::PUBLIC, |writer| {
                Hello { version: VERSION, nonce }.write(writer)
            }),
            Some((cookie, held)) => {
                let join =
                    Join { nonce, cookie, held: held as u32, ticket, terms: Terms::of(game) };
                frame::write(buffer, Kind::Join, CheckKey::PUBLIC, |writer| join.write(writer))
            }
        }
    }
}
