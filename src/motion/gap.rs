//! Extra delay for an entity that is seldom updated.

use bytemuck::{Pod, Zeroable};

use super::MotionSettings;

/// The extra delay that keeps a seldom updated entity between two samples.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GapDelay {
    last_tick: u32,
    delay: f32,
    gaps: [u8; 2],
    /// 1 once `last_tick` is set.
    started: u8,
    /// For how many more updates an unusually long gap would be a repeat, and so be believed.
    wary_for: u8,
}

/// An unusually long gap that comes again within this many updates is no accident.
const REPEAT_WINDOW: u8 = 4;
/// The most that the delay grows and shrinks in a tick.
pub(super) const MOST_SLOWING: f32 = 0.375;
const MOST_SPEEDING: f32 = 0.25;

impl GapDelay {
    /// Notes an update. A gap of more than a second or 63 ticks is ignored, and so is a lone one
    /// of over 1½ times the usual: that was an outage.
    #[inline]
    pub(super) fn observe(&mut self, tick: u32, settings: &MotionSettings) {
        let gap = tick.wrapping_sub(self.last_tick);
        if self.started != 0 && (1..=settings.longest_gap()).contains(&gap) {
            let is_unusual = self.gaps[1] != 0 && 2 * gap > 3 * self.gap();
            if !is_unusual || self.wary_for != 0 {
                self.gaps = [gap as u8, self.gaps[0]];
            }
            self.wary_for =
                if is_unusual { REPEAT_WINDOW } else { self.wary_for.saturating_sub(1) };
        }
        self.rest_until(tick);
    }

    /// Notes that the entity had no update to send up to `tick`, so that its rest is not a gap.
    #[inline]
    pub(super) fn rest_until(&mut self, tick: u32) {
        (self.last_tick, self.started) = (tick, 1);
    }

    /// Forgets the gaps, for another entity's sake. The delay dies away at its usual pace.
    pub(super) fn forget_gaps(&mut self) {
        *self = Self { delay: self.delay, ..Self::zeroed() };
    }

    /// The larger of the last two gaps between updates, in ticks.
    #[inline]
    pub(super) fn gap(&self) -> u32 {
        self.gaps[0].max(self.gaps[1]).into()
    }

    /// The delay that it is heading for: none while the usual delay covers the gap, and otherwise
    /// one tick more than is lacking.
    #[inline]
    fn target(&self, settings: &MotionSettings) -> f32 {
        let lacking = self.gap() as f32 - settings.delay_ticks.max(0.0);
        if lacking > 0.0 { (lacking + 1.0).min(settings.max_gap_delay_ticks.max(0.0)) } else { 0.0 }
    }

    /// Lets `ticks` pass. The entity slows down or speeds up, but by less than looks uneven.
    ///
    /// It heads for `least`, if that is more than its own gaps call for.
    #[inline]
    pub(super) fn advance(&mut self, ticks: f32, least: f32, settings: &MotionSettings) {
        let (target, ticks) = (self.target(settings).max(least), ticks.max(0.0));
        let next =
            target.max(self.delay - MOST_SPEEDING * ticks).min(self.delay + MOST_SLOWING * ticks);
        self.delay = if settings.max_gap_delay_ticks > 0.0 { next } else { 0.0 };
    }

    /// Takes on at once as much of its target as `ticks`, for which the entity has stood waiting.
    pub(super) fn count_wait(&mut self, ticks: f32, settings: &MotionSettings) {
        self.delay = self.delay.max(self.target(settings).min(ticks));
    }

    /// Sets the delay at once, where the picture has a cut anyway.
    pub(super) fn cut_to(&mut self, ticks: f32) {
        // A shade less, so that rounding cannot leave the entity before the tick that was meant.
        self.delay = ticks.max(0.0) * (1.0 - 8.0 * f32::EPSILON);
    }

    /// Whether it has no delay, and calls for none.
    #[inline]
    pub(super) fn is_nil(&self, settings: &MotionSettings) -> bool {
        self.delay == 0.0 && self.gap() as f32 <= settings.delay_ticks
    }

    /// Whether the delay is what its own gaps call for.
    pub(super) fn is_settled(&self, settings: &MotionSettings) -> bool {
        self.delay == self.target(settings)
    }

    /// The present delay, in ticks.
    #[inline]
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
    fn targets_match_nebulas_vectors() {
        let targets = [3, 6, 20, 50].map(|gap| after(&[gap, gap]).target(&SETTINGS));
        assert_eq!(targets, [0.0, 4.0, 18.0, 30.0]);
        assert_eq!(after(&[6, 6, 600]).gap(), 6);
    }

    #[test]
    fn the_larger_of_the_last_two_gaps_counts() {
        assert_eq!([after(&[]), after(&[20, 2]), after(&[20, 2, 1])].map(|d| d.gap()), [0, 20, 2]);
        assert_eq!(after(&[6, 6, 600, 9]).gap(), 9, "a pause still advances the last tick");
    }

    #[test]
    fn a_long_gap_counts_only_when_it_comes_again() {
        let gaps = [after(&[2, 2, 20]), after(&[2, 2, 20, 20]), after(&[2, 2, 20, 2, 20])];
        assert_eq!(gaps.map(|delay| delay.gap()), [2, 20, 20]);
    }

    #[test]
    fn a_delay_of_18_is_reached_in_48_frames() {
        let mut delay = after(&[20, 20]);
        let mut advance = |ticks, settings| {
            delay.advance(ticks, 0.0, settings);
            delay.delay_ticks()
        };
        let delays = [1.0; 50].map(|ticks| advance(ticks, &SETTINGS));
        assert_eq!((delays[46], delays[47], delays[49]), (17.625, 18.0, 18.0));
        assert_eq!([-1.0, f32::NAN].map(|ticks| advance(ticks, &SETTINGS)), [18.0; 2]);
        assert_eq!(advance(0.0, &MotionSettings { max_gap_delay_ticks: 0.0, ..SETTINGS }), 0.0);
    }
}
