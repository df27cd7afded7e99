//! What a game implements: one replicated part of an entity.

use super::{Audience, ByteReader, ByteWriter, Delivery, SyncError};

/// What a chunk's body holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Content {
    /// What changed since the last chunk, and the events since then.
    Delta,
    /// The whole state, and the events since the last chunk.
    Keyframe,
    /// The whole state for a newcomer: no events are written, and any that are read are old.
    Snapshot,
}

/// Whether a gateway may thin a behaviour's chunks for distant clients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Rating {
    /// Every client in the audience gets every chunk.
    #[default]
    Off = 0,
    /// Near clients get deltas; others get some of the keyframes.
    Keyframes = 1,
    /// Every chunk is a keyframe, so distant clients can be given any of them.
    WholeState = 2,
}

/// How a behaviour's chunks travel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Policy {
    pub(super) delivery: Delivery,
    pub(super) audience: Audience,
    pub(super) rating: Rating,
    pub(super) keyframes_only: bool,
    pub(super) refresh: u8,
}

impl Policy {
    /// Sent reliably to everyone, when it changes.
    pub const RELIABLE: Self = Self {
        delivery: Delivery::Reliable,
        audience: Audience::Everyone,
        rating: Rating::Off,
        keyframes_only: false,
        refresh: 0,
    };
    /// Sent unreliably to everyone, when it changes and as a keyframe twice a second.
    pub const SEQUENCED: Self = Self { delivery: Delivery::Sequenced, ..Self::RELIABLE };

    /// Limits the clients that see it.
    pub const fn with_audience(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    /// Lets gateways thin it by distance.
    pub const fn with_rating(self, rating: Rating) -> Self {
        Self { rating, ..self }
    }

    /// Makes every chunk a keyframe, as Nebula does for a reliable child transform.
    pub const fn with_keyframes_only(self) -> Self {
        Self { keyframes_only: true, ..self }
    }

    /// For a reliable state that runs on by itself, such as a playhead: no more than `intervals`
    /// keyframe intervals pass without a keyframe, though nothing is dirty. 0 turns that off.
    pub const fn with_refresh(self, intervals: u8) -> Self {
        Self { refresh: intervals, ..self }
    }
}

/// A replicated part of an entity. An [`Authority`](super::Authority) has it write, and a
/// [`Replica`](super::Replica) has it read.
///
/// Its index on the wire is its place in the slice that those are given. Put `&mut ()` where an
/// entity has a behaviour that sends nothing.
pub trait Behaviour {
    /// How its chunks travel, which must not change; `None` if it sends nothing.
    fn policy(&self) -> Option<Policy>;

    /// Whether it has changed. It is asked once a tick, and need say so only once.
    fn poll_dirty(&mut self) -> bool;

    /// Writes a chunk's body. This may happen more than once before [`sent`](Self::sent).
    fn write(&self, content: Content, body: &mut ByteWriter<'_>) -> Result<(), SyncError>;

    /// Reads a chunk's body. To leave nothing half applied, read all of it and then change state.
    /// [`SyncError::InvalidValue`] refuses a value that the game does not allow.
    fn read(&mut self, content: Content, body: &mut ByteReader<'_>) -> Result<(), SyncError>;

    /// This tick's chunk is written for every destination: forget its changes and events.
    fn sent(&mut self) {}

    /// Whether the next chunk holds events, which a late joiner must not get. A keyframe that
    /// does is followed by a [`Content::Snapshot`], which takes its place in a gateway's cache.
    fn has_events(&self) -> bool {
        false
    }

    /// The clients in its [`Audience::Custom`]. Any order will do; ascending is quickest.
    fn members(&self) -> &[u64] {
        &[]
    }

    /// This client has left the audience: forget the state.
    fn cleared(&mut self) {}
}

/// A behaviour that sends nothing, and only takes up its index.
impl Behaviour for () {
    fn policy(&self) -> Option<Policy> {
        None
    }

    fn poll_dirty(&mut self) -> bool {
        false
    }

    fn write(&self, _: Content, _: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        Ok(())
    }

    fn read(&mut self, _: Content, _: &mut ByteReader<'_>) -> Result<(), SyncError> {
        Ok(())
    }
}

/// The most behaviours that an index can tell apart.
pub(super) const MAX_BEHAVIOURS: usize = 256;
