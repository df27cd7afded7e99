//! The local transforms that world matrices are made from.

use bytemuck::{Pod, Zeroable};

use crate::{AsStrided, Quat, Strided, Transform, Vec3};

/// The parent index of a root.
pub const NO_PARENT: u32 = u32::MAX;

/// One node of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Node {
    /// In the parent's space.
    pub transform: Transform,
    /// Along the node's own axes. It is not sent: each end has its own copy.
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
    Fields(Fields<'a>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fields<'a> {
    pub(super) positions: Strided<'a, Vec3>,
    pub(super) rotations: Strided<'a, Quat>,
    pub(super) scales: Strided<'a, Vec3>,
}

impl<'a> Locals<'a> {
    /// From three slices, or fields of the engine's own structs. Rotations need not be normalised.
    pub fn new(
        positions: &'a (impl AsStrided<Vec3> + ?Sized),
        rotations: &'a (impl AsStrided<Quat> + ?Sized),
        scales: &'a (impl AsStrided<Vec3> + ?Sized),
    ) -> Self {
        Self(Source::Fields(Fields {
            positions: positions.as_strided(),
            rotations: rotations.as_strided(),
            scales: scales.as_strided(),
        }))
    }

    /// As [`new`](Self::new), with no scale, as most skeletons have.
    pub fn unscaled(
        positions: &'a (impl AsStrided<Vec3> + ?Sized),
        rotations: &'a (impl AsStrided<Quat> + ?Sized),
    ) -> Self {
        Self(Source::Fields(Fields {
            positions: positions.as_strided(),
            rotations: rotations.as_strided(),
            // SAFETY: with a stride of zero, every value is the one constant.
            scales: unsafe { Strided::from_raw_parts(&Vec3::ONE, 0, usize::MAX) },
        }))
    }

    /// From [`Node`]s, which load fastest. Their parent indices are not read.
    pub const fn of_nodes(nodes: &'a [Node]) -> Self {
        Self(Source::Nodes(nodes))
    }

    /// How many nodes have all three parts.
    pub fn count(&self) -> usize {
        match self.0 {
            Source::Nodes(nodes) => nodes.len(),
            Source::Fields(f) => f.positions.len().min(f.rotations.len()).min(f.scales.len()),
        }
    }
}

/// A source of local transforms, for the kernel.
pub(super) trait LocalRows: Copy {
    /// A node's translation, rotation and scale as rows of four. What follows a vector is junk.
    ///
    /// # Safety
    /// `index` must be below [`Locals::count`].
    unsafe fn rows(self, index: usize) -> [[f32; 4]; 3];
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
}

impl LocalRows for Fields<'_> {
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
}
