//! How far a rig's joints stand from where they should, once their rotations are rounded.

use core::ops::Range;

use posewire_simd::invariant;

use super::selection::ancestors;
use super::{RigError, Selection};
use crate::record::{AsRotations, AsVectors, Pose, Rotations, Vectors};
use crate::{Quat, Transform, Vec3};

pub(super) const MAX_SLOTS: usize = Selection::MAX_SLOTS;

/// A rig's bones and the selection that is sent of them: what turns errors of angle into errors
/// of distance. It measures them, and [chooses a precision](Self::precision) that bounds them.
///
/// Errors are in model space, in the unit of the offsets, at each selected joint and at each of its
/// children. To have a point beyond the last joint count, such as a fingertip or a muzzle, list it
/// as one more joint and leave it out of the selection.
///
/// ```
/// use posewire::quantize::Grid;
/// use posewire::scene::{NO_PARENT, Selection, Skeleton};
/// use posewire::Vec3;
///
/// // A shoulder, an elbow and a wrist, and then the fingertip.
/// let parents = [NO_PARENT, 0, 1, 2];
/// let offsets = [0.0, 0.3, 0.25, 0.08].map(|length| Vec3::new(length, 0.0, 0.0));
/// let arm = Skeleton::new(&parents, &offsets, &Selection::body(&parents, 3)?)?;
/// assert_eq!(arm.precision(0.005, &[], Grid::Centered)?.bits(), [10, 10, 8]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Skeleton<'a> {
    pub(super) parents: &'a [u32],
    offsets: Vectors<'a>,
    /// Parents first. A slot whose joint the rig lacks has none.
    bones: [Bone; MAX_SLOTS],
    bone_count: usize,
    pub(super) slots: usize,
}

/// A selected joint.
#[derive(Clone, Debug, Default)]
pub(super) struct Bone {
    pub(super) slot: u8,
    pub(super) joint: u32,
    /// The slot of its nearest selected ancestor.
    pub(super) above: Option<u8>,
    /// The joints between it and that one.
    pub(super) skipped: usize,
    /// Its children are among these joints.
    children: Range<usize>,
}

/// A joint in model space, as it is and as it arrives.
#[derive(Clone, Copy, Default)]
pub(super) struct Placed {
    truth: Quat,
    received: Quat,
    /// From its true position to its received one.
    miss: Vec3,
}

impl Placed {
    fn miss_at(&self, offset: Vec3) -> Vec3 {
        self.miss + (self.received * offset - self.truth * offset)
    }
}

impl<'a> Skeleton<'a> {
    /// `offsets` holds each joint's translation from its parent, with any scale multiplied in.
    ///
    /// # Errors
    /// If a joint has no finite offset, or no root leads to a selected one.
    pub fn new(
        parents: &'a [u32],
        offsets: &'a (impl AsVectors + ?Sized),
        selection: &Selection,
    ) -> Result<Self, RigError> {
        let offsets = offsets.as_vectors();
        let lacks_offset = |&joint: &usize| !offsets.get(joint).is_some_and(Vec3::is_finite);
        if let Some(joint) = (0..parents.len()).find(lacks_offset) {
            return Err(RigError::Offset { joint: joint as u32 });
        }
        let (mut bones, mut bone_count) = (core::array::from_fn(|_| Bone::default()), 0);
        for (bone, (slot, joint)) in bones.iter_mut().zip(selection.parents_first(parents)?) {
            let mut line = ancestors(parents, joint).enumerate();
            let nearest = line.find_map(|(skipped, it)| Some((skipped, selection.slot_of(it)?)));
            let first = parents.iter().position(|&parent| parent == joint);
            let last = parents.iter().rposition(|&parent| parent == joint);
            *bone = Bone {
                slot,
                joint,
                above: nearest.map(|(_, slot)| slot),
                skipped: nearest.map_or(0, |(skipped, _)| skipped),
                children: first.zip(last).map_or(0..0, |(first, last)| first..last + 1),
            };
            bone_count += 1;
        }
        Ok(Self { parents, offsets, bones, bone_count, slots: selection.joints().len() })
    }

