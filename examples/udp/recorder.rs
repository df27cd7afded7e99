//! Writes the client's packets to a dump, for `posewire inspect`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use posewire::dump::{Entry, Header, Moment};

use crate::Result;
use crate::protocol::{CAPACITY, MAX_DATAGRAM, STEERED, TICK_RATE};

pub(crate) struct Recorder {
    file: BufWriter<File>,
    buffer: [u8; MAX_DATAGRAM + Entry::OVERHEAD],
    started: Instant,
    last: Moment,
}

impl Recorder {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let file = File::create(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let (file, started, last) = (BufWriter::new(file), Instant::now(), Moment::default());
        let mut recorder = Self { file, buffer: [0; _], started, last };
        let header = Header::new(&CAPACITY, TICK_RATE as f32, last);
        recorder.file.write_all(header.write(&mut recorder.buffer)?)?;
        recorder.append(Entry::EntityName { id: STEERED, name: "steered drone" })?;
        Ok(recorder)
    }

    /// The client has only its own clock, so a packet counts as sent when it came.
    pub(crate) fn packet(&mut self, number: u32, tick: u32, packet: &[u8], lost: bool) -> Result {
        let at = Moment { tick, micros: self.started.elapsed().as_micros() as u64 };
        self.last = at;
        self.append(Entry::Sent { number, at, packet })?;
        self.append(if lost { Entry::Lost { number } } else { Entry::Arrived { number, at } })
    }

    pub(crate) fn finish(mut self) -> Result {
        self.append(Entry::End { at: self.last })?;
        Ok(self.file.flush()?)
    }

    fn append(&mut self, entry: Entry<'_>) -> Result {
        Ok(self.file.write_all(entry.write(&mut self.buffer)?)?)
    }
}
