//! What a dump starts with: all that it takes to make a receiver for its packets.

use posewire_simd::invariant;

use super::chunk::{self, Payload, PayloadReader};
use super::field::{put_kind, take_kind};
use super::{DumpError, MAGIC, Moment, VERSION};
use crate::record::{Field, Fnv, Layout, Manifest, PACKET_FORMAT};
use crate::replicate::Capacity;

const HEADER: u8 = b'H';
const PREFIX_BYTES: usize = MAGIC.len() + size_of_val(&VERSION);

/// The connection that a dump is of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Header<'a> {
    /// The receiver's, with the manifest.
    pub capacity: Capacity<'a>,
    /// Ticks a second.
    pub tick_rate: f32,
    /// The sender's budget in bytes a tick, if it has one.
    pub budget: Option<u32>,
    /// The first tick. A dump starts with its connection, since deltas build on all that came before.
    pub start: Moment,
    packets: Packets,
}

/// The format of a dump's packets.
#[derive(Clone, Copy, Debug)]
enum Packets {
    /// This release's, which the manifest describes.
    Present,
    /// The first release's, with what its manifests meant by that many baselines.
    First { baselines: u8 },
}

const FIRST_PACKET_FORMAT: u8 = 1;
/// The only delta coding that the first format had.
const FIRST_CODING: u8 = 1;

impl<'a> Header<'a> {
    /// A header with no budget.
    pub const fn new(capacity: &Capacity<'a>, tick_rate: f32, start: Moment) -> Self {
        Self { capacity: *capacity, tick_rate, budget: None, start, packets: Packets::Present }
    }

    /// Names the sender's budget, for reports to draw.
    #[must_use]
    pub const fn with_budget(self, budget: Option<u32>) -> Self {
        Self { budget, ..self }
    }

    /// The format of the dump's packets. A [`Receiver`](crate::replicate::Receiver) reads only the
    /// one that a [`new`](Self::new) header has; `posewire inspect` reads them all.
    pub const fn packet_format(&self) -> u8 {
        match self.packets {
            Packets::Present => PACKET_FORMAT,
            Packets::First { .. } => FIRST_PACKET_FORMAT,
        }
    }

    /// How many earlier values of each entity the receiver kept.
    pub const fn baselines(&self) -> u8 {
        match self.packets {
            Packets::Present => self.capacity.manifest().baselines(),
            Packets::First { baselines } => baselines,
        }
    }

    /// The manifest's hash in the dump's [format](Self::packet_format), as its packets know it.
    pub fn manifest_hash(&self) -> u64 {
        let manifest = self.capacity.manifest();
        let Packets::First { baselines } = self.packets else { return manifest.hash() };
        let start = Fnv::START.bytes(&[FIRST_PACKET_FORMAT, FIRST_CODING, baselines]);
        let parts = [manifest.content()].into_iter();
        let parts = parts.chain(manifest.layouts().map(|layout| layout.fingerprint()));
        parts.fold(start, |hash, part| hash.bytes(&part.to_le_bytes())).0
    }

