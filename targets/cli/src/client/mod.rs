//! The receiving end, and all that is recorded there. A replay and a dump drive the same one.

mod export;
mod mirror;
mod pieces;

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::Result;
use posewire::Backend;
use posewire::replicate::{Part, Receiver};

use crate::connection::Connection;
use crate::decoder::{Decoder, Refusal, Span, Update, is_late};
use crate::film::Recorder;
use crate::output::Output;
use crate::snapshot::Snapshot;
use crate::terminal::Warnings;
use crate::traffic::Traffic;
use crate::world::World;
use export::Export;
use mirror::Mirror;
use pieces::{Joined, Pieces};

/// The ticks without any event that are filmed after one, while the player's picture catches up.
const FILMED_IDLE_TICKS: usize = 16;

/// What is to be recorded beyond the traffic.
pub(crate) struct Wanted {
    pub(crate) out: Option<Output>,
    pub(crate) world: bool,
    pub(crate) playback: bool,
}

pub(crate) struct Client<'a, D = Receiver<Vec<u32>>> {
    connection: &'a Connection<'a>,
    pub(crate) receiver: D,
    pub(crate) traffic: Traffic,
    pub(crate) recorder: Option<Recorder<'a>>,
    /// Spent in reading packets and dequantizing.
    pub(crate) busy: Duration,
    spans: Vec<Span>,
    pieces: Pieces,
    mirror: Mirror<'a>,
    is_mirror_stale: bool,
    world: Option<World>,
    export: Option<Export<'a>>,
    exports_world: bool,
    /// The first that has not ended.
    tick: u32,
}

impl<'a> Client<'a> {
    pub(crate) fn new(
        connection: &'a Connection<'a>,
        wanted: Wanted,
        backend: Backend,
    ) -> Result<Self> {
        let capacity = &connection.capacity;
        let mut receiver = Receiver::new(capacity, vec![0; Receiver::storage_words(capacity)])?;
        receiver.set_backend(backend);
        Self::with_decoder(connection, wanted, backend, receiver)
    }
}

impl<'a, D: Decoder> Client<'a, D> {
    pub(crate) fn with_decoder(
        connection: &'a Connection<'a>,
        wanted: Wanted,
        backend: Backend,
        receiver: D,
    ) -> Result<Self> {
        let exports_world = wanted.world && connection.transform_layouts().next().is_some();
        let needs_world = wanted.playback || exports_world;
        Ok(Self {
            connection,
            receiver,
            traffic: Traffic::new(connection),
            recorder: wanted.playback.then(|| Recorder::new(connection)).transpose()?,
            busy: Duration::ZERO,
            spans: Vec::new(),
            pieces: Pieces::default(),
            mirror: Mirror::new(connection, backend),
            is_mirror_stale: false,
            world: needs_world.then(|| World::new(connection.capacity.entities())).transpose()?,
            export: wanted.out.map(|out| Export::new(connection, out)).transpose()?,
            exports_world,
            tick: 0,
        })
    }

