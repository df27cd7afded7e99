//! One packet, bit by bit.

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Context, Result};
use posewire::record::Role;
use posewire::replicate::Part;
use serde::Serialize;

use super::log::Log;
use crate::decoder::{Decoder, Span, Update};
use crate::terminal::{HEADING, plain};
use crate::traffic::Accounts;

/// The bits that one line shows.
const COLUMN: usize = 32;

#[derive(Serialize)]
pub(super) struct Listing {
    packet: usize,
    tick: i64,
    bytes: usize,
    sent_us: u64,
    arrived_us: Option<u64>,
    lost: bool,
    spans: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    start_bit: usize,
    bits: usize,
    /// In the order of the wire, which has a number's lowest bit first.
    pattern: String,
    entity: Option<u32>,
    record: Option<String>,
    part: String,
    /// What a lane comes to once its prediction is added. It stands with the lane's last bits.
    level: Option<u32>,
    value: Option<f64>,
}

impl Listing {
    /// `receiver` is as it was when the packet was sent, at `tick`.
    pub(super) fn new(
        log: &Log<'_>,
        receiver: &mut impl Decoder,
        index: usize,
        tick: u32,
    ) -> Result<Self> {
        let (connection, packet) = (&log.connection, &log.packets[index]);
        let (mut spans, mut levels) = (Vec::new(), HashMap::new());
        let keep = |it: Update<'_>| drop(levels.insert((it.id, it.record), it.levels.to_vec()));
        (receiver.explain(packet.bytes, |span| spans.push(span), keep))
            .with_context(|| format!("packet {index} cannot be decoded"))?;
        let decoded = |id, part| {
            let Part::Lane { record, lane } = part else { return None };
            let layout = connection.capacity.manifest().layout(record.into())?;
            let level = *levels.get(&(id, record))?.get(lane)?;
            Some((layout.lanes().nth(lane)?, level))
        };
        let accounts = Accounts::new(connection);
        let line = |(Span { start, bits, id, part }, share): (Span, Share)| {
            let bit = |at: usize| if packet.bytes[at / 8] >> (at % 8) & 1 == 1 { '1' } else { '0' };
            let (record, field) = accounts.names(part);
            let lane = decoded(id, part);
            let detail = match lane.map(|(lane, _)| lane.role) {
                Some(Role::Dropped) => ", dropped index",
                Some(Role::Component(_)) => ", component",
                _ => "",
            };
            let lane = lane.filter(|_| share != Share::Prefix);
            Line {
                start_bit: start,
                bits,
                pattern: (start..start + bits).map(bit).collect(),
                entity: Some(id).filter(|&id| id != 0),
                record: record.map(String::from),
                part: field.to_owned() + detail + share.label(),
                level: lane.map(|(_, level)| level),
                value: lane.map(|(lane, level)| lane.value(level)),
            }
        };
        Ok(Self {
            packet: index,
            tick: connection.notes.tick_name(tick),
            bytes: packet.bytes.len(),
            sent_us: packet.sent.micros,
            arrived_us: packet.arrived.map(|at| at.micros),
            lost: packet.is_lost,
            spans: spans.iter().copied().zip(shares(&spans)).map(line).collect(),
        })
    }

    pub(super) fn print(&self, to: &mut dyn Write) -> Result<()> {
        let Self { packet, tick, bytes, sent_us, .. } = *self;
        let fate = match self.arrived_us {
            Some(at) => format!("arrived after {:.1} ms", at.saturating_sub(sent_us) as f64 / 1e3),
            None if self.lost => "lost".into(),
            None => "fate unknown".into(),
        };
        let sent = sent_us as f64 / 1e6;
        writeln!(
            to,
            "{HEADING}Packet {packet}{HEADING:#}: {bytes} bytes, tick {tick}, sent at {sent:.3} s, {fate}\n"
        )?;
        writeln!(
            to,
            "{HEADING}  bit  width  {:COLUMN$}  {:>10}  part{HEADING:#}",
            "in wire order", "entity"
        )?;
        for Line { start_bit: start, bits, pattern, entity, record, part, level, value } in
            &self.spans
        {
            let entity = entity.map(|id| id.to_string()).unwrap_or_default();
            let mut meaning =
                record.iter().map(|name| format!("{name} ")).collect::<String>() + part;
            if let (Some(level), Some(value)) = (level, value) {
                meaning += &match value.fract() {
                    0.0 if *value == f64::from(*level) => format!(" = {value}"),
                    _ => format!(" = {} (level {level})", *value as f32),
                };
            }
            let (first, rest) = pattern.split_at(pattern.len().min(COLUMN));
            writeln!(
                to,
                "{start:>5}  {bits:>5}  {first:COLUMN$}  {entity:>10}  {}",
                plain(&meaning)
            )?;
            for more in rest.as_bytes().chunks(COLUMN) {
                writeln!(to, "{:14}{}", "", more.escape_ascii())?;
            }
        }
        Ok(())
    }
}

/// How much of a lane's code a span holds.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Share {
    All,
    Prefix,
    Suffix,
}

impl Share {
    fn label(self) -> &'static str {
        match self {
            Self::All => "",
            Self::Prefix => ", prefix",
            Self::Suffix => ", suffix",
        }
    }
}

fn shares(spans: &[Span]) -> Vec<Share> {
    let (mut shares, mut latest) = (vec![Share::All; spans.len()], HashMap::new());
    for (index, span) in spans.iter().enumerate() {
        if let Part::Lane { record, lane } = span.part
            && let Some(earlier) = latest.insert((span.id, record, lane), index)
        {
            (shares[earlier], shares[index]) = (Share::Prefix, Share::Suffix);
        }
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_parts_of_a_lane_are_found_among_other_spans() {
        let span =
            |(id, lane)| Span { start: 0, bits: 1, id, part: Part::Lane { record: 0, lane } };
        let spans = [(1, 0), (2, 0), (1, 1), (1, 0)].map(span);
        assert_eq!(shares(&spans), [Share::Prefix, Share::All, Share::All, Share::Suffix]);
    }
}
