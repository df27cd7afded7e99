//! The receiving end, and all that is recorded there. A replay and a dump drive the same one.

mod export;
mod mirror;
mod world;

use std::time::{Duration, Instant};

use anyhow::Result;
use posewire::Backend;
use posewire::replicate::Receiver;

use crate::connection::Connection;
use crate::decoder::{Decoder, Span, Update};
use crate::output::Output;
use crate::report::Recorder;
use crate::snapshot::Snapshot;
use crate::terminal::Warnings;
use crate::traffic::Traffic;
use export::Export;
use mirror::Mirror;
pub(crate) use world::World;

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
            mirror: Mirror::new(connection, backend),
            is_mirror_stale: false,
            world: needs_world.then(|| World::new(connection.capacity.entities())).transpose()?,
            export: wanted.out.map(|out| Export::new(connection, out)).transpose()?,
            exports_world,
            tick: 0,
        })
    }

    /// Counts a packet as it is sent, when the receiver holds all that it builds on. One that
    /// cannot be decoded has no spans.
    pub(crate) fn count(
        &mut self,
        packet: &[u8],
        is_lost: bool,
        updates: impl FnMut(Update<'_>),
    ) -> &[Span] {
        self.spans.clear();
        let explained = self.receiver.explain(packet, |span| self.spans.push(span), updates);
        if explained.is_err() {
            self.spans.clear();
        }
        self.traffic.add(self.tick, packet.len(), is_lost, explained.map(|()| &self.spans[..]));
        &self.spans
    }

    /// A packet that comes too late or twice is refused, as in any game.
    pub(crate) fn receive(&mut self, packet: &[u8]) {
        let started = Instant::now();
        self.is_mirror_stale |= self.receiver.read(packet).is_ok();
        self.busy += started.elapsed();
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
        if self.export.is_none() && self.recorder.is_none() {
            return Ok(());
        }
        self.refresh();
        let (local, entities) = (&self.mirror.snapshot, self.mirror.entities());
        let placed = self.world.as_ref().map_or(local, World::placed);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(ended.start, sent, local, placed);
        }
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

    /// Gives `--out` back, to be committed.
    pub(crate) fn finish(&mut self, warnings: &mut Warnings) -> Option<Output> {
        warnings.add_all(self.traffic.complaint());
        warnings.add_all(self.world.as_ref().and_then(World::complaint));
        self.export.take().map(Export::finish)
    }
}
