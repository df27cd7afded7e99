//! Level by level across lanes, and node by node where levels are narrow.
//!
//! Work goes in blocks of two passes: local matrices into a buffer, then their products. As one
//! loop it is too long for the processor to overlap one batch's latency with the next.

use super::block::{BLOCK, Block};
use super::locals::{LocalRows, Locals, Source};
use super::matrix::{Columns, WorldMatrix, compose, product};
use crate::invariant;
use crate::lanes::{Kernel, Lanes, MAX_WIDTH, Scalar};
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
        Source::Foreign(locals) => backend.run(Resolve { levels, locals, out, count }),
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
        let Some(forest) = Forest::new(&self) else { return self.levels.links.is_empty() };
        let mut ends = self.levels.ends.iter().map(|&end| end as usize).peekable();
        let roots = ends.next().unwrap_or(0);
        if roots >= L::WIDTH {
            forest.roots::<L>(roots)
        } else {
            forest.roots::<Scalar>(roots)
        };

        let mut start = roots;
        while let Some(end) = ends.next() {
            #[cfg(wide_backend)]
            if end.saturating_sub(start) < L::WIDTH {
                // A run of narrow levels shares the lanes for its local matrices.
                let mut end = end;
                while let Some(next) = ends.next_if(|next| next.saturating_sub(end) < L::WIDTH) {
                    end = next;
                }
                forest.node_by_node::<L>(start, end);
                start = end;
                continue;
            }
            forest.level::<L>(start, end);
            start = end;
        }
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

/// A link of a [`Forest`] for each lane. Only [`Forest::batch`] makes one.
#[derive(Clone, Copy)]
struct Batch<'a>(&'a [[u32; 2]]);

