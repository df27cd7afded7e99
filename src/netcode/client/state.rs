//! What a client is made of, and its life.

use core::fmt;
use core::time::Duration;

use super::dialer::Dialer;
use super::owned::{Owned, owned_words};
use super::picture::{Identity, Picture, picture_words};
use super::prediction::{Prediction, prediction_words};
use super::session::Session;
use super::status::{ClientCounters, Ending, Status};
use crate::Storage;
use crate::motion::Time;
use crate::netcode::channel::{Channels, channels_words};
use crate::netcode::error::{Cause, SetupError};
use crate::netcode::game::Game;
use crate::netcode::link::LinkStats;
use crate::netcode::memory::{Buffer, Ring, buffer_words, ring_words, total};
use crate::netcode::time::{Micros, micros, seconds};
use crate::netcode::wire::handshake::{Farewell, REFUSAL_BYTES};
use crate::netcode::wire::inputs::{InputFormat, row_width};
use crate::record::Fnv;
use crate::scene::Place;

/// One player's end of a [`Game`], with its connection to a [`Server`](crate::netcode::Server).
///
/// After [`connect`](Self::connect), each frame is:
/// 1. [`receive`](Self::receive) each datagram that has come;
/// 2. [`advance`](Self::advance) the clock;
/// 3. while [`begin_tick`](Self::begin_tick) gives a tick: [`set_input`](Self::set_input), and
///    [`send`](Self::send) events;
/// 4. [`transmit`](Self::transmit) until there is no more;
/// 5. [`predict`](Self::predict), take the [events](Self::next_event), and draw each entity at its
///    [`transform`](Self::transform).
pub struct Client<S> {
    pub(super) game: Game,
    pub(super) phase: Phase,
    /// What the server last said in refusing or ending a connection.
    detail: heapless::Vec<u8, REFUSAL_BYTES>,
    /// The nonce of each attempt follows from this.
    seed: Fnv,
    pub(super) now: Micros,
    pub(super) picture: Picture<S>,
    pub(super) format: InputFormat,
    /// By tick.
    pub(super) inputs: Ring<S>,
    pub(super) prediction: Prediction<S>,
    pub(super) events: Channels<S>,
    pub(super) owned: Option<Owned<S>>,
    /// The entity whose drawn instant goes with inputs and events; 0 for the picture's own.
    pub(super) target: u32,
    pub(super) buffer: Buffer<S>,
    pub(super) counters: ClientCounters,
}

#[allow(clippy::large_enum_variant, reason = "there is one, and no heap to put it on")]
pub(super) enum Phase {
    Dialing(Dialer),
    Connected(Session),
    Disconnected(Cause),
}

impl Phase {
    #[inline]
    pub(super) const fn session(&self) -> Option<&Session> {
        if let Self::Connected(session) = self { Some(session) } else { None }
    }

    /// The session, unless it is being left.
    #[inline]
    pub(super) const fn playing(&mut self) -> Option<&mut Session> {
        match self {
            Self::Connected(session) if session.farewell.is_none() => Some(session),
            _ => None,
        }
    }
}

const fn input_rows(game: &Game) -> usize {
    if game.input.is_some() { game.ring_of(2) } else { 0 }
}

impl Game {
    /// The words of storage that a [`Client`] asks for, in all its pieces together.
    pub const fn client_words(&self) -> usize {
        total(&[
            picture_words(self),
            ring_words(input_rows(self), row_width(self)),
            prediction_words(self),
            channels_words(self),
            owned_words(self),
            buffer_words(self.datagram_bytes),
        ])
    }
}

impl<S: Storage> Client<S> {
    /// A client that is not yet connected.
    ///
    /// `secret` must be random, so that no stranger can pass for the server. `storage` is asked for
    /// each piece by its length, as in `|words| vec![0; words]`.
    pub fn new(
        game: &Game,
        secret: u64,
        mut storage: impl FnMut(usize) -> S,
    ) -> Result<Self, SetupError> {
        game.check()?;
        let supply = &mut storage;
        Ok(Self {
            game: *game,
            phase: Phase::Disconnected(Cause::Left),
            detail: heapless::Vec::new(),
            seed: Fnv::START.bytes(&secret.to_le_bytes()),
            now: 0,
            picture: Picture::new(game, supply)?,
            format: InputFormat::new(game),
            inputs: Ring::new(input_rows(game), row_width(game), supply)?,
            prediction: Prediction::new(game, supply)?,
            events: Channels::new(game, supply)?,
            owned: (game.owned > 0).then(|| Owned::new(game, supply)).transpose()?,
            target: 0,
            buffer: Buffer::new(game.datagram_bytes, supply)?,
            counters: ClientCounters::default(),
        })
    }

