//! The sync channel: envelopes, member sets and the messages that carry them.

use core::mem::MaybeUninit;

use posewire::sync::{
    AudienceMessage, ByteWriter, Chunk, ContainerRef, Encode, Envelope, Flags, MemberSets, Spawn,
    StateMessage,
};

use super::policy::{
    check_byte, check_delivery, check_destination, delivery_of, destination_of, posewire_delivery,
    posewire_destination,
};
use crate::argument::{fill, zeroed};
use crate::error::{Fault, Result};

/// A run of bytes. In what a `_read` gives, it points into what was read.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_bytes {
    /// It may be null if there are none.
    pub first: *const u8,
    /// How many there are.
    pub length: usize,
}

impl From<&[u8]> for posewire_bytes {
    fn from(bytes: &[u8]) -> Self {
        Self { first: bytes.as_ptr(), length: bytes.len() }
    }
}

/// The slice that a `posewire_bytes` stands for.
macro_rules! bytes {
    ($bytes:expr) => {
        slice!($bytes.first, $bytes.length)
    };
}
pub(crate) use bytes;

/// What kind of thing an entity is inside: a `POSEWIRE_CONTAINER_*`.
pub type posewire_container_kind = u32;
/// Nothing.
pub const POSEWIRE_CONTAINER_NONE: posewire_container_kind = 0;
/// One that the level defines. In a location, any id that is of no other kind.
pub const POSEWIRE_CONTAINER_STATIC: posewire_container_kind = 1;
/// One that was made at run time. In a location, `rt_` and then only digits.
pub const POSEWIRE_CONTAINER_RUNTIME: posewire_container_kind = 2;
/// One that an entity carries. In a location, an id with a `#`.
pub const POSEWIRE_CONTAINER_DYNAMIC: posewire_container_kind = 3;

/// The container that an entity is in, as messages name it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_container_ref {
    /// For a static container, an index of at most 65,532.
    pub id: u64,
    /// What the id is of.
    pub kind: posewire_container_kind,
    /// Zero.
    pub reserved: [u32; 1],
}

impl posewire_container_ref {
    const LAST_STATIC: u64 = 0xFFFC;

    pub(crate) fn check(&self) -> Result<ContainerRef> {
        let container = self;
        check_reserved!(container);
        match (container.kind, container.id) {
            (POSEWIRE_CONTAINER_NONE, _) => Ok(ContainerRef::None),
            (POSEWIRE_CONTAINER_STATIC, index @ ..=Self::LAST_STATIC) => {
                Ok(ContainerRef::Static(index as u16))
            }
            (POSEWIRE_CONTAINER_STATIC, _) => {
                Err(Fault::Other("is over 65,532").of(name!(container.id)))
            }
            (POSEWIRE_CONTAINER_RUNTIME, id) => Ok(ContainerRef::Runtime(id)),
            (POSEWIRE_CONTAINER_DYNAMIC, id) => Ok(ContainerRef::Dynamic(id)),
            _ => Err(bad_enum!(container.kind)),
        }
    }
}

impl From<ContainerRef> for posewire_container_ref {
    fn from(container: ContainerRef) -> Self {
        let (kind, id) = match container {
            ContainerRef::None => (POSEWIRE_CONTAINER_NONE, 0),
            ContainerRef::Static(index) => (POSEWIRE_CONTAINER_STATIC, index.into()),
            ContainerRef::Runtime(id) => (POSEWIRE_CONTAINER_RUNTIME, id),
            ContainerRef::Dynamic(id) => (POSEWIRE_CONTAINER_DYNAMIC, id),
        };
        Self { id, kind, reserved: [0] }
    }
}

/// In a chunk's flags: a keyframe, and not a delta.
pub const POSEWIRE_CHUNK_FULL: u32 = 1;
/// The bits that hold its `posewire_audience`.
pub const POSEWIRE_CHUNK_AUDIENCE: u32 = 6;
/// The recipient has left the audience. The body is empty.
pub const POSEWIRE_CHUNK_CLEARED: u32 = 8;
/// A gateway may withhold it from distant clients.
pub const POSEWIRE_CHUNK_RATED: u32 = 16;
/// The keyframe that closes a run of rated changes, which every client gets.
pub const POSEWIRE_CHUNK_SETTLED: u32 = 32;

/// One behaviour's state, or a change to it.
#[repr(C)]
pub struct posewire_chunk {
    /// The behaviour's place among its entity's: 0 to 255.
    pub behaviour: u32,
    /// A byte of `POSEWIRE_CHUNK_*` and an audience, or-ed together.
    pub flags: u32,
    /// What only the behaviour understands: at most 65,535 bytes.
    pub body: posewire_bytes,
}

