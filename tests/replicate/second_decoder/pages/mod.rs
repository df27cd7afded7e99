//! The decoder that the pages describe, as plainly as it can be put. It uses only `std`.

mod bits;
mod delta;
pub(super) mod header;
pub(super) mod layout;
pub(super) mod manifest;
mod operations;
pub(super) mod trace;

use std::collections::BTreeMap;
use std::rc::Rc;

use bits::Bits;
use header::{Admission, Header};
use manifest::Manifest;
use operations::Operations;
use trace::{Form, Refusal, Trace};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grant {
    pub(crate) number: u32,
    pub(crate) types: u32,
}

/// The levels of all of an entity's records, by index, as one update left them.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub(crate) tick: u32,
    pub(crate) records: Rc<[Vec<u32>]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entity {
    pub(crate) id: u32,
    pub(crate) parent: u32,
    pub(crate) grant: Option<Grant>,
    pub(crate) types: u32,
    pub(crate) occupant: u32,
    pub(crate) newest: Value,
    /// Newest first: the last `K`, and the one more that a receiver may have.
    kept: Vec<Value>,
}

pub(crate) type Slots = BTreeMap<usize, Rc<Entity>>;

/// How many slots a receiver has, and how many records of each type.
#[derive(Clone, Debug)]
pub(crate) struct Room {
    pub(crate) slots: usize,
    pub(crate) records: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Decoder {
    pub(crate) manifest: Manifest,
    room: Room,
    pub(crate) epoch: u32,
    pub(crate) newest: Option<Header>,
    /// An acknowledgement's mask.
    missed: u64,
    pub(crate) slots: Slots,
}

impl Decoder {
    pub(crate) fn new(manifest: Manifest, room: Room) -> Self {
        Self { manifest, room, epoch: 0, newest: None, missed: 0, slots: Slots::new() }
    }

    pub(crate) fn restart(&mut self, epoch: u32) {
        *self = Self { epoch, ..Self::new(self.manifest.clone(), self.room.clone()) };
    }

    /// Takes in a packet, whole or not at all, and returns its tick.
    pub(crate) fn read(&mut self, packet: &[u8], trace: &mut Trace) -> Result<u32, Refusal> {
        let mut bits = Bits::new(packet);
        let header = Header::read(&mut bits, &self.manifest, self.newest)?;
        let admission = header.admit(self.newest, self.epoch)?;
        trace.met(Form::Header { long: header.long, one_way: header.one_way });
        trace.met(Form::Admitted(admission));

        let anew = admission == Admission::NewConnection;
        let slots = if anew { Slots::new() } else { self.slots.clone() };
        let (manifest, room) = (&self.manifest, &self.room);
        self.slots = Operations { manifest, room, header, bits, trace, slots }.run(admission)?;
        let ones = |count| !u64::MAX.unbounded_shl(count);
        self.missed = match self.newest.filter(|_| !anew) {
            None if header.one_way => 0,
            None => ones(header.number),
            Some(newest) => {
                let step = header.number.wrapping_sub(newest.number);
                self.missed.unbounded_shl(step) | ones(step.saturating_sub(1))
            }
        };
        self.newest = Some(header);
        Ok(header.tick)
    }

    /// The packet page's "Acknowledgement".
    pub(crate) fn ack(&self) -> Vec<u8> {
        let Some(Header { number, connection, .. }) = self.newest else {
            return [&[255][..], &self.epoch.to_le_bytes()].concat();
        };
        let mask = self.missed;
        let m = 8 - mask.leading_zeros() as usize / 8;
        let keyed = number.wrapping_add(connection.key());
        [&[m as u8][..], &keyed.to_le_bytes(), &mask.to_le_bytes()[..m]].concat()
    }
}
