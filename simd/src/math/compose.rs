//! From a translation, a rotation and a scale to a matrix, in any number of lanes.

use crate::lanes::Lanes;

/// The three axes and the translation, of one matrix in each lane.
pub(crate) type Columns<F> = [[F; 3]; 4];

/// Added to a squared length, it keeps a zero rotation from dividing by zero.
const TINY: f32 = 1e-20;

/// The matrix that scales, then turns, then moves. The rotation need not be normalised, and a zero
/// one is the identity.
#[inline(always)]
pub(crate) fn compose<L: Lanes>(
    position: [L::F32; 3],
    [x, y, z, w]: [L::F32; 4],
    [sx, sy, sz]: [L::F32; 3],
) -> Columns<L::F32> {
    let (xx, yy, zz) = (x * x, y * y, z * z);
    // The division is slow, so it goes in last, with the scale.
    let twice = L::splat(2.0) / ((xx + yy) + (zz + w * w) + L::splat(TINY));
    let (xy, xz, yz, wx, wy, wz) = (x * y, x * z, y * z, w * x, w * y, w * z);
    let (tx, ty, tz) = (twice * sx, twice * sy, twice * sz);
    [
        [sx - (yy + zz) * tx, (xy + wz) * tx, (xz - wy) * tx],
        [(xy - wz) * ty, sy - (xx + zz) * ty, (yz + wx) * ty],
        [(xz + wy) * tz, (yz - wx) * tz, sz - (xx + yy) * tz],
        position,
    ]
}
