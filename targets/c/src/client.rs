//! A game's client: its connection and its datagrams.

use core::ffi::{c_char, c_void};
use core::ptr::{null, null_mut};
use core::time::Duration;

use posewire::netcode::{Client, Game, Status};

use crate::connection::{
    POSEWIRE_CAUSE_NONE, cause_of, posewire_cause, posewire_datagram, posewire_link,
    posewire_secret,
};
use crate::error::{Fault, c_text};
use crate::game::{Types, posewire_game_spec};
use crate::held::Held;
use crate::history::posewire_history;
use crate::motion::posewire_time;
use crate::object::{Object, Sealed, Storage, bytes_of_words, can_follow, memory_for};
use crate::presenter::posewire_presenter;
use crate::receiver::posewire_receiver;
use crate::values::posewire_memory;

/// Where a client stands with the server: a `POSEWIRE_CLIENT_*`.
pub type posewire_client_state = u32;
/// It is not connected.
pub const POSEWIRE_CLIENT_DISCONNECTED: posewire_client_state = 0;
/// The handshake is under way.
pub const POSEWIRE_CLIENT_CONNECTING: posewire_client_state = 1;
/// It is connected.
pub const POSEWIRE_CLIENT_CONNECTED: posewire_client_state = 2;
/// It is sending its last events, and saying that it leaves.
pub const POSEWIRE_CLIENT_LEAVING: posewire_client_state = 3;

/// The bytes of the reason why a client is not connected, with its terminator.
pub const POSEWIRE_REASON_BYTES: usize = 256;

/// What is known of a client. What it does not have at present is zero.
#[repr(C)]
pub struct posewire_client_info {
    /// How its link is.
    pub link: posewire_link,
    /// The instant that is drawn this frame.
    pub drawn_at: posewire_time,
    /// Where it stands.
    pub state: posewire_client_state,
    /// Why it is not connected.
    pub cause: posewire_cause,
    /// The number by which the server knows it.
    pub number: u32,
    /// Its player's id, once the server has named one.
    pub player: u32,
    /// How many nodes a scene must have for `posewire_client_draw`. It never changes.
    pub nodes: u32,
    /// Zero.
    pub reserved: [u32; 11],
    /// The cause as words for the player, in UTF-8: what differs between the ends, or what the
    /// server's game said.
    pub reason: [c_char; POSEWIRE_REASON_BYTES],
}

/// One player's end of a game. After connect, each frame is:
/// 1. receive each datagram that has come;
/// 2. advance the clock;
/// 3. while begin_tick begins one: set_input, and send events;
/// 4. transmit until there is no more;
/// 5. predict, take the events and the changes, and draw.
pub struct posewire_client {
    pub(crate) client: Client<Storage>,
    pub(crate) types: Types,
    presenter: *const posewire_presenter,
    receiver: *const posewire_receiver,
    owned: *mut posewire_history,
}

impl Object for posewire_client {
    const TAG: [u8; 4] = *b"clie";
}

// The block's tail holds the three handles and then the storage, with no gaps.
const _: () = assert!(can_follow::<Sealed<posewire_client>, Sealed<posewire_presenter>>());
const _: () = assert!(can_follow::<Sealed<posewire_presenter>, Sealed<posewire_receiver>>());
const _: () = assert!(can_follow::<Sealed<posewire_receiver>, Sealed<posewire_history>>());

const fn tail(game: &Game) -> usize {
    let handles = size_of::<Sealed<posewire_presenter>>()
        + size_of::<Sealed<posewire_receiver>>()
        + size_of::<Sealed<posewire_history>>();
    bytes_of_words(game.client_words()).saturating_add(handles)
}