    /// Writes the start of a dump at the start of `out`, and gives those bytes.
    ///
    /// # Errors
    /// [`DumpError::BufferFull`], with the size that would do.
    pub fn write<'o>(&self, out: &'o mut [u8]) -> Result<&'o [u8], DumpError> {
        let prefix = MAGIC.into_iter().chain(VERSION.to_le_bytes());
        out.iter_mut().zip(prefix).for_each(|(to, from)| *to = from);
        let size = chunk::write(out, PREFIX_BYTES, HEADER, |payload| self.put(payload))?;
        Ok(invariant!(out.get(..size)).unwrap_or_default())
    }

    fn put(&self, payload: &mut Payload<'_>) {
        let manifest = self.capacity.manifest();
        let count = |count: usize| u32::try_from(count).unwrap_or(u32::MAX).to_le_bytes();
        payload.put(self.tick_rate.to_le_bytes());
        payload.put(self.budget.unwrap_or(0).to_le_bytes());
        self.start.put(payload);
        payload.put(count(self.capacity.entities()));
        payload.put(self.manifest_hash().to_le_bytes());
        payload.put(manifest.content().to_le_bytes());
        payload.put([self.packet_format(), self.baselines(), manifest.type_count() as u8]);
        for (index, layout) in manifest.layouts().enumerate() {
            payload.put_text(layout.name());
            payload.put(count(self.capacity.records(index)));
            payload.put([layout.fields().len() as u8]);
            for field in layout.fields() {
                payload.put_text(field.name);
                put_kind(field.kind, payload);
            }
        }
    }

    /// Reads the start of `dump`, and gives the offset of the first entry too.
    pub(super) fn read(
        dump: &'a [u8],
        fields: &'a mut [Field<'a>],
        layouts: &'a mut [Layout<'a>],
    ) -> Result<(Self, usize), DumpError> {
        if dump.is_empty() || dump.iter().zip(MAGIC).any(|(&found, expected)| found != expected) {
            return Err(DumpError::NotADump);
        }
        let prefix = dump.first_chunk::<PREFIX_BYTES>();
        let &[.., low, high] = prefix.ok_or(DumpError::CutShort { offset: 0 })?;
        match u16::from_le_bytes([low, high]) {
            0 => return Err(DumpError::NotADump),
            VERSION => {}
            version => return Err(DumpError::NewerFormat { version }),
        }
        let (kind, payload, end) = chunk::read(dump, PREFIX_BYTES)?;
        let mut error = DumpError::Malformed { offset: PREFIX_BYTES };
        let header = (kind == HEADER).then(|| Self::take(payload, fields, layouts, &mut error));
        Ok((header.flatten().ok_or(error)?, end))
    }

    /// Sets `error` where the cause is another than a malformed payload.
    fn take(
        mut payload: PayloadReader<'a>,
        mut fields: &'a mut [Field<'a>],
        layouts: &'a mut [Layout<'a>],
        error: &mut DumpError,
    ) -> Option<Self> {
        let tick_rate = f32::from_bits(payload.word()?);
        let budget = Some(payload.word()?).filter(|&budget| budget != 0);
        let (start, entities) = (Moment::take(&mut payload)?, payload.word()? as usize);
        let (hash, content) = (payload.long()?, payload.long()?);
        let [format, baselines, types] = payload.take()?;
        let packets = if format == FIRST_PACKET_FORMAT {
            (baselines >= 2).then_some(Packets::First { baselines })?
        } else if format == PACKET_FORMAT {
            Packets::Present
        } else {
            *error = DumpError::UnknownPacketFormat { format };
            return None;
        };

        let mut rows = [0; Manifest::MAX_TYPES];
        let rows = rows.get_mut(..types.into())?;
        let layouts = room(layouts.get_mut(..types.into()), error)?;
        for (layout, rows) in layouts.iter_mut().zip(&mut *rows) {
            let name = payload.text()?;
            *rows = payload.word()? as usize;
            let own = room(fields.split_off_mut(..payload.byte()?.into()), error)?;
            for field in &mut *own {
                *field = Field::new(payload.text()?, take_kind(&mut payload)?);
            }
            *layout = Layout::new(name, own).ok()?;
        }
        let manifest = Manifest::new(layouts).ok()?.with_content(content).with_baselines(baselines);
        let mut capacity = Capacity::new(&manifest, entities);
        for (&layout, &rows) in layouts.iter().zip(&*rows) {
            capacity = capacity.with_records(layout, rows);
        }
        let header = Self { capacity, tick_rate, budget, start, packets };
        (header.manifest_hash() == hash).then_some(header)
    }
}

fn room<T>(found: Option<T>, error: &mut DumpError) -> Option<T> {
    if found.is_none() {
        *error = DumpError::NoRoom;
    }
    found
}
