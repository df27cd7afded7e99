//! The decoder that the pages describe, as plainly as it can be put. This file has "Which packets
//! are admitted"; each of the others names its sections.

pub(super) mod bits;
pub(crate) mod check;
mod delta;
mod groups;
mod header;
pub(super) mod layout;
mod log;
mod pieces;
mod slot;
pub(super) mod terms;

use std::collections::BTreeSet;

use self::bits::{Reader, Writer};
use self::check::{ACK_KEY, PIECE_KEY, check, seal};
use self::groups::{Groups, Updates};
use self::header::Header;
use self::log::Log;
use self::pieces::{Pieces, is_piece};
use self::slot::{Entity, Occupant, Slot, identity};
use self::terms::{Form, Refusal, Terms};

struct Connection {
    epoch: u32,
    is_one_way: bool,
    is_brief: bool,
    log: Log,
    slots: Vec<Slot>,
}

/// A packet that has been decoded, and has had no effect yet.
struct Packet {
    /// The connection that it begins.
    begins: Option<Connection>,
    number: i64,
    tick: i64,
    updates: Updates,
    held: Vec<Occupant>,
}

pub(super) struct Decoder {
    terms: Terms,
    least_epoch: u32,
    connection: Option<Connection>,
    /// The epoch and tick noted of a beacon that may have rebooted.
    stranger: Option<(u32, u32)>,
    pieces: Pieces,
    /// Of the packets accepted.
    pub(super) met: BTreeSet<Form>,
}

impl Decoder {
    pub(super) fn new(terms: Terms) -> Self {
        let (pieces, met) = Default::default();
        Self { terms, least_epoch: 0, connection: None, stranger: None, pieces, met }
    }

    pub(super) fn restart(&mut self, epoch: u32) {
        self.least_epoch = self.hello_epoch().max(epoch);
        (self.connection, self.stranger, self.pieces) = Default::default();
    }

    fn hello_epoch(&self) -> u32 {
        let above = self.connection.as_ref().map_or(0, |last| last.epoch.saturating_add(1));
        self.least_epoch.max(above)
    }

    fn two_way(&self) -> Option<(u32, &Log)> {
        self.connection.as_ref().filter(|c| !c.is_one_way).map(|c| (c.epoch, &c.log))
    }

    pub(super) fn ack(&self) -> Vec<u8> {
        let hello = || Writer::default().bits("0").varint(self.hello_epoch());
        seal(&self.two_way().map_or_else(hello, |(epoch, log)| log.report(epoch)).bytes(), ACK_KEY)
    }

    pub(super) fn tick(&self) -> Option<u32> {
        self.connection.as_ref().map(|connection| connection.log.newest as u32)
    }

    /// With their slots.
    pub(super) fn entities(&self) -> impl Iterator<Item = (usize, &Entity)> {
        let slots =
            self.connection.iter().flat_map(|connection| connection.slots.iter().enumerate());
        slots.filter_map(|(number, slot)| Some((number, slot.held.as_deref()?)))
    }

    /// The key of the check that `body` needs, and the bit where its groups end if more follows.
    pub(super) fn survey(&self, body: &[u8]) -> (u32, Option<usize>) {
        let mut bits = Reader::new(body);
        let Ok(header) = Header::read(&mut bits, &self.terms, self.two_way()) else {
            return (if is_piece(body) { PIECE_KEY } else { 0 }, None);
        };
        match self.decode(&mut bits, header, false) {
            Err(Refusal::GoesOn { end }) => (header.key, Some(end)),
            _ => (header.key, None),
        }
    }

    /// Returns the packet's tick, or none for a piece that completes no packet. If it `is_strict`,
    /// it refuses what the page says may be refused.
    pub(super) fn read(&mut self, frame: &[u8], is_strict: bool) -> Result<Option<u32>, Refusal> {
        if !is_piece(frame) {
            return self.read_packet(frame, is_strict).map(Some);
        }
        let (body, &sent) = frame.split_last_chunk().ok_or(Refusal::CutShort)?;
        if check(body, PIECE_KEY) != u16::from_le_bytes(sent) {
            return Err(Refusal::Check);
        }
        let mut pieces = self.pieces.clone();
        let packet = pieces.add(body, &self.terms)?;
        let tick = packet.map(|packet| self.read_packet(&packet, is_strict)).transpose()?;
        self.met.extend(tick.map(|_| Form::Assembled));
        self.pieces = pieces;
        Ok(tick)
    }