exports!(
    /// Gives the block that a client needs.
    fn posewire_client_memory(game: *const posewire_game_spec, memory: *mut posewire_memory) {
        output!(memory).write(memory_for::<posewire_client>(tail(&input!(game).check()?.0))?);
    }

    /// Makes a client that is not yet connected.
    fn posewire_client_init(
        block: *mut c_void,
        size: usize,
        game: *const posewire_game_spec,
        secret: *const posewire_secret,
        client: *mut *mut posewire_client,
    ) {
        let ((game, types), secret) = (input!(game).check()?, input!(secret).check()?);
        let (out, mut block) = (output!(client), block!(block, size, tail(&game)));
        let (presenter, receiver, owned) = (block.reserve()?, block.reserve()?, block.reserve()?);
        let secret = (secret as u64).wrapping_add((secret >> 64) as u64);
        let made = Client::new(&game, secret, |words| block.storage(words))?;
        let client = block.finish(posewire_client {
            client: made,
            types,
            presenter: null(),
            receiver: null(),
            owned: null_mut(),
        });
        let made = object_mut!(client);
        // SAFETY: each is a member of the client, and the header forbids using both at once.
        unsafe {
            let drawn = Held::lent(client, made.client.presenter(), false);
            made.presenter = presenter.finish(posewire_presenter::of(drawn));
            let held = Held::lent(client, made.client.receiver(), false);
            made.receiver = receiver.finish(posewire_receiver(held));
            if let Some(history) = made.client.owned() {
                made.owned = owned.finish(posewire_history(Held::lent(client, history, true)));
            }
        }
        out.write(client);
    }

    /// Begins to connect, or to connect again. The world and the events of any earlier connection
    /// are dropped. The server's game is told the `ticket`, by which it can know a player who comes
    /// back.
    fn posewire_client_connect(client: *mut posewire_client, ticket: u64) {
        object_mut!(client).client.connect(ticket);
    }

    /// Begins to leave. Go on with the frames until it is `POSEWIRE_CLIENT_DISCONNECTED`, which
    /// takes up to a second if events are still under way.
    fn posewire_client_disconnect(client: *mut posewire_client) {
        object_mut!(client).client.disconnect();
    }

    /// Gives where it stands with the server.
    fn posewire_client_describe(client: *const posewire_client, info: *mut posewire_client_info) {
        let client = &object!(client).client;
        let (state, number, ending) = match client.status() {
            Status::Connected(number) => (POSEWIRE_CLIENT_CONNECTED, number, None),
            Status::Leaving => (POSEWIRE_CLIENT_LEAVING, 0, None),
            Status::Disconnected(ending) => (POSEWIRE_CLIENT_DISCONNECTED, 0, Some(ending)),
            _ => (POSEWIRE_CLIENT_CONNECTING, 0, None),
        };
        output!(info).write(posewire_client_info {
            link: client.link().map(Into::into).unwrap_or_default(),
            drawn_at: client.drawn_at().map_or(0, |time| time.to_bits()),
            state,
            cause: ending.map_or(POSEWIRE_CAUSE_NONE, |ending| cause_of(ending.cause)),
            number,
            player: client.player().unwrap_or(0),
            nodes: client.nodes().len() as u32,
            reserved: [0; 11],
            reason: ending.map_or([0; _], |ending| c_text(&ending)),
        });
    }

    /// Takes in a datagram from the server. One that is not right is dropped and counted.
    ///
    /// `packet`, which may be null, is the part of it that a dump records, if one was accepted.
    fn posewire_client_receive(
        client: *mut posewire_client,
        datagram: *const posewire_datagram,
        packet: *mut posewire_datagram,
    ) {
        let (client, datagram) = (&mut object_mut!(client).client, *input!(datagram));
        let (bytes, packet) = (slice!(datagram.bytes, datagram.length), optional_output!(packet));
        packet.write(posewire_datagram::new(client.receive(bytes)));
    }

    /// Begins a frame: moves the picture and the clocks on, and notices a silent server. `now` is
    /// the microseconds since any one instant, on a clock that does not run backwards.
    fn posewire_client_advance(client: *mut posewire_client, now: u64) {
        object_mut!(client).client.advance(Duration::from_micros(now));
    }

    /// Gives the next datagram to send to the server. Call it until the length is 0, each frame.
    fn posewire_client_transmit(client: *mut posewire_client, datagram: *mut posewire_datagram) {
        let datagram = output!(datagram).write(posewire_datagram::NONE);
        *datagram = posewire_datagram::new(object_mut!(client).client.transmit());
    }

    /// Gives the world as it is drawn, for each entity's node, records and poses. A part of a
    /// character goes by its place among the manifest's poses, in the order of their names.
    ///
    /// It lasts as long as the client, and reading it counts as reading the client.
    fn posewire_client_presenter(
        client: *const posewire_client,
        presenter: *mut *const posewire_presenter,
    ) {
        output!(presenter).write(object!(client).presenter);
    }

    /// Likewise gives the world as it was last sent, ahead of the picture.
    fn posewire_client_receiver(
        client: *const posewire_client,
        receiver: *mut *const posewire_receiver,
    ) {
        output!(receiver).write(object!(client).receiver);
    }

    /// Likewise gives the history in which to capture the entities that this client is granted,
    /// between begin_tick and transmit. They are its `posewire_history_ids`.
    fn posewire_client_owned(client: *mut posewire_client, owned: *mut *mut posewire_history) {
        let (history, owned) = (object!(client).owned, output!(owned));
        if history.is_null() {
            return Err(Fault::Other("is of a game with no `owned_entities`").of(name!(client)));
        }
        owned.write(history);
    }
);
