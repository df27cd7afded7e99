//! What a server is made of.

use core::fmt;

use super::acceptor::Acceptor;
use super::connection::{Connection, Shared, connection_words};
use super::grid::{SightGrid, grid_words};
use super::meter::TickTimes;
use super::notice::ServerCounters;
use super::out_of_range::{OutOfRange, out_of_range_words};
use super::scene::{Scene, scene_words};
use super::seat::{Seat, Seats};
use super::view::Surroundings;
use crate::motion::Playout;
use crate::netcode::error::SetupError;
use crate::netcode::game::Game;
use crate::netcode::memory::{Buffer, buffer_words, total};
use crate::netcode::time::Micros;
use crate::netcode::wire::handshake::Terms;
use crate::netcode::wire::inputs::InputFormat;
use crate::replicate::History;

/// The authority of a [`Game`], and its connections to [`Client`](crate::netcode::Client)s.
///
/// Its loop is:
/// 1. [`receive`](Self::receive) each datagram that has come;
/// 2. while [`next_tick_at`](Self::next_tick_at) has passed: [`begin_tick`](Self::begin_tick), take
///    the [notices](Self::next_notice), [events](Self::next_event) and [inputs](Self::input),
///    simulate, [`capture`](Self::capture), and [`end_tick`](Self::end_tick);
/// 3. [`transmit`](Self::transmit) until there is no more.
///
/// Each `now` is the time since any one instant, on a clock that does not run backwards. `C` is the
/// list of its [`Seat`]s, such as `Vec<Seat<SocketAddr, Vec<u32>>>`.
pub struct Server<C: Seats> {
    pub(super) seats: C,
    pub(super) shared: Shared,
    pub(super) acceptor: Acceptor,
    pub(super) around: Surroundings<C::Storage>,
    pub(super) playout: Playout<C::Storage>,
    pub(super) out_of_range: OutOfRange<C::Storage>,
    pub(super) buffer: Buffer<C::Storage>,
    /// When the ticks' schedule began, and how many have been begun since; `None` before the first.
    pub(super) schedule: Option<(Micros, u32)>,
    pub(super) round: TransmitCursor,
    /// The seat that the next notice, and the next event, is looked for from.
    pub(super) notices_from: usize,
    pub(super) events_from: usize,
    /// Whether a client that has gone may still hold grants.
    pub(super) has_orphans: bool,
}

/// How far [`Server::transmit`] has come in going round the seats.
#[derive(Clone, Copy, Debug)]
pub(super) enum TransmitCursor {
    /// A tick has ended.
    Due,
    At {
        seat: usize,
    },
    Done,
}

impl Game {
    /// The words of storage that a [`Server`] asks for, in all its pieces together.
    pub const fn server_words(&self) -> usize {
        total(&[
            History::storage_words(&self.world_capacity()),
            scene_words(self),
            grid_words(self),
            Playout::storage_words(&self.playout_capacity(), &self.motion),
            out_of_range_words(self.entities),
            buffer_words(self.datagram_bytes),
            connection_words(self).saturating_mul(self.clients),
        ])
    }
}

impl<C: Seats> Server<C> {
    /// A server with no clients and an empty world, whose seats are in a list that can grow.
    ///
    /// `secret` must be random and new at each start: it is all that keeps a forged address from
    /// connecting. `storage` is asked for each piece by its length, as in `|words| vec![0; words]`.
    pub fn new(
        game: &Game,
        secret: u128,
        storage: impl FnMut(usize) -> C::Storage,
    ) -> Result<Self, SetupError>
    where
        C: FromIterator<Seat<C::Address, C::Storage>>,
    {
        game.check()?;
        Self::with_seats(game, secret, (0..game.clients).map(|_| Seat::EMPTY).collect(), storage)
    }

    /// As [`new`](Self::new), with no heap: `seats` has a [`Seat::EMPTY`] for each client, and
    /// `storage` cuts its pieces from [`Game::server_words`].
    pub fn with_seats(
        game: &Game,
        secret: u128,
        mut seats: C,
        mut storage: impl FnMut(usize) -> C::Storage,
    ) -> Result<Self, SetupError> {
        game.check()?;
        if seats.len() < game.clients {
            return Err(SetupError::Limit { setting: "a seat for each client" });
        }
        let (supply, capacity, owned) =
            (&mut storage, game.world_capacity(), game.playout_capacity());
        for (at, seat) in seats.iter_mut().enumerate() {
            *seat = Seat((at < game.clients).then(|| Connection::new(game, supply)).transpose()?);
        }
        Ok(Self {
            seats,
            shared: Shared {
                game: *game,
                inputs: InputFormat::new(game),
                tick_times: TickTimes::new(game.tick_seconds()),
                tick: 0,
                now: 0,
                round_at: 0,
                has_notices: false,
                counters: ServerCounters::default(),
                row: [0; _],
            },
            acceptor: Acceptor::new(secret, Terms::of(game)),
            around: Surroundings {
                world: History::new(&capacity, supply(History::storage_words(&capacity)))?,
                scene: Scene::new(game, supply)?,
                grid: SightGrid::new(game, supply)?,
            },
            playout: Playout::new(
                &owned,
                game.motion,
                supply(Playout::storage_words(&owned, &game.motion)),
            )?,
            out_of_range: OutOfRange::new(game.entities, supply)?,
            buffer: Buffer::new(game.datagram_bytes, supply)?,
            schedule: None,
            round: TransmitCursor::Done,
            notices_from: 0,
            events_from: 0,
            has_orphans: false,
        })
    }

    /// What it has done so far.
    pub fn counters(&self) -> ServerCounters {
        ServerCounters {
            writes_refused: self.playout.counters().writes_refused,
            ..self.shared.counters
        }
    }
}

impl<C: Seats> fmt::Debug for Server<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Server");
        debug
            .field("tick", &self.shared.tick)
            .field("counters", &self.shared.counters)
            .finish_non_exhaustive()
    }
}
