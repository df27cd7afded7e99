//! The motion that a replay sends, tick by tick.

mod animation;
mod clip;
mod harbour;
mod walker;

use glam::{DQuat, DVec3};
use posewire::{Quat, Transform, Vec3};

pub(crate) use animation::SampledAnimation;
pub(crate) use clip::{Acting, Performance, SampledClip};
pub(crate) use harbour::Harbour;

use crate::input::{Row, Trace};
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

fn narrow((offset, rotation): (DVec3, DQuat)) -> Transform {
    let ([x, y, z], [i, j, k, w]) = (offset.as_vec3().into(), rotation.as_quat().into());
    Transform::new(Vec3::new(x, y, z), Quat::new(i, j, k, w))
}
