//! Levels as they are, each in its lane's width: the bits in use of a packed row's words.

use posewire_simd::delta::Block;
use posewire_simd::invariant;

use crate::bits::{BitError, BitReader, BitWriter};
use crate::replicate::rows::Segment;

/// The two bits that say that a flagged block goes raw, and those of one that has turned.
pub(super) const RAW_FLAG: u32 = 0b11;
pub(super) const TURNED_FLAG: u32 = 0b01;

/// Each word of a block, with its bits in use.
fn widths(block: &Block) -> impl Iterator<Item = u32> {
    block.word_bits.iter().take(block.word_count as usize).map(|&bits| bits.into())
}

/// Writes the block at the front of `words`.
pub(super) fn write_block(
    block: &Block,
    words: &[u32],
    writer: &mut BitWriter<'_>,
) -> Result<(), BitError> {
    widths(block).zip(words).try_for_each(|(width, &word)| writer.write_bits(word, width))
}

/// Reads a block into the front of `words`.
pub(super) fn read_block(
    block: &Block,
    words: &mut [u32],
    reader: &mut BitReader<'_>,
) -> Result<(), BitError> {
    for (width, word) in widths(block).zip(words) {
        *word = reader.read_bits(width)?;
    }
    Ok(())
}

pub(in crate::replicate) fn write_record(
    segments: &[Segment],
    row: &[u32],
    writer: &mut BitWriter<'_>,
) -> Result<(), BitError> {
    for (block, word, _) in Segment::blocks(segments) {
        write_block(block, invariant!(row.get(word..)).unwrap_or(&[]), writer)?;
    }
    Ok(())
}

pub(in crate::replicate) fn read_record(
    segments: &[Segment],
    row: &mut [u32],
    reader: &mut BitReader<'_>,
) -> Result<(), BitError> {
    for (block, word, _) in Segment::blocks(segments) {
        read_block(block, invariant!(row.get_mut(word..)).unwrap_or(&mut []), reader)?;
    }
    Ok(())
}
