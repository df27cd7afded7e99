//! What a client draws between packets.

use core::ffi::c_void;

use bytemuck::{must_cast_ref, must_cast_slice_mut};
use posewire::motion::{Smoother, SmootherCounters, Time};
use posewire::record::Pose;
use posewire::scene::Placement;

use crate::error::{Failure, Result, posewire_error};
use crate::motion::{ByKind, either_kind, of_kind, posewire_time, posewire_track_spec};
use crate::object::{Object, Storage, memory_for_words};
use crate::scene::posewire_scene;
use crate::status::posewire_status;
use crate::values::{posewire_memory, posewire_placement, posewire_pose};

/// Keeps each node's newest placements or poses, and blends them.
///
/// For an entity that changed: hold at its `held_until`, then push at its `changed_at`. For every
/// entity: hold at its `current_at`. Once a frame: sample. For an entity that is gone: remove.
pub struct posewire_smoother(ByKind<Smoother<Placement, Storage>, Smoother<Pose, Storage>>);

impl Object for posewire_smoother {
    const TAG: [u8; 4] = *b"smoo";
}

impl posewire_smoother {
    pub(crate) fn counters(&self) -> SmootherCounters {
        either_kind!(&self.0, |smoother| smoother.counters())
    }
}

fn storage_words(spec: &posewire_track_spec) -> Result<usize> {
    Ok(match spec.check()?.0 {
        ByKind::Placements(()) => Smoother::<Placement, _>::storage_words(spec.nodes, spec.depth),
        ByKind::Poses(()) => Smoother::<Pose, _>::storage_words(spec.nodes, spec.depth),
    })
}

/// Gives the block that a smoother needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_smoother_memory(
    spec: *const posewire_track_spec,
    memory: *mut posewire_memory,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(memory).write(memory_for_words::<posewire_smoother>(storage_words(input!(spec))?)?);
        Ok(())
    })
}

/// Makes a smoother with no samples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_smoother_init(
    block: *mut c_void,
    size: usize,
    spec: *const posewire_track_spec,
    smoother: *mut *mut posewire_smoother,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let spec @ &posewire_track_spec { nodes, depth, .. } = input!(spec);
        let (kind, settings) = spec.check()?;
        make!(block, size, storage_words(spec)?, smoother, |storage| {
            Ok(posewire_smoother(match kind {
                ByKind::Placements(()) => {
                    ByKind::Placements(Smoother::new(nodes, depth, settings, storage)?)
                }
                ByKind::Poses(()) => ByKind::Poses(Smoother::new(nodes, depth, settings, storage)?),
            }))
        })
    })
}

/// Notes that a node's newest sample was still true at `tick`, so that it is known to rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_smoother_hold(
    smoother: *mut posewire_smoother,
    node: u32,
    tick: u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        either_kind!(&mut object_mut!(smoother).0, |smoother| smoother.hold(node, tick));
        Ok(())
    })
}

/// Adds a placement at `tick`. One that is no newer than the node's newest is dropped and counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_smoother_push(
    smoother: *mut posewire_smoother,
    tick: u32,
    placement: *const posewire_placement,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let smoother = of_kind!(Placements, &mut object_mut!(smoother).0, name!(smoother));
        Ok(smoother.push(tick, must_cast_ref(input!(placement)))?)
    })
}

/// The same for a node's pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_smoother_push_pose(
    smoother: *mut posewire_smoother,
    tick: u32,
    node: u32,
    pose: *const posewire_pose,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let smoother = of_kind!(Poses, &mut object_mut!(smoother).0, name!(smoother));
        Ok(smoother.push(tick, node, must_cast_ref(input!(pose)))?)
    })
}

/// Lists the placement at `time` of each node that has samples, ready for a placer. `room` must be
/// above every such node's index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_smoother_sample(
    smoother: *mut posewire_smoother,
    time: posewire_time,
    scene: *const posewire_scene,
    placements: *mut posewire_placement,
    room: usize,
    count: *mut usize,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let smoother = of_kind!(Placements, &mut object_mut!(smoother).0, name!(smoother));
        let (scene, out) =
            (input!(scene).check()?, must_cast_slice_mut(slice_mut!(placements, room)));
        output!(count).write(smoother.sample(Time::from_bits(time), &scene, out)?.len());
        Ok(())
    })
}

/// Writes the pose at `time` of each node that has samples to `poses[node]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_smoother_sample_poses(
    smoother: *mut posewire_smoother,
    time: posewire_time,
    poses: *mut posewire_pose,
    room: usize,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let smoother = of_kind!(Poses, &mut object_mut!(smoother).0, name!(smoother));
        Ok(smoother.sample(Time::from_bits(time), must_cast_slice_mut(slice_mut!(poses, room)))?)
    })
}

/// Gives the instant that a node was last drawn at, which is what the server must rewind it to. It
/// lies behind the clock's for a node that is seldom updated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_smoother_drawn_at(
    smoother: *const posewire_smoother,
    node: u32,
    time: *mut posewire_time,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let drawn = either_kind!(&object!(smoother).0, |smoother| smoother.drawn_at(node));
        output!(time)
            .write(drawn.ok_or(Failure::not_ready("the node has not been drawn"))?.to_bits());
        Ok(())
    })
}

/// Forgets a node, so that its index can be used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_smoother_remove(
    smoother: *mut posewire_smoother,
    node: u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        either_kind!(&mut object_mut!(smoother).0, |smoother| smoother.remove(node));
        Ok(())
    })
}
