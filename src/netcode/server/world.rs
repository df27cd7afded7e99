//! A server's ticks, and the world that they capture.

use core::time::Duration;

use super::notice::Notice;
use super::seat::{Seats, connections, find};
use super::state::{Server, TransmitCursor};
use super::view::{Surroundings, digest};
use crate::motion::Time;
use crate::netcode::game::Sight;
use crate::netcode::time::{LONGEST_CATCH_UP, Micros, SECOND, micros};
use crate::record::{Quantize, RecordSet};
use crate::replicate::{CaptureError, Entity, History, Interest, Receiver};
use crate::scene::Place;
use crate::{DTransform, Transform};

impl<C: Seats> Server<C> {
    /// When the next tick is due. An engine with a fixed step of its own may ignore this.
    pub fn next_tick_at(&self) -> Duration {
        Duration::from_micros(self.due())
    }

    fn due(&self) -> Micros {
        let (start, ticks) = self.schedule.unwrap_or((0, 0));
        let since = (u64::from(ticks) * SECOND).checked_div(self.shared.game.tick_rate.into());
        start.saturating_add(since.unwrap_or(0))
    }

    /// Begins the next tick, and returns its number. The first is 1.
    pub fn begin_tick(&mut self, now: Duration) -> u32 {
        let now = self.shared.now.max(micros(now));
        let is_on_time = now.abs_diff(self.due()) <= LONGEST_CATCH_UP;
        self.schedule = Some(match self.schedule {
            Some((start, ticks)) if is_on_time && ticks < u32::MAX => (start, ticks + 1),
            _ => (now, 1),
        });
        let tick = self.shared.tick.wrapping_add(1);
        (self.shared.tick, self.shared.now) = (tick, now);
        self.shared.tick_times.note(tick, now);
        // It fails only if the game has begun later ticks itself, and then so does each capture.
        let _ = self.around.world.begin_tick(tick);
        if self.shared.game.input.is_some() {
            // One that has ended is still the game's to ask for an input, until it has been told.
            for connection in connections(&mut self.seats).filter(|it| !it.is_vacant()) {
                connection.begin_tick(&mut self.shared);
            }
        }
        self.reclaim();
        tick
    }

    /// [`History::capture`], with a [`Notice::OutOfRange`] for each entity that is.
    #[inline]
    pub fn capture<V: ?Sized>(
        &mut self,
        layout: &impl Quantize<V>,
        ids: &[u32],
        values: &V,
    ) -> Result<(), CaptureError> {
        if let Some(first) = self.around.world.capture(layout, ids, values)?.first_record {
            self.out_of_range.find(layout, ids, values, first);
        }
        Ok(())
    }

    /// The world, to read.
    pub const fn world(&self) -> &History<C::Storage> {
        &self.around.world
    }

    /// The world, to despawn, set parents and remove records within a tick. Its ticks are
    /// the server's to begin and end.
    pub const fn world_mut(&mut self) -> &mut History<C::Storage> {
        &mut self.around.world
    }

    /// Lets `client` write those `records` of an entity, in place of any earlier owner, or with 0
    /// takes them back. The server's captures count until the client's first write is played,
    /// and without them the entity goes on at its last velocity.
    pub fn grant(&mut self, id: u32, client: u32, records: RecordSet) -> Result<(), CaptureError> {
        self.playout.grant(&mut self.around.world, id, client, records)
    }

    /// Puts what clients write to the entities that they are granted into the world, evenly, as a
    /// [`Playout`](crate::motion::Playout) does. Call it each tick, after the captures.
    ///
    /// `is_plausible` is given the client, an entity's id and where to read its new values. A write
    /// outside a grant is refused whatever it says.
    ///
    /// # Errors
    /// If more is granted than the game has room for. The rest is played.
    pub fn adopt(
        &mut self,
        mut is_plausible: impl FnMut(u32, u32, &Receiver<C::Storage>) -> bool,
    ) -> Result<(), CaptureError> {
        let (Surroundings { world, scene, .. }, mut outcome) = (&mut self.around, Ok(()));
        for connection in connections(&mut self.seats).filter(|it| it.is_playing()) {
            let (client, has_written) =
                (connection.client(), core::mem::take(&mut connection.has_written));
            if let Some(writes) = connection.writes.as_ref().filter(|_| has_written) {
                let is_believable = |entity: &Entity| is_plausible(client, entity.id, writes);
                outcome = outcome.and(self.playout.receive(
                    world,
                    client,
                    writes,
                    &scene.layouts,
                    is_believable,
                ));
            }
        }
        self.playout.play(world, &scene.layouts);
        outcome
    }

    /// Ends the tick, and works out what each client sees of it.
    pub fn end_tick(&mut self) {
        let Surroundings { world, scene, grid } = &mut self.around;
        world.end_tick();
        self.out_of_range.end_tick();
        scene.update(world, self.shared.tick);
        grid.update(scene);

        let everything = match self.shared.game.sight {
            Sight::Everything => digest(world.ids().map(Interest::new)),
            _ => 0,
        };
        for connection in connections(&mut self.seats).filter(|it| it.is_playing()) {
            if connection.view.refresh(&self.shared.game, &mut self.around, everything) {
                connection
                    .complain(Notice::Crowded { client: connection.client() }, &mut self.shared);
            }
        }
        self.round = TransmitCursor::Due;
    }

    /// Where an entity was in the world at `seen`, as a client drew it then. Pass the `seen` of an
    /// input or an event. An instant that is not kept counts as the nearest that is.
    ///
    /// An entity has no past but its own, whatever had its id before. `None` if it had no
    /// transform at the last tick, or the game has no
    /// [lag compensation](crate::netcode::Game::with_lag_compensation).
    pub fn rewind(&self, id: u32, seen: Time) -> Option<Transform> {
        self.around.scene.rewind(&self.around.world, id, seen).map(Place::to_f32)
    }

    /// As [`rewind`](Self::rewind), for a world too large for `f32`.
    pub fn rewind_f64(&self, id: u32, seen: Time) -> Option<DTransform> {
        self.around.scene.rewind(&self.around.world, id, seen).map(Place::to_f64)
    }

    /// Takes back what clients that have gone were granted, if a tick is open.
    pub(super) fn reclaim(&mut self) {
        let world = &mut self.around.world;
        while self.has_orphans {
            let is_orphan = |&id: &u32| {
                let owner = world.owner(id);
                owner != 0 && find(&self.seats, owner).is_none()
            };
            // In batches, since the world cannot be changed while it is gone through.
            let mut orphans = heapless::Vec::<u32, 64>::new();
            let has_more =
                world.ids().filter(is_orphan).try_for_each(|id| orphans.push(id)).is_err();
            if orphans.iter().any(|&id| world.grant(id, 0, RecordSet::EMPTY).is_err()) {
                return;
            }
            self.has_orphans = has_more;
        }
    }
}
