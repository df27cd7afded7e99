//! The file of `--dump`.

use std::io::Write;

use anyhow::Result;
use posewire::dump::{DumpError, Entry, Header, Moment};

use crate::connection::{Connection, Notes};
use crate::link::Instant;
use crate::output::Output;
use crate::rig::Rig;

/// Does nothing if no dump was asked for.
pub(super) struct Dump {
    to: Option<Output>,
    tick_rate: f64,
    buffer: Vec<u8>,
}

impl Dump {
    pub(super) fn new(connection: &Connection<'_>, to: Option<Output>) -> Result<Self> {
        let mut dump = Self { to, tick_rate: connection.tick_rate.into(), buffer: Vec::new() };
        let start = dump.at(Instant::start_of(0));
        let header = Header::new(&connection.capacity, connection.tick_rate, start);
        dump.append(|out| header.with_budget(connection.budget).write(out))?;
        let mut names: Vec<_> = connection.field_names.iter().collect();
        names.sort();
        for ((record, field), name) in names {
            dump.add(Entry::FieldName { record, field: *field, name })?;
        }
        let mut names: Vec<_> = connection.entity_names.iter().collect();
        names.sort();
        for (&id, name) in names {
            dump.add(Entry::EntityName { id, name })?;
        }
        if let Some(rig) = &connection.rig {
            dump.add(Entry::Note { key: Rig::KEY, value: &serde_json::to_vec(rig)? })?;
        }
        dump.add(Entry::Note { key: Notes::KEY, value: &serde_json::to_vec(&connection.notes)? })?;
        Ok(dump)
    }

    pub(super) fn at(&self, instant: Instant) -> Moment {
        Moment { tick: instant.tick, micros: (instant.in_ticks() * 1e6 / self.tick_rate) as u64 }
    }

    pub(super) fn add(&mut self, entry: Entry<'_>) -> Result<()> {
        self.append(|out| entry.write(out))
    }

    pub(super) fn finish(mut self, last_tick: u32) -> Result<Option<Output>> {
        self.add(Entry::End { at: self.at(Instant::end_of(last_tick)) })?;
        Ok(self.to)
    }

    fn append(&mut self, write: impl Fn(&mut [u8]) -> Result<&[u8], DumpError>) -> Result<()> {
        let Some(to) = &mut self.to else { return Ok(()) };
        match write(&mut self.buffer) {
            Err(DumpError::BufferFull { needed }) => {
                self.buffer.resize(needed, 0);
                Ok(to.write_all(write(&mut self.buffer)?)?)
            }
            written => Ok(to.write_all(written?)?),
        }
    }
}
