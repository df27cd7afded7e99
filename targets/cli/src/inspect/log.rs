//! A dump's entries, put into the order in which things happened.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use posewire::dump::{DumpError, Entries, Entry, Header, Moment};

use super::clock::{Clock, Event};
use crate::connection::{Connection, Notes};
use crate::limits;
use crate::rig::Rig;
use crate::terminal::grouped;

pub(super) struct Log<'a> {
    pub(super) connection: Connection<'a>,
    /// In the order in which they were written.
    pub(super) packets: Vec<Packet<'a>>,
    /// In the order of time, each with its tick from the start, which never falls.
    pub(super) events: Vec<(u32, Event)>,
    pub(super) ticks: u32,
    /// Why the dump could not be read to its end.
    pub(super) flaw: Option<DumpError>,
}

pub(super) struct Packet<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) sent: Moment,
    pub(super) arrived: Option<Moment>,
    pub(super) is_lost: bool,
}

impl<'a> Log<'a> {
    pub(super) fn read(header: &Header<'a>, entries: Entries<'a>) -> Result<Self> {
        let rate = header.tick_rate;
        ensure!(limits::TICK_RATES.contains(&rate), "the tick rate, {rate}, is beyond the limits");
        let connection = Connection {
            capacity: header.capacity,
            packet_format: header.packet_format(),
            tick_rate: header.tick_rate,
            budget: header.budget,
            entity_names: HashMap::new(),
            field_names: HashMap::new(),
            rig: None,
            notes: Notes::default(),
        };
        let mut log =
            Self { connection, packets: Vec::new(), events: Vec::new(), ticks: 1, flaw: None };
        let (mut timed, mut index_of, mut end) = (Vec::new(), HashMap::new(), None);
        for entry in entries {
            let index = |number| {
                let unsent =
                    || format!("the fate of packet number {number} comes before the packet");
                index_of.get(&number).copied().with_context(unsent)
            };
            match entry {
                Ok(Entry::Sent { number, at, packet: bytes }) => {
                    index_of.insert(number, log.packets.len());
                    timed.push((at, Event::Sent(log.packets.len())));
                    log.packets.push(Packet { bytes, sent: at, arrived: None, is_lost: false });
                }
                Ok(Entry::Arrived { number, at }) => {
                    let index = index(number)?;
                    let packet = &mut log.packets[index];
                    packet.arrived.get_or_insert(at);
                    // Two machines' clocks may disagree, but nothing arrives before it is sent.
                    let micros = at.micros.max(packet.sent.micros);
                    timed.push((Moment { micros, ..at }, Event::Arrived(index)));
                }
                Ok(Entry::Lost { number }) => log.packets[index(number)?].is_lost = true,
                Ok(Entry::Restarted { epoch, at }) => timed.push((at, Event::Restarted { epoch })),
                Ok(Entry::End { at }) => end = Some(at),
                Ok(other) => log.take_label(other)?,
                Err(flaw @ DumpError::CutShort { .. }) => log.flaw = Some(flaw),
                Err(error) => return Err(error.into()),
            }
        }
        log.settle_fates(&mut timed);
        log.order(timed, header.start, end)?;
        Ok(log)
    }

    fn take_label(&mut self, entry: Entry<'_>) -> Result<()> {
        let Connection { entity_names, field_names, rig, notes, .. } = &mut self.connection;
        match entry {
            Entry::EntityName { id, name } => drop(entity_names.insert(id, name.into())),
            Entry::FieldName { record, field, name } => {
                ensure!(
                    name.len() <= limits::NAME_BYTES,
                    "a name is over the limit of {} bytes",
                    limits::NAME_BYTES
                );
                field_names.insert((record.into(), field), name.into());
            }
            Entry::Note { key: Notes::KEY, value } => {
                *notes = serde_json::from_slice(value).context("the replay's note is malformed")?;
            }
            Entry::Note { key: Rig::KEY, value } => {
                *rig = Some(Rig::from_json(value).context("the rig's note is malformed")?);
            }
            _ => {}
        }
        Ok(())
    }

    /// A packet of which nothing is said was lost if a later one arrived. Otherwise the dump ended
    /// first, or its writer tells of losses only, and it is taken to have arrived as soon as it could
    /// without overtaking another. A server gives the time of the acknowledgement, and an overtaken
    /// packet would be no baseline.
    fn settle_fates(&mut self, timed: &mut Vec<(Moment, Event)>) {
        let last_arrival = self.packets.iter().rposition(|packet| packet.arrived.is_some());
        let arrivals = self.packets.iter().filter_map(|packet| packet.arrived);
        let latest = arrivals.map(|at| at.micros).max().unwrap_or(0);
        for (index, packet) in self.packets.iter_mut().enumerate() {
            packet.is_lost =
                packet.arrived.is_none() && (packet.is_lost || Some(index) < last_arrival);
            if packet.arrived.is_none() && !packet.is_lost {
                let micros = packet.sent.micros.max(latest);
                timed.push((Moment { micros, ..packet.sent }, Event::Arrived(index)));
            }
        }
    }

    fn order(
        &mut self,
        mut timed: Vec<(Moment, Event)>,
        start: Moment,
        end: Option<Moment>,
    ) -> Result<()> {
        timed.sort_by_key(|(at, _)| at.micros);
        // A client does not know the server's tick before the first packet.
        let first = timed.iter().find(|(_, event)| matches!(event, Event::Sent(_)));
        let first = first.map_or(start, |(at, _)| *at).tick;
        if !self.connection.notes.is_replay() {
            self.connection.notes.first_tick = first.into();
        }
        let mut clock = Clock::new(first);
        self.events = timed.into_iter().map(|(at, event)| (clock.note(at, event), event)).collect();
        let last = end.map_or(clock.elapsed(), |end| clock.advance(end));
        // A replay runs on beyond the last tick of its file.
        if last >= 2 * limits::TICK_SPAN {
            bail!("the dump spans {} ticks; the limit is {}", grouped(last), 2 * limits::TICK_SPAN);
        }
        self.ticks = last + 1;
        Ok(())
    }
}
