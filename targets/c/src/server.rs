//! A game's server: its datagrams, its ticks and its world.

use core::ffi::c_void;
use core::ptr::null_mut;
use core::time::Duration;

use bytemuck::must_cast;
use posewire::motion::Time;
use posewire::netcode::{Game, NetError, Seat, Server};
use posewire::record::{Quantize, RecordSet};

use crate::batch::{Source, posewire_source};
use crate::connection::{micros, posewire_address, posewire_datagram, posewire_secret};
use crate::error::{Failure, Result};
use crate::game::{Types, posewire_game_spec};
use crate::held::Held;
use crate::history::posewire_history;
use crate::layout::posewire_layout;
use crate::manifest::posewire_record_set;
use crate::motion::posewire_time;
use crate::object::{Object, Sealed, Storage, bytes_of_words, can_follow, memory_for};
use crate::receiver::posewire_receiver;
use crate::status::posewire_status::POSEWIRE_ERROR_NOT_RECORDED;
use crate::values::{posewire_dtransform, posewire_memory, posewire_transform};

/// Says whether to believe what `client` has written to the entity `id`, which can be read from
/// `writes` until it returns. It must not throw, or use the server or its world.
pub type posewire_inspector = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        client: u32,
        id: u32,
        writes: *const posewire_receiver,
    ) -> bool,
>;

/// The authority of a game, and its connections to clients. Its loop is:
/// 1. receive each datagram that has come;
/// 2. while next_tick_at has passed: begin_tick, take the notices, events and inputs, simulate,
///    capture, and end_tick;
/// 3. transmit until there is no more.
///
/// Each `now` is the microseconds since any one instant, on a clock that does not run backwards.
pub struct posewire_server {
    pub(crate) server: Server<&'static mut [Place]>,
    pub(crate) types: Types,
    world: *mut posewire_history,
}

type Place = Seat<posewire_address, Storage>;

impl Object for posewire_server {
    const TAG: [u8; 4] = *b"serv";
}

// The block's tail holds the seats, the world's handle and then the storage, with no gaps.
const _: () = assert!(can_follow::<Sealed<posewire_server>, Place>());
const _: () = assert!(can_follow::<Place, Sealed<posewire_history>>());

fn tail(game: &Game) -> usize {
    let fixed = game.clients() * size_of::<Place>() + size_of::<Sealed<posewire_history>>();
    bytes_of_words(game.server_words()).saturating_add(fixed)
}

impl posewire_server {
    /// Refuses a client whose arrival the game has not been told, or whose departure it has.
    pub(crate) fn check_client(&self, client: u32) -> Result {
        Ok(self.server.link(client).map(drop).ok_or(NetError::NotConnected)?)
    }
}

