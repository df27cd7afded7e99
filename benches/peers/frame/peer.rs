//! Both frames as a game would put them together from `glam`, `bitcode` and `lz4_flex`.
//!
//! A tick is one message, cut into datagrams, and the client blends the two whole ticks around its
//! instant. It is spared ids, spawns, parents on the wire, loss, a check, a clock, teleports, and any
//! care for jumps, rests or slow motion.

use glam::{Affine3A, Quat, Vec3};
use posewire::Pose;
use posewire::motion::Time;
use posewire::scene::NO_PARENT;

use super::stages::Laps;
use super::{BONES, DATAGRAM, JOINT_PARENTS, Scene};
use crate::ENTITIES;
use crate::common::Soldier;
use crate::snapshots::frames::Soldiers;
use crate::snapshots::peer::{Peer, subtract};

/// The ticks that the client keeps.
const DEPTH: usize = 8;

pub(super) struct Server(Peer<Soldiers>);

impl Server {
    pub(super) fn new(like: &Soldiers) -> Self {
        Self(Peer::new(like))
    }

    #[inline(never)]
    pub(super) fn frame(
        &mut self,
        tick: usize,
        Scene { nodes, records }: &Scene,
        laps: &mut dyn Laps,
        send: impl FnMut(&[u8]),
    ) {
        let message = self.0.write_with(tick, |baseline, differences| {
            subtract(nodes.iter().map(|node| &node.transform), &mut baseline.0, &mut differences.0);
            records.subtract_records(baseline, differences);
            laps.lap("capture");
        });
        message.chunks(DATAGRAM).for_each(send);
        laps.lap("write");
    }
}

#[derive(Clone)]
struct Local {
    rotation: Quat,
    translation: Vec3,
    scale: Vec3,
    parent: u32,
}

pub(super) struct Client {
    decoder: Peer<Soldiers>,
    message: Vec<u8>,
    ticks: [Soldiers; DEPTH],
    /// With parents first.
    nodes: Vec<Local>,
    poses: Vec<[Quat; Pose::SLOTS]>,
    pub(super) soldiers: Vec<Soldier>,
    pub(super) world: Vec<Affine3A>,
    pub(super) joints: Vec<[Affine3A; Pose::SLOTS]>,
}

impl Client {
    pub(super) fn new(like: &Soldiers) -> Self {
        let (rotation, translation) = (Quat::IDENTITY, Vec3::ZERO);
        Self {
            decoder: Peer::new(like),
            message: vec![],
            ticks: std::array::from_fn(|_| like.clone()),
            nodes: vec![
                Local { rotation, translation, scale: Vec3::ONE, parent: NO_PARENT };
                ENTITIES
            ],
            poses: vec![[rotation; Pose::SLOTS]; like.poses.len()],
            soldiers: like.soldiers.clone(),
            world: vec![Affine3A::IDENTITY; ENTITIES],
            joints: vec![[Affine3A::IDENTITY; Pose::SLOTS]; like.poses.len()],
        }
    }

    #[inline(never)]
    pub(super) fn frame(
        &mut self,
        tick: usize,
        datagrams: &[Vec<u8>],
        time: Time,
        laps: &mut dyn Laps,
    ) {
        self.message.clear();
        datagrams.iter().for_each(|datagram| self.message.extend_from_slice(datagram));
        self.decoder.read(tick, &self.message, &mut self.ticks[tick % DEPTH]);
        laps.lap("read");

        let [from, to] = [0, 1].map(|later| &self.ticks[(time.tick() as usize + later) % DEPTH]);
        let weight = time.fraction();
        for ((node, from), to) in self.nodes.iter_mut().zip(&from.bodies.0).zip(&to.bodies.0) {
            node.translation = vector(from.position).lerp(vector(to.position), weight);
            node.rotation = quat(from.rotation).lerp(quat(to.rotation), weight);
        }
        for ((pose, from), to) in self.poses.iter_mut().zip(&from.poses).zip(&to.poses) {
            for ((joint, &from), &to) in pose.iter_mut().zip(&from.rotations).zip(&to.rotations) {
                *joint = quat(from).lerp(quat(to), weight);
            }
        }
        laps.lap("smooth");

        for ((soldier, from), to) in self.soldiers.iter_mut().zip(&from.soldiers).zip(&to.soldiers)
        {
            let velocity =
                vector(from.velocity).lerp(vector(to.velocity), weight).to_array().into();
            let aim = quat(from.aim).lerp(quat(to.aim), weight).to_array().into();
            *soldier = Soldier { velocity, aim, ..*from };
        }
        laps.lap("records");

        for (index, node) in self.nodes.iter().enumerate() {
            let local = Affine3A::from_scale_rotation_translation(
                node.scale,
                node.rotation,
                node.translation,
            );
            self.world[index] = under(&self.world, node.parent, local);
        }
        laps.lap("matrices");

        for (pose, joints) in self.poses.iter().zip(&mut self.joints) {
            resolve(pose, joints);
        }
        laps.lap("skeletons");
    }
}

/// The matrices of a character's joints.
#[inline(always)]
pub(super) fn resolve(pose: &[Quat; Pose::SLOTS], joints: &mut [Affine3A; Pose::SLOTS]) {
    let (parents, bones) = std::hint::black_box((&JOINT_PARENTS, &BONES));
    for joint in 0..Pose::SLOTS {
        let local = Affine3A::from_rotation_translation(pose[joint], vector(bones[joint]));
        joints[joint] = under(joints, parents[joint], local);
    }
}

#[inline(always)]
fn under(matrices: &[Affine3A], parent: u32, local: Affine3A) -> Affine3A {
    matrices.get(parent as usize).map_or(local, |&parent| parent * local)
}

#[inline(always)]
pub(super) fn vector(vector: posewire::Vec3) -> Vec3 {
    Vec3::from_array(vector.into())
}

#[inline(always)]
pub(super) fn quat(rotation: posewire::Quat) -> Quat {
    Quat::from_array(rotation.into())
}
