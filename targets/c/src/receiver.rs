//! The end of a link that reads packets.

use core::ffi::c_void;

use posewire::record::Quantize;
use posewire::replicate::{Ack, CaptureError, Entity, Event, EventKind, Receiver};

use crate::argument::fill;
use crate::batch::{Target, posewire_target};
use crate::capacity::posewire_capacity;
use crate::error::NO_PACKET;
use crate::held::Held;
use crate::layout::posewire_layout;
use crate::manifest::posewire_record_set;
use crate::object::{Object, Storage, memory_for_words};
use crate::values::posewire_memory;

/// Room for any acknowledgement, in later versions too. Send only the length that is written.
pub const POSEWIRE_MAX_ACK_BYTES: usize = 32;

const _: () = assert!(POSEWIRE_MAX_ACK_BYTES >= Ack::MAX_BYTES);

/// What happened to an entity: a `POSEWIRE_EVENT_*`. Later versions may add kinds, so go by an
/// event's `is_removal` to tell whether the entity is gone.
pub type posewire_event_kind = u32;
/// It is new here: it was made, or came into this client's interest.
pub const POSEWIRE_EVENT_SPAWNED: posewire_event_kind = 1;
/// Its records, its parent or its grant changed.
pub const POSEWIRE_EVENT_CHANGED: posewire_event_kind = 2;
/// It no longer exists.
pub const POSEWIRE_EVENT_DESPAWNED: posewire_event_kind = 3;
/// It still exists, outside this client's interest.
pub const POSEWIRE_EVENT_LEFT: posewire_event_kind = 4;
/// Nothing says why: an end restarted, or a one-way link lost its removal.
pub const POSEWIRE_EVENT_DROPPED: posewire_event_kind = 5;

/// One difference between what a receiver holds and what it last told.
#[repr(C)]
pub struct posewire_event {
    /// What happened.
    pub kind: posewire_event_kind,
    /// To which entity.
    pub id: u32,
    /// As in `posewire_entity`.
    pub slot: u32,
    /// The records that it came with, or that changed, came or went.
    pub records: posewire_record_set,
    /// Not 0 if the entity is gone from the receiver. A later event may give its id to another.
    pub is_removal: u32,
    /// Zero.
    pub reserved: [u32; 3],
}

impl From<Event> for posewire_event {
    fn from(Event { kind, id, slot, records, .. }: Event) -> Self {
        let is_removal = kind.is_removal();
        let kind = match kind {
            EventKind::Spawned => POSEWIRE_EVENT_SPAWNED,
            EventKind::Despawned => POSEWIRE_EVENT_DESPAWNED,
            EventKind::Left => POSEWIRE_EVENT_LEFT,
            _ if is_removal => POSEWIRE_EVENT_DROPPED,
            _ => POSEWIRE_EVENT_CHANGED,
        };
        Self {
            kind,
            id,
            slot: slot as u32,
            records: records.bits(),
            is_removal: is_removal.into(),
            reserved: [0; 3],
        }
    }
}

/// A client's right to write to some records of an entity.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_grant {
    /// What tells it from the server's other grants; 0 if there is none.
    pub number: u32,
    /// What the client may write.
    pub records: posewire_record_set,
}

/// An entity that a receiver holds. Its records, parent and grant were all captured at one tick.
#[repr(C)]
pub struct posewire_entity {
    /// The game's id for it.
    pub id: u32,
    /// An index below the capacity that is its own while it stays, for the game's arrays.
    pub slot: u32,
    /// The entity that its transform is relative to; 0 for the world.
    pub parent_id: u32,
    /// The records that it has here.
    pub records: posewire_record_set,
    /// The tick at which what is held of it was captured.
    pub tick: u32,
    /// The newest tick at which that is known to be still so. It goes on rising during a rest.
    pub current_at: u32,
    /// The tick of the last update that changed anything.
    pub changed_at: u32,
    /// The last tick at which what it had before that change is known to have been so.
    pub held_until: u32,
    /// Its number is not 0 if this client owns it.
    pub grant: posewire_grant,
    /// Zero.
    pub reserved: [u32; 6],
}

impl From<Entity> for posewire_entity {
    fn from(entity: Entity) -> Self {
        let grant = entity.grant.map(|grant| (grant.number(), grant.records().bits()));
        let (number, records) = grant.unwrap_or_default();
        Self {
            id: entity.id,
            slot: entity.slot as u32,
            parent_id: entity.parent_id,
            records: entity.records.bits(),
            tick: entity.tick,
            current_at: entity.current_at,
            changed_at: entity.changed_at,
            held_until: entity.held_until,
            grant: posewire_grant { number, records },
            reserved: [0; 6],
        }
    }
}