impl posewire_chunk {
    fn check(&self) -> Result<Chunk<'static>> {
        let chunk = self;
        Ok(Chunk {
            behaviour: check_byte(chunk.behaviour, name!(chunk.behaviour))?,
            flags: Flags(chunk.flags.try_into().map_err(|_| bad_enum!(chunk.flags))?),
            body: bytes!(chunk.body),
        })
    }
}

/// The clients in one behaviour's custom audience.
#[repr(C)]
pub struct posewire_member_set {
    /// In any order. Only the 256 lowest are kept.
    pub members: *const u64,
    /// How many there are.
    pub member_count: usize,
    /// The behaviour's place among its entity's: 0 to 255.
    pub behaviour: u32,
    /// Zero.
    pub reserved: [u32; 1],
}

impl posewire_member_set {
    fn check(&self) -> Result<(u8, &'static [u64])> {
        let set = self;
        check_reserved!(set);
        Ok((
            check_byte(set.behaviour, name!(set.behaviour))?,
            slice!(set.members, set.member_count),
        ))
    }
}

/// One tick's chunks of one entity and delivery class.
#[repr(C)]
pub struct posewire_state_message {
    /// The entity.
    pub net_id: u64,
    /// What it is in.
    pub container: posewire_container_ref,
    /// The chunks.
    pub envelope: posewire_bytes,
    /// It rises each time that authority over the entity moves.
    pub epoch: u32,
    /// When the chunks were written.
    pub tick: u32,
    /// The member sets that they were written for. Clients always see 0.
    pub generation: u32,
    /// Whom it is for.
    pub destination: posewire_destination,
    /// How it travels.
    pub delivery: posewire_delivery,
    /// Zero.
    pub reserved: [u32; 5],
}

impl posewire_state_message {
    pub(crate) fn check(&self) -> Result<StateMessage<'static>> {
        let message @ &Self { net_id, epoch, tick, generation, .. } = self;
        check_reserved!(message);
        Ok(StateMessage {
            destination: check_destination(message.destination)?,
            net_id,
            epoch,
            tick,
            container: message.container.check()?,
            delivery: check_delivery(message.delivery)?,
            envelope: Envelope::parse(bytes!(message.envelope))?,
            generation,
        })
    }
}

/// All of an entity's member sets, from its worker to a gateway.
#[repr(C)]
pub struct posewire_audience_message {
    /// The entity.
    pub net_id: u64,
    /// As `posewire_member_sets_write` gives them.
    pub sets: posewire_bytes,
    /// As in a state message.
    pub epoch: u32,
    /// It rises by one with each change to the sets.
    pub generation: u32,
    /// Zero.
    pub reserved: [u32; 4],
}

/// The sync channel's part of a spawn or a handover. The game carries these members in a message of
/// its own, beside the entity's prefab and transform.
#[repr(C)]
pub struct posewire_spawn {
    /// The entity.
    pub net_id: u64,
    /// The client that owns it, or 0.
    pub owner: u64,
    /// What it is in.
    pub container: posewire_container_ref,
    /// The members of its custom audiences.
    pub sets: posewire_bytes,
    /// An envelope of one keyframe for each behaviour.
    pub snapshot: posewire_bytes,
    /// As in a state message.
    pub epoch: u32,
    /// As in an audience message.
    pub generation: u32,
    /// Zero.
    pub reserved: [u32; 6],
}

impl posewire_spawn {
    pub(crate) fn check(&self) -> Result<Spawn<'static>> {
        let spawn @ &Self { net_id, owner, epoch, generation, .. } = self;
        check_reserved!(spawn);
        let (container, sets) = (spawn.container.check()?, MemberSets::parse(bytes!(spawn.sets))?);
        let snapshot = Envelope::parse(bytes!(spawn.snapshot))?;
        Ok(Spawn { net_id, epoch, owner, container, generation, sets, snapshot })
    }
}

impl From<Spawn<'_>> for posewire_spawn {
    fn from(Spawn { net_id, epoch, owner, container, generation, sets, snapshot }: Spawn) -> Self {
        let (sets, snapshot) = (sets.as_bytes().into(), snapshot.as_bytes().into());
        let container = container.into();
        Self { net_id, owner, container, sets, snapshot, epoch, generation, reserved: [0; 6] }
    }
}

