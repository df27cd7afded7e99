//! The server's end of one connection: its datagrams, and its life.

use posewire_simd::invariant;

use super::inputs::{InputQueue, InputSource, queue_words};
use super::meter::{Meter, TickTimes};
use super::notice::{Notice, ServerCounters};
use super::pacer::{Pacer, SHORTEST_REVIEW};
use super::scene::between;
use super::view::{ClientView, view_words};
use crate::bits::{BitError, BitReader};
use crate::motion::Time;
use crate::netcode::channel::{Channels, Schedule, channels_words};
use crate::netcode::error::Cause;
use crate::netcode::game::Game;
use crate::netcode::link::spares;
use crate::netcode::memory::{Supply, total};
use crate::netcode::time::{MILLISECOND, Micros};
use crate::netcode::wire::frame::{self, BARE_BYTES, CheckKey, Kind};
use crate::netcode::wire::handshake::{Cookie, Farewell, WORDS_BYTES};
use crate::netcode::wire::header::{ClientHeader, ServerHeader};
use crate::netcode::wire::inputs::{InputFormat, InputRow};
use crate::replicate::{History, Receiver, SendError, SenderCounters};
use crate::tick::ticks_after;
use crate::{Storage, StorageError};

/// How often a client hears from a server that has stopped ticking.
const KEEP_ALIVE: Micros = 300 * MILLISECOND;

/// What all connections have in common.
pub(super) struct Shared {
    pub game: Game,
    pub inputs: InputFormat,
    pub tick_times: TickTimes,
    /// The last that was begun.
    pub tick: u32,
    pub now: Micros,
    /// When the present round of datagrams began. They all count as sent then.
    pub round_at: Micros,
    pub counters: ServerCounters,
    /// Whether any connection may have a notice for the game.
    pub has_notices: bool,
    /// Room to read an input into.
    pub row: InputRow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ConnectionPhase {
    Vacant,
    /// The game has not been told of it, so it is sent no state.
    Arriving,
    Playing,
    /// The game has sent it away.
    Closing(Farewell),
    /// The game has not been told that it ended at `tick`.
    Ended {
        cause: Cause,
        tick: u32,
    },
}

/// Who holds a seat, or held it last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Guest<A> {
    pub address: A,
    pub client: u32,
    pub key: CheckKey,
    pub cookie: Cookie,
    pub ticket: u64,
}

/// What every tick looks at comes first, in few cache lines: a server has many of these, and little
/// to do for most.
#[repr(C)]
pub(super) struct Connection<A, S> {
    pub phase: ConnectionPhase,
    review_at: Micros,
    heard_at: Micros,
    sent_at: Micros,
    owes: Owed,
    /// The serial of the last assignment that the client is known to have.
    assigned: u8,
    /// Whether the game has any types of event.
    has_events: bool,
    /// Whether the last event that was meant for it found no room.
    pub is_left_out: bool,
    pub guest: Option<Guest<A>>,
    pacer: Pacer,
    pub meter: Meter,
    pub view: ClientView<S>,
    pub inputs: InputQueue<S>,
    pub events: Channels<S>,
    trouble: Option<Notice>,
    /// Of the entities that the client owns.
    pub writes: Option<Receiver<S>>,
    /// Whether that has had a packet since the game last adopted.
    pub has_written: bool,
    /// With which the game sent the guest away, if it did.
    pub words: Option<heapless::Vec<u8, WORDS_BYTES, u8>>,
}

/// What has yet to go in this round of datagrams.
#[derive(Clone, Copy, Default)]
struct Owed {
    report: bool,
    assignment: bool,
    ack: bool,
    close: bool,
    state: bool,
}

pub(super) const fn connection_words(game: &Game) -> usize {
    let writes = if game.owned > 0 { Receiver::storage_words(&game.owned_capacity()) } else { 0 };
    total(&[view_words(game), channels_words(game), queue_words(game), writes])
}

