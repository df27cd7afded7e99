//! The sync channel: the gateway's side.

use core::ffi::c_void;

use bytemuck::{must_cast, must_cast_slice};
use posewire::sync::{Gateway, GatewayCapacity, TickRate, Tiers, ToClient, Viewer};

use super::message::{posewire_bytes, posewire_spawn};
use super::policy::{POSEWIRE_DELIVERY_RELIABLE, check_rate, delivery_of, posewire_delivery};
use crate::error::{Fault, Result};
use crate::object::{Object, Storage, memory_for_words};
use crate::values::{posewire_memory, posewire_vec3};

/// The limits of a gateway. But for the first two, 0 gives the default.
#[repr(C)]
pub struct posewire_gateway_spec {
    /// The most entities.
    pub entities: u32,
    /// The most clients that hold one of them.
    pub observers: u32,
    /// How many of an entity's behaviours can be cached: 8 by default, and at most 255.
    pub behaviours: u32,
    /// The clients in all of an entity's custom audiences together: 8 by default.
    pub members: u32,
    /// The bytes of all of an entity's keyframe bodies together: 256 by default.
    pub cache_bytes: u32,
    /// The largest envelope that can be relayed: 1,200 bytes by default.
    pub envelope_bytes: u32,
    /// The workers' ticks in a second: 60 by default, or 10 to 240.
    pub tick_rate: u32,
    /// Zero.
    pub reserved: [u32; 9],
}

impl posewire_gateway_spec {
    fn check(&self) -> Result<(GatewayCapacity, TickRate)> {
        let spec = self;
        check_reserved!(spec);
        let limits: [(_, fn(_, _) -> _); _] = [
            (spec.behaviours, GatewayCapacity::with_behaviours),
            (spec.members, GatewayCapacity::with_members),
            (spec.cache_bytes, GatewayCapacity::with_cache_bytes),
            (spec.envelope_bytes, GatewayCapacity::with_envelope_bytes),
        ];
        let usual = GatewayCapacity::new(spec.entities as usize, spec.observers as usize);
        let given = limits.into_iter().filter(|&(limit, _)| limit != 0);
        let capacity = given.fold(usual, |capacity, (limit, with)| with(capacity, limit as usize));
        Ok((capacity, check_rate(spec.tick_rate)?))
    }
}

/// A set of divisors for the near, the middle and the distant band: a `POSEWIRE_PRIORITY_*`.
pub type posewire_priority = u32;
/// 1, 4 and 12.
pub const POSEWIRE_PRIORITY_NORMAL: posewire_priority = 0;
/// 1, 1 and 4.
pub const POSEWIRE_PRIORITY_HIGH: posewire_priority = 1;
/// 4, 12 and 12.
pub const POSEWIRE_PRIORITY_LOW: posewire_priority = 2;
/// 4, 0 and 0.
pub const POSEWIRE_PRIORITY_BACKGROUND: posewire_priority = 3;
/// The tiers' own `divisors`.
pub const POSEWIRE_PRIORITY_CUSTOM: posewire_priority = 4;

/// An entity's three bands of distance. A client in each gets at most one keyframe of a rated
/// behaviour in so many ticks at 60 Hz. At 1 it gets deltas too, and at 0 only settle keyframes.
#[repr(C)]
pub struct posewire_tiers {
    /// Which divisors.
    pub priority: posewire_priority,
    /// Where the near and the middle band end, or both 0 for 30 and 80 m.
    pub radii: [f32; 2],
    /// If it is above 0, the divisors are lowered so that the entity moves at most 4 m between
    /// keyframes.
    pub metres_per_tick: f32,
    /// For `POSEWIRE_PRIORITY_CUSTOM`.
    pub divisors: [u16; 3],
    /// Zero.
    pub reserved: [u16; 5],
}

