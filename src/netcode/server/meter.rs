//! Measuring one client's link, and telling the client.
//!
//! A round trip far from the mean is a *stray*. A stall lets go of many at once, and they say nothing
//! of the link that is left. Strays that keep coming are a new route, and start the mean afresh.

use crate::netcode::link::{MOST_CAUTION, Measures, WORST_JITTERS};
use crate::netcode::time::{MILLISECOND, Micros, SECOND, seconds};
use crate::netcode::wire::header::{Echo, NUMBER_BITS, Report};

/// How many samples each running mean is over.
const ROUND_TRIP_SAMPLES: u32 = 16;
const JITTER_SAMPLES: f32 = 32.0;
const LOSS_SAMPLES: f32 = 256.0;
/// A new link counts as having delivered this many, so that its first loss is not all of them.
const FIRST_LOSS_SAMPLES: f32 = 16.0;

/// For how long strays must keep coming, on one side of the mean, to be a new route.
const STRAYING: Micros = 100 * MILLISECOND;
/// How long a client takes to hear of a shorter route, and to give up the lead that it had.
const FOLLOWING: Micros = 1500 * MILLISECOND;

const REPORT_PERIOD: Micros = 2 * SECOND;
const URGENT_REPORT_PERIOD: Micros = 100 * MILLISECOND;

/// When each of the latest ticks began, which is four seconds of them at 128 Hz. All clients share it.
#[derive(Debug)]
pub(super) struct TickTimes([Micros; Self::TICKS as usize]);

impl TickTimes {
    const TICKS: u32 = 512;
    pub(super) const EMPTY: Self = Self([0; _]);

    pub(super) fn note(&mut self, tick: u32, now: Micros) {
        if let Some(time) = self.0.get_mut((tick % Self::TICKS) as usize) {
            *time = now;
        }
    }

    /// The round trip that `echo` completes, when `tick` is the last that was begun.
    #[inline]
    pub(super) fn round_trip(&self, echo: Echo, tick: u32, now: Micros) -> Option<Micros> {
        let is_recent = u32::from(tick.wrapping_sub(echo.tick) as u16) < Self::TICKS;
        let began = self.0.get((echo.tick % Self::TICKS) as usize).filter(|_| is_recent)?;
        Some(now.saturating_sub(*began).saturating_sub(echo.held))
    }
}

/// A run of strays.
#[derive(Clone, Copy, Debug)]
struct Strays {
    are_long: bool,
    since: Micros,
}

#[derive(Debug)]
pub(super) struct Meter {
    pub measures: Measures,
    samples: u32,
    samples_up: f32,
    samples_down: f32,
    /// The shortest round trip since it was last taken, in seconds.
    least: f32,
    /// The number of the client's newest datagram. Bit `i` is set if the one `i` before it has come.
    newest: u32,
    arrived: u16,
    reported_at: Micros,
    /// The lead that followed from the last report.
    reported_lead: f32,
    missed: bool,
    strays: Option<Strays>,
    /// The round trip before the route became shorter, and until when the client may go by it.
    former: (f32, Micros),
}

impl Meter {
    pub(super) fn new(now: Micros, round_trip: Micros, tick: f32) -> Self {
        let measures = Measures::new(round_trip);
        Self {
            measures,
            samples: 1,
            samples_up: FIRST_LOSS_SAMPLES,
            samples_down: FIRST_LOSS_SAMPLES,
            least: f32::INFINITY,
            newest: u32::MAX,
            arrived: u16::MAX,
            reported_at: now,
            reported_lead: measures.lead(tick, tick),
            missed: false,
            strays: None,
            former: (0.0, 0),
        }
    }