/// Holds what a sender has sent.
///
/// Each frame: read the packets that have come, send an acknowledgement back, take the events, and
/// dequantize what is needed.
pub struct posewire_receiver(pub(crate) Held<Receiver<Storage>>);

impl Object for posewire_receiver {
    const TAG: [u8; 4] = *b"recv";

    fn is_writable(&self) -> bool {
        self.0.is_writable()
    }
}

exports!(
    /// Gives the block that a receiver needs.
    fn posewire_receiver_memory(capacity: *const posewire_capacity, memory: *mut posewire_memory) {
        let words = Receiver::storage_words(&input!(capacity).check()?);
        output!(memory).write(memory_for_words::<posewire_receiver>(words)?);
    }

    /// Makes a receiver that holds nothing.
    fn posewire_receiver_init(
        block: *mut c_void,
        size: usize,
        capacity: *const posewire_capacity,
        receiver: *mut *mut posewire_receiver,
    ) {
        let capacity = input!(capacity).check()?;
        make!(block, size, Receiver::storage_words(&capacity), receiver, |storage| {
            Receiver::new(&capacity, storage).map(Held::Own).map(posewire_receiver)
        });
    }

    /// Takes in a packet, all of it or none, and gives its `tick`, which may be null.
    ///
    /// It may be up to 8 ticks late, and then changes only entities that have nothing newer. A piece
    /// of an entity has no effect until the last is here, and gives the newest tick so far, or 0.
    fn posewire_receiver_read(
        receiver: *mut posewire_receiver,
        packet: *const u8,
        length: usize,
        tick: *mut u32,
    ) {
        optional_output!(tick).write(object_mut!(receiver).0.read(slice!(packet, length))?);
    }

    /// Writes what to send back: after any packet, accepted or not, or simply once a tick.
    fn posewire_receiver_write_ack(
        receiver: *const posewire_receiver,
        buffer: *mut u8,
        size: usize,
        length: *mut usize,
    ) {
        let ack = object!(receiver).0.ack();
        fill(
            outputs!(buffer, size),
            output!(length),
            ack.as_bytes().iter().copied(),
            name!(buffer),
        )?;
    }

    /// Takes up to `room` events, removals first. The rest wait, and none is ever lost: changes to
    /// an entity add up to one event.
    fn posewire_receiver_take_events(
        receiver: *mut posewire_receiver,
        events: *mut posewire_event,
        room: usize,
        count: *mut usize,
    ) {
        let receiver = &mut object_mut!(receiver).0;
        let taken = core::iter::from_fn(|| receiver.next_event()).take(room).map(Into::into);
        fill(outputs!(events, room), output!(count), taken, name!(events))?;
    }

    /// Gives the tick of the newest packet.
    fn posewire_receiver_tick(receiver: *const posewire_receiver, tick: *mut u32) {
        output!(tick).write(object!(receiver).0.tick().ok_or(NO_PACKET)?);
    }

    /// Gives one entity.
    fn posewire_receiver_entity(
        receiver: *const posewire_receiver,
        id: u32,
        entity: *mut posewire_entity,
    ) {
        let (found, entity) = (object!(receiver).0.entity(id), output!(entity));
        entity.write(found.ok_or(CaptureError::UnknownEntity { id })?.into());
    }

    /// Lists all entities in the order of their slots. `count` is set even if `room` is less.
    fn posewire_receiver_entities(
        receiver: *const posewire_receiver,
        entities: *mut posewire_entity,
        room: usize,
        count: *mut usize,
    ) {
        let all = object!(receiver).0.entities().map(Into::into);
        fill(outputs!(entities, room), output!(count), all, name!(entities))?;
    }

    /// Writes the record of `ids[i]` to record i of `target`, and gives in `written`, which may be
    /// null, how many there were. Where there is no such entity or record, the target is left
    /// alone.
    fn posewire_receiver_dequantize(
        receiver: *const posewire_receiver,
        layout: *const posewire_layout,
        ids: *const u32,
        target: *const posewire_target,
        written: *mut usize,
    ) {
        let (receiver, layout) = (&object!(receiver).0, object!(layout));
        let mut target = checked!(Target::new, target, layout);
        let ids = slice!(ids, layout.count(&target));
        optional_output!(written).write(receiver.dequantize(layout, ids, &mut target));
    }

    /// Drops all entities, and has the sender begin anew once an acknowledgement gets through.
    /// Any `epoch` will do. After a reboot, one that is higher than at any earlier start, such as a
    /// boot count, saves a round trip.
    fn posewire_receiver_restart(receiver: *mut posewire_receiver, epoch: u32) {
        object_mut!(receiver).0.restart(epoch);
    }
);