impl posewire_tiers {
    fn check(&self) -> Result<Tiers> {
        let tiers @ &Self { divisors: [near, middle, far], .. } = self;
        check_reserved!(tiers);
        let made = match tiers.priority {
            POSEWIRE_PRIORITY_NORMAL => Tiers::NORMAL,
            POSEWIRE_PRIORITY_HIGH => Tiers::HIGH,
            POSEWIRE_PRIORITY_LOW => Tiers::LOW,
            POSEWIRE_PRIORITY_BACKGROUND => Tiers::BACKGROUND,
            POSEWIRE_PRIORITY_CUSTOM => Tiers::NORMAL.with_divisors(near, middle, far),
            _ => return Err(bad_enum!(tiers.priority)),
        };
        match tiers.radii {
            [0.0, 0.0] => Ok(made),
            [near, middle] if (0.0..=middle).contains(&near) => Ok(made.with_radii(near, middle)),
            _ => Err(Fault::Other("do not rise from 0").of(name!(tiers.radii))),
        }
        .map(|made| made.with_speed(tiers.metres_per_tick))
    }
}

/// Where a client looks from.
#[repr(C)]
pub struct posewire_viewer {
    /// The entity that it plays, which is never thinned, or 0.
    pub pawn: u64,
    /// The nearest counts. With none, all is distant.
    pub foci: *const posewire_vec3,
    /// How many there are.
    pub focus_count: usize,
}

impl posewire_viewer {
    fn check(&self) -> Result<Viewer<'static>> {
        let viewer = self;
        let made = Viewer::new(must_cast_slice(slice!(viewer.foci, viewer.focus_count)));
        Ok(if viewer.pawn == 0 { made } else { made.with_pawn(viewer.pawn) })
    }
}

/// Says where `client` looks from. `viewer` starts as zeros, and its foci must last until the next
/// call. It must not throw, or use the gateway.
pub type posewire_locate =
    Option<unsafe extern "C" fn(context: *mut c_void, client: u64, viewer: *mut posewire_viewer)>;

/// Something for the game to send to a client.
#[repr(C)]
pub struct posewire_to_client {
    /// Whom it is for.
    pub client: u64,
    /// For a snapshot, its entity.
    pub net_id: u64,
    /// A state message, or a snapshot's envelope.
    pub bytes: posewire_bytes,
    /// How it must travel.
    pub delivery: posewire_delivery,
    /// If it is not 0, the bytes are a snapshot, for the game's own spawn message.
    pub is_snapshot: u32,
    /// Zero.
    pub reserved: [u32; 2],
}

/// Sends something that lasts until it returns. It must not throw, or use the gateway.
pub type posewire_send =
    Option<unsafe extern "C" fn(context: *mut c_void, what: *const posewire_to_client)>;

fn sink(send: posewire_send, context: *mut c_void) -> Result<impl FnMut(u64, ToClient<'_>)> {
    let send = send.ok_or(Fault::Null.of(name!(send)))?;
    Ok(move |client, what: ToClient<'_>| {
        let (net_id, bytes, delivery, is_snapshot) = match what {
            ToClient::Message { delivery, bytes, .. } => (0, bytes, delivery_of(delivery), 0),
            ToClient::Spawn { net_id, snapshot, .. } => {
                (net_id, snapshot.as_bytes(), POSEWIRE_DELIVERY_RELIABLE, 1)
            }
        };
        let (bytes, reserved) = (bytes.into(), [0; 2]);
        let what = posewire_to_client { client, net_id, bytes, delivery, is_snapshot, reserved };
        // SAFETY: the caller in C gave this function for this context.
        unsafe { send(context, &raw const what) }
    })
}

/// Relays workers' chunks to clients by audience and distance, and keeps each behaviour's last
/// keyframe for those who come late. Workers and clients go by the game's own ids.
///
/// An entity lives from a worker's spawn to its despawn. The game decides which clients observe it,
/// says where they are with place, and passes each of the worker's messages to receive.
pub struct posewire_gateway(pub(crate) Gateway<Storage>);

impl Object for posewire_gateway {
    const TAG: [u8; 4] = *b"gate";
}

