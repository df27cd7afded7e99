//! What is said of a member that is not a plain delta.

use bytemuck::{Pod, Zeroable};

use crate::bits::{BitError, BitReader, BitWriter};

/// The orders of the codes for how long ago a rest ended, and how long it was.
const REST_ORDERS: [u32; 2] = [1, 5];
/// A removal has this in place of its kind, and then a bit for whether the entity still exists.
const REMOVAL: u32 = 0b11;

/// What happens to a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::replicate) enum MemberKind {
    Delta,
    /// A delta from the newest baseline alone, since the others are from before a change of shape.
    Lone,
    /// An [`Introduction`] follows, and then each record as it is.
    Whole,
    Despawned,
    Left,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct Exception {
    pub kind: MemberKind,
    /// The first and last tick of a rest that has lately ended.
    pub rest: Option<[u32; 2]>,
}

/// All about an entity but its id and the values of its records. A change to it makes the
/// entity's baselines useless, and so only ever travels with the whole entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct EntityShape {
    pub parent: u32,
    /// A bit for each record type.
    pub records: u32,
    /// The number of the grant under which a client writes to the entity, or 0.
    pub grant: u32,
    /// The record types that the grant covers.
    pub granted: u32,
}

/// What stands before a whole entity's records.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct Introduction {
    pub id: u32,
    pub shape: EntityShape,
    /// On a one-way link, where a removal may never arrive, it tells a slot's occupants apart.
    pub generation: u8,
}

impl Exception {
    pub(in crate::replicate) fn write(
        &self,
        tick: u32,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        writer.write_bool(self.rest.is_some())?;
        if let Some([first, last]) = self.rest {
            writer.write_golomb(tick.wrapping_sub(last), REST_ORDERS[0])?;
            writer.write_golomb(last.wrapping_sub(first), REST_ORDERS[1])?;
        }
        match self.kind {
            MemberKind::Despawned => writer.write_bits(REMOVAL, 3),
            MemberKind::Left => writer.write_bits(REMOVAL | 1 << 2, 3),
            kind => writer.write_bits(kind as u32, 2),
        }
    }

    pub(in crate::replicate) fn read(
        tick: u32,
        reader: &mut BitReader<'_>,
    ) -> Result<Self, BitError> {
        let mut rest = None;
        if reader.read_bool()? {
            let last = tick.wrapping_sub(reader.read_golomb(REST_ORDERS[0])?);
            rest = Some([last.wrapping_sub(reader.read_golomb(REST_ORDERS[1])?), last]);
        }
        let kind = match reader.read_bits(2)? {
            0 => MemberKind::Delta,
            1 => MemberKind::Lone,
            2 => MemberKind::Whole,
            _ if reader.read_bool()? => MemberKind::Left,
            _ => MemberKind::Despawned,
        };
        Ok(Self { kind, rest })
    }
}

impl Introduction {
    pub(in crate::replicate) fn write(
        &self,
        types: u32,
        one_way: bool,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let EntityShape { parent, records, grant, granted } = self.shape;
        writer.write_varint(self.id)?;
        for number in [parent, grant] {
            writer.write_bool(number != 0)?;
            if number != 0 {
                writer.write_varint(number)?;
            }
        }
        writer.write_bits(granted, if grant != 0 { types } else { 0 })?;
        writer.write_bits(records, types)?;
        writer.write_bits(self.generation.into(), if one_way { u8::BITS } else { 0 })
    }

    pub(in crate::replicate) fn read(
        types: u32,
        one_way: bool,
        reader: &mut BitReader<'_>,
    ) -> Result<Self, BitError> {
        let id = reader.read_varint()?;
        let mut optional = || if reader.read_bool()? { reader.read_varint() } else { Ok(0) };
        let (parent, grant) = (optional()?, optional()?);
        let granted = reader.read_bits(if grant != 0 { types } else { 0 })?;
        let records = reader.read_bits(types)?;
        let generation = reader.read_bits(if one_way { u8::BITS } else { 0 })? as u8;
        Ok(Self { id, shape: EntityShape { parent, records, grant, granted }, generation })
    }
}
