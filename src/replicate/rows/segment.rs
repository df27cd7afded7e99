//! Cutting a record into blocks. This is part of the packet format.

use bytemuck::{Pod, Zeroable};
use posewire_simd::delta::{Block, CHUNK, Lane};

use super::weights::MotionKind;
use crate::constant::nth;
use crate::record::{Field, FieldKind, Layout};

/// A record with more rotations than this is taken for a skeleton.
const MOST_RIGID_ROTATIONS: usize = 2;
/// This many equal blocks in a row fill enough of a vector to be coded entity by entity.
const FEWEST_REPEATS: usize = 4;

/// A block of a record, or a series of equal ones such as a pose's joints.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::replicate) struct Segment {
    pub block: Block,
    /// How many blocks there are: at most a chunk's.
    pub repeats: u32,
    /// Where the first starts in a packed row.
    pub first_word: u32,
    /// The index of its first lane in the record.
    pub first_lane: u32,
}

/// What a record type's rows take.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct RowSize {
    /// The words of a packed row.
    pub words: usize,
    pub segments: usize,
    pub blocks: usize,
}

/// The bits of a lane's width in its byte of a [`Cut`].
const WIDTH_BITS: u32 = 5;

/// The fields that make one block.
#[derive(Clone, Copy)]
struct Cut {
    /// A byte for each lane, from the lowest: its motion above its width less one.
    lanes: u64,
    lane_count: usize,
    words: usize,
    /// The bits of the last word that are taken.
    filled: u32,
    /// The index of the field after its last.
    end: usize,
}

/// Goes through a layout's segments.
struct Cutter<'a> {
    fields: &'a [Field<'a>],
    is_skeleton: bool,
    next: usize,
}

impl RowSize {
    pub(in crate::replicate) const fn of(layout: Layout<'_>) -> Self {
        let (mut cutter, mut size) =
            (Cutter::new(layout), Self { words: 0, segments: 0, blocks: 0 });
        while let Some((cut, repeats)) = cutter.next_segment() {
            size.words += cut.words * repeats;
            size.segments += 1;
            size.blocks += repeats;
        }
        size
    }
}

impl Segment {
    /// Fills the front of `segments`, which are all zeros, with those of `layout`.
    pub(super) fn describe(layout: Layout<'_>, segments: &mut [Self]) {
        let (mut cutter, mut first_word, mut first_lane) = (Cutter::new(layout), 0, 0);
        for segment in segments {
            let Some((cut, repeats)) = cutter.next_segment() else { break };
            cut.describe(&mut segment.block);
            if let Some(Field { name: "teleports", kind: FieldKind::Bits(_), .. }) =
                cutter.fields.get(cut.end.wrapping_sub(1))
            {
                segment.block.teleports =
                    1u32.wrapping_shl(segment.block.lane_count.wrapping_sub(1));
            }
            (segment.repeats, segment.first_word, segment.first_lane) =
                (repeats as u32, first_word, first_lane);
            first_word += (cut.words * repeats) as u32;
            first_lane += (cut.lane_count * repeats) as u32;
        }
    }

    /// Each block of a record, with where it starts in a packed row and its first lane.
    pub(in crate::replicate) fn blocks(
        segments: &[Self],
    ) -> impl Iterator<Item = (&Block, usize, usize)> {
        segments.iter().flat_map(|Self { block, repeats, first_word, first_lane }| {
            (0..*repeats).map(move |repeat| {
                let (word, lane) = (
                    first_word + repeat * block.word_count,
                    first_lane + repeat * block.lane_count,
                );
                (block, word as usize, lane as usize)
            })
        })
    }
}

impl<'a> Cutter<'a> {
    const fn new(layout: Layout<'a>) -> Self {
        let (fields, mut rotations, mut index) = (layout.fields(), 0, 0);
        while let Some(field) = nth(fields, index) {
            rotations += matches!(field.kind, FieldKind::Rotation(_)) as usize;
            index += 1;
        }
        Self { fields, is_skeleton: rotations > MOST_RIGID_ROTATIONS, next: 0 }
    }

    /// The next block, and how often it repeats.
    const fn next_segment(&mut self) -> Option<(Cut, usize)> {
        let cut = self.block_at(self.next);
        if cut.lane_count == 0 {
            return None;
        }
        let (mut end, mut repeats) = (cut.end, 1);
        while repeats < CHUNK {
            let other = self.block_at(end);
            if other.lanes != cut.lanes {
                break;
            }
            (end, repeats) = (other.end, repeats + 1);
        }
        (self.next, repeats) = if repeats < FEWEST_REPEATS { (cut.end, 1) } else { (end, repeats) };
        Some((cut, repeats))
    }

    /// As many whole fields as fit a block. A skeleton's joints keep to blocks of their own, which
    /// are then alike.
    const fn block_at(&self, start: usize) -> Cut {
        let mut cut = Cut { lanes: 0, lane_count: 0, words: 1, filled: 0, end: start };
        let mut holds_joints = false;
        while let Some(field) = nth(self.fields, cut.end) {
            let is_joint = self.is_skeleton && matches!(field.kind, FieldKind::Rotation(_));
            let is_position = cut.end == 0 && matches!(field.kind, FieldKind::Vector(_));
            let (mut longer, lanes, mut index) = (cut, field.kind.lanes(), 0);
            while let Some(lane) = nth(&lanes, index) {
                if let Some(lane) = lane {
                    longer.push(lane.width, MotionKind::of(lane.role, is_position, is_joint));
                }
                index += 1;
            }
            let fits = longer.lane_count <= Block::LANES && longer.words <= Block::WORDS;
            if !fits || cut.end != start && is_joint != holds_joints {
                break;
            }
            (cut, holds_joints) = (Cut { end: cut.end + 1, ..longer }, is_joint);
        }
        cut
    }
}

impl Cut {
    /// No lane lies across two words.
    const fn push(&mut self, width: u32, motion: MotionKind) {
        if self.filled + width > u32::BITS {
            (self.words, self.filled) = (self.words + 1, 0);
        }
        let byte = (motion as u32) << WIDTH_BITS | width.wrapping_sub(1);
        self.lanes |= (byte as u64).unbounded_shl(u8::BITS * self.lane_count as u32);
        (self.lane_count, self.filled) = (self.lane_count + 1, self.filled + width);
    }

    fn describe(&self, block: &mut Block) {
        let mut placed = Self { lanes: 0, lane_count: 0, words: 1, filled: 0, end: 0 };
        for (lane, byte) in
            block.lanes.iter_mut().zip(self.lanes.to_le_bytes()).take(self.lane_count)
        {
            let (motion, width) =
                (usize::from(byte >> WIDTH_BITS), u32::from(byte) % (1 << WIDTH_BITS) + 1);
            block.rotations |=
                u32::from(motion == MotionKind::Dropped as usize) << placed.lane_count;
            block.bits += width;
            block.turn_bits += if motion == MotionKind::Dropped as usize { width } else { 0 };
            placed.push(width, MotionKind::Switching);
            if let Some(bits) = block.word_bits.get_mut(placed.words - 1) {
                *bits = placed.filled as u8;
            }
            *lane = Lane {
                word: placed.words as u32 - 1,
                shift: placed.filled - width,
                top: u32::MAX >> (u32::BITS - width),
                mask: u32::MAX >> (u32::BITS - width) << (placed.filled - width),
                unused: u32::BITS - width,
                motion: motion as u32,
            };
        }
        (block.lane_count, block.word_count) = (self.lane_count as u32, self.words as u32);
    }
}
