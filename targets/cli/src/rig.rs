//! A character's skeleton, and which of its joints fill a pose's slots.

use anyhow::{Result, bail, ensure};
use glam::DVec3;
use posewire::scene::{NO_PARENT, Selection};
use posewire::{Quat, Transform, Vec3};
use serde::{Deserialize, Serialize};

use crate::limits;

/// A dump carries this, so that `inspect` can draw the skeleton.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rig {
    /// Each parent comes before its children.
    pub(crate) joints: Vec<RigJoint>,
    /// The joint in each slot.
    pub(crate) slots: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RigJoint {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    pub(crate) offset: [f32; 3],
    /// The rotation that it keeps if it has no slot.
    #[serde(default = "unturned", skip_serializing_if = "is_unturned")]
    pub(crate) rest: [f32; 4],
    /// The offsets of points that are no joints and where errors count: a BVH file's end sites.
    #[serde(skip)]
    pub(crate) tips: Vec<[f32; 3]>,
}

/// Which joints are to fill the slots.
pub(crate) enum Choice<'a> {
    Body(usize),
    Trunk(usize),
    Named(&'a [String]),
}

fn unturned() -> [f32; 4] {
    glam::Quat::IDENTITY.into()
}

fn is_unturned(rotation: &[f32; 4]) -> bool {
    *rotation == unturned()
}

impl RigJoint {
    pub(crate) fn new(name: &str, parent: Option<usize>, offset: DVec3) -> Self {
        let offset = offset.as_vec3().into();
        Self { name: name.into(), parent, offset, rest: unturned(), tips: Vec::new() }
    }

    pub(crate) fn parent_index(&self) -> u32 {
        self.parent.map_or(NO_PARENT, |parent| parent as u32)
    }
}

impl Rig {
    /// Of its note in a dump.
    pub(crate) const KEY: &str = "posewire.rig";

    /// The first root is put at the origin, as its translation is no part of a pose.
    pub(crate) fn new(mut joints: Vec<RigJoint>, choice: Choice<'_>) -> Result<Self> {
        let origin = glam::Vec3::from(joints[0].offset);
        for root in joints.iter_mut().filter(|joint| joint.parent.is_none()) {
            root.offset = (glam::Vec3::from(root.offset) - origin).into();
        }
        let parents: Vec<u32> = joints.iter().map(RigJoint::parent_index).collect();
        let selection = match choice {
            Choice::Body(slots) => Selection::body(&parents, slots)?,
            Choice::Trunk(slots) => Selection::trunk(&parents, slots)?,
            Choice::Named(wanted) => named(&joints, wanted)?,
        };
        let slots = selection.joints().iter().map(|&joint| joint as usize).collect();
        Ok(Self { joints, slots })
    }

    pub(crate) fn from_json(json: &[u8]) -> Result<Self> {
        let Self { joints, slots } = serde_json::from_slice(json)?;
        ensure!(joints.len() <= limits::JOINTS, "more joints than the limit of {}", limits::JOINTS);
        let is_ordered = joints.iter().enumerate().all(|(index, joint)| joint.parent < Some(index));
        ensure!(is_ordered, "a joint comes before its parent");
        ensure!(slots.iter().all(|&joint| joint < joints.len()), "a slot names no joint");
        Ok(Self { joints, slots })
    }

    pub(crate) fn slot_names(&self) -> impl Iterator<Item = &str> {
        self.slots.iter().map(|&joint| self.joints[joint].name.as_str())
    }

    /// The joints that have no slot.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = usize> + use<> {
        let mut has_slot = vec![false; self.joints.len()];
        self.slots.iter().for_each(|&joint| has_slot[joint] = true);
        (0..has_slot.len()).filter(move |&joint| !has_slot[joint])
    }

    /// The joint of each rotation in a snapshot's pose.
    pub(crate) fn pose_order(&self) -> Vec<usize> {
        self.slots.iter().copied().chain(self.left_out()).collect()
    }

    /// A snapshot's pose in the order of the joints. Those that it lacks are at rest.
    pub(crate) fn rotations(&self, pose: &[Quat]) -> Vec<Quat> {
        let mut rotations: Vec<Quat> = self.joints.iter().map(|it| it.rest.into()).collect();
        for (joint, &rotation) in self.pose_order().into_iter().zip(pose) {
            rotations[joint] = rotation;
        }
        rotations
    }

    /// Each joint of a snapshot's pose in the model's space.
    pub(crate) fn model_space(&self, pose: &[Quat]) -> Vec<Transform> {
        let mut placed: Vec<Transform> = Vec::with_capacity(self.joints.len());
        for (joint, rotation) in self.joints.iter().zip(self.rotations(pose)) {
            let local = Transform::new(Vec3::from(joint.offset), rotation);
            placed.push(joint.parent.map_or(local, |parent| placed[parent] * local));
        }
        placed
    }
}

fn named(joints: &[RigJoint], wanted: &[String]) -> Result<Selection> {
    /// How many of the rig's names a message gives.
    const SHOWN: usize = 100;
    let names: Vec<&str> = joints.iter().map(|joint| joint.name.as_str()).collect();
    let selection = Selection::named(&names, wanted)?;
    let missing: Vec<&str> = selection.missing().map(|slot| wanted[slot].as_str()).collect();
    if !missing.is_empty() {
        let (missing, shown) = (missing.join(", "), names[..names.len().min(SHOWN)].join(", "));
        bail!("--joints names {missing}, which the rig lacks; it has {shown}");
    }
    Ok(selection)
}
