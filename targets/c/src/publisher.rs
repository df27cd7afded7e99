//! The sending side of a scene: what is published, and who is to see it.

use core::ffi::c_void;

use bytemuck::must_cast_slice;
use posewire::scene::{InterestSet, Publisher};

use crate::column::posewire_column;
use crate::object::{Object, Storage, memory_for_words};
use crate::scene::posewire_scene;
use crate::values::{posewire_memory, posewire_transform, posewire_vec3};

/// An entry for each networked node, in arrays that are the publisher's until its next capture.
#[repr(C)]
pub struct posewire_published {
    /// How many there are.
    pub count: usize,
    /// The nodes' indices.
    pub nodes: *const u32,
    /// Their network ids.
    pub ids: *const u32,
    /// Their parents' network ids, with 0 for the world.
    pub parent_ids: *const u32,
    /// Their transforms, in those parents' spaces.
    pub transforms: *const posewire_transform,
    /// Their own scales, for a game that sends them.
    pub scales: *const posewire_vec3,
    /// The positions of the `transforms`, in the scene's own precision. From a scene of doubles,
    /// capture these with the transforms' rotations and teleports.
    pub positions: posewire_column,
}

/// Works out what to send for each networked node. A child of a networked parent goes as an offset
/// from it, and a child of any other in world space.
pub struct posewire_publisher(pub(crate) Publisher<Storage>);

impl Object for posewire_publisher {
    const TAG: [u8; 4] = *b"publ";
}

/// The ids that a client is to see, with the parents without which they cannot be placed. One set
/// serves every client in turn.
pub struct posewire_interest_set(InterestSet<Storage>);

impl Object for posewire_interest_set {
    const TAG: [u8; 4] = *b"iset";
}

exports!(
    /// Gives the block that a publisher of up to `nodes` networked nodes needs.
    fn posewire_publisher_memory(nodes: usize, memory: *mut posewire_memory) {
        output!(memory)
            .write(memory_for_words::<posewire_publisher>(Publisher::storage_words(nodes))?);
    }

    /// Makes a publisher.
    fn posewire_publisher_init(
        block: *mut c_void,
        size: usize,
        nodes: usize,
        publisher: *mut *mut posewire_publisher,
    ) {
        make!(block, size, Publisher::storage_words(nodes), publisher, |storage| {
            Publisher::new(nodes, storage).map(posewire_publisher)
        });
    }

    /// Reads the scene as it stands. Call it once a tick, after simulating.
    fn posewire_publisher_capture(
        publisher: *mut posewire_publisher,
        scene: *const posewire_scene,
        published: *mut posewire_published,
    ) {
        let (publisher, published) = (&mut object_mut!(publisher).0, output!(published));
        let found = publisher.capture(&input!(scene).check()?)?;
        published.write(posewire_published {
            count: found.ids.len(),
            nodes: found.nodes.as_ptr(),
            ids: found.ids.as_ptr(),
            parent_ids: found.parent_ids.as_ptr(),
            transforms: must_cast_slice(found.transforms).as_ptr(),
            scales: must_cast_slice(found.scales).as_ptr(),
            positions: posewire_column::of(found.positions),
        });
    }

    /// Gives the block that a set for node indices below `nodes` needs.
    fn posewire_interest_set_memory(nodes: usize, memory: *mut posewire_memory) {
        let words = InterestSet::storage_words(nodes);
        output!(memory).write(memory_for_words::<posewire_interest_set>(words)?);
    }

    /// Makes an interest set.
    fn posewire_interest_set_init(
        block: *mut c_void,
        size: usize,
        nodes: usize,
        set: *mut *mut posewire_interest_set,
    ) {
        make!(block, size, InterestSet::storage_words(nodes), set, |storage| {
            InterestSet::new(nodes, storage).map(posewire_interest_set)
        });
    }

    /// Gives the network ids of the nodes at the indices `picked` and of their networked ancestors,
    /// each once, in an array that is the set's until this is called again.
    fn posewire_interest_set_gather(
        set: *mut posewire_interest_set,
        scene: *const posewire_scene,
        picked: *const u32,
        picked_count: usize,
        ids: *mut *const u32,
        id_count: *mut usize,
    ) {
        let (set, scene) = (&mut object_mut!(set).0, input!(scene).check()?);
        let (picked, ids, id_count) =
            (slice!(picked, picked_count), output!(ids), output!(id_count));
        set.clear();
        picked.iter().try_for_each(|&node| set.add(&scene, node))?;
        ids.write(set.ids().as_ptr());
        id_count.write(set.ids().len());
    }
);
