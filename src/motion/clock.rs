//! The instant that a client draws.

use super::{MotionSettings, Time};
use crate::tick::is_after;

/// The seconds over which arrivals are averaged into the estimate of the server's clock.
const ESTIMATE_SECONDS: f32 = 1.0;
/// The seconds over which jitter is averaged.
const JITTER_SECONDS: f32 = 2.0;
/// The delay added for each tick of mean deviation. It covers the whole of a uniform spread.
const JITTER_MARGIN: f32 = 2.0;
/// The most ticks that one frame passes, which keeps instants in order across the wrap.
const LONGEST_STEP: f32 = (1 << 30) as f32;

/// Follows the server's ticks through jitter and drift, a little behind, and never runs backwards.
///
/// It corrects itself by running fast or slow: 1% for each 10 ms that it is off. More than a second
/// behind, it jumps forward; more than a second ahead, it waits. With no packets it runs on.
///
/// After the server restarts, make a new one.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RenderClock {
    settings: MotionSettings,
    /// The newest tick that has arrived, and whether it did so since the last advance.
    newest: Option<u32>,
    is_fresh: bool,
    /// The tick that a packet of average latency would carry now.
    estimate: Time,
    /// The mean distance of arrivals from the estimate, in ticks.
    jitter: f32,
    arrivals: u32,
    /// The ticks since the last arrival.
    silence: f32,
    now: Time,
}

impl RenderClock {
    /// A clock that starts with the first tick it observes.
    pub const fn new(settings: MotionSettings) -> Self {
        Self {
            settings,
            newest: None,
            is_fresh: false,
            estimate: Time::at(0),
            jitter: 0.0,
            arrivals: 0,
            silence: 0.0,
            now: Time::at(0),
        }
    }

    /// Notes that a packet of `tick` has just arrived. A repeated or older tick is ignored.
    pub fn observe(&mut self, tick: u32) {
        if self.newest.is_none_or(|newest| is_after(tick, newest)) {
            (self.newest, self.is_fresh) = (Some(tick), true);
        }
    }

    /// Lets `seconds` pass, and returns the instant to draw; `None` until a tick has been observed.
    /// Call it once a frame, after reading that frame's packets.
    ///
    /// A negative or non-finite `seconds` counts as 0.
    pub fn advance(&mut self, seconds: f32) -> Option<Time> {
        let newest = Time::at(self.newest?);
        let second = self.settings.second();
        let elapsed =
            if seconds.is_finite() { (seconds * second).clamp(0.0, LONGEST_STEP) } else { 0.0 };
        let is_first = self.arrivals == 0;

        self.estimate = self.estimate.plus(elapsed);
        self.silence += elapsed;
        if core::mem::take(&mut self.is_fresh) {
            self.correct(newest);
        }

        let target = self.estimate.plus(-self.delay_ticks());
        let behind = target.since(self.now) - elapsed;
        if is_first || behind > second {
            self.now = target;
        } else {
            let correction = behind * (elapsed / second).min(1.0);
            self.now = self.now.plus((elapsed + correction).max(0.0));
        }
        Some(self.now)
    }

    /// How far behind the arriving ticks the clock aims to run, jitter included.
    pub fn delay_ticks(&self) -> f32 {
        let for_jitter = (JITTER_MARGIN * self.jitter).min(self.settings.max_jitter_ticks.max(0.0));
        self.settings.delay_ticks.max(0.0) + for_jitter
    }

    fn correct(&mut self, arrived: Time) {
        let second = self.settings.second();
        let silence = core::mem::take(&mut self.silence);
        let error = arrived.since(self.estimate);
        self.arrivals = self.arrivals.saturating_add(1);
        // A packet can be late but never early, so one far ahead is believed at once.
        if self.arrivals == 1 || error > second {
            self.estimate = arrived;
            return;
        }
        // The longer the silence, the more an arrival counts. So do the first few.
        let weight = |seconds: f32| silence / (silence + seconds * second);
        let trust = weight(ESTIMATE_SECONDS).max(1.0 / self.arrivals as f32).min(1.0);
        self.estimate = self.estimate.plus(error * trust);
        // After a long silence the error is drift or a pause, not jitter.
        if silence < second {
            self.jitter += (error.abs().min(second) - self.jitter) * weight(JITTER_SECONDS);
        }
    }
}
