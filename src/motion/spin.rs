//! Which way round something turned, when samples were lost.
//!
//! Two rotations alone say only what the short arc is. A wheel that turns 100° a tick has turned
//! 200° over a lost packet, and the short arc runs 160° backwards. So the rate at which it was
//! turning is carried across the gap, and is believed if it lands near the next sample.

use core::f32::consts::{FRAC_PI_2, FRAC_PI_3, FRAC_PI_6, PI};

use bytemuck::{Pod, Zeroable};

use super::change::{turn_between, turned};
use crate::{Quat, Vec3};

/// Rotations whose dot product is above this are under 12° apart, and set no rate.
const SLIGHT_TURN: f32 = 0.9945;
/// Below this angle the short arc is right even if the rate has grown by half.
const SURELY_SHORT: f32 = 2.0 * FRAC_PI_3;
/// The most that a rate may miss by and be believed, and the most if it is to count as steady.
const MOST_MISS: f32 = FRAC_PI_2;
const STEADY_MISS: f32 = FRAC_PI_6;

/// How something has been turning.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Spin {
    /// In radians a tick; zero if it is slight.
    rate: Vec3,
    /// 1 if the rate before it foretold it.
    is_steady: u32,
}

impl Spin {
    /// Takes in a turn, and returns its rate if the short arc is not to be trusted with it.
    #[inline]
    pub(super) fn follow(&mut self, from: Quat, to: Quat, ticks: f32) -> Option<Vec3> {
        if self.rate == Vec3::ZERO && from.dot(to).abs() > SLIGHT_TURN {
            return None;
        }
        let wound = self.wind(from, to, ticks);
        let rate = match wound {
            Some(rate) => rate,
            None if from.dot(to).abs() > SLIGHT_TURN => Vec3::ZERO,
            None => turn_between(from, to) * (1.0 / ticks),
        };
        // What shows the same rotation twice running has more likely stopped than gone right round.
        let is_steady = self.rate != Vec3::ZERO
            && from != to
            && (rate - self.rate).length() * ticks < STEADY_MISS;
        *self = Self { rate, is_steady: is_steady.into() };
        wound
    }

    /// The rate of a turn that took `ticks`, if this spin accounts for it and it may have been long.
    pub(super) fn wind(&self, from: Quat, to: Quat, ticks: f32) -> Option<Vec3> {
        let expected = self.rate * ticks;
        if expected.length() < SURELY_SHORT {
            return None;
        }
        let miss = turn_between(turned(from, expected), to);
        let tolerance = match self.is_steady {
            0 => turn_between(from, to).length().min(MOST_MISS),
            _ => MOST_MISS,
        };
        let rate = self.rate + miss * (1.0 / ticks);
        (miss.length() < tolerance && rate.length() < PI).then_some(rate)
    }

    /// Whether it has a rate that the one before did not foretell.
    #[inline]
    pub(super) fn is_new(&self) -> bool {
        self.is_steady == 0 && self.rate != Vec3::ZERO
    }
}
