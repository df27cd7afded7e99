//! Writes the client's packets to a dump, for `posewire inspect`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use posewire::dump::{Entry, Header, Moment};

use crate::game::Result;
use crate::session::{GAME, TICK_RATE};

pub(crate) struct Recorder {
    file: BufWriter<File>,
    buffer: [u8; 1500 + Entry::OVERHEAD],
    started: Instant,
    last: Moment,
    packets: u32,
}

impl Recorder {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let file = File::create(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let (file, started, last) = (BufWriter::new(file), Instant::now(), Moment::default());
        let mut recorder = Self { file, buffer: [0; _], started, last, packets: 0 };
        let capacity = GAME.client_capacity();
        let header = Header::new(&capacity, TICK_RATE as f32, last);
        recorder.file.write_all(header.write(&mut recorder.buffer)?)?;
        recorder.append(Entry::EntityName { id: 1, name: "first player" })?;
        Ok(recorder)
    }

    /// The client has only its own clock, so a packet counts as sent when it came.
    pub(crate) fn packet(&mut self, tick: u32, packet: &[u8]) -> Result {
        let at = Moment { tick, micros: self.started.elapsed().as_micros() as u64 };
        let number = self.packets;
        (self.last, self.packets) = (at, number + 1);
        self.append(Entry::Sent { number, at, packet })?;
        self.append(Entry::Arrived { number, at })
    }

    pub(crate) fn finish(mut self) -> Result {
        self.append(Entry::End { at: self.last })?;
        Ok(self.file.flush()?)
    }

    fn append(&mut self, entry: Entry<'_>) -> Result {
        Ok(self.file.write_all(entry.write(&mut self.buffer)?)?)
    }
}
