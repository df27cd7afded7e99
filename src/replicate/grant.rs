//! A client's right to write to an entity.

use core::num::NonZeroU32;

use crate::record::RecordSet;

/// A client's right to write to some records of an entity, as its
/// [`Receiver`](super::Receiver) tells of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Grant {
    number: NonZeroU32,
    records: RecordSet,
}

impl Grant {
    /// A grant from its parts, as they pass through another language; none if `number` is 0.
    pub const fn from_parts(number: u32, records: RecordSet) -> Option<Self> {
        match NonZeroU32::new(number) {
            Some(number) => Some(Self { number, records }),
            None => None,
        }
    }

    /// What tells it from the other grants of its server.
    pub const fn number(&self) -> u32 {
        self.number.get()
    }

    /// The records that the client may write.
    pub const fn records(&self) -> RecordSet {
        self.records
    }
}
