//! The sync channel: the worker's side.

use core::ffi::c_void;

use posewire::sync::{Authority, Destination, Outgoing, Spawn, TickRate};

use super::behaviour::{check_count, posewire_behaviour, with_behaviours};
use super::message::{blank, posewire_bytes, posewire_container_ref, posewire_spawn};
use super::policy::{
    check_destination, check_rate, delivery_of, posewire_delivery, posewire_destination,
};
use crate::error::{Fault, Result};
use crate::object::{Object, Storage, bytes_of_words, memory_for_words};
use crate::values::posewire_memory;

/// A `member_interval` with which members are read only on request.
pub const POSEWIRE_ON_REQUEST: u32 = u32::MAX;

/// The description of an authority. No pointer in it is kept.
#[repr(C)]
pub struct posewire_authority_spec {
    /// A new entity, which starts at epoch 0 with no owner or container.
    pub net_id: u64,
    /// Or, in a handover, the last spawn of the worker before. The entity is then that one, at the
    /// next epoch and with the same owner, container and sets. Apply the snapshot with a replica,
    /// and give gateways a new spawn.
    pub from: *const posewire_spawn,
    /// The most behaviours: up to 256.
    pub behaviours: usize,
    /// The most clients in all custom audiences together.
    pub members: u32,
    /// The ticks in a second: 10 to 240, or 0 for 60.
    pub tick_rate: u32,
    /// Once in how many ticks the behaviours' members are read, or 0 for 30.
    pub member_interval: u32,
    /// Zero.
    pub reserved: [u32; 7],
}

/// A spec that is known to be valid.
struct Draft {
    from: Option<Spawn<'static>>,
    behaviours: usize,
    members: usize,
    rate: TickRate,
}

impl Draft {
    fn new(spec: &posewire_authority_spec) -> Result<Self> {
        check_reserved!(spec);
        let (behaviours, members) = (check_count(spec.behaviours)?, spec.members as usize);
        let from = optional_input!(spec.from).map(posewire_spawn::check).transpose()?;
        from.iter().try_for_each(|from| Authority::check_take_over(from, behaviours, members))?;
        Ok(Self { from, behaviours, members, rate: check_rate(spec.tick_rate)? })
    }

    const fn words(&self) -> usize {
        Authority::storage_words(self.behaviours, self.members)
    }
}

/// A message for the game to send.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_sync_message {
    /// Its wire form.
    pub bytes: posewire_bytes,
    /// How it must travel.
    pub delivery: posewire_delivery,
    /// Zero.
    pub reserved: [u32; 1],
}

/// One tick's messages for one kind of destination.
#[repr(C)]
pub struct posewire_outgoing {
    /// How many there are.
    pub count: usize,
    /// In the order to send them.
    pub messages: [posewire_sync_message; 3],
}

impl posewire_outgoing {
    fn new(outgoing: Outgoing<'_>, destination: Destination) -> Self {
        let none =
            posewire_sync_message { bytes: [].as_slice().into(), delivery: 0, reserved: [0] };
        let mut made = Self { count: 0, messages: [none; _] };
        for (to, (delivery, bytes)) in made.messages.iter_mut().zip(outgoing.to(destination)) {
            (to.bytes, to.delivery) = (bytes.into(), delivery_of(delivery));
            made.count += 1;
        }
        made
    }
}

/// Decides what an entity sends each tick, on the worker that has authority over it.
///
/// Give gateways a spawn, and then call tick on every tick with the same behaviours in the same
/// order. To hand the entity over, give the new worker a last spawn straight after a tick.
pub struct posewire_authority(pub(crate) Authority<Storage>);

impl Object for posewire_authority {
    const TAG: [u8; 4] = *b"auth";
}

