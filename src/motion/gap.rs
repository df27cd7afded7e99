//! Extra delay for an entity that is seldom updated.

use bytemuck::{Pod, Zeroable};

use super::MotionSettings;
use crate::tick::is_after;

/// The extra delay that keeps a seldom updated entity between two samples.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GapDelay {
    last_tick: u32,
    delay: f32,
    gaps: [u8; 2],
    /// 1 once `last_tick` is set.
    started: u16,
}

impl GapDelay {
    /// Notes an update. A tick that is not newer than the last is ignored, and so is a gap of more
    /// than a second or 63 ticks.
    pub(super) fn observe(&mut self, tick: u32, settings: &MotionSettings) {
        let gap = tick.wrapping_sub(self.last_tick);
        if self.started != 0 && (1..=settings.longest_gap()).contains(&gap) {
            self.gaps = [gap as u8, self.gaps[0]];
        }
        self.rest_until(tick);
    }

    /// Notes that the entity had no update to send up to `tick`, so that its rest is not a gap.
    pub(super) fn rest_until(&mut self, tick: u32) {
        if self.started == 0 || is_after(tick, self.last_tick) {
            (self.last_tick, self.started) = (tick, 1);
        }
    }

    /// The larger of the last two gaps between updates, in ticks.
    fn gap(&self) -> u32 {
        self.gaps[0].max(self.gaps[1]).into()
    }

    /// The delay that it is heading for: none while the usual delay covers the gap, and otherwise
    /// one tick more than is lacking.
    #[inline]
    fn target(&self, settings: &MotionSettings) -> f32 {
        let lacking = self.gap() as f32 - settings.delay_ticks.max(0.0);
        if lacking > 0.0 { (lacking + 1.0).min(settings.max_gap_delay_ticks.max(0.0)) } else { 0.0 }
    }

    /// Lets `ticks` pass. The delay moves by half of that at most, so the entity
    /// slows down or speeds up but never runs backwards.
    ///
    /// It heads for `least`, if that is more than its own gaps call for.
    #[inline]
    pub(super) fn advance(&mut self, ticks: f32, least: f32, settings: &MotionSettings) {
        let step = 0.5 * ticks.max(0.0);
        let next = self.target(settings).max(least).max(self.delay - step).min(self.delay + step);
        self.delay = if settings.max_gap_delay_ticks > 0.0 { next } else { 0.0 };
    }

    /// The present delay, in ticks.
    pub(super) fn delay_ticks(&self) -> f32 {
        self.delay
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SETTINGS: MotionSettings = MotionSettings::new(60);

    fn after(gaps: &[u32]) -> GapDelay {
        let (mut delay, mut tick) = (GapDelay::zeroed(), u32::MAX - 7);
        delay.observe(tick, &SETTINGS);
        for &gap in gaps {
            tick = tick.wrapping_add(gap);
            delay.observe(tick, &SETTINGS);
        }
        delay
    }

    #[test]
    #[inline]
    fn targets_match_nebulas_vectors() {
        let targets = [3, 6, 20, 50].map(|gap| after(&[gap, gap]).target(&SETTINGS));
        assert_eq!(targets, [0.0, 4.0, 18.0, 30.0]);
        assert_eq!(after(&[6, 6, 600]).gap(), 6);
    }

    #[test]
    fn the_larger_of_the_last_two_gaps_counts() {
        assert_eq!([after(&[]), after(&[20, 2]), after(&[20, 2, 1])].map(|d| d.gap()), [0, 20, 2]);
        assert_eq!(after(&[6, 6, 600, 9]).gap(), 9, "a pause still advances the last tick");
        assert_eq!(after(&[6, 0, 0, u32::MAX]).gap(), 6, "repeated and older ticks are ignored");
    }

    #[test]
    fn a_delay_of_18_is_reached_in_36_frames() {
        let mut delay = after(&[20, 20]);
        let mut advance = |ticks, settings| {
            delay.advance(ticks, 0.0, settings);
            delay.delay_ticks()
        };
        let delays = [1.0; 40].map(|ticks| advance(ticks, &SETTINGS));
        assert_eq!((delays[34], delays[35], delays[39]), (17.5, 18.0, 18.0));
        assert_eq!([-1.0, f32::NAN].map(|ticks| advance(ticks, &SETTINGS)), [18.0; 2]);
        assert_eq!(advance(0.0, &MotionSettings { max_gap_delay_ticks: 0.0, ..SETTINGS }), 0.0);
    }
}
