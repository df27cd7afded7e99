//! What a client knows of the connection that it has, and when it speaks.

use super::clock::PlayClock;
use crate::netcode::channel::Schedule;
use crate::netcode::error::Cause;
use crate::netcode::game::Game;
use crate::netcode::link::{MOST_SPARES, Measures, spares};
use crate::netcode::time::{MILLISECOND, Micros};
use crate::netcode::wire::frame::CheckKey;
use crate::netcode::wire::handshake::{Farewell, Welcome};
use crate::netcode::wire::header::{Assignment, Echo, ServerHeader};
use crate::netcode::wire::inputs::LONGEST_RUN;
use crate::tick::{is_after, ticks_after};

/// How often a client with nothing to say speaks. It also repeats its acknowledgement this often.
pub(super) const KEEP_ALIVE: Micros = 200 * MILLISECOND;
/// A link is not taken to be clean until it has carried this many.
const PROVING_DATAGRAMS: u32 = 400;
/// An input goes in one more datagram than it has time for, which jitter may yet make timely.
const MOST_COPIES: usize = MOST_SPARES as usize + 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Session {
    pub client: u32,
    pub key: CheckKey,
    pub link: Measures,
    pub clock: PlayClock,
    pub player: Assignment,
    pub farewell: Option<Farewell>,
    /// What it will have ended for, once it has taken its leave.
    pub parting: Cause,
    /// The server's tick when it sent its welcome.
    first_tick: u32,
    pub ticks: Option<Ticks>,
    /// The newest tick that has come, and how many frames' time ago.
    pub echo: Option<Echo>,
    /// Whether anything, and whether a newer tick, has come since the last frame.
    pub has_heard: bool,
    has_newer_tick: bool,
    pub silence: Micros,

    pub number: u32,
    pub sent_at: Option<Micros>,
    pub acked_at: Micros,
    pub owes_ack: bool,
    pub owes_assignment: bool,
}

/// The ticks that a client has played since its clock last went back.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ticks {
    pub newest: u32,
    /// The newest as it was at each of the last datagrams, the latest first.
    sent: [u32; MOST_COPIES],
}

impl Ticks {
    /// Before `first` is begun.
    pub(super) const fn before(first: u32) -> Self {
        Self { newest: first.wrapping_sub(1), sent: [first.wrapping_sub(1); _] }
    }

    /// Whether the newest has yet to be sent.
    pub(super) const fn is_open(&self) -> bool {
        self.newest != self.sent[0]
    }

    /// How many inputs a datagram should have, for each to go in enough of them.
    pub(super) fn send(&mut self, loss: f32) -> u32 {
        let done = self.sent.get(spares(loss) as usize + 1).copied().unwrap_or(self.newest);
        self.sent = core::array::from_fn(|at| {
            self.sent.get(at.wrapping_sub(1)).copied().unwrap_or(self.newest)
        });
        ticks_after(self.newest, done).unsigned_abs().clamp(1, LONGEST_RUN)
    }
}

impl Session {
    pub(super) fn new(welcome: Welcome, game: &Game) -> Self {
        Self {
            client: welcome.client,
            key: CheckKey(welcome.key),
            link: Measures::new(welcome.round_trip.into()),
            clock: PlayClock::new(game),
            player: Assignment::default(),
            farewell: None,
            parting: Cause::Left,
            first_tick: welcome.tick,
            ticks: None,
            echo: None,
            has_heard: true,
            has_newer_tick: false,
            silence: 0,
            number: 0,
            sent_at: None,
            acked_at: 0,
            owes_ack: false,
            owes_assignment: false,
        }
    }

    /// The tick that an event is stamped with. A game without inputs need not begin any.
    pub(super) fn tick(&self, game: &Game) -> u32 {
        let played = self.ticks.filter(|_| game.input.is_some()).map(|ticks| ticks.newest);
        played.or(self.clock.now.map(|now| now.tick())).unwrap_or(self.first_tick)
    }

    /// The link that the margins are for. A few losses in a hundred take a while to show.
    pub(super) fn expected_link(&self) -> Measures {
        if self.number < PROVING_DATAGRAMS { self.link.warily() } else { self.link }
    }

    pub(super) fn hear_header(&mut self, header: &ServerHeader<'_>) {
        if let Some(report) = header.report {
            self.link = report.measures;
            if report.missed {
                self.clock.miss_inputs();
            }
        }
        if let Some(assignment) = header.assignment {
            if assignment.serial.wrapping_sub(self.player.serial) as i8 > 0 {
                self.player = assignment;
            }
            self.owes_assignment = true;
        }
    }

    pub(super) fn hear_tick(&mut self, tick: u32) {
        if self.echo.is_none_or(|echo| is_after(tick, echo.tick)) {
            (self.echo, self.has_newer_tick) = (Some(Echo { tick, held: 0 }), true);
        }
    }

    /// What came during a frame counts as coming at its end, which is when the clocks learn of it.
    pub(super) fn pass(&mut self, elapsed: Micros) {
        let has_heard = core::mem::take(&mut self.has_heard);
        self.silence = if has_heard { 0 } else { self.silence.saturating_add(elapsed) };
        if !core::mem::take(&mut self.has_newer_tick)
            && let Some(echo) = &mut self.echo
        {
            echo.held = echo.held.saturating_add(elapsed);
        }
    }

    pub(super) fn schedule(&self, now: Micros, game: &Game) -> Schedule {
        let copies = 1 + spares(self.link.loss_up).max(1);
        Schedule { now, copies, patience: self.link.patience(game.tick_seconds()) }
    }
}
