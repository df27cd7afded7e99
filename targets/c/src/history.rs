//! The world as it has been captured.

use core::ffi::c_void;

use posewire::quantize::DeadBand;
use posewire::record::Quantize;
use posewire::replicate::History;

use crate::argument::fill;
use crate::batch::{Source, posewire_source};
use crate::capacity::posewire_capacity;
use crate::error::{Fault, Result};
use crate::held::Held;
use crate::layout::posewire_layout;
use crate::object::{Object, Storage, memory_for_words};
use crate::values::{posewire_memory, posewire_tally};

/// A dead band's margin, in steps, that is enough for noise of a quarter of a step either way.
pub const POSEWIRE_DEFAULT_DEAD_BAND: f32 = 0.625;

const _: () = assert!(POSEWIRE_DEFAULT_DEAD_BAND == DeadBand::DEFAULT.margin());

/// The recent values of every entity, from which any number of senders write.
///
/// Each tick: begin_tick; capture, set_parents and despawn in any order; end_tick. An entity is
/// spawned when it is first captured, and keeps whatever is not captured again.
pub struct posewire_history(pub(crate) Held<History<Storage>>);

impl Object for posewire_history {
    const TAG: [u8; 4] = *b"hist";

    fn is_writable(&self) -> bool {
        self.0.is_writable()
    }
}

impl posewire_history {
    /// Refuses a server's or a client's, whose ticks would then be out of step with it.
    fn own(&mut self) -> Result<&mut History<Storage>> {
        let lent = Fault::Other("is a server's or a client's, which begins and ends its ticks");
        if let Held::Own(history) = &mut self.0 { Ok(history) } else { Err(lent.of(c"history")) }
    }
}

exports!(
    /// Gives the block that a history needs.
    fn posewire_history_memory(capacity: *const posewire_capacity, memory: *mut posewire_memory) {
        let words = History::storage_words(&input!(capacity).check()?);
        output!(memory).write(memory_for_words::<posewire_history>(words)?);
    }

    /// Makes an empty history.
    fn posewire_history_init(
        block: *mut c_void,
        size: usize,
        capacity: *const posewire_capacity,
        history: *mut *mut posewire_history,
    ) {
        let capacity = input!(capacity).check()?;
        make!(block, size, History::storage_words(&capacity), history, |storage| {
            History::new(&capacity, storage).map(Held::Own).map(posewire_history)
        });
    }

    /// Opens `tick` for changes. The first may be any number; each later one is after the one
    /// before.
    fn posewire_history_begin_tick(history: *mut posewire_history, tick: u32) {
        object_mut!(history).own()?.begin_tick(tick)?;
    }

    /// Quantizes record i of `source` as that of the entity `ids[i]`. `tally` may be null.
    ///
    /// If one entity is refused, the others are still captured and the error names the first.
    fn posewire_history_capture(
        history: *mut posewire_history,
        layout: *const posewire_layout,
        ids: *const u32,
        source: *const posewire_source,
        tally: *mut posewire_tally,
    ) {
        let (history, layout) = (&mut object_mut!(history).0, object!(layout));
        let source = checked!(Source::new, source, layout);
        let ids = slice!(ids, layout.count(&source));
        optional_output!(tally).write(history.capture(layout, ids, &source)?.into());
    }

    /// As `posewire_history_capture`, but a value keeps its last level until it has strayed
    /// `margin` steps further than rounding allows, so that noise on a thing at rest costs no
    /// bytes.
    fn posewire_history_capture_steady(
        history: *mut posewire_history,
        layout: *const posewire_layout,
        ids: *const u32,
        source: *const posewire_source,
        margin: f32,
        tally: *mut posewire_tally,
    ) {
        let (history, layout) = (&mut object_mut!(history).0, object!(layout));
        let (source, dead_band) = (checked!(Source::new, source, layout), DeadBand::new(margin)?);
        let ids = slice!(ids, layout.count(&source));
        optional_output!(tally)
            .write(history.capture_steady(layout, ids, &source, dead_band)?.into());
    }

    /// Makes the transform of `ids[i]` relative to the entity `parent_ids[i]`, or the world for 0.
    fn posewire_history_set_parents(
        history: *mut posewire_history,
        ids: *const u32,
        parent_ids: *const u32,
        count: usize,
    ) {
        object_mut!(history).0.set_parents(slice!(ids, count), slice!(parent_ids, count))?;
    }

    /// Takes one record from an entity, if it has it.
    fn posewire_history_remove_record(
        history: *mut posewire_history,
        layout: *const posewire_layout,
        id: u32,
    ) {
        object_mut!(history).0.remove_record(object!(layout), id)?;
    }

    /// Ends an entity. Its id may be captured again at once, and is then another entity.
    fn posewire_history_despawn(history: *mut posewire_history, id: u32) {
        object_mut!(history).0.despawn(id)?;
    }

    /// Closes the tick, so that the senders can write it.
    fn posewire_history_end_tick(history: *mut posewire_history) {
        object_mut!(history).own()?.end_tick();
    }

    /// Lists the ids of all entities. `count` is set even if `room` is less.
    fn posewire_history_ids(
        history: *const posewire_history,
        ids: *mut u32,
        room: usize,
        count: *mut usize,
    ) {
        fill(outputs!(ids, room), output!(count), object!(history).0.ids(), name!(ids))?;
    }
);
