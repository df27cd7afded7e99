//! One node's product with eight elements to a vector, which takes half the multiplications.
//!
//! Everything here is inlined into the AVX2 backend's entry point, and must only be called there.

use core::arch::x86_64::*;
use core::hint::black_box;

use bytemuck::cast;

use super::matrix::{Columns, WorldMatrix};
use super::unchecked::Values;
use crate::StridedMut;
use crate::invariant;

/// Adding this changes nothing, not even the sign of a zero.
const NOTHING: f32 = -0.0;

/// Two columns side by side, of four nodes.
type Pair = [__m256; 3];

/// One row of eight nodes' matrices. Each entry has a node's, and that of the node four lanes on.
type Rows = [[__m128; 2]; 4];

/// Byte shuffles that line up the factors of a packed matrix's first eight floats.
#[derive(Clone, Copy)]
struct Picks {
    /// From one of the parent's axes, the row that each float is in.
    rows: [u32; 8],
    /// The same, from an axis that starts at the third float. Its last element comes separately.
    late_rows: [u32; 8],
    /// From a row of the local matrix, the column that each float is in.
    columns: [u32; 8],
}

const PICKS: Picks = {
    let [a, b, c, d] = [0x0302_0100, 0x0706_0504, 0x0B0A_0908, 0x0F0E_0D0C];
    Picks {
        rows: [a, b, c, a, b, c, a, b],
        late_rows: [c, d, a, c, d, a, c, d],
        columns: [a, a, a, b, b, b, c, c],
    }
};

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
    let locals: Columns<__m256> = cast(locals);
    let link = |lane: usize| links.get(lane).filter(|_| lanes >> lane & 1 != 0);
    // SAFETY: the caller has checked the processor and the indices.
    unsafe {
        if M::PADDED {
            let [x, y, z, t] = locals;
            let low = [pair::<0x20>(x, y), pair::<0x20>(z, t)];
            let high = [pair::<0x31>(x, y), pair::<0x31>(z, t)];
            for (first, locals) in [0, 4].into_iter().zip(&[low, high]) {
                padded::<M, 0x00>(link(first), locals, out);
                padded::<M, 0x55>(link(first + 1), locals, out);
                padded::<M, 0xAA>(link(first + 2), locals, out);
                padded::<M, 0xFF>(link(first + 3), locals, out);
            }
        } else {
            // Left in sight, these become shuffles across the halves, which take eight cycles and
            // which a skeleton would wait on at every level.
            let rows = [rows(&locals, 0), rows(&locals, 1), rows(&locals, 2)];
            let (rows, picks) = (black_box(&rows), *black_box(&PICKS));
            macro_rules! in_turn {
                ($($lane:literal)*) => {$(
                    let local = rows.each_ref().map(|rows| &rows[$lane % 4][$lane / 4]);
                    packed(link($lane), local, picks, out);
                )*};
            }
            in_turn!(0 1 2 3 4 5 6 7);
        }
    }
}

/// Multiplies with each element in the lane that it is stored from, so that nothing is moved
/// afterwards: eight floats in front, and the last four behind.
///
/// # Safety
/// As for [`multiply_in_turn`].
#[inline(always)]
unsafe fn packed<M: WorldMatrix>(
    link: Option<&[u32; 2]>,
    [a, b, c]: [&__m128; 3],
    picks: Picks,
    out: StridedMut<'_, M>,
) {
    let Some(&[node, parent]) = link else { return };
    let (node, parent) = (node as usize, parent as usize);
    // SAFETY: the caller has checked the processor and the indices, and every access is to a part
    // of a matrix.
    unsafe {
        let from = |float: usize| out.as_read().part::<__m128>(4 * float).get_unchecked(parent);
        // A load that straddled the two stores below would wait for them to reach the cache.
        let z_last = _mm256_set1_ps(out.as_read().part(32).get_unchecked(parent));
        let x = pick(twice(from(0)), picks.rows);
        let y = pick(twice(from(3)), picks.rows);
        let z = _mm256_blend_ps::<0b0010_0100>(pick(twice(from(4)), picks.late_rows), z_last);
        let (a, b, c) = (twice(*a), twice(*b), twice(*c));

        let front = _mm256_add_ps(
            _mm256_add_ps(front(x, a, picks), front(y, b, picks)),
            front(z, c, picks),
        );
        let back = _mm_add_ps(_mm_add_ps(back(x, a), back(y, b)), back(z, c));
        let translation = _mm_blend_ps::<1>(from(8), _mm_set1_ps(NOTHING));
        out.part(0).set_unchecked(node, front);
        out.part(32).set_unchecked(node, _mm_add_ps(back, translation));
    }
}

