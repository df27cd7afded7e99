//! What a game asks of its clients, and tells them.

use super::connection::{Connection, ConnectionPhase};
use super::notice::{Input, Notice, To};
use super::seat::{Seat, Seats, connections, find, find_mut};
use super::state::Server;
use crate::Vec3;
use crate::motion::Time;
use crate::netcode::channel::CheckedEvent;
use crate::netcode::error::NetError;
use crate::netcode::event::{Event, is_of, seen_at, with_levels};
use crate::netcode::link::LinkStats;
use crate::record::{Layout, Record};
use crate::replicate::{Interest, SendError, SenderCounters};
use crate::tick::is_after;

impl<C: Seats> Server<C> {
    /// The next thing that the game should know. A client is sent no state until its
    /// [`Notice::Connected`] has been taken, and its seat is not free until its `Disconnected` has.
    pub fn next_notice(&mut self) -> Option<Notice> {
        let notice = self.next_of_connections();
        if let Some(Notice::Disconnected { .. }) = notice {
            self.has_orphans = true;
            self.reclaim();
        }
        notice.or_else(|| self.out_of_range.next_untold().map(|id| Notice::OutOfRange { id }))
    }

    /// It goes round the seats from where it last found one, until a whole round has none.
    fn next_of_connections(&mut self) -> Option<Notice> {
        if !core::mem::take(&mut self.shared.has_notices) {
            return None;
        }
        for seat in (self.notices_from..self.seats.len()).chain(0..self.notices_from) {
            let Some(connection) = self.seats.get_mut(seat).and_then(Seat::connection_mut) else {
                continue;
            };
            let notice = connection.next_notice(self.shared.tick);
            // An end is kept back while its last events wait.
            self.shared.has_notices |=
                notice.is_some() || matches!(connection.phase, ConnectionPhase::Ended { .. });
            if notice.is_some() {
                self.notices_from = seat;
                return notice;
            }
        }
        None
    }

    /// The clients whose arrival the game has been told, and whose departure it has not.
    pub fn clients(&self) -> impl Iterator<Item = u32> {
        self.known().map(Connection::client)
    }

    /// Where a client is.
    pub fn address(&self, client: u32) -> Option<C::Address> {
        find(&self.seats, client)?.guest.as_ref().map(|guest| guest.address)
    }

    /// How a client's link is.
    pub fn link(&self, client: u32) -> Option<LinkStats> {
        find(&self.seats, client).map(|connection| connection.meter.measures.stats())
    }

    /// What state has been sent from a client's seat, to it and to those who sat there before.
    pub fn sent(&self, client: u32) -> Option<SenderCounters> {
        find(&self.seats, client).map(|connection| connection.view.sender.counters())
    }

    /// Sends a client away, with up to 200 bytes of `words` for its player. It has a second to
    /// receive its last events, and then comes its [`Notice::Disconnected`].
    pub fn disconnect(&mut self, client: u32, words: &str) {
        if let Some(connection) = find_mut(&mut self.seats, client) {
            connection.dismiss(words, self.shared.now);
        }
    }

    /// Says which entity is a client's player, or with 0 that none is. The client predicts it, sees
    /// its private records, and looks from it. It need not have been captured yet, and is the
    /// player until it despawns. One that then takes the id is the player only if it is named again.
    pub fn set_player(&mut self, client: u32, id: u32) -> Result<(), NetError> {
        find_mut(&mut self.seats, client)
            .ok_or(NetError::NotConnected)?
            .view
            .set_player(id, &self.around.world);
        Ok(())
    }

    /// Has a client look from a camera's position, or with `None` from its player again.
    pub fn set_viewpoint(&mut self, client: u32, viewpoint: Option<Vec3>) -> Result<(), NetError> {
        find_mut(&mut self.seats, client).ok_or(NetError::NotConnected)?.view.outlook.viewpoint =
            viewpoint;
        Ok(())
    }

    /// Replaces the game's [`Sight`](crate::netcode::Sight), for one client, by a list of ids or
    /// [`Interest`]s. It holds until the next. The client's player is added, but parents are not.
    /// A client that is not there is ignored.
    pub fn set_interest(
        &mut self,
        client: u32,
        interests: impl IntoIterator<Item: Into<Interest>>,
    ) -> Result<(), SendError> {
        let world = &self.around.world;
        let interests =
            interests.into_iter().map(|it| it.into().tied_to(|id| world.incarnation(id)));
        find_mut(&mut self.seats, client).map_or(Ok(()), |it| it.view.list(interests))
    }

