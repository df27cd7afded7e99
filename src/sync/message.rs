//! The messages that carry envelopes and member sets.

use super::{ByteReader, ByteWriter, ContainerRef, Decode, Encode};
use super::{Envelope, EnvelopeWriter, MemberSets, SyncError};

/// How the game's transport must carry a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Delivery {
    /// Every message arrives, in order.
    #[default]
    Reliable,
    /// A message may be lost, and one that a later one overtook is dropped.
    Sequenced,
}

/// Whom a worker writes for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Destination {
    /// Gateways, and through them clients: Nebula's `EntityState`, id 17.
    #[default]
    Gateway = 17,
    /// Other workers, which see every behaviour: Nebula's `GhostSyncState`, id 47.
    Worker = 47,
}

/// One tick's chunks of one entity and delivery class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct StateMessage<'a> {
    /// Which of the two messages it is.
    pub destination: Destination,
    /// The entity.
    pub net_id: u64,
    /// Rises each time that authority over the entity moves.
    pub epoch: u32,
    /// When the chunks were written.
    pub tick: u32,
    /// What the entity is in.
    pub container: ContainerRef,
    /// How the message travels.
    pub delivery: Delivery,
    /// The chunks, in at most 65,535 bytes.
    pub envelope: Envelope<'a>,
    /// The member sets that the chunks were written for. Clients always see 0.
    pub generation: u32,
}

impl<'a> StateMessage<'a> {
    /// The most bytes that a message to a client, which has no generation, adds to its envelope.
    pub(super) const MAX_CLIENT_OVERHEAD: usize = 20 + ContainerRef::MAX_BYTES;
    /// The most that any message adds.
    pub(super) const MAX_OVERHEAD: usize = Self::MAX_CLIENT_OVERHEAD + size_of::<u32>();

    /// Reads a message and checks its whole envelope.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, SyncError> {
        ByteReader::new(bytes).read()
    }

    /// Writes this message with the chunks that `fill` adds in place of its own. Returns its
    /// bytes, which are none if there was no chunk, and the unused rest of `buffer`.
    #[inline]
    pub(super) fn build<'b>(
        &self,
        buffer: &'b mut [u8],
        fill: impl FnOnce(&mut EnvelopeWriter<'_, '_>) -> Result<(), SyncError>,
    ) -> Result<(&'b [u8], &'b mut [u8]), SyncError> {
        let mut writer = ByteWriter::new(buffer);
        let mut is_empty = true;
        self.write_around(&mut writer, |writer| {
            let mut envelope = EnvelopeWriter::begin(writer)?;
            fill(&mut envelope)?;
            is_empty = envelope.is_empty();
            Ok(())
        })?;
        if is_empty {
            writer.clear();
        }
        Ok(writer.split())
    }

    #[inline]
    fn write_around(
        &self,
        writer: &mut ByteWriter<'_>,
        envelope: impl FnOnce(&mut ByteWriter<'_>) -> Result<(), SyncError>,
    ) -> Result<(), SyncError> {
        writer.write((self.destination as u8, self.net_id, self.epoch, self.tick))?;
        writer.write((self.container, self.delivery == Delivery::Reliable))?;
        writer.write_sized(|writer| envelope(writer))?;
        if self.generation == 0 { Ok(()) } else { writer.write(self.generation) }
    }
}

impl Encode for StateMessage<'_> {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        self.write_around(writer, |writer| writer.write(self.envelope))
    }
}

/// A generation is read if four bytes remain, so the reader must end where the message does.
impl<'a> Decode<'a> for StateMessage<'a> {
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
        let destination = match reader.read::<u8>()? {
            id if id == Destination::Gateway as u8 => Destination::Gateway,
            id if id == Destination::Worker as u8 => Destination::Worker,
            id => return Err(SyncError::WrongMessage { id }),
        };
        let (net_id, epoch, tick, container) = reader.read()?;
        let delivery = if reader.read()? { Delivery::Reliable } else { Delivery::Sequenced };
        let envelope = reader.read_sized()?;
        let generation = reader.read().unwrap_or(0);
        Ok(Self { destination, net_id, epoch, tick, container, delivery, envelope, generation })
    }
}

/// All of an entity's member sets, from its worker to a gateway: Nebula's `SyncAudience`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct AudienceMessage<'a> {
    /// The entity.
    pub net_id: u64,
    /// As [`StateMessage::epoch`].
    pub epoch: u32,
    /// Rises by one with each change to the sets.
    pub generation: u32,
    /// The sets, in at most 65,535 bytes.
    pub sets: MemberSets<'a>,
}

impl<'a> AudienceMessage<'a> {
    pub(super) const ID: u8 = 37;
    /// The bytes that a message adds to its sets.
    pub(super) const OVERHEAD: usize = 19;

    /// Reads a message and checks all of its sets.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, SyncError> {
        ByteReader::new(bytes).read()
    }
}

impl Encode for AudienceMessage<'_> {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        writer.write((Self::ID, self.net_id, self.epoch, self.generation))?;
        writer.write(self.sets.as_bytes())
    }
}

impl<'a> Decode<'a> for AudienceMessage<'a> {
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
        match reader.read()? {
            Self::ID => {
                let (net_id, epoch, generation) = reader.read()?;
                Ok(Self { net_id, epoch, generation, sets: reader.read_sized()? })
            }
            id => Err(SyncError::WrongMessage { id }),
        }
    }
}

/// The sync channel's part of a spawn or a handover. The game carries these fields in a message
/// of its own, beside the entity's prefab and transform; each has a wire form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Spawn<'a> {
    /// The entity.
    pub net_id: u64,
    /// As [`StateMessage::epoch`].
    pub epoch: u32,
    /// The client that owns the entity, or 0.
    pub owner: u64,
    /// What the entity is in.
    pub container: ContainerRef,
    /// As [`AudienceMessage::generation`].
    pub generation: u32,
    /// The members of its custom audiences.
    pub sets: MemberSets<'a>,
    /// One keyframe for each behaviour.
    pub snapshot: Envelope<'a>,
}
