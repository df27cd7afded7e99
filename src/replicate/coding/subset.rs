//! The code for some of up to 32 things: the shortest of nothing, a bitmap and a list.

use crate::bits::{BitError, BitErrorKind, BitReader, BitWriter};
use crate::replicate::bit_set::{lowest, ones};

/// The bits of an index among `count` things.
const fn index_bits(count: usize) -> u32 {
    u32::BITS - (count as u32).wrapping_sub(1).leading_zeros()
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(in crate::replicate) fn write_subset(
    subset: u32,
    count: usize,
    writer: &mut BitWriter<'_>,
) -> Result<(), BitError> {
    writer.write_bool(subset != 0)?;
    if subset == 0 || count == 1 { Ok(()) } else { write_members(subset, count, writer) }
}

#[inline(always)]
fn write_members(subset: u32, count: usize, writer: &mut BitWriter<'_>) -> Result<(), BitError> {
    let others = lowest(count) & !subset;
    let lists_others = others.count_ones() < subset.count_ones();
    let listed = if lists_others { others } else { subset };
    // Each index follows a one, and a zero ends the list.
    let is_list = 2 + listed.count_ones() * (1 + index_bits(count)) < count as u32;
    writer.write_bool(is_list)?;
    if !is_list {
        return writer.write_bits(subset, count as u32);
    }
    writer.write_bool(lists_others)?;
    for index in ones(listed) {
        writer.write_bits(1 | (index as u32) << 1, 1 + index_bits(count))?;
    }
    writer.write_bool(false)
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub(in crate::replicate) fn read_subset(
    count: usize,
    reader: &mut BitReader<'_>,
) -> Result<u32, BitError> {
    match reader.read_bool()? {
        true if count > 1 => read_members(count, reader),
        any => Ok(any.into()),
    }
}

#[inline(always)]
fn read_members(count: usize, reader: &mut BitReader<'_>) -> Result<u32, BitError> {
    if !reader.read_bool()? {
        return reader.read_bits(count as u32);
    }
    let (lists_others, mut listed) = (reader.read_bool()?, 0);
    while reader.read_bool()? {
        let member = 1u32.wrapping_shl(reader.read_bits(index_bits(count))?);
        if member <= listed || member > lowest(count) {
            return Err(reader.error(BitErrorKind::OutOfRange));
        }
        listed |= member;
    }
    Ok(if lists_others { lowest(count) & !listed } else { listed })
}
