//! What follows a dump's header.

use posewire_simd::invariant;

use super::DumpError;
use super::chunk::{self, FRAME_BYTES, Payload, PayloadReader};

const SENT: u8 = b'S';
const ARRIVED: u8 = b'A';
const LOST: u8 = b'L';
const RESTARTED: u8 = b'R';
const ENTITY_NAME: u8 = b'E';
const FIELD_NAME: u8 = b'F';
const NOTE: u8 = b'N';
const END: u8 = b'Z';

/// When something happened, for whoever writes the dump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Moment {
    /// The server's tick, as far as the writer knows it.
    pub tick: u32,
    /// Microseconds on any clock that does not run backwards.
    pub micros: u64,
}

impl Moment {
    pub(super) fn put(self, payload: &mut Payload<'_>) {
        payload.put(self.tick.to_le_bytes());
        payload.put(self.micros.to_le_bytes());
    }

    pub(super) fn take(fields: &mut PayloadReader<'_>) -> Option<Self> {
        Some(Self { tick: fields.word()?, micros: fields.long()? })
    }
}

/// One fact about a connection. Entries may come in any order, except that a packet's fate
/// follows its [`Entry::Sent`], and [`Entry::End`] is last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Entry<'a> {
    /// A packet left the sender.
    Sent {
        /// Any number that no other packet of the dump has.
        number: u32,
        /// When.
        at: Moment,
        /// Exactly what the sender wrote.
        packet: &'a [u8],
    },
    /// A packet reached the receiver. One that is duplicated arrives more than once.
    Arrived {
        /// As in [`Entry::Sent`].
        number: u32,
        /// When it did, or else when its acknowledgement came back.
        at: Moment,
    },
    /// A packet never reached the receiver.
    Lost {
        /// As in [`Entry::Sent`].
        number: u32,
    },
    /// The receiver was [restarted](crate::replicate::Receiver::restart).
    Restarted {
        /// Its new epoch.
        epoch: u32,
        /// When.
        at: Moment,
    },
    /// What to call an entity in reports.
    EntityName {
        /// The entity.
        id: u32,
        /// Its name.
        name: &'a str,
    },
    /// What to call a field in place of its layout's name for it: the joint in a pose's slot, say.
    FieldName {
        /// The record type's name.
        record: &'a str,
        /// The field's index in its layout.
        field: u32,
        /// Its name.
        name: &'a str,
    },
    /// Anything else that is worth keeping. Keys that start with `posewire.` are reserved.
    Note {
        /// What it is.
        key: &'a str,
        /// The bytes.
        value: &'a [u8],
    },
    /// The last entry. A dump without one counts as cut short.
    End {
        /// The last tick of the recording.
        at: Moment,
    },
}

impl<'a> Entry<'a> {
    /// The most bytes that an entry takes beyond its packet, names, key and value. Kinds of entry
    /// that are added may raise it.
    pub const OVERHEAD: usize = FRAME_BYTES + 16;

    /// Writes the entry at the start of `out`, and gives the bytes to append to the dump.
    ///
    /// # Errors
    /// [`DumpError::BufferFull`], with the size that would do.
    pub fn write<'o>(&self, out: &'o mut [u8]) -> Result<&'o [u8], DumpError> {
        let size = chunk::write(out, 0, self.kind(), |payload| self.put(payload))?;
        Ok(invariant!(out.get(..size)).unwrap_or_default())
    }

    fn kind(&self) -> u8 {
        match self {
            Self::Sent { .. } => SENT,
            Self::Arrived { .. } => ARRIVED,
            Self::Lost { .. } => LOST,
            Self::Restarted { .. } => RESTARTED,
            Self::EntityName { .. } => ENTITY_NAME,
            Self::FieldName { .. } => FIELD_NAME,
            Self::Note { .. } => NOTE,
            Self::End { .. } => END,
        }
    }

    fn put(&self, payload: &mut Payload<'_>) {
        match *self {
            Self::Sent { number, at, packet } => {
                payload.put(number.to_le_bytes());
                at.put(payload);
                payload.put(packet);
            }
            Self::Arrived { number, at } | Self::Restarted { epoch: number, at } => {
                payload.put(number.to_le_bytes());
                at.put(payload);
            }
            Self::Lost { number } => payload.put(number.to_le_bytes()),
            Self::EntityName { id, name } => {
                payload.put(id.to_le_bytes());
                payload.put_text(name);
            }
            Self::FieldName { record, field, name } => {
                payload.put_text(record);
                payload.put(field.to_le_bytes());
                payload.put_text(name);
            }
            Self::Note { key, value } => {
                payload.put_text(key);
                payload.put(value);
            }
            Self::End { at } => at.put(payload),
        }
    }

    /// `None` if the payload is malformed, and `Some(None)` if a later release added the kind.
    pub(super) fn take(kind: u8, mut it: PayloadReader<'a>) -> Option<Option<Self>> {
        Some(Some(match kind {
            SENT => Self::Sent { number: it.word()?, at: Moment::take(&mut it)?, packet: it.0 },
            ARRIVED => Self::Arrived { number: it.word()?, at: Moment::take(&mut it)? },
            LOST => Self::Lost { number: it.word()? },
            RESTARTED => Self::Restarted { epoch: it.word()?, at: Moment::take(&mut it)? },
            ENTITY_NAME => Self::EntityName { id: it.word()?, name: it.text()? },
            FIELD_NAME => {
                Self::FieldName { record: it.text()?, field: it.word()?, name: it.text()? }
            }
            NOTE => Self::Note { key: it.text()?, value: it.0 },
            END => Self::End { at: Moment::take(&mut it)? },
            _ => return Some(None),
        }))
    }
}
