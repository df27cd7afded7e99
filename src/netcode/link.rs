//! What is known of a link, and the margins that follow from it.

use core::time::Duration;

use super::time::{Micros, from_seconds, seconds};

/// A connection's link, as the server measures it. A client is told every two seconds, and at once
/// when it matters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct LinkStats {
    /// From the start of a tick until the client's answer, less the time that the client held it.
    pub round_trip: Duration,
    /// The mean distance of round trips from their mean.
    pub jitter: Duration,
    /// The share of the server's packets that are lost, from 0 to 1.
    pub loss_to_client: f32,
    /// The share of the client's datagrams that are lost.
    pub loss_to_server: f32,
}

/// The same, in seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measures {
    pub round_trip: f32,
    pub jitter: f32,
    pub loss_down: f32,
    pub loss_up: f32,
}

/// The share of inputs and events that may be lost in all their timely copies.
const TOLERATED_LOSS: f32 = 0.004;
pub(super) const MOST_SPARES: u32 = 4;
/// The margin for each second of jitter. It covers two standard deviations of a normal spread.
const JITTER_MARGIN: f32 = 2.5;
/// The most seconds that a client adds to its lead because inputs were missed all the same.
pub(super) const MOST_CAUTION: f32 = 0.05;
/// Until it is measured, the jitter is taken to be this many seconds.
const FIRST_JITTER: f32 = 0.008;
/// Hardly a datagram is later than this many times the jitter.
pub(super) const WORST_JITTERS: f32 = 3.0;
/// However short a tick is, a client answers only once in a frame of about this many seconds.
const USUAL_FRAME: f32 = 0.016;
/// The seconds that a frame takes on the slowest client whose shots are judged in full, and the
/// jitter of its link.
const SLOWEST_FRAME: f32 = 1.0 / 30.0;
const ROUGHEST_JITTER: f32 = 0.04;

impl Measures {
    pub(super) fn new(round_trip: Micros) -> Self {
        Self { round_trip: seconds(round_trip), jitter: FIRST_JITTER, loss_down: 0.0, loss_up: 0.0 }
    }

    /// The same link, if it lost enough to need a spare copy of each input.
    pub(super) fn warily(self) -> Self {
        Self { loss_up: self.loss_up.max(2.0 * TOLERATED_LOSS), ..self }
    }

    pub(super) fn stats(&self) -> LinkStats {
        let duration = |seconds| Duration::from_micros(from_seconds(seconds));
        LinkStats {
            round_trip: duration(self.round_trip),
            jitter: duration(self.jitter),
            loss_to_client: self.loss_down,
            loss_to_server: self.loss_up,
        }
    }

    /// How long before the server's tick reaches it a client must begin that tick, if it looks at
    /// its clock every `frame`. There is time for the spare copies of the input too.
    pub(super) fn lead(&self, frame: f32, tick: f32) -> f32 {
        let for_loss = spares(self.loss_up) as f32 * frame.max(tick);
        self.round_trip + JITTER_MARGIN * self.jitter + frame + for_loss
    }

    /// How long before a tick an honest client may have been drawing when it played that tick, apart
    /// from the picture's fixed delay.
    pub(super) fn reach(&self, tick: f32) -> f32 {
        self.warily().lead(SLOWEST_FRAME, tick) + MOST_CAUTION + WORST_JITTERS * self.jitter
    }

    /// How long to wait for an acknowledgement, which the other end may hold for a tick or two.
    pub(super) fn patience(&self, tick: f32) -> Micros {
        from_seconds(self.round_trip + WORST_JITTERS * self.jitter + 2.0 * tick.max(USUAL_FRAME))
    }
}

/// The [`Measures::reach`] of the worst link that has this round trip. A client is timed with up to
/// a frame more.
pub(super) const fn longest_reach(round_trip: f32, tick: f32) -> f32 {
    let for_loss = MOST_SPARES as f32 * SLOWEST_FRAME.max(tick);
    let for_jitter = (JITTER_MARGIN + WORST_JITTERS) * ROUGHEST_JITTER;
    round_trip + 2.0 * SLOWEST_FRAME + for_loss + for_jitter + MOST_CAUTION
}

/// How many more copies of a message make its loss rare.
pub(super) fn spares(loss: f32) -> u32 {
    let all_lost = core::iter::successors(Some(loss), |all_lost| Some(all_lost * loss));
    all_lost.take(MOST_SPARES as usize).take_while(|&it| it > TOLERATED_LOSS).count() as u32
}
