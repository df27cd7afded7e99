//! How the library sees a game's scene.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use super::Node;
use crate::{DVec3, Transform, Vec3};

/// A scene whose nodes go by dense indices of the game's choosing.
///
/// An array, slice or `Vec` of [`Node`] is one. So is a [`NodeColumns`](super::NodeColumns), over
/// fields of an engine's own structs. An engine may also implement this for its storage.
pub trait Nodes {
    /// One more than the highest index in use.
    fn count(&self) -> u32;

    /// A copy of a node; `None` if there is none at `index`. Any index may be asked for,
    /// [`NO_PARENT`](super::NO_PARENT) included.
    fn node(&self, index: u32) -> Option<Node>;

    /// The index of the node whose network id is `id`, which is never 0.
    ///
    /// It is asked only for a child that is changing parent or waiting for one. The default
    /// searches every node: a large scene should use the map that it has.
    fn find(&self, id: u32) -> Option<u32> {
        (0..self.count()).find(|&index| self.node(index).is_some_and(|node| node.id == id))
    }

    /// A node's position in `f64`, of which [`node`](Self::node) gives the nearest `f32`s. A scene
    /// that keeps `f64` gives it for every node, and is then published and placed in that precision.
    #[inline]
    fn position_f64(&self, index: u32) -> Option<DVec3> {
        let _ = index;
        None
    }
}

/// A scene that received transforms can be applied to.
pub trait NodesMut: Nodes {
    /// Sets a node's parent index and its transform in that parent's space.
    fn place(&mut self, index: u32, parent: u32, transform: Transform);

    /// Sets in `f64` the position that [`place`](Self::place) has just set to the nearest `f32`s.
    /// A scene that keeps `f64` implements it, with [`Nodes::position_f64`].
    #[inline]
    fn set_position_f64(&mut self, index: u32, position: DVec3) {
        let _ = (index, position);
    }

    /// Sets a node's scale. It is called only for an entity with a [`Scale`](super::Scale) record,
    /// so a game that sends none need not implement it.
    fn set_scale(&mut self, index: u32, scale: Vec3) {
        let _ = (index, scale);
    }
}

impl<T: AsRef<[Node]> + ?Sized> Nodes for T {
    #[inline]
    fn count(&self) -> u32 {
        u32::try_from(self.as_ref().len()).unwrap_or(u32::MAX)
    }

    #[inline]
    fn node(&self, index: u32) -> Option<Node> {
        self.as_ref().get(index as usize).copied()
    }
}

impl<T: AsRef<[Node]> + AsMut<[Node]> + ?Sized> NodesMut for T {
    #[inline]
    fn place(&mut self, index: u32, parent: u32, transform: Transform) {
        if let Some(node) = self.as_mut().get_mut(index as usize) {
            *node = Node { transform, parent, ..*node };
        }
    }

    #[inline]
    fn set_scale(&mut self, index: u32, scale: Vec3) {
        if let Some(node) = self.as_mut().get_mut(index as usize) {
            node.scale = scale;
        }
    }
}

/// A node's transform as it crosses the wire: relative to a parent that goes by its network id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Placement {
    /// The index of the node in this peer's scene.
    pub node: u32,
    /// The network id of its parent, or 0 for the world.
    pub parent_id: u32,
    /// In that parent's space.
    pub transform: Transform,
}

impl AsRef<Self> for Placement {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// A node lies beyond the capacity of whatever was to hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct NodeCapacityError {
    /// The index of the first node that did not fit.
    pub node: u32,
    /// The capacity to raise.
    pub capacity: usize,
}

impl fmt::Display for NodeCapacityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {} does not fit: raise the capacity of {} nodes", self.node, self.capacity)
    }
}

impl core::error::Error for NodeCapacityError {}
