//! What a server remembers, to judge a shot as the shooter saw it.

use core::ffi::c_void;
use core::ops::Range;

use bytemuck::{must_cast, must_cast_ref, must_cast_slice};
use posewire::motion::{Rewinder, RewinderCounters, Time};
use posewire::record::Pose;
use posewire::scene::Placement;

use crate::error::{Failure, Fault, Name, Result};
use crate::layout::posewire_layout;
use crate::motion::{
    ByKind, POSEWIRE_TRACK_POSES, either_kind, of_kind, posewire_time, posewire_track_spec,
};
use crate::object::{Object, Storage, memory_for_words};
use crate::publisher::posewire_published;
use crate::scene::posewire_scene;
use crate::status::posewire_status::POSEWIRE_ERROR_NOT_RECORDED;
use crate::values::{posewire_memory, posewire_pose, posewire_transform};

/// Each node's placements or poses over the last ticks, blended as a client draws them.
pub struct posewire_rewinder(ByKind<Rewinder<Placement, Storage>, Rewinder<Pose, Storage>>, Parts);

/// How many tracks each node has, one after another: one for each part of a character.
#[derive(Clone, Copy)]
struct Parts(u32);

impl Parts {
    fn of(spec: &posewire_track_spec) -> Self {
        Self(if spec.kind == POSEWIRE_TRACK_POSES { spec.parts.max(1) } else { 1 })
    }

    fn tracks(self, nodes: usize) -> usize {
        nodes.saturating_mul(self.0 as usize)
    }

    fn first(self, node: u32) -> u32 {
        node.saturating_mul(self.0)
    }

    /// A node's tracks, if it has as many as `count`.
    fn each(self, node: u32, count: usize, name: Name) -> Result<Range<u32>> {
        let tracks = self.first(node)..self.first(node).saturating_add(self.0);
        let too_many = Fault::Other("is more than the spec's parts").of(name);
        if count <= self.0 as usize { Ok(tracks) } else { Err(too_many) }
    }

    /// Adds all of a node's parts, so that they stay of one tick. Those not given are empty.
    fn add(
        self,
        rewinder: &mut Rewinder<Pose, Storage>,
        node: u32,
        tick: u32,
        poses: &[Pose],
    ) -> Result {
        let mut given = poses.iter();
        for track in self.each(node, poses.len(), c"count")? {
            rewinder.add(track, tick, given.next().unwrap_or(&Pose::EMPTY)).map_err(
                |mut error| {
                    (error.node, error.capacity) =
                        (node, error.capacity.checked_div(self.0 as usize).unwrap_or(0));
                    error
                },
            )?;
        }
        Ok(())
    }
}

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
        ByKind::Poses(()) => {
            Rewinder::<Pose, _>::storage_words(Parts::of(spec).tracks(spec.nodes), spec.depth)
        }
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
        let ((kind, settings), parts) = (spec.check()?, Parts::of(spec));
        let nodes = parts.tracks(nodes);
        make!(block, size, storage_words(spec)?, rewinder, |storage| {
            Ok(posewire_rewinder(
                match kind {
                    ByKind::Placements(()) => {
                        ByKind::Placements(Rewinder::new(nodes, depth, settings, storage)?)
                    }
                    ByKind::Poses(()) => {
                        ByKind::Poses(Rewinder::new(nodes, depth, settings, storage)?)
                    }
                },
                parts,
            ))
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
        let posewire_rewinder(tracks, parts) = object_mut!(rewinder);
        let tracks = of_kind!(Poses, tracks, name!(rewinder));
        parts.add(tracks, node, tick, core::slice::from_ref(must_cast_ref(input!(pose))))?;
    }

    /// Adds the first `count` parts of a node's character at `tick`. Any others are empty.
    fn posewire_rewinder_add_poses(
        rewinder: *mut posewire_rewinder,
        node: u32,
        tick: u32,
        poses: *const posewire_pose,
        count: usize,
    ) {
        let posewire_rewinder(tracks, parts) = object_mut!(rewinder);
        let tracks = of_kind!(Poses, tracks, name!(rewinder));
        parts.add(tracks, node, tick, must_cast_slice(slice!(poses, count)))?;
    }

    /// Says how finely positions are sent, if not as in the usual layout. Clients judge by that
    /// whether a sudden move is a jump, and so does rewinding.
    fn posewire_rewinder_set_layout(
        rewinder: *mut posewire_rewinder,
        layout: *const posewire_layout,
    ) {
        let rewinder = of_kind!(Placements, &mut object_mut!(rewinder).0, name!(rewinder));
        rewinder.set_layout(object!(layout).transforms(name!(layout))?);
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
        let posewire_rewinder(tracks, parts) = object!(rewinder);
        let tracks = of_kind!(Poses, tracks, name!(rewinder));
        let found = tracks.rewind_pose(parts.first(node), Time::from_bits(time));
        output!(pose).write(must_cast(found.ok_or(not_recorded(node))?));
    }

    /// Gives the first `count` parts of a node's character at `time`, all from the same two ticks.
    fn posewire_rewinder_rewind_poses(
        rewinder: *const posewire_rewinder,
        node: u32,
        time: posewire_time,
        poses: *mut posewire_pose,
        count: usize,
    ) {
        let posewire_rewinder(tracks, parts) = object!(rewinder);
        let (tracks, poses) = (of_kind!(Poses, tracks, name!(rewinder)), outputs!(poses, count));
        for (track, pose) in parts.each(node, count, name!(count))?.zip(poses) {
            let found = tracks.rewind_pose(track, Time::from_bits(time));
            pose.write(must_cast(found.ok_or(not_recorded(node))?));
        }
    }

    /// Gives the oldest and the newest tick that a node can be rewound to.
    fn posewire_rewinder_ticks(
        rewinder: *const posewire_rewinder,
        node: u32,
        oldest: *mut u32,
        newest: *mut u32,
    ) {
        let posewire_rewinder(tracks, parts) = object!(rewinder);
        let ticks = either_kind!(tracks, |tracks| tracks.ticks(parts.first(node)));
        let (oldest, newest) = (output!(oldest), output!(newest));
        let (from, to) = ticks.ok_or(not_recorded(node))?;
        oldest.write(from);
        newest.write(to);
    }

    /// Forgets a node, so that its index can be used again.
    fn posewire_rewinder_remove(rewinder: *mut posewire_rewinder, node: u32) {
        let posewire_rewinder(tracks, parts) = object_mut!(rewinder);
        for track in parts.each(node, 0, name!(node))? {
            either_kind!(&mut *tracks, |tracks| tracks.remove(track));
        }
    }
);
