//! Stands in for sensors: motion that depends on the tick alone, so that the host can check it.

use core::array;

use posewire::record::Pose;
use posewire::replicate::{CaptureError, History};
use posewire::{Quat, Storage, Transform, Vec3};

use crate::{BODY, IDS, POSE, TRANSFORM};

/// From this tick on, everything rests.
pub const MOVING_TICKS: u32 = 240;

/// All that the sensors give at one tick.
pub struct Reading {
    tick: u32,
    transforms: [Transform; IDS.len()],
    pose: [Pose; 1],
}

impl Reading {
    /// Reads the sensors.
    pub fn at(tick: u32) -> Self {
        Self { tick, transforms: IDS.map(|id| transform(id, tick)), pose: [pose(tick)] }
    }

    /// Makes it a tick of `history`.
    pub fn capture(&self, history: &mut History<impl Storage>) -> Result<(), CaptureError> {
        history.begin_tick(self.tick)?;
        history.capture(&TRANSFORM, &IDS, &self.transforms)?;
        history.capture(&POSE, &[BODY], &self.pose)?;
        history.end_tick();
        Ok(())
    }
}

/// Where an entity is at `tick`. Each teleports once, at a tick of its own.
pub fn transform(id: u32, tick: u32) -> Transform {
    let teleports = u32::from(tick > 40 * id);
    let [x, y, z] = array::from_fn(|axis| 3.0 * swing(3 * id + axis as u32, tick));
    let position = Vec3::new(x + 100.0 * teleports as f32, y, z);
    Transform { position, teleports, rotation: turn(id, tick) }
}

/// The body's 24 joints at `tick`.
pub fn pose(tick: u32) -> Pose {
    let rotations = array::from_fn(|slot| turn(8 + slot as u32, tick));
    Pose { count: Pose::SLOTS as u32, rotations }
}

/// Not normalised, as a sensor's estimate is not. Each component is the largest at times.
fn turn(joint: u32, tick: u32) -> Quat {
    let [x, y, z] = array::from_fn(|axis| swing(20 + 3 * joint + axis as u32, tick));
    Quat::new(x, y, z, 0.6)
}

/// A smooth wave from -1 to 1, with a speed and a phase for each channel.
fn swing(channel: u32, tick: u32) -> f32 {
    let phase = tick.min(MOVING_TICKS) * (150 + 37 * (channel % 8)) + channel * 25_033;
    let ramp = f32::from(phase as i16) / 32_768.0;
    4.0 * ramp * (1.0 - ramp.abs())
}
