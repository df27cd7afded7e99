//! One node's product with two columns to a vector, which takes half the multiplications.
//!
//! Everything here is inlined into the AVX2 backend's entry point, and must only be called there.

use core::arch::x86_64::*;

use bytemuck::cast;

use super::matrix::{Columns, WorldMatrix};
use crate::StridedMut;

/// Two columns side by side, of four nodes.
type Pair = [__m256; 3];

/// [`multiply_in_turn`](super::narrow::multiply_in_turn) for eight lanes.
///
/// # Safety
/// The processor must have AVX2, and every index in `links` must be inside `out`.
#[inline(always)]
pub(super) unsafe fn multiply_in_turn<M: WorldMatrix>(
    links: &[[u32; 2]],
    lanes: u32,
    locals: Columns<[u32; 8]>,
    out: StridedMut<'_, M>,
) {
    let [x, y, z, t]: Columns<__m256> = cast(locals);
    // SAFETY: the caller has checked the processor and the indices.
    unsafe {
        let low = [pair::<0x20>(x, y), pair::<0x20>(z, t)];
        let high = [pair::<0x31>(x, y), pair::<0x31>(z, t)];
        for (first, locals) in [0, 4].into_iter().zip(&[low, high]) {
            let link = |lane: usize| links.get(lane).filter(|_| lanes >> lane & 1 != 0);
            one_node::<M, 0x00>(link(first), locals, out);
            one_node::<M, 0x55>(link(first + 1), locals, out);
            one_node::<M, 0xAA>(link(first + 2), locals, out);
            one_node::<M, 0xFF>(link(first + 3), locals, out);
        }
    }
}

/// `locals` holds the x and y columns, then the z and translation columns. `SPREAD` is the shuffle
/// that picks this node's out of four.
///
/// # Safety
/// As for [`multiply_in_turn`].
#[inline(always)]
unsafe fn one_node<M: WorldMatrix, const SPREAD: i32>(
    link: Option<&[u32; 2]>,
    [xy, zt]: &[Pair; 2],
    out: StridedMut<'_, M>,
) {
    let Some(&[node, parent]) = link else { return };
    let (node, parent) = (node as usize, parent as usize);
    // SAFETY: the caller has checked the processor and the indices, and every access is to a part
    // of a matrix.
    unsafe {
        let from = |float: usize| out.as_read().part::<__m128>(4 * float).get_unchecked(parent);
        // Adding −0 changes nothing, not even the sign of a zero.
        let nothing = _mm_set1_ps(-0.0);
        if M::PADDED {
            let axes = [twice(from(0)), twice(from(4)), twice(from(8))];
            let (xy, zt) = (product::<SPREAD>(axes, xy), product::<SPREAD>(axes, zt));
            let zt = _mm256_add_ps(zt, _mm256_set_m128(from(12), nothing));
            let last_row = _mm256_setr_ps(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0);
            out.part(0).set_unchecked(node, _mm256_blend_ps::<0x88>(xy, _mm256_setzero_ps()));
            out.part(32).set_unchecked(node, _mm256_blend_ps::<0x88>(zt, last_row));
        } else {
            // A load that straddled the two stores below would wait for them to reach the cache.
            let z = _mm_shuffle_ps::<0b01_00_11_10>(from(4), from(8));
            let axes = [twice(from(0)), twice(from(3)), twice(z)];
            let (xy, zt) = (product::<SPREAD>(axes, xy), product::<SPREAD>(axes, zt));
            let xy = _mm256_permutevar8x32_ps(xy, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
            let zt = _mm256_permutevar8x32_ps(zt, _mm256_setr_epi32(2, 4, 5, 6, 0, 0, 0, 1));
            let translation = _mm_blend_ps::<1>(from(8), nothing);
            out.part(0).set_unchecked(node, _mm256_blend_ps::<0xC0>(xy, zt));
            out.part(32).set_unchecked(node, _mm_add_ps(_mm256_castps256_ps128(zt), translation));
        }
    }
}

/// # Safety
/// The processor must have AVX2.
#[inline(always)]
unsafe fn pair<const HALVES: i32>(a: [__m256; 3], b: [__m256; 3]) -> Pair {
    // SAFETY: the caller has checked the processor.
    unsafe {
        [
            _mm256_permute2f128_ps::<HALVES>(a[0], b[0]),
            _mm256_permute2f128_ps::<HALVES>(a[1], b[1]),
            _mm256_permute2f128_ps::<HALVES>(a[2], b[2]),
        ]
    }
}

/// # Safety
/// The processor must have AVX2.
#[inline(always)]
unsafe fn product<const SPREAD: i32>([x, y, z]: [__m256; 3], &[a, b, c]: &Pair) -> __m256 {
    // SAFETY: the caller has checked the processor.
    unsafe {
        let x = _mm256_mul_ps(x, _mm256_permute_ps::<SPREAD>(a));
        let y = _mm256_mul_ps(y, _mm256_permute_ps::<SPREAD>(b));
        _mm256_add_ps(_mm256_add_ps(x, y), _mm256_mul_ps(z, _mm256_permute_ps::<SPREAD>(c)))
    }
}

/// # Safety
/// The processor must have AVX2.
#[inline(always)]
unsafe fn twice(row: __m128) -> __m256 {
    // SAFETY: the caller has checked the processor.
    unsafe { _mm256_set_m128(row, row) }
}
