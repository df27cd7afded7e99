//! Local transforms and matrices, between memory and the lanes.
//!
//! Each function takes `index`, an `#[inline(always)]` closure that gives a lane's place.

use super::locals::LocalRows;
use super::matrix::{Columns, WorldMatrix, compose};
use crate::lanes::Lanes;
use crate::{StridedMut, invariant};

/// # Safety
/// Each lane's index must be below the count of `locals`.
#[inline(always)]
pub(super) unsafe fn local_matrices<L: Lanes>(
    locals: impl LocalRows,
    index: impl Fn(usize) -> usize + Copy,
) -> Columns<L::F32> {
    macro_rules! row {
        ($row:literal) => {
            L::load_rows(
                #[inline(always)]
                // SAFETY: the caller has checked the index.
                |lane| unsafe { locals.rows(index(lane))[$row] },
            )
        };
    }
    let (rotation, [x, y, z, _], [sx, sy, sz, _]) = (row!(1), row!(0), row!(2));
    compose::<L>([x, y, z], rotation, [sx, sy, sz])
}

/// # Safety
/// Each lane's index must be inside `out`.
#[inline(always)]
pub(super) unsafe fn load_matrices<L: Lanes, M: WorldMatrix>(
    out: StridedMut<'_, M>,
    index: impl Fn(usize) -> usize + Copy,
) -> Columns<L::F32> {
    macro_rules! row {
        ($row:literal) => {
            L::load_rows(
                #[inline(always)]
                // SAFETY: the caller has checked the index, and the row is inside the matrix.
                |lane| unsafe { out.as_read().part(16 * $row).get_unchecked(index(lane)) },
            )
        };
    }
    let (a, b, c) = (row!(0), row!(1), row!(2));
    if M::PADDED {
        let d = row!(3);
        [[a[0], a[1], a[2]], [b[0], b[1], b[2]], [c[0], c[1], c[2]], [d[0], d[1], d[2]]]
    } else {
        [[a[0], a[1], a[2]], [a[3], b[0], b[1]], [b[2], b[3], c[0]], [c[1], c[2], c[3]]]
    }
}

/// Asks for each column just before it is stored, so that few are in registers at once.
///
/// # Safety
/// Each lane's index must be inside `out`.
#[inline(always)]
pub(super) unsafe fn store_matrices<L: Lanes, M: WorldMatrix>(
    out: StridedMut<'_, M>,
    index: impl Fn(usize) -> usize + Copy,
    mut column: impl FnMut(usize) -> [L::F32; 3],
) {
    macro_rules! row {
        ($row:literal, $values:expr) => {
            L::store_rows(
                $values,
                #[inline(always)]
                // SAFETY: the caller has checked the index, and the row is inside the matrix.
                |lane, values| unsafe { out.part(16 * $row).set_unchecked(index(lane), values) },
            )
        };
    }
    let (x, zero) = (column(0), L::splat(0.0));
    if M::PADDED {
        row!(0, [x[0], x[1], x[2], zero]);
        let y = column(1);
        row!(1, [y[0], y[1], y[2], zero]);
        let z = column(2);
        row!(2, [z[0], z[1], z[2], zero]);
        let t = column(3);
        row!(3, [t[0], t[1], t[2], L::splat(1.0)]);
    } else {
        let y = column(1);
        row!(0, [x[0], x[1], x[2], y[0]]);
        let z = column(2);
        row!(1, [y[1], y[2], z[0], z[1]]);
        let t = column(3);
        row!(2, [z[2], t[0], t[1], t[2]]);
    }
}

/// One column of `matrices`.
#[inline(always)]
pub(super) fn column_of<F: Copy>(matrices: &Columns<F>, column: usize) -> [F; 3] {
    *invariant!(matrices.get(column)).unwrap_or(&matrices[0])
}
