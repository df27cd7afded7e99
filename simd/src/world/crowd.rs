//! Many characters of one rig, a character in each lane.
//!
//! All lanes are at the same joint, so every vector is full however thin the skeleton is. A run of
//! joints takes two passes: their local matrices into a buffer, where the second turns each into
//! its world matrix. A parent in the same run is then still across the lanes, as it was worked out.
//! Any other is read back from the output.

use core::cell::Cell;

use bytemuck::Zeroable;
use heapless::Vec;

use super::locals::LocalRows;
use super::matrix::{Columns, WorldMatrix, product_column};
use super::transfer::{load_matrices, local_matrices, store_matrices};
use crate::lanes::{Kernel, Lanes};
use crate::{StridedMut, invariant};

/// The most joints in a run. Its matrices stay in the nearest cache.
const RUN: usize = 32;
/// Larger rigs are taken in order of depth, however they are stored.
const MAX_REORDERED: usize = 256;

/// `characters` skeletons, one after another in both `locals` and `out`.
pub(super) struct Crowd<'a, R, M> {
    /// Each joint and its parent, parents first. A root gives itself twice.
    pub(super) links: &'a [[u32; 2]],
    pub(super) characters: usize,
    pub(super) locals: R,
    pub(super) out: StridedMut<'a, M>,
    /// Both `locals` and `out` have at least this many.
    pub(super) count: usize,
}

impl<R: LocalRows, M: WorldMatrix> Kernel for Crowd<'_, R, M> {
    /// `None` if the characters do not fill several lanes, or an index is out of range.
    type Output = Option<()>;

    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<()> {
        // AVX-512 is taken for its registers. Sixteen lanes cost more to transpose than they save.
        self.resolve::<L::AtMostEight>()
    }
}

impl<R: LocalRows, M: WorldMatrix> Crowd<'_, R, M> {
    #[inline(always)]
    fn resolve<L: Lanes>(self) -> Option<()> {
        let Self { links, characters, locals, out, count } = self;
        let (joints, last) = (links.len(), characters.checked_sub(L::WIDTH)?);
        let is_inside = links.as_flattened().iter().all(|&joint| (joint as usize) < joints);
        if L::WIDTH == 1 || !is_inside || joints.checked_mul(characters)? > count {
            return None;
        }
        let mut room = [[0; 2]; MAX_REORDERED];
        let links = in_stored_order(links, &mut room).unwrap_or(links);
        for first in (0..characters).step_by(L::WIDTH) {
            // The last group goes over some characters again, which is cheaper than a part group.
            let start = first.min(last) * joints;
            let (locals, out) = (locals.starting_at(start), out.window(start, usize::MAX));
            for run in links.chunks(RUN) {
                // SAFETY: the group's characters are among the crowd's, whose joints are below `count`.
                invariant!(unsafe { resolve_run::<L, M>(run, joints, locals, out) });
            }
        }
        Some(())
    }
}

/// Resolves the joints in `run` of the first `L::WIDTH` characters, which have `joints` each.
///
/// # Safety
/// `locals` and `out` must hold that many characters, and every index in `run` be below `joints`.
#[inline(always)]
unsafe fn resolve_run<L: Lanes, M: WorldMatrix>(
    run: &[[u32; 2]],
    joints: usize,
    locals: impl LocalRows,
    out: StridedMut<'_, M>,
) -> Option<()> {
    let character = characters::<L>(joints);
    let mut matrices = Matrices::<L>::new();
    for &[joint, _] in run {
        // SAFETY: the view starts at a joint of the first character, so it has the others'.
        let local = unsafe { local_matrices::<L>(locals.starting_at(joint as usize), character) };
        matrices.push(local).ok()?;
    }
    matrices.push(Zeroable::zeroed()).ok()?;

    let matrices = Cell::from_mut(matrices.as_mut_slice()).as_slice_of_cells();
    let spare = matrices.last()?;
    for (&[joint, parent], matrix) in run.iter().zip(matrices) {
        let to = out.window(joint as usize, usize::MAX);
        if joint == parent {
            // SAFETY: as above.
            unsafe {
                store_matrices::<L, M>(
                    to,
                    character,
                    #[inline(always)]
                    |index| column(matrix, index).get(),
                );
            }
            continue;
        }
        let place = match place_in(run, parent) {
            Some(place) => place,
            None => {
                let parents = out.window(parent as usize, usize::MAX);
                // SAFETY: as above.
                spare.set(unsafe { load_matrices::<L, M>(parents, character) });
                run.len()
            }
        };
        let above = matrices.get(place)?;
        // SAFETY: as above.
        unsafe {
            store_matrices::<L, M>(
                to,
                character,
                #[inline(always)]
                |index| multiply_column::<L>(above, matrix, index),
            );
        }
    }
    Some(())
}

/// A matrix for each joint of a run, and a last one for a parent that is read back.
type Matrices<L> = Vec<Columns<<L as Lanes>::F32>, { RUN + 1 }>;

/// Where `joint` is in `run`, if that is where [`in_stored_order`] would put it.
#[inline(always)]
fn place_in(run: &[[u32; 2]], joint: u32) -> Option<usize> {
    let place = joint.wrapping_sub(run.first()?[0]) as usize;
    (run.get(place)?[0] == joint).then_some(place)
}

/// Turns one column of a local matrix into that of the world matrix, and gives it.
#[inline(always)]
fn multiply_column<L: Lanes>(
    parent: &Cell<Columns<L::F32>>,
    matrix: &Cell<Columns<L::F32>>,
    index: usize,
) -> [L::F32; 3] {
    let product = product_column(&parent.get(), column(matrix, index).get(), index);
    column(matrix, index).set(product);
    product
}

#[inline(always)]
fn column<F>(matrix: &Cell<Columns<F>>, index: usize) -> &Cell<[F; 3]> {
    let columns @ [first, ..] = matrix.as_array_of_cells();
    invariant!(columns.get(index)).unwrap_or(first)
}

/// How far each lane's character is from the first.
#[inline(always)]
fn characters<L: Lanes>(joints: usize) -> impl Fn(usize) -> usize + Copy {
    #[inline(always)]
    move |lane| lane % L::WIDTH * joints
}

/// `links` in the order of the joints in memory, if that puts parents first too, as in most rigs.
/// Each character is then read and written from front to back, which the caches foresee.
fn in_stored_order<'a>(links: &[[u32; 2]], room: &'a mut [[u32; 2]]) -> Option<&'a [[u32; 2]]> {
    let ordered = room.get_mut(..links.len())?;
    for &link @ [joint, parent] in links {
        *ordered.get_mut(joint as usize).filter(|_| parent <= joint)? = link;
    }
    Some(ordered)
}
