//! One node's space, found by walking up to its root.

use core::fmt;

use super::{NO_PARENT, Node, Nodes};
use crate::{Affine, Quat, Transform};

/// Why a node's space could not be found or entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FrameError {
    /// An index names no node.
    #[non_exhaustive]
    NoSuchNode {
        /// That index.
        index: u32,
    },
    /// The ancestors form a cycle, or there are more than [`Frame::MAX_DEPTH`].
    #[non_exhaustive]
    TooDeep {
        /// The node that the walk began at.
        node: u32,
    },
    /// A scale is zero or a value is not finite, so the space cannot be entered.
    Singular,
}

impl fmt::Display for FrameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchNode { index } => write!(f, "there is no node {index}"),
            Self::TooDeep { node } => {
                write!(f, "node {node} is in a cycle or a chain of more than {}", Frame::MAX_DEPTH)
            }
            Self::Singular => f.write_str("the frame has a zero scale or is not finite"),
        }
    }
}

impl core::error::Error for FrameError {}

/// The space that a node's children are in, as seen from the world.
///
/// Positions convert exactly, through the scale and shear of every ancestor. A rotation cannot
/// hold shear, so rotations convert through the ancestors' rotations alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Frame {
    matrix: Affine,
    rotation: Quat,
    teleports: u32,
}

impl Frame {
    /// The longest chain of parents that publishing, placing and smoothing follow. A longer one is
    /// taken for a cycle. A later release may raise it, and world matrices have no such limit.
    pub const MAX_DEPTH: usize = 64;

    /// The space of the roots.
    pub const WORLD: Self =
        Self { matrix: Affine::IDENTITY, rotation: Quat::IDENTITY, teleports: 0 };

    /// The space of the node at `index`, or the world's for [`NO_PARENT`]. It costs one matrix
    /// multiplication for each level.
    ///
    /// # Errors
    /// If the chain of parents does not reach a root.
    pub fn of(nodes: &(impl Nodes + ?Sized), index: u32) -> Result<Self, FrameError> {
        let mut frame = Self::WORLD;
        walk_up(nodes, index, |_, Node { transform, scale, .. }| {
            frame = Self {
                matrix: Affine::new(transform.position, transform.rotation, scale) * frame.matrix,
                rotation: transform.rotation.normalize() * frame.rotation,
                teleports: transform.teleports.wrapping_add(frame.teleports),
            };
        })?;
        Ok(frame)
    }

    /// The matrix from this space to the world's.
    pub fn matrix(&self) -> Affine {
        self.matrix
    }

    /// Takes a transform from this space to the world's. Its teleport counter gains those of its
    /// ancestors, because it jumps whenever one of them does.
    pub fn to_world(&self, local: Transform) -> Transform {
        Transform {
            position: self.matrix.transform_point(local.position),
            teleports: local.teleports.wrapping_add(self.teleports),
            rotation: self.rotation * local.rotation,
        }
    }

    /// Undoes [`to_world`](Self::to_world).
    ///
    /// # Errors
    /// [`FrameError::Singular`], if no finite position in this space lands there.
    pub fn to_local(&self, world: Transform) -> Result<Transform, FrameError> {
        let position = self.matrix.inverse_transform_point(world.position);
        Ok(Transform {
            position: position.ok_or(FrameError::Singular)?,
            teleports: world.teleports.wrapping_sub(self.teleports),
            rotation: self.rotation.conjugate() * world.rotation,
        })
    }
}

/// Visits the node at `start` and then its ancestors, [`Frame::MAX_DEPTH`] in all at most.
#[inline]
pub(super) fn walk_up(
    nodes: &(impl Nodes + ?Sized),
    start: u32,
    mut visit: impl FnMut(u32, Node),
) -> Result<(), FrameError> {
    let mut index = start;
    for _ in 0..Frame::MAX_DEPTH {
        if index == NO_PARENT {
            break;
        }
        let node = nodes.node(index).ok_or(FrameError::NoSuchNode { index })?;
        visit(index, node);
        index = node.parent;
    }
    if index == NO_PARENT { Ok(()) } else { Err(FrameError::TooDeep { node: start }) }
}
