//! What a presenter has seen of its receiver as a whole.

use crate::Storage;
use crate::replicate::Receiver;
use crate::tick::{is_after, ticks_after};

/// What has happened at the receiver since the last look.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum News {
    Nothing,
    /// One packet, so only the slots that it touched can have changed.
    OnePacket,
    ManyPackets,
    /// One of the ends has restarted.
    NewConnection,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ReceiverWatch {
    packets: u64,
    packets_missed: u64,
    connections: u64,
    /// Of the newest packet.
    pub(super) tick: Option<u32>,
    /// No packet of a later tick than this has been missed.
    unbroken_since: u32,
    /// The newest tick as of which all that is held is known to be current.
    pub(super) complete_at: Option<u32>,
}

impl ReceiverWatch {
    pub(super) fn look(&mut self, receiver: &Receiver<impl Storage>) -> News {
        let (counts, tick) = (receiver.counters(), receiver.tick());
        let is_fresh =
            counts.connections != self.connections || tick.is_none() != self.tick.is_none();
        let news = match counts.packets.checked_sub(self.packets) {
            _ if is_fresh => News::NewConnection,
            None => News::NewConnection,
            Some(0) => News::Nothing,
            Some(1) => News::OnePacket,
            Some(_) => News::ManyPackets,
        };
        let is_broken = news == News::NewConnection || counts.packets_missed != self.packets_missed;
        *self = Self {
            packets: counts.packets,
            packets_missed: counts.packets_missed,
            connections: counts.connections,
            tick,
            unbroken_since: tick.filter(|_| is_broken).unwrap_or(self.unbroken_since),
            complete_at: receiver.complete_at(),
        };
        news
    }

    /// Whether an entity that was last heard of at `heard`, and comes every `gap` ticks, has missed
    /// a turn in which no packet was lost. Nothing says that all is current while a sender holds
    /// anything back, or for a round trip after a loss, and this is then the only sign that an entity
    /// has stopped.
    #[inline]
    pub(super) fn is_overdue(&self, heard: u32, gap: u32) -> bool {
        let since = if is_after(self.unbroken_since, heard) { self.unbroken_since } else { heard };
        self.tick.is_some_and(|tick| ticks_after(tick, since) > gap.max(1) as i32)
    }
}
