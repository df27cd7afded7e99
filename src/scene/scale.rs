//! A node's scale, as a record.

use bytemuck::{Pod, Zeroable};

use crate::Vec3;

crate::record! {
    /// A node's scale along its own axes, for an entity whose scale the server decides.
    ///
    /// Add `Scale::LAYOUT` to the manifest and capture it, from [`Published`](super::Published) for
    /// one. A [`Presenter`](crate::motion::Presenter) then blends it and gives it to the node. It is
    /// sent exactly, so there is no range to choose, and costs nothing while it stays the same.
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[cfg_attr(feature = "defmt", derive(defmt::Format))]
    #[repr(C)]
    pub struct Scale as "scale" {
        /// Along x.
        pub x: f32,
        /// Along y.
        pub y: f32,
        /// Along z.
        pub z: f32,
    }
}

impl Default for Scale {
    fn default() -> Self {
        Vec3::ONE.into()
    }
}

impl From<Vec3> for Scale {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Scale> for Vec3 {
    fn from(Scale { x, y, z }: Scale) -> Self {
        Self { x, y, z }
    }
}
