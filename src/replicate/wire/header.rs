//! What a packet starts with.

use crate::bits::{BitError, BitReader, BitWriter};
use crate::replicate::error::{ReadError, ReadErrorKind};

/// The most packets that may await an acknowledgement.
pub(in crate::replicate) const WINDOW: u32 = 64;

/// The furthest that a short header's tick may lie after the receiver's newest.
pub(in crate::replicate) const SHORT_REACH: u32 = 255;

const STAMP_BITS: u32 = 22;
const SEQUENCE_BITS: u32 = 7;
const MANIFEST_BITS: u32 = 16;
const AGE_ORDER: u32 = 2;

/// Names a connection by the epochs of its two ends. A later one compares greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::replicate) struct Connection {
    pub sender: u32,
    pub receiver: u32,
}

impl Connection {
    /// Added to the numbers in short headers and acknowledgements, it puts those of another
    /// connection far out of reach at no cost in bits.
    pub(in crate::replicate) const fn key(self) -> u32 {
        self.sender.wrapping_mul(0x9E37_79B9).wrapping_add(self.receiver.wrapping_mul(0x6A09_E667))
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct Header {
    pub connection: Connection,
    pub sequence: u32,
    pub tick: u32,
    /// How long before `tick` the oldest unresolved update was sent. Baselines are older.
    pub age: u32,
    /// Each update says whether the receiver is to keep it as a baseline.
    pub sparse: bool,
    /// No acknowledgements are expected.
    pub one_way: bool,
}

impl Header {
    /// Given the manifest's hash, writes the long form, which stands alone. Without it, writes
    /// the short form, which leans on a recent packet.
    #[inline]
    pub(in crate::replicate) fn write(
        &self,
        manifest: Option<u64>,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        if let Some(manifest) = manifest {
            writer.write_bool(true)?;
            writer.write_bool(self.one_way)?;
            writer.write_bits(fold(manifest), MANIFEST_BITS)?;
            for number in [self.connection.sender, self.connection.receiver, self.sequence] {
                writer.write_varint(number)?;
            }
            writer.write_bits(self.tick, u32::BITS)?;
        } else {
            let key = self.connection.key();
            writer.write_bits(self.tick.wrapping_add(stamp_key(key)) << 1, 1 + STAMP_BITS)?;
            writer.write_bits(self.sequence.wrapping_add(key), SEQUENCE_BITS)?;
        }
        writer.write_golomb(self.age, AGE_ORDER)?;
        writer.write_bool(self.sparse)
    }

    /// Reads either form. `newest` is that of the last packet accepted.
    pub(in crate::replicate) fn read(
        newest: Option<&Self>,
        manifest: u64,
        reader: &mut BitReader<'_>,
    ) -> Result<Self, ReadError> {
        let refuse = |kind| Err(ReadError { kind, position: 0 });
        let (connection, sequence, tick, one_way);
        if reader.read_bool()? {
            one_way = reader.read_bool()?;
            if reader.read_bits(MANIFEST_BITS)? != fold(manifest) {
                return refuse(ReadErrorKind::OtherManifest);
            }
            connection =
                Connection { sender: reader.read_varint()?, receiver: reader.read_varint()? };
            sequence = reader.read_varint()?;
            tick = reader.read_bits(u32::BITS)?;
        } else {
            let (stamp, number) = (reader.read_bits(STAMP_BITS)?, reader.read_bits(SEQUENCE_BITS)?);
            let Some(newest) = newest.filter(|newest| !newest.one_way) else {
                return refuse(ReadErrorKind::OtherConnection);
            };
            let key = newest.connection.key();
            (connection, one_way) = (newest.connection, false);
            tick = nearest(stamp.wrapping_sub(stamp_key(key)), STAMP_BITS, newest.tick);
            sequence = nearest(number.wrapping_sub(key), SEQUENCE_BITS, newest.sequence);
            // A packet that was merely overtaken is told apart from one that is not ours.
            let ahead = tick.wrapping_sub(newest.tick);
            if ahead.wrapping_neg().wrapping_sub(1) < u32::from(u16::MAX) {
                return refuse(ReadErrorKind::Stale);
            } else if ahead > SHORT_REACH {
                return refuse(ReadErrorKind::OtherConnection);
            }
        }
        let (age, sparse) = (reader.read_golomb(AGE_ORDER)?, reader.read_bool()?);
        Ok(Self { connection, sequence, tick, age, sparse, one_way })
    }
}

/// The top bits of a key are the well mixed ones.
const fn stamp_key(key: u32) -> u32 {
    key >> (u32::BITS - STAMP_BITS)
}

const fn fold(manifest: u64) -> u32 {
    (manifest ^ manifest >> 16 ^ manifest >> 32 ^ manifest >> 48) as u16 as u32
}

/// The number nearest `anchor` whose low `bits` are those of `low`; the later of two as near.
const fn nearest(low: u32, bits: u32, anchor: u32) -> u32 {
    let unused = u32::BITS - bits;
    anchor.wrapping_sub((((anchor.wrapping_sub(low) << unused) as i32) >> unused) as u32)
}
