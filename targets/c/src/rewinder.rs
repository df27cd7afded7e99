//! What a server remembers, to judge a shot as the shooter saw it.

use core::ffi::c_void;

use bytemuck::{must_cast, must_cast_ref};
use posewire::motion::{StateHistory, Time};
use posewire::record::Pose;
use posewire::scene::Placement;

use crate::error::{Failure, Result, posewire_error};
use crate::motion::{ByKind, either_kind, of_kind, posewire_time, posewire_track_spec};
use crate::object::{Object, Storage, memory_for_words};
use crate::publisher::posewire_published;
use crate::scene::posewire_scene;
use crate::status::posewire_status;
use crate::values::{posewire_memory, posewire_pose, posewire_transform};

/// Each node's placements or poses over the last ticks, blended as a client draws them.
pub struct posewire_rewinder(ByKind<StateHistory<Placement, Storage>, StateHistory<Pose, Storage>>);

impl Object for posewire_rewinder {
    const TAG: [u8; 4] = *b"rewi";
}

impl posewire_rewinder {
    pub(crate) fn stale(&self) -> u64 {
        either_kind!(&self.0, |history| history.stale())
    }
}

fn storage_words(spec: &posewire_track_spec) -> Result<usize> {
    Ok(match spec.check()?.0 {
        ByKind::Placements(()) => {
            StateHistory::<Placement, _>::storage_words(spec.nodes, spec.depth)
        }
        ByKind::Poses(()) => StateHistory::<Pose, _>::storage_words(spec.nodes, spec.depth),
    })
}

fn not_recorded(node: u32) -> Failure {
    let message = "the instant is outside what is recorded of the node, or its parent is gone";
    Failure::Plain(posewire_status::POSEWIRE_ERROR_NOT_RECORDED, node, message)
}

/// Gives the block that a rewinder needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_rewinder_memory(
    spec: *const posewire_track_spec,
    memory: *mut posewire_memory,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(memory).write(memory_for_words::<posewire_rewinder>(storage_words(input!(spec))?)?);
        Ok(())
    })
}

/// Makes a rewinder that has recorded nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_rewinder_init(
    block: *mut c_void,
    size: usize,
    spec: *const posewire_track_spec,
    rewinder: *mut *mut posewire_rewinder,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let spec @ &posewire_track_spec { nodes, depth, .. } = input!(spec);
        let (kind, settings) = spec.check()?;
        make!(block, size, storage_words(spec)?, rewinder, |storage| {
            Ok(posewire_rewinder(match kind {
                ByKind::Placements(()) => {
                    ByKind::Placements(StateHistory::new(nodes, depth, settings, storage)?)
                }
                ByKind::Poses(()) => {
                    ByKind::Poses(StateHistory::new(nodes, depth, settings, storage)?)
                }
            }))
        })
    })
}

/// Records where nodes are at `tick`: what a publisher found, or arrays of the game's own, whose
/// `ids` are not read. If one node is beyond the capacity, the others are still recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_rewinder_record(
    rewinder: *mut posewire_rewinder,
    tick: u32,
    published: *const posewire_published,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let history = of_kind!(Placements, &mut object_mut!(rewinder).0, name!(rewinder));
        let published @ &posewire_published { count, .. } = input!(published);
        check_reserved!(published);
        let parents =
            slice!(published.nodes, count).iter().zip(slice!(published.parent_ids, count));
        let mut outcome = Ok(());
        for ((&node, &parent_id), &transform) in parents.zip(slice!(published.transforms, count)) {
            let placement = Placement { node, parent_id, transform: must_cast(transform) };
            outcome = outcome.and(history.record(tick, node, &placement));
        }
        Ok(outcome?)
    })
}

/// Records a node's pose at `tick`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_rewinder_record_pose(
    rewinder: *mut posewire_rewinder,
    tick: u32,
    node: u32,
    pose: *const posewire_pose,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let history = of_kind!(Poses, &mut object_mut!(rewinder).0, name!(rewinder));
        Ok(history.record(tick, node, must_cast_ref(input!(pose)))?)
    })
}

/// Gives where a node was in the world at `time`, with its parents rewound too. The scene gives
/// ids, scales and the ancestors that have no record.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_rewinder_rewind(
    rewinder: *const posewire_rewinder,
    node: u32,
    time: posewire_time,
    scene: *const posewire_scene,
    world: *mut posewire_transform,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let history = of_kind!(Placements, &object!(rewinder).0, name!(rewinder));
        let found = history.rewind(node, Time::from_bits(time), &input!(scene).check()?);
        output!(world).write(must_cast(found.ok_or(not_recorded(node))?));
        Ok(())
    })
}

/// Gives a node's pose at `time`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_rewinder_rewind_pose(
    rewinder: *const posewire_rewinder,
    node: u32,
    time: posewire_time,
    pose: *mut posewire_pose,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let history = of_kind!(Poses, &object!(rewinder).0, name!(rewinder));
        let found = history.rewind_pose(node, Time::from_bits(time));
        output!(pose).write(must_cast(found.ok_or(not_recorded(node))?));
        Ok(())
    })
}

/// Gives the oldest and the newest tick that a node can be rewound to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_rewinder_ticks(
    rewinder: *const posewire_rewinder,
    node: u32,
    oldest: *mut u32,
    newest: *mut u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let ticks = either_kind!(&object!(rewinder).0, |history| history.ticks(node));
        let (oldest, newest) = (output!(oldest), output!(newest));
        let (from, to) = ticks.ok_or(not_recorded(node))?;
        oldest.write(from);
        newest.write(to);
        Ok(())
    })
}

/// Forgets a node, so that its index can be used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_rewinder_remove(
    rewinder: *mut posewire_rewinder,
    node: u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        either_kind!(&mut object_mut!(rewinder).0, |history| history.remove(node));
        Ok(())
    })
}