    /// The longest way along the bones from the entity's origin to a point where errors count.
    /// It is the lever of the entity's own rotation, for [`root_layout`](super::root_layout).
    pub fn reach(&self) -> f32 {
        let reach = |bone: &Bone| {
            let line = ancestors(self.parents, bone.joint).chain([bone.joint]);
            line.map(|joint| self.offset(joint).length()).sum::<f32>() + self.length(bone)
        };
        self.bones().iter().map(reach).fold(0.0, f32::max)
    }

    /// The largest error of `poses`, the parts that were received of the rig's local rotations
    /// `joints`. Joints that were not sent are taken to be right.
    pub fn tip_error(&self, joints: &(impl AsRotations + ?Sized), poses: &[Pose]) -> f32 {
        let mut errors = [0.0; MAX_SLOTS];
        self.slot_errors(joints, poses, &mut errors);
        errors.into_iter().fold(0.0, f32::max)
    }

    /// As [`tip_error`](Self::tip_error), for each slot that `errors` has room for: the largest at
    /// its joint and at that joint's children.
    pub fn slot_errors(
        &self,
        joints: &(impl AsRotations + ?Sized),
        poses: &[Pose],
        errors: &mut [f32],
    ) {
        let (joints, mut placed) = (joints.as_rotations(), [Placed::default(); MAX_SLOTS]);
        errors.fill(0.0);
        for bone in self.bones() {
            let slot = usize::from(bone.slot);
            let sent =
                poses.get(slot / Pose::SLOTS).and_then(|it| it.used().get(slot % Pose::SLOTS));
            let received = sent.map_or_else(|| local(joints, bone.joint), |&it| it).normalize();
            let error = self.place(bone, joints, received, &mut placed);
            if let Some(out) = errors.get_mut(slot) {
                *out = error;
            }
        }
    }

    /// Places a bone under those that are `placed` already, and gives its error.
    pub(super) fn place(
        &self,
        bone: &Bone,
        joints: Rotations<'_>,
        received: Quat,
        placed: &mut [Placed; MAX_SLOTS],
    ) -> f32 {
        let above = bone.above.map_or_else(Placed::default, |slot| *of_slot(placed, slot));
        let own = Transform::new(self.offset(bone.joint), Quat::IDENTITY);
        let mount = self.skipped(bone).fold(own, |below, joint| {
            Transform::new(self.offset(joint), local(joints, joint).normalize()) * below
        });
        let this = Placed {
            truth: (above.truth * mount.rotation * local(joints, bone.joint).normalize())
                .normalize(),
            received: (above.received * mount.rotation * received).normalize(),
            miss: above.miss_at(mount.position),
        };
        *of_slot(placed, bone.slot) = this;
        self.ends(bone).map(|end| this.miss_at(end).length()).fold(this.miss.length(), f32::max)
    }

    pub(super) fn bones(&self) -> &[Bone] {
        invariant!(self.bones.get(..self.bone_count)).unwrap_or_default()
    }

    /// The distance to its furthest child.
    pub(super) fn length(&self, bone: &Bone) -> f32 {
        self.ends(bone).map(Vec3::length).fold(0.0, f32::max)
    }

    /// The way along the bones from the selected joint above it.
    pub(super) fn distance_from_above(&self, bone: &Bone) -> f32 {
        self.skipped(bone).chain([bone.joint]).map(|joint| self.offset(joint).length()).sum()
    }

    fn skipped(&self, bone: &Bone) -> impl Iterator<Item = u32> {
        ancestors(self.parents, bone.joint).take(bone.skipped)
    }

    /// Its children's offsets.
    fn ends(&self, bone: &Bone) -> impl Iterator<Item = Vec3> {
        let children =
            bone.children.clone().filter(|&it| self.parents.get(it) == Some(&bone.joint));
        children.map(|child| self.offset(child as u32))
    }

    pub(super) fn offset(&self, joint: u32) -> Vec3 {
        invariant!(self.offsets.get(joint as usize)).unwrap_or_default()
    }
}

/// A joint that is not given is captured as the identity.
pub(super) fn local(joints: Rotations<'_>, joint: u32) -> Quat {
    joints.get(joint as usize).unwrap_or(Quat::IDENTITY)
}

#[expect(clippy::indexing_slicing, reason = "there is an item for every `u8`")]
pub(super) fn of_slot<T>(items: &mut [T; MAX_SLOTS], slot: u8) -> &mut T {
    &mut items[usize::from(slot)]
}
