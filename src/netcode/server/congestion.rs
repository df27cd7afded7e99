//! How fast one client may be sent state.
//!
//! The rate is cut to below what the link delivers when the link loses much, or when even its
//! quickest round trips are longer than they were, which means a queue. It grows again while neither
//! is so. What does not fit waits, by the Sender's priorities, and then goes with its newest values.

use posewire_simd::sqrt;

/// The seconds by which round trips grow, beyond a tick, before that counts as a queue.
const QUEUE: f32 = 0.03;
/// Wireless links lose this share of packets without being full.
const TOLERATED_LOSS: f32 = 0.1;
/// The loss is judged over at most about this many packets, and never by fewer losses than that.
const JUDGED_PACKETS: f32 = 100.0;
const TELLING_LOSSES: f32 = 6.0;
/// Shares of what the link delivers: to send while it is congested, and to go on from afterwards.
const DRAINING: f32 = 0.6;
const RESUMING: f32 = 0.85;
/// For each interval. Growth is wary up to a little over what the link last delivered.
const GROWTH: f32 = 1.1;
const WARY_GROWTH: f32 = 1.025;
const WARY_UP_TO: f32 = 1.2;
/// In bytes a second. Some links lose packets however few they carry, so loss alone cuts less far.
const LEAST_UNDER_LOSS: f32 = 16_000.0;
const LEAST: f32 = 2000.0;
/// A delay that is the same after so many cuts is no queue of ours, but a longer route.
const FUTILE_CUTS: u32 = 4;

/// What a link did in about one round trip.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub seconds: f32,
    pub bytes: f32,
    /// Packets.
    pub sent: f32,
    pub arrived: f32,
    pub lost: f32,
    /// In seconds; `None` if the client was not heard.
    pub least_round_trip: Option<f32>,
}

/// A run of cuts that have not changed the round trip.
#[derive(Clone, Copy, Debug)]
struct Cuts {
    count: u32,
    /// As it was before the first.
    round_trip: f32,
}

/// A time of queuing.
#[derive(Clone, Copy, Debug)]
struct Jam {
    rate_before: f32,
    cuts: Cuts,
}

#[derive(Debug)]
pub(super) struct Congestion {
    /// These are in bytes a second.
    rate: f32,
    most: f32,
    capacity: f32,
    /// The round trip of the empty link.
    base: f32,
    jam: Option<Jam>,
    /// The mean bytes of the packets whose fates the next interval will tell.
    packet_bytes: f32,
    /// Packets since the loss was last judged.
    arrived: f32,
    lost: f32,
}

impl Congestion {
    pub(super) const fn new(bytes_per_second: u32) -> Self {
        Self {
            rate: bytes_per_second as f32,
            most: bytes_per_second as f32,
            capacity: 0.0,
            base: f32::INFINITY,
            jam: None,
            packet_bytes: 0.0,
            arrived: 0.0,
            lost: 0.0,
        }
    }

    pub(super) const fn rate(&self) -> f32 {
        self.rate
    }

    pub(super) fn review(&mut self, interval: Interval, tick: f32) {
        let (delivered, is_losing) = (self.delivered(interval), self.is_losing(interval));
        let Some(round_trip) = interval.least_round_trip else { return };
        let (queue, rate) = (QUEUE + tick, self.rate);
        self.base = self.base.min(round_trip);

        let rate = match self.jam.take() {
            jam if round_trip - self.base >= queue => {
                let fresh = Cuts { count: 0, round_trip };
                let is_futile =
                    |cuts: &Cuts| !is_losing && (round_trip - cuts.round_trip).abs() < queue / 2.0;
                let cuts = jam.map(|jam| jam.cuts).filter(is_futile).unwrap_or(fresh);
                let rate_before = jam.map_or(rate, |jam| jam.rate_before);
                if cuts.count >= FUTILE_CUTS {
                    (self.base, self.capacity) = (round_trip, 0.0);
                    rate_before
                } else {
                    self.capacity = if cuts.count == 0 { delivered } else { self.capacity };
                    self.jam =
                        Some(Jam { rate_before, cuts: Cuts { count: cuts.count + 1, ..cuts } });
                    (DRAINING * delivered).max(LEAST)
                }
            }
            Some(_) => rate.max(RESUMING * self.capacity),
            None if is_losing => {
                self.capacity = delivered;
                rate.min((RESUMING * delivered).max(LEAST_UNDER_LOSS))
            }
            None if self.is_suspect() => rate,
            None if rate < WARY_UP_TO * self.capacity => rate * WARY_GROWTH,
            None => rate * GROWTH,
        };
        self.rate = rate.min(self.most);
    }

    /// The bytes a second that have reached the client. A link that stalls for a moment delivers
    /// nothing, so one interval is believed only down to half of what was sent.
    fn delivered(&mut self, interval: Interval) -> f32 {
        let arrived = interval.arrived * self.packet_bytes;
        self.packet_bytes = interval.bytes / interval.sent.max(1.0);
        arrived.max(interval.bytes / 2.0) / interval.seconds
    }

    /// Whether the loss is above what is tolerated by two standard deviations.
    fn is_losing(&mut self, interval: Interval) -> bool {
        self.arrived += interval.arrived;
        self.lost += interval.lost;
        let (packets, tolerated) = (self.arrived + self.lost, self.tolerated());
        let is_losing = self.lost >= TELLING_LOSSES.max(tolerated + 2.0 * sqrt(tolerated));
        if is_losing || packets >= JUDGED_PACKETS {
            (self.arrived, self.lost) = (0.0, 0.0);
        }
        is_losing
    }

    fn is_suspect(&self) -> bool {
        self.lost > self.tolerated()
    }

    fn tolerated(&self) -> f32 {
        TOLERATED_LOSS * (self.arrived + self.lost)
    }
}
