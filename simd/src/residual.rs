//! Predicting a record's levels from its earlier ones, and coding what the prediction misses.
//!
//! A record is taken in blocks of eight lanes. All of it is wrapping integer arithmetic, so both
//! ends of a link agree whatever they run on. `docs/packet.md` states the formulas.

use bytemuck::{Pod, Zeroable};

use crate::lanes::Lanes;

/// The lanes of a block.
pub const BLOCK: usize = 8;

/// One word for each lane of a block.
pub type Block = [u32; BLOCK];

/// How the lanes of one block behave. Weights are in sixteenths.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct Model {
    /// 32 less the lane's width.
    pub unused_bits: [u8; BLOCK],
    /// The weight of the slope through the two newest baselines in the prediction.
    pub near: [u8; BLOCK],
    /// The weight of the slope through the newest and oldest baselines in the prediction.
    pub far: [u8; BLOCK],
    /// The weight of the far slope in the expected miss.
    pub speed: [u8; BLOCK],
    /// The weight of the difference between the slopes in the expected miss.
    pub swerve: [u8; BLOCK],
    /// A bit for each lane that belongs to the record; its last block may be short.
    pub present: u8,
    /// A bit for each lane that holds a rotation's dropped index.
    pub dropped: u8,
    /// Zero.
    pub padding: [u8; 2],
}

/// What is expected of a block.
#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    /// The predicted levels, which may overflow their widths.
    pub levels: Block,
    /// The order of each lane's exponential Golomb code.
    pub orders: Block,
    /// A bit for each lane that is the same in all baselines.
    pub still: u32,
}

/// Extends the line through `baselines`, newest first. `stretch` is the time since the newest
/// over the time that each slope spans, in sixteenths.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn forecast<L: Lanes>(model: &Model, baselines: [&Block; 3], stretch: [u32; 2]) -> Forecast {
    let mut forecast = Forecast { levels: [0; BLOCK], orders: [0; BLOCK], still: 0 };
    let zero = L::splat_u32(0);
    for lane in starts::<L>() {
        let newest = load::<L>(baselines[0], lane);
        let near = newest - load::<L>(baselines[1], lane);
        let far = newest - load::<L>(baselines[2], lane);
        forecast.still |= L::bitmask(L::eq_u32(near | far, zero)) << lane;

        let near = L::mul_u32(near, L::splat_u32(stretch[0]));
        let far = L::mul_u32(far, L::splat_u32(stretch[1]));
        let step = weigh::<L>(near, &model.near, lane) + weigh::<L>(far, &model.far, lane);
        store::<L>(newest + L::sar(step + L::splat_u32(128), 8), &mut forecast.levels, lane);

        let miss = weigh::<L>(L::abs_i32(far), &model.speed, lane)
            + weigh::<L>(L::abs_i32(near - far), &model.swerve, lane);
        let miss = L::shr(miss + L::splat_u32(384), 8) | L::splat_u32(1);
        store::<L>(L::ilog2(miss), &mut forecast.orders, lane);
    }
    forecast
}

/// How far `levels` lie from the forecast, modulo each lane's width and zigzagged; and a bit for
/// each lane where that is not zero.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn residuals<L: Lanes>(model: &Model, forecast: &Forecast, levels: &Block) -> (Block, u32) {
    let (mut residuals, mut hit) = ([0; BLOCK], 0);
    for lane in starts::<L>() {
        let unused = shift::<L>(widen::<L>(&model.unused_bits, lane));
        let miss = L::shl_each(load::<L>(levels, lane) - load::<L>(&forecast.levels, lane), unused);
        let zigzag = L::shr_each((miss + miss) ^ L::sar(miss, 31), unused);
        hit |= L::bitmask(L::eq_u32(miss, L::splat_u32(0))) << lane;
        store::<L>(zigzag, &mut residuals, lane);
    }
    (residuals, !hit & u32::from(model.present))
}

/// The inverse of [`residuals`]. Each lane's is in one of the two `zigzags`, and zero in the other.
#[inline(always)]
pub fn restore<L: Lanes>(
    model: &Model,
    forecast: &Forecast,
    zigzags: [&Block; 2],
    levels: &mut Block,
) {
    for lane in starts::<L>() {
        let unused = shift::<L>(widen::<L>(&model.unused_bits, lane));
        let zigzag = load::<L>(zigzags[0], lane) | load::<L>(zigzags[1], lane);
        let miss = L::shr(zigzag, 1) ^ L::sar(L::shl(zigzag, 31), 31);
        let level = load::<L>(&forecast.levels, lane) + miss;
        store::<L>(L::shr_each(L::shl_each(level, unused), unused), levels, lane);
    }
}

/// Whether two blocks differ in any lane of the record.
#[inline(always)]
pub fn differs<L: Lanes>(model: &Model, a: &Block, b: &Block) -> bool {
    let mut same = 0;
    for lane in starts::<L>() {
        same |= L::bitmask(L::eq_u32(load::<L>(a, lane), load::<L>(b, lane))) << lane;
    }
    !same & u32::from(model.present) != 0
}

