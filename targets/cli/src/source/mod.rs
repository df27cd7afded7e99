//! The motion that a replay sends, tick by tick.

mod harbour;
mod walker;

use anyhow::{Result, ensure};
use posewire::Quat;
use posewire::record::Pose;

pub(crate) use harbour::Harbour;

use crate::input::{Clip, Row, Trace};
use crate::limits;
use crate::rig::Rig;
use crate::snapshot::Snapshot;

/// Ticks count from 0, wherever a file starts them.
pub(crate) trait Source {
    /// At least 1.
    fn ticks(&self) -> u32;

    /// Adds the world at `tick`, which is below [`Self::ticks`], to an empty snapshot.
    fn fill(&self, tick: u32, world: &mut Snapshot);

    /// The first tick from `tick` on at which anything exists.
    fn next_populated(&self, tick: u32) -> u32 {
        tick
    }
}

impl Trace {
    pub(crate) fn first_tick(&self) -> i64 {
        self.rows[0].tick
    }

    fn offset(&self, row: &Row) -> u32 {
        (row.tick - self.first_tick()) as u32
    }

    fn rows_from(&self, tick: u32) -> &[Row] {
        &self.rows[self.rows.partition_point(|row| self.offset(row) < tick)..]
    }
}

impl Source for Trace {
    fn ticks(&self) -> u32 {
        self.rows.last().map_or(0, |last| self.offset(last)) + 1
    }

    fn fill(&self, tick: u32, world: &mut Snapshot) {
        for row in self.rows_from(tick).iter().take_while(|row| self.offset(row) == tick) {
            world.push(row.entity, row.parent, row.transform);
        }
    }

    fn next_populated(&self, tick: u32) -> u32 {
        self.rows_from(tick).first().map_or(tick, |row| self.offset(row))
    }
}

/// A clip as the pose of entity 1: each tick shows the frame nearest in time.
pub(crate) struct Performance {
    clip: Clip,
    slots: Vec<usize>,
    tick_rate: f64,
    ticks: u32,
}

impl Performance {
    pub(crate) fn new(clip: Clip, rig: &Rig, tick_rate: f64) -> Result<Self> {
        let limit = limits::TICK_SPAN;
        let mut this = Self { clip, slots: rig.slots.clone(), tick_rate, ticks: 0 };
        let end = (this.clip.frames() as f64 - 0.5) * this.clip.frame_time * tick_rate;
        ensure!(
            end < limit.into(),
            "the clip lasts {end:.0} ticks; the limit is a span of {limit}"
        );
        // Rounding decides which of the ticks around the end still has a frame.
        this.ticks = (end as u32).saturating_sub(1);
        while this.frame_at(this.ticks) < this.clip.frames() {
            this.ticks += 1;
        }
        Ok(this)
    }

    fn frame_at(&self, tick: u32) -> usize {
        (f64::from(tick) / self.tick_rate / self.clip.frame_time).round_ties_even() as usize
    }
}

impl Source for Performance {
    fn ticks(&self) -> u32 {
        self.ticks
    }

    fn fill(&self, tick: u32, world: &mut Snapshot) {
        let frame = self.frame_at(tick);
        let rotation = |&joint: &usize| {
            let [x, y, z, w] = self.clip.local(frame, joint).1.as_quat().to_array();
            Quat::new(x, y, z, w)
        };
        world.push_pose(1, Pose::new(&self.slots.iter().map(rotation).collect::<Vec<_>>()));
    }
}
