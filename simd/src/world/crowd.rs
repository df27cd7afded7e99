//! Many characters of one rig, a character in each lane.
//!
//! All lanes are at the same joint, so every vector is full however thin the skeleton is. Most
//! joints follow their parent, whose matrices are then still across the lanes as they were worked
//! out. Any other parent is read back from the output.

use super::locals::LocalRows;
use super::matrix::{Columns, WorldMatrix, product};
use super::transfer::{column_of, load_matrices, local_matrices, store_matrices};
use crate::StridedMut;
use crate::lanes::{Kernel, Lanes};

/// How many joints' local matrices are worked out before their products, which then wait for no
/// division.
const AHEAD: usize = 8;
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
            // SAFETY: the group's characters are among the crowd's, whose joints are below `count`.
            unsafe {
                group::<L, M>(links, locals.starting_at(start), out.window(start, usize::MAX))
            };
        }
        Some(())
    }
}

/// Resolves the first `L::WIDTH` characters.
///
/// # Safety
/// `locals` and `out` must hold that many, and every index in `links` be below its length.
#[inline(always)]
unsafe fn group<L: Lanes, M: WorldMatrix>(
    links: &[[u32; 2]],
    locals: impl LocalRows,
    out: StridedMut<'_, M>,
) {
    let (mut previous, mut world) = (None, [[L::splat(0.0); 3]; 4]);
    let character = characters::<L>(links.len());
    let mut waiting = [world; AHEAD];
    for links in links.chunks(AHEAD) {
        for (&[joint, _], local) in links.iter().zip(&mut waiting) {
            // SAFETY: the view starts at a joint of the first character, so it has the others'.
            *local = unsafe { local_matrices::<L>(locals.starting_at(joint as usize), character) };
        }
        for (&[joint, parent], local) in links.iter().zip(&waiting) {
            if joint == parent {
                world = *local;
            } else {
                if previous != Some(parent) {
                    let parents = out.window(parent as usize, usize::MAX);
                    // SAFETY: as above.
                    world = unsafe { load_matrices::<L, M>(parents, character) };
                }
                multiply_row::<L, 0>(&mut world, local);
                multiply_row::<L, 1>(&mut world, local);
                multiply_row::<L, 2>(&mut world, local);
            }
            // SAFETY: as above.
            unsafe {
                store_matrices::<L, M>(
                    out.window(joint as usize, usize::MAX),
                    character,
                    #[inline(always)]
                    |column| column_of(&world, column),
                );
            }
            previous = Some(joint);
        }
    }
}

/// A row of a product needs only that row of the parent, so it can take its place in the registers.
#[inline(always)]
#[expect(clippy::indexing_slicing, reason = "the row is a constant")]
fn multiply_row<L: Lanes, const ROW: usize>(
    [x, y, z, t]: &mut Columns<L::F32>,
    local: &Columns<L::F32>,
) {
    let row = [x[ROW], y[ROW], z[ROW], t[ROW]];
    t[ROW] = product(row, local[3], 3);
    x[ROW] = product(row, local[0], 0);
    y[ROW] = product(row, local[1], 1);
    z[ROW] = product(row, local[2], 2);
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
