//! Affine matrices across lanes, and their two forms in memory.

use bytemuck::{Pod, cast};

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
    let one = L::splat(1.0);
    let twice = L::splat(2.0) / ((x * x + y * y) + (z * z + w * w) + L::splat(1e-30));
    let (x2, y2, z2) = (x * twice, y * twice, z * twice);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        [(one - (yy + zz)) * sx, (xy + wz) * sx, (xz - wy) * sx],
        [(xy - wz) * sy, (one - (xx + zz)) * sy, (yz + wx) * sy],
        [(xz + wy) * sz, (yz - wx) * sz, (one - (xx + yy)) * sz],
        position,
    ]
}

/// One row of `parent * local`, from that row of `parent`.
///
/// Every way of multiplying goes through here, which is why they agree bit for bit.
#[inline(always)]
pub(super) fn multiply_row<F>([x, y, z, t]: [F; 4], local: &Columns<F>) -> [F; 4]
where
    F: Copy + core::ops::Add<Output = F> + core::ops::Mul<Output = F>,
{
    let [a, b, c, d] = local;
    [
        x * a[0] + y * a[1] + z * a[2],
        x * b[0] + y * b[1] + z * b[2],
        x * c[0] + y * c[1] + z * c[2],
        x * d[0] + y * d[1] + z * d[2] + t,
    ]
}

/// `parent * local`.
#[inline(always)]
pub(super) fn multiply<L: Lanes>(
    [x, y, z, t]: Columns<L::F32>,
    local: &Columns<L::F32>,
) -> Columns<L::F32> {
    let a = multiply_row([x[0], y[0], z[0], t[0]], local);
    let b = multiply_row([x[1], y[1], z[1], t[1]], local);
    let c = multiply_row([x[2], y[2], z[2], t[2]], local);
    [[a[0], b[0], c[0]], [a[1], b[1], c[1]], [a[2], b[2], c[2]], [a[3], b[3], c[3]]]
}

/// A form that world matrices come out in: [`Affine`] or [`Mat4`].
pub trait WorldMatrix: Pod + sealed::Form {}

impl WorldMatrix for Affine {}
impl WorldMatrix for Mat4 {}

pub(super) mod sealed {
    /// How a matrix lies in memory, in rows of four floats.
    pub trait Form {
        /// Whether each column has a row to itself. If not, the four share three rows.
        const PADDED: bool;

        /// The columns. What follows each is junk.
        fn columns(self) -> [[f32; 4]; 4];

        /// Undoes [`columns`](Self::columns), whatever the junk.
        fn from_columns(columns: [[f32; 4]; 4]) -> Self;
    }
}

impl sealed::Form for Affine {
    const PADDED: bool = false;

    #[inline(always)]
    fn columns(self) -> [[f32; 4]; 4] {
        let [a, b, c]: [[f32; 4]; 3] = cast(self);
        [a, [a[3], b[0], b[1], b[2]], [b[2], b[3], c[0], c[1]], [c[1], c[2], c[3], c[3]]]
    }

    #[inline(always)]
    fn from_columns([x, y, z, t]: [[f32; 4]; 4]) -> Self {
        cast([[x[0], x[1], x[2], y[0]], [y[1], y[2], z[0], z[1]], [z[2], t[0], t[1], t[2]]])
    }
}

impl sealed::Form for Mat4 {
    const PADDED: bool = true;

    #[inline(always)]
    fn columns(self) -> [[f32; 4]; 4] {
        self.columns
    }

    #[inline(always)]
    fn from_columns([x, y, z, t]: [[f32; 4]; 4]) -> Self {
        let columns = [
            [x[0], x[1], x[2], 0.0],
            [y[0], y[1], y[2], 0.0],
            [z[0], z[1], z[2], 0.0],
            [t[0], t[1], t[2], 1.0],
        ];
        Self { columns }
    }
}