exports!(
    /// Gives the block that an authority needs.
    fn posewire_authority_memory(
        spec: *const posewire_authority_spec,
        memory: *mut posewire_memory,
    ) {
        let words = Draft::new(input!(spec))?.words();
        output!(memory).write(memory_for_words::<posewire_authority>(words)?);
    }

    /// Makes an authority. Its first tick sends every keyframe.
    fn posewire_authority_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_authority_spec,
        authority: *mut *mut posewire_authority,
    ) {
        let (spec, out) = (input!(spec), output!(authority));
        let draft @ Draft { from, behaviours, members, rate } = Draft::new(spec)?;
        let mut block = block!(block, size, bytes_of_words(draft.words()));
        let storage = block.storage(draft.words());
        let mut made = match from {
            Some(from) => Authority::take_over(&from, behaviours, members, rate, storage)?,
            None => Authority::new(spec.net_id, behaviours, members, rate, storage)?,
        };
        match spec.member_interval {
            0 => {}
            POSEWIRE_ON_REQUEST => made.set_member_interval(0),
            ticks => made.set_member_interval(ticks),
        }
        out.write(block.finish(posewire_authority(made)));
    }

    /// Gives a size of buffer that is enough for any tick or spawn, where `body_bytes` is the sum of
    /// each behaviour's longest body. One buffer can serve every entity in turn.
    fn posewire_authority_buffer_size(
        spec: *const posewire_authority_spec,
        body_bytes: usize,
        size: *mut usize,
    ) {
        let Draft { behaviours, members, .. } = Draft::new(input!(spec))?;
        let needed = Authority::buffer_bytes(behaviours, members, body_bytes);
        isize::try_from(needed).map_err(|_| Fault::TooLarge.of(name!(body_bytes)))?;
        output!(size).write(needed);
    }

    /// Sets the owning client, or 0 for none. Give gateways a spawn before the next tick.
    ///
    /// A sequenced chunk could overtake that spawn and reach the former owner. So once a client has
    /// lost the entity, and after a handover, the owner's chunks travel reliably until
    /// `posewire_authority_confirm_owner`.
    fn posewire_authority_set_owner(authority: *mut posewire_authority, client: u64) {
        object_mut!(authority).0.set_owner(client);
    }

    /// Says that every gateway has acknowledged a spawn that names the present owner.
    fn posewire_authority_confirm_owner(authority: *mut posewire_authority) {
        object_mut!(authority).0.confirm_owner();
    }

    /// Sets the container that messages name.
    fn posewire_authority_set_container(
        authority: *mut posewire_authority,
        container: *const posewire_container_ref,
    ) {
        object_mut!(authority).0.set_container(input!(container).check()?);
    }

    /// Has the next tick or spawn read the behaviours' members.
    fn posewire_authority_refresh_members(authority: *mut posewire_authority) {
        object_mut!(authority).0.refresh_members();
    }

    /// Has every custom audience that `client` is in send a keyframe.
    fn posewire_authority_reconnected(authority: *mut posewire_authority, client: u64) {
        object_mut!(authority).0.reconnected(client);
    }

    /// Gives every behaviour's whole state, for a gateway, a ghost or the next authority. What is
    /// dirty stays dirty. The spawn points into `buffer`, and into the authority until its next
    /// tick or spawn.
    fn posewire_authority_spawn(
        authority: *mut posewire_authority,
        destination: posewire_destination,
        behaviours: *const posewire_behaviour,
        count: usize,
        buffer: *mut u8,
        size: usize,
        spawn: *mut posewire_spawn,
    ) {
        let (authority, spawn) = (&mut object_mut!(authority).0, output!(spawn));
        let (destination, buffer) = (check_destination(destination)?, outputs!(buffer, size));
        spawn.write(with_behaviours(slice!(behaviours, count), |behaviours| {
            authority.spawn(destination, behaviours, blank(buffer)).map(Into::into)
        })?);
    }

    /// Gives this tick's messages for each gateway, and for each worker with a ghost. They point into
    /// `buffer`, and `to_workers` may be null.
    ///
    /// If it fails, no behaviour counts as sent, and the next call sends it all.
    fn posewire_authority_tick(
        authority: *mut posewire_authority,
        tick: u32,
        behaviours: *const posewire_behaviour,
        count: usize,
        buffer: *mut u8,
        size: usize,
        to_gateways: *mut posewire_outgoing,
        to_workers: *mut posewire_outgoing,
    ) {
        let (authority, buffer) = (&mut object_mut!(authority).0, outputs!(buffer, size));
        let (to_gateways, to_workers) = (output!(to_gateways), optional_output!(to_workers));
        let outgoing = with_behaviours(slice!(behaviours, count), |behaviours| {
            authority.tick(tick, behaviours, blank(buffer))
        })?;
        to_gateways.write(posewire_outgoing::new(outgoing, Destination::Gateway));
        to_workers.write(posewire_outgoing::new(outgoing, Destination::Worker));
    }
);
