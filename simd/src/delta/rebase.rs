//! Restating a baseline's rotation so that it drops the same component as the new value.
//!
//! Without this, a turn that makes another component the largest would look like a jump in all
//! three lanes, for as long as baselines from before it are in use.

use crate::lanes::Lanes;

/// The components that a rotation has when it drops `wanted`. They may lie outside the lanes' range,
/// which does a baseline no harm.
#[inline(always)]
pub(super) fn rebase<L: Lanes>(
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