    /// A client's input for the present tick.
    pub fn input<T: Record>(&self, client: u32) -> Result<Input<T>, NetError> {
        self.shared.game.input.filter(|&it| is_of::<T>(it)).ok_or(NetError::UnknownType)?;
        let Input { value, repeats, seen } = self.input_levels(client)?;
        Ok(Input { value: T::from_levels(value), repeats, seen })
    }

    /// The same as levels, for a type that is made at run time.
    pub fn input_levels(&self, client: u32) -> Result<Input<&[u32]>, NetError> {
        let lanes = self.shared.game.input.ok_or(NetError::UnknownType)?.level_count();
        let connection = find(&self.seats, client).ok_or(NetError::NotConnected)?;
        let (row, repeats) = connection.inputs.current();
        let (value, rest) = row.split_at_checked(lanes).ok_or(NetError::UnknownType)?;
        let seen = match rest {
            [_, age] => connection.limit(seen_at(self.shared.tick, *age), &self.shared),
            _ => Time::at(self.shared.tick),
        };
        Ok(Input { value, repeats, seen })
    }

    /// The next event from a client. Each is held until the tick at which it was sent, as inputs are.
    pub fn next_event(&mut self) -> Option<Event> {
        let (shared, tick) = (&self.shared, self.shared.tick);
        while let Some(connection) =
            self.seats.get_mut(self.events_from).and_then(Seat::connection_mut)
        {
            let has_ended = !connection.is_open();
            // The wait is in ticks, so that it outlasts a pause. A tick that is further ahead than a
            // client can predict is not waited for.
            let is_reached = |sent_at: u32, _| {
                let ahead = sent_at.wrapping_sub(tick) as usize;
                has_ended || !(1..=shared.game.ring_of(2)).contains(&ahead)
            };
            if connection.is_known()
                && connection.events.has_arrivals()
                && let Some(mut event) =
                    connection.events.take(&shared.game, shared.now, is_reached)
            {
                event.tick = if is_after(event.tick, tick) { tick } else { event.tick };
                (event.from, event.seen) =
                    (connection.client(), connection.limit(event.seen, shared));
                return Some(event);
            }
            self.events_from += 1;
        }
        self.events_from = 0;
        None
    }

    /// Sends an event with the present tick. The game's description says whether it is reliable.
    pub fn send<T: Record>(&mut self, to: To, event: &T) -> Result<(), NetError> {
        with_levels(event, |levels| self.send_levels(to, T::LAYOUT.layout(), levels))
    }

    /// The same from levels, for a type that is made at run time.
    pub fn send_levels(
        &mut self,
        to: To,
        layout: Layout<'_>,
        levels: &[u32],
    ) -> Result<(), NetError> {
        let (game, tick) = (&self.shared.game, self.shared.tick);
        let event = CheckedEvent::new(game, layout, levels)?;
        if let To::Client(client) = to {
            find(&self.seats, client).ok_or(NetError::NotConnected)?;
        }
        let mut outcome = Ok(());
        for connection in connections(&mut self.seats) {
            let client = connection.client();
            let is_meant = connection.is_playing()
                && match to {
                    To::All => true,
                    To::Client(only) => client == only,
                    To::Seeing(id) => connection.view.sees(id, game, &self.around),
                };
            connection.is_left_out = is_meant && !connection.events.push(event, tick, 0);
            if connection.is_left_out {
                outcome = outcome.and(Err(NetError::QueueFull { client }));
            }
        }
        outcome
    }

    /// The clients whose queues had no room for the last event. Send it to them again later, or
    /// [`disconnect`](Self::disconnect) them.
    pub fn left_out(&self) -> impl Iterator<Item = u32> {
        self.known().filter(|it| it.is_left_out).map(Connection::client)
    }

    fn known(&self) -> impl Iterator<Item = &Connection<C::Address, C::Storage>> {
        self.seats.iter().filter_map(Seat::connection).filter(|it| it.is_known())
    }
}
