//! Playing what owners send into a server's world, at an even pace.

use core::ffi::c_void;

use posewire::motion::Playout;
use posewire::record::{RecordSet, TransformLayout};

use crate::capacity::posewire_capacity;
use crate::error::Result;
use crate::history::posewire_history;
use crate::layout::posewire_layout;
use crate::manifest::posewire_record_set;
use crate::motion::posewire_motion_settings;
use crate::object::{Object, Storage, bytes_of_words, memory_for};
use crate::receiver::posewire_receiver;
use crate::values::posewire_memory;

/// The description of a playout.
#[repr(C)]
pub struct posewire_playout_spec {
    /// How many entities are owned at once, among all clients. No pointer to it is kept.
    pub capacity: *const posewire_capacity,
    /// Layouts of transforms, which must outlive the playout.
    pub layouts: *const *const posewire_layout,
    /// How many there are.
    pub layout_count: usize,
    /// The clients'.
    pub motion: posewire_motion_settings,
    /// Zero.
    pub reserved: [usize; 5],
}

/// Puts what clients write to the entities that they own into a server's history, evenly. It takes
/// the place of `posewire_history_adopt`: an owner's jitter and loss then reach nobody else, and an
/// entity keeps moving while it changes hands.
pub struct posewire_playout {
    pub(crate) playout: Playout<Storage>,
    transforms: &'static [TransformLayout<'static>],
}

impl Object for posewire_playout {
    const TAG: [u8; 4] = *b"play";
}

// The block's tail holds the list and then the storage, with no gaps.
const _: () = assert!(align_of::<posewire_playout>() >= align_of::<TransformLayout<'_>>());

impl posewire_playout_spec {
    fn transforms(&self) -> Result<impl Iterator<Item = Result<TransformLayout<'static>>> + use<>> {
        let spec = self;
        let layouts = slice!(spec.layouts, spec.layout_count).iter();
        Ok(layouts.map(|&layout| object!(layout).transforms(name!(layout)).copied()))
    }

    /// Checks all of it.
    fn tail(&self) -> Result<usize> {
        let spec = self;
        check_reserved!(spec);
        spec.transforms()?.try_for_each(|layout| layout.map(drop))?;
        let words = Playout::storage_words(&input!(spec.capacity).check()?, &spec.motion.check()?);
        let list = spec.layout_count.saturating_mul(size_of::<TransformLayout<'_>>());
        Ok(bytes_of_words(words).saturating_add(list))
    }
}

exports!(
    /// Gives the block that a playout needs.
    fn posewire_playout_memory(spec: *const posewire_playout_spec, memory: *mut posewire_memory) {
        output!(memory).write(memory_for::<posewire_playout>(input!(spec).tail()?)?);
    }

    /// Makes a playout that knows of no owner.
    fn posewire_playout_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_playout_spec,
        playout: *mut *mut posewire_playout,
    ) {
        let (spec, out) = (input!(spec), output!(playout));
        let mut block = block!(block, size, spec.tail()?);
        let (capacity, settings) = (input!(spec.capacity).check()?, spec.motion.check()?);
        let transforms = block.store(spec.layout_count, spec.transforms()?.flatten());
        let made = block.furnish(|storage| {
            Ok(posewire_playout {
                playout: Playout::new(&capacity, settings, storage)?,
                transforms,
            })
        })?;
        out.write(block.finish(made));
    }

    /// As `posewire_history_grant`. If the server has been moving the entity, its captures count
    /// until the owner's writes take over.
    fn posewire_playout_grant(
        playout: *mut posewire_playout,
        history: *mut posewire_history,
        id: u32,
        client: u32,
        records: posewire_record_set,
    ) {
        let (playout, history) = (&mut object_mut!(playout).playout, &mut object_mut!(history).0);
        playout.grant(history, id, client, RecordSet::from_bits(records))?;
    }

    /// Takes in what `client` has written, after each packet that its `receiver` accepts. The
    /// entities in `disbelieved` are passed over: look at the values first, if they are not to be
    /// trusted. A write outside the client's present grant is refused whole, and counted.
    fn posewire_playout_receive(
        playout: *mut posewire_playout,
        history: *const posewire_history,
        client: u32,
        receiver: *const posewire_receiver,
        disbelieved: *const u32,
        disbelieved_count: usize,
    ) {
        let posewire_playout { playout, transforms } = object_mut!(playout);
        let (history, receiver) = (&object!(history).0, &object!(receiver).0);
        let disbelieved = slice!(disbelieved, disbelieved_count);
        playout.receive(history, client, receiver, transforms, |entity| {
            !disbelieved.contains(&entity.id)
        })?;
    }

    /// Gives each owned entity its values for this tick. Call it once a tick, after the captures
    /// and grants and before `posewire_history_end_tick`.
    fn posewire_playout_play(playout: *mut posewire_playout, history: *mut posewire_history) {
        let posewire_playout { playout, transforms } = object_mut!(playout);
        playout.play(&mut object_mut!(history).0, transforms);
    }
);