    /// Begins to connect, or to connect again. The world and the events of any earlier connection
    /// are dropped.
    ///
    /// The server's game is told the `ticket`, by which it can know a player who comes back.
    pub fn connect(&mut self, ticket: u64) {
        self.seed = self.seed.word((self.seed.0 >> 32) as u32);
        self.phase = Phase::Dialing(Dialer::new((self.seed.0 >> 32) as u32, ticket));
        self.picture.clear();
        self.inputs.clear();
        self.prediction.stop();
        self.events.clear();
        if let Some(owned) = &mut self.owned {
            owned.sender.reset();
        }
    }

    /// Begins to leave. Go on with the frames until the [`status`](Self::status) is `Disconnected`,
    /// which takes up to a second if events are still under way.
    pub fn disconnect(&mut self) {
        match &mut self.phase {
            Phase::Connected(session) => {
                _ = session.farewell.get_or_insert(Farewell::new(self.now))
            }
            Phase::Dialing(_) => self.end(Cause::Left, &[]),
            Phase::Disconnected(_) => {}
        }
    }

    pub(super) fn end(&mut self, cause: Cause, detail: &[u8]) {
        self.phase = Phase::Disconnected(cause);
        self.detail.clear();
        let _ = detail.iter().try_for_each(|&byte| self.detail.push(byte));
    }

    /// Begins a frame: moves the picture and the clocks on, and notices a silent server. `now` is the
    /// time since any one instant, on a clock that does not run backwards.
    pub fn advance(&mut self, now: Duration) {
        let elapsed = micros(now).saturating_sub(self.now);
        self.now += elapsed;
        let silence = match &mut self.phase {
            Phase::Dialing(dialer) => {
                dialer.pass(elapsed);
                dialer.waited
            }
            Phase::Connected(session) => {
                session.pass(elapsed);
                let newest = session.echo.map(|echo| echo.tick);
                session.clock.advance(
                    seconds(elapsed),
                    newest,
                    &session.expected_link(),
                    &self.game,
                );
                Some(session.silence)
            }
            Phase::Disconnected(_) => None,
        };
        if silence.is_some_and(|silence| silence > self.game.timeout) {
            self.end(Cause::TimedOut, &[]);
        }
        self.picture.advance(seconds(elapsed));
        self.prediction.glide(seconds(elapsed));
        self.draw_player();
    }

    pub(super) fn draw_player(&mut self) {
        if let Some((player, world)) = self.drawn_player() {
            self.picture.place(player, world);
        }
    }

    pub(super) fn drawn_player(&self) -> Option<(Identity, Place)> {
        let now = self.phase.session().and_then(|session| session.clock.now);
        self.prediction.drawn(|tick| now.map_or(1.0, |now| now.since(Time::at(tick))))
    }

    /// Where it stands with the server.
    pub fn status(&self) -> Status<'_> {
        match self.phase {
            Phase::Dialing(_) => Status::Connecting,
            Phase::Connected(Session { farewell: None, client, .. }) => Status::Connected(client),
            Phase::Connected(_) => Status::Leaving,
            Phase::Disconnected(cause) => {
                Status::Disconnected(Ending { cause, detail: &self.detail, game: &self.game })
            }
        }
    }

    /// How its link is, while it is connected.
    pub fn link(&self) -> Option<LinkStats> {
        self.phase.session().map(|session| session.link.stats())
    }

    /// What it has done so far.
    pub const fn counters(&self) -> ClientCounters {
        self.counters
    }
}

impl<S: Storage> fmt::Debug for Client<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Client");
        debug
            .field("status", &self.status())
            .field("counters", &self.counters)
            .finish_non_exhaustive()
    }
}
