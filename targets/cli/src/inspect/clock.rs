//! From the ticks that a dump names to ticks since its first packet, which never fall.

use posewire::dump::Moment;

/// A packet that is older than this beside another did not come late: its sender began anew.
const MOST_TICKS_LATE: i32 = 256;

/// The numbers index a log's packets.
#[derive(Clone, Copy, Debug)]
pub(super) enum Event {
    Sent(usize),
    Arrived(usize),
    Restarted { epoch: u32 },
}

pub(super) struct Clock {
    /// What the sender calls the first tick.
    origin: u32,
    last_sent: u32,
    elapsed: u32,
    /// Whether the receiver has restarted since the last packet.
    has_restarted: bool,
    has_packets: bool,
}

impl Clock {
    pub(super) fn new(first: u32) -> Self {
        Self {
            origin: first,
            last_sent: first,
            elapsed: 0,
            has_restarted: false,
            has_packets: false,
        }
    }

    pub(super) fn elapsed(&self) -> u32 {
        self.elapsed
    }

    /// Takes events in the order of time, and gives each one's tick.
    pub(super) fn note(&mut self, at: Moment, event: Event) -> u32 {
        match event {
            Event::Sent(_) => {
                let fall = self.last_sent.wrapping_sub(at.tick).cast_signed();
                if fall > if self.has_restarted { 0 } else { MOST_TICKS_LATE } {
                    self.origin = at.tick.wrapping_sub(self.elapsed + 1);
                }
                (self.last_sent, self.has_restarted, self.has_packets) = (at.tick, false, true);
            }
            Event::Restarted { .. } => self.has_restarted = true,
            Event::Arrived(_) => {}
        }
        self.advance(at)
    }

    pub(super) fn advance(&mut self, at: Moment) -> u32 {
        if self.has_packets {
            let since = at.tick.wrapping_sub(self.origin).cast_signed().max(0);
            self.elapsed = self.elapsed.max(since.cast_unsigned());
        }
        self.elapsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SENT: Event = Event::Sent(0);
    const RESTARTED: Event = Event::Restarted { epoch: 1 };

    fn ticks<const N: usize>(events: [(u32, Event); N]) -> [u32; N] {
        let mut clock = Clock::new(events[0].0);
        events.map(|(tick, event)| clock.note(Moment { tick, micros: 0 }, event))
    }

    #[test]
    fn a_late_packet_shifts_nothing() {
        assert_eq!(ticks([(u32::MAX, SENT), (1, SENT), (0, SENT), (2, SENT)]), [0, 2, 2, 3]);
    }

    #[test]
    fn a_sender_that_begins_anew_goes_on_from_the_next_tick() {
        assert_eq!(ticks([(900, SENT), (0, SENT), (5, SENT)]), [0, 1, 6]);
        assert_eq!(ticks([(9, SENT), (9, RESTARTED), (0, SENT), (5, SENT)]), [0, 0, 1, 6]);
    }
}
