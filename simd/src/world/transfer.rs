//! Local transforms and matrices, between memory and the lanes.
//!
//! Each function takes `index`, an `#[inline(always)]` closure that gives a lane's place.

use bytemuck::cast;

use super::locals::LocalRows;
use super::matrix::{Columns, WorldMatrix, compose};
use super::unchecked::Values;
use crate::lanes::Lanes;
use crate::{StridedMut, invariant};

/// Transposes the row that `$row` reads for each `$lane`, by an unchecked index.
macro_rules! load_rows {
    (|$lane:ident| $row:expr) => {
        L::load_rows(
            #[inline(always)]
            // SAFETY: the caller has checked the index, and the row is a part of that value.
            |$lane| unsafe { $row },
        )
    };
}

/// # Safety
/// Each lane's index must be below the count of `locals`.
#[inline(always)]
pub(super) unsafe fn local_matrices<L: Lanes>(
    locals: impl LocalRows,
    index: impl Fn(usize) -> usize + Copy,
) -> Columns<L::F32> {
    let rotation = load_rows!(|lane| locals.rows(index(lane))[1]);
    let [x, y, z, _] = load_rows!(|lane| locals.rows(index(lane))[0]);
    let [sx, sy, sz, _] = load_rows!(|lane| locals.rows(index(lane))[2]);
    compose::<L>([x, y, z], rotation, [sx, sy, sz])
}

/// # Safety
/// Each lane's index must be inside `out`.
#[inline(always)]
pub(super) unsafe fn load_matrices<L: Lanes, M: WorldMatrix>(
    out: StridedMut<'_, M>,
    index: impl Fn(usize) -> usize + Copy,
) -> Columns<L::F32> {
    let matrices = out.as_read();
    let a = load_rows!(|lane| matrices.part(0).get_unchecked(index(lane)));
    let b = load_rows!(|lane| matrices.part(16).get_unchecked(index(lane)));
    let c = load_rows!(|lane| matrices.part(32).get_unchecked(index(lane)));
    if M::PADDED {
        let d = load_rows!(|lane| matrices.part(48).get_unchecked(index(lane)));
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
    } else if const { L::WIDTH >= 8 } {
        // These have wider stores than a row, and take fewer of them for a whole matrix.
        let columns = cast([x, column(1), column(2), column(3)]);
        // SAFETY: the caller has checked the index.
        unsafe {
            L::store_long_rows(
                columns,
                #[inline(always)]
                |lane| out.part(0).pointer_to(index(lane)),
            );
        }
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
