//! Writing a group's deltas.

use posewire_simd::delta::{Block, CHUNK, Codes, Column, Encode, Flags, Items, Predictor, Scratch};
use posewire_simd::{Lanes, invariant};

use super::raw::{RAW_FLAG, TURNED_FLAG, write_block};
use super::records::{Deltas, Workspace, target_of};
use super::subset::write_subset;
use crate::bits::{BitError, BitWriter};
use crate::replicate::bit_set::{lowest, ones};
use crate::replicate::rows::{Rows, chunks};

/// The rows that deltas are written from.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Writing<'a> {
    pub rows: &'a Rows<'a>,
    /// The plane of the present tick.
    pub plane: usize,
    pub predictor: &'a Predictor,
}

impl Writing<'_> {
    /// Writes all records of `deltas`, and adds each type's bits to `bits`.
    #[inline(always)]
    pub(in crate::replicate) fn deltas<L: Lanes>(
        &self,
        deltas: &Deltas,
        (workspace, scratch): (&mut Workspace, &mut Scratch<'_, L>),
        bits: &mut [u32],
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let (Workspace { records, spare, codes }, rows) = (workspace, self.rows);
        for record in ones(deltas.types::<L>()) {
            let Some((kind, bits)) = invariant!(rows.types.get(record).zip(bits.get_mut(record)))
            else {
                continue;
            };
            records.pick::<L>(deltas, deltas.having::<L>(record), kind, rows.rows_of(record));
            let start = writer.position();
            for chunk in chunks(kind.segments(rows.segments), records.count) {
                let block = &chunk.segment.block;
                let items = records.items(
                    deltas,
                    &chunk,
                    spare,
                    (self.plane, rows.size.stride, self.predictor),
                );
                let flags = Encode { block, ring: rows.planes, items, codes }.run(scratch);
                self.flags(block, &items, (flags, codes), writer)?;
                write_codes::<L>(codes, chunk.count.min(CHUNK), writer)?;
            }
            *bits = bits.wrapping_add((writer.position() - start) as u32);
        }
        Ok(())
    }

    #[inline(always)]
    fn flags(
        &self,
        block: &Block,
        items: &Items<'_>,
        (flags, codes): (Flags, &Codes),
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let (mut flagged, turn_bits) = (flags.woken | flags.turned | flags.raw, block.turn_bits);
        write_subset(flagged, items.count, writer)?;
        while flagged != 0 {
            // Those before the first raw one go without a branch on their kind, which is anyone's guess.
            let before_raw = flagged & (flagged & flags.raw).wrapping_sub(1) & !flags.raw;
            writer.write_all(
                ones(before_raw),
                #[inline(always)]
                |item| {
                    let (is_turned, turns) =
                        (flags.turned >> item & 1, codes.turns.get(item).copied().unwrap_or(0));
                    let code = TURNED_FLAG | (flags.woken >> item & 1) << 2 | turns << 3;
                    (u64::from(code * is_turned), 1 + (2 + turn_bits) * is_turned)
                },
            )?;
            flagged ^= before_raw;
            if let Some(item) = ones(flagged).next() {
                writer.write_bits(RAW_FLAG, 2)?;
                write_block(
                    block,
                    invariant!(self.rows.planes.get(target_of(items, item)..)).unwrap_or(&[]),
                    writer,
                )?;
                flagged ^= 1 << item;
            }
        }
        Ok(())
    }
}

/// Strings a chunk's codes together.
#[inline(always)]
fn write_codes<L: Lanes>(
    codes: &Codes,
    count: usize,
    writer: &mut BitWriter<'_>,
) -> Result<(), BitError> {
    let Codes {
        words: [first, second, third], lengths, long: [long, over_half, over_quarter], ..
    } = codes;
    // What moves slowly has short codes, of which several go in one store.
    let mut next = match () {
        () if L::WIDTH == 1 || over_half & lowest(count) != 0 => 0,
        () if over_quarter & lowest(count) != 0 => write_joined::<2>(codes, count, writer)?,
        () => write_joined::<4>(codes, count, writer)?,
    };
    if next == count {
        return Ok(());
    }
    let word = |column: &Column, row: usize| column.get(row).copied().unwrap_or(0);
    let join = |low: &Column, high: &Column, row: usize| {
        u64::from(word(low, row)) | u64::from(word(high, row)) << u32::BITS
    };
    loop {
        let end = ((long & !lowest(next)).trailing_zeros() as usize).min(count);
        writer.write_all(
            next..end,
            #[inline(always)]
            |row| (join(first, second, row), word(lengths, row)),
        )?;
        if end == count {
            return Ok(());
        }
        writer.write_wide(word(first, end).into(), u32::BITS)?;
        writer.write_wide(join(second, third, end), word(lengths, end).wrapping_sub(u32::BITS))?;
        next = end + 1;
    }
}

/// Writes the codes of `N` rows at a time, which fit one store, and returns how many rows it wrote.
#[inline(always)]
fn write_joined<const N: usize>(
    codes: &Codes,
    count: usize,
    writer: &mut BitWriter<'_>,
) -> Result<usize, BitError> {
    let rows = codes.words[0].as_chunks::<N>().0.iter().zip(codes.lengths.as_chunks::<N>().0);
    writer.write_all(
        rows.take(count / N),
        #[inline(always)]
        |(words, lengths)| {
            words.iter().zip(lengths).fold((0, 0u32), |(bits, width), (&word, &length)| {
                (bits | u64::from(word).wrapping_shl(width), width.wrapping_add(length))
            })
        },
    )?;
    Ok(count / N * N)
}
