//! A server and a client with a link between them, tick by tick.

use std::rc::Rc;

use anyhow::Result;
use posewire::dump::Entry;
use posewire::replicate::Ack;

use super::dump::Dump;
use super::errors::Errors;
use super::server::Server;
use crate::args;
use crate::client::Client;
use crate::film::Highlight;
use crate::link::{Faults, Instant, Link};
use crate::snapshot::Snapshot;
use crate::source::Source;
use crate::terminal::Progress;

/// Beyond the lag, the ticks without news from the client after which a link is hopeless.
const PATIENCE: u32 = 900;

pub(super) struct Simulation<'a> {
    pub(super) server: Server<'a>,
    pub(super) client: Client<'a>,
    pub(super) dump: Dump,
    pub(super) errors: Errors<'a>,
    packets: Link<(u32, Rc<[u8]>)>,
    acks: Link<Ack>,
    patience: u32,
    packets_sent: u32,
}

impl<'a> Simulation<'a> {
    pub(super) fn new(
        server: Server<'a>,
        client: Client<'a>,
        dump: Dump,
        errors: Errors<'a>,
        args: &args::Replay,
    ) -> Self {
        let (args::Link { loss, reorder, duplicate, seed, .. }, lag) = (&args.link, args.lag());
        let jitter = args.in_ticks(args.link.jitter);
        let faults = Faults { loss: *loss, reorder: *reorder, duplicate: *duplicate, jitter };
        Self {
            server,
            client,
            dump,
            errors,
            // The whole round trip lies on the way back, so that `--out` lines up with the input.
            packets: Link::new(faults, 0, *seed),
            acks: Link::new(faults, lag, !seed),
            patience: PATIENCE + 4 * (lag + (2.0 * jitter) as u32),
            packets_sent: 0,
        }
    }

    /// Plays the source, and then waits. Returns whether everything was acknowledged.
    pub(super) fn run(&mut self, source: &dyn Source) -> Result<bool> {
        let ticks = source.ticks();
        let mut progress = Progress::new(ticks.into(), "ticks");
        let mut world = Snapshot::default();
        // The last tick at which anything moved, or the client was heard to get a packet.
        let mut lively = 0;
        // The last tick at which a level may have changed.
        let mut changed = 0;
        let mut was_up_to_date = false;
        loop {
            let tick = self.client.tick();
            progress.set(tick.into());
            if tick < ticks {
                world.clear();
                source.fill(tick, &mut world);
            }
            let heard = self.take_acks(tick);
            self.server.capture(tick, (tick < ticks).then_some(&world))?;
            if self.exchange(tick)? {
                changed = tick.min(ticks - 1);
            }

            if heard || tick < ticks && !world.is_empty() {
                lively = tick;
            }
            let is_settled = self.server.is_settled();
            let is_idle = is_settled || tick - lively > self.patience;
            let is_over = is_idle && tick + 1 >= ticks;
            // A large world takes many ticks to arrive, and to measure it at each would take the
            // square of its size. So of the wait, only the outcome counts.
            let counts = tick < ticks || is_over && !was_up_to_date;
            if counts && !world.is_empty() {
                was_up_to_date = self.errors.add((&world, tick), changed, self.client.state());
                self.highlight_worst(tick);
            }
            let skips = is_idle && world.is_empty() && self.packets.is_empty();
            let next = if skips { source.next_populated(tick + 1) } else { tick + 1 };
            self.client.advance(next, &world)?;
            if is_over {
                return Ok(is_settled);
            }
        }
    }

    /// Has the playback keep this tick, if an error is worse in it than ever before.
    fn highlight_worst(&mut self, tick: u32) {
        let Some(recorder) = &mut self.client.recorder else { return };
        for (highlight, measure) in [
            (Highlight::WorstPosition, &self.errors.position),
            (Highlight::WorstRotation, &self.errors.rotation),
        ] {
            if let Some(worst) = measure.worst.filter(|worst| worst.tick == tick) {
                recorder.highlight(highlight, worst.entity);
            }
        }
    }

    /// Returns whether they told of a packet that arrived.
    fn take_acks(&mut self, tick: u32) -> bool {
        let sender = &mut self.server.sender;
        let before = sender.counters().packets_arrived;
        while let Some((_, ack)) = self.acks.receive(Instant::end_of(tick)) {
            // The sender counts what it refuses, and a game would go on too.
            let _ = sender.acknowledge(ack.as_bytes());
        }
        sender.counters().packets_arrived > before
    }

    /// Returns whether the sender had anything to say, even if it could not.
    fn exchange(&mut self, tick: u32) -> Result<bool> {
        let before = self.server.sender.counters();
        let start = Instant::start_of(tick);
        self.deliver(start)?;
        while let Some(packet) = self.server.next_packet()? {
            let number = self.packets_sent;
            self.packets_sent += 1;
            let is_lost = !self.packets.send(tick, (number, packet.into()));
            self.client.count(packet, is_lost, |_, _| {});
            self.dump.add(Entry::Sent { number, at: self.dump.at(start), packet })?;
            if is_lost {
                self.dump.add(Entry::Lost { number })?;
            }
            self.deliver(start)?;
        }
        self.deliver(Instant::end_of(tick))?;
        self.acks.send(tick, self.client.receiver.ack());
        Ok(self.server.sender.counters() != before)
    }

    fn deliver(&mut self, now: Instant) -> Result<()> {
        while let Some((arrival, (number, packet))) = self.packets.receive(now) {
            self.client.receive(&packet);
            self.dump.add(Entry::Arrived { number, at: self.dump.at(arrival) })?;
        }
        Ok(())
    }
}
