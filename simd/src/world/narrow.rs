//! Products one node after another, with the rows of a column across the lanes.

use bytemuck::cast;
use wide::f32x4;

use super::matrix::{Columns, WorldMatrix, product};
use super::unchecked::Values;
use crate::StridedMut;
use crate::invariant;
use crate::lanes::Lanes;

/// The most nodes that are taken at once.
const NODES: usize = 8;

/// Writes the world matrix of each link whose bit is set in `lanes`, in order, so that one may be
/// the parent of the next.
///
/// # Safety
/// Every index in `links` must be inside `out`.
#[inline(always)]
pub(super) unsafe fn multiply_in_turn<L: Lanes, M: WorldMatrix>(
    links: &[[u32; 2]],
    lanes: u32,
    matrices: &Columns<L::F32>,
    out: StridedMut<'_, M>,
) {
    let mut locals = [[[0; NODES]; 3]; 4];
    for (lanes, &element) in locals.as_flattened_mut().iter_mut().zip(matrices.as_flattened()) {
        L::store(L::to_bits(element), lanes);
    }
    #[cfg(avx2_backend)]
    if L::IS_AVX2 {
        // SAFETY: that backend runs only where there is AVX2, and the caller has checked the indices.
        return unsafe { super::avx2::multiply_in_turn(links, lanes, locals, out) };
    }
    let link = |lane: usize| links.get(lane).filter(|_| lanes >> lane & 1 != 0);
    // SAFETY: the caller has checked the indices.
    unsafe {
        one_node::<M, 0>(link(0), &locals, out);
        one_node::<M, 1>(link(1), &locals, out);
        one_node::<M, 2>(link(2), &locals, out);
        one_node::<M, 3>(link(3), &locals, out);
    }
}

/// # Safety
/// Both indices of `link` must be inside `out`.
#[inline(always)]
unsafe fn one_node<M: WorldMatrix, const LANE: usize>(
    link: Option<&[u32; 2]>,
    [x, y, z, t]: &Columns<[u32; NODES]>,
    out: StridedMut<'_, M>,
) {
    let Some(&[node, parent]) = link else { return };
    // SAFETY: the caller has checked the index, and each row that is asked for is in the matrix.
    let row = |row: usize| unsafe { out.as_read().part(16 * row).get_unchecked(parent as usize) };
    let parent: [f32x4; 4] = if M::PADDED {
        [row(0), row(1), row(2), row(3)]
    } else {
        let [a, b, c]: [[f32; 4]; 3] = cast([row(0), row(1), row(2)]);
        cast([a, [a[3], b[0], b[1], b[1]], [b[2], b[3], c[0], c[1]], [c[1], c[2], c[3], c[3]]])
    };
    let spread = |lanes: &[u32; NODES]| {
        f32x4::splat(f32::from_bits(*invariant!(lanes.get(LANE)).unwrap_or(&0)))
    };
    let column = |[a, b, c]: &[_; 3], index| {
        product(parent, [spread(a), spread(b), spread(c)], index).to_array()
    };
    let [x, y, z, t] = [column(x, 0), column(y, 1), column(z, 2), column(t, 3)];

    // SAFETY: as for reading.
    let set = |row: usize, values| unsafe {
        out.part(16 * row).set_unchecked(node as usize, f32x4::from_array(values));
    };
    if M::PADDED {
        set(0, [x[0], x[1], x[2], 0.0]);
        set(1, [y[0], y[1], y[2], 0.0]);
        set(2, [z[0], z[1], z[2], 0.0]);
        set(3, [t[0], t[1], t[2], 1.0]);
    } else {
        set(0, [x[0], x[1], x[2], y[0]]);
        set(1, [y[1], y[2], z[0], z[1]]);
        set(2, [z[2], t[0], t[1], t[2]]);
    }
}
