//! World matrices for a forest of nodes, or model-space matrices for a skeleton.

use core::fmt;

use posewire_simd::{Levels, crowd_matrices, invariant, translate_from, world_matrices};

use super::place::UnalignedDVec3;
use super::{Locals, NO_PARENT, Node, WorldMatrix};
use crate::constant::first;
use crate::record::{AsStrided, AsStridedMut, Strided, StridedMut};
use crate::storage::{claim, parts};
use crate::{Backend, DVec3, Storage, StorageError, member};

/// Why a forest could not be ordered or resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum HierarchyError {
    /// There are more nodes than the capacity.
    #[non_exhaustive]
    TooManyNodes {
        /// How many there are.
        nodes: usize,
        /// The capacity to raise.
        capacity: usize,
    },
    /// A parent index names no node.
    #[non_exhaustive]
    ParentOutOfRange {
        /// The child.
        node: u32,
        /// Its parent index.
        parent: u32,
    },
    /// A node is its own ancestor, or its own parent.
    #[non_exhaustive]
    Cycle {
        /// A node on the cycle.
        node: u32,
    },
    /// There are fewer local transforms or matrices than nodes.
    #[non_exhaustive]
    TooShort {
        /// How many nodes there are.
        nodes: usize,
        /// How many local transforms there are.
        locals: usize,
        /// How many matrices there are.
        matrices: usize,
    },
}

impl fmt::Display for HierarchyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManyNodes { nodes, capacity } => {
                write!(f, "there are {nodes} nodes: raise the capacity of {capacity}")
            }
            Self::ParentOutOfRange { node, parent } => {
                write!(f, "node {node} has parent {parent}, which is out of range")
            }
            Self::Cycle { node } => write!(f, "node {node} is its own ancestor"),
            Self::TooShort { nodes, locals, matrices } => {
                write!(f, "{nodes} nodes have {locals} local transforms and {matrices} matrices")
            }
        }
    }
}

impl core::error::Error for HierarchyError {}

/// A forest's nodes in an order that puts parents first, from which it resolves world matrices.
///
/// The forest may be of any depth, with its nodes in any order.
///
/// ```
/// use posewire::scene::{Hierarchy, Locals, NO_PARENT};
/// use posewire::{Affine, Quat, Vec3};
///
/// let mut arm = Hierarchy::new(3, [0; Hierarchy::storage_words(3)])?;
/// arm.set_parents(&[NO_PARENT, 0, 1])?;
///
/// let (offsets, rotations) = ([Vec3::new(0.0, 2.0, 0.0); 3], [Quat::IDENTITY; 3]);
/// let mut model = [Affine::IDENTITY; 3];
/// arm.resolve(Locals::unscaled(&offsets, &rotations), &mut model)?;
/// assert_eq!(model[2].translation.y, 6.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hierarchy<S> {
    storage: S,
    capacity: usize,
    nodes: usize,
    levels: usize,
    /// Whether the stored parents are those of the order.
    is_current: bool,
    backend: Backend,
}

parts! {
    struct HierarchyParts / HierarchyPartsMut(capacity: usize) {
        /// The order: each node and its parent, and where each level of those ends.
        links: [[u32; 2]; *capacity],
        ends: [u32; *capacity],
        /// What that is worked out from.
        parents: [u32; *capacity],
        depths: [u32; *capacity],
        /// Room for translations in `f64`.
        translations: [UnalignedDVec3; *capacity],
    }
}

impl Hierarchy<()> {
    /// The storage for `capacity` nodes.
    pub const fn storage_words(capacity: usize) -> usize {
        HierarchyParts::words(&capacity)
    }
}

