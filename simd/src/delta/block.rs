//! How the lanes of a block lie in a row, and how each is expected to move.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Array, Lanes};

/// In sixteenths, the shares of the slopes through the baselines.
#[derive(Clone, Copy, Debug)]
pub struct Weights {
    /// Of the slope through the two newest baselines, in the prediction.
    pub near: i32,
    /// Of the slope through the newest and the oldest, in the prediction.
    pub far: i32,
    /// Of the far slope, in the expected miss.
    pub speed: i32,
    /// Of the difference between the slopes, in the expected miss.
    pub swerve: i32,
    /// The least expected miss, in 256ths of a level: from one level to under two.
    pub bias: i32,
}

/// The weights of each way that a lane can move.
pub type Predictor = [Weights; 8];

/// One level of a block. Its fields are whole words, which a vector loads in one instruction.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lane {
    /// The word of the block that holds it.
    pub word: u32,
    /// Its lowest bit there.
    pub shift: u32,
    /// Its largest level: as many ones as it is wide.
    pub top: u32,
    /// Its bits of its word.
    pub mask: u32,
    /// 32 less its width.
    pub unused: u32,
    /// Its row of a [`Predictor`].
    pub motion: u32,
}

/// Some neighbouring fields of a record.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    /// The first `lane_count` are in use.
    pub lanes: [Lane; Block::LANES],
    /// At least 1.
    pub lane_count: u32,
    /// The words that the lanes fill.
    pub word_count: u32,
    /// The bits in use of each.
    pub word_bits: [u8; Block::WORDS],
    /// The widths of all lanes together.
    pub bits: u32,
    /// A bit for each lane that is a rotation's dropped index. The next three are its components.
    pub rotations: u32,
    /// The widths of those lanes together.
    pub turn_bits: u32,
    /// A bit for each lane that counts teleports.
    pub teleports: u32,
}

impl Block {
    /// The most lanes.
    pub const LANES: usize = 8;
    /// The most words.
    pub const WORDS: usize = 4;

    /// The lanes that are in use.
    #[inline(always)]
    pub fn lanes(&self) -> &[Lane] {
        self.lanes.get(..self.lane_count as usize).unwrap_or(&self.lanes)
    }

    /// A bit for each lane that can have a code: all but the dropped indices.
    #[inline(always)]
    pub const fn codable(&self) -> u32 {
        !u32::MAX.wrapping_shl(self.lane_count) & !self.rotations
    }

    #[inline(always)]
    pub(super) fn lane(&self, index: usize) -> &Lane {
        wrapped(&self.lanes, index)
    }
}

impl Lane {
    /// Its level in one row, whose block starts at the front of `words`.
    #[inline]
    pub fn level(&self, words: &[u32]) -> Option<u32> {
        Some(words.get(self.word as usize)?.wrapping_shr(self.shift) & self.top)
    }

    /// Its levels, from the words that hold them.
    #[inline(always)]
    pub(super) fn extract<L: Lanes>(&self, words: L::U32) -> L::U32 {
        L::shr(words, self.shift) & L::splat_u32(self.top)
    }
}

/// `array[index]`, with no check: the lengths here are powers of two.
#[inline(always)]
pub(super) fn wrapped<A: Array>(array: &A, index: usize) -> &A::Item {
    array.wrapped(index)
}

#[inline(always)]
pub(super) fn wrapped_mut<A: Array>(array: &mut A, index: usize) -> &mut A::Item {
    array.wrapped_mut(index)
}
