//! The server's clock, as the arrivals of its packets show it.
//!
//! Ticks plotted against local time lie about a line, and a Kalman filter follows that line's
//! height and slope. It has a long memory, so that jitter barely moves it. What it could follow only
//! slowly is dealt with as a *break*: arrivals that leap off the line, or stay off it on one side,
//! start the line afresh from where they are. One break is a pause or a new route, and keeps the
//! slope. A second to the same side means that the slope is wrong, and it is learnt anew.
//!
//! Local time is measured in ticks at the nominal rate.

use bytemuck::{Pod, Zeroable};

use super::Time;

/// The seconds over which the line's height, its slope and the jitter are averaged.
const HEIGHT_MEMORY: f32 = 1.0;
const SLOPE_MEMORY: f32 = 6.0;
const JITTER_MEMORY: f32 = 3.0;
/// After this many seconds of silence, an arrival says where the server is but not how fast it goes.
const LONG_SILENCE: f32 = 2.0;
/// An arrival this many seconds outside the jitter is a break by itself.
const LEAP: f32 = 0.25;
/// Otherwise a break takes this many strays in a row, over this many seconds.
const STRAYS: f32 = 3.0;
const STRAYING: f32 = 0.1;
/// A break within this many seconds of the last may have the same cause.
const BREAKS_APART: f32 = 2.0;
/// An arrival strays if it is this many standard deviations off the line.
const GATE: f32 = 3.0;
/// The arrivals that it takes to know the jitter well enough to call one a stray.
const WARM_UP: u32 = 6;
/// The variance of an arrival on a perfect link, in ticks²: it is seen only at the next frame.
pub(super) const SEEN_BY_FRAME: f32 = 0.05;
/// That of an owner's write, which waits for the owner's frame and then for the server's tick. Each
/// wait is up to a tick, and they beat too slowly to be learnt as jitter.
pub(super) const SEEN_BY_TICK: f32 = 2.0 / 12.0;
/// The standard deviation of the slope after one break, and what each further one adds.
const SLOPE_DOUBT: f32 = 0.01;
const SLOPE_UNKNOWN: f32 = 0.5;
/// Jitter's mean deviation over its mean second difference, roughly, and its standard
/// deviation over its mean deviation.
const DEVIATION_PER_BEND: f32 = 0.5;
const SIGMA_PER_DEVIATION: f32 = 1.16;
const FASTEST: f32 = 64.0;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub(super) struct Arrivals {
    /// The tick that a packet of average latency would carry now.
    pub(super) estimate: Time,
    /// The server's ticks in one nominal tick.
    pub(super) rate: f32,
    /// The mean distance of arrivals from the line, in ticks.
    pub(super) jitter: f32,
    /// Of an arrival, with no jitter.
    least_variance: f32,
    /// The filter's covariances.
    height_variance: f32,
    covariance: f32,
    slope_variance: f32,
    count: u32,
    last: Time,
    /// The ticks that the last arrival brought, and the silence before it; zeros after a break.
    last_stride: [f32; 2],
    /// How many samples of the jitter there have been.
    bends: u32,
    silence: f32,
    strays: Streak,
    breaks: Streak,
}

/// Things that happened on one side of the line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
struct Streak {
    /// How many; negative if they were late.
    count: f32,
    age: f32,
}

impl Streak {
    /// Adds one on the side of `error`, and returns how many that makes.
    fn extend(&mut self, error: f32) -> f32 {
        if self.count * error <= 0.0 {
            *self = Self::zeroed();
        }
        self.count += 1f32.copysign(error);
        self.count.abs()
    }
}

impl Arrivals {
    pub(super) const fn new(rate: f32, least_variance: f32) -> Self {
        let none = Streak { count: 0.0, age: 0.0 };
        Self {
            estimate: Time::at(0),
            rate,
            jitter: 0.0,
            least_variance,
            height_variance: 0.0,
            covariance: 0.0,
            slope_variance: 0.0,
            count: 0,
            last: Time::at(0),
            last_stride: [0.0; 2],
            bends: 0,
            silence: 0.0,
            strays: none,
            breaks: none,
        }
    }

    pub(super) fn set_rate(&mut self, rate: f32) {
        self.rate = rate.clamp(0.0, FASTEST);
    }

