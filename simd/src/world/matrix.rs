//! Affine matrices across lanes, and their two forms in memory.

use core::ops::{Add, Mul};

use bytemuck::Pod;

use crate::lanes::Lanes;
use crate::{Affine, Mat4};

/// The three axes and the translation, of one matrix in each lane.
pub(crate) type Columns<F> = [[F; 3]; 4];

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
    let twice = L::splat(2.0) / ((xx + yy) + (zz + w * w) + L::splat(1e-20));
    let (xy, xz, yz, wx, wy, wz) = (x * y, x * z, y * z, w * x, w * y, w * z);
    let (tx, ty, tz) = (twice * sx, twice * sy, twice * sz);
    [
        [sx - (yy + zz) * tx, (xy + wz) * tx, (xz - wy) * tx],
        [(xy - wz) * ty, sy - (xx + zz) * ty, (yz + wx) * ty],
        [(xz + wy) * tz, (yz - wx) * tz, sz - (xx + yy) * tz],
        position,
    ]
}

/// One element of `parent * local`, from a row of `parent` and a column of `local`.
///
/// Every way of multiplying adds in this order, which is why they agree bit for bit.
#[inline(always)]
pub(super) fn product<F>([x, y, z, t]: [F; 4], local: [F; 3], column: usize) -> F
where
    F: Copy + Add<Output = F> + Mul<Output = F>,
{
    let sum = x * local[0] + y * local[1] + z * local[2];
    if column == 3 { sum + t } else { sum }
}

/// A form that world matrices come out in: [`Affine`] or [`Mat4`].
pub trait WorldMatrix: Pod + sealed::Form {}

impl WorldMatrix for Affine {}
impl WorldMatrix for Mat4 {}

mod sealed {
    /// How a matrix lies in memory, in rows of four floats.
    pub trait Form {
        /// Whether each column has a row to itself. If not, the four share three rows.
        const PADDED: bool;
    }
}

impl sealed::Form for Affine {
    const PADDED: bool = false;
}

impl sealed::Form for Mat4 {
    const PADDED: bool = true;
}