impl<S: Storage> Hierarchy<S> {
    /// An empty forest with room for `capacity` nodes.
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](Hierarchy::storage_words).
    pub fn new(capacity: usize, mut storage: S) -> Result<Self, StorageError> {
        claim(storage.as_mut(), Hierarchy::storage_words(capacity))?;
        let backend = Backend::detect();
        Ok(Self { storage, capacity, nodes: 0, levels: 0, is_current: true, backend })
    }

    /// Resolves on `backend`, and not on the fastest.
    pub const fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
    }

    /// Orders the forest, given each node's parent index or [`NO_PARENT`]. It takes linear time,
    /// and only compares them if they are as before.
    ///
    /// # Errors
    /// If they are too many or are no forest. The last good order stays in force.
    pub fn set_parents(
        &mut self,
        parents: &(impl AsStrided<u32> + ?Sized),
    ) -> Result<(), HierarchyError> {
        self.order(parents.as_strided())
    }

    /// Writes each node's world matrix to `out`, as [`Affine`](crate::Affine) or
    /// [`Mat4`](crate::Mat4). Threads may share one hierarchy, as the characters of one rig do.
    ///
    /// A non-uniform scale above a turned child shears it, and the matrices keep that shear. A zero
    /// scale flattens a node's descendants, and a NaN spreads to them and no further.
    ///
    /// # Errors
    /// If `locals` or `out` is shorter than the forest. Nothing is written.
    pub fn resolve<M: WorldMatrix>(
        &self,
        locals: Locals<'_>,
        out: &mut (impl AsStridedMut<M> + ?Sized),
    ) -> Result<(), HierarchyError> {
        let out = out.as_strided_mut();
        match world_matrices(self.backend, self.by_depth(), locals, out) {
            true => Ok(()),
            false => Err(too_short(self.nodes, locals, out.as_read())),
        }
    }

    /// As [`resolve`](Self::resolve), for `characters` skeletons that all have this shape. Both
    /// `locals` and `out` hold one character's joints after another's.
    ///
    /// It gives the same bits as resolving each alone, and is faster from four characters on.
    ///
    /// # Errors
    /// If `locals` or `out` is shorter than all the characters' joints. Nothing is written.
    pub fn resolve_crowd<M: WorldMatrix>(
        &self,
        characters: usize,
        locals: Locals<'_>,
        out: &mut (impl AsStridedMut<M> + ?Sized),
    ) -> Result<(), HierarchyError> {
        let out = out.as_strided_mut();
        match crowd_matrices(self.backend, self.by_depth(), characters, locals, out) {
            true => Ok(()),
            false => Err(too_short(self.nodes.saturating_mul(characters), locals, out.as_read())),
        }
    }

    /// As [`resolve`](Self::resolve), for a space whose origin is at `origin` in the world and whose
    /// axes are the world's. With the camera's position there, what is near it is drawn precisely
    /// however far both are from the world's origin.
    ///
    /// # Errors
    /// As for `resolve`.
    pub fn resolve_relative<M: WorldMatrix>(
        &mut self,
        locals: Locals<'_>,
        origin: DVec3,
        out: &mut (impl AsStridedMut<M> + ?Sized),
    ) -> Result<(), HierarchyError> {
        self.resolve(locals, out)?;
        let HierarchyPartsMut { links, translations, .. } =
            HierarchyPartsMut::take(&mut self.storage.as_mut(), &self.capacity);
        let exact =
            StridedMut::cast(invariant!(translations.get_mut(..self.nodes)).unwrap_or_default());
        let links = invariant!(links.get(..self.nodes)).unwrap_or_default();
        invariant!(translate_from(origin, links, locals, exact, out.as_strided_mut()));
        Ok(())
    }

    /// [`set_parents`](Self::set_parents) and then [`resolve`](Self::resolve), for a scene of
    /// [`Node`]s.
    ///
    /// # Errors
    /// As for those. No matrix is written.
    pub fn update<M: WorldMatrix>(
        &mut self,
        nodes: &[Node],
        out: &mut (impl AsStridedMut<M> + ?Sized),
    ) -> Result<(), HierarchyError> {
        self.order(Strided::member(nodes, member!(Node, parent)))?;
        self.resolve(Locals::of_nodes(nodes), out)
    }

    fn by_depth(&self) -> Levels<'_> {
        let HierarchyParts { links, ends, .. } =
            HierarchyParts::take(&mut self.storage.as_ref(), &self.capacity);
        Levels { links: first(links, self.nodes), ends: first(ends, self.levels) }
    }

    fn order(&mut self, given: Strided<'_, u32>) -> Result<(), HierarchyError> {
        let (nodes, capacity) = (given.len(), self.capacity.min(NO_PARENT as usize));
        if nodes > capacity {
            return Err(HierarchyError::TooManyNodes { nodes, capacity });
        }
        let HierarchyPartsMut { links, ends, parents, depths, .. } =
            HierarchyPartsMut::take(&mut self.storage.as_mut(), &self.capacity);
        let [ends, parents, depths] =
            [ends, parents, depths].map(|all| invariant!(all.get_mut(..nodes)).unwrap_or_default());

        self.is_current &= nodes == self.nodes;
        for (node, stored) in parents.iter_mut().enumerate() {
            let parent = given.get(node).unwrap_or(NO_PARENT);
            self.is_current &= core::mem::replace(stored, parent) == parent;
        }
        if !self.is_current {
            let levels = measure_depths(parents, depths)?;
            sort_by_depth(parents, depths, ends.get_mut(..levels).unwrap_or_default(), links);
            (self.nodes, self.levels, self.is_current) = (nodes, levels, true);
        }
        Ok(())
    }
}

