//! Writing a group's deltas.

use posewire_simd::delta::{Block, Codes, Encode, Flags, Items};
use posewire_simd::{Backend, Kernel, Lanes, invariant, run_kernel};

use super::raw::write_block;
use super::records::{Deltas, Workspace, target_of};
use super::subset::write_subset;
use crate::bits::{BitError, BitWriter};
use crate::replicate::bit_set::ones;
use crate::replicate::rows::{Rows, chunks};

/// The most bits that a [`BitWriter`] takes at once.
const WIDE_BITS: u32 = 56;

/// The rows that deltas are written from.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Writing<'a> {
    pub backend: Backend,
    pub rows: &'a Rows<'a>,
    /// The plane of the present tick.
    pub plane: usize,
}

impl Writing<'_> {
    /// Writes all records of `deltas`, and adds each type's bits to `bits`.
    pub(in crate::replicate) fn deltas(
        &self,
        deltas: &Deltas,
        workspace: &mut Workspace,
        bits: &mut [u32],
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let (Workspace { records, spare, codes }, rows) = (workspace, self.rows);
        let (any, all) = deltas.types();
        for record in ones(any) {
            let Some((kind, bits)) = invariant!(rows.types.get(record).zip(bits.get_mut(record)))
            else {
                continue;
            };
            records.pick(deltas, deltas.having(record, all), kind, rows.rows_of(record));
            let start = writer.position();
            for chunk in chunks(kind.segments(rows.segments), records.count) {
                let block = &chunk.segment.block;
                let items = records.items(deltas, &chunk, spare, (self.plane, rows.size.stride));
                let flags =
                    run_kernel(self.backend, Encode { block, ring: rows.planes, items, codes });
                self.flags(block, &items, flags, writer)?;
                run_kernel(self.backend, Emit { codes, count: chunk.count, writer })?;
            }
            *bits = bits.wrapping_add((writer.position() - start) as u32);
        }
        Ok(())
    }

    #[inline]
    fn flags(
        &self,
        block: &Block,
        items: &Items<'_>,
        flags: Flags,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), BitError> {
        let flagged = flags.woken | flags.turned | flags.raw;
        write_subset(flagged, items.count, writer)?;
        for item in ones(flagged) {
            let has = |flag: u32| flag >> item & 1;
            if has(flags.turned | flags.raw) == 0 {
                writer.write_bool(false)?;
                continue;
            }
            let words = invariant!(self.rows.planes.get(target_of(items, item)..)).unwrap_or(&[]);
            if has(flags.raw) != 0 {
                writer.write_bits(0b11, 2)?;
                write_block(block, words, writer)?;
                continue;
            }
            let (mut code, mut width) = (0b01 | has(flags.woken) << 2, 3);
            for lane in ones(block.rotations).filter_map(|index| block.lanes.get(index)) {
                (code, width) = (
                    code | invariant!(lane.level(words)).unwrap_or(0).wrapping_shl(width),
                    width + 2,
                );
            }
            writer.write_bits(code, width)?;
        }
        Ok(())
    }
}

/// Strings a chunk's codes together. It is a kernel for the sake of the backend's shifts.
struct Emit<'a, 'w> {
    codes: &'a Codes,
    count: usize,
    writer: &'a mut BitWriter<'w>,
}

impl Kernel for Emit<'_, '_> {
    type Output = Result<(), BitError>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let Codes { words: [first, second, third], lengths } = self.codes;
        let words = first.iter().zip(second).zip(third);
        // A writer of its own stays in registers.
        let mut writer = core::mem::replace(self.writer, BitWriter::new(&mut []));
        let mut outcome = Ok(());
        for (((&first, &second), &third), &length) in words.zip(lengths).take(self.count) {
            let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << u32::BITS;
            outcome = if length <= WIDE_BITS {
                writer.write_wide(join(first, second), length)
            } else {
                writer
                    .write_wide(first.into(), u32::BITS)
                    .and(writer.write_wide(join(second, third), length - u32::BITS))
            };
            if outcome.is_err() {
                break;
            }
        }
        *self.writer = writer;
        outcome
    }
}
