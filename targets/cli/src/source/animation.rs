//! A glTF animation, as a skeleton's motion or as that of one entity for each node.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use glam::{DQuat, DVec3};

use super::clip::{Acting, within_span};
use super::{Source, narrow};
use crate::input::{Animation, Node};
use crate::limits;
use crate::rig::RigJoint;
use crate::snapshot::Snapshot;

/// From time 0 up to the first tick that shows the last key.
pub(crate) struct SampledAnimation {
    animation: Animation,
    /// The nodes that are sent, as joints or as entities, in the order that those need.
    sent: Vec<usize>,
    tick_rate: f64,
    ticks: u32,
}

impl SampledAnimation {
    /// Of its skin, or of all its nodes if it has none.
    pub(crate) fn skeleton(animation: Animation, tick_rate: f64) -> Result<Box<dyn Acting>> {
        let mut joints = animation.skeleton.clone();
        if joints.is_empty() {
            joints.extend(0..animation.nodes.len());
        }
        ensure!(joints.len() <= limits::JOINTS, "more joints than the limit of {}", limits::JOINTS);
        Ok(Box::new(Self::new(animation, joints, tick_rate)?))
    }

    /// With each entity's name.
    pub(crate) fn entities(
        animation: Animation,
        tick_rate: f64,
    ) -> Result<(Box<dyn Source>, HashMap<u32, String>)> {
        let names = animation.nodes.iter().map(|node| (id_of(node), node.name.clone())).collect();
        let mut by_id: Vec<usize> = (0..animation.nodes.len()).collect();
        by_id.sort_unstable_by_key(|&node| animation.nodes[node].number);
        Ok((Box::new(Self::new(animation, by_id, tick_rate)?), names))
    }

    fn new(animation: Animation, sent: Vec<usize>, tick_rate: f64) -> Result<Self> {
        let ticks = within_span(f64::from(animation.seconds) * tick_rate)? + 1;
        let mut this = Self { animation, sent, tick_rate, ticks };
        this.ticks += u32::from(this.seconds(ticks - 1) < this.animation.seconds);
        Ok(this)
    }

    /// Rounded as the file's times are, so that a key at 0.4 s is not late for tick 12 of 30.
    fn seconds(&self, tick: u32) -> f32 {
        (f64::from(tick) / self.tick_rate) as f32
    }
}

/// The file counts from 0, which stands for the world.
fn id_of(node: &Node) -> u32 {
    node.number as u32 + 1
}

impl Acting for SampledAnimation {
    fn ticks(&self) -> u32 {
        self.ticks
    }

    fn joints(&self) -> Vec<RigJoint> {
        let joint = |(&node, (offset, _)): (&usize, _)| {
            let Node { name, parent, rest, .. } = &self.animation.nodes[node];
            let parent = parent.and_then(|parent| self.sent.binary_search(&parent).ok());
            RigJoint { rest: rest.rotation.as_quat().into(), ..RigJoint::new(name, parent, offset) }
        };
        self.sent.iter().zip(self.locals(0)).map(joint).collect()
    }

    fn locals(&self, tick: u32) -> Vec<(DVec3, DQuat)> {
        let all = self.animation.rigid(self.seconds(tick));
        self.sent.iter().map(|&node| all[node]).collect()
    }
}

impl Source for SampledAnimation {
    fn ticks(&self) -> u32 {
        self.ticks
    }

    fn fill(&self, tick: u32, world: &mut Snapshot) {
        let nodes = &self.animation.nodes;
        for (&node, local) in self.sent.iter().zip(self.locals(tick)) {
            let parent = nodes[node].parent.map_or(0, |parent| id_of(&nodes[parent]));
            world.push(id_of(&nodes[node]), parent, narrow(local));
        }
    }
}