fn too_short<M: WorldMatrix>(
    nodes: usize,
    locals: Locals<'_>,
    out: Strided<'_, M>,
) -> HierarchyError {
    HierarchyError::TooShort { nodes, locals: locals.count(), matrices: out.len() }
}

/// Gives each node its depth, counting roots as 1, and returns the greatest.
fn measure_depths(parents: &[u32], depths: &mut [u32]) -> Result<usize, HierarchyError> {
    const UNKNOWN: u32 = 0;
    const ON_THE_WAY: u32 = u32::MAX;
    depths.fill(UNKNOWN);
    let mut deepest = 0;
    for start in (0..NO_PARENT).take(parents.len()) {
        // Up to a node of known depth, then up again to number the way. No node is on two ways.
        let (mut child, mut node, mut steps) = (start, start, 0u32);
        let base = loop {
            let entry = depths.get_mut(node as usize).zip(parents.get(node as usize));
            match entry {
                _ if node == NO_PARENT => break 0,
                None => return Err(HierarchyError::ParentOutOfRange { node: child, parent: node }),
                Some((&mut ON_THE_WAY, _)) => return Err(HierarchyError::Cycle { node }),
                Some((depth @ &mut UNKNOWN, &parent)) => {
                    (*depth, child, node, steps) = (ON_THE_WAY, node, parent, steps + 1);
                }
                Some((&mut depth, _)) => break depth,
            }
        };
        deepest = deepest.max(base + steps);
        let mut node = start as usize;
        for step in (0..steps).rev() {
            let Some((depth, &parent)) = depths.get_mut(node).zip(parents.get(node)) else { break };
            (*depth, node) = (base + step + 1, parent as usize);
        }
    }
    Ok(deepest as usize)
}

/// A counting sort. It keeps index order within a level, so that memory is read forwards.
fn sort_by_depth(parents: &[u32], depths: &[u32], ends: &mut [u32], links: &mut [[u32; 2]]) {
    // Each level's count goes into the next one's entry, so that the sums are where levels start.
    ends.fill(0);
    for &depth in depths {
        if let Some(count) = ends.get_mut(depth as usize) {
            *count += 1;
        }
    }
    let mut sum = 0;
    for entry in &mut *ends {
        sum += *entry;
        *entry = sum;
    }
    for (node, (&parent, &depth)) in (0..NO_PARENT).zip(parents.iter().zip(depths)) {
        let Some(next) = ends.get_mut((depth as usize).wrapping_sub(1)) else { continue };
        if let Some(link) = links.get_mut(*next as usize) {
            *link = [node, if parent == NO_PARENT { node } else { parent }];
        }
        *next += 1;
    }
}