/// `locals` holds the x and y columns, then the z and translation columns. `SPREAD` is the shuffle
/// that picks this node's out of four.
///
/// # Safety
/// As for [`multiply_in_turn`].
#[inline(always)]
unsafe fn padded<M: WorldMatrix, const SPREAD: i32>(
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
        let axes = [twice(from(0)), twice(from(4)), twice(from(8))];
        let (xy, zt) = (product::<SPREAD>(axes, xy), product::<SPREAD>(axes, zt));
        let zt = _mm256_add_ps(zt, _mm256_set_m128(from(12), _mm_set1_ps(NOTHING)));
        let last_row = _mm256_setr_ps(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0);
        out.part(0).set_unchecked(node, _mm256_blend_ps::<0x88>(xy, _mm256_setzero_ps()));
        out.part(32).set_unchecked(node, _mm256_blend_ps::<0x88>(zt, last_row));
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

/// # Safety
/// The processor must have AVX2.
#[inline(always)]
unsafe fn rows(columns: &Columns<__m256>, row: usize) -> Rows {
    // SAFETY: the caller has checked the processor.
    unsafe {
        let [x, y, z, t] =
            columns.map(|column| invariant!(column.get(row)).copied().unwrap_or(column[0]));
        let (xy_low, xy_high) = (_mm256_unpacklo_ps(x, y), _mm256_unpackhi_ps(x, y));
        let (zt_low, zt_high) = (_mm256_unpacklo_ps(z, t), _mm256_unpackhi_ps(z, t));
        cast([
            _mm256_shuffle_ps::<0x44>(xy_low, zt_low),
            _mm256_shuffle_ps::<0xEE>(xy_low, zt_low),
            _mm256_shuffle_ps::<0x44>(xy_high, zt_high),
            _mm256_shuffle_ps::<0xEE>(xy_high, zt_high),
        ])
    }
}

/// One term of the first eight floats, from an axis that is lined up already.
///
/// # Safety
/// The processor must have AVX2.
#[inline(always)]
unsafe fn front(axis: __m256, row: __m256, picks: Picks) -> __m256 {
    // SAFETY: the caller has checked the processor.
    unsafe { _mm256_mul_ps(axis, pick(row, picks.columns)) }
}

/// One term of the last four: the z axis's last element, and the translation.
///
/// # Safety
/// The processor must have AVX2.
#[inline(always)]
unsafe fn back(axis: __m256, row: __m256) -> __m128 {
    // SAFETY: the caller has checked the processor.
    unsafe {
        let axis = _mm_permute_ps::<0b10_01_00_10>(_mm256_castps256_ps128(axis));
        _mm_mul_ps(axis, _mm_permute_ps::<0b11_11_11_10>(_mm256_castps256_ps128(row)))
    }
}

/// # Safety
/// The processor must have AVX2.
#[inline(always)]
unsafe fn pick(floats: __m256, bytes: [u32; 8]) -> __m256 {
    // SAFETY: the caller has checked the processor.
    unsafe { cast(_mm256_shuffle_epi8(cast(floats), cast(bytes))) }
}
