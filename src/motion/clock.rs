//! The instant that a client draws.

use bytemuck::{Pod, Zeroable};

use super::arrivals::{Arrivals, SEEN_BY_FRAME, SEEN_BY_TICK};
use super::{MotionSettings, Time};
use crate::tick::is_after;

/// The delay added for each tick of mean deviation. It covers the whole of a uniform spread.
const JITTER_MARGIN: f32 = 2.0;
/// The seconds in which the clock would make up an error, if it kept its first pace: the part that
/// may be noise, and the rest.
const NOISE_SECONDS: f32 = 1.5;
const CORRECTION_SECONDS: f32 = 0.2;
/// The error in ticks that may be noise, beside the jitter's margin.
const NOISE_TICKS: f32 = 0.25;
/// The most that it runs fast or slow to do so. Half would be seen as uneven.
const MOST_CORRECTION: f32 = 0.4;
/// An error of more seconds than this is put right at once.
const LONGEST_CORRECTION: f32 = 0.25;
/// Errors are judged as if the server ran at least this fast.
const SLOWEST_PACE: f32 = 1.0 / 16.0;
/// The most ticks that one frame passes.
const LONGEST_STEP: f32 = (1 << 24) as f32;

/// Follows the server's ticks a little behind, through jitter, pauses and changes of speed.
///
/// It makes up a small error by running fast or slow, and a large one at once. With no packets it
/// runs on, since a world at rest sends none. If the server turns out to have paused, it takes that
/// time back, but never a tick that had arrived when it was drawn.
///
/// After the server restarts, make a new one.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RenderClock {
    settings: MotionSettings,
    time_scale: f32,
    playhead: Playhead,
}

impl RenderClock {
    /// A clock that starts with the first tick it observes.
    pub const fn new(settings: MotionSettings) -> Self {
        Self { settings, time_scale: 1.0, playhead: Playhead::new(1.0) }
    }

    /// Notes that a packet of `tick` has just arrived. A repeated or older tick is ignored.
    pub fn observe(&mut self, tick: u32) {
        self.playhead.observe(tick);
    }

    /// Lets `seconds` pass, and returns the instant to draw; `None` until a tick has been observed.
    /// Call it once a frame, after reading that frame's packets.
    ///
    /// A negative or non-finite `seconds` counts as 0.
    pub fn advance(&mut self, seconds: f32) -> Option<Time> {
        let ticks = if seconds.is_finite() { seconds * self.settings.second() } else { 0.0 };
        self.playhead.advance(ticks.clamp(0.0, LONGEST_STEP), &self.settings)
    }

    /// Says that the server now runs at `scale` times its tick rate: 0.5 in slow motion, or 0 when
    /// paused. The clock would find that out by itself, but only after some uneven frames.
    ///
    /// A negative or non-finite `scale` is ignored.
    pub fn set_time_scale(&mut self, scale: f32) {
        if scale.is_finite() && scale >= 0.0 && scale != self.time_scale {
            self.time_scale = scale;
            self.playhead.arrivals.set_rate(scale);
        }
    }

    /// How far behind the arriving ticks the clock aims to run, jitter included.
    pub fn delay_ticks(&self) -> f32 {
        self.playhead.delay_ticks(&self.settings)
    }

    /// How many times its tick rate the server seems to run at.
    pub(crate) fn pace(&self) -> f32 {
        self.playhead.arrivals.rate.max(SLOWEST_PACE)
    }

    /// Starts afresh, at the time scale that it was told.
    pub(super) fn restart(&mut self) {
        self.playhead = Playhead::new(1.0);
        self.playhead.arrivals.set_rate(self.time_scale);
    }
}

/// A clock without its settings, which can lie in storage.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub(super) struct Playhead {
    arrivals: Arrivals,
    /// The newest tick that has arrived.
    newest: u32,
    stage: ClockStage,
    now: Time,
    /// The latest instant that was drawn from what had arrived, and was no guess.
    reached: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
struct ClockStage(u32);

impl ClockStage {
    const UNSET: Self = Self(0);
    /// The first tick has been observed, but no frame has passed.
    const STARTING: Self = Self(1);
    const RUNNING: Self = Self(2);
    /// Running, and a newer tick has been observed since the last frame.
    const INFORMED: Self = Self(3);
}

impl Playhead {
    /// A client's, for the server's ticks.
    const fn new(rate: f32) -> Self {
        Self::with(Arrivals::new(rate, SEEN_BY_FRAME))
    }

    /// A server's, for an owner's ticks.
    pub(super) const fn of_owner() -> Self {
        Self::with(Arrivals::new(1.0, SEEN_BY_TICK))
    }

    const fn with(arrivals: Arrivals) -> Self {
        let zero = Time::at(0);
        Self { arrivals, newest: 0, stage: ClockStage::UNSET, now: zero, reached: zero }
    }

    pub(super) fn observe(&mut self, tick: u32) {
        let stage = match self.stage {
            ClockStage::UNSET => ClockStage::STARTING,
            _ if !is_after(tick, self.newest) => return,
            ClockStage::STARTING => ClockStage::STARTING,
            _ => ClockStage::INFORMED,
        };
        (self.newest, self.stage) = (tick, stage);
    }

    /// Lets `ticks` pass, at the nominal rate.
    pub(super) fn advance(&mut self, ticks: f32, settings: &MotionSettings) -> Option<Time> {
        if self.stage == ClockStage::UNSET {
            return None;
        }
        let (newest, second) = (Time::at(self.newest), settings.second());
        let stage = core::mem::replace(&mut self.stage, ClockStage::RUNNING);
        self.arrivals.pass(ticks);
        if stage != ClockStage::RUNNING {
            self.arrivals.observe(newest, second);
        }

        let target = self.arrivals.estimate.plus(-self.delay_ticks(settings));
        let (step, pace) = (ticks * self.arrivals.rate, self.arrivals.rate.max(SLOWEST_PACE));
        let behind = target.since(self.now.plus(step));
        let tolerance = LONGEST_CORRECTION * second * pace;
        self.now = if stage == ClockStage::STARTING || behind > tolerance {
            target
        } else if behind < -tolerance || self.has_overrun(behind, settings) {
            if target.since(self.reached) > 0.0 { target } else { self.reached }
        } else {
            let noise = behind
                .abs()
                .min(NOISE_TICKS + JITTER_MARGIN * self.arrivals.jitter)
                .copysign(behind);
            let share = |seconds: f32| (ticks / (seconds * second)).min(1.0);
            let correction =
                noise * share(NOISE_SECONDS) + (behind - noise) * share(CORRECTION_SECONDS);
            let most = MOST_CORRECTION * pace * ticks;
            self.now.plus((step + correction.max(-most).min(most)).max(0.0))
        };
        self.reached = if self.now.is_past(self.newest) { newest } else { self.now };
        Some(self.now)
    }

    /// Whether it is past even what is arriving, so that slowing down would only prolong guessing.
    fn has_overrun(&self, behind: f32, settings: &MotionSettings) -> bool {
        self.now.is_past(self.newest) && -behind > self.delay_ticks(settings).max(1.0)
    }

    fn delay_ticks(&self, settings: &MotionSettings) -> f32 {
        let for_jitter = JITTER_MARGIN * self.arrivals.jitter;
        settings.delay_ticks.max(0.0) + for_jitter.min(settings.max_jitter_ticks.max(0.0))
    }
}
