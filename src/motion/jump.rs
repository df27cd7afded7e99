//! Telling a jump from fast motion, in a world of any unit.
//!
//! A move is a jump if it is far faster than the entity went the same way just before and just
//! after. Something must also be allowed to start and stop within one sample, and for that the
//! layout gives a yardstick, which grows and shrinks with the unit.
//!
//! A short yardstick is ambiguous: ±2 may be a room in metres or a map in kilometres. So such a
//! layout is allowed the speed of a world in metres, which a room needs, but in one move no more
//! than its own yardstick allows in a second, which a leap across the map exceeds.

use super::MotionSettings;
use super::key::{IN_METRES, Key, Steps};
use crate::Vec3;

/// The yardsticks a second that anything may go with no warning: 125 m/s in a world of ±1 km.
const SUDDEN_SPEED: f32 = 4096.0;
/// The steps that one move may always be, as far as its length goes. A room is seldom that fine.
const SUDDEN_STEPS: f32 = 8192.0;
/// How many times that a thing may go whose motion is not known at all, such as a new bullet.
const UNKNOWN_RATIO: f32 = 8.0;
/// How many times faster than before or after it a move may be.
const NEIGHBOUR_RATIO: f32 = 4.0;

/// A move that may be a jump.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) way: Vec3,
    /// The distance that it could be with no warning.
    allowance: f32,
    ticks: f32,
}

impl Move {
    /// One that ends at `key`.
    #[inline]
    pub(super) fn new(way: Vec3, ticks: f32, key: &Key, settings: &MotionSettings) -> Self {
        Self { way, ticks, allowance: allowance(&key.steps, ticks / settings.second()) }
    }

    /// `neighbours` gives the velocities before and after it, where they are known.
    #[inline(always)]
    pub(super) fn is_jump(
        self,
        settings: &MotionSettings,
        neighbours: impl FnOnce() -> [Option<Vec3>; 2],
    ) -> bool {
        let (squared, cap) = (self.way.dot(self.way), settings.snap_distance);
        if squared > cap * cap || !squared.is_finite() {
            return true;
        }
        squared > self.allowance * self.allowance && !self.is_borne_out(neighbours())
    }

    #[cold]
    fn is_borne_out(self, neighbours: [Option<Vec3>; 2]) -> bool {
        let distance = self.way.length();
        let speeds =
            neighbours.into_iter().flatten().map(|velocity| velocity.dot(self.way) / distance);
        distance
            <= match speeds.reduce(f32::max) {
                Some(speed) => self.allowance + NEIGHBOUR_RATIO * speed.max(0.0) * self.ticks,
                None => UNKNOWN_RATIO * self.allowance,
            }
    }
}

/// How far anything may go in one move of `seconds`, with no warning.
#[inline]
fn allowance(steps: &Steps, seconds: f32) -> f32 {
    let speed = steps.yardstick * SUDDEN_SPEED;
    if steps.yardstick >= IN_METRES {
        return speed * seconds;
    }
    let longest = (speed * seconds.max(1.0)).max(SUDDEN_STEPS * steps.longest());
    longest.min(IN_METRES * SUDDEN_SPEED * seconds)
}
