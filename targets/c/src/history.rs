//! The world as it has been captured.

use core::ffi::c_void;

use posewire::quantize::DeadBand;
use posewire::record::{Quantize, RecordSet};
use posewire::replicate::{Grant, History};

use crate::argument::fill;
use crate::batch::Source;
use crate::capacity::posewire_capacity;
use crate::codec::posewire_source;
use crate::error::{Fault, posewire_error};
use crate::layout::posewire_layout;
use crate::manifest::posewire_records;
use crate::object::{Object, Storage, memory_for_words};
use crate::receiver::posewire_receiver;
use crate::status::posewire_status;
use crate::values::{posewire_memory, posewire_tally};

/// A dead band's margin, in steps, that is enough for noise of a quarter of a step either way.
pub const POSEWIRE_DEAD_BAND: f32 = 0.625;

const _: () = assert!(POSEWIRE_DEAD_BAND == DeadBand::DEFAULT.margin());

/// A client's right to write to some records of an entity.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_grant {
    /// What tells it from the server's other grants; 0 if there is none.
    pub number: u32,
    /// What the client may write.
    pub records: posewire_records,
}

/// The recent values of every entity, from which any number of senders write.
///
/// Each tick: begin_tick; capture, set_parents and despawn in any order; end_tick. An entity is
/// spawned when it is first captured, and keeps whatever is not captured again.
pub struct posewire_history(pub(crate) History<Storage>);

impl Object for posewire_history {
    const TAG: [u8; 4] = *b"hist";
}

/// Gives the block that a history needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_memory(
    capacity: *const posewire_capacity,
    memory: *mut posewire_memory,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let words = input!(capacity).check()?.history_words();
        output!(memory).write(memory_for_words::<posewire_history>(words)?);
        Ok(())
    })
}

/// Makes an empty history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_init(
    block: *mut c_void,
    size: usize,
    capacity: *const posewire_capacity,
    history: *mut *mut posewire_history,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let capacity = input!(capacity).check()?;
        make!(block, size, capacity.history_words(), history, |storage| {
            History::new(&capacity, storage).map(posewire_history)
        })
    })
}

/// Opens `tick` for changes. The first may be any number; each later one is after the one before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_begin_tick(
    history: *mut posewire_history,
    tick: u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || Ok(object_mut!(history).0.begin_tick(tick)?))
}

/// Quantizes record i of `source` as that of the entity `ids[i]`. `tally` may be null.
///
/// If one entity is refused, the others are still captured and the error names the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_capture(
    history: *mut posewire_history,
    layout: *const posewire_layout,
    ids: *const u32,
    source: *const posewire_source,
    tally: *mut posewire_tally,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let (history, layout) = (&mut object_mut!(history).0, object!(layout));
        let source = checked!(Source::new, source, layout);
        let ids = slice!(ids, layout.count(&source));
        optional_output!(tally).write(history.capture(layout, ids, &source)?.into());
        Ok(())
    })
}

/// As `posewire_history_capture`, but a value keeps its last level until it has strayed `margin`
/// steps further than rounding allows, so that noise on a thing at rest costs no bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_capture_steady(
    history: *mut posewire_history,
    layout: *const posewire_layout,
    ids: *const u32,
    source: *const posewire_source,
    margin: f32,
    tally: *mut posewire_tally,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let (history, layout) = (&mut object_mut!(history).0, object!(layout));
        let (source, dead_band) = (checked!(Source::new, source, layout), DeadBand::new(margin)?);
        let ids = slice!(ids, layout.count(&source));
        optional_output!(tally)
            .write(history.capture_steady(layout, ids, &source, dead_band)?.into());
        Ok(())
    })
}

/// Makes the transform of `ids[i]` relative to the entity `parent_ids[i]`, or the world for 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_set_parents(
    history: *mut posewire_history,
    ids: *const u32,
    parent_ids: *const u32,
    count: usize,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        Ok(object_mut!(history).0.set_parents(slice!(ids, count), slice!(parent_ids, count))?)
    })
}

/// Takes one record from an entity, if it has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_remove_record(
    history: *mut posewire_history,
    layout: *const posewire_layout,
    id: u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || Ok(object_mut!(history).0.remove_record(object!(layout), id)?))
}

/// Ends an entity. Its id may be captured again at once, and is then another entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_despawn(
    history: *mut posewire_history,
    id: u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || Ok(object_mut!(history).0.despawn(id)?))
}

/// Closes the tick, so that the senders can write it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_end_tick(
    history: *mut posewire_history,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        object_mut!(history).0.end_tick();
        Ok(())
    })
}

/// Lists the ids of all entities. `count` is set even if `room` is less.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_ids(
    history: *const posewire_history,
    ids: *mut u32,
    room: usize,
    count: *mut usize,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        fill(slice_mut!(ids, room), output!(count), object!(history).0.ids(), name!(ids))
    })
}

/// On a server: makes `client` the one owner of those `records` of an entity, in place of any
/// earlier owner. With a `client` of 0, the server owns it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_grant(
    history: *mut posewire_history,
    id: u32,
    client: u32,
    records: posewire_records,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || Ok(object_mut!(history).0.grant(id, client, RecordSet::from_bits(records))?))
}

/// Gives the client that owns an entity; 0 if none does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_owner(
    history: *const posewire_history,
    id: u32,
    client: *mut u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(client).write(object!(history).0.owner(id));
        Ok(())
    })
}

/// On a client: has what is captured of an entity go to the server, under the grant that its
/// `posewire_entity` has. When the grant ends, despawn the entity here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_claim(
    history: *mut posewire_history,
    id: u32,
    grant: *const posewire_grant,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let posewire_grant { number, records } = *input!(grant);
        let none = Fault::Other("is no grant: the client does not own the entity").of(name!(grant));
        let grant = Grant::from_parts(number, RecordSet::from_bits(records)).ok_or(none)?;
        Ok(object_mut!(history).0.claim(id, grant)?)
    })
}

/// On a server: takes an entity's values from `receiver`, which reads what `client` sends.
///
/// Call it for each entity that has spawned or changed there, after looking at the values if they
/// are not to be trusted. A write outside the client's present grant is refused whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_history_adopt(
    history: *mut posewire_history,
    receiver: *const posewire_receiver,
    client: u32,
    id: u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || Ok(object_mut!(history).0.adopt(&object!(receiver).0, client, id)?))
}
