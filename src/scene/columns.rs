//! An engine's nodes, read and written where they lie.

use super::{Locals, Node, Nodes, NodesMut};
use crate::record::{RotationsMut, Strided, StridedMut, VectorsMut};
use crate::{DVec3, Transform, Vec3};

/// A scene whose nodes are fields of an engine's own structs or arrays, in its own conventions.
/// `docs/scene.md` has an example.
///
/// It has as many nodes as its shortest column.
#[derive(Clone, Copy, Debug)]
pub struct NodeColumns<'a> {
    positions: VectorsMut<'a>,
    rotations: RotationsMut<'a>,
    parents: StridedMut<'a, u32>,
    teleports: Option<StridedMut<'a, u32>>,
    scales: Option<VectorsMut<'a>>,
    ids: Option<Strided<'a, u32>>,
    count: usize,
}

impl<'a> NodeColumns<'a> {
    /// Unscaled nodes that are not networked and never teleport. A parent is an index, or
    /// [`NO_PARENT`](super::NO_PARENT).
    pub fn new(
        positions: VectorsMut<'a>,
        rotations: RotationsMut<'a>,
        parents: StridedMut<'a, u32>,
    ) -> Self {
        let count = positions.as_read().len().min(rotations.as_read().len()).min(parents.len());
        Self { positions, rotations, parents, teleports: None, scales: None, ids: None, count }
    }

    /// Adds teleport counters.
    #[must_use]
    pub fn with_teleports(self, teleports: StridedMut<'a, u32>) -> Self {
        Self { teleports: Some(teleports), count: self.count.min(teleports.len()), ..self }
    }

    /// Adds scales.
    #[must_use]
    pub fn with_scales(self, scales: VectorsMut<'a>) -> Self {
        Self { scales: Some(scales), count: self.count.min(scales.as_read().len()), ..self }
    }

    /// Adds network ids, which a presenter and a hierarchy do not need.
    #[must_use]
    pub fn with_ids(self, ids: Strided<'a, u32>) -> Self {
        Self { ids: Some(ids), count: self.count.min(ids.len()), ..self }
    }

    /// For [`Hierarchy::set_parents`](super::Hierarchy::set_parents).
    pub fn parents(&self) -> Strided<'a, u32> {
        self.parents.as_read().window(0, self.count)
    }

    /// For [`Hierarchy::resolve`](super::Hierarchy::resolve).
    pub fn locals(&self) -> Locals<'_> {
        match &self.scales {
            Some(scales) => Locals::new(&self.positions, &self.rotations, scales),
            None => Locals::unscaled(&self.positions, &self.rotations),
        }
    }
}

impl Nodes for NodeColumns<'_> {
    #[inline]
    fn count(&self) -> u32 {
        u32::try_from(self.count).unwrap_or(u32::MAX)
    }

    /// Only the count decides whether there is a node, so a part that is not used is not read.
    #[inline(always)]
    fn node(&self, index: u32) -> Option<Node> {
        let index = Some(index as usize).filter(|&index| index < self.count)?;
        let transform = Transform {
            position: self.positions.as_read().get(index).unwrap_or(Vec3::ZERO),
            teleports: self.teleports.and_then(|it| it.as_read().get(index)).unwrap_or(0),
            rotation: self.rotations.as_read().get(index).unwrap_or(Transform::IDENTITY.rotation),
        };
        Some(Node {
            transform,
            scale: self.scales.and_then(|it| it.as_read().get(index)).unwrap_or(Vec3::ONE),
            parent: self.parents.as_read().get(index)?,
            id: self.ids.and_then(|it| it.get(index)).unwrap_or(0),
        })
    }

    #[inline]
    fn position_f64(&self, index: u32) -> Option<DVec3> {
        let VectorsMut::F64(positions) = self.positions else { return None };
        positions.as_read().get(index as usize)
    }
}

impl NodesMut for NodeColumns<'_> {
    #[inline(always)]
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        let index = index as usize;
        self.parents.set(index, parent);
        self.positions.set(index, transform.position);
        self.rotations.set(index, transform.rotation);
        if let Some(teleports) = self.teleports {
            teleports.set(index, transform.teleports);
        }
    }

    #[inline(always)]
    fn set_position_f64(&mut self, index: u32, position: DVec3) {
        if let VectorsMut::F64(positions) = self.positions {
            positions.set(index as usize, position);
        }
    }

    #[inline]
    fn set_scale(&mut self, index: u32, scale: Vec3) {
        if let Some(scales) = self.scales {
            scales.set(index as usize, scale);
        }
    }
}
