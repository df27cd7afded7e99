//! Stands in for sensors: motion that depends on the tick alone, so that the host can check it.
//! Like real ones they give integers, so a chip with no floating-point unit emulates none.

use core::array;

use posewire::quantize::FixedQuat;
use posewire::record::{FixedLayout, FixedPose, FixedTransform, Pose};
use posewire::replicate::{CaptureError, History};
use posewire::{Storage, checked};

use crate::{BODY, IDS, POSE, TRANSFORM};

/// From this tick on, everything rests.
pub const MOVING_TICKS: u32 = 240;
/// Positions are in millimetres.
pub const UNITS: i32 = 1000;
/// Rotations are in Q14.
pub const ONE: i32 = 1 << 14;

/// [`TRANSFORM`] for what the sensors give.
pub static SENSED_TRANSFORM: FixedLayout<FixedTransform<i16>> =
    checked!(TRANSFORM.fixed(UNITS as u32));
/// [`POSE`] for what the sensors give.
pub static SENSED_POSE: FixedLayout<FixedPose<i16>> = POSE.fixed();

/// All that the sensors give at one tick.
pub struct Reading {
    tick: u32,
    transforms: [FixedTransform<i16>; IDS.len()],
    pose: [FixedPose<i16>; 1],
}

impl Reading {
    /// Reads the sensors.
    pub fn at(tick: u32) -> Self {
        Self { tick, transforms: IDS.map(|id| transform(id, tick)), pose: [pose(tick)] }
    }

    /// Makes it a tick of `history`.
    pub fn capture(&self, history: &mut History<impl Storage>) -> Result<(), CaptureError> {
        history.begin_tick(self.tick)?;
        history.capture(&SENSED_TRANSFORM, &IDS, &self.transforms)?;
        history.capture(&SENSED_POSE, &[BODY], &self.pose)?;
        history.end_tick();
        Ok(())
    }
}

/// Where an entity is at `tick`. Each teleports once, at a tick of its own.
pub fn transform(id: u32, tick: u32) -> FixedTransform<i16> {
    let teleports = u32::from(tick > 40 * id);
    let [x, y, z] = array::from_fn(|axis| 3 * UNITS * swing(3 * id + axis as u32, tick) / ONE);
    let position = [x + 100 * UNITS * teleports as i32, y, z];
    FixedTransform { position, teleports, rotation: turn(id, tick) }
}

/// The body's 24 joints at `tick`.
pub fn pose(tick: u32) -> FixedPose<i16> {
    let rotations = array::from_fn(|slot| turn(8 + slot as u32, tick));
    FixedPose { count: Pose::SLOTS as u32, rotations }
}

/// Not normalised, as a sensor's estimate is not. Each component is the largest at times.
fn turn(joint: u32, tick: u32) -> FixedQuat<i16> {
    let [x, y, z] = array::from_fn(|axis| swing(20 + 3 * joint + axis as u32, tick) as i16);
    FixedQuat::new(x, y, z, (ONE * 3 / 5) as i16)
}

/// A smooth wave from -[`ONE`] to [`ONE`], with a speed and a phase for each channel.
fn swing(channel: u32, tick: u32) -> i32 {
    let phase = tick.min(MOVING_TICKS) * (150 + 37 * (channel % 8)) + channel * 25_033;
    let ramp = i32::from(phase as i16) / 2;
    4 * ramp * (ONE - ramp.abs()) / ONE
}

/// The same motion in floats.
pub mod floats {
    use posewire::quantize::FixedQuat;
    use posewire::{Pose, Quat, Transform, Vec3};

    use super::{ONE, UNITS};

    /// As [`super::transform`], in metres.
    pub fn transform(id: u32, tick: u32) -> Transform {
        let sensed = super::transform(id, tick);
        let [x, y, z] = sensed.position.map(|units| units as f32 / UNITS as f32);
        let (teleports, rotation) = (sensed.teleports, quat(sensed.rotation));
        Transform { position: Vec3::new(x, y, z), teleports, rotation }
    }

    /// As [`super::pose`].
    pub fn pose(tick: u32) -> Pose {
        Pose::new(&super::pose(tick).rotations.map(quat))
    }

    fn quat(FixedQuat { x, y, z, w }: FixedQuat<i16>) -> Quat {
        let [x, y, z, w] = [x, y, z, w].map(|part| f32::from(part) / ONE as f32);
        Quat::new(x, y, z, w)
    }
}
