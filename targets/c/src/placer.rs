//! The receiving side of a scene.

use core::ffi::c_void;

use bytemuck::{must_cast, must_cast_slice};
use posewire::record::Axes;
use posewire::scene::Placer;

use crate::object::{Object, Storage, memory_for_words};
use crate::scene::posewire_scene;
use crate::values::{posewire_memory, posewire_placement};

/// Parts of a transform: `POSEWIRE_AXIS_*`, or-ed together.
pub type posewire_axes = u32;
/// The position's x.
pub const POSEWIRE_AXIS_X: posewire_axes = 1;
/// The position's y.
pub const POSEWIRE_AXIS_Y: posewire_axes = 2;
/// The position's z.
pub const POSEWIRE_AXIS_Z: posewire_axes = 4;
/// The whole rotation.
pub const POSEWIRE_AXIS_ROTATION: posewire_axes = 8;

/// Puts received transforms into a scene, under the right parents. A node whose parent is missing
/// is held where it is, and tried again at every apply.
pub struct posewire_placer(pub(crate) Placer<Storage>);

impl Object for posewire_placer {
    const TAG: [u8; 4] = *b"plac";
}

exports!(
    /// Gives the block that a placer for node indices below `nodes` needs.
    fn posewire_placer_memory(nodes: usize, memory: *mut posewire_memory) {
        output!(memory).write(memory_for_words::<posewire_placer>(Placer::storage_words(nodes))?);
    }

    /// Makes a placer.
    fn posewire_placer_init(
        block: *mut c_void,
        size: usize,
        nodes: usize,
        placer: *mut *mut posewire_placer,
    ) {
        make!(block, size, Placer::storage_words(nodes), placer, |storage| {
            Placer::new(nodes, storage).map(posewire_placer)
        });
    }

    /// Says which axes are sent for a node; at first all are. The others keep the node's values,
    /// converted into the new space when its parent changes.
    fn posewire_placer_set_axes(placer: *mut posewire_placer, node: u32, axes: posewire_axes) {
        let (mut sent, mut unknown) = (Axes::NONE, axes);
        for (bit, axis) in [
            (POSEWIRE_AXIS_X, Axes::X),
            (POSEWIRE_AXIS_Y, Axes::Y),
            (POSEWIRE_AXIS_Z, Axes::Z),
            (POSEWIRE_AXIS_ROTATION, Axes::ROTATION),
        ] {
            if axes & bit != 0 {
                (sent, unknown) = (sent | axis, unknown & !bit);
            }
        }
        if unknown != 0 {
            return Err(bad_enum!(axes));
        }
        object_mut!(placer).0.set_axes(node, sent)?;
    }

    /// Gives the values that a node's unsent axes take when it is next placed under that parent.
    fn posewire_placer_supply(placer: *mut posewire_placer, placement: *const posewire_placement) {
        let posewire_placement { node, parent_id, transform } = *input!(placement);
        object_mut!(placer).0.supply(node, parent_id, must_cast(transform))?;
    }

    /// Applies placements in any order, and tries the held ones again. Call it every tick or frame,
    /// also with none.
    fn posewire_placer_apply(
        placer: *mut posewire_placer,
        placements: *const posewire_placement,
        count: usize,
        scene: *const posewire_scene,
    ) {
        let placements = must_cast_slice(slice!(placements, count));
        object_mut!(placer).0.apply(placements, &mut input!(scene).check()?);
    }

    /// Forgets nodes that have despawned or left. Call it before they are destroyed. Their
    /// networked children become roots where they stand.
    fn posewire_placer_remove(
        placer: *mut posewire_placer,
        nodes: *const u32,
        count: usize,
        scene: *const posewire_scene,
    ) {
        object_mut!(placer).0.remove(slice!(nodes, count), &mut input!(scene).check()?);
    }

    /// Tells whether any placement has reached a node. Do not draw it until one has.
    fn posewire_placer_is_placed(placer: *const posewire_placer, node: u32, placed: *mut bool) {
        output!(placed).write(object!(placer).0.is_placed(node));
    }

    /// Tells whether a node's newest placement is still waiting.
    fn posewire_placer_is_held(placer: *const posewire_placer, node: u32, held: *mut bool) {
        output!(held).write(object!(placer).0.is_held(node));
    }
);