exports!(
    /// Gives the block that a server needs.
    fn posewire_server_memory(game: *const posewire_game_spec, memory: *mut posewire_memory) {
        output!(memory).write(memory_for::<posewire_server>(tail(&input!(game).check()?.0))?);
    }

    /// Makes a server with no clients and an empty world.
    fn posewire_server_init(
        block: *mut c_void,
        size: usize,
        game: *const posewire_game_spec,
        secret: *const posewire_secret,
        server: *mut *mut posewire_server,
    ) {
        let ((game, types), secret) = (input!(game).check()?, input!(secret).check()?);
        let (out, mut block) = (output!(server), block!(block, size, tail(&game)));
        let seats = block.store(game.clients(), core::iter::repeat_with(|| Place::EMPTY));
        let world = block.reserve()?;
        let made = Server::with_seats(&game, secret, seats, |words| block.storage(words))?;
        let server = block.finish(posewire_server { server: made, types, world: null_mut() });
        let made = object_mut!(server);
        // SAFETY: the world is a member of the server, and the header forbids using both at once.
        let lent = unsafe { Held::lent(server, made.server.world(), true) };
        made.world = world.finish(posewire_history(lent));
        out.write(server);
    }

    /// Takes in a datagram. One that is not right is dropped and counted. During a handshake, and
    /// for a client that has missed the end of its connection, there is an `answer`, which must be
    /// sent. The two may be the same struct.
    fn posewire_server_receive(
        server: *mut posewire_server,
        now: u64,
        datagram: *const posewire_datagram,
        answer: *mut posewire_datagram,
    ) {
        let (server, datagram) = (&mut object_mut!(server).server, *input!(datagram));
        let (bytes, answer) = (slice!(datagram.bytes, datagram.length), output!(answer));
        let address = datagram.address;
        let written = server.receive(Duration::from_micros(now), address, bytes);
        answer.write(posewire_datagram { address, ..posewire_datagram::new(written) });
    }

    /// Gives the next datagram to send. Call it until the length is 0, after each tick. While the
    /// game is paused, go on calling it a few times a second, to keep the connections alive.
    fn posewire_server_transmit(
        server: *mut posewire_server,
        now: u64,
        datagram: *mut posewire_datagram,
    ) {
        let datagram = output!(datagram).write(posewire_datagram::NONE);
        let server = &mut object_mut!(server).server;
        if let Some((address, bytes)) = server.transmit(Duration::from_micros(now)) {
            *datagram = posewire_datagram { address, ..posewire_datagram::new(Some(bytes)) };
        }
    }

    /// Gives the `now` at which the next tick is due. An engine with a fixed step of its own may
    /// ignore this.
    fn posewire_server_next_tick_at(server: *const posewire_server, due: *mut u64) {
        output!(due).write(micros(object!(server).server.next_tick_at()));
    }

    /// Begins the next tick, and gives its number in `tick`, which may be null. The first is 1.
    fn posewire_server_begin_tick(server: *mut posewire_server, now: u64, tick: *mut u32) {
        let (server, tick) = (&mut object_mut!(server).server, optional_output!(tick));
        tick.write(server.begin_tick(Duration::from_micros(now)));
    }

    /// As `posewire_history_capture`, with a `POSEWIRE_NOTICE_OUT_OF_RANGE` for each entity that
    /// is.
    fn posewire_server_capture(
        server: *mut posewire_server,
        layout: *const posewire_layout,
        ids: *const u32,
        source: *const posewire_source,
    ) {
        let (server, layout) = (&mut object_mut!(server).server, object!(layout));
        let source = checked!(Source::new, source, layout);
        server.capture(layout, slice!(ids, layout.count(&source)), &source)?;
    }

    /// Gives the server's history, to despawn, set parents and remove records within a tick. Its
    /// ticks are the server's to begin and end. It lasts as long as the server, and using it
    /// counts as using the server.
    fn posewire_server_world(server: *mut posewire_server, world: *mut *mut posewire_history) {
        output!(world).write(object!(server).world);
    }

    /// Lets `client` write those `records` of an entity, in place of any earlier owner, or with 0
    /// takes them back. The server's captures count until the client's first write is played.
    fn posewire_server_grant(
        server: *mut posewire_server,
        id: u32,
        client: u32,
        records: posewire_record_set,
    ) {
        let server = object_mut!(server);
        if client != 0 {
            server.check_client(client)?;
        }
        server.server.grant(id, client, RecordSet::from_bits(records))?;
    }

    /// Puts what clients write to the entities that they are granted into the world, evenly. Call
    /// it each tick, after the captures. With a null `is_plausible`, all within a grant is believed.
    ///
    /// If more is granted than the game has room for, the rest is still played.
    fn posewire_server_adopt(
        server: *mut posewire_server,
        is_plausible: posewire_inspector,
        context: *mut c_void,
    ) {
        object_mut!(server).server.adopt(|client, id, writes| {
            // SAFETY: the loan ends with the call, and C gave this function for this context.
            is_plausible.is_none_or(|is_plausible| unsafe {
                Sealed::show(posewire_receiver(Held::borrowed(writes)), |writes| {
                    is_plausible(context, client, id, writes)
                })
            })
        })?;
    }

    /// Ends the tick, and works out what each client sees of it.
    fn posewire_server_end_tick(server: *mut posewire_server) {
        object_mut!(server).server.end_tick();
    }

    /// Gives where an entity was in the world at the `seen` of an input or an event, as that client
    /// drew it. An instant that is not kept counts as the nearest that is.
    ///
    /// It is `POSEWIRE_ERROR_NOT_RECORDED` if the entity had no transform at the last tick, or the
    /// game has no lag compensation.
    fn posewire_server_rewind(
        server: *const posewire_server,
        id: u32,
        seen: posewire_time,
        transform: *mut posewire_transform,
    ) {
        let (server, transform) = (&object!(server).server, output!(transform));
        transform.write(must_cast(server.rewind(id, Time::from_bits(seen)).ok_or(no_past(id))?));
    }

    /// As `posewire_server_rewind`, in doubles.
    fn posewire_server_rewind_f64(
        server: *const posewire_server,
        id: u32,
        seen: posewire_time,
        transform: *mut posewire_dtransform,
    ) {
        let (server, transform) = (&object!(server).server, output!(transform));
        transform.write(server.rewind_f64(id, Time::from_bits(seen)).ok_or(no_past(id))?.into());
    }
);

const fn no_past(id: u32) -> Failure {
    Failure::Plain(POSEWIRE_ERROR_NOT_RECORDED, id, "the entity has no past here")
}
