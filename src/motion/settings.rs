//! The choices that shape motion.

/// How many times longer an entity takes to come back from a guess than it took to go.
pub(super) const RETURN_SLOWNESS: f32 = 2.0;

/// How motion is drawn. Give the same settings to the clock, the smoothers and the server's
/// rewinder.
///
/// A negative or NaN length of time counts as 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct MotionSettings {
    /// The server's ticks in a second.
    pub tick_rate: u32,
    /// How far behind the newest packet the world is drawn on a steady link. Default: 3.
    pub delay_ticks: f32,
    /// The most that jitter adds to that. Default: a quarter of a second.
    pub max_jitter_ticks: f32,
    /// The most that is added for an entity that is seldom updated. Default: half a second.
    pub max_gap_delay_ticks: f32,
    /// For how long an entity runs on past its newest sample. Default: 4.
    pub extrapolation_ticks: f32,
    /// For how long it then stays there before it glides back to that sample, which is the last
    /// place that the entity is known to have been. Default: a second.
    pub hold_ticks: f32,
    /// Two samples further apart than this are never blended. Default: infinity, which leaves it
    /// to each entity's own motion to say what is a jump.
    pub snap_distance: f32,
}

impl MotionSettings {
    /// The defaults for a server that ticks `tick_rate` times a second.
    pub const fn new(tick_rate: u32) -> Self {
        let second = tick_rate as f32;
        Self {
            tick_rate,
            delay_ticks: 3.0,
            max_jitter_ticks: 0.25 * second,
            max_gap_delay_ticks: 0.5 * second,
            extrapolation_ticks: 4.0,
            hold_ticks: second,
            snap_distance: f32::INFINITY,
        }
    }

    /// The samples of each node that a [`Smoother`](super::Smoother) needs to span the longest delay
    /// that these settings allow. Where memory is short, fewer do on a steady link.
    pub const fn smoother_depth(&self) -> usize {
        let added = self.max_jitter_ticks.max(0.0) + self.max_gap_delay_ticks.max(0.0);
        // The delay rounded up, and a sample at either end of it.
        ((self.delay_ticks.max(0.0) + added) as usize).saturating_add(3)
    }

    /// The window that a [`Rewinder`](super::Rewinder) needs to go back `seconds`: from 1 to 1,024
    /// ticks, or 0, which keeps nothing, if `seconds` is not above zero.
    pub const fn rewinder_window(&self, seconds: f32) -> usize {
        if seconds.is_nan() || seconds <= 0.0 {
            return 0;
        }
        // The margin keeps 32/60 s at 60 Hz from rounding up to 33.
        let ticks = (seconds * self.tick_rate as f32 - 0.001).max(1.0).min(1024.0);
        let whole = ticks as usize;
        if (whole as f32) < ticks { whole + 1 } else { whole }
    }

    /// The ticks in a second, and at least one.
    #[inline]
    pub(super) fn second(&self) -> f32 {
        self.tick_rate.max(1) as f32
    }

    /// The ticks after its newest sample by which an entity has run on, waited and come back.
    pub(super) fn longest_guess(&self) -> f32 {
        (1.0 + RETURN_SLOWNESS) * self.extrapolation_ticks.max(0.0) + self.hold_ticks.max(0.0)
    }

    /// A longer silence than this is a pause, and says nothing of how often an entity is updated.
    #[inline]
    pub(super) fn longest_gap(&self) -> u32 {
        self.tick_rate.min(63)
    }
}
