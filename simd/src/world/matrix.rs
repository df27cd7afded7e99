//! Affine matrices across lanes, and their two forms in memory.

use core::ops::{Add, Mul};

use bytemuck::Pod;

pub(super) use crate::math::{Columns, compose};
use crate::{Affine, Mat4};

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

/// One column of `parent * local`, from that of `local`.
#[inline(always)]
pub(super) fn product_column<F>([x, y, z, t]: &Columns<F>, local: [F; 3], column: usize) -> [F; 3]
where
    F: Copy + Add<Output = F> + Mul<Output = F>,
{
    [
        product([x[0], y[0], z[0], t[0]], local, column),
        product([x[1], y[1], z[1], t[1]], local, column),
        product([x[2], y[2], z[2], t[2]], local, column),
    ]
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
