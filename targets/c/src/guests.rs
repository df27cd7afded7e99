//! What a server's game hears from its clients, and tells them.

use core::ffi::{c_char, c_void};

use bytemuck::must_cast;
use posewire::Vec3;
use posewire::netcode::{NetError, Notice, To};
use posewire::record::Codec;

use crate::argument::{drain, fill};
use crate::connection::{
    POSEWIRE_CAUSE_NONE, cause_of, posewire_address, posewire_cause, posewire_game_event,
    posewire_link,
};
use crate::error::{Failure, Fault};
use crate::layout::posewire_layout;
use crate::motion::posewire_time;
use crate::record::{dequantize, quantize};
use crate::sender::posewire_interest;
use crate::server::posewire_server;
use crate::status::posewire_status::{self, POSEWIRE_OK};
use crate::values::posewire_vec3;

/// What a notice tells: a `POSEWIRE_NOTICE_*`. Ignore those that later versions add.
pub type posewire_notice_kind = u32;
/// `client` has come, with a `ticket`. Its number is not 0, and is not soon used again. It is sent
/// no state until this notice has been taken.
pub const POSEWIRE_NOTICE_CONNECTED: posewire_notice_kind = 1;
/// `client` has gone, for a `cause`. What it was granted is the server's again, and its seat is
/// free.
pub const POSEWIRE_NOTICE_DISCONNECTED: posewire_notice_kind = 2;
/// The entity `id` has left the world's extent, or has another value that is outside its range or
/// not finite. It is told again only after a tick within range.
pub const POSEWIRE_NOTICE_OUT_OF_RANGE: posewire_notice_kind = 3;
/// More is in sight of `client` than the game has room for, so the furthest are left out.
pub const POSEWIRE_NOTICE_CROWDED: posewire_notice_kind = 4;
/// Something could not be sent to `client`. `status` says why, and `id` is its `place`.
pub const POSEWIRE_NOTICE_UNSENT: posewire_notice_kind = 5;

/// Something that a server's game should know. Members that its kind does not name are zero.
#[repr(C)]
pub struct posewire_notice {
    /// What the client gave to `posewire_client_connect`.
    pub ticket: u64,
    /// What it tells.
    pub kind: posewire_notice_kind,
    /// A client's number.
    pub client: u32,
    /// An entity.
    pub id: u32,
    /// Why the client has gone.
    pub cause: posewire_cause,
    /// What went wrong.
    pub status: posewire_status,
    /// Zero.
    pub reserved: [u32; 5],
}

impl posewire_notice {
    const fn of(kind: posewire_notice_kind, client: u32) -> Self {
        let (cause, status) = (POSEWIRE_CAUSE_NONE, POSEWIRE_OK);
        Self { ticket: 0, kind, client, id: 0, cause, status, reserved: [0; 5] }
    }

    fn new(notice: Notice) -> Self {
        match notice {
            Notice::Connected { client, ticket } => {
                Self { ticket, ..Self::of(POSEWIRE_NOTICE_CONNECTED, client) }
            }
            Notice::Disconnected { client, cause } => {
                Self { cause: cause_of(cause), ..Self::of(POSEWIRE_NOTICE_DISCONNECTED, client) }
            }
            Notice::OutOfRange { id } => Self { id, ..Self::of(POSEWIRE_NOTICE_OUT_OF_RANGE, 0) },
            Notice::Crowded { client } => Self::of(POSEWIRE_NOTICE_CROWDED, client),
            Notice::Unsent { client, error } => {
                let (status, id) = Failure::from(error).status_and_place();
                Self { status, id, ..Self::of(POSEWIRE_NOTICE_UNSENT, client) }
            }
            _ => Self::of(0, 0),
        }
    }
}

/// What goes with a client's input.
#[repr(C)]
pub struct posewire_input_info {
    /// The instant that the client was drawing, as far back as its round trip allows: what to
    /// rewind to. Without lag compensation, that of the present tick.
    pub seen: posewire_time,
    /// 0 if the input was sent for this tick. Otherwise the last one is being repeated, and has been
    /// for this many ticks: keep a player running on it, but do not fire again.
    pub repeats: u32,
    /// Zero.
    pub reserved: [u32; 5],
}

/// What a server knows of a client.
#[repr(C)]
pub struct posewire_guest_info {
    /// Where it is.
    pub address: posewire_address,
    /// How its link is.
    pub link: posewire_link,
    /// The bytes of state that have been sent from its seat, to it and to those before it.
    pub state_bytes: u64,
    /// Likewise, each tick that an entity was due and found no room.
    pub held_back: u64,
    /// Zero.
    pub reserved: [u64; 7],
}

/// Whom an event is for: a `POSEWIRE_TO_*`.
pub type posewire_recipients = u32;
/// Every client.
pub const POSEWIRE_TO_ALL: posewire_recipients = 1;
/// The client whose number is `id`.
pub const POSEWIRE_TO_CLIENT: posewire_recipients = 2;
/// The clients that see the entity `id`. Capture a new entity first.
pub const POSEWIRE_TO_SEEING: posewire_recipients = 3;

