//! What a server remembers, to judge a shot as the shooter saw it.

use core::ffi::c_void;

use bytemuck::{must_cast, must_cast_ref};
use posewire::motion::{Rewinder, RewinderCounters, Time};
use posewire::record::Pose;
use posewire::scene::Placement;

use crate::error::{Failure, Fault, Result};
use crate::motion::{ByKind, either_kind, of_kind, posewire_time, posewire_track_spec};
use crate::object::{Object, Storage, memory_for_words};
use crate::publisher::posewire_published;
use crate::scene::posewire_scene;
use crate::status::posewire_status::POSEWIRE_ERROR_NOT_RECORDED;
use crate::values::{posewire_memory, posewire_pose, posewire_transform};

/// Each node's placements or poses over the last ticks, blended as a client draws them.
pub struct posewire_rewinder(ByKind<Rewinder<Placement, Storage>, Rewinder<Pose, Storage>>);

impl Object for posewire_rewinder {
    const TAG: [u8; 4] = *b"rewi";
}

impl posewire_rewinder {
    pub(crate) fn counters(&self) -> RewinderCounters {
        either_kind!(&self.0, |rewinder| rewinder.counters())
    }
}

fn storage_words(spec: &posewire_track_spec) -> Result<usize> {
    Ok(match spec.check()?.0 {
        _ if spec.depth == 0 => return Err(Fault::Other("is 0").of(name!(spec.depth))),
        ByKind::Placements(()) => Rewinder::<Placement, _>::storage_words(spec.nodes, spec.depth),
        ByKind::Poses(()) => Rewinder::<Pose, _>::storage_words(spec.nodes, spec.depth),
    })
}

fn not_recorded(node: u32) -> Failure {
    let message = "the instant is outside what is recorded of the node, or its parent is gone";
    Failure::Plain(POSEWIRE_ERROR_NOT_RECORDED, node, message)
}

exports!(
    /// Gives the block that a rewinder needs.
    fn posewire_rewinder_memory(spec: *const posewire_track_spec, memory: *mut posewire_memory) {
        output!(memory).write(memory_for_words::<posewire_rewinder>(storage_words(input!(spec))?)?);
    }

    /// Makes a rewinder that has recorded nothing.
    fn posewire_rewinder_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_track_spec,
        rewinder: *mut *mut posewire_rewinder,
    ) {
        let spec @ &posewire_track_spec { nodes, depth, .. } = input!(spec);
        let (kind, settings) = spec.check()?;
        make!(block, size, storage_words(spec)?, rewinder, |storage| {
            Ok(posewire_rewinder(match kind {
                ByKind::Placements(()) => {
                    ByKind::Placements(Rewinder::new(nodes, depth, settings, storage)?)
                }
                ByKind::Poses(()) => ByKind::Poses(Rewinder::new(nodes, depth, settings, storage)?),
            }))
        });
    }

    /// Adds where nodes are at `tick`: what a publisher found, or arrays of the game's own,
    /// whose `ids` are not read. If one node is beyond the capacity, the others are still added.
    fn posewire_rewinder_add(
        rewinder: *mut posewire_rewinder,
        tick: u32,
        published: *const posewire_published,
    ) {
        let rewinder = of_kind!(Placements, &mut object_mut!(rewinder).0, name!(rewinder));
        let published @ &posewire_published { count, .. } = input!(published);
        check_reserved!(published);
        let parents =
            slice!(published.nodes, count).iter().zip(slice!(published.parent_ids, count));
        let mut outcome = Ok(());
        for ((&node, &parent_id), &transform) in parents.zip(slice!(published.transforms, count)) {
            let placement = Placement { node, parent_id, transform: must_cast(transform) };
            outcome = outcome.and(rewinder.add(node, tick, &placement));
        }
        outcome?;
    }

    /// Adds a node's pose at `tick`.
    fn posewire_rewinder_add_pose(
        rewinder: *mut posewire_rewinder,
        node: u32,
        tick: u32,
        pose: *const posewire_pose,
    ) {
        let rewinder = of_kind!(Poses, &mut object_mut!(rewinder).0, name!(rewinder));
        rewinder.add(node, tick, must_cast_ref(input!(pose)))?;
    }

    /// Gives where a node was in the world at `time`, with its parents rewound too. The scene gives
    /// ids, scales and the ancestors that have no record.
    fn posewire_rewinder_rewind(
        rewinder: *const posewire_rewinder,
        node: u32,
        time: posewire_time,
        scene: *const posewire_scene,
        world: *mut posewire_transform,
    ) {
        let rewinder = of_kind!(Placements, &object!(rewinder).0, name!(rewinder));
        let found = rewinder.rewind(node, Time::from_bits(time), &input!(scene).check()?);
        output!(world).write(must_cast(found.ok_or(not_recorded(node))?));
    }

    /// Gives a node's pose at `time`.
    fn posewire_rewinder_rewind_pose(
        rewinder: *const posewire_rewinder,
        node: u32,
        time: posewire_time,
        pose: *mut posewire_pose,
    ) {
        let rewinder = of_kind!(Poses, &object!(rewinder).0, name!(rewinder));
        let found = rewinder.rewind_pose(node, Time::from_bits(time));
        output!(pose).write(must_cast(found.ok_or(not_recorded(node))?));
    }

    /// Gives the oldest and the newest tick that a node can be rewound to.
    fn posewire_rewinder_ticks(
        rewinder: *const posewire_rewinder,
        node: u32,
        oldest: *mut u32,
        newest: *mut u32,
    ) {
        let ticks = either_kind!(&object!(rewinder).0, |rewinder| rewinder.ticks(node));
        let (oldest, newest) = (output!(oldest), output!(newest));
        let (from, to) = ticks.ok_or(not_recorded(node))?;
        oldest.write(from);
        newest.write(to);
    }

    /// Forgets a node, so that its index can be used again.
    fn posewire_rewinder_remove(rewinder: *mut posewire_rewinder, node: u32) {
        either_kind!(&mut object_mut!(rewinder).0, |rewinder| rewinder.remove(node));
    }
);
