//! Instants between ticks.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use crate::tick::ticks_after;

/// An instant on the server's clock: a tick and a fraction of the next. It wraps as ticks do.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Time {
    steps: u32,
    tick: u32,
}

/// The steps in one tick.
const STEPS: f32 = (1u64 << 32) as f32;

impl Time {
    /// The instant `fraction` of a tick after `tick`.
    pub fn new(tick: u32, fraction: f32) -> Self {
        Self::at(tick).plus(fraction)
    }

    /// The instant of a tick.
    pub const fn at(tick: u32) -> Self {
        Self { steps: 0, tick }
    }

    /// The newest tick that is not after this instant.
    pub const fn tick(self) -> u32 {
        self.tick
    }

    /// How far past [`tick`](Self::tick) this is: at least 0, and below 1.
    pub fn fraction(self) -> f32 {
        // Only as many bits as an f32 holds, so that it cannot round up to 1.
        (self.steps & !0xFF) as f32 / STEPS
    }

    /// The instant `ticks` later, or earlier if negative. NaN counts as 0.
    #[must_use]
    #[inline]
    pub fn plus(self, ticks: f32) -> Self {
        Self::from_bits(self.to_bits().wrapping_add_signed((ticks * STEPS) as i64))
    }

    /// How many ticks this lies after `other`; negative if before. Right across the wrap while the
    /// two are less than 2³¹ ticks apart.
    #[inline]
    pub fn since(self, other: Self) -> f32 {
        self.to_bits().wrapping_sub(other.to_bits()) as i64 as f32 / STEPS
    }

    /// The tick in the high 32 bits and the fraction in the low, as a client would send with a shot.
    pub const fn to_bits(self) -> u64 {
        (self.tick as u64) << 32 | self.steps as u64
    }

    /// Undoes [`to_bits`](Self::to_bits).
    pub const fn from_bits(bits: u64) -> Self {
        Self { steps: bits as u32, tick: (bits >> 32) as u32 }
    }

    /// Whether this lies after the instant of `tick`.
    pub(super) const fn is_past(self, tick: u32) -> bool {
        self.has_reached(tick) && (self.tick != tick || self.steps != 0)
    }

    /// Whether this is the instant of `tick`, or lies after it.
    pub(super) const fn has_reached(self, tick: u32) -> bool {
        ticks_after(self.tick, tick) >= 0
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, fraction) = (self.tick(), self.fraction());
        f.debug_struct("Time").field("tick", &tick).field("fraction", &fraction).finish()
    }
}
