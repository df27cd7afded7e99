//! The local transforms that world matrices are made from.

use bytemuck::{Pod, Zeroable};

use super::unchecked::Values;
use crate::{AsRotations, AsVectors, Quat, Rotations, Strided, Transform, Vec3, Vectors};

/// The parent index of a root.
pub const NO_PARENT: u32 = u32::MAX;

/// One node of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Node {
    /// In the parent's space.
    pub transform: Transform,
    /// Along the node's own axes. It is sent only as a record of its own.
    pub scale: Vec3,
    /// The parent's index, or [`NO_PARENT`].
    pub parent: u32,
    /// The network id, or 0 for a node that is not networked.
    pub id: u32,
}

impl Node {
    /// An unscaled root at the origin that is not networked. It serves as an unused entry.
    pub const EMPTY: Self = Self::new(0, Transform::IDENTITY);

    /// An unscaled root.
    pub const fn new(id: u32, transform: Transform) -> Self {
        Self { transform, scale: Vec3::ONE, parent: NO_PARENT, id }
    }
}

impl Default for Node {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Each node's translation, rotation and scale, borrowed from wherever the engine keeps them.
#[derive(Clone, Copy, Debug)]
pub struct Locals<'a>(pub(super) Source<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Source<'a> {
    Nodes(&'a [Node]),
    Fields(Fields<Strided<'a, Vec3>, Strided<'a, Quat>>),
    /// At least one is converted as it is read.
    Foreign(Fields<Vectors<'a>, Rotations<'a>>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fields<V, R> {
    positions: V,
    rotations: R,
    scales: V,
}

impl<'a> Locals<'a> {
    /// From three slices, or fields of the engine's own structs in its own conventions. Rotations
    /// need not be normalised.
    #[inline]
    pub fn new(
        positions: &'a (impl AsVectors + ?Sized),
        rotations: &'a (impl AsRotations + ?Sized),
        scales: &'a (impl AsVectors + ?Sized),
    ) -> Self {
        Self::of(positions.as_vectors(), rotations.as_rotations(), scales.as_vectors())
    }

    /// As [`new`](Self::new), with no scale, as most skeletons have.
    #[inline]
    pub fn unscaled(
        positions: &'a (impl AsVectors + ?Sized),
        rotations: &'a (impl AsRotations + ?Sized),
    ) -> Self {
        // SAFETY: with a stride of zero, every value is the one constant.
        let scales = unsafe { Strided::from_raw_parts(&Vec3::ONE, 0, usize::MAX) };
        Self::of(positions.as_vectors(), rotations.as_rotations(), Vectors::F32(scales))
    }

    #[inline]
    fn of(positions: Vectors<'a>, rotations: Rotations<'a>, scales: Vectors<'a>) -> Self {
        Self(match (positions, rotations, scales) {
            (Vectors::F32(positions), Rotations::Xyzw(rotations), Vectors::F32(scales)) => {
                Source::Fields(Fields { positions, rotations, scales })
            }
            _ => Source::Foreign(Fields { positions, rotations, scales }),
        })
    }

    /// From [`Node`]s, which load fastest. Their parent indices are not read.
    pub const fn of_nodes(nodes: &'a [Node]) -> Self {
        Self(Source::Nodes(nodes))
    }

    /// How many nodes have all three parts.
    pub fn count(&self) -> usize {
        match self.0 {
            Source::Nodes(nodes) => nodes.len(),
            Source::Fields(fields) => fields.count(),
            Source::Foreign(fields) => fields.count(),
        }
    }

    pub(super) fn positions(&self) -> Vectors<'a> {
        match self.0 {
            Source::Nodes(nodes) => {
                Vectors::F32(Strided::member(nodes, crate::member!(Node, transform.position)))
            }
            Source::Fields(fields) => Vectors::F32(fields.positions),
            Source::Foreign(fields) => fields.positions,
        }
    }

    /// Those of the nodes from `first` on.
    pub(super) fn starting_at(self, first: usize) -> Self {
        Self(match self.0 {
            Source::Nodes(nodes) => Source::Nodes(nodes.starting_at(first)),
            Source::Fields(fields) => Source::Fields(fields.starting_at(first)),
            Source::Foreign(fields) => Source::Foreign(fields.starting_at(first)),
        })
    }
}

/// A source of local transforms, for the kernel.
pub(super) trait LocalRows: Copy {
    /// A node's translation, rotation and scale as rows of four. What follows a vector is junk.
    ///
    /// # Safety
    /// `index` must be below [`Locals::count`].
    unsafe fn rows(self, index: usize) -> [[f32; 4]; 3];

    /// Those from `first` on.
    fn starting_at(self, first: usize) -> Self;
}

impl LocalRows for &[Node] {
    #[inline(always)]
    unsafe fn rows(self, index: usize) -> [[f32; 4]; 3] {
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        struct Rows([[f32; 4]; 3], u32);
        // SAFETY: the caller has checked the index.
        bytemuck::cast_ref::<Node, Rows>(unsafe { self.get_unchecked(index) }).0
    }

    #[inline(always)]
    fn starting_at(self, first: usize) -> Self {
        self.get(first..).unwrap_or_default()
    }
}

impl<V: Values<Item = Vec3>, R: Values<Item = Quat>> Fields<V, R> {
    #[inline]
    fn count(self) -> usize {
        self.positions.count().min(self.rotations.count()).min(self.scales.count())
    }
}

impl<V: Values<Item = Vec3>, R: Values<Item = Quat>> LocalRows for Fields<V, R> {
    #[inline(always)]
    unsafe fn rows(self, index: usize) -> [[f32; 4]; 3] {
        // SAFETY: the caller has checked the index against the shortest of the three.
        let (p, rotation, s) = unsafe {
            (
                self.positions.get_unchecked(index),
                self.rotations.get_unchecked(index),
                self.scales.get_unchecked(index),
            )
        };
        [[p.x, p.y, p.z, 0.0], rotation.into(), [s.x, s.y, s.z, 0.0]]
    }

    #[inline(always)]
    fn starting_at(self, first: usize) -> Self {
        Self {
            positions: self.positions.starting_at(first),
            rotations: self.rotations.starting_at(first),
            scales: self.scales.starting_at(first),
        }
    }
}
