//! Decodes the packets of format 1, which the library no longer speaks, for the dumps that hold
//! them. It follows `docs/packet-1.md` step by step, and is plain where it could be fast.
//!
//! A packet is first decoded whole, against a state that it cannot touch, and only then applied.
//! Memory follows what the packets hold, and not the capacity that a header claims.

mod bits;
mod delta;
mod header;
mod operations;
mod state;

use posewire::dump;
use posewire::record::{Codec, Manifest, RecordSet};

use crate::decoder::{Decoder, Held, Refusal, Span, Update};
use bits::Bits;
use header::{Admission, Header};
use operations::{Operations, Packet};
use state::{Entity, Schema, Slots};

pub(crate) struct Format1<'a> {
    manifest: Manifest<'a>,
    schema: Schema,
    epoch: u32,
    /// Of the last packet that was accepted.
    newest: Option<Header>,
    slots: Slots,
}

impl<'a> Format1<'a> {
    /// What [`dump::Header::packet_format`] gives for these packets.
    pub(crate) const NUMBER: u8 = 1;

    pub(crate) fn new(dump: &dump::Header<'a>) -> Self {
        let (manifest, schema) = (*dump.capacity.manifest(), Schema::new(dump));
        Self { manifest, schema, epoch: 0, newest: None, slots: Slots::default() }
    }

    /// The bytes of entities and levels that it holds if packets fill the whole capacity.
    pub(crate) fn most_bytes(&self) -> usize {
        let Schema { slots, types, baselines, .. } = &self.schema;
        let value = |lanes: usize| lanes * size_of::<u32>() * (baselines + 1);
        let levels = types.iter().map(|it| it.room.saturating_mul(value(it.lanes.len())));
        levels.fold(slots.saturating_mul(size_of::<Entity>()), usize::saturating_add)
    }

    fn decode(&self, packet: &[u8]) -> Result<(Header, Admission, Packet), Refusal> {
        let mut bits = Bits::new(packet);
        let header = Header::read(&mut bits, self.schema.manifest_hash, self.newest)?;
        let admission = header.admit(self.newest, self.epoch)?;
        let none = Slots::default();
        let slots = if admission == Admission::NewConnection { &none } else { &self.slots };
        let packet = Operations { schema: &self.schema, slots, header, bits }.read()?;
        if admission == Admission::SameNumber && !packet.changes.is_empty() {
            return Err(Refusal::Unreadable("the packet repeats a number, and is not bare".into()));
        }
        Ok((header, admission, packet))
    }
}

impl Decoder for Format1<'_> {
    fn read(&mut self, packet: &[u8]) -> Result<(), Refusal> {
        let (header, admission, packet) = self.decode(packet)?;
        if admission == Admission::NewConnection {
            self.slots = Slots::default();
        }
        self.slots.apply(packet.changes, self.schema.baselines);
        self.newest = Some(header);
        Ok(())
    }

    fn explain(
        &mut self,
        packet: &[u8],
        spans: impl FnMut(Span),
        mut updates: impl FnMut(Update<'_>),
    ) -> Result<(), Refusal> {
        let (.., packet) = self.decode(packet)?;
        packet.spans.into_iter().for_each(spans);
        for arrival in packet.changes.iter().filter_map(|change| change.arrival.as_ref()) {
            let shape = arrival.shape;
            for (record, levels) in shape.indices().zip(&arrival.value.records) {
                updates(Update { id: shape.id, parent: shape.parent, record, levels });
            }
        }
        Ok(())
    }

    fn restart(&mut self, epoch: u32) {
        (self.epoch, self.newest, self.slots) = (epoch, None, Slots::default());
    }

    fn held(&self) -> impl Iterator<Item = Held> {
        self.slots.entities().map(|Entity { shape, .. }| Held {
            id: shape.id,
            parent: shape.parent,
            records: RecordSet::from_bits(shape.types),
        })
    }

    fn levels(&self, layout: &impl Codec, id: u32) -> Option<&[u32]> {
        let (index, entity) = (self.manifest.index_of(layout.layout())?, self.slots.find(id)?);
        let place = entity.shape.indices().position(|record| usize::from(record) == index)?;
        Some(&entity.newest.records[place])
    }
}
