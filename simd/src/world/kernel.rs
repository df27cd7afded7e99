//! Level by level across lanes, and node by node where levels are narrow.
//!
//! Work goes in blocks of two passes: local matrices into a buffer, then their products. As one
//! loop it is too long for the processor to overlap one batch's latency with the next.

use super::block::{BLOCK, Block};
use super::locals::{LocalRows, Locals, Source};
use super::matrix::{Columns, WorldMatrix, product_column};
use super::transfer::{column_of, load_matrices, local_matrices, store_matrices};
use crate::lanes::{Kernel, Lanes, Scalar, WIDEST_VECTOR};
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
    // Sixteen lanes pay only if most levels fill them.
    let (nodes, depth) = (levels.links.len(), levels.ends.len());
    let backend = backend.fitting(if nodes / 32 >= depth { nodes } else { nodes.min(8) });
    match locals.0 {
        Source::Nodes(locals) => backend.run(Resolve { levels, locals, out, count }),
        Source::Fields(locals) => backend.run(Resolve { levels, locals, out, count }),
        Source::Foreign(locals) => backend.run(Resolve { levels, locals, out, count }),
    }
}

/// As [`world_matrices`], for `characters` forests of that shape, one after another.
#[must_use]
pub fn crowd_matrices<M: WorldMatrix>(
    backend: Backend,
    levels: Levels<'_>,
    characters: usize,
    locals: Locals<'_>,
    out: StridedMut<'_, M>,
) -> bool {
    let (links, count) = (levels.links, locals.count().min(out.as_read().len()));
    let joints = links.len();
    if joints.checked_mul(characters).is_none_or(|nodes| nodes > count) {
        return false;
    }
    #[cfg(wide_backend)]
    {
        use super::crowd::Crowd;
        let backend = backend.fitting(characters);
        let across_lanes = match locals.0 {
            Source::Nodes(locals) => backend.run(Crowd { links, characters, locals, out, count }),
            Source::Fields(locals) => backend.run(Crowd { links, characters, locals, out, count }),
            Source::Foreign(locals) => backend.run(Crowd { links, characters, locals, out, count }),
        };
        if across_lanes.is_some() {
            return true;
        }
    }
    (0..joints * characters).step_by(joints.max(1)).all(|first| {
        world_matrices(backend, levels, locals.starting_at(first), out.window(first, joints))
    })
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

    const TAKES_SIXTEEN: bool = true;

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
                forest.node_by_node::<L::AtMostEight>(start, end);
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
struct LaneLinks<'a>(&'a [[u32; 2]]);

impl LaneLinks<'_> {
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
    fn batch<L: Lanes>(self, first: usize) -> Option<LaneLinks<'a>> {
        self.links.get(first..)?.get(..L::WIDTH).map(LaneLinks)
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
                |column| column_of(&matrices, column),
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
                let parents = self.parents::<L>(batch);
                self.store::<L>(
                    batch,
                    #[inline(always)]
                    |column| product_column(&parents, block.column::<L>(at, column), column),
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
    fn local_matrices<L: Lanes>(self, batch: LaneLinks<'_>) -> Columns<L::F32> {
        // SAFETY: `new` found every index of the links to have a local transform.
        unsafe {
            local_matrices::<L>(
                self.locals,
                #[inline(always)]
                |lane| batch.link(lane).0,
            )
        }
    }

    #[inline(always)]
    fn parents<L: Lanes>(self, batch: LaneLinks<'_>) -> Columns<L::F32> {
        // SAFETY: `new` found every index of the links to have a matrix.
        unsafe {
            load_matrices::<L, M>(
                self.out,
                #[inline(always)]
                |lane| batch.link(lane).1,
            )
        }
    }

    #[inline(always)]
    fn store<L: Lanes>(self, batch: LaneLinks<'_>, column: impl Fn(usize) -> [L::F32; 3]) {
        // Read first, since for all that the compiler knows the stores could change the links. But
        // sixteen do not fit the registers, so those are read as they are needed.
        let mut nodes = [0; WIDEST_VECTOR];
        for (lane, node) in nodes.iter_mut().enumerate().take(L::WIDTH) {
            *node = batch.link(lane).0;
        }
        // SAFETY: `new` found every index of the links to have a matrix.
        unsafe {
            store_matrices::<L, M>(
                self.out,
                #[inline(always)]
                |lane| match nodes.get(lane) {
                    Some(&node) if L::WIDTH < 16 => node,
                    _ => batch.link(lane).0,
                },
                column,
            );
        }
    }
}
