//! What both ends work out alike: each lane's prediction and the order of its code.

use super::block::{Block, Lane, Words};
use crate::lanes::Lanes;

/// The most rows that a kernel takes, so that a set of them is one word.
pub const CHUNK: usize = 32;

/// A word for each row of a chunk.
pub type Column = [u32; CHUNK];

/// The most bits of a block's prefixes, and of the suffixes of either half of its lanes.
pub(super) const PART_BITS: u32 = 31;
/// The most bits of all its suffixes, which one unaligned load of 64 bits always holds.
pub(super) const SUFFIX_BITS: u32 = 56;
/// Residuals are under 2²⁰ and orders at most 20, so a float holds their sum exactly.
pub(super) const RESIDUAL_BITS: u32 = 20;

/// The rows of a chunk, and their baselines.
#[derive(Clone, Copy, Debug)]
pub struct Items<'a> {
    /// How many there are.
    pub count: usize,
    /// Where each row starts within a plane.
    pub rows: &'a Column,
    /// The planes of its three baselines, a byte each, with the newest in the lowest.
    pub planes: &'a Column,
    /// For the near and the far slope, 16 bits each: the time since the newest baseline over the
    /// time that the slope spans, in sixteenths.
    pub stretches: &'a Column,
    /// Where the block starts within a row.
    pub block_start: u32,
    /// The words from one plane to the next.
    pub stride: u32,
    /// The plane of the new values.
    pub target: u32,
}

/// The rows of a chunk that are not coded in the plain way, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// A lane that was the same in all baselines has moved, so all lanes have a code.
    pub woken: u32,
    /// A rotation drops another component than in the newest baseline.
    pub turned: u32,
    /// The levels go as they are, and there are no codes.
    pub raw: u32,
}

/// The baselines of a vector of rows.
pub(super) struct Baselines<L: Lanes> {
    pub words: [Words<L>; 3],
    /// Where the new values are.
    pub target: L::U32,
    stretches: [L::U32; 2],
}

/// What is expected of one lane.
#[derive(Clone, Copy)]
pub(super) struct Forecast<L: Lanes> {
    /// It may overflow the lane's width.
    pub level: L::U32,
    pub order: L::U32,
    /// All ones where the lane is the same in all baselines. The order is then 0.
    pub still: L::U32,
}

impl<L: Lanes> Baselines<L> {
    #[inline(always)]
    pub(super) fn load(ring: &[u32], items: &Items<'_>, first: usize) -> Self {
        let start = vector::<L>(items.rows, first) + L::splat_u32(items.block_start);
        let (planes, stride) = (vector::<L>(items.planes, first), L::splat_u32(items.stride));
        let mut words = [[start; Block::WORDS]; 3];
        for (words, shift) in words.iter_mut().zip([0, 8, 16]) {
            let plane = L::shr(planes, shift) & L::splat_u32(0xFF);
            *words = L::load_quads(ring, start + L::mul_u32(plane, stride));
        }
        let stretches = vector::<L>(items.stretches, first);
        Self {
            words,
            target: start + L::splat_u32(items.target.wrapping_mul(items.stride)),
            stretches: [stretches & L::splat_u32(0xFFFF), L::shr(stretches, 16)],
        }
    }

    /// The bits that are not the same in all baselines.
    #[inline(always)]
    pub(super) fn motion(&self) -> Words<L> {
        let [newest, middle, oldest] = &self.words;
        either::<L>(differences::<L>(newest, middle), differences::<L>(newest, oldest))
    }

    /// One lane's levels, newest first.
    #[inline(always)]
    pub(super) fn levels(&self, lane: &Lane) -> [L::U32; 3] {
        let [newest, middle, oldest] = &self.words;
        [lane.extract::<L>(newest), lane.extract::<L>(middle), lane.extract::<L>(oldest)]
    }

    /// The levels of the three components of the rotation whose dropped index is lane `index`, as
    /// they are when each baseline drops the component `wanted`.
    #[inline(always)]
    pub(super) fn components(
        &self,
        block: &Block,
        index: usize,
        wanted: L::U32,
    ) -> [[L::U32; 3]; 3] {
        let mut by_baseline = [[wanted; 3]; 3];
        for (components, words) in by_baseline.iter_mut().zip(&self.words) {
            *components = [
                block.lane(index + 1).extract::<L>(words),
                block.lane(index + 2).extract::<L>(words),
                block.lane(index + 3).extract::<L>(words),
            ];
            let dropped = block.lane(index).extract::<L>(words);
            if L::any(!L::eq_u32(dropped, wanted)) {
                *components =
                    rebase::<L>(*components, dropped, wanted, block.lane(index + 1).top / 2);
            }
        }
        let [[a0, b0, c0], [a1, b1, c1], [a2, b2, c2]] = by_baseline;
        [[a0, a1, a2], [b0, b1, b2], [c0, c1, c2]]
    }

    /// Extends the line through a lane's `levels`.
    #[inline(always)]
    pub(super) fn forecast(
        &self,
        lane: &Lane,
        [newest, middle, oldest]: [L::U32; 3],
    ) -> Forecast<L> {
        let (near, far) = (newest - middle, newest - oldest);
        let still = L::mask_to_u32(L::eq_u32(near | far, L::splat_u32(0)));
        let (near, far) = (L::mul_u32(near, self.stretches[0]), L::mul_u32(far, self.stretches[1]));
        let weights = &lane.weights;
        let step = L::mul_u32(near, L::splat_u32(weights.near))
            + L::mul_u32(far, L::splat_u32(weights.far));
        let miss = L::mul_u32(L::abs_i32(far), L::splat_u32(weights.speed))
            + L::mul_u32(L::abs_i32(near - far), L::splat_u32(weights.swerve));
        // The bias of one and a half steps also keeps the logarithm's argument above zero.
        let miss = L::min_u32(miss, L::splat_u32(256 << RESIDUAL_BITS)) + L::splat_u32(384);
        Forecast {
            level: newest + L::sar(step + L::splat_u32(128), 8),
            order: L::ilog2(L::shr(miss, 8)),
            still,
        }
    }
}