exports!(
    /// Gives the block that a gateway needs.
    fn posewire_gateway_memory(spec: *const posewire_gateway_spec, memory: *mut posewire_memory) {
        let words = Gateway::storage_words(input!(spec).check()?.0);
        output!(memory).write(memory_for_words::<posewire_gateway>(words)?);
    }

    /// Makes a gateway with no entities.
    fn posewire_gateway_init(
        block: *mut c_void,
        size: usize,
        spec: *const posewire_gateway_spec,
        gateway: *mut *mut posewire_gateway,
    ) {
        let (capacity, rate) = input!(spec).check()?;
        make!(block, size, Gateway::storage_words(capacity), gateway, |storage| {
            Gateway::new(capacity, rate, storage).map(posewire_gateway)
        });
    }

    /// Adds an entity, or replaces its cache, owner and sets. A newer epoch makes `worker` its
    /// authority. Clients that hold it are sent what they lose, and then a new snapshot.
    fn posewire_gateway_spawn(
        gateway: *mut posewire_gateway,
        worker: u64,
        spawn: *const posewire_spawn,
        send: posewire_send,
        context: *mut c_void,
    ) {
        object_mut!(gateway).0.spawn(worker, &input!(spawn).check()?, sink(send, context)?)?;
    }

    /// Forgets an entity. `was_held` may be null.
    fn posewire_gateway_despawn(gateway: *mut posewire_gateway, net_id: u64, was_held: *mut bool) {
        optional_output!(was_held).write(object_mut!(gateway).0.despawn(net_id));
    }

    /// Has `client` hold an entity, and gives the snapshot for its spawn message, which lies in the
    /// gateway until its next call. The client counts as distant until the entity is next placed.
    fn posewire_gateway_observe(
        gateway: *mut posewire_gateway,
        net_id: u64,
        client: u64,
        snapshot: *mut posewire_bytes,
    ) {
        output!(snapshot).write(object_mut!(gateway).0.observe(net_id, client)?.as_bytes().into());
    }

    /// Stops sending an entity to `client`. `was_held` may be null.
    fn posewire_gateway_unobserve(
        gateway: *mut posewire_gateway,
        net_id: u64,
        client: u64,
        was_held: *mut bool,
    ) {
        optional_output!(was_held).write(object_mut!(gateway).0.unobserve(net_id, client));
    }

    /// Stops sending anything to `client`. This looks at every entity.
    fn posewire_gateway_disconnect(gateway: *mut posewire_gateway, client: u64) {
        object_mut!(gateway).0.disconnect(client);
    }

    /// Gives an entity a position and `tiers`, which may be null for the usual, and so puts each
    /// client that holds it into a band. If one viewer's foci are refused, that client counts as
    /// distant and the others are still placed.
    fn posewire_gateway_place(
        gateway: *mut posewire_gateway,
        net_id: u64,
        position: *const posewire_vec3,
        tiers: *const posewire_tiers,
        locate: posewire_locate,
        context: *mut c_void,
    ) {
        let (gateway, position) = (&mut object_mut!(gateway).0, must_cast(*input!(position)));
        let tiers = optional_input!(tiers).map_or(Ok(Tiers::NORMAL), posewire_tiers::check)?;
        let (locate, mut outcome) = (locate.ok_or(Fault::Null.of(name!(locate)))?, Ok(()));
        gateway.place(net_id, position, tiers, |client| {
            let mut viewer = posewire_viewer { pawn: 0, foci: core::ptr::null(), focus_count: 0 };
            // SAFETY: the caller in C gave this function for this context.
            unsafe { locate(context, client, &raw mut viewer) };
            let viewer = viewer.check();
            outcome = outcome.and(viewer.map(drop));
            viewer.unwrap_or_default()
        })?;
        outcome?;
    }

    /// Takes a state message or an audience message from `worker`, and has `send` send each client
    /// what it gets. One that is malformed or does not fit is an error, and nothing of it is cached
    /// or sent. One that is merely out of date is counted.
    fn posewire_gateway_receive(
        gateway: *mut posewire_gateway,
        worker: u64,
        message: *const u8,
        length: usize,
        send: posewire_send,
        context: *mut c_void,
    ) {
        object_mut!(gateway).0.receive(worker, slice!(message, length), sink(send, context)?)?;
    }
);