    pub(super) fn pass(&mut self, ticks: f32) {
        self.estimate = self.estimate.plus(ticks * self.rate);
        self.silence += ticks;
        self.strays.age += ticks;
        self.breaks.age += ticks;
    }

    /// Takes in a newer tick. There are `second` nominal ticks in a second.
    pub(super) fn observe(&mut self, arrived: Time, second: f32) {
        let silence = core::mem::take(&mut self.silence);
        let brought = arrived.since(core::mem::replace(&mut self.last, arrived));
        self.count = self.count.saturating_add(1);
        if self.count == 1 || silence > LONG_SILENCE * second {
            return self.begin_line(arrived, SLOPE_DOUBT);
        }

        self.predict(silence, second);
        let error = arrived.since(self.estimate);
        let gate = GATE * posewire_simd::sqrt(self.height_variance + self.variance());
        if error.abs() > gate + LEAP * second * self.rate.max(LEAP) {
            return self.break_line(arrived, error, second);
        }
        self.learn_jitter(brought, silence, second);
        if error.abs() <= gate || self.count <= WARM_UP {
            self.strays = Streak::zeroed();
            self.correct(error);
        } else if self.strays.extend(error) >= STRAYS && self.strays.age >= STRAYING * second {
            self.break_line(arrived, error, second);
        }
    }

    /// Of one arrival.
    fn variance(&self) -> f32 {
        let sigma = SIGMA_PER_DEVIATION * self.jitter;
        sigma * sigma + self.least_variance
    }

    fn predict(&mut self, ticks: f32, second: f32) {
        let height_drift = ticks / (HEIGHT_MEMORY * second);
        let slope_drift = height_drift / (SLOPE_MEMORY * second);
        self.height_variance += ticks * (2.0 * self.covariance + ticks * self.slope_variance)
            + self.variance() * height_drift * height_drift;
        self.covariance += ticks * self.slope_variance;
        self.slope_variance += self.variance() * slope_drift * slope_drift;
    }

    fn correct(&mut self, error: f32) {
        let total = self.height_variance + self.variance();
        let (mut height_gain, slope_gain) = (self.height_variance / total, self.covariance / total);
        if self.count <= WARM_UP {
            // The jitter was not known when the first arrivals were weighed.
            height_gain = height_gain.max(1.0 / self.count as f32);
            self.height_variance = self.height_variance.max(self.variance() * height_gain);
        }
        self.estimate = self.estimate.plus(error * height_gain);
        self.set_rate(self.rate + error * slope_gain);
        self.slope_variance = (self.slope_variance - slope_gain * self.covariance).max(0.0);
        self.height_variance *= 1.0 - height_gain;
        self.covariance *= 1.0 - height_gain;
    }

    /// Second differences are blind to a wrong height or slope, so neither passes for jitter.
    fn learn_jitter(&mut self, brought: f32, silence: f32, second: f32) {
        let [last_brought, last_silence] =
            core::mem::replace(&mut self.last_stride, [brought, silence]);
        if last_brought == 0.0 {
            return;
        }
        let bend = (brought - last_brought - self.rate * (silence - last_silence)).abs();
        self.bends = self.bends.saturating_add(1);
        let mut deviation = DEVIATION_PER_BEND * bend;
        if self.count > WARM_UP {
            // A single hitch is not jitter either.
            deviation = deviation.min(GATE * self.jitter + 1.0);
        }
        let weight = silence / (silence + JITTER_MEMORY * second);
        self.jitter += (deviation - self.jitter) * weight.max(1.0 / self.bends as f32);
    }

    fn break_line(&mut self, arrived: Time, error: f32, second: f32) {
        if self.breaks.age > BREAKS_APART * second {
            self.breaks = Streak::zeroed();
        }
        let doubt = SLOPE_DOUBT + SLOPE_UNKNOWN * (self.breaks.extend(error) - 1.0).min(FASTEST);
        self.breaks.age = 0.0;
        self.begin_line(arrived, doubt * self.rate.max(1.0));
    }

    fn begin_line(&mut self, arrived: Time, slope_doubt: f32) {
        (self.estimate, self.strays, self.last_stride) = (arrived, Streak::zeroed(), [0.0; 2]);
        (self.height_variance, self.covariance) = (self.variance(), 0.0);
        self.slope_variance = slope_doubt * slope_doubt;
    }
}
