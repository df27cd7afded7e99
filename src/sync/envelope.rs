//! A count, and that many chunks.

use posewire_simd::invariant;

use super::{ByteReader, ByteWriter, Decode, Encode, Flags, SyncError};

/// One behaviour's state, or a change to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Chunk<'a> {
    /// The behaviour's position among all of its entity's.
    pub behaviour: u8,
    /// What it holds, and for whom.
    pub flags: Flags,
    /// Bytes that only the behaviour understands: at most 65,535.
    pub body: &'a [u8],
}

impl<'a> Chunk<'a> {
    /// The bytes in front of a body.
    pub(super) const HEADER_BYTES: usize = 4;

    #[inline]
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
        let (behaviour, flags, body) = Decode::decode(reader)?;
        Ok(Self { behaviour, flags: Flags(flags), body })
    }
}

/// Up to 255 chunks, borrowed from a packet. One that exists is whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Envelope<'a>(&'a [u8]);

impl<'a> Envelope<'a> {
    /// No chunks.
    pub const EMPTY: Self = Self(&[0]);

    /// Checks every chunk's length. Trailing bytes are left out, and no bytes are no chunks.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, SyncError> {
        if bytes.is_empty() { Ok(Self::EMPTY) } else { ByteReader::new(bytes).read() }
    }

    /// Writes an envelope into `buffer`, of the chunks that `fill` adds.
    pub fn build(
        buffer: &'a mut [u8],
        fill: impl FnOnce(&mut EnvelopeWriter<'_, '_>) -> Result<(), SyncError>,
    ) -> Result<Self, SyncError> {
        let mut writer = ByteWriter::new(buffer);
        fill(&mut EnvelopeWriter::begin(&mut writer)?)?;
        Ok(Self(writer.finish()))
    }

    /// The chunks in wire order, duplicates included.
    #[inline]
    pub fn chunks(self) -> impl Iterator<Item = Chunk<'a>> + Clone {
        let mut reader = ByteReader::new(invariant!(self.0.get(1..)).unwrap_or_default());
        core::iter::from_fn(move || Chunk::decode(&mut reader).ok())
    }

    /// How many chunks it has.
    pub fn len(self) -> usize {
        invariant!(self.0.first()).map_or(0, |&count| count.into())
    }

    /// Whether it has no chunks.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The wire form.
    pub const fn as_bytes(self) -> &'a [u8] {
        self.0
    }
}

impl Default for Envelope<'_> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Encode for Envelope<'_> {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        writer.write_raw(self.0)
    }
}

impl<'a> Decode<'a> for Envelope<'a> {
    #[inline]
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
        let check = |reader: &mut ByteReader<'a>| {
            (0..reader.read::<u8>()?).try_for_each(|_| Chunk::decode(reader).map(drop))
        };
        reader.span(check).map(Self)
    }
}

/// Adds chunks in [`Envelope::build`]. A chunk that fails leaves the others as they were.
#[derive(Debug)]
pub struct EnvelopeWriter<'w, 'a> {
    writer: &'w mut ByteWriter<'a>,
    /// Where the count stands.
    offset: usize,
    count: u8,
}

impl<'w, 'a> EnvelopeWriter<'w, 'a> {
    #[inline]
    pub(super) fn begin(writer: &'w mut ByteWriter<'a>) -> Result<Self, SyncError> {
        let offset = writer.position();
        writer.write(0_u8)?;
        Ok(Self { writer, offset, count: 0 })
    }

    /// Adds a chunk whose body is finished.
    #[inline]
    pub fn push(&mut self, chunk: Chunk<'_>) -> Result<(), SyncError> {
        self.add(|writer| (chunk.behaviour, chunk.flags.0, chunk.body).encode(writer))
    }

    /// Adds a chunk whose body `write` writes in place.
    pub fn push_with(
        &mut self,
        behaviour: u8,
        flags: Flags,
        write: impl FnOnce(&mut ByteWriter<'_>) -> Result<(), SyncError>,
    ) -> Result<(), SyncError> {
        self.add(|writer| {
            writer.write((behaviour, flags.0))?;
            writer.write_sized(|body| write(body))
        })
    }

    #[inline]
    pub(super) const fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    fn add(
        &mut self,
        write: impl FnOnce(&mut ByteWriter<'a>) -> Result<(), SyncError>,
    ) -> Result<(), SyncError> {
        let offset = self.offset;
        let count = self.count.checked_add(1).ok_or(SyncError::TooManyEntries { offset })?;
        self.writer.attempt(write)?;
        self.writer.patch(offset, [count]);
        self.count = count;
        Ok(())
    }
}
