//! Where a connection's bytes go.

mod accounts;
mod ledger;
mod print;
mod timeline;

use serde::Serialize;

use crate::connection::Connection;
use crate::decoder::{Refusal, Span};
use crate::terminal::grouped;
pub(crate) use accounts::Accounts;
use accounts::Overhead;
use ledger::Ledger;
pub(crate) use ledger::Parts;
pub(crate) use timeline::Timeline;

/// How many entities a summary names, unless it is told otherwise.
pub(crate) const LISTED_ENTITIES: usize = 10;

/// Every packet that was sent, lost ones too.
pub(crate) struct Traffic {
    accounts: Accounts,
    ledger: Ledger,
    pub(crate) timeline: Timeline,
    packets: u64,
    lost_packets: u64,
    unreadable_packets: u64,
    bytes: u64,
    /// One after the last tick that had a packet.
    busy_ticks: u32,
}

/// The figures that `replay` and `inspect` share.
#[derive(Debug, Serialize)]
pub(crate) struct Totals {
    pub(crate) ticks: u32,
    /// With those that it took until all was acknowledged.
    pub(crate) ticks_run: u32,
    pub(crate) tick_rate: f32,
    pub(crate) entities: usize,
    pub(crate) packets: u64,
    pub(crate) lost_packets: u64,
    pub(crate) wire_bytes: u64,
    pub(crate) peak_tick_bytes: u64,
    pub(crate) peak_tick: i64,
    pub(crate) kbit_per_s: f64,
}

impl Traffic {
    pub(crate) fn new(connection: &Connection<'_>) -> Self {
        let accounts = Accounts::new(connection);
        Self {
            ledger: Ledger::new(&accounts),
            accounts,
            timeline: Timeline::default(),
            packets: 0,
            lost_packets: 0,
            unreadable_packets: 0,
            bytes: 0,
            busy_ticks: 0,
        }
    }

    /// Counts a packet. One that the receiver refuses is counted as a whole.
    pub(crate) fn add(
        &mut self,
        tick: u32,
        bytes: usize,
        is_lost: bool,
        spans: Result<&[Span], Refusal>,
    ) {
        self.book(self.packets, bytes, spans);
        self.timeline.add(tick, bytes as u64, is_lost);
        self.packets += 1;
        self.lost_packets += u64::from(is_lost);
        self.bytes += bytes as u64;
        self.busy_ticks = tick + 1;
    }

    /// Pieces of `wire_bytes`, which have been counted, turn out to hold a packet of `bytes`.
    pub(crate) fn join(
        &mut self,
        wire_bytes: usize,
        bytes: usize,
        spans: Result<&[Span], Refusal>,
    ) {
        let Self { ledger, accounts, .. } = self;
        ledger.take_back(accounts.overhead(Overhead::LoosePieces), 8 * wire_bytes as u64);
        let framing = 8 * (wire_bytes - bytes) as u64;
        ledger.add(self.packets, accounts.overhead(Overhead::Framing), None, framing);
        // It stands under its last piece, so that the next packet counts as another update.
        self.book(self.packets - 1, bytes, spans);
    }

    fn book(&mut self, packet: u64, bytes: usize, spans: Result<&[Span], Refusal>) {
        for span in spans.as_deref().unwrap_or_default() {
            let entity = Some(span.id).filter(|&id| id != 0);
            self.ledger.add(packet, self.accounts.of(span.part), entity, span.bits as u64);
        }
        if let Err(refusal) = spans {
            // A client's own dump has these on any real network.
            let is_stale = matches!(refusal, Refusal::Stale);
            let field = if is_stale { Overhead::Stale } else { Overhead::Unreadable };
            self.ledger.add(packet, self.accounts.overhead(field), None, 8 * bytes as u64);
            self.unreadable_packets += u64::from(!is_stale);
        }
    }

    pub(crate) fn totals(&self, connection: &Connection<'_>, ticks_run: u32) -> Totals {
        let ticks = connection.notes.ticks.map_or(ticks_run, |ticks| ticks.clamp(1, ticks_run));
        let seconds = f64::from(ticks.max(self.busy_ticks)) / f64::from(connection.tick_rate);
        Totals {
            ticks,
            ticks_run,
            tick_rate: connection.tick_rate,
            entities: self.ledger.entities(),
            packets: self.packets,
            lost_packets: self.lost_packets,
            wire_bytes: self.bytes,
            peak_tick_bytes: self.timeline.peak,
            peak_tick: connection.notes.tick_name(self.timeline.busiest),
            kbit_per_s: self.bytes as f64 * 8.0 / 1000.0 / seconds,
        }
    }

    /// Entities beyond the costliest `listed` are summed up in one part.
    pub(crate) fn parts(&self, connection: &Connection<'_>, listed: usize) -> Parts {
        self.ledger.parts(&self.accounts, &connection.entity_names, listed)
    }

    pub(crate) fn complaint(&self) -> Option<String> {
        (self.unreadable_packets > 0).then(|| {
            format!(
                "{} of {} packets could not be decoded; a dump must start with its connection \
                 and say of each packet whether it arrived",
                grouped(self.unreadable_packets),
                grouped(self.packets)
            )
        })
    }
}
