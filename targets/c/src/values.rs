//! Plain values.
//!
//! Each is laid out as its namesake in the Rust library.

use bytemuck::{Pod, Zeroable, must_cast};
use posewire::quantize::Tally;
use posewire::record::{AnimatorParameters, AnimatorState, Pose};
use posewire::scene::Placement;
use posewire::{Affine, DTransform, DVec3, Mat4, Quat, Transform, Vec3};

/// The most slots that a pose has.
pub const POSEWIRE_POSE_SLOTS: usize = 24;
/// The most parameters of an animator that are sent.
pub const POSEWIRE_ANIMATOR_PARAMETERS: usize = 16;

/// The block that an object needs. It may differ between versions and targets, so always ask.
#[repr(C)]
pub struct posewire_memory {
    /// In bytes: a multiple of the alignment.
    pub size: usize,
    /// A power of two.
    pub alignment: usize,
}

/// A position, offset or scale.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the components")]
pub struct posewire_vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A position in a world too large for floats.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the components")]
pub struct posewire_dvec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A rotation, with w last. It need not be normalised.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the components")]
pub struct posewire_quat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// Where an entity is and which way it faces.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct posewire_transform {
    /// In the parent's space, or the world's for a root.
    pub position: posewire_vec3,
    /// Raise it to make receivers jump and not glide. Its low 8 bits are sent.
    pub teleports: u32,
    /// In the same space.
    pub rotation: posewire_quat,
}

/// A `posewire_transform` in a world too large for floats.
#[derive(Clone, Copy)]
#[repr(C)]
#[expect(missing_docs, reason = "as in the transform")]
pub struct posewire_dtransform {
    pub position: posewire_dvec3,
    pub teleports: u32,
    pub rotation: posewire_quat,
    /// It is not read.
    pub padding: u32,
}

impl From<DTransform> for posewire_dtransform {
    fn from(DTransform { position, teleports, rotation }: DTransform) -> Self {
        Self { position: must_cast(position), teleports, rotation: must_cast(rotation), padding: 0 }
    }
}

impl From<posewire_dtransform> for DTransform {
    fn from(
        posewire_dtransform { position, teleports, rotation, .. }: posewire_dtransform,
    ) -> Self {
        Self { position: must_cast(position), teleports, rotation: must_cast(rotation) }
    }
}

/// A node's transform as it crosses the wire.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct posewire_placement {
    /// The node's index in this peer's scene.
    pub node: u32,
    /// The network id of its parent, or 0 for the world.
    pub parent_id: u32,
    /// In that parent's space.
    pub transform: posewire_transform,
}

/// The local rotations of the joints that a selection picked from a rig.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct posewire_pose {
    /// How many slots are in use, from the first.
    pub count: u32,
    /// Those not in use are ignored, and arrive as the identity.
    pub rotations: [posewire_quat; POSEWIRE_POSE_SLOTS],
}

/// What an animator is playing, as it is sent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct posewire_animator_state {
    /// The state of the first layer, from 0 to 65,535.
    pub state: u32,
    /// How far through that state it is, from 0 to 1.
    pub time: f32,
    /// From -8 to 8.
    pub speed: f32,
}

/// An animator's parameters, as they are sent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct posewire_animator_parameters {
    /// How many values are in use, from the first.
    pub count: u32,
    /// An integer goes as its value, and a bool as 0 or 1.
    pub values: [f32; POSEWIRE_ANIMATOR_PARAMETERS],
}

/// A column-major matrix of three rows.
#[repr(C)]
pub struct posewire_affine {
    /// What the x axis becomes.
    pub x_axis: posewire_vec3,
    /// What the y axis becomes.
    pub y_axis: posewire_vec3,
    /// What the z axis becomes.
    pub z_axis: posewire_vec3,
    /// What the origin becomes.
    pub translation: posewire_vec3,
}

/// A column-major matrix of four rows.
#[repr(C)]
pub struct posewire_mat4 {
    /// The x, y and z axes, then the translation.
    pub columns: [[f32; 4]; 4],
}

/// The values of a batch that could not be sent as they were.
#[repr(C)]
pub struct posewire_tally {
    /// Numbers outside their range, which went as its nearer end.
    pub clamped: u32,
    /// Numbers and rotations that were NaN or infinite.
    pub non_finite: u32,
    /// Rotations too short to have a direction, which went as the identity.
    pub zero_rotations: u32,
    /// The index in the batch of the first record that is counted here, or 0 if none is.
    pub first_record: u32,
    /// Zero.
    pub reserved: [u32; 4],
}

impl From<Tally> for posewire_tally {
    fn from(Tally { clamped, non_finite, zero_rotations, first_record, .. }: Tally) -> Self {
        let first_record = first_record.map_or(0, |index| index.try_into().unwrap_or(u32::MAX));
        Self { clamped, non_finite, zero_rotations, first_record, reserved: [0; 4] }
    }
}

/// Stops the build if the library's type is laid out otherwise.
macro_rules! same_layout {
    ($($ours:ty = $theirs:ty { $($field:ident),* })*) => {$(
        const _: () = {
            use core::mem::offset_of;
            assert!(size_of::<$ours>() == size_of::<$theirs>());
            $(assert!(offset_of!($ours, $field) == offset_of!($theirs, $field));)*
        };
    )*};
}

same_layout! {
    posewire_vec3 = Vec3 { x, y, z }
    posewire_dvec3 = DVec3 { x, y, z }
    posewire_quat = Quat { x, y, z, w }
    posewire_transform = Transform { position, teleports, rotation }
    posewire_placement = Placement { node, parent_id, transform }
    posewire_pose = Pose { count, rotations }
    posewire_animator_state = AnimatorState { state, time, speed }
    posewire_animator_parameters = AnimatorParameters { count, values }
    posewire_affine = Affine { x_axis, y_axis, z_axis, translation }
    posewire_mat4 = Mat4 { columns }
}
