//! Extra delay for an entity that is seldom updated.

use bytemuck::{Pod, Zeroable};

use super::Settings;
use crate::tick::is_after;

/// The extra delay that keeps a seldom updated entity between two samples.
///
/// A smoother keeps one for each entity. It is public for games that blend values of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct GapDelay {
    last_tick: u32,
    delay: f32,
    gaps: [u8; 2],
    /// 1 once `last_tick` is set.
    started: u16,
}

impl GapDelay {
    /// Notes an update. A tick that is not newer than the last is ignored, and so is a gap of more
    /// than a second or 63 ticks.
    pub fn observe(&mut self, tick: u32, settings: &Settings) {
        let gap = tick.wrapping_sub(self.last_tick);
        if self.started != 0 && (1..=settings.longest_gap()).contains(&gap) {
            self.gaps = [gap as u8, self.gaps[0]];
        }
        self.rest_until(tick);
    }

    /// Notes that the entity had no update to send up to `tick`, so that its rest is not a gap.
    pub fn rest_until(&mut self, tick: u32) {
        if self.started == 0 || is_after(tick, self.last_tick) {
            (self.last_tick, self.started) = (tick, 1);
        }
    }

    /// The larger of the last two gaps between updates, in ticks.
    pub fn gap(&self) -> u32 {
        self.gaps[0].max(self.gaps[1]).into()
    }

    /// The delay that it is heading for: none while the usual delay covers the gap, and otherwise
    /// one tick more than is lacking.
    pub fn target(&self, settings: &Settings) -> f32 {
        let lacking = self.gap() as f32 - settings.delay_ticks.max(0.0);
        if lacking > 0.0 { (lacking + 1.0).min(settings.max_gap_delay_ticks.max(0.0)) } else { 0.0 }
    }

    /// Lets `ticks` pass and returns the delay. It moves by half of that at most, so the entity
    /// slows down or speeds up but never runs backwards.
    pub fn advance(&mut self, ticks: f32, settings: &Settings) -> f32 {
        let step = 0.5 * ticks.max(0.0);
        let next = self.target(settings).max(self.delay - step).min(self.delay + step);
        self.delay = if settings.max_gap_delay_ticks > 0.0 { next } else { 0.0 };
        self.delay
    }

    /// The present delay, in ticks.
    pub fn delay_ticks(&self) -> f32 {
        self.delay
    }

    /// Forgets everything.
    pub fn reset(&mut self) {
        *self = Self::default();
    }
}
