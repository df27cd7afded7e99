//! Blending rotations along the short arc.

use crate::invariant;
use crate::lanes::{Kernel, Lanes, SIGN};
use crate::{Backend, Quat};

/// Turns each of `rotations` by its share in `weights`, from 0 to 1, of the short arc to its
/// target. It stops at the end of the shortest slice.
///
/// The inputs need not be normalised, and the results are. One that would not be finite is the
/// identity. Two rotations 90° apart are blended to within 0.002° of an even pace, and opposite
/// ones to within 0.7°.
pub fn slerp(backend: Backend, rotations: &mut [Quat], targets: &[Quat], weights: &[f32]) {
    let count = rotations.len().min(targets.len()).min(weights.len());
    let rotations = invariant!(rotations.get_mut(..count)).unwrap_or_default();
    backend.fitting(count).run(Slerp { rotations, targets, weights });
}

struct Slerp<'a> {
    rotations: &'a mut [Quat],
    targets: &'a [Quat],
    weights: &'a [f32],
}

impl Kernel for Slerp<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let inputs = self.targets.chunks(L::WIDTH).zip(self.weights.chunks(L::WIDTH));
        for (rotations, (targets, weights)) in self.rotations.chunks_mut(L::WIDTH).zip(inputs) {
            let weights = L::from_bits(L::gather(
                #[inline(always)]
                |lane| weights.get(lane).map_or(0, |weight| weight.to_bits()),
            ));
            L::store_rows(
                slerp_lanes::<L>(load::<L>(rotations), load::<L>(targets), weights),
                #[inline(always)]
                |lane, row| {
                    if let Some(rotation) = rotations.get_mut(lane) {
                        *rotation = row.into();
                    }
                },
            );
        }
    }
}

#[inline(always)]
fn load<L: Lanes>(rotations: &[Quat]) -> [L::F32; 4] {
    L::load_rows(
        #[inline(always)]
        |lane| (*rotations.get(lane).unwrap_or(&Quat::IDENTITY)).into(),
    )
}

/// [`slerp`] for a kernel that has the components in vectors.
#[inline(always)]
pub fn slerp_lanes<L: Lanes>(a: [L::F32; 4], b: [L::F32; 4], weight: L::F32) -> [L::F32; 4] {
    let one = L::splat(1.0);
    let (ab, bb) = (dot::<L>(a, b), dot::<L>(b, b));
    let per_lengths = inverse_sqrt::<L>(dot::<L>(a, a) * bb);
    let cosine_less_one = L::abs(ab) * per_lengths - one;

    // `a` is scaled to the length of `b`, and `b` negated if that makes the arc shorter.
    let of_a = arc_share::<L>(one - weight, cosine_less_one) * (bb * per_lengths);
    let of_b = L::to_bits(arc_share::<L>(weight, cosine_less_one));
    let of_b = L::from_bits(of_b ^ (L::to_bits(ab) & L::splat_u32(SIGN)));
    let sum @ [x, y, z, w] = [
        a[0] * of_a + b[0] * of_b,
        a[1] * of_a + b[1] * of_b,
        a[2] * of_a + b[2] * of_b,
        a[3] * of_a + b[3] * of_b,
    ];

    let squared = dot::<L>(sum, sum);
    let usable =
        L::le(L::splat(Quat::MIN_LENGTH_SQUARED), squared) & L::le(squared, L::splat(f32::MAX));
    let (factor, zero) = (inverse_sqrt::<L>(squared), L::splat(0.0));
    [
        L::select(usable, x * factor, zero),
        L::select(usable, y * factor, zero),
        L::select(usable, z * factor, zero),
        L::select(usable, w * factor, one),
    ]
}

/// sin(tθ) / sin θ, as the first terms of its series in cos θ − 1. What the rest would add is
/// mostly length, which normalising restores.
#[inline(always)]
fn arc_share<L: Lanes>(t: L::F32, cosine_less_one: L::F32) -> L::F32 {
    let one = L::splat(1.0);
    let mut sum = one;
    for k in [3.0, 2.0, 1.0] {
        let ratio = (t * t - L::splat(k * k)) * L::splat(1.0 / (k * (2.0 * k + 1.0)));
        sum = one + ratio * cosine_less_one * sum;
    }
    t * sum
}

#[inline(always)]
fn dot<L: Lanes>(a: [L::F32; 4], b: [L::F32; 4]) -> L::F32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

#[inline(always)]
fn inverse_sqrt<L: Lanes>(value: L::F32) -> L::F32 {
    // Only where there is no vector unit, so that backends on one processor still agree, and no
    // square root instruction, which is exact and shorter.
    #[cfg(all(
        feature = "micromath",
        not(any(wide_backend, avx2_backend, target_abi = "eabihf"))
    ))]
    return L::splat(estimate_inverse_sqrt(f32::from_bits(L::to_array(L::to_bits(value))[0])));
    #[cfg(not(all(
        feature = "micromath",
        not(any(wide_backend, avx2_backend, target_abi = "eabihf"))
    )))]
    return L::splat(1.0) / L::sqrt(value);
}

/// 1 / √`value` to within 5 parts in a million. `micromath`'s estimate is off by up to 3.5%, and
/// each of Newton's steps squares that. They are taken in integers: in emulated floats they cost
/// more than the exact square root and division.
#[cfg(feature = "micromath")]
#[cfg_attr(any(wide_backend, avx2_backend, target_abi = "eabihf"), allow(dead_code))]
fn estimate_inverse_sqrt(value: f32) -> f32 {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const BIAS: i32 = f32::MAX_EXP - 1;
    let exponent = |value: f32| (value.to_bits() >> FRACTION_BITS) as i32 - BIAS;
    let times_two_to = |value: f32, power: i32| {
        f32::from_bits(value.to_bits().wrapping_add_signed(power << FRACTION_BITS))
    };
    // For values from a quarter to four.
    let to_q30 = |value: f32| (value.to_bits() << 8 | 1 << 31) >> (1 - exponent(value));
    let product = |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 30) as u32;

    if !(f32::MIN_POSITIVE.to_bits()..=f32::MAX.to_bits()).contains(&value.to_bits()) {
        return 1.0 / crate::sqrt(value);
    }
    let fours = exponent(value) >> 1;
    let reduced = times_two_to(value, -2 * fours);
    let refine = |y: u32| product(y, (3 << 30) - product(to_q30(reduced), product(y, y))) / 2;
    let root = refine(refine(to_q30(micromath::F32(reduced).invsqrt().0)));
    times_two_to(root as f32, -30 - fours)
}

#[cfg(all(test, feature = "micromath"))]
mod tests {
    #[test]
    fn the_refined_estimate_keeps_its_stated_error() {
        // The error repeats at every power of four.
        for bits in (1f32.to_bits()..4f32.to_bits()).step_by(61) {
            for scale in [1e-12, 1.0, 1e12] {
                let value = f32::from_bits(bits) * scale;
                let ratio =
                    f64::from(super::estimate_inverse_sqrt(value)) * libm::sqrt(value.into());
                assert!((ratio - 1.0).abs() < 5e-6, "{value}: {ratio}");
            }
        }
    }
}