    /// Counts a packet as it is sent, when the receiver holds all that it builds on, and tells
    /// `updates` its tick with each record. One that cannot be decoded has no spans, and a piece that
    /// completes a packet has that packet's.
    pub(crate) fn count(
        &mut self,
        frame: &[u8],
        is_lost: bool,
        mut updates: impl FnMut(u32, Update<'_>),
    ) -> &[Span] {
        let explained = self.explain(frame, &mut updates);
        self.traffic.add(self.tick, frame.len(), is_lost, explained.map(|()| &self.spans[..]));
        if let [Span { part: Part::Piece, .. }] = self.spans[..]
            && let Some(Joined { packet, wire_bytes }) = self.pieces.add(frame)
        {
            let explained = self.explain(&packet, &mut updates);
            self.traffic.join(wire_bytes, packet.len(), explained.map(|()| &self.spans[..]));
        }
        if let Some(recorder) = &mut self.recorder
            && let Some(&Span { part: Part::Header { tick }, .. }) = self.spans.first()
            && !self.receiver.tick().is_some_and(|newest| is_late(tick, newest))
        {
            recorder.name_tick(self.tick, tick);
        }
        &self.spans
    }

    fn explain(
        &mut self,
        packet: &[u8],
        updates: &mut impl FnMut(u32, Update<'_>),
    ) -> Result<(), Refusal> {
        self.spans.clear();
        let header = Cell::new(None);
        let note = |span: Span| {
            if let Part::Header { tick } = span.part {
                header.set(Some(tick));
            }
            self.spans.push(span);
        };
        // A piece has no header. Its records are told once the packet has been put together.
        let tell = |update: Update<'_>| header.get().into_iter().for_each(|it| updates(it, update));
        self.receiver.explain(packet, note, tell).inspect_err(|_| self.spans.clear())
    }

    /// A packet that comes too late or twice is refused, as in any game.
    pub(crate) fn receive(&mut self, packet: &[u8]) {
        let started = Instant::now();
        let is_taken = self.receiver.read(packet).is_ok();
        self.busy += started.elapsed();
        self.is_mirror_stale |= is_taken;
        if is_taken
            && let Some((recorder, receiver)) =
                self.recorder.as_mut().zip(self.receiver.as_receiver())
        {
            recorder.receive(receiver);
        }
    }

    pub(crate) fn restart(&mut self, epoch: u32) {
        self.receiver.restart(epoch);
        self.is_mirror_stale = true;
    }

    fn refresh(&mut self) {
        if std::mem::take(&mut self.is_mirror_stale) {
            self.busy += self.mirror.update(&self.receiver);
            self.world.iter_mut().for_each(|world| world.update(&self.mirror.snapshot));
        }
    }

    /// What the receiver has now, as floats and as it stands.
    pub(crate) fn state(&mut self) -> (&Snapshot, &D) {
        self.refresh();
        (&self.mirror.snapshot, &self.receiver)
    }

    pub(crate) fn tick(&self) -> u32 {
        self.tick
    }

    /// Ends the present tick, and all before `next`, in which nothing happens. `sent` is the world
    /// as it was sent, for the playback.
    pub(crate) fn advance(&mut self, next: u32, sent: &Snapshot) -> Result<()> {
        let ended = std::mem::replace(&mut self.tick, next)..next;
        ended.clone().take(1 + FILMED_IDLE_TICKS).for_each(|tick| self.film(tick, sent));
        self.recorder.iter_mut().for_each(|recorder| recorder.play_to(next - 1));
        if self.export.is_none() {
            return Ok(());
        }
        self.refresh();
        let (local, entities) = (&self.mirror.snapshot, self.mirror.entities());
        let placed = self.world.as_ref().map_or(local, World::placed);
        if let Some(export) = self.export.as_mut().filter(|_| !entities.is_empty()) {
            let shown = (if self.exports_world { placed } else { local }, self.exports_world);
            for tick in ended {
                export.write(
                    self.connection.notes.tick_name(tick),
                    shown,
                    (&self.receiver, entities),
                )?;
            }
        }
        Ok(())
    }

    fn film(&mut self, tick: u32, sent: &Snapshot) {
        let Some(recorder) = &mut self.recorder else { return };
        recorder.play_to(tick);
        if !recorder.wants(tick) {
            return;
        }
        self.refresh();
        if let (Some(recorder), Some(world)) = (&mut self.recorder, &self.world) {
            recorder.record(tick, sent, &self.mirror.snapshot, world.placed());
        }
    }

    /// Gives `--out` back, to be committed.
    pub(crate) fn finish(&mut self, warnings: &mut Warnings) -> Option<Output> {
        warnings.add_all(self.traffic.complaint());
        warnings.add_all(self.world.as_ref().and_then(World::complaint));
        self.export.take().map(Export::finish)
    }
}
