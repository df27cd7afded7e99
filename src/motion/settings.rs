//! The choices that shape motion.

/// How motion is drawn. Give the same settings to the clock, the smoothers and the server's
/// rewinding.
///
/// A negative or NaN length of time counts as 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Settings {
    /// The server's ticks in a second.
    pub tick_rate: u32,
    /// How far behind the newest packet the world is drawn on a steady link. Default: 3.
    pub delay_ticks: f32,
    /// The most that jitter adds to that. Default: a quarter of a second.
    pub max_jitter_ticks: f32,
    /// The most that is added for an entity that is seldom updated. Default: half a second.
    pub max_gap_delay_ticks: f32,
    /// For how long a position runs on past its newest sample. Default: 4.
    pub extrapolation_ticks: f32,
    /// For how long it then stays there before it glides back to that sample, which is the last
    /// place that the entity is known to have been. Default: a second.
    pub hold_ticks: f32,
    /// Two samples further apart than this are not blended. Default: 5.
    pub snap_distance: f32,
}

impl Settings {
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
            snap_distance: 5.0,
        }
    }

    /// The ticks in a second, and at least one.
    pub(super) fn second(&self) -> f32 {
        self.tick_rate.max(1) as f32
    }

    /// A longer silence than this is a pause, and says nothing of how often an entity is updated.
    pub(super) fn longest_gap(&self) -> u32 {
        self.tick_rate.min(63)
    }
}
