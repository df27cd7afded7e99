//! The sending end of a replay.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use posewire::Backend;
use posewire::record::Pose;
use posewire::replicate::{Capacity, History, SendError, Sender};

use super::character;
use super::layouts::Layouts;
use crate::args;
use crate::snapshot::Snapshot;

pub(super) struct Server<'a> {
    pub(super) layouts: &'a Layouts,
    pub(super) history: History<Vec<u32>>,
    pub(super) sender: Sender<Vec<u32>>,
    buffer: Vec<u8>,
    /// Those of the last capture.
    ids: Vec<u32>,
    is_interest_stale: bool,
    /// Those at which the sender had no slot for some entity.
    pub(super) crowded_ticks: u32,
    pub(super) capturing: Duration,
    pub(super) writing: Duration,
}

impl<'a> Server<'a> {
    pub(super) fn new(
        layouts: &'a Layouts,
        capacity: &Capacity<'_>,
        link: &args::Link,
        backend: Backend,
    ) -> Result<Self> {
        let mut history = History::new(capacity, vec![0; History::storage_words(capacity)])?;
        history.set_backend(backend);
        let storage = vec![0; Sender::storage_words(capacity)];
        let mut sender = match link.kind {
            args::LinkKind::Datagrams => Sender::new(capacity, storage)?,
            args::LinkKind::Lossless => Sender::lossless(capacity, storage)?,
        };
        sender.set_budget(link.budget.map(|bytes| bytes as usize));
        Ok(Self {
            layouts,
            history,
            sender,
            buffer: vec![0; link.packet_size.into()],
            ids: Vec::new(),
            is_interest_stale: false,
            crowded_ticks: 0,
            capturing: Duration::ZERO,
            writing: Duration::ZERO,
        })
    }

    /// Without a world, the last one stays as it is.
    pub(super) fn capture(&mut self, tick: u32, world: Option<&Snapshot>) -> Result<()> {
        let parts = world.map_or(Vec::new(), |world| self.parts(world));
        let started = Instant::now();
        self.history.begin_tick(tick)?;
        if let Some(world) = world {
            self.despawn_all_but(world.entities())?;
            if let Some(layout) = &self.layouts.transform {
                self.history.capture(layout, &world.ids, &world.transforms[..])?;
                self.history.set_parents(&world.ids, &world.parents)?;
            }
            for (layout, poses) in self.layouts.parts.iter().zip(&parts) {
                self.history.capture(layout, &world.posed, &poses[..])?;
            }
        }
        self.history.end_tick();
        self.capturing += started.elapsed();
        if self.is_interest_stale {
            // Slots come free as removals are acknowledged, so what finds none is tried again.
            self.is_interest_stale = self.sender.set_interest(&self.ids).is_err();
            self.crowded_ticks += u32::from(self.is_interest_stale);
        }
        Ok(())
    }

    /// For each pose layout, that part of every character.
    fn parts(&self, world: &Snapshot) -> Vec<Vec<Pose>> {
        let Layouts { table, parts, compensation, .. } = self.layouts;
        let mut by_layout = vec![Vec::new(); parts.len()];
        for pose in &world.poses {
            let mut parts = character::parts(&pose[..table.map_or(0, |it| it.bits().len())]);
            compensation.iter().for_each(|compensation| compensation.apply(&mut parts));
            by_layout.iter_mut().zip(parts).for_each(|(all, part)| all.push(part));
        }
        by_layout
    }

    fn despawn_all_but(&mut self, ids: &[u32]) -> Result<()> {
        if self.ids != ids {
            for &gone in self.ids.iter().filter(|id| ids.binary_search(id).is_err()) {
                self.history.despawn(gone)?;
            }
            ids.clone_into(&mut self.ids);
            self.is_interest_stale = true;
        }
        Ok(())
    }

    pub(super) fn next_packet(&mut self) -> Result<Option<&[u8]>> {
        let started = Instant::now();
        let packet = self.sender.write(&self.history, &mut self.buffer);
        self.writing += started.elapsed();
        packet.map_err(|error| match error {
            SendError::BudgetTooSmall { .. } => anyhow!("--budget is too small: {error}"),
            SendError::BufferTooSmall { .. } => anyhow!("--packet-size is too small: {error}"),
            _ => error.into(),
        })
    }

    /// Whether the client has acknowledged the world as it is.
    pub(super) fn is_settled(&self) -> bool {
        self.sender.is_settled() && !self.is_interest_stale
    }
}
