//! Rigs to test with, their motion, and a measure of errors in `f64` that shares no code with the
//! library's.
#![allow(dead_code, reason = "other test binaries share this, and each uses a part")]

use glam::{DQuat, DVec3};
use posewire::quantize::Rotation;
use posewire::record::{Pose, PrecisionTable};
use posewire::scene::{Compensation, NO_PARENT, Rigs, Selection};
use posewire::{Quat, Vec3};

/// Each parent is listed before its children.
#[derive(Clone, Default)]
pub(crate) struct Figure {
    pub(crate) names: Vec<String>,
    pub(crate) parents: Vec<u32>,
    pub(crate) offsets: Vec<Vec3>,
}

impl Figure {
    /// Seventy joints in metres, as Unreal arranges them, with twist bones listed before the limbs.
    pub(crate) fn mannequin() -> Self {
        let mut rig = Self::default();
        rig.chain("", "root:0 pelvis:0.95 spine1:0.1 spine2:0.15 chest:0.15 neck:0.15 head:0.1");
        rig.pair("chest", "clavicle:0.1 upperarm:0.15");
        rig.pair("upperarm", "upperarm_twist:0.1");
        rig.pair("upperarm", "lowerarm:0.3");
        rig.pair("lowerarm", "lowerarm_twist:0.15");
        rig.pair("lowerarm", "hand:0.27");
        rig.fingers();
        rig.pair("pelvis", "thigh:-0.1");
        rig.pair("thigh", "thigh_twist:-0.2");
        rig.pair("thigh", "calf:-0.42");
        rig.pair("calf", "calf_twist:-0.2");
        rig.pair("calf", "foot:-0.4 ball:-0.15");
        rig.chain("root", "ik_foot_root:0");
        rig.pair("ik_foot_root", "ik_foot:0.2");
        rig.chain("root", "ik_hand_root:0 ik_hand_gun:1.2");
        rig.pair("ik_hand_gun", "ik_hand:0.5");
        rig.pair("head", "eye:0.1");
        assert_eq!(rig.names.len(), 70);
        rig
    }

    /// Adds joints, each under the one before. A word is a name and, after a colon, how far above
    /// its parent the joint lies.
    pub(crate) fn chain(&mut self, under: &str, joints: &str) {
        let mut parent = if under.is_empty() { NO_PARENT } else { self.joint(under) };
        for word in joints.split(' ') {
            let (name, up) = word.split_once(':').unwrap_or((word, "0.1"));
            parent = self.push(name, parent, Vec3::new(0.0, up.parse().unwrap(), 0.0));
        }
    }

    /// A chain on either side, whose names start with `l_` and `r_`.
    pub(crate) fn pair(&mut self, under: &str, joints: &str) {
        for side in ["l_", "r_"] {
            let sided = format!("{side}{under}");
            let under = if self.names.contains(&sided) { &sided } else { under };
            self.chain(under, &format!("{side}{}", joints.replace(' ', &format!(" {side}"))));
        }
    }

    pub(crate) fn fingers(&mut self) {
        for it in ["thumb", "index", "middle", "ring", "pinky"] {
            self.pair("hand", &format!("{it}1:0.09 {it}2:0.04 {it}3:0.03"));
        }
    }

    pub(crate) fn push(&mut self, name: &str, parent: u32, offset: Vec3) -> u32 {
        self.names.push(name.into());
        self.parents.push(parent);
        self.offsets.push(offset);
        self.names.len() as u32 - 1
    }

    pub(crate) fn joint(&self, name: &str) -> u32 {
        self.names.iter().position(|it| it == name).unwrap_or_else(|| panic!("no {name}")) as u32
    }

    /// Every joint swings at a pace and about an axis of its own, but the root and IK targets rest.
    pub(crate) fn dance(&self, seconds: f32) -> Vec<Quat> {
        let swing = |(joint, name): (usize, &String)| {
            let seed = joint as f32;
            let axis = Vec3::new(1.0, 0.4 * seed.sin(), 0.6 * (seed * 1.7).cos());
            let angle = 0.3 * (seconds * (2.0 + (seed * 0.9).sin()) + seed).sin();
            let rests = name == "root" || name.contains("ik_");
            Quat::from_axis_angle(axis * axis.length().recip(), if rests { 0.0 } else { angle })
        };
        self.names.iter().enumerate().map(swing).collect()
    }

    /// Where each joint is in model space.
    pub(crate) fn positions(&self, joints: &[Quat]) -> Vec<DVec3> {
        let mut placed: Vec<(DVec3, DQuat)> = Vec::new();
        for ((&parent, offset), &local) in self.parents.iter().zip(&self.offsets).zip(joints) {
            let (at, turn) = placed.get(parent as usize).copied().unwrap_or_default();
            let offset = glam::vec3(offset.x, offset.y, offset.z).as_dvec3();
            let local = glam::Quat::from_array(local.into()).as_dquat().normalize();
            placed.push((at + turn * offset, turn * local));
        }
        placed.into_iter().map(|(at, _)| at).collect()
    }

    /// The furthest that `poses` put a selected joint, or a child of one, from where `truth` does.
    pub(crate) fn error(&self, selection: &Selection, truth: &[Quat], poses: &[Pose]) -> f64 {
        let mut drawn = truth.to_vec();
        Rigs::default().apply_parts(selection, poses, &mut drawn);
        let (truth, drawn) = (self.positions(truth), self.positions(&drawn));
        let is_sent = |joint: u32| joint != NO_PARENT && selection.joints().contains(&joint);
        let counted =
            (0..truth.len()).filter(|&it| is_sent(it as u32) || is_sent(self.parents[it]));
        counted.map(|joint| truth[joint].distance(drawn[joint])).fold(0.0, f64::max)
    }
}

pub(crate) fn capture(
    selection: &Selection,
    compensation: Option<&Compensation>,
    joints: &[Quat],
) -> Vec<Pose> {
    let mut poses = vec![Pose::EMPTY; selection.parts()];
    Rigs::default().capture_parts(selection, joints, &mut poses);
    compensation.inspect(|it| it.apply(&mut poses));
    poses
}

/// What arrives of `poses`.
pub(crate) fn rounded(table: &PrecisionTable, mut poses: Vec<Pose>) -> Vec<Pose> {
    for (part, pose) in poses.iter_mut().enumerate() {
        let layout = table.part(part).unwrap();
        let precisions = (0..).map_while(|slot| layout.slot(slot));
        let round = |by: Rotation, it| by.dequantize(by.quantize(it));
        pose.rotations.iter_mut().zip(precisions).for_each(|(it, by)| *it = round(by, *it));
    }
    poses
}
