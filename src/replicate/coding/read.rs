//! Reading a group's deltas.

use posewire_simd::delta::{
    Block, CodeOrders, Codes, Column, Decode, Flags, Items, Predictor, Scratch,
};
use posewire_simd::{Lanes, invariant};

use super::explain::{Listener, Part, Subject};
use super::raw::{RAW_FLAG, TURNED_FLAG, read_block};
use super::records::{Deltas, Workspace, target_of};
use super::subset::read_subset;
use crate::bits::{BitError, BitErrorKind, BitReader};
use crate::replicate::bit_set::ones;
use crate::replicate::rows::{Rows, RowsMut, chunks};

/// The rows that deltas are read into.
pub(in crate::replicate) struct Reading<'a, 'o> {
    /// Without their planes, which follow.
    pub rows: Rows<'a>,
    pub planes: &'a mut [u32],
    /// The plane of the packet's tick.
    pub plane: usize,
    predictor: &'a Predictor,
    pub listener: Option<&'o mut dyn Listener>,
}

/// The blocks of one chunk, while their flags are read.
struct Blocks<'a> {
    block: &'a Block,
    items: Items<'a>,
    wanted: u32,
    record: u8,
    subject: &'a dyn Fn(usize) -> Subject,
}

impl<'a, 'o> Reading<'a, 'o> {
    pub(in crate::replicate) fn new(
        rows: RowsMut<'a>,
        plane: usize,
        predictor: &'a Predictor,
        listener: Option<&'o mut dyn Listener>,
    ) -> Self {
        let RowsMut { size, types, row_of, levels, segments, free_rows, planes } = rows;
        Self {
            rows: Rows { size, types, row_of, levels, segments, free_rows, planes: &[] },
            planes,
            plane,
            predictor,
            listener,
        }
    }

    /// Reads all records of `deltas`, and stores those of the `wanted` members.
    #[inline(always)]
    pub(in crate::replicate) fn deltas<L: Lanes>(
        &mut self,
        deltas: &Deltas,
        wanted: u32,
        (workspace, scratch): (&mut Workspace, &mut Scratch<'_, L>),
        reader: &mut BitReader<'_>,
    ) -> Result<(), BitError> {
        let Workspace { records, spare, codes } = workspace;
        for record in ones(deltas.types::<L>()) {
            let Some(kind) = invariant!(self.rows.types.get(record)) else { continue };
            let members = deltas.having::<L>(record);
            records.pick::<L>(deltas, members, kind, self.rows.rows_of(record));
            for chunk in chunks(kind.segments(self.rows.segments), records.count) {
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
                        (self.plane, self.rows.size.stride, self.predictor),
                    ),
                    wanted: chunk.blocks_of(L::extract_bits(wanted, members)),
                    record: record as u8,
                    subject: &subject,
                };
                let flags = self.flags(&blocks, &mut codes.turns, reader)?;
                self.codes(&blocks, flags, (codes, scratch), reader)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn flags(
        &mut self,
        blocks: &Blocks<'_>,
        turns: &mut Column,
        reader: &mut BitReader<'_>,
    ) -> Result<Flags, BitError> {
        let (block, part, mut flags) =
            (blocks.block, Part::Flags { record: blocks.record }, Flags::default());
        let (flagged, turn_bits) = (read_subset(blocks.items.count, reader)?, block.turn_bits);
        if let Some(listener) = &mut self.listener {
            listener.span(None, part, reader.position());
        }
        for item in ones(flagged) {
            // Whether it has turned is anyone's guess, so nothing branches on that.
            let code = reader.peek() as u32;
            let (is_raw, is_turned) = (code & RAW_FLAG == RAW_FLAG, code & TURNED_FLAG);
            reader.skip(if is_raw { 2 } else { 1 + (2 + turn_bits) * is_turned } as usize)?;
            if let Some(listener) = &mut self.listener {
                listener.span(Some((blocks.subject)(item).member), part, reader.position());
            }
            if is_raw {
                flags.raw |= 1 << item;
                self.raw(blocks, item, reader)?;
            } else if let Some(turn) = turns.get_mut(item) {
                flags.turned |= is_turned << item;
                flags.woken |= ((code >> 2 | !code) & 1) << item;
                *turn = code >> 3;
            }
        }
        Ok(flags)
    }

    #[inline(never)]
    fn raw(
        &mut self,
        blocks: &Blocks<'_>,
        item: usize,
        reader: &mut BitReader<'_>,
    ) -> Result<(), BitError> {
        if let Some(listener) = &mut self.listener {
            listener.raw((blocks.subject)(item), blocks.block);
        }
        if blocks.wanted >> item & 1 == 0 {
            return reader.skip(blocks.block.bits as usize);
        }
        read_block(
            blocks.block,
            invariant!(self.planes.get_mut(target_of(&blocks.items, item)..)).unwrap_or(&mut []),
            reader,
        )
    }

    #[inline(always)]
    fn codes<L: Lanes>(
        &mut self,
        blocks: &Blocks<'_>,
        flags: Flags,
        (codes, scratch): (&mut Codes, &mut Scratch<'_, L>),
        reader: &mut BitReader<'_>,
    ) -> Result<(), BitError> {
        let (start, mut item) = (reader.position(), 0);
        let mut observe = self.listener.as_deref_mut().map(|listener| {
            move |orders: CodeOrders| {
                listener.codes((blocks.subject)(item), orders);
                item += 1;
            }
        });
        let decode = Decode {
            block: blocks.block,
            ring: self.planes,
            items: blocks.items,
            flags,
            codes,
            wanted: blocks.wanted,
            position: start,
            bytes: reader.bytes(),
            listener: observe.as_mut().map(|observe| observe as _),
        };
        let end = decode.run(scratch).ok();
        end.and_then(|end| reader.skip(end.wrapping_sub(start)).ok())
            .ok_or(reader.error(BitErrorKind::OutOfRange))
    }
}