    fn read_packet(&mut self, frame: &[u8], is_strict: bool) -> Result<u32, Refusal> {
        let (body, &sent) = frame.split_last_chunk().ok_or(Refusal::CutShort)?;
        let (mut bits, sent) = (Reader::new(body), u16::from_le_bytes(sent));
        let header = Header::read(&mut bits, &self.terms, self.two_way())?;
        if check(body, header.key) != sent {
            return Err(Refusal::Check);
        }
        let decoded = self.decode(&mut bits, header, is_strict);
        if header.is_one_way
            && matches!(decoded, Err(Refusal::TooOld | Refusal::OtherConnection))
            && self.since_noted(header).is_none_or(|ticks| ticks < 0)
        {
            self.stranger = Some((header.epoch, header.tick));
        }
        let Packet { begins, number, tick, updates, held } = decoded?;

        self.stranger = None;
        self.connection = begins.or(self.connection.take());
        let Connection { log, slots, is_brief, .. } = self.connection.as_mut().unwrap();
        *is_brief &= header.is_brief;
        let check = if updates.is_empty() { 0 } else { sent };
        let is_kept = if header.is_one_way {
            log.newest = log.newest.max(tick);
            false
        } else {
            log.accept(number, tick, header.is_first, header.age, check)
        };
        for (slot, held) in slots.iter_mut().zip(held) {
            if identity(&held) != identity(&slot.held) {
                slot.changes.entry(tick).or_insert(slot.held.take());
            }
            slot.held = held;
        }
        for (slot, update) in updates {
            slots[slot].named.insert(tick, (update, is_kept));
        }
        self.met.extend(
            bits.met.into_iter().chain((!is_kept && !header.is_one_way).then_some(Form::GivenUp)),
        );
        Ok(tick as u32)
    }

    fn decode(
        &self,
        bits: &mut Reader<'_>,
        header: Header,
        is_strict: bool,
    ) -> Result<Packet, Refusal> {
        let has_rebooted =
            header.is_one_way && self.since_noted(header).is_some_and(|ticks| ticks >= 16);
        let whole = self.with_whole_tick(header);
        let continued = self
            .admit(whole)
            .or_else(|refusal| if has_rebooted { Ok(None) } else { Err(refusal) })?;
        let header = if continued.is_some() { whole } else { header };
        let begins = continued.is_none().then(|| Connection {
            epoch: header.epoch,
            is_one_way: header.is_one_way,
            is_brief: header.is_brief,
            log: Log::new(self.terms.choices, header.number.into(), header.tick.into()),
            slots: vec![Slot::default(); self.terms.slots],
        });
        let Connection { log, slots, .. } = continued.or(begins.as_ref()).unwrap();
        let number = if continued.is_some() {
            nearest(header.number, log.end - 1)
        } else {
            header.number.into()
        };
        let tick = nearest(header.tick, log.newest);
        let groups =
            Groups { terms: &self.terms, slots, header, tick, newest: log.newest, is_strict };
        let updates = groups.read(bits)?;
        let held = groups.outcome(&updates, &mut bits.met)?;
        Ok(Packet { begins, number, tick, updates, held })
    }

    fn with_whole_tick(&self, header: Header) -> Header {
        let brief = self.connection.as_ref().filter(|c| c.is_brief && header.is_brief);
        let Some(newest) = brief.map(|connection| connection.log.newest) else { return header };
        let tick = newest >> 14 << 14 | i64::from(header.tick);
        let (later, earlier) = (tick + (1 << 14), tick - (1 << 14));
        let tick = if later <= newest + 2048 {
            later
        } else if earlier >= newest - 64 {
            earlier
        } else {
            tick
        };
        Header { tick: tick as u32, ..header }
    }

    /// The connection that a packet continues, or none if it begins one.
    fn admit(&self, header: Header) -> Result<Option<&Connection>, Refusal> {
        let Some(connection) = self.connection.as_ref().filter(|c| c.epoch >= header.epoch) else {
            let may_begin = header.is_one_way || header.epoch >= self.least_epoch;
            return if may_begin { Ok(None) } else { Err(Refusal::OtherConnection) };
        };
        let (log, tick) = (&connection.log, nearest(header.tick, connection.log.newest));
        if (connection.epoch, connection.is_one_way) != (header.epoch, header.is_one_way) {
            Err(Refusal::OtherConnection)
        } else if tick < log.newest - 8 {
            Err(Refusal::TooOld)
        } else if !header.is_one_way && !log.admits(nearest(header.number, log.end - 1), tick) {
            Err(Refusal::Number)
        } else {
            Ok(Some(connection))
        }
    }

    /// How many ticks a packet is after the one noted, if it is of that epoch.
    fn since_noted(&self, header: Header) -> Option<i32> {
        let (_, tick) = self.stranger.filter(|&(epoch, _)| epoch == header.epoch)?;
        Some(header.tick.wrapping_sub(tick) as i32)
    }
}

/// The count with the low bits `word` that is within 2³¹ of `to`.
fn nearest(word: u32, to: i64) -> i64 {
    to + i64::from(word.wrapping_sub(to as u32) as i32)
}
