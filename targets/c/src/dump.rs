//! Packet dumps (`.pwr`), for `posewire inspect`.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use posewire::dump::{DumpError, Entry, Header, Moment};

use crate::argument::zeroed;
use crate::capacity::posewire_capacity;
use crate::error::Result;
use crate::sender::POSEWIRE_NO_BUDGET;

/// The most that a piece of a dump takes beyond its packet, names or value. The header is not such
/// a piece: with a `size` of 0, the error's `needed` is its length.
pub const POSEWIRE_DUMP_OVERHEAD: usize = 32;

const _: () = assert!(POSEWIRE_DUMP_OVERHEAD >= Entry::OVERHEAD);

/// When something happened, for whoever writes the dump.
#[repr(C)]
pub struct posewire_moment {
    /// Microseconds on any clock that does not run backwards.
    pub micros: u64,
    /// The server's tick, as far as the writer knows it.
    pub tick: u32,
    /// Zero.
    pub reserved: [u32; 1],
}

impl posewire_moment {
    fn check(&self) -> Result<Moment> {
        let moment = self;
        check_reserved!(moment);
        Ok(Moment { tick: moment.tick, micros: moment.micros })
    }
}

/// Has `piece` write to the front of `room`, and gives its length. The rest is not touched.
fn write(
    room: &mut [MaybeUninit<u8>],
    piece: impl Fn(&mut [u8]) -> core::result::Result<&[u8], DumpError>,
) -> Result<usize> {
    match piece(&mut []).map(<[u8]>::len) {
        Err(DumpError::BufferFull { needed }) => Ok(piece(zeroed(room, needed))?.len()),
        other => Ok(other?),
    }
}

exports!(
    /// Writes the start of a dump into `buffer`. Append its `length` bytes to a file, and likewise
    /// those of each function below. Start with the connection, and give the receiver's capacity.
    fn posewire_dump_header(
        capacity: *const posewire_capacity,
        tick_rate: f32,
        budget: u32,
        start: *const posewire_moment,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let header = Header::new(&input!(capacity).check()?, tick_rate, input!(start).check()?);
        let header = header.with_budget((budget != POSEWIRE_NO_BUDGET).then_some(budget));
        output!(length).write(write(outputs!(buffer, size), |out| header.write(out))?);
    }

    /// A packet left the sender. `number` is any that no other packet of the dump has.
    fn posewire_dump_sent(
        number: u32,
        at: *const posewire_moment,
        packet: *const u8,
        packet_length: usize,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let entry =
            Entry::Sent { number, at: input!(at).check()?, packet: slice!(packet, packet_length) };
        output!(length).write(write(outputs!(buffer, size), |out| entry.write(out))?);
    }

    /// A packet reached the receiver, or its acknowledgement came back.
    fn posewire_dump_arrived(
        number: u32,
        at: *const posewire_moment,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let entry = Entry::Arrived { number, at: input!(at).check()? };
        output!(length).write(write(outputs!(buffer, size), |out| entry.write(out))?);
    }

    /// A packet never reached the receiver.
    fn posewire_dump_lost(number: u32, buffer: *mut u8, size: usize, length: *mut usize) {
        let entry = Entry::Lost { number };
        output!(length).write(write(outputs!(buffer, size), |out| entry.write(out))?);
    }

    /// The receiver was restarted.
    fn posewire_dump_restarted(
        epoch: u32,
        at: *const posewire_moment,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let entry = Entry::Restarted { epoch, at: input!(at).check()? };
        output!(length).write(write(outputs!(buffer, size), |out| entry.write(out))?);
    }

    /// What to call an entity in reports.
    fn posewire_dump_entity_name(
        id: u32,
        name: *const c_char,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let entry = Entry::EntityName { id, name: text!(name) };
        output!(length).write(write(outputs!(buffer, size), |out| entry.write(out))?);
    }

    /// What to call the field at index `field` of the record type `record`: a pose slot's joint,
    /// say.
    fn posewire_dump_field_name(
        record: *const c_char,
        field: u32,
        name: *const c_char,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let entry = Entry::FieldName { record: text!(record), field, name: text!(name) };
        output!(length).write(write(outputs!(buffer, size), |out| entry.write(out))?);
    }

    /// Anything else that is worth keeping. Keys that start with "posewire." are reserved.
    fn posewire_dump_note(
        key: *const c_char,
        value: *const u8,
        value_length: usize,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let entry = Entry::Note { key: text!(key), value: slice!(value, value_length) };
        output!(length).write(write(outputs!(buffer, size), |out| entry.write(out))?);
    }

    /// The last piece. A dump without one counts as cut short.
    fn posewire_dump_end(
        at: *const posewire_moment,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let entry = Entry::End { at: input!(at).check()? };
        output!(length).write(write(outputs!(buffer, size), |out| entry.write(out))?);
    }
);
