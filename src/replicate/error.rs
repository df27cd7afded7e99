//! What can go wrong, on either end.

use core::fmt;

use crate::bits::{BitError, BitErrorKind};

/// A [`History`](super::History) could not take all that it was given.
///
/// What it held is intact. Where the cause lies with one entity of a batch, the others were
/// captured, and the error names the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are told with their variants")]
pub enum CaptureError {
    /// `tick` is not after `previous`.
    TickOrder { tick: u32, previous: u32 },
    /// No tick has begun, or it has ended.
    NoOpenTick,
    /// The record type is not in the manifest.
    UnknownType,
    /// There are not as many `values` as `ids`.
    LengthMismatch { ids: usize, values: usize },
    /// An id is 0, which stands for no entity.
    ZeroId,
    /// There is no entity `id`.
    UnknownEntity { id: u32 },
    /// There is no room for another entity, `id`.
    EntitiesFull { id: u32 },
    /// There is no room for another record of the type with index `record`, that of entity `id`.
    RecordsFull { id: u32, record: u8 },
    /// The client wrote to entity `id`, or to a record of it, that it does not own now.
    NotGranted { id: u32 },
    /// The owner of entity `id` gave its values relative to another parent than it has here.
    OtherParent { id: u32 },
    /// The receiver has another manifest.
    OtherManifest,
}

impl fmt::Display for CaptureError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TickOrder { tick, previous } => {
                write!(f, "tick {tick} does not come after tick {previous}")
            }
            Self::NoOpenTick => {
                f.write_str("the history changes only between begin_tick and end_tick")
            }
            Self::UnknownType => f.write_str("the record type is not in the manifest"),
            Self::LengthMismatch { ids, values } => {
                write!(f, "{ids} ids came with {values} values")
            }
            Self::ZeroId => f.write_str("0 is not an entity id"),
            Self::UnknownEntity { id } => write!(f, "there is no entity {id}"),
            Self::EntitiesFull { id } => {
                write!(f, "no room for entity {id}: raise the entities of the history's capacity")
            }
            Self::RecordsFull { id, record } => write!(
                f,
                "no room for entity {id}'s record: raise the history's capacity for records of \
                 type {record}"
            ),
            Self::NotGranted { id } => {
                write!(f, "the client wrote to entity {id} outside what it is granted")
            }
            Self::OtherParent { id } => write!(f, "the owner has entity {id} under another parent"),
            Self::OtherManifest => {
                f.write_str("the receiver has another manifest than the history")
            }
        }
    }
}

/// A [`Sender`](super::Sender) could not do all that was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are told with their variants")]
pub enum SendError {
    /// The History's tick has not ended.
    OpenTick,
    /// The History is at `tick`, which is before the `previous` one that was written.
    TickOrder { tick: u32, previous: u32 },
    /// The History has another manifest.
    OtherManifest,
    /// An id in the interest is 0. The others were taken.
    ZeroId,
    /// There is no room in the interest for `id`. Those that were in it already, or fit, were taken.
    InterestFull { id: u32 },
    /// Entity `id` was left out, because alone it takes `needed` bytes. The others were written.
    BudgetTooSmall { id: u32, needed: usize },
    /// The buffer is too short for a header, or for a piece of entity `id`. `needed` bytes would do.
    BufferTooSmall { id: u32, needed: usize },
}

impl fmt::Display for SendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut too_small = |what, id, needed| match id {
            0 => write!(f, "a packet's header does not fit: raise the {what} to {needed} bytes"),
            _ => write!(f, "entity {id} does not fit a packet: raise the {what} to {needed} bytes"),
        };
        match *self {
            Self::BudgetTooSmall { id, needed } => too_small("budget", id, needed),
            Self::BufferTooSmall { id, needed } => too_small("buffer", id, needed),
            Self::OpenTick => f.write_str("packets are written after the history's end_tick"),
            Self::TickOrder { tick, previous } => {
                write!(
                    f,
                    "the history went back from tick {previous} to {tick}: restart the sender"
                )
            }
            Self::OtherManifest => f.write_str("the history has another manifest than the sender"),
            Self::ZeroId => f.write_str("0 is not an entity id"),
            Self::InterestFull { id } => {
                write!(f, "no room for entity {id}: raise the entities of the sender's capacity")
            }
        }
    }
}

/// An acknowledgement was refused, and changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum AckError {
    /// The bytes are not an acknowledgement, or are damaged.
    Malformed,
    /// It is from before a restart, or the link is one-way.
    OtherConnection,
    /// One end has lost its state, and the epoch is at its highest, so that the Sender cannot begin
    /// anew by itself. Make both ends anew.
    Forgotten,
}

impl fmt::Display for AckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "the bytes are not an acknowledgement",
            Self::OtherConnection => "the acknowledgement is of another connection",
            Self::Forgotten => "an end has restarted and no epoch is left: make both anew",
        })
    }
}

/// A packet was refused. It changed nothing and is not acknowledged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ReadError {
    /// The cause.
    pub kind: ReadErrorKind,
    /// Where it showed, in bits from the start of the packet.
    pub position: usize,
}

/// The cause of a [`ReadError`]. The first two are everyday events on a real link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// It came twice, or more than 8 ticks late.
    Stale,
    /// It is from before a restart of either end.
    OtherConnection,
    /// The sender has another manifest.
    OtherManifest,
    /// The link was to be lossless, but this is not the next packet as it was written: one is
    /// missing, repeated, out of order or changed.
    OutOfSequence,
    /// Its check does not match: it was changed on the way, or is not from this sender.
    Damaged,
    /// It ends too soon.
    Truncated,
    /// No sender writes such a packet.
    Malformed,
    /// It holds a difference from a value that the receiver does not have.
    UnknownBaseline,
    /// There is no room for another entity.
    EntitiesFull,
    /// There is no room for another record of one type.
    RecordsFull {
        /// The index of the type.
        record: u8,
    },
}

impl From<BitError> for ReadError {
    #[inline]
    fn from(error: BitError) -> Self {
        let truncated = error.kind == BitErrorKind::Truncated;
        let kind = if truncated { ReadErrorKind::Truncated } else { ReadErrorKind::Malformed };
        Self { kind, position: error.position }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = self.position;
        match self.kind {
            ReadErrorKind::Stale => f.write_str("the packet has been read already, or is too late"),
            ReadErrorKind::OtherConnection => f.write_str(
                "the packet is of another connection, or of one whose first packet is missing",
            ),
            ReadErrorKind::OtherManifest => f.write_str("the packet is of another manifest"),
            ReadErrorKind::OutOfSequence => f.write_str(
                "a packet of a lossless link is missing, repeated, out of order or changed",
            ),
            ReadErrorKind::Damaged => f.write_str("the packet is damaged"),
            ReadErrorKind::Truncated => write!(f, "the packet ends inside the field at bit {at}"),
            ReadErrorKind::Malformed => write!(f, "the packet is malformed at bit {at}"),
            ReadErrorKind::UnknownBaseline => write!(f, "the delta at bit {at} has no baseline"),
            ReadErrorKind::EntitiesFull => write!(
                f,
                "no room for the entity at bit {at}: raise the entities of the receiver's capacity"
            ),
            ReadErrorKind::RecordsFull { record } => write!(
                f,
                "no room for the packet's records: raise the receiver's capacity for records of \
                 type {record}"
            ),
        }
    }
}

impl core::error::Error for CaptureError {}
impl core::error::Error for SendError {}
impl core::error::Error for AckError {}
impl core::error::Error for ReadError {}