/// All of a caller's buffer, for a writer.
pub(crate) fn blank(buffer: &mut [MaybeUninit<u8>]) -> &mut [u8] {
    zeroed(buffer, usize::MAX)
}

/// Writes a value to the front of `buffer`, and returns its length.
pub(crate) fn encode(value: impl Encode, buffer: &mut [MaybeUninit<u8>]) -> Result<usize> {
    let mut writer = ByteWriter::new(blank(buffer));
    writer.write(value)?;
    Ok(writer.position())
}

exports!(
    /// Writes an envelope of up to 255 chunks.
    fn posewire_envelope_write(
        chunks: *const posewire_chunk,
        count: usize,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let (chunks, length) = (slice!(chunks, count).iter().map(|it| it.check()), output!(length));
        chunks.clone().try_for_each(|chunk| chunk.map(drop))?;
        let envelope = Envelope::build(blank(outputs!(buffer, size)), |envelope| {
            chunks.flatten().try_for_each(|chunk| envelope.push(chunk))
        })?;
        length.write(envelope.as_bytes().len());
    }

    /// Checks all of an envelope, and lists its chunks. `count` is set even if `room` is less.
    fn posewire_envelope_read(
        bytes: *const u8,
        length: usize,
        chunks: *mut posewire_chunk,
        room: usize,
        count: *mut usize,
    ) {
        let all = Envelope::parse(slice!(bytes, length))?.chunks().map(|chunk| posewire_chunk {
            behaviour: chunk.behaviour.into(),
            flags: chunk.flags.0.into(),
            body: chunk.body.into(),
        });
        fill(outputs!(chunks, room), output!(count), all, name!(chunks))?;
    }

    /// Writes up to 255 member sets. `cut`, which may be null, is how many clients were left out of
    /// sets of over 256.
    fn posewire_member_sets_write(
        sets: *const posewire_member_set,
        count: usize,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
        cut: *mut usize,
    ) {
        let sets = slice!(sets, count).iter().map(|set| set.check());
        let (length, cut) = (output!(length), optional_output!(cut));
        sets.clone().try_for_each(|set| set.map(drop))?;
        let (written, left_out) = MemberSets::build(blank(outputs!(buffer, size)), sets.flatten())?;
        length.write(written.as_bytes().len());
        cut.write(left_out);
    }

    /// Checks all of the member sets, and lists one behaviour's clients in ascending order. `count`
    /// is set even if `room` is less.
    fn posewire_member_sets_read(
        bytes: *const u8,
        length: usize,
        behaviour: u8,
        members: *mut u64,
        room: usize,
        count: *mut usize,
    ) {
        let all = MemberSets::parse(slice!(bytes, length))?.members(behaviour);
        fill(outputs!(members, room), output!(count), all, name!(members))?;
    }

    /// Writes a state message.
    fn posewire_state_message_write(
        message: *const posewire_state_message,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        output!(length).write(encode(input!(message).check()?, outputs!(buffer, size))?);
    }

    /// Checks all of a state message, and gives its parts. `length` must be where it ends.
    fn posewire_state_message_read(
        bytes: *const u8,
        length: usize,
        message: *mut posewire_state_message,
    ) {
        let (bytes, message) = (slice!(bytes, length), output!(message));
        let read @ StateMessage { net_id, epoch, tick, generation, .. } =
            StateMessage::parse(bytes)?;
        message.write(posewire_state_message {
            net_id,
            container: read.container.into(),
            envelope: read.envelope.as_bytes().into(),
            epoch,
            tick,
            generation,
            destination: destination_of(read.destination),
            delivery: delivery_of(read.delivery),
            reserved: [0; 5],
        });
    }

    /// Writes an audience message.
    fn posewire_audience_message_write(
        message: *const posewire_audience_message,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let message @ &posewire_audience_message { net_id, epoch, generation, .. } =
            input!(message);
        check_reserved!(message);
        let sets = MemberSets::parse(bytes!(message.sets))?;
        let message = AudienceMessage { net_id, epoch, generation, sets };
        output!(length).write(encode(message, outputs!(buffer, size))?);
    }

    /// Checks all of an audience message, and gives its parts.
    fn posewire_audience_message_read(
        bytes: *const u8,
        length: usize,
        message: *mut posewire_audience_message,
    ) {
        let (bytes, message) = (slice!(bytes, length), output!(message));
        let AudienceMessage { net_id, epoch, generation, sets } = AudienceMessage::parse(bytes)?;
        let (sets, reserved) = (sets.as_bytes().into(), [0; 4]);
        message.write(posewire_audience_message { net_id, sets, epoch, generation, reserved });
    }
);
