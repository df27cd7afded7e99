//! A client's ticks: its inputs, its events and its prediction.

use super::clock::LONGEST_SILENCE;
use super::picture::Identity;
use super::prediction::{Rules, Truth, Verdict};
use super::session::Ticks;
use super::state::Client;
use crate::constant::first;
use crate::motion::Time;
use crate::netcode::channel::CheckedEvent;
use crate::netcode::error::NetError;
use crate::netcode::event::{Event, age, check_levels, is_of, with_levels};
use crate::netcode::memory::copy;
use crate::netcode::time::{LONGEST_CATCH_UP, Micros, SECOND, seconds};
use crate::netcode::wire::inputs::InputRow;
use crate::record::{Layout, Record};
use crate::replicate::History;
use crate::tick::{is_after, ticks_after};
use crate::{DTransform, Storage};

/// No event waits longer than this for the picture, which may never reach its tick.
const LONGEST_EVENT_WAIT: Micros = SECOND;

impl<S: Storage> Client<S> {
    /// Begins the next tick if it is due, and returns its number. A frame may have any number.
    ///
    /// These ticks are just far enough ahead of the server's for their inputs to arrive in time. After
    /// a hitch some are skipped. After the server has paused, a game with inputs waits for up to a
    /// second until the next is due, and otherwise some come again.
    pub fn begin_tick(&mut self) -> Option<u32> {
        let session = self.phase.playing()?;
        let due = session.clock.now?.tick();
        let slack = (seconds(LONGEST_CATCH_UP) * self.game.tick_rate as f32) as i32 + 1;
        // Inputs and events that have been sent stand, so their ticks are not played a second time.
        let silence = self.game.input.map_or(0.0, |_| LONGEST_SILENCE);
        let longest_wait = slack.saturating_add((silence * self.game.tick_rate as f32) as i32);
        if session.ticks.take_if(|ticks| ticks_after(ticks.newest, due) > longest_wait).is_some() {
            self.prediction.stop();
        }
        let ticks = session.ticks.get_or_insert(Ticks::before(due));
        let (last, behind) = (ticks.newest, ticks_after(due, ticks.newest));
        let step = if behind > slack {
            behind.unsigned_abs()
        } else {
            u32::try_from(behind - 1).map(|_| 1).ok()?
        };
        let tick = last.wrapping_add(step);
        ticks.newest = tick;

        // Until it is given another, each tick has the last input, as it would on the server.
        let mut row: InputRow = [0; _];
        copy(&mut row, self.inputs.get(last).unwrap_or(self.format.neutral()));
        if let Some(rest) = self.game.input.and_then(|input| row.get_mut(input.level_count()..)) {
            copy(rest, &[false.into(), self.age(tick)]);
        }
        for back in 0..step.min(self.inputs.rows()) {
            copy(self.inputs.insert(tick.wrapping_sub(back)), &row);
        }
        if let Some(owned) = &mut self.owned {
            owned.begin_tick(step, &self.picture.receiver);
        }
        Some(tick)
    }

    /// Sets the input of the tick that was last begun. A tick that is given none repeats the last.
    pub fn set_input<T: Record>(&mut self, input: &T) -> Result<(), NetError> {
        self.game.input.filter(|&it| is_of::<T>(it)).ok_or(NetError::UnknownType)?;
        with_levels(input, |levels| self.set_input_levels(levels))
    }

    /// The same from levels, for a type that is made at run time.
    pub fn set_input_levels(&mut self, levels: &[u32]) -> Result<(), NetError> {
        check_levels(self.game.input.ok_or(NetError::UnknownType)?, levels)?;
        let ticks = self.phase.playing().ok_or(NetError::NotConnected)?.ticks;
        let tick = ticks.filter(Ticks::is_open).ok_or(NetError::NoOpenTick)?.newest;
        let rest = [true.into(), self.age(tick)];
        let row = self.inputs.get_mut(tick).ok_or(NetError::NoOpenTick)?;
        row.iter_mut().zip(levels.iter().chain(&rest)).for_each(|(to, from)| *to = *from);
        Ok(())
    }

    /// Says which entity the player is aiming at, or with 0 that none is. An entity that is seldom
    /// updated is drawn later than the rest, and the inputs and events that follow then tell the
    /// server that instant.
    pub const fn aim_at(&mut self, id: u32) {
        self.target = id;
    }

    /// How long before `tick` lies what is being drawn.
    fn age(&self, tick: u32) -> u32 {
        let target = self
            .picture
            .presenter
            .node(self.target)
            .and_then(|node| self.picture.presenter.drawn_at(node));
        age(tick, target.or(self.picture.time).unwrap_or(Time::at(tick)))
    }

    /// Between [`begin_tick`](Self::begin_tick) and [`transmit`](Self::transmit), where to capture
    /// the entities that this client is granted. Their ids are its [`ids`](History::ids). `None` if
    /// the game has no room for [owned](crate::netcode::Game::with_owned) entities.
    pub fn owned(&mut self) -> Option<&mut History<S>> {
        self.owned.as_mut().map(|owned| &mut owned.history)
    }

