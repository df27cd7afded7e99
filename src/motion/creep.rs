//! Drawing motion of less than a few steps a tick as motion, and not as a staircase.
//!
//! A slow number arrives as a step to the next level, then a rest. The time between steps gives its
//! speed, so what is drawn *trails* each new level and closes on it at that speed, arriving as the
//! next step is due.
//!
//! ```text
//!  level 2 ┤           ┌────╱──      ── as sent
//!  level 1 ┤     ┌────╱┘             ╱  as drawn, half a step behind the truth
//!  level 0 ┤────╱┘
//! ```
//!
//! The trail is about a step long at most and always runs out, so a thing that stops comes to its
//! level exactly, without passing it. It fades as the speed rises, and fast things have none. All
//! here is in steps and ticks, for three lanes at once: a position's, or a rotation's smallest.

use bytemuck::{Pod, Zeroable};

/// The speeds between which the trail fades out. Above 2 no tick's move is half off anyway.
const FADE_FROM: f32 = 2.0;
const FADE_TO: f32 = 3.0;
/// The ticks over which speed is averaged, beside those that the last step took.
const MEMORY: f32 = 4.0;
/// The most of its error that the trail makes up in one sample.
const MOST_GAIN: f32 = 0.25;
/// A step this many times later than was due does not belong to the same motion.
const OVERDUE: f32 = 4.0;
/// Nor does one after this many seconds.
const SLOWEST_STEP: f32 = 4.0;
/// The most seconds that the first step of a motion is spread over.
const FIRST_STEP: f32 = 0.5;
/// The most that is kept in hand against a step that comes a tick late.
const SPARE: f32 = 0.05;
const LONGEST_LAG: f32 = 1.25;
/// The fixed-point unit of a [`Trail`].
const ONE: f32 = 8192.0;

/// How far what is drawn lies short of a sample, and how quickly it closes on it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Trail {
    lags: [i16; 3],
    rates: [u16; 3],
}

impl Trail {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.lags == [0; 3]
    }

    /// What is left of it `ticks` after its sample.
    #[inline]
    pub(super) fn after(&self, ticks: f32) -> [f32; 3] {
        let left = |lag, rate| closed(lag, rate, ticks) * (1.0 / ONE);
        let ([a, b, c], [p, q, r]) = (self.lags, self.rates);
        [left(a, p), left(b, q), left(c, r)]
    }
}

/// A lag after it has closed at `rate` for `ticks`.
#[inline(always)]
fn closed(lag: i16, rate: u16, ticks: f32) -> f32 {
    let size = f32::from(lag).abs() - f32::from(rate) * ticks;
    (if size > 0.0 { size } else { 0.0 }).copysign(lag.into())
}

/// From one sample to the next.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub(super) tick: u32,
    /// The ticks for which the earlier sample held, and those from then to this one.
    pub(super) rest: f32,
    pub(super) ticks: f32,
    /// The ticks in a second.
    pub(super) second: f32,
}

/// How each lane has been moving.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Creep([Pace; 3]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pace {
    stepped_at: u32,
    /// 0 until a motion's second step.
    speed: f32,
    /// 0 until the first step, whose time is not known.
    has_stepped: u32,
}

impl Creep {
    /// With nothing known before `tick`.
    pub(super) fn since(tick: u32) -> Self {
        Self([Pace { stepped_at: tick, speed: 0.0, has_stepped: 0 }; 3])
    }

    /// The trail of a sample that has `moved` from the one with the trail `earlier`.
    #[inline(always)]
    pub(super) fn follow(&mut self, moved: [f32; 3], earlier: &Trail, stride: Stride) -> Trail {
        let ([x, y, z], larger) = (moved, |a: f32, b: f32| if a > b { a } else { b });
        let fastest = larger(larger(x.abs(), y.abs()), z.abs()) / stride.ticks;
        if fastest >= FADE_TO {
            let pace = |speed| Pace { stepped_at: stride.tick, speed, has_stepped: 1 };
            *self = Self([pace(x / stride.ticks), pace(y / stride.ticks), pace(z / stride.ticks)]);
            return Trail::zeroed();
        }
        self.follow_slowly(moved, earlier, stride, fastest)
    }

    fn follow_slowly(
        &mut self,
        moved: [f32; 3],
        earlier: &Trail,
        stride: Stride,
        fastest: f32,
    ) -> Trail {
        let strength = ((FADE_TO - fastest) / (FADE_TO - FADE_FROM)).min(1.0);
        let mut trail = *earlier;
        let lanes = trail.lags.iter_mut().zip(&mut trail.rates).zip(&mut self.0);
        for (((lag, rate), pace), steps) in lanes.zip(moved) {
            if steps.abs() >= 0.5 {
                let left = closed(*lag, *rate, stride.rest) * (1.0 / ONE);
                let (new_lag, new_rate) = trail_of(steps, left, pace.step(steps, stride), stride);
                (*lag, *rate) = ((new_lag * strength * ONE) as i16, (new_rate * ONE + 1.0) as u16);
            } else if *lag != 0 {
                *lag = closed(*lag, *rate, stride.rest + stride.ticks) as i16;
            }
        }
        trail
    }
}

impl Pace {
    /// Takes in a move of `steps`, and returns the speed to draw it at, without its sign.
    fn step(&mut self, steps: f32, stride: Stride) -> f32 {
        let since = stride.tick.wrapping_sub(core::mem::replace(&mut self.stepped_at, stride.tick));
        // A single step may have been on its way all through a rest. More were not.
        let ticks = if steps.abs() > 1.5 { stride.ticks } else { (since as f32).max(1.0) };
        let is_overdue = ticks > stride.ticks && ticks * self.speed.abs() > OVERDUE;
        if self.has_stepped == 0 || is_overdue || ticks > SLOWEST_STEP * stride.second {
            (self.speed, self.has_stepped) = (0.0, 1);
            return steps.abs() / ticks.min(FIRST_STEP * stride.second).max(stride.ticks);
        }
        let memory = if self.speed * steps > 0.0 { MEMORY } else { 0.0 };
        self.speed = (self.speed * memory + steps) / (memory + ticks);
        self.speed.abs()
    }
}

/// The lag and the rate of a lane that has moved `steps`, with `left` of its last lag.
#[inline(always)]
fn trail_of(steps: f32, left: f32, speed: f32, stride: Stride) -> (f32, f32) {
    let (sign, way) = (1f32.copysign(steps), speed * stride.ticks);
    // A slow lane has only just crossed into its level, and is drawn half a step behind that.
    let ideal = if way < 1.0 {
        1.0 - 0.5 * way + way.min(SPARE)
    } else {
        0.5 * (FADE_FROM - speed).clamp(0.0, 1.0)
    };
    let coasting = (left + steps) * sign - way;
    let correction = (coasting - ideal) * way.min(MOST_GAIN);
    let lag = (coasting - correction).max(ideal - 0.5).min(ideal + 0.5).min(LONGEST_LAG);
    (lag * sign, (speed + correction / stride.ticks).max(0.5 * speed))
}
