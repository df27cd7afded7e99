//! The joints of a character, as they are sent.

use bytemuck::{Pod, Zeroable};

use crate::Quat;

/// The local rotations of the joints that a selection picked from a rig.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Pose {
    /// How many slots are in use, from the first.
    pub count: u32,
    /// The slots. Those not in use are ignored, and arrive as the identity.
    pub rotations: [Quat; Pose::SLOTS],
}

impl Pose {
    /// The most slots that a pose has.
    pub const SLOTS: usize = 24;
    /// No slot is in use.
    pub const EMPTY: Self = Self { count: 0, rotations: [Quat::IDENTITY; Pose::SLOTS] };

    /// A pose of the first 24 of `rotations`.
    pub fn new(rotations: &[Quat]) -> Self {
        let mut pose = Self::EMPTY;
        for (slot, rotation) in pose.rotations.iter_mut().zip(rotations) {
            *slot = *rotation;
            pose.count += 1;
        }
        pose
    }

    /// The slots that are in use.
    pub fn used(&self) -> &[Quat] {
        self.rotations.get(..self.count as usize).unwrap_or(&self.rotations)
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl AsRef<Self> for Pose {
    fn as_ref(&self) -> &Self {
        self
    }
}