/// Its life.
impl<A: Copy, S: Storage> Connection<A, S> {
    pub(super) fn new(game: &Game, supply: Supply<'_, S>) -> Result<Self, StorageError> {
        let owned = game.owned_capacity();
        let writes = (game.owned > 0)
            .then(|| Receiver::new(&owned, supply(Receiver::storage_words(&owned))));
        Ok(Self {
            phase: ConnectionPhase::Vacant,
            guest: None,
            has_events: game.reliable.type_count() + game.unreliable.type_count() != 0,
            has_written: false,
            writes: writes.transpose()?,
            view: ClientView::new(game, supply)?,
            events: Channels::new(game, supply)?,
            inputs: InputQueue::new(game, supply)?,
            meter: Meter::new(0, 0, 0.0),
            pacer: Pacer::new(game, SenderCounters::default(), 0),
            review_at: 0,
            heard_at: 0,
            sent_at: 0,
            assigned: 0,
            owes: Owed::default(),
            words: None,
            is_left_out: false,
            trouble: None,
        })
    }

    pub(super) fn open(&mut self, guest: Guest<A>, round_trip: Micros, shared: &Shared) {
        let (game, now) = (&shared.game, shared.now);
        (self.phase, self.guest) = (ConnectionPhase::Arriving, Some(guest));
        self.view.reset(game, guest.client);
        self.events.clear();
        self.inputs.reset(shared.inputs.neutral());
        if let Some(writes) = &mut self.writes {
            writes.reset();
        }
        self.meter = Meter::new(now, round_trip, shared.tick_times.period);
        (self.pacer, self.review_at) = (Pacer::new(game, self.view.sender.counters(), now), now);
        (self.heard_at, self.sent_at, self.assigned) = (now, now, 0);
        (self.owes, self.is_left_out, self.trouble) = (Owed::default(), false, None);
        self.words = None;
    }

    #[inline]
    pub(super) fn client(&self) -> u32 {
        self.guest.as_ref().map_or(0, |guest| guest.client)
    }

    #[inline]
    pub(super) const fn is_vacant(&self) -> bool {
        matches!(self.phase, ConnectionPhase::Vacant)
    }

    /// Whether datagrams pass.
    #[inline]
    pub(super) const fn is_open(&self) -> bool {
        !matches!(self.phase, ConnectionPhase::Vacant | ConnectionPhase::Ended { .. })
    }

    #[inline]
    pub(super) const fn is_playing(&self) -> bool {
        matches!(self.phase, ConnectionPhase::Playing)
    }

    /// Whether the game takes it to be there.
    #[inline]
    pub(super) const fn is_known(&self) -> bool {
        !matches!(self.phase, ConnectionPhase::Vacant | ConnectionPhase::Arriving)
    }

    pub(super) fn dismiss(&mut self, words: &str, now: Micros) {
        if self.is_playing() {
            self.phase = ConnectionPhase::Closing(Farewell::new(now));
            let kept = self.words.insert(heapless::Vec::new());
            let _ = words.bytes().try_for_each(|byte| kept.push(byte));
        }
    }

    pub(super) fn end(&mut self, cause: Cause, tick: u32) {
        self.phase = match self.phase {
            ConnectionPhase::Arriving => ConnectionPhase::Vacant,
            ConnectionPhase::Playing => ConnectionPhase::Ended { cause, tick },
            ConnectionPhase::Closing(_) => ConnectionPhase::Ended { cause: Cause::Dismissed, tick },
            ended => ended,
        };
    }

    pub(super) const fn complain(&mut self, trouble: Notice, shared: &mut Shared) {
        (self.trouble, shared.has_notices) = (Some(trouble), true);
    }