impl Batch<'_> {
    /// A lane's node and its parent. Past the lanes both are node 0, which exists as others do.
    #[inline(always)]
    fn link(self, lane: usize) -> (usize, usize) {
        let [node, parent] = self.0.get(lane).copied().unwrap_or_default();
        (node as usize, parent as usize)
    }
}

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

    #[inline(always)]
    fn batch<L: Lanes>(self, first: usize) -> Option<Batch<'a>> {
        self.links.get(first..)?.get(..L::WIDTH).map(Batch)
    }

    /// The nodes before `end`, which fill the lanes.
    #[inline(always)]
    fn roots<L: Lanes>(self, end: usize) -> Option<()> {
        for first in (0..end).step_by(L::WIDTH) {
            let batch = self.batch::<L>(first.min(end.saturating_sub(L::WIDTH)))?;
            let matrices = self.local_matrices::<L>(batch);
            self.store::<L>(
                batch,
                #[inline(always)]
                |column| invariant!(matrices.get(column)).copied().unwrap_or(matrices[0]),
            );
        }
        Some(())
    }

    /// The nodes in `start..end`, which are of one depth and fill the lanes. The last batch goes
    /// over some again, which is cheaper than a part batch.
    #[inline(always)]
    fn level<L: Lanes>(self, start: usize, end: usize) -> Option<()> {
        let last = end.checked_sub(L::WIDTH)?;
        let mut block = Block::EMPTY;
        for start in (start..end).step_by(BLOCK) {
            let count = (end - start).min(BLOCK);
            for at in (0..count).step_by(L::WIDTH) {
                let batch = self.batch::<L>(last.min(start + at))?;
                block.store::<L>(at, self.local_matrices::<L>(batch));
            }
            for at in (0..count).step_by(L::WIDTH) {
                let batch = self.batch::<L>(last.min(start + at))?;
                let [x, y, z, t] = self.parents::<L>(batch);
                self.store::<L>(
                    batch,
                    #[inline(always)]
                    |column| {
                        let local = block.column::<L>(at, column);
                        [
                            product([x[0], y[0], z[0], t[0]], local, column),
                            product([x[1], y[1], z[1], t[1]], local, column),
                            product([x[2], y[2], z[2], t[2]], local, column),
                        ]
                    },
                );
            }
        }
        Some(())
    }

    /// The nodes in `start..end`, any of which may be the parent of a later one.
    #[cfg(wide_backend)]
    #[inline(always)]
    fn node_by_node<L: Lanes>(self, start: usize, end: usize) -> Option<()> {
        let last = self.links.len().checked_sub(L::WIDTH)?;
        for start in (start..end).step_by(L::WIDTH) {
            let first = start.min(last);
            let below = |end: usize| (1u32 << (end - first).min(L::WIDTH)) - 1;
            let (batch, lanes) = (self.batch::<L>(first)?, below(end) & !below(start));
            let locals = self.local_matrices::<L>(batch);
            // SAFETY: `new` found every index of the links to have a matrix.
            unsafe { super::narrow::multiply_in_turn::<L, M>(batch.0, lanes, &locals, self.out) };
        }
        Some(())
    }

    #[inline(always)]
    fn local_matrices<L: Lanes>(self, batch: Batch<'_>) -> Columns<L::F32> {
        let rotation = self.local_row::<L>(batch, 1);
        let [x, y, z, _] = self.local_row::<L>(batch, 0);
        let [sx, sy, sz, _] = self.local_row::<L>(batch, 2);
        compose::<L>([x, y, z], rotation, [sx, sy, sz])
    }

    #[inline(always)]
    fn local_row<L: Lanes>(self, batch: Batch<'_>, row: usize) -> [L::F32; 4] {
        L::load_rows(
            #[inline(always)]
            |lane| {
                // SAFETY: `new` found every index of the links to have a local transform.
                let rows = unsafe { self.locals.rows(batch.link(lane).0) };
                invariant!(rows.get(row)).copied().unwrap_or_default()
            },
        )
    }

    #[inline(always)]
    fn parents<L: Lanes>(self, batch: Batch<'_>) -> Columns<L::F32> {
        let a = self.parent_row::<L, 0>(batch);
        let b = self.parent_row::<L, 1>(batch);
        let c = self.parent_row::<L, 2>(batch);
        if M::PADDED {
            let d = self.parent_row::<L, 3>(batch);
            [[a[0], a[1], a[2]], [b[0], b[1], b[2]], [c[0], c[1], c[2]], [d[0], d[1], d[2]]]
        } else {
            [[a[0], a[1], a[2]], [a[3], b[0], b[1]], [b[2], b[3], c[0]], [c[1], c[2], c[3]]]
        }
    }

    #[inline(always)]
    fn parent_row<L: Lanes, const ROW: usize>(self, batch: Batch<'_>) -> [L::F32; 4] {
        L::load_rows(
            #[inline(always)]
            |lane| {
                // SAFETY: `new` found every index of the links to have a matrix, and `parents` asks
                // only for rows inside it.
                unsafe { self.out.as_read().part(16 * ROW).get_unchecked(batch.link(lane).1) }
            },
        )
    }

    /// Asks for each column just before it is stored, so that few are in registers at once.
    #[inline(always)]
    fn store<L: Lanes>(self, batch: Batch<'_>, column: impl Fn(usize) -> [L::F32; 3]) {
        let mut nodes = [0; MAX_WIDTH];
        for (lane, node) in nodes.iter_mut().enumerate().take(L::WIDTH) {
            *node = batch.link(lane).0;
        }
        let (x, zero) = (column(0), L::splat(0.0));
        if M::PADDED {
            self.store_row::<L>(&nodes, 0, [x[0], x[1], x[2], zero]);
            let y = column(1);
            self.store_row::<L>(&nodes, 1, [y[0], y[1], y[2], zero]);
            let z = column(2);
            self.store_row::<L>(&nodes, 2, [z[0], z[1], z[2], zero]);
            let t = column(3);
            self.store_row::<L>(&nodes, 3, [t[0], t[1], t[2], L::splat(1.0)]);
        } else {
            let y = column(1);
            self.store_row::<L>(&nodes, 0, [x[0], x[1], x[2], y[0]]);
            let z = column(2);
            self.store_row::<L>(&nodes, 1, [y[1], y[2], z[0], z[1]]);
            let t = column(3);
            self.store_row::<L>(&nodes, 2, [z[2], t[0], t[1], t[2]]);
        }
    }

    #[inline(always)]
    fn store_row<L: Lanes>(self, nodes: &[usize; MAX_WIDTH], row: usize, values: [L::F32; 4]) {
        L::store_rows(
            values,
            #[inline(always)]
            |lane, values| {
                let node = invariant!(nodes.get(lane)).copied().unwrap_or(0);
                // SAFETY: `new` found every index of the links to have a matrix, and `store` gives
                // only rows inside it.
                unsafe { self.out.part(16 * row).set_unchecked(node, values) };
            },
        );
    }
}
