//! Batches of any layout, through one word for each lane, as [`Words`](super::Words) describes.
//!
//! The caller moves each record to or from its words. All the rest is done a chunk at a time in
//! vectors, by kernels that every layout shares.

use posewire_simd::codec::{Chunk, ChunkRoom, Column, Columnar, Word, WordsPlan};
use posewire_simd::invariant;

use super::{Codec, CodecError, Encoded, Field, FieldKind, Layout, codec};
use crate::quantize::Tally;

/// Where a batch's words come from: a function that finds a record by its index, and one that then
/// writes its words, in order. Finding several first leaves no branch among the words, which can
/// then go in vectors.
pub(super) trait Fill {
    fn fill(&mut self, chunk: &mut Chunk<'_>, first: usize, count: usize);
}

impl<V, G: Fn(usize) -> Option<V>, W: FnMut(V, &mut [u32])> Fill for (G, W) {
    #[inline(always)]
    fn fill(&mut self, chunk: &mut Chunk<'_>, first: usize, count: usize) {
        let (get, write) = self;
        let filled = chunk.fill(
            count,
            #[inline(always)]
            |index| get(first + index),
            #[inline(always)]
            |value, words| write(value, words),
        );
        invariant!(filled);
    }
}

/// Quantizes at most `count` records.
#[inline(always)]
pub(super) fn quantize_with(
    layout: Layout<'_>,
    count: usize,
    levels: &mut [u32],
    fill: impl Fill,
) -> Tally {
    let (count, size) =
        (count.min(layout.summary().records_in(levels.len())), layout.level_count());
    let levels = invariant!(levels.get_mut(..count * size)).unwrap_or_default();
    write_chunks(layout, count, (levels, size), fill, quantize_chunk)
}

/// As [`quantize_with`], for all `count` records and packed.
#[inline(always)]
pub(super) fn encode_with(
    layout: Layout<'_>,
    count: usize,
    out: &mut [u8],
    fill: impl Fill,
) -> Result<Encoded, CodecError> {
    codec::encode_with(
        layout.summary(),
        count,
        out,
        #[inline(always)]
        |out| write_chunks(layout, count, (out, layout.bytes()), fill, encode_chunk),
    )
}

/// Dequantizes at most `count` records, and hands `deliver` each one's index and words, in order.
#[inline(always)]
pub(super) fn dequantize_with(
    layout: Layout<'_>,
    count: usize,
    levels: &[u32],
    deliver: impl FnMut(usize, &[u32]),
) {
    let count = count.min(layout.summary().records_in(levels.len()));
    read_chunks(layout, count, (levels, layout.level_count()), deliver, dequantize_chunk);
}

/// As [`dequantize_with`], for all `count` records and packed.
#[inline(always)]
pub(super) fn decode_with(
    layout: Layout<'_>,
    count: usize,
    input: &[u8],
    deliver: impl FnMut(usize, &[u32]),
) -> Result<usize, CodecError> {
    codec::decode_with(
        layout.summary(),
        count,
        input,
        #[inline(always)]
        |input| read_chunks(layout, count, (input, layout.bytes()), deliver, decode_chunk),
    )
}

/// `out` is `count` records of `size` items. This is inlined so that, for a constant layout,
/// `fill` comes down to a few moves.
#[inline(always)]
fn write_chunks<W: Word>(
    layout: Layout<'_>,
    count: usize,
    (out, size): (&mut [W], usize),
    mut fill: impl Fill,
    convert: fn(Layout<'_>, usize, Chunk<'_>, &mut [W]) -> Tally,
) -> Tally {
    let (mut room, mut tally, mut first) = (ChunkRoom::new(), Tally::CLEAN, 0);
    let mut chunk = room.chunk(layout.level_count(), count);
    while first < count {
        let records = chunk.capacity().min(count - first);
        fill.fill(&mut chunk, first, records);
        let out = invariant!(out.get_mut(first * size..)).unwrap_or_default();
        tally += convert(layout, records, chunk.reborrow(), out).starting_at(first);
        first += records;
    }
    tally
}

/// The reverse of [`write_chunks`].
#[inline(always)]
fn read_chunks<W: Word>(
    layout: Layout<'_>,
    count: usize,
    (input, size): (&[W], usize),
    mut deliver: impl FnMut(usize, &[u32]),
    convert: fn(Layout<'_>, usize, &[W], Chunk<'_>),
) {
    let (mut room, mut first) = (ChunkRoom::new(), 0);
    let mut chunk = room.chunk(layout.level_count(), count);
    while first < count {
        let records = chunk.capacity().min(count - first);
        let input = invariant!(input.get(first * size..)).unwrap_or_default();
        convert(layout, records, input, chunk.reborrow());
        chunk.deliver(
            records,
            #[inline(always)]
            |index, words| deliver(first + index, words),
        );
        first += records;
    }
}

// These four are not generic, so that the kernels are compiled once and not by every caller.

fn quantize_chunk(layout: Layout<'_>, count: usize, chunk: Chunk<'_>, out: &mut [u32]) -> Tally {
    plan(layout).encode(layout.backend(), count, chunk, out)
}

fn encode_chunk(layout: Layout<'_>, count: usize, chunk: Chunk<'_>, out: &mut [u8]) -> Tally {
    plan(layout).encode(layout.backend(), count, chunk, out)
}

fn dequantize_chunk(layout: Layout<'_>, count: usize, levels: &[u32], chunk: Chunk<'_>) {
    plan(layout).decode(layout.backend(), count, levels, chunk);
}

fn decode_chunk(layout: Layout<'_>, count: usize, input: &[u8], chunk: Chunk<'_>) {
    plan(layout).decode(layout.backend(), count, input, chunk);
}

fn plan(layout: Layout<'_>) -> WordsPlan<'_, Field<'_>> {
    WordsPlan { fields: layout.fields(), levels: layout.level_count(), bits: layout.bits() }
}

#[doc(hidden)]
impl Columnar for Field<'_> {
    #[inline(always)]
    fn column(&self, axis: usize) -> Option<Column> {
        Some(match &self.kind {
            FieldKind::Vector(axes) => Column::Range(axes.get(axis)?.as_ref()?.plan()),
            _ if axis > 0 => return None,
            FieldKind::Bool => Column::Flag,
            &FieldKind::Integer { min, max } => Column::Integer { min, span: max.abs_diff(min) },
            &FieldKind::Bits(width) => Column::Bits(width),
            FieldKind::Float => Column::Float,
            FieldKind::Range(range) => Column::Range(range.plan()),
            FieldKind::Rotation(rotation) => Column::Rotation(rotation.plan()),
        })
    }
}
