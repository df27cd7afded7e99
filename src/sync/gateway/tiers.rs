//! How often a client gets a rated behaviour's keyframes, by its distance.

use core::num::NonZeroU64;

use bytemuck::{Pod, Zeroable};

use crate::Vec3;
use crate::sync::TickRate;
use crate::sync::time::is_at_or_before;

/// The furthest that an entity is to move between keyframes.
const LONGEST_STRIDE: f32 = 4.0;
/// Keeps a whole number of ticks from rounding down.
const ROUNDING_MARGIN: f32 = 0.0001;

/// An entity's three distance bands, and for each a divisor: a client there gets at most one
/// keyframe in that many ticks. At 1 it gets deltas too, and at 0 only settle keyframes.
///
/// The constants are Nebula's four priorities. Divisors are given for 60 Hz, and scaled to the
/// gateway's rate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Tiers {
    radii: [f32; 2],
    divisors: [u16; 3],
    metres_per_tick: f32,
}

impl Tiers {
    /// Divisors 1, 4 and 12; near is within 30 m, and middle within 80 m.
    pub const NORMAL: Self =
        Self { radii: [30.0, 80.0], divisors: [1, 4, 12], metres_per_tick: 0.0 };
    /// Divisors 1, 1 and 4.
    pub const HIGH: Self = Self::NORMAL.with_divisors(1, 1, 4);
    /// Divisors 4, 12 and 12.
    pub const LOW: Self = Self::NORMAL.with_divisors(4, 12, 12);
    /// Divisors 4, 0 and 0.
    pub const BACKGROUND: Self = Self::NORMAL.with_divisors(4, 0, 0);

    /// Sets where the near and the middle band end, in metres.
    pub const fn with_radii(self, near: f32, middle: f32) -> Self {
        Self { radii: [near, middle], ..self }
    }

    /// Sets each band's divisor.
    pub const fn with_divisors(self, near: u16, middle: u16, far: u16) -> Self {
        Self { divisors: [near, middle, far], ..self }
    }

    /// Lowers the divisors so that an entity at this speed moves at most 4 m between keyframes.
    pub const fn with_speed(self, metres_per_tick: f32) -> Self {
        Self { metres_per_tick, ..self }
    }

    pub(super) fn at(self, rate: TickRate) -> Bands {
        let moving = self.metres_per_tick > 0.0;
        let most = if moving {
            (LONGEST_STRIDE / self.metres_per_tick + ROUNDING_MARGIN) as u32
        } else {
            u32::MAX
        };
        let scale = |divisor| if divisor == 0 { 0 } else { rate.scale(divisor).min(most).max(1) };
        let [near, middle, far] = self.divisors;
        Bands { radii: self.radii, divisors: [scale(near), scale(middle), scale(far), 1] }
    }
}

impl Default for Tiers {
    fn default() -> Self {
        Self::NORMAL
    }
}

/// Where a client looks from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Viewer<'a> {
    foci: &'a [Vec3],
    pawn: Option<u64>,
}

impl<'a> Viewer<'a> {
    /// A client that looks from these points. The nearest counts; with none, all is far.
    pub const fn new(foci: &'a [Vec3]) -> Self {
        Self { foci, pawn: None }
    }

    /// Names the entity that the client plays, which is never thinned.
    pub const fn with_pawn(self, net_id: u64) -> Self {
        Self { pawn: Some(net_id), ..self }
    }
}

/// An index into [`Bands::divisors`].
pub(super) type Band = u32;

pub(super) const FAR: Band = 2;
const OWN_PAWN: Band = 3;

/// [`Tiers`] at a tick rate.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bands {
    radii: [f32; 2],
    /// For near, middle, far and a client's own pawn.
    pub(super) divisors: [u32; 4],
}

impl Bands {
    pub(super) fn band(&self, net_id: u64, position: Vec3, viewer: Viewer<'_>) -> Band {
        if viewer.pawn == Some(net_id) {
            return OWN_PAWN;
        }
        let squares = viewer.foci.iter().map(|&focus| (focus - position).dot(focus - position));
        let Some(nearest) = squares.reduce(f32::min) else { return FAR };
        let within = self.radii.iter().position(|&radius| nearest <= radius * radius.abs());
        within.map_or(FAR, |band| band as Band)
    }
}

/// Whether a keyframe of `tick` is the first in its window of `divisor` ticks, given the tick of
/// the one before. Each entity's windows are offset by its id, which spreads the load.
pub(super) fn window_opens(divisor: u32, net_id: u64, previous: Option<u32>, tick: u32) -> bool {
    let Some(divisor) = NonZeroU64::new(divisor.into()) else { return false };
    let Some(previous) = previous.filter(|&previous| !is_at_or_before(tick, previous)) else {
        return true;
    };
    let into_window = (u64::from(previous) + net_id % divisor) % divisor;
    into_window + u64::from(tick.wrapping_sub(previous)) >= divisor.get()
}