    /// Sends an event with the present tick, at which the server's game gets it. The game's
    /// description says whether it is reliable.
    pub fn send<T: Record>(&mut self, event: &T) -> Result<(), NetError> {
        with_levels(event, |levels| self.send_levels(T::LAYOUT.layout(), levels))
    }

    /// The same from levels, for a type that is made at run time.
    pub fn send_levels(&mut self, layout: Layout<'_>, levels: &[u32]) -> Result<(), NetError> {
        let event = CheckedEvent::new(&self.game, layout, levels)?;
        let session = self.phase.playing().ok_or(NetError::NotConnected)?;
        let (client, tick) = (session.client, session.tick(&self.game));
        let age = if self.game.rewind == 0 { 0 } else { self.age(tick) };
        if self.events.push(event, tick, age) {
            Ok(())
        } else {
            Err(NetError::QueueFull { client })
        }
    }

    /// The next event from the server whose tick the picture has reached, so that a hit is shown when
    /// its shot lands. Reliable events that are never taken fill the server's queue.
    pub fn next_event(&mut self) -> Option<Event> {
        let (has_ended, drawn) = (self.phase.session().is_none(), self.picture.time);
        self.events.take(&self.game, self.now, |tick, waited| {
            let is_reached = drawn.is_some_and(|drawn| !is_after(tick, drawn.tick()));
            is_reached || has_ended || waited >= LONGEST_EVENT_WAIT
        })
    }

    /// The next event from the server, without waiting for the picture.
    pub fn next_event_early(&mut self) -> Option<Event> {
        self.events.take(&self.game, self.now, |_, _| true)
    }

    /// The id of this client's player, once the server has [named](crate::netcode::Server::set_player)
    /// one.
    pub fn player(&self) -> Option<u32> {
        self.phase.session().map(|session| session.player.id).filter(|&id| id != 0)
    }

    /// Brings the player's [predicted](crate::netcode::Game::with_predicted) record up to the tick
    /// that was last begun, and returns it; `None` until the server has sent one. Call it each frame.
    ///
    /// `step` takes a state through the tick with that number, and must do just what the server
    /// does. It is called again for past ticks when the server's state turns out to differ. `place`
    /// says where in the world a state is drawn, as a [`Transform`](crate::Transform) or a
    /// [`DTransform`]: a correction glides there, unless `teleports` differs.
    pub fn predict<P: Record, I: Record, T: Into<DTransform>>(
        &mut self,
        mut step: impl FnMut(&mut P, &I, u32),
        place: impl Fn(&P) -> T,
    ) -> Result<Option<P>, NetError> {
        let types = self.game.predicted.zip(self.game.input);
        types
            .filter(|&(state, input)| is_of::<P>(state) && is_of::<I>(input))
            .ok_or(NetError::UnknownType)?;
        let step = |levels: &mut [u32], input: &[u32], tick| {
            let mut state = P::from_levels(levels);
            step(&mut state, &I::from_levels(input), tick);
            state.to_levels(levels);
        };
        Ok(self.predict_levels(step, |levels| place(&P::from_levels(levels))).map(P::from_levels))
    }

    /// The same on levels, for types that are made at run time.
    pub fn predict_levels<T: Into<DTransform>>(
        &mut self,
        mut step: impl FnMut(&mut [u32], &[u32], u32),
        place: impl Fn(&[u32]) -> T,
    ) -> Option<&[u32]> {
        let lanes = self.game.input?.level_count();
        let entity = self.player().and_then(|id| self.picture.receiver.entity(id));
        let player = entity.as_ref().map(Identity::of);
        if let Some((former, place)) = self.drawn_player().filter(|&(it, _)| Some(it) != player) {
            self.picture.leave(former, place);
        }
        let truth = entity.zip(self.game.predicted).and_then(|(entity, layout)| {
            let levels = self.picture.receiver.levels(&layout, entity.id)?;
            Some(Truth { player: player?, tick: entity.current_at, levels })
        });
        let ticks = self.phase.session().and_then(|session| session.ticks);
        let Some((truth, ticks)) = truth.zip(ticks) else {
            self.prediction.stop();
            return None;
        };
        let step = &mut |state: &mut [u32], tick| {
            step(state, first(self.inputs.get(tick).unwrap_or(self.format.neutral()), lanes), tick);
        };
        let place = &|state: &[u32]| place(state).into().into();
        let verdict = self.prediction.update(truth, ticks.newest, &mut Rules { step, place });
        self.counters.confirmations += u64::from(verdict == Some(Verdict::Confirmed));
        self.counters.corrections += u64::from(verdict == Some(Verdict::Corrected));
        self.draw_player();
        self.prediction.state()
    }
}
