//! Level by level across lanes, and node by node where levels are narrow.

use core::hint::assert_unchecked;

use bytemuck::{Pod, cast};

use super::locals::{LocalRows, Locals, Source};
use super::matrix::{Columns, WorldMatrix, compose, multiply, multiply_row};
use crate::lanes::{Kernel, Lanes, MAX_WIDTH};
use crate::{Backend, StridedMut};

/// A forest's nodes in order of depth.
#[derive(Clone, Copy, Debug)]
pub struct Levels<'a> {
    /// Each node's index and its parent's. A root gives its own twice.
    pub links: &'a [[u32; 2]],
    /// Where each depth ends in `links`, the roots' first.
    pub ends: &'a [u32],
}

/// Writes the world matrix of each node in `levels`; or nothing, and returns false, if one of them
/// has no local transform or no place in `out`.
#[must_use]
pub fn world_matrices<M: WorldMatrix>(
    backend: Backend,
    levels: Levels<'_>,
    locals: Locals<'_>,
    out: StridedMut<'_, M>,
) -> bool {
    let count = locals.count().min(out.as_read().len());
    let backend = backend.fitting(levels.links.len());
    match locals.0 {
        Source::Nodes(locals) => backend.run(Resolve { levels, locals, out, count }),
        Source::Fields(locals) => backend.run(Resolve { levels, locals, out, count }),
    }
}

struct Resolve<'a, R, M> {
    levels: Levels<'a>,
    locals: R,
    out: StridedMut<'a, M>,
    /// Both `locals` and `out` have at least this many.
    count: usize,
}

impl<R: LocalRows, M: WorldMatrix> Kernel for Resolve<'_, R, M> {
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Levels { links, ends } = self.levels;
        let Some(forest) = Forest::new(&self) else { return links.is_empty() };
        let roots = ends.first().map_or(0, |&end| end as usize);
        // Narrow levels pile up in `done..start`, so that their local matrices can share lanes.
        let (mut done, mut start) = (0, 0);
        for &end in ends {
            let end = end as usize;
            if end.saturating_sub(start) >= L::WIDTH {
                forest.node_by_node::<L>(done, start, roots);
                forest.level::<L>(start, end, start >= roots);
                done = end;
            }
            start = end;
        }
        forest.node_by_node::<L>(done, start, roots);
        true
    }
}

/// Links, local transforms and matrices, where every index in the first is inside the others.
#[derive(Clone, Copy)]
struct Forest<'a, R, M> {
    links: &'a [[u32; 2]],
    locals: R,
    out: StridedMut<'a, M>,
}

/// A node of a [`Forest`], or its parent. Only [`Forest::link`] makes one.
#[derive(Clone, Copy)]
struct Index(usize);

impl<'a, R: LocalRows, M: WorldMatrix> Forest<'a, R, M> {
    /// `None` if there are no links, or one is out of range.
    #[inline(always)]
    fn new(job: &Resolve<'a, R, M>) -> Option<Self> {
        let links = job.levels.links;
        let mut highest = 0;
        for &index in links.as_flattened() {
            highest = highest.max(index);
        }
        let forest = Self { links, locals: job.locals, out: job.out };
        (!links.is_empty() && (highest as usize) < job.count).then_some(forest)
    }

    /// The nodes in `start..end`, which are of one depth and fill the lanes.
    #[inline(always)]
    fn level<L: Lanes>(self, start: usize, end: usize, has_parents: bool) {
        let mut first = start;
        while first < end {
            // The last batch goes over some nodes again, which is cheaper than a part batch.
            let from = first.min(end - L::WIDTH);
            let Some(batch) = self.links.get(from..).and_then(|rest| rest.get(..L::WIDTH)) else {
                return;
            };
            let mut matrices = self.local_matrices::<L>(batch);
            if has_parents {
                matrices = multiply::<L>(self.load_parents::<L>(batch), &matrices);
            }
            self.store::<L>(batch, matrices);
            first = from + L::WIDTH;
        }
    }

    /// The nodes in `start..end`, any of which may be the parent of a later one.
    #[inline(always)]
    fn node_by_node<L: Lanes>(self, start: usize, end: usize, roots: usize) {
        let links = self.links.get(start..end).unwrap_or_default();
        let mut position = start;
        for batch in links.chunks(L::WIDTH) {
            let [x, y, z, t] = self.local_matrices::<L>(batch);
            let locals = [spill::<L>(x), spill::<L>(y), spill::<L>(z), spill::<L>(t)];
            for lane in 0..batch.len().min(L::WIDTH) {
                let [node, parent] = Self::link(batch, lane);
                let [x, y, z, t] = &locals;
                let local = [pick(x, lane), pick(y, lane), pick(z, lane), pick(t, lane)];
                let columns = match position < roots {
                    true => [pad(local[0]), pad(local[1]), pad(local[2]), pad(local[3])],
                    false => multiply_one(self.matrix::<M>(parent, 0).columns(), local),
                };
                self.set(node, 0, M::from_columns(columns));
                position += 1;
            }
        }
    }

    #[inline(always)]
    fn local_matrices<L: Lanes>(self, batch: &[[u32; 2]]) -> Columns<L::F32> {
        let [x, y, z, _] = self.load_local::<L, 0>(batch);
        let [sx, sy, sz, _] = self.load_local::<L, 2>(batch);
        compose::<L>([x, y, z], self.load_local::<L, 1>(batch), [sx, sy, sz])
    }

