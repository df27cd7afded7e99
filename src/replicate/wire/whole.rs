//! An entity in full, which needs no baseline.

use bytemuck::{Pod, Zeroable};
use posewire_simd::residual::Model;

use crate::bits::{BitError, BitReader, BitWriter};

/// All about an entity but its id and the values of its records. A change to it makes the
/// entity's baselines useless, and so only ever travels with the whole entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Shape {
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
    pub shape: Shape,
    /// On a one-way link, where a removal may never arrive, it tells a slot's occupants apart.
    pub generation: u8,
}

impl Introduction {
    pub(in crate::replicate) fn write(
        &self,
        types: u32,
        one_way: bool,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let Shape { parent, records, grant, granted } = self.shape;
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
        Ok(Self { id, shape: Shape { parent, records, grant, granted }, generation })
    }
}

/// The width of each lane of a record.
pub(in crate::replicate) fn widths(models: &[Model]) -> impl Iterator<Item = u32> {
    models.iter().flat_map(|model| {
        let present = model.unused_bits.iter().take(model.present.count_ones() as usize);
        present.map(|&unused| u32::BITS.saturating_sub(unused.into()))
    })
}

pub(in crate::replicate) fn write_record(
    models: &[Model],
    levels: &[u32],
    writer: &mut BitWriter<'_>,
) -> Result<(), BitError> {
    widths(models).zip(levels).try_for_each(|(width, &level)| writer.write_bits(level, width))
}

pub(in crate::replicate) fn read_record(
    models: &[Model],
    levels: &mut [u32],
    reader: &mut BitReader<'_>,
) -> Result<(), BitError> {
    for (width, level) in widths(models).zip(levels) {
        *level = reader.read_bits(width)?;
    }
    Ok(())
}