/// The most bits of codes that are written or read in one go.
pub const JOINED_BITS: u32 = 56;

/// The exponential Golomb codes of the lanes in `coded`, one after another, and their length.
/// The bits mean nothing if that is over 64. `None` if any one is unusually long.
#[inline(always)]
pub fn join<L: Lanes>(zigzags: &Block, orders: &Block, coded: u32) -> Option<(u64, u32)> {
    let (mut codes, mut lengths) = ([0; BLOCK], [0; BLOCK]);
    let one = L::splat_u32(1);
    for lane in starts::<L>() {
        let coded = L::mask_to_u32(chosen::<L>(coded, lane));
        let order = shift::<L>(load::<L>(orders, lane)) & coded;
        let (zigzag, offset) = (load::<L>(zigzags, lane) & coded, L::shl_each(one, order));
        // Under 2¹⁵, a code has at most 31 bits.
        if L::any(L::lt_i32(L::splat_u32(0), L::shr(zigzag | offset, 15))) {
            return None;
        }
        let biased = zigzag + offset;
        let digits = shift::<L>(L::ilog2(biased));
        let zeros = shift::<L>(digits - order);
        let mantissa = biased ^ L::shl_each(one, digits);
        store::<L>(L::shl_each(mantissa + mantissa + one, zeros) & coded, &mut codes, lane);
        store::<L>((zeros + digits + one) & coded, &mut lengths, lane);
    }
    Some(L::concatenate(&codes, &lengths))
}

/// The inverse of [`join`], with zero for the other lanes. `None` if any code is
/// unusually long, or all are over [`JOINED_BITS`].
#[inline(always)]
pub fn split<L: Lanes>(mut bits: u64, orders: &Block, coded: u32) -> Option<(Block, u32)> {
    // Where a code starts depends on those before it, so finding the starts is serial. It is
    // kept to that, and the codes are taken apart across lanes.
    let (mut shortest, mut masks) = ([0; BLOCK], [0; BLOCK]);
    let one = L::splat_u32(1);
    for lane in starts::<L>() {
        store::<L>(load::<L>(orders, lane) + one, &mut shortest, lane);
        store::<L>(L::mask_to_u32(chosen::<L>(coded, lane)), &mut masks, lane);
    }
    let (mut codes, mut total) = ([0; BLOCK], 0);
    for ((code, shortest), mask) in codes.iter_mut().zip(shortest).zip(masks) {
        let length = (2 * bits.trailing_zeros() + shortest) & mask;
        *code = bits as u32;
        bits = bits.wrapping_shr(length);
        total += length;
    }

    let mut zigzags = [0; BLOCK];
    for lane in starts::<L>() {
        let (coded, order) = (load::<L>(&masks, lane), shift::<L>(load::<L>(orders, lane)));
        let code = load::<L>(&codes, lane) | L::splat_u32(1 << 16);
        let zeros = L::ilog2(code & (L::splat_u32(0) - code));
        let digits = (zeros + order) & coded;
        if L::any(L::lt_i32(L::splat_u32(15), digits)) {
            return None;
        }
        let top = L::shl_each(one, shift::<L>(digits));
        let biased =
            (L::shr_each(load::<L>(&codes, lane), shift::<L>(zeros + one)) & (top - one)) | top;
        store::<L>((biased - L::shl_each(one, order)) & coded, &mut zigzags, lane);
    }
    (total <= JOINED_BITS).then_some((zigzags, total))
}

/// The first lane of each vector in a block.
#[inline(always)]
fn starts<L: Lanes>() -> impl Iterator<Item = usize> {
    (0..const { BLOCK / L::WIDTH }).map(|vector| vector * L::WIDTH)
}

#[inline(always)]
fn load<L: Lanes>(block: &Block, lane: usize) -> L::U32 {
    L::load(block.get(lane..).unwrap_or_default())
}

#[inline(always)]
fn store<L: Lanes>(value: L::U32, block: &mut Block, lane: usize) {
    L::store(value, block.get_mut(lane..).unwrap_or_default());
}

#[inline(always)]
fn widen<L: Lanes>(bytes: &[u8; BLOCK], lane: usize) -> L::U32 {
    L::gather(
        #[inline(always)]
        |offset| bytes.get(lane + offset).copied().unwrap_or(0).into(),
    )
}

#[inline(always)]
fn weigh<L: Lanes>(value: L::U32, weights: &[u8; BLOCK], lane: usize) -> L::U32 {
    L::mul_u32(value, widen::<L>(weights, lane))
}

/// An amount to shift by. Showing that it is under 32 spares the compiler a check at each use.
#[inline(always)]
fn shift<L: Lanes>(amount: L::U32) -> L::U32 {
    amount & L::splat_u32(31)
}

/// The lanes whose bit is set.
#[inline(always)]
fn chosen<L: Lanes>(bits: u32, lane: usize) -> L::Mask {
    let own_bit = load::<L>(&[1, 2, 4, 8, 16, 32, 64, 128], lane);
    L::eq_u32(L::splat_u32(bits) & own_bit, own_bit)
}