/// Restates a rotation so that it drops the component `wanted`. Without this, a turn that makes
/// another component the largest would look like a jump in all three lanes. The results may lie
/// outside the lanes' range, which does a baseline no harm.
#[inline(always)]
fn rebase<L: Lanes>(
    [a, b, c]: [L::U32; 3],
    dropped: L::U32,
    wanted: L::U32,
    centre: u32,
) -> [L::U32; 3] {
    // The levels reach 1/√2 at `centre`, so a unit quaternion's squares sum to twice its square.
    let whole = L::splat_u32(centre.wrapping_mul(centre).wrapping_mul(2));
    let centre = L::splat_u32(centre);
    let (a, b, c) = (a - centre, b - centre, c - centre);
    let squares = L::mul_u32(a, a) + L::mul_u32(b, b) + L::mul_u32(c, c);
    let largest = L::isqrt(whole - L::min_u32(squares, whole));

    let [under_1, under_2, under_3] = under::<L>(dropped);
    let x = L::select_u32(under_1, largest, a);
    let y = L::select_u32(under_1, a, L::select_u32(under_2, largest, b));
    let z = L::select_u32(under_2, b, L::select_u32(under_3, largest, c));
    let w = L::select_u32(under_3, c, largest);

    let [under_1, under_2, under_3] = under::<L>(wanted);
    let leaving =
        L::select_u32(under_2, L::select_u32(under_1, x, y), L::select_u32(under_3, z, w));
    let sign = L::sar(leaving, 31);
    [
        (L::select_u32(under_1, y, x) ^ sign) - sign + centre,
        (L::select_u32(under_2, z, y) ^ sign) - sign + centre,
        (L::select_u32(under_3, w, z) ^ sign) - sign + centre,
    ]
}

/// Where a dropped index is under 1, 2 and 3.
#[inline(always)]
fn under<L: Lanes>(index: L::U32) -> [L::Mask; 3] {
    [
        L::lt_i32(index, L::splat_u32(1)),
        L::lt_i32(index, L::splat_u32(2)),
        L::lt_i32(index, L::splat_u32(3)),
    ]
}

/// Whether any row has a bit of `lane` set in `words`.
#[inline(always)]
pub(super) fn any_in<L: Lanes>(lane: &Lane, words: &Words<L>) -> bool {
    is_nonzero::<L>(lane.extract::<L>(words)) != 0
}

/// The same for the four lanes of a rotation.
#[inline(always)]
pub(super) fn any_in_rotation<L: Lanes>(block: &Block, index: usize, words: &Words<L>) -> bool {
    // Where anything moves, the first component mostly does.
    any_in::<L>(block.lane(index + 1), words)
        || is_nonzero::<L>(
            block.lane(index).extract::<L>(words)
                | block.lane(index + 2).extract::<L>(words)
                | block.lane(index + 3).extract::<L>(words),
        ) != 0
}

/// A bit for each lane of a vector that is not zero.
#[inline(always)]
pub(super) fn is_nonzero<L: Lanes>(value: L::U32) -> u32 {
    L::bitmask(L::eq_u32(value, L::splat_u32(0))) ^ ((1 << L::WIDTH) - 1)
}

#[inline(always)]
pub(super) fn differences<L: Lanes>(a: &Words<L>, b: &Words<L>) -> Words<L> {
    [a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]]
}

#[inline(always)]
pub(super) fn either<L: Lanes>(a: Words<L>, b: Words<L>) -> Words<L> {
    [a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]]
}

/// The first row of each vector of a chunk of `count`.
#[inline(always)]
pub(super) fn vectors<L: Lanes>(count: usize) -> impl Iterator<Item = usize> {
    (0..count.min(CHUNK).div_ceil(L::WIDTH)).map(
        #[inline(always)]
        |vector| vector * L::WIDTH,
    )
}

/// A bit for each of the first `count` rows.
#[inline(always)]
pub(super) const fn all_of(count: usize) -> u32 {
    !u32::MAX.unbounded_shl(count as u32)
}

#[inline(always)]
pub(super) fn vector<L: Lanes>(column: &Column, first: usize) -> L::U32 {
    L::load(column.get(first..).unwrap_or(&[]))
}

#[inline(always)]
pub(super) fn put_vector<L: Lanes>(column: &mut Column, first: usize, value: L::U32) {
    L::store(value, column.get_mut(first..).unwrap_or(&mut []));
}

/// Takes the lowest of the `lanes`.
#[inline(always)]
pub(super) const fn next_lane(lanes: &mut u32) -> Option<usize> {
    if *lanes == 0 {
        return None;
    }
    let lowest = lanes.trailing_zeros() as usize;
    *lanes &= *lanes - 1;
    Some(lowest)
}

/// The lanes of each half of a block. A half's suffixes are gathered in one word.
pub(super) const HALVES: [u32; 2] = [0x0F, 0xF0];

/// `value >> (32 - by)`, for `by` from 0 to 31: what `value << by` pushes out.
#[inline(always)]
pub(super) fn pushed_out<L: Lanes>(value: L::U32, by: L::U32) -> L::U32 {
    L::shr_each(L::shr(value, 1), by ^ L::splat_u32(31))
}