    #[inline(always)]
    fn load_local<L: Lanes, const ROW: usize>(self, batch: &[[u32; 2]]) -> [L::F32; 4] {
        L::load_rows(
            #[inline(always)]
            |lane| {
                let [Index(node), _] = Self::link(batch, lane);
                // SAFETY: `new` found every index of the links to have a local transform.
                let rows = unsafe { self.locals.rows(node).unwrap_unchecked() };
                rows.get(ROW).copied().unwrap_or_default()
            },
        )
    }

    #[inline(always)]
    fn load_parents<L: Lanes>(self, batch: &[[u32; 2]]) -> Columns<L::F32> {
        let a = self.load_parent_row::<L>(batch, 0);
        let b = self.load_parent_row::<L>(batch, 1);
        let c = self.load_parent_row::<L>(batch, 2);
        if M::PADDED {
            let d = self.load_parent_row::<L>(batch, 3);
            [[a[0], a[1], a[2]], [b[0], b[1], b[2]], [c[0], c[1], c[2]], [d[0], d[1], d[2]]]
        } else {
            [[a[0], a[1], a[2]], [a[3], b[0], b[1]], [b[2], b[3], c[0]], [c[1], c[2], c[3]]]
        }
    }

    #[inline(always)]
    fn load_parent_row<L: Lanes>(self, batch: &[[u32; 2]], row: usize) -> [L::F32; 4] {
        L::load_rows(
            #[inline(always)]
            |lane| self.matrix(Self::link(batch, lane)[1], row),
        )
    }

    #[inline(always)]
    fn store<L: Lanes>(self, batch: &[[u32; 2]], [x, y, z, t]: Columns<L::F32>) {
        if M::PADDED {
            let (zero, one) = (L::splat(0.0), L::splat(1.0));
            self.store_row::<L>(batch, 0, [x[0], x[1], x[2], zero]);
            self.store_row::<L>(batch, 1, [y[0], y[1], y[2], zero]);
            self.store_row::<L>(batch, 2, [z[0], z[1], z[2], zero]);
            self.store_row::<L>(batch, 3, [t[0], t[1], t[2], one]);
        } else {
            self.store_row::<L>(batch, 0, [x[0], x[1], x[2], y[0]]);
            self.store_row::<L>(batch, 1, [y[1], y[2], z[0], z[1]]);
            self.store_row::<L>(batch, 2, [z[2], t[0], t[1], t[2]]);
        }
    }

    #[inline(always)]
    fn store_row<L: Lanes>(self, batch: &[[u32; 2]], row: usize, values: [L::F32; 4]) {
        L::store_rows(
            values,
            #[inline(always)]
            |lane, values| self.set(Self::link(batch, lane)[0], row, values),
        );
    }

    /// The node in a lane, and its parent. Spare lanes get node 0, which exists as others do.
    #[inline(always)]
    fn link(batch: &[[u32; 2]], lane: usize) -> [Index; 2] {
        let [node, parent] = batch.get(lane).copied().unwrap_or_default();
        [Index(node as usize), Index(parent as usize)]
    }

    /// The `T` that starts at a row of four floats in a node's matrix.
    #[inline(always)]
    fn matrix<T: Pod>(self, Index(node): Index, row: usize) -> T {
        // SAFETY: `new` found every index of the links to have a matrix.
        unsafe { assert_unchecked(node < self.out.as_read().len()) };
        self.out.as_read().part(16 * row).get(node).unwrap_or(T::zeroed())
    }

    #[inline(always)]
    fn set<T: Pod>(self, Index(node): Index, row: usize, value: T) {
        // SAFETY: as above.
        unsafe { assert_unchecked(node < self.out.as_read().len()) };
        self.out.part(16 * row).set(node, value);
    }
}

#[inline(always)]
fn spill<L: Lanes>([x, y, z]: [L::F32; 3]) -> [[f32; MAX_WIDTH]; 3] {
    cast([L::to_array(L::to_bits(x)), L::to_array(L::to_bits(y)), L::to_array(L::to_bits(z))])
}

#[inline(always)]
fn pick([x, y, z]: &[[f32; MAX_WIDTH]; 3], lane: usize) -> [f32; 3] {
    [*x.get(lane).unwrap_or(&0.0), *y.get(lane).unwrap_or(&0.0), *z.get(lane).unwrap_or(&0.0)]
}

#[inline(always)]
fn pad([x, y, z]: [f32; 3]) -> [f32; 4] {
    [x, y, z, 0.0]
}

/// `parent * local` for one node, with the rows across four lanes.
#[cfg(wide_backend)]
#[inline(always)]
fn multiply_one(parent: [[f32; 4]; 4], [x, y, z, t]: Columns<f32>) -> [[f32; 4]; 4] {
    #[inline(always)]
    fn splat([x, y, z]: [f32; 3]) -> [wide::f32x4; 3] {
        [x.into(), y.into(), z.into()]
    }
    cast(multiply_row(cast(parent), &[splat(x), splat(y), splat(z), splat(t)]))
}

#[cfg(not(wide_backend))]
fn multiply_one(parent: [[f32; 4]; 4], local: Columns<f32>) -> [[f32; 4]; 4] {
    let _ = multiply_row::<f32>;
    multiply::<crate::lanes::Scalar>(parent.map(|[x, y, z, _]| [x, y, z]), &local).map(pad)
}