    /// Counts a client's datagram, and returns whether it is the first copy.
    #[inline]
    pub(super) fn count(&mut self, number: u32) -> bool {
        const UNUSED_BITS: u32 = u32::BITS - NUMBER_BITS;
        let ahead = (number.wrapping_sub(self.newest) << UNUSED_BITS) as i32 >> UNUSED_BITS;
        // A datagram is given up once so many later ones have been sent that its bit falls out.
        for _ in 0..ahead.min(LOSS_SAMPLES as i32) {
            let lost = f32::from(u8::from(self.arrived.leading_zeros() > 0));
            mix_in(&mut self.measures.loss_up, &mut self.samples_up, lost, 1.0);
            (self.arrived, self.newest) = (self.arrived << 1, number);
        }
        let bit = 1u16.unbounded_shl(ahead.min(0).unsigned_abs());
        let is_first = bit & !self.arrived != 0;
        self.arrived |= bit;
        is_first
    }

    #[inline]
    pub(super) fn time(&mut self, round_trip: Micros, now: Micros) {
        let (sample, measures) = (seconds(round_trip), &mut self.measures);
        let error = sample - measures.round_trip;
        let gate = WORST_JITTERS * measures.jitter + MOST_CAUTION;
        self.least = if sample < self.least { sample } else { self.least };
        if error.abs() <= gate {
            self.strays = None;
            self.samples = self.samples.min(ROUND_TRIP_SAMPLES - 1) + 1;
            measures.round_trip += error / self.samples as f32;
            measures.jitter += (error.abs() + f32::EPSILON - measures.jitter) / JITTER_SAMPLES;
            return;
        }
        let are_long = error > 0.0;
        match self.strays.filter(|strays| strays.are_long == are_long) {
            // Each run counts once as jitter, so that frequent ones widen the gate.
            None => {
                self.strays = Some(Strays { are_long, since: now });
                measures.jitter += (gate - measures.jitter) / JITTER_SAMPLES;
            }
            Some(strays) if now.saturating_sub(strays.since) >= STRAYING => {
                if !are_long {
                    self.former = (self.followed(now).round_trip, now + FOLLOWING);
                }
                (self.measures.round_trip, self.samples, self.strays) = (sample, 1, None);
            }
            Some(_) => {}
        }
    }

    /// The measures that an honest client's lead may still be for.
    #[inline]
    pub(super) fn followed(&self, now: Micros) -> Measures {
        let (former, until) = self.former;
        let former = if now < until { former } else { 0.0 };
        Measures { round_trip: self.measures.round_trip.max(former), ..self.measures }
    }

    /// Takes in the fates of some of the server's packets.
    pub(super) fn settle(&mut self, arrived: f32, lost: f32) {
        mix_in(&mut self.measures.loss_down, &mut self.samples_down, lost, arrived + lost);
    }

    pub(super) fn take_least(&mut self) -> Option<f32> {
        Some(core::mem::replace(&mut self.least, f32::INFINITY)).filter(|least| least.is_finite())
    }

    pub(super) const fn miss_input(&mut self) {
        self.missed = true;
    }

    /// Whether the client should hear how its link is. Only one with `inputs` is ever in a hurry.
    pub(super) fn has_news(&self, now: Micros, tick: f32, inputs: bool) -> bool {
        match now.saturating_sub(self.reported_at) {
            ..URGENT_REPORT_PERIOD => false,
            REPORT_PERIOD.. => true,
            _ => {
                let drift = || self.measures.lead(tick, tick) - self.reported_lead;
                inputs && (self.missed || drift().abs() > tick / 2.0)
            }
        }
    }

    pub(super) fn report(&mut self, now: Micros, tick: f32) -> Report {
        (self.reported_at, self.reported_lead) = (now, self.measures.lead(tick, tick));
        Report { measures: self.measures, missed: core::mem::take(&mut self.missed) }
    }
}

/// Adds `count` fates to a running share of losses that is over `samples` so far.
#[inline]
fn mix_in(loss: &mut f32, samples: &mut f32, lost: f32, count: f32) {
    // The least step keeps the share of a clean link from becoming denormal, and so slow.
    *loss = (*loss * *samples + lost + f32::EPSILON) / (*samples + count);
    *samples = (*samples + count).min(LOSS_SAMPLES);
}
