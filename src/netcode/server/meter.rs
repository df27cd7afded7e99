//! Measuring one client's link, and telling the client.
//!
//! A round trip far from the mean is a *stray*. A stall lets go of many at once, and they say nothing
//! of the link that is left. Strays that keep coming are a new route, and start the mean afresh.

use crate::netcode::link::{MOST_CAUTION, Measures, WORST_JITTERS};
use crate::netcode::time::{MILLISECOND, Micros, SECOND, from_seconds, seconds};
use crate::netcode::wire::header::{Echo, NUMBER_BITS, Report};

/// How many samples each running mean is over.
const ROUND_TRIP_SAMPLES: u32 = 16;
const JITTER_SAMPLES: f32 = 32.0;
const LOSS_SAMPLES: f32 = 256.0;
/// A new link counts as having delivered this many, so that its first loss is not all of them.
const FIRST_LOSS_SAMPLES: f32 = 16.0;

/// For how long strays must keep coming, on one side of the mean, to be a new route.
const STRAYING: Micros = 100 * MILLISECOND;
/// How long a client takes to give up a lead, once it has heard that a shorter one will do.
const FOLLOWING: Micros = 1500 * MILLISECOND;

const REPORT_PERIOD: Micros = 2 * SECOND;
const URGENT_REPORT_PERIOD: Micros = 100 * MILLISECOND;

/// The seconds over which the length of a tick is averaged.
const PERIOD_MEMORY: f32 = 0.5;
/// A tick that is later than usual by more seconds than this follows a pause.
const LATEST_TICK: f32 = 0.05;

/// When each of the latest ticks began, which is four seconds of them at 128 Hz. All clients share it.
#[derive(Debug)]
pub(super) struct TickTimes {
    began: [Micros; Self::TICKS as usize],
    last: Option<Micros>,
    /// The seconds that a tick really takes, which a game that runs fast or slow does not tell.
    pub period: f32,
}

impl TickTimes {
    const TICKS: u32 = 512;

    pub(super) const fn new(period: f32) -> Self {
        Self { began: [0; _], last: None, period }
    }

    pub(super) fn note(&mut self, tick: u32, now: Micros) {
        if let Some(time) = self.began.get_mut((tick % Self::TICKS) as usize) {
            *time = now;
        }
        if let Some(last) = self.last.replace(now) {
            let longer = (seconds(now.saturating_sub(last)) - self.period).min(LATEST_TICK);
            self.period += longer * self.period / (self.period + PERIOD_MEMORY);
        }
    }

    /// The round trip that `echo` completes, when `tick` is the last that was begun.
    #[inline]
    pub(super) fn round_trip(&self, echo: Echo, tick: u32, now: Micros) -> Option<Micros> {
        let is_recent = u32::from(tick.wrapping_sub(echo.tick) as u16) < Self::TICKS;
        let began = self.began.get((echo.tick % Self::TICKS) as usize).filter(|_| is_recent)?;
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
    /// The lead that followed from the last report, and whether that was news. If so it is said
    /// again, since nothing acknowledges it.
    reported_lead: f32,
    was_news: bool,
    missed: bool,
    strays: Option<Strays>,
    /// The reach that followed from the last report.
    reported_reach: f32,
    /// A longer one from before, and until when the client may go by it.
    former_reach: (f32, Micros),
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
            was_news: false,
            reported_reach: measures.reach(tick),
            former_reach: (0.0, 0),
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
                (self.measures.round_trip, self.samples, self.strays) = (sample, 1, None);
            }
            Some(_) => {}
        }
    }

    /// The [`Measures::reach`] of an honest client, whose lead follows what it has been told, and
    /// shrinks slowly.
    #[inline]
    pub(super) fn reach(&self, now: Micros, tick: f32) -> f32 {
        self.measures.reach(tick).max(self.reported_reach).max(self.former_reach(now))
    }

    #[inline]
    fn former_reach(&self, now: Micros) -> f32 {
        let (reach, until) = self.former_reach;
        if now < until { reach } else { 0.0 }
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
            _ => inputs && (self.missed || self.was_news || self.has_drifted(tick)),
        }
    }

    fn has_drifted(&self, tick: f32) -> bool {
        (self.measures.lead(tick, tick) - self.reported_lead).abs() > tick / 2.0
    }

    pub(super) fn report(&mut self, now: Micros, tick: f32) -> Report {
        self.was_news = self.has_drifted(tick);
        (self.reported_at, self.reported_lead) = (now, self.measures.lead(tick, tick));
        let (reach, former) = (self.measures.reach(tick), self.former_reach(now));
        let last = core::mem::replace(&mut self.reported_reach, reach);
        if last >= former || last - reach > tick / 2.0 {
            let until = now + from_seconds(self.measures.round_trip) + FOLLOWING;
            self.former_reach = (last.max(former), until);
        }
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
