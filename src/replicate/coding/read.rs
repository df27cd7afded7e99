//! Reading a group's deltas.

use posewire_simd::delta::{Block, Column, Decode, Flags, Items, Shape};
use posewire_simd::{Backend, invariant, run_kernel};

use super::explain::{Observer, Part, Subject};
use super::raw::read_block;
use super::records::{Deltas, Workspace, target_of};
use super::subset::read_subset;
use crate::bits::{BitError, BitErrorKind, BitReader};
use crate::replicate::bit_set::{extract, ones};
use crate::replicate::rows::{RowsMut, chunks};

/// The rows that deltas are read into.
pub(in crate::replicate) struct Reading<'a, 'o> {
    pub backend: Backend,
    pub rows: RowsMut<'a>,
    /// The plane of the packet's tick.
    pub plane: usize,
    pub observer: Option<&'o mut dyn Observer>,
}

/// The blocks of one chunk, while their flags are read.
struct Blocks<'a> {
    block: &'a Block,
    items: Items<'a>,
    wanted: u32,
    record: u8,
    subject: &'a dyn Fn(usize) -> Subject,
}

impl Reading<'_, '_> {
    /// Reads all records of `deltas`, and stores those of the `wanted` members.
    pub(in crate::replicate) fn deltas(
        &mut self,
        deltas: &Deltas,
        wanted: u32,
        workspace: &mut Workspace,
        reader: &mut BitReader<'_>,
    ) -> Result<(), BitError> {
        let Workspace { records, spare, codes } = workspace;
        let (turns, (any, all)) = (&mut codes.lengths, deltas.types());
        let segments = core::mem::take(&mut self.rows.segments);
        let outcome = ones(any).try_for_each(|record| {
            let Some(&kind) = invariant!(self.rows.types.get(record)) else { return Ok(()) };
            let members = deltas.having(record, all);
            records.pick(deltas, members, &kind, self.rows.shared().rows_of(record));
            let wanted = extract(wanted, members);
            for chunk in chunks(kind.segments(segments), records.count) {
                let subject = |item| {
                    let (rank, first_lane) = chunk.origin(item);
                    Subject {
                        member: ones(members).nth(rank).unwrap_or(0),
                        record: record as u8,
                        first_lane,
                    }
                };
                let blocks = Blocks {
                    block: &chunk.segment.block,
                    items: records.items(
                        deltas,
                        &chunk,
                        spare,
                        (self.plane, self.rows.size.stride),
                    ),
                    wanted: chunk.blocks_of(wanted),
                    record: record as u8,
                    subject: &subject,
                };
                let flags = self.flags(&blocks, turns, reader)?;
                self.codes(&blocks, flags, turns, reader)?;
            }
            Ok(())
        });
        self.rows.segments = segments;
        outcome
    }

    #[inline]
    fn flags(
        &mut self,
        blocks: &Blocks<'_>,
        turns: &mut Column,
        reader: &mut BitReader<'_>,
    ) -> Result<Flags, BitError> {
        let (block, part, mut flags) =
            (blocks.block, Part::Flags { record: blocks.record }, Flags::default());
        let flagged = read_subset(blocks.items.count, reader)?;
        if let Some(observer) = &mut self.observer {
            observer.span(None, part, reader.position());
        }
        for item in ones(flagged) {
            let (bit, is_raw) = (1 << item, reader.peek() & 0b11 == 0b11);
            if !reader.read_bool()? {
                flags.woken |= bit;
            } else if reader.read_bool()? {
                flags.raw |= bit;
            } else {
                flags.turned |= bit;
                flags.woken |= reader.read_bits(1)? << item;
                let indices = reader.read_bits(2 * block.rotations.count_ones())?;
                if let Some(turn) = turns.get_mut(item) {
                    *turn = indices;
                }
            }
            if let Some(observer) = &mut self.observer {
                let subject = (blocks.subject)(item);
                observer.span(Some(subject.member), part, reader.position());
                if is_raw {
                    observer.raw(subject, block);
                }
            }
            if is_raw && blocks.wanted & bit == 0 {
                reader.skip(block.bits as usize)?;
            } else if is_raw {
                let words = self.rows.planes.get_mut(target_of(&blocks.items, item)..);
                read_block(block, invariant!(words).unwrap_or(&mut []), reader)?;
            }
        }
        Ok(flags)
    }

    #[inline]
    fn codes(
        &mut self,
        blocks: &Blocks<'_>,
        flags: Flags,
        turns: &Column,
        reader: &mut BitReader<'_>,
    ) -> Result<(), BitError> {
        let (bytes, start, mut item) = (reader.clone(), reader.position(), 0);
        let backend = if self.observer.is_some() { Backend::SCALAR } else { self.backend };
        let mut observe = self.observer.as_deref_mut().map(|observer| {
            move |shape: Shape| {
                observer.codes((blocks.subject)(item), shape);
                item += 1;
            }
        });
        let decode = Decode {
            block: blocks.block,
            ring: self.rows.planes,
            items: blocks.items,
            flags,
            turns,
            wanted: blocks.wanted,
            position: start,
            peek: inlined(
                #[inline(always)]
                move |position| bytes.peek_at(position),
            ),
            observer: observe.as_mut().map(|observe| observe as _),
        };
        let end = run_kernel(backend, decode).ok();
        end.and_then(|end| reader.skip(end.wrapping_sub(start)).ok())
            .ok_or(reader.error(BitErrorKind::OutOfRange))
    }
}

/// Gives a closure a place where it can have an attribute.
const fn inlined<F: Fn(usize) -> u64>(peek: F) -> F {
    peek
}
