//! One character that acts out a BVH clip or a glTF skin's animation.

use anyhow::{Result, ensure};
use glam::{DQuat, DVec3};

use super::{Source, narrow};
use crate::input::{Clip, Joint};
use crate::limits;
use crate::rig::{Rig, RigJoint};
use crate::snapshot::Snapshot;

/// A skeleton's motion, sampled at a tick rate.
pub(crate) trait Acting {
    fn ticks(&self) -> u32;

    /// With the offsets of the first tick, as some exporters give them in the motion alone.
    fn joints(&self) -> Vec<RigJoint>;

    /// Each joint's offset and rotation in its parent's space.
    fn locals(&self, tick: u32) -> Vec<(DVec3, DQuat)>;
}

/// The pose of entity 1.
pub(crate) struct Performance {
    acting: Box<dyn Acting>,
    order: Vec<usize>,
}

impl Performance {
    pub(crate) fn new(acting: Box<dyn Acting>, rig: &Rig) -> Self {
        Self { acting, order: rig.pose_order() }
    }
}

impl Source for Performance {
    fn ticks(&self) -> u32 {
        self.acting.ticks()
    }

    fn fill(&self, tick: u32, world: &mut Snapshot) {
        let locals = self.acting.locals(tick);
        world.push_pose(1, self.order.iter().map(|&it| narrow(locals[it]).rotation).collect());
    }
}

/// Each tick shows the frame nearest in time.
pub(crate) struct SampledClip {
    clip: Clip,
    tick_rate: f64,
    ticks: u32,
}

impl SampledClip {
    pub(crate) fn new(clip: Clip, tick_rate: f64) -> Result<Self> {
        let mut this = Self { clip, tick_rate, ticks: 0 };
        let end = (this.clip.frames() as f64 - 0.5) * this.clip.frame_time * tick_rate;
        // Rounding decides which of the ticks around the end still has a frame.
        this.ticks = within_span(end)?.saturating_sub(1);
        while this.frame_at(this.ticks) < this.clip.frames() {
            this.ticks += 1;
        }
        Ok(this)
    }

    fn frame_at(&self, tick: u32) -> usize {
        (f64::from(tick) / self.tick_rate / self.clip.frame_time).round_ties_even() as usize
    }
}

impl Acting for SampledClip {
    fn ticks(&self) -> u32 {
        self.ticks
    }

    fn joints(&self) -> Vec<RigJoint> {
        let joint = |(joint, (offset, _)): (&Joint, _)| RigJoint {
            tips: joint.end_sites.iter().map(|offset| offset.as_vec3().into()).collect(),
            ..RigJoint::new(&joint.name, joint.parent, offset)
        };
        self.clip.joints.iter().zip(self.locals(0)).map(joint).collect()
    }

    fn locals(&self, tick: u32) -> Vec<(DVec3, DQuat)> {
        let frame = self.frame_at(tick);
        (0..self.clip.joints.len()).map(|joint| self.clip.local(frame, joint)).collect()
    }
}

pub(super) fn within_span(ticks: f64) -> Result<u32> {
    let limit = limits::TICK_SPAN;
    ensure!(
        ticks < limit.into(),
        "the clip lasts {ticks:.0} ticks; the limit is a span of {limit}"
    );
    Ok(ticks as u32)
}
