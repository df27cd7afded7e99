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
}

fn unturned() -> [f32; 4] {
    glam::Quat::IDENTITY.into()
}

fn is_unturned(rotation: &[f32; 4]) -> bool {
    *rotation == unturned()
}

impl RigJoint {
    /// A root stands at the origin, as its translation is no part of a pose.
    pub(crate) fn new(name: &str, parent: Option<usize>, offset: DVec3) -> Self {
        let offset = parent.map_or([0.0; 3], |_| offset.as_vec3().into());
        Self { name: name.into(), parent, offset, rest: unturned() }
    }
}

impl Rig {
    /// Of its note in a dump.
    pub(crate) const KEY: &str = "posewire.rig";

    /// The `wanted` joints fill the slots or, if there are none, the trunk fills `slots` of them.
    pub(crate) fn new(joints: Vec<RigJoint>, wanted: &[String], slots: usize) -> Result<Self> {
        let names: Vec<&str> = joints.iter().map(|joint| joint.name.as_str()).collect();
        let selection = if wanted.is_empty() {
            let index = |joint: &RigJoint| joint.parent.map_or(NO_PARENT, |index| index as u32);
            Selection::trunk(&joints.iter().map(index).collect::<Vec<_>>(), slots)?
        } else {
            Selection::named(&names, wanted)?
        };
        let missing: Vec<&str> = selection.missing().map(|slot| wanted[slot].as_str()).collect();
        if !missing.is_empty() {
            let (missing, shown) = (missing.join(", "), names[..names.len().min(100)].join(", "));
            bail!("--joints names {missing}, which the rig lacks; it has {shown}");
        }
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

    /// Each joint in the model's space. Joints without a slot stay at rest.
    pub(crate) fn model_space(&self, pose: &[Quat]) -> Vec<Transform> {
        let at_rest = |&RigJoint { offset: [x, y, z], rest: [i, j, k, w], .. }| {
            Transform::new(Vec3::new(x, y, z), Quat::new(i, j, k, w))
        };
        let mut placed: Vec<Transform> = self.joints.iter().map(at_rest).collect();
        for (&joint, &rotation) in self.slots.iter().zip(pose) {
            placed[joint].rotation = rotation;
        }
        for (index, joint) in self.joints.iter().enumerate() {
            if let Some(parent) = joint.parent {
                placed[index] = placed[parent] * placed[index];
            }
        }
        placed
    }
}
