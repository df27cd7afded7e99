//! The second decoder beside one of the library's Receivers.

use posewire::record::Manifest;
use posewire::replicate::{Capacity, ReadError, Receiver};

use super::pages::Decoder;
use super::pages::bits::Writer;
use super::pages::check::{LONG_KEY, seal, tag};
use super::pages::terms::{Choices, Refusal, Terms};

pub(crate) struct Shadow {
    pub(super) decoder: Decoder,
    manifest: Manifest<'static>,
    /// A packet has come after which the page promises nothing.
    pub(crate) is_lost: bool,
}

impl Shadow {
    pub(crate) fn new(capacity: &Capacity<'static>) -> Self {
        let decoder = Decoder::new(Terms::new(capacity, choices(capacity)));
        Self { decoder, manifest: *capacity.manifest(), is_lost: false }
    }

    pub(crate) fn restart(&mut self, epoch: u32) {
        self.decoder.restart(epoch);
    }

    /// Reads a frame that `receiver` has just read, and checks that both made the same of it.
    /// Returns why the second decoder did not take it.
    pub(crate) fn follow(
        &mut self,
        frame: &[u8],
        receiver: &Receiver<Vec<u32>>,
        theirs: Result<u32, ReadError>,
    ) -> Option<Refusal> {
        if self.is_lost {
            return None;
        }
        let ours = self.decoder.read(frame, theirs.is_err());
        self.is_lost = ours == Err(Refusal::Unspecified);
        if !self.is_lost {
            let tick = ours.map(|tick| tick.or(self.decoder.tick()).unwrap_or(0));
            assert_eq!(tick.ok(), theirs.ok(), "{ours:?} and {theirs:?} for {frame:02x?}");
            self.compare(receiver);
        }
        ours.err()
    }

    pub(super) fn compare(&self, receiver: &Receiver<Vec<u32>>) {
        assert_eq!(self.decoder.tick(), receiver.tick());
        assert_eq!(self.decoder.ack(), receiver.ack().as_bytes(), "the acknowledgement");
        assert_eq!(self.decoder.entities().count(), receiver.entities().count());
        for ((slot, ours), theirs) in self.decoder.entities().zip(receiver.entities()) {
            let grant = theirs.grant.map(|grant| (grant.number(), grant.records().bits()));
            assert_eq!(
                (slot, ours.id, ours.parent, ours.grant, ours.types, ours.tick as u32),
                (
                    theirs.slot,
                    theirs.id,
                    theirs.parent_id,
                    grant,
                    theirs.records.bits(),
                    theirs.tick
                )
            );
            for (levels, layout) in ours.records.iter().zip(self.manifest.layouts()) {
                let held = receiver.levels(&layout, ours.id).unwrap_or(&[]);
                assert_eq!(levels, held, "{theirs:?} in {}", layout.name());
            }
        }
    }
}

fn choices(capacity: &Capacity<'_>) -> Choices {
    let packets = log_length(capacity);
    let ticks = (u32::from(capacity.manifest().baselines()) + 10).next_power_of_two() - 2;
    let report_bits = if packets <= 256 { 116 } else { 212 };
    Choices { packets: packets.into(), ticks: ticks.into(), report_bits }
}

/// Finds the oldest number that a Receiver takes.
fn log_length(capacity: &Capacity<'_>) -> u32 {
    const END: u32 = 1 << 20;
    let bare = |number| {
        let start = Writer::default().bits("1 0 0").u(16, tag(capacity.manifest().hash()));
        seal(
            &start.varint(0).varint(number).u(32, 0).bits("0").g(2, 0).bits("0 0 0").bytes(),
            LONG_KEY,
        )
    };
    let mut receiver = Receiver::new(capacity, vec![0; Receiver::storage_words(capacity)]).unwrap();
    receiver.read(&bare(END - 1)).unwrap();
    let mut length = 0;
    for step in (0..END.ilog2()).rev().map(|place| 1 << place) {
        if receiver.explain(&bare(END - length - step), |_| (), |_| ()).is_ok() {
            length += step;
        }
    }
    assert!(length >= 32);
    length
}
