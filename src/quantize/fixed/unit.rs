//! Lengths and square roots to about 23 bits, with no division and no product wider than 32 bits.
//! A Cortex-M0 has neither.

use posewire_simd::invariant;

/// The bits of fraction in Q30.
pub(super) const Q30: u32 = 30;
/// Likewise of an estimate, whose square is then in Q30.
const Q15: u32 = Q30 / 2;
/// One, in Q30.
pub(super) const ONE: u32 = 1 << Q30;
/// A quarter, in Q32.
const QUARTER: u32 = 1 << (u32::BITS - 2);
/// The width of the factors whose product fits a word.
const HALF_WORD: u32 = u16::BITS;

/// A fraction's top bits choose its first estimate.
const INDEX_BITS: u32 = 7;
/// The index of a quarter, which is the least fraction.
const FIRST_INDEX: usize = 1 << (INDEX_BITS - 2);

/// 1 / √x in Q15, for the middle of each interval.
#[expect(clippy::indexing_slicing, reason = "evaluated while compiling")]
static ESTIMATES: [u16; (1 << INDEX_BITS) - FIRST_INDEX] = {
    let (mut estimates, mut at) = ([0; _], 0);
    while at < estimates.len() {
        let middle = 2 * (FIRST_INDEX + at) as u64 + 1;
        estimates[at] = ((1 << (Q30 + INDEX_BITS + 1)) / middle).isqrt() as u16;
        at += 1;
    }
    estimates
};

/// The top half of `a × b`, less at most 2.
#[inline(always)]
pub(super) const fn high_product(a: u32, b: u32) -> u32 {
    let (a_high, a_low) = (a >> HALF_WORD, a as u16 as u32);
    let (b_high, b_low) = (b >> HALF_WORD, b as u16 as u32);
    a_high * b_high + ((a_high * b_low) >> HALF_WORD) + ((a_low * b_high) >> HALF_WORD)
}

/// 1 / √`x` in Q30, for a Q32 fraction of at least a quarter.
///
/// The estimate is good to 7 bits, and each of Newton's steps, `y × (3 − x y²) / 2`, nearly
/// doubles that. The first can work in 16 bits.
#[inline(always)]
fn inverse_root(x: u32) -> u32 {
    let index = ((x >> (u32::BITS - INDEX_BITS)) as usize).wrapping_sub(FIRST_INDEX);
    let y_q15 = invariant!(ESTIMATES.get(index)).map_or(0, |&estimate| u32::from(estimate));
    let product_q30 = (x >> HALF_WORD) * ((y_q15 * y_q15) >> HALF_WORD);
    let y_q15 = (y_q15 * ((3 * ONE - product_q30) >> HALF_WORD)) >> Q15;
    let product_q30 = high_product(x, y_q15 * y_q15);
    high_product(y_q15 << HALF_WORD, 3 * ONE - product_q30)
}

/// The square root, in Q30 as `value` is.
pub(super) fn root(value: u32) -> u32 {
    if value == 0 || value == ONE {
        return value;
    }
    let doublings = value.leading_zeros() / 2;
    let fraction = value << (2 * doublings);
    (high_product(fraction, inverse_root(fraction)) << 1) >> doublings
}

/// Out of line, or the compiler makes the call whether or not it is needed.
#[inline(never)]
fn leading_zeros(value: u32) -> u32 {
    value.leading_zeros()
}

/// Four magnitudes, scaled so that the largest lies between a quarter and a half in Q32.
pub(super) struct Measured {
    pub(super) magnitudes: [u32; 4],
    /// Half of one over their length, in Q30.
    pub(super) half_inverse_length: u32,
}

impl Measured {
    /// `None` if all are zero.
    #[inline(always)]
    pub(super) fn new([a, b, c, d]: [u32; 4]) -> Option<Self> {
        let room = match a | b | c | d {
            0 => return None,
            // A unit quaternion in Q30 is spared the call that a Cortex-M0 makes to count zeros.
            any if any >> (Q30 - 1) == 1 => (ONE / 2).leading_zeros(),
            any if any >> Q30 == 1 => ONE.leading_zeros(),
            any => leading_zeros(any),
        };
        let [a, b, c, d] = [(a << room) >> 1, (b << room) >> 1, (c << room) >> 1, (d << room) >> 1];
        let sum = high_product(a, a) + high_product(b, b) + high_product(c, c) + high_product(d, d);
        let (fraction, halvings) = if sum < QUARTER { (sum << 2, 0) } else { (sum, 1) };
        Some(Self {
            magnitudes: [a, b, c, d],
            half_inverse_length: inverse_root(fraction) >> halvings,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_root_is_good_to_two_parts_in_ten_million() {
        for x in (QUARTER..u32::MAX).step_by(9973).chain([u32::MAX]) {
            let exact = f64::from(ONE) / libm::sqrt(f64::from(x) / 4_294_967_296.0);
            let ratio = f64::from(inverse_root(x)) / exact;
            assert!((ratio - 1.0).abs() < 2e-7, "{x}: {ratio}");
        }
    }
}
