//! The operations that a packet is a list of.
//!
//! Those about an entity name its slot by the gap from a cursor, which then stands behind it.

use crate::bits::{BitError, BitReader, BitWriter};

/// Why an entity is gone from a receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) enum Removal {
    Despawned,
    Left,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) enum Op {
    /// The entity's records follow as differences from its baselines.
    Delta {
        gap: u32,
    },
    /// The entity follows in full.
    Whole {
        gap: u32,
    },
    Remove {
        gap: u32,
        why: Removal,
    },
    /// The cursor goes back to slot 0.
    Rewind,
    /// The next entity did not change for `length` ticks that ended `age` before the packet's.
    Rest {
        age: u32,
        length: u32,
    },
    /// Deltas from here on use this many baselines, 1 to 3.
    Baselines(u32),
    /// `complete`: the sender has nothing more for this tick, and held nothing back.
    End {
        complete: bool,
    },
}

/// The baselines that deltas use at the start of a packet.
pub(in crate::replicate) const MAX_BASELINES: u32 = 3;

/// The length of [`Op::End`].
pub(in crate::replicate) const END_BITS: usize = 4;

impl Op {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::replicate) fn write(self, writer: &mut BitWriter<'_>) -> Result<(), BitError> {
        let mut rare = |code: u32| writer.write_bits(code << 3, 6);
        match self {
            Self::Delta { gap: 0 } => writer.write_bool(true),
            Self::Delta { gap } => {
                writer.write_bits(0b10, 2)?;
                writer.write_golomb(gap - 1, 1)
            }
            Self::End { complete } => writer.write_bits(0b100 | u32::from(complete) << 3, 4),
            Self::Whole { gap } => rare(0).and_then(|()| writer.write_golomb(gap, 0)),
            Self::Remove { gap, why } => {
                rare(if why == Removal::Despawned { 1 } else { 2 })?;
                writer.write_golomb(gap, 0)
            }
            Self::Rewind => rare(3),
            Self::Rest { age, length } => {
                rare(4)?;
                writer.write_golomb(age, 1)?;
                writer.write_golomb(length, 5)
            }
            Self::Baselines(count) => rare(4 + count),
        }
    }

    #[inline(always)]
    pub(in crate::replicate) fn read(reader: &mut BitReader<'_>) -> Result<Self, BitError> {
        if reader.read_bool()? {
            return Ok(Self::Delta { gap: 0 });
        }
        if reader.read_bool()? {
            return Ok(Self::Delta { gap: reader.read_golomb(1)?.saturating_add(1) });
        }
        if reader.read_bool()? {
            return Ok(Self::End { complete: reader.read_bool()? });
        }
        Ok(match reader.read_bits(3)? {
            0 => Self::Whole { gap: reader.read_golomb(0)? },
            1 => Self::Remove { gap: reader.read_golomb(0)?, why: Removal::Despawned },
            2 => Self::Remove { gap: reader.read_golomb(0)?, why: Removal::Left },
            3 => Self::Rewind,
            4 => Self::Rest { age: reader.read_golomb(1)?, length: reader.read_golomb(5)? },
            code => Self::Baselines(code - 4),
        })
    }
}
