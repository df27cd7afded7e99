//! The second decoder beside one of the library's Receivers.

use posewire::quantize;
use posewire::record::{self, FieldKind};
use posewire::replicate::{Capacity, Receiver};

use super::pages::layout::{Field, Grid, Layout, Range};
use super::pages::manifest::Manifest;
use super::pages::trace::{Refusal, Trace};
use super::pages::{Decoder, Grant, Room};

pub(crate) struct Shadow {
    pub(super) decoder: Decoder,
    manifest: record::Manifest<'static>,
    is_unspecified: bool,
}

impl Shadow {
    /// Of the manifest, the decoder is given only the handshake and each type's name and fields.
    pub(crate) fn new(capacity: &Capacity<'static>) -> Self {
        let manifest = *capacity.manifest();
        let mut buffer = vec![0; manifest.handshake_bytes()];
        let handshake = manifest.write_handshake(&mut buffer).unwrap();
        let layouts: Vec<_> = manifest.layouts().map(describe).collect();
        let ours = Manifest::from_handshake(handshake, &layouts).unwrap();
        assert_eq!(ours.hash, manifest.hash());

        let records = (0..layouts.len()).map(|index| capacity.records(index)).collect();
        let room = Room { slots: capacity.entities(), records };
        Self { decoder: Decoder::new(ours, room), manifest, is_unspecified: false }
    }

    /// Whether a packet has come after which the page promises nothing.
    pub(crate) fn is_unspecified(&self) -> bool {
        self.is_unspecified
    }

    pub(crate) fn restart(&mut self, epoch: u32) {
        self.decoder.restart(epoch);
    }

    /// Reads a packet that `receiver` has just read, and checks that both made the same of it.
    pub(crate) fn shadow(&mut self, packet: &[u8], receiver: &Receiver<Vec<u32>>, accepted: bool) {
        match self.decoder.read(packet, &mut Trace::default()) {
            Err(Refusal::Unspecified) => self.is_unspecified = true,
            outcome => {
                assert_eq!(outcome.is_ok(), accepted, "{outcome:?} for {packet:02x?}");
                self.compare(receiver);
            }
        }
    }

    /// Checks that both hold the same, and acknowledge the same.
    pub(super) fn compare(&self, receiver: &Receiver<Vec<u32>>) {
        assert_eq!(self.decoder.ack(), receiver.ack().as_bytes());
        assert_eq!(self.decoder.slots.len(), receiver.entities().count());
        for ((&slot, ours), theirs) in self.decoder.slots.iter().zip(receiver.entities()) {
            let grant =
                theirs.grant.map(|g| Grant { number: g.number(), types: g.records().bits() });
            assert_eq!(
                (slot, ours.id, ours.parent, ours.grant, ours.types, ours.newest.tick),
                (
                    theirs.slot,
                    theirs.id,
                    theirs.parent_id,
                    grant,
                    theirs.records.bits(),
                    theirs.tick
                )
            );
            let levels = self.manifest.layouts().filter_map(|l| receiver.levels(&l, ours.id));
            assert_eq!(*ours.newest.records, Vec::from_iter(levels), "entity {}", ours.id);
        }
    }
}

fn describe(layout: record::Layout) -> Layout {
    let grid = |grid| if grid == quantize::Grid::Vixen { Grid::Vixen } else { Grid::Centered };
    let range = |r: quantize::Range| Range {
        min: r.min(),
        max: r.max(),
        bits: r.bits(),
        grid: grid(r.grid()),
    };
    let fields = layout.fields().iter().map(|field| match field.kind {
        FieldKind::Bool => Field::Bool,
        FieldKind::Integer { min, max } => Field::Integer { min, max },
        FieldKind::Bits(width) => Field::Bits(width),
        FieldKind::Float => Field::Float,
        FieldKind::Range(r) => Field::Range(range(r)),
        FieldKind::Vector(axes) => Field::Vector(axes.map(|axis| axis.map(range))),
        FieldKind::Rotation(r) => {
            Field::Rotation { bits: r.component_bits(), grid: grid(r.grid()) }
        }
        kind => panic!("the wire page has no {kind:?}"),
    });
    Layout { name: layout.name().into(), fields: fields.collect() }
}
