//! The tick that a client plays, which is ahead of the server's.
//!
//! A tick that arrives now left the server half a round trip ago, and an input takes the other half
//! to get there. So the client's *lead* over the arriving ticks is one round trip, and a margin for
//! jitter, for loss and for its own frames. That is more ticks, or fewer, on a server that does not
//! keep to its tick rate.
//!
//! ```text
//!      drawn      arriving           server           played
//! ───────┼───────────┼─────────────────┼─────────────────┼───► ticks
//!        └── delay ──┴─────────────── lead ──────────────┘
//! ```

use crate::motion::{RenderClock, Time};
use crate::netcode::game::Game;
use crate::netcode::link::{MOST_CAUTION, Measures};
use crate::netcode::time::{LONGEST_CATCH_UP, seconds};

/// The most that the clock runs fast or slow to change its lead. Being late costs more.
const HURRY: f32 = 0.25;
const DAWDLE: f32 = 0.04;
/// A lead that is too long by more seconds than this is given up in a hurry too, since the server
/// does not rewind for it.
const SURPLUS: f32 = 0.03;
/// The share of the difference by which the estimate of a frame's length rises, and falls.
const FRAME_RISE: f32 = 0.25;
const FRAME_FALL: f32 = 0.03;
/// The seconds in which it would reach a new lead, if it kept its first pace.
const SETTLING: f32 = 0.2;
/// The seconds added to the lead for each report of missed inputs, and given back each second.
const CAUTION_STEP: f32 = 0.008;
const CAUTION_DECAY: f32 = 0.003;
/// The seconds that a report of a longer round trip takes to have its effect.
const LAG_MEMORY: f32 = 0.5;
/// A longer frame is a hitch. The lead allows for this much of one, and only if it comes within so
/// many seconds of another.
const LONGEST_FRAME: f32 = 0.1;
const HITCHES_APART: f32 = 1.0;
/// The seconds that play goes on for with no word from the server.
pub(super) const LONGEST_SILENCE: f32 = 0.75;

#[derive(Clone, Copy, Debug)]
pub(super) struct PlayClock {
    arriving: RenderClock,
    arrived: Option<Time>,
    /// In ticks, so that a new guess at the server's pace does not make the clock jump.
    lead: Option<f32>,
    /// These are in seconds.
    frame: f32,
    since_hitch: f32,
    caution: f32,
    lag: f32,
    pub now: Option<Time>,
}

impl PlayClock {
    pub(super) fn new(game: &Game) -> Self {
        let mut undelayed = game.motion;
        (undelayed.delay_ticks, undelayed.max_jitter_ticks) = (0.0, 0.0);
        Self {
            arriving: RenderClock::new(undelayed),
            arrived: None,
            lag: 0.0,
            lead: None,
            frame: 0.0,
            since_hitch: HITCHES_APART,
            caution: 0.0,
            now: None,
        }
    }

    pub(super) fn miss_inputs(&mut self) {
        self.caution = (self.caution + CAUTION_STEP).min(MOST_CAUTION);
    }

    fn time_frame(&mut self, elapsed: f32) {
        let is_hitch = elapsed > LONGEST_FRAME;
        if !is_hitch || self.since_hitch < HITCHES_APART {
            // Long frames count for more, since it is they that make an input late.
            let longer = elapsed.min(LONGEST_FRAME) - self.frame;
            self.frame += longer * if longer > 0.0 { FRAME_RISE } else { FRAME_FALL };
        }
        self.since_hitch = if is_hitch { 0.0 } else { self.since_hitch + elapsed };
    }

    /// Lets `elapsed` seconds pass, when `newest` is the latest tick that has arrived.
    pub(super) fn advance(
        &mut self,
        elapsed: f32,
        newest: Option<u32>,
        link: &Measures,
        game: &Game,
    ) {
        self.time_frame(elapsed);
        self.caution = (self.caution - CAUTION_DECAY * elapsed).max(0.0);
        let Some(newest) = newest else { return };

        let last = Time::at(newest).plus((LONGEST_SILENCE * game.tick_rate as f32).max(2.0));
        self.arriving.observe(newest);
        let Some(arriving) = self.arriving.advance(elapsed) else { return };
        let arriving = if arriving.since(last) > 0.0 { last } else { arriving };
        let rate = game.tick_rate as f32 * self.arriving.pace();

        let aim = link.lead(self.frame, 1.0 / rate) + self.caution;
        let lead = self.lead.map(|ticks| ticks / rate);
        let lead =
            lead.filter(|lead| (aim - lead).abs() < seconds(LONGEST_CATCH_UP)).unwrap_or(aim);
        let step = (aim - lead) * (elapsed / SETTLING).min(1.0);
        let slowing = ((lead - aim - SURPLUS) / SETTLING).clamp(DAWDLE, HURRY);
        let lead = lead + step.max(-slowing * elapsed).min(HURRY * elapsed);
        self.lead = Some(lead * rate);

        // Ticks that begin to arrive later, as from a queue, do not mean that inputs may. So the lead
        // takes up that lag until the longer round trip has been reported.
        let passed =
            self.arrived.replace(arriving).map_or(elapsed, |before| arriving.since(before) / rate);
        let kept = LAG_MEMORY / (LAG_MEMORY + elapsed);
        self.lag = (self.lag * kept + elapsed - passed).clamp(0.0, MOST_CAUTION);
        self.now = Some(arriving.plus((lead + self.lag) * rate));
    }
}