    /// What the game has yet to hear. The end comes after the last events, if the game takes them
    /// within a tick.
    #[inline]
    pub(super) fn next_notice(&mut self, now: u32) -> Option<Notice> {
        match self.phase {
            ConnectionPhase::Playing => self.trouble.take(),
            ConnectionPhase::Arriving => {
                self.phase = ConnectionPhase::Playing;
                self.guest.map(|Guest { client, ticket, .. }| Notice::Connected { client, ticket })
            }
            ConnectionPhase::Ended { cause, tick }
                if !self.events.has_arrivals() || ticks_after(now, tick) > 1 =>
            {
                self.phase = ConnectionPhase::Vacant;
                Some(Notice::Disconnected { client: self.client(), cause })
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn begin_tick(&mut self, shared: &mut Shared) {
        match self.inputs.advance(shared.tick) {
            InputSource::InTime => shared.counters.inputs_in_time += 1,
            InputSource::CarriedOver => shared.counters.inputs_repeated += 1,
            InputSource::Repeated if self.is_playing() => {
                shared.counters.inputs_repeated += 1;
                self.meter.miss_input();
            }
            _ => {}
        }
    }

    /// `seen`, or the earliest instant that an honest client on this link could be drawing, if that
    /// is later.
    pub(super) fn limit(&self, seen: Time, shared: &Shared) -> Time {
        let (game, now) = (&shared.game, Time::at(shared.tick));
        let period = shared.tick_times.period;
        let reach = self.meter.reach(shared.now, period).min(game.longest_reach());
        let ticks = reach / period + game.motion.delay_ticks;
        // What is sent seldom is drawn later still, and twice as much where updates are lost.
        let sends = 1 + spares(self.meter.measures.loss_down).min(1);
        let interval =
            f32::from(self.view.outlook.longest_interval.saturating_sub(1)) * sends as f32;
        let gap = if self.pacer.is_holding_back(shared.now) { f32::INFINITY } else { interval };
        between(seen, now.plus(-ticks - gap.min(game.motion.max_gap_delay_ticks)), now)
    }
}

/// Its datagrams.
impl<A: Copy, S: Storage> Connection<A, S> {
    /// Takes in a datagram that has passed its check.
    #[inline]
    pub(super) fn read(
        &mut self,
        reader: &mut BitReader<'_>,
        packet: &[u8],
        shared: &mut Shared,
    ) -> Result<(), BitError> {
        let (header, now, tick) = (ClientHeader::read(reader)?, shared.now, shared.tick);
        self.heard_at = now;
        if self.meter.count(header.number)
            && let Some(round_trip) =
                header.echo.and_then(|it| shared.tick_times.round_trip(it, tick, now))
        {
            self.meter.time(round_trip, now);
        }
        if let Some(serial) = header.assignment.filter(|&it| it == self.view.outlook.player.serial)
        {
            self.assigned = serial;
        }
        // The Sender and the Receiver count what they refuse, and are none the worse for it.
        if let Some(ack) = header.ack {
            let _ = self.view.sender.acknowledge(ack);
        }
        if !packet.is_empty()
            && let Some(writes) = &mut self.writes
        {
            self.has_written |= writes.read(packet).is_ok();
            self.owes.ack = true;
        }
        if reader.read_bool()? {
            let queue = &mut self.inputs;
            shared
                .inputs
                .read(tick, &mut shared.row, reader, |at, row| queue.offer(at, row, tick))?;
        }
        self.events.read(&shared.game, now, reader)
    }

    /// Decides what goes in the round of datagrams that begins now.
    #[inline]
    pub(super) fn begin_round(&mut self, shared: &mut Shared, has_state: bool) {
        self.owes.state = has_state && self.is_playing();
        self.owes.assignment = self.assigned != self.view.outlook.player.serial;
        if shared.now >= self.review_at {
            self.review(shared);
        }
        if self.owes.state {
            self.view.sender.set_budget(Some(self.pacer.begin_tick()));
        }
        if let ConnectionPhase::Closing(farewell) = &mut self.phase {
            match farewell.next(shared.now, self.events.is_flushed()) {
                Some(closes) => self.owes.close = closes,
                None => self.end(Cause::Dismissed, shared.tick),
            }
        }
        shared.has_notices |= !self.is_open();
    }

    /// All that needs doing only a few times a second.
    fn review(&mut self, shared: &Shared) {
        let (game, now, tick) = (&shared.game, shared.now, shared.tick_times.period);
        self.review_at = now + SHORTEST_REVIEW;
        if now.saturating_sub(self.heard_at) > game.timeout {
            return self.end(Cause::TimedOut, shared.tick);
        }
        self.owes.report = now.saturating_sub(self.sent_at) >= KEEP_ALIVE
            || self.meter.has_news(now, tick, game.input.is_some());

        self.pacer.review(&self.view.sender, &mut self.meter, game, now);
    }

    /// Writes the round's next datagram, and returns its length.
    #[inline]
    pub(super) fn write(
        &mut self,
        world: &History<S>,
        buffer: &mut [u8],
        shared: &mut Shared,
    ) -> Option<usize> {
        let (key, measures) = (self.guest.as_ref()?.key, &self.meter.measures);
        let schedule = || Schedule {
            now: shared.round_at,
            copies: 1 + spares(measures.loss_down).min(1),
            patience: measures.patience(shared.game.tick_seconds()),
        };
        let Owed { report, assignment, ack, close, .. } = self.owes;
        let length = if close {
            self.owes.close = false;
            self.write_close(buffer)?
        } else if report || assignment || ack || self.has_events && self.events.is_due(schedule) {
            let schedule = schedule();
            let body = invariant!(self.write_frame(key, &schedule, buffer, shared))?;
            let rest = frame::room_for_packet(buffer, body);
            body + rest.and_then(|rest| self.write_packet(world, rest, shared)).unwrap_or(0)
        } else {
            let (front, rest) = buffer.split_first_chunk_mut()?;
            *front = key.bare();
            BARE_BYTES + self.write_packet(world, rest, shared)?
        };
        self.sent_at = shared.now;
        Some(length)
    }

    /// Writes that the game has sent the guest away; `None` if it has not.
    pub(super) fn write_close(&self, buffer: &mut [u8]) -> Option<usize> {
        let (key, words) = (self.guest.as_ref()?.key, self.words.as_ref()?);
        frame::write(buffer, Kind::Close, key, |writer| writer.write_bytes(words))
    }

    fn write_frame(
        &mut self,
        key: CheckKey,
        schedule: &Schedule,
        buffer: &mut [u8],
        shared: &Shared,
    ) -> Option<usize> {
        let cleared = Owed { state: self.owes.state, ..Owed::default() };
        let owed = core::mem::replace(&mut self.owes, cleared);
        let ack = self.writes.as_ref().filter(|_| owed.ack).map(Receiver::ack);
        let header = ServerHeader {
            report: owed.report.then(|| self.meter.report(shared.now, shared.tick_times.period)),
            assignment: owed.assignment.then_some(self.view.outlook.player),
            ack: ack.as_ref().map(AsRef::as_ref),
        };
        frame::write(buffer, Kind::FromServer, key, |writer| {
            header.write(writer)?;
            self.events.write(&shared.game, schedule, writer)
        })
    }

    #[inline]
    fn write_packet(
        &mut self,
        world: &History<S>,
        buffer: &mut [u8],
        shared: &mut Shared,
    ) -> Option<usize> {
        if !self.owes.state {
            return None;
        }
        match self.view.sender.write(world, buffer) {
            Ok(Some(packet)) => {
                self.pacer.spend(packet.len());
                return Some(packet.len());
            }
            // The pacer saves up for what is too large.
            Ok(None) | Err(SendError::OpenTick | SendError::BudgetTooSmall { .. }) => {}
            Err(error) => self.complain(Notice::Unsent { client: self.client(), error }, shared),
        }
        self.owes.state = false;
        None
    }
}
