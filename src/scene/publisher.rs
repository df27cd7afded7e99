//! The sending side of frames: from a scene to what crosses the wire.

use super::frame::walk_up;
use super::place::UnalignedDVec3;
use super::{
    DFrame, Frame, FrameError, NO_PARENT, Node, NodeCapacityError, Nodes, Placement, Scale,
};
use crate::constant::first;
use crate::record::{Strided, Transforms, Vectors};
use crate::storage::{claim, parts};
use crate::{DTransform, DVec3, Storage, StorageError, Transform, member};

/// What a [`Publisher`] has met, summed over its captures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct PublisherCounters {
    /// Children of a parent with no network id, which were published in world space. Each costs a
    /// matrix multiplication per level, and bandwidth whenever an ancestor moves.
    pub unnameable_frames: u64,
    /// Nodes left out because their parents lead to no root: see [`FrameError`].
    pub broken_chains: u64,
}

/// What one capture found: parallel slices, with an entry for each networked node in index order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Published<'a> {
    /// The nodes' indices.
    pub nodes: &'a [u32],
    /// Their network ids.
    pub ids: &'a [u32],
    /// Their parents' network ids, with 0 for the world.
    pub parent_ids: &'a [u32],
    /// Their transforms, in those parents' spaces. From a scene that keeps `f64` positions, capture
    /// [`parts`](Self::parts) in their place.
    pub transforms: &'a [Transform],
    /// The positions of those, in the scene's own precision.
    pub positions: Vectors<'a>,
    /// Their own scales, for a game that sends them.
    pub scales: &'a [Scale],
}

impl<'a> Published<'a> {
    /// The [`transforms`](Self::transforms), with the [`positions`](Self::positions) that the scene has.
    pub fn parts(&self) -> Transforms<'a> {
        Transforms::relocated(self.transforms, self.positions)
    }

    /// The same entries one at a time, as a rewinder takes them.
    pub fn placements(&self) -> impl Iterator<Item = Placement> {
        let entries = self.nodes.iter().zip(self.parent_ids).zip(self.transforms);
        entries.map(|((&node, &parent_id), &transform)| Placement { node, parent_id, transform })
    }
}

/// Works out what to send for each networked node of a scene.
///
/// A child of a networked parent is published as an offset from it. A parent with no network id
/// cannot be named, so its child is published in world space.
#[derive(Clone, Debug)]
pub struct Publisher<S> {
    storage: S,
    capacity: usize,
    counters: PublisherCounters,
}

parts! {
    /// What [`Published`] lends.
    struct PublisherParts / PublisherPartsMut(capacity: usize) {
        indices: [u32; *capacity],
        ids: [u32; *capacity],
        parent_ids: [u32; *capacity],
        transforms: [Transform; *capacity],
        scales: [Scale; *capacity],
        doubles: [UnalignedDVec3; *capacity],
    }
}

impl Publisher<()> {
    /// The storage for `capacity` networked nodes.
    pub const fn storage_words(capacity: usize) -> usize {
        PublisherParts::words(&capacity)
    }
}

impl<S: Storage> Publisher<S> {
    /// A publisher for up to `capacity` networked nodes.
    ///
    /// # Errors
    /// If the storage is shorter than [`storage_words`](Publisher::storage_words).
    pub fn new(capacity: usize, mut storage: S) -> Result<Self, StorageError> {
        claim(storage.as_mut(), Publisher::storage_words(capacity))?;
        Ok(Self { storage, capacity, counters: PublisherCounters::default() })
    }

    /// Reads the scene as it stands. Call it once a tick, after simulating.
    ///
    /// # Errors
    /// If the scene has more networked nodes than the capacity.
    pub fn capture(
        &mut self,
        nodes: &(impl Nodes + ?Sized),
    ) -> Result<Published<'_>, NodeCapacityError> {
        let capacity = self.capacity;
        let PublisherPartsMut { indices, ids, parent_ids, transforms, scales, doubles, .. } =
            PublisherPartsMut::take(&mut self.storage.as_mut(), &self.capacity);
        let values = transforms.iter_mut().zip(scales);
        let mut entries = indices.iter_mut().zip(ids).zip(parent_ids).zip(values);
        let (mut len, mut has_doubles) = (0, false);
        for index in 0..nodes.count() {
            let Some(node) = nodes.node(index).filter(|node| node.id != 0) else { continue };
            let double = nodes.position_f64(index);
            let Ok((named, own, double)) = publish(nodes, &node, double, &mut self.counters) else {
                self.counters.broken_chains += 1;
                continue;
            };
            let (((at, id), parent_id), (transform, scale)) =
                entries.next().ok_or(NodeCapacityError { node: index, capacity })?;
            (*at, *id, *parent_id, *transform) = (index, node.id, named, own);
            if let Some((position, to)) = double.zip(doubles.get_mut(len)) {
                (*to, has_doubles) = (bytemuck::cast(position), true);
            }
            (*scale, len) = (node.scale.into(), len + 1);
        }

        let parts = PublisherParts::take(&mut self.storage.as_ref(), &self.capacity);
        let [nodes, ids, parent_ids] =
            [parts.indices, parts.ids, parts.parent_ids].map(|all| first(all, len));
        let (transforms, scales) = (first(parts.transforms, len), first(parts.scales, len));
        let positions = match has_doubles {
            true => Vectors::F64(Strided::cast(first(parts.doubles, len))),
            false => Vectors::F32(Strided::member(transforms, member!(Transform, position))),
        };
        Ok(Published { nodes, ids, parent_ids, transforms, positions, scales })
    }

    /// What has been met so far.
    pub fn counters(&self) -> PublisherCounters {
        self.counters
    }
}

/// The parent id and the transform to send for `node`, and its position again if it has a `double` one.
fn publish(
    nodes: &(impl Nodes + ?Sized),
    node: &Node,
    double: Option<DVec3>,
    counters: &mut PublisherCounters,
) -> Result<(u32, Transform, Option<DVec3>), FrameError> {
    if node.parent == NO_PARENT {
        return Ok((0, node.transform, double));
    }
    if let Some(parent) = nodes.node(node.parent).filter(|parent| parent.id != 0) {
        walk_up(nodes, node.parent, |_, _| {})?;
        return Ok((parent.id, node.transform, double));
    }
    let (world, double) = match double {
        Some(position) => {
            let local = DTransform { position, ..node.transform.into() };
            let world = DFrame::of(nodes, node.parent)?.to_world(local);
            (world.to_f32(), Some(world.position))
        }
        None => (Frame::of(nodes, node.parent)?.to_world(node.transform), None),
    };
    counters.unnameable_frames += 1;
    Ok((0, world, double))
}