exports!(
    /// Takes up to `room` notices. The rest wait.
    fn posewire_server_take_notices(
        server: *mut posewire_server,
        notices: *mut posewire_notice,
        room: usize,
        count: *mut usize,
    ) {
        let server = &mut object_mut!(server).server;
        drain(outputs!(notices, room), output!(count), || {
            server.next_notice().map(posewire_notice::new).map(Ok)
        })?;
    }

    /// Takes up to `room` events from clients. Each is held until the tick at which it was sent.
    fn posewire_server_take_events(
        server: *mut posewire_server,
        events: *mut posewire_game_event,
        room: usize,
        count: *mut usize,
    ) {
        let posewire_server { server, types, .. } = object_mut!(server);
        drain(outputs!(events, room), output!(count), || {
            server.next_event().map(|event| posewire_game_event::new(&event, types))
        })?;
    }

    /// Writes a client's input for the present tick to `input`, a struct of `size` bytes. Until its
    /// first, every field is as near to zero as its range allows. `info` may be null.
    fn posewire_server_input(
        server: *const posewire_server,
        client: u32,
        input: *mut c_void,
        size: usize,
        info: *mut posewire_input_info,
    ) {
        let (posewire_server { server, types, .. }, info) =
            (object!(server), optional_output!(info));
        let (layout, given) = (types.input()?, server.input_levels(client)?);
        checked!(dequantize, input, size, layout, given.value);
        let (seen, repeats) = (given.seen.to_bits(), given.repeats);
        info.write(posewire_input_info { seen, repeats, reserved: [0; 5] });
    }

    /// Sends `event`, a struct of `size` bytes, with the present tick. The game's description says
    /// whether it is reliable.
    ///
    /// With `POSEWIRE_ERROR_QUEUE_FULL`, the clients that have room still get it.
    fn posewire_server_send(
        server: *mut posewire_server,
        to: posewire_recipients,
        id: u32,
        layout: *const posewire_layout,
        event: *const c_void,
        size: usize,
    ) {
        let (server, layout) = (&mut object_mut!(server).server, object!(layout));
        let to = match to {
            POSEWIRE_TO_ALL => To::All,
            POSEWIRE_TO_CLIENT => To::Client(id),
            POSEWIRE_TO_SEEING => To::Seeing(id),
            _ => return Err(bad_enum!(to)),
        };
        let levels = checked!(quantize, event, size, layout);
        server.send_levels(to, layout.layout(), layout.levels(&levels))?;
    }

    /// Lists the clients whose queues had no room for the last event. Send it to them again later,
    /// or disconnect them. `count` is set even if `room` is less.
    fn posewire_server_left_out(
        server: *const posewire_server,
        clients: *mut u32,
        room: usize,
        count: *mut usize,
    ) {
        let left_out = object!(server).server.left_out();
        fill(outputs!(clients, room), output!(count), left_out, name!(clients))?;
    }

    /// Lists the clients whose arrival the game has been told, and whose departure it has not.
    /// `count` is set even if `room` is less.
    fn posewire_server_clients(
        server: *const posewire_server,
        clients: *mut u32,
        room: usize,
        count: *mut usize,
    ) {
        let known = object!(server).server.clients();
        fill(outputs!(clients, room), output!(count), known, name!(clients))?;
    }

    /// Gives a client's address, and how its link is.
    fn posewire_server_describe_client(
        server: *const posewire_server,
        client: u32,
        info: *mut posewire_guest_info,
    ) {
        let (server, info) = (&object!(server).server, output!(info));
        let known = server.address(client).zip(server.link(client)).zip(server.sent(client));
        let ((address, link), sent) = known.ok_or(NetError::NotConnected)?;
        info.write(posewire_guest_info {
            address,
            link: link.into(),
            state_bytes: sent.bytes,
            held_back: sent.held_back,
            reserved: [0; 7],
        });
    }

    /// Says which entity is a client's player, or with 0 that none is. The client predicts it, sees
    /// its private records, and looks from it. It need not have been captured yet, and is the player
    /// until it despawns. One that then takes the id is the player only if it is named again.
    fn posewire_server_set_player(server: *mut posewire_server, client: u32, id: u32) {
        object_mut!(server).server.set_player(client, id)?;
    }

    /// Has a client look from a camera's position or, if that is null, from its player again.
    fn posewire_server_set_viewpoint(
        server: *mut posewire_server,
        client: u32,
        viewpoint: *const posewire_vec3,
    ) {
        let point = optional_input!(viewpoint).map(|&point| must_cast::<_, Vec3>(point));
        if point.is_some_and(|point| !point.is_finite()) {
            return Err(Fault::Other("is not finite").of(name!(viewpoint)));
        }
        object_mut!(server).server.set_viewpoint(client, point)?;
    }

    /// Replaces the game's sight, for one client, by a list that holds until the next. The client's
    /// player is added, but parents are not. If an id is 0 or does not fit, the others are still
    /// taken.
    fn posewire_server_set_interest(
        server: *mut posewire_server,
        client: u32,
        interests: *const posewire_interest,
        count: usize,
    ) {
        let (server, interests) = (object_mut!(server), slice!(interests, count));
        interests.iter().try_for_each(posewire_interest::check)?;
        server.check_client(client)?;
        server.server.set_interest(client, interests)?;
    }

    /// Sends a client away, with `words` for its player, of which 200 bytes are sent. It has a
    /// second to receive its last events, and then comes its `POSEWIRE_NOTICE_DISCONNECTED`.
    fn posewire_server_disconnect(server: *mut posewire_server, client: u32, words: *const c_char) {
        let (server, words) = (object_mut!(server), text!(words));
        server.check_client(client)?;
        server.server.disconnect(client, words);
    }
);
