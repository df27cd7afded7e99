//! A rig as the library takes it: to fit a precision, and to measure what arrives at its tips.

use anyhow::{Result, anyhow, ensure};
use posewire::quantize::Grid;
use posewire::record::{Pose, PrecisionTable};
use posewire::scene::{Compensation, PrecisionError, Selection, Skeleton};
use posewire::{Quat, Vec3};

use crate::limits;
use crate::rig::Rig;
use crate::snapshot::Snapshot;
use crate::source::Source;

pub(super) struct Character {
    pub(super) rig: Rig,
    /// The rig's joints, and then its tips as joints that are not selected.
    parents: Vec<u32>,
    offsets: Vec<Vec3>,
    selection: Selection,
}

impl Character {
    pub(super) fn new(rig: Rig) -> Result<Self> {
        let joints =
            rig.joints.iter().map(|joint| (joint.parent_index(), Vec3::from(joint.offset)));
        let tips = (0..).zip(&rig.joints).flat_map(|(index, joint)| {
            joint.tips.iter().map(move |&offset| (index, Vec3::from(offset)))
        });
        let (parents, offsets) = joints.chain(tips).unzip();
        let slots: Vec<u32> = rig.slots.iter().map(|&joint| joint as u32).collect();
        Ok(Self { rig, parents, offsets, selection: Selection::from_joints(&slots)? })
    }

    pub(super) fn skeleton(&self) -> Result<Skeleton<'_>> {
        Ok(Skeleton::new(&self.parents, &self.offsets[..], &self.selection)?)
    }

    /// A snapshot's pose as the skeleton takes it.
    pub(super) fn frame(&self, pose: &[Quat]) -> Vec<Quat> {
        let mut frame = self.rig.rotations(pose);
        frame.resize(self.parents.len(), Quat::IDENTITY);
        frame
    }

    /// The table that keeps every pose of `source` within `bound`, and what it takes to do so.
    pub(super) fn fit(
        &self,
        source: &dyn Source,
        bound: f32,
        grid: Grid,
    ) -> Result<(PrecisionTable, Compensation)> {
        let (mut world, mut motion) = (Snapshot::default(), Vec::new());
        let limit = limits::FITTED_ROTATIONS;
        for tick in 0..source.ticks() {
            world.clear();
            source.fill(tick, &mut world);
            ensure!(
                world.poses.len() * self.parents.len() <= limit / source.ticks() as usize,
                "--tip-error has a limit of {limit} rotations, over all joints and ticks"
            );
            motion.extend(world.poses.iter().flat_map(|pose| self.frame(pose)));
        }
        let table = self.skeleton()?.precision(bound, &motion[..], grid).map_err(explain)?;
        Ok((table, Compensation::new(&self.selection, &self.parents, &table)?))
    }
}

fn explain(error: PrecisionError) -> anyhow::Error {
    let PrecisionError::TooTight { least, .. } = error else { return error.into() };
    // Rounded up to three digits, so that the option can be given as it is shown.
    let places = 2 - least.log10().floor() as i32;
    let unit = 10_f64.powi(-places);
    let (least, places) = ((f64::from(least) / unit).ceil() * unit, places.max(0) as usize);
    anyhow!("10 bits cannot meet that --tip-error; they can meet {least:.places$}")
}

/// The records that hold `slots`.
pub(super) fn parts(slots: &[Quat]) -> Vec<Pose> {
    slots.chunks(Pose::SLOTS).map(Pose::new).collect()
}
