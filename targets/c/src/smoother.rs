//! Smoothing, for nodes that do not go by a receiver's slots.

use core::ffi::c_void;

use bytemuck::{must_cast_ref, must_cast_slice_mut};
use posewire::motion::{MotionSettings, Smoother, SmootherCounters, Time};
use posewire::record::Pose;
use posewire::record::StridedMut;
use posewire::scene::Placement;

use crate::argument::zeroed;
use crate::error::{NOT_DRAWN, Result};
use crate::layout::posewire_layout;
use crate::motion::{ByKind, either_kind, of_kind, posewire_time, posewire_track_spec};
use crate::object::{Object, Storage, memory_for_words};
use crate::scene::posewire_scene;
use crate::values::{posewire_memory, posewire_placement, posewire_pose};

/// Keeps each node's newest placements or poses, and blends them.
///
/// After each packet, for an entity that changed: rest_until its `held_until`, then add at its
/// `changed_at`. For every entity: rest_until its `current_at`. For one that is gone: remove. Once
/// a frame: sample.
pub struct posewire_smoother(ByKind<Smoother<Placement, Storage>, Smoother<Pose, Storage>>);

impl Object for posewire_smoother {
    const TAG: [u8; 4] = *b"smoo";
}

impl posewire_smoother {
    pub(crate) fn counters(&self) -> SmootherCounters {
        either_kind!(&self.0, |smoother| smoother.counters())
    }
}

fn depth(spec: &posewire_track_spec, settings: &MotionSettings) -> usize {
    if spec.depth == 0 { settings.smoother_depth() } else { spec.depth }
}

fn storage_words(spec: &posewire_track_spec) -> Result<usize> {
    let (kind, settings) = spec.check()?;
    let depth = depth(spec, &settings);
    Ok(match kind {
        ByKind::Placements(()) => Smoother::<Placement, _>::storage_words(spec.nodes, depth),
        ByKind::Poses(()) => Smoother::<Pose, _>::storage_words(spec.nodes, depth),
    })
}

exports!(
    /// Gives the block that a smoother needs.
    fn posewire_smoother_memory(spec: *const posewire_track_spec, memory: *mut posewire_memory) {
        output!(memory).write(memory_for_words::<posewire_smoother>(storage_words(input!(spec))?)?);
    }

    /// Makes a smoother with no samples.
    fn posewire_smoother_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_track_spec,
        smoother: *mut *mut posewire_smoother,
    ) {
        let spec = input!(spec);
        let (kind, settings) = spec.check()?;
        let (nodes, depth) = (spec.nodes, depth(spec, &settings));
        make!(block, size, storage_words(spec)?, smoother, |storage| {
            Ok(posewire_smoother(match kind {
                ByKind::Placements(()) => {
                    ByKind::Placements(Smoother::new(nodes, depth, settings, storage)?)
                }
                ByKind::Poses(()) => ByKind::Poses(Smoother::new(nodes, depth, settings, storage)?),
            }))
        });
    }

    /// Says what layout a node's placements come from. Motion of less than a step a tick is then
    /// drawn as motion, and jumps are judged in the layout's unit.
    fn posewire_smoother_set_layout(
        smoother: *mut posewire_smoother,
        node: u32,
        layout: *const posewire_layout,
    ) {
        let smoother = of_kind!(Placements, &mut object_mut!(smoother).0, name!(smoother));
        smoother.set_layout(node, object!(layout).transforms(name!(layout))?)?;
    }

    /// Notes that a node's newest sample was still true at `tick`, so that it is known to rest.
    fn posewire_smoother_rest_until(smoother: *mut posewire_smoother, node: u32, tick: u32) {
        either_kind!(&mut object_mut!(smoother).0, |smoother| smoother.rest_until(node, tick));
    }

    /// Adds a placement at `tick`. One that is no newer than the node's newest is dropped and
    /// counted.
    fn posewire_smoother_add(
        smoother: *mut posewire_smoother,
        tick: u32,
        placement: *const posewire_placement,
    ) {
        let smoother = of_kind!(Placements, &mut object_mut!(smoother).0, name!(smoother));
        smoother.add(tick, must_cast_ref(input!(placement)))?;
    }

    /// The same for a node's pose.
    fn posewire_smoother_add_pose(
        smoother: *mut posewire_smoother,
        node: u32,
        tick: u32,
        pose: *const posewire_pose,
    ) {
        let smoother = of_kind!(Poses, &mut object_mut!(smoother).0, name!(smoother));
        smoother.add(node, tick, must_cast_ref(input!(pose)))?;
    }

    /// Lists the placement at `time` of each node that has samples, ready for a placer. `room` must
    /// be above every such node's index.
    fn posewire_smoother_sample(
        smoother: *mut posewire_smoother,
        time: posewire_time,
        scene: *const posewire_scene,
        placements: *mut posewire_placement,
        room: usize,
        count: *mut usize,
    ) {
        let smoother = of_kind!(Placements, &mut object_mut!(smoother).0, name!(smoother));
        let (scene, out) =
            (input!(scene).check()?, must_cast_slice_mut(zeroed(outputs!(placements, room), room)));
        output!(count).write(smoother.sample(Time::from_bits(time), &scene, out)?.len());
    }

    /// Writes the pose at `time` of each node that has samples to `poses[node]`.
    fn posewire_smoother_sample_poses(
        smoother: *mut posewire_smoother,
        time: posewire_time,
        poses: *mut posewire_pose,
        room: usize,
    ) {
        let smoother = of_kind!(Poses, &mut object_mut!(smoother).0, name!(smoother));
        // Those of nodes without samples are left alone, so they cannot be zeroed for a slice.
        let poses = outputs!(poses, room).as_mut_ptr().cast();
        let mut poses: StridedMut<'_, Pose> = strided_mut!(poses, 0, room);
        smoother.sample(Time::from_bits(time), &mut poses)?;
    }

    /// Gives the instant that a node was last drawn at, which is what the server must rewind it to.
    /// It lies behind the clock's for a node that is seldom updated.
    fn posewire_smoother_drawn_at(
        smoother: *const posewire_smoother,
        node: u32,
        time: *mut posewire_time,
    ) {
        let drawn = either_kind!(&object!(smoother).0, |smoother| smoother.drawn_at(node));
        output!(time).write(drawn.ok_or(NOT_DRAWN)?.to_bits());
    }

    /// Forgets a node, so that its index can be used again.
    fn posewire_smoother_remove(smoother: *mut posewire_smoother, node: u32) {
        either_kind!(&mut object_mut!(smoother).0, |smoother| smoother.remove(node));
    }
);
