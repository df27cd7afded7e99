//! What can go wrong on the sync channel.

use core::fmt;

use crate::StorageError;
use crate::bits::BitError;
use crate::record::CodecError;

/// Why a call failed. Unless its documentation says otherwise, the call changed nothing.
///
/// An `offset` counts bytes from the start of the reader's or writer's slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum SyncError {
    /// The input ends inside the value at `offset`.
    #[non_exhaustive]
    Truncated { offset: usize },
    /// The buffer has no room for the value at `offset`.
    #[non_exhaustive]
    BufferFull { offset: usize },
    /// The string, blob, body or envelope at `offset` is too long for its 16-bit length.
    #[non_exhaustive]
    TooLong { offset: usize, len: usize },
    /// The envelope or list of sets at `offset` would get a 256th entry.
    #[non_exhaustive]
    TooManyEntries { offset: usize },
    /// A member set claims more than 256 clients.
    #[non_exhaustive]
    TooManyMembers { behaviour: u8, count: u16 },
    /// The message's first byte is not one that this call takes.
    #[non_exhaustive]
    WrongMessage { id: u8 },
    /// A container's index is one of the three that mark other kinds of reference.
    #[non_exhaustive]
    ReservedContainer { index: u16 },
    /// A later release wrote the location at `offset`, in a format that this one does not know.
    #[non_exhaustive]
    NewerFormat { offset: usize, version: u8 },
    /// The value at `offset` is not one that the game allows. Only a game's own
    /// [`Behaviour`](super::Behaviour), [`Encode`](super::Encode) or [`Decode`](super::Decode)
    /// makes this.
    InvalidValue { offset: usize },
    /// A bit-packed body could not be written or read.
    Bits(BitError),
    /// A body's records could not be written or read.
    Records(CodecError),
    /// The storage is too short.
    Storage(StorageError),
    /// A capacity that was chosen at construction is too small.
    #[non_exhaustive]
    Full { limit: Limit, needed: usize },
    /// The gateway does not hold this entity.
    #[non_exhaustive]
    UnknownEntity { net_id: u64 },
    /// The engine's animator is gone, or has not loaded.
    MissingAnimator,
    /// The animator body does not fit the local parameter list, from `offset` on.
    #[non_exhaustive]
    ParameterMismatch { offset: usize },
    /// The engine's value for a parameter is not of the kind that its controller lists.
    #[non_exhaustive]
    WrongParameterKind { index: u8 },
    /// The peer's controller has another fingerprint.
    #[non_exhaustive]
    ControllerMismatch { ours: u32, theirs: u32 },
    /// No trigger of the controller has this hash.
    #[non_exhaustive]
    UnknownTrigger { hash: i32 },
    /// A 256th trigger was fired before the others had been sent.
    #[non_exhaustive]
    TooManyTriggers { hash: i32 },
}

/// The capacity that a [`SyncError::Full`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Limit {
    /// Entities in a gateway.
    Entities,
    /// Clients that hold one entity.
    Observers,
    /// Behaviours of one entity.
    Behaviours,
    /// Bytes of one entity's cached keyframes.
    CacheBytes,
    /// Bytes of one entity's member sets.
    SetBytes,
    /// Bytes of an envelope to relay.
    EnvelopeBytes,
}

impl Limit {
    /// Fails if `needed` is over `capacity`.
    pub(super) const fn check(self, needed: usize, capacity: usize) -> Result<(), SyncError> {
        if needed <= capacity { Ok(()) } else { Err(SyncError::Full { limit: self, needed }) }
    }

    const fn unit(self) -> &'static str {
        match self {
            Self::Entities => "entities",
            Self::Observers => "observers of an entity",
            Self::Behaviours => "behaviours of an entity",
            Self::CacheBytes => "bytes of an entity's keyframes",
            Self::SetBytes => "bytes of an entity's member sets",
            Self::EnvelopeBytes => "bytes of an envelope",
        }
    }
}

impl From<BitError> for SyncError {
    fn from(error: BitError) -> Self {
        Self::Bits(error)
    }
}

impl From<CodecError> for SyncError {
    fn from(error: CodecError) -> Self {
        Self::Records(error)
    }
}

impl From<StorageError> for SyncError {
    fn from(error: StorageError) -> Self {
        Self::Storage(error)
    }
}

impl fmt::Display for SyncError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Truncated { offset } => {
                write!(f, "the input ends inside the value at byte {offset}")
            }
            Self::BufferFull { offset } => write!(f, "no room for the value at byte {offset}"),
            Self::TooLong { offset, len } => {
                write!(f, "{len} bytes are too many for the 16-bit length at byte {offset}")
            }
            Self::TooManyEntries { offset } => {
                write!(f, "the count at byte {offset} cannot go past 255")
            }
            Self::TooManyMembers { behaviour, count } => {
                write!(f, "the set of behaviour {behaviour} has {count} members, over 256")
            }
            Self::WrongMessage { id } => write!(f, "a message of id {id} does not belong here"),
            Self::ReservedContainer { index } => write!(f, "container index {index} is reserved"),
            Self::NewerFormat { offset, version } => {
                write!(f, "the location at byte {offset} is in the newer format {version}")
            }
            Self::InvalidValue { offset } => write!(f, "the value at byte {offset} is not allowed"),
            Self::Bits(error) => write!(f, "in a bit-packed body, {error}"),
            Self::Records(error) => write!(f, "in a body, {error}"),
            Self::Storage(error) => error.fmt(f),
            Self::Full { limit, needed } => write!(f, "no room for {needed} {}", limit.unit()),
            Self::UnknownEntity { net_id } => write!(f, "entity {net_id} is not known"),
            Self::MissingAnimator => f.write_str("the animator is missing"),
            Self::ParameterMismatch { offset } => {
                write!(f, "the animator's parameter lists disagree at byte {offset} of the body")
            }
            Self::WrongParameterKind { index } => {
                write!(f, "the engine's parameter {index} is not of its controller's kind")
            }
            Self::ControllerMismatch { ours, theirs } => {
                write!(f, "the peer's controller is {theirs:08x} and ours is {ours:08x}")
            }
            Self::UnknownTrigger { hash } => write!(f, "no trigger has the hash {hash}"),
            Self::TooManyTriggers { hash } => {
                write!(f, "trigger {hash} would be the 256th that waits to be sent")
            }
        }
    }
}

impl core::error::Error for SyncError {}
