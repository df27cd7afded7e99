//! What a server tells its game.

use crate::motion::Time;
use crate::netcode::error::Cause;
use crate::replicate::SendError;

/// Something that the game should know, from [`Server::next_notice`](super::Server::next_notice).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are told with their variants")]
pub enum Notice {
    /// A `client` has come, with the `ticket` that it [connected](crate::netcode::Client::connect)
    /// with. Its number is not 0, and is not soon used again.
    Connected { client: u32, ticket: u64 },
    /// A `client` has gone, and what it was granted is the server's again.
    Disconnected { client: u32, cause: Cause },
    /// Entity `id` has left the world's extent, or has another value that is outside its range or
    /// not finite. Clients are sent the nearest that can be. It is told again only after a tick
    /// within range.
    OutOfRange { id: u32 },
    /// More is in sight of `client` than the game has room for, so the furthest are left out.
    Crowded { client: u32 },
    /// Something could not be sent to `client`.
    Unsent { client: u32, error: SendError },
}

/// One client's input for the present tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Input<T> {
    /// The input. Until the client's first, every field is as near to zero as its range allows.
    pub value: T,
    /// 0 if it was sent for this tick. Otherwise the last one is being repeated, and this counts
    /// the ticks for which it has been.
    pub repeats: u32,
    /// The instant that the client was drawing, as far back as its round trip allows: what to
    /// [rewind](super::Server::rewind) to. Without lag compensation, that of the present tick.
    pub seen: Time,
}

/// Whom an event is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum To {
    /// Every client.
    All,
    /// The client with this number.
    Client(u32),
    /// The clients that see the entity with this id. Capture a new entity first.
    Seeing(u32),
}

/// What a [`Server`](super::Server) has done since it was made, for all clients together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ServerCounters {
    /// Datagrams written, those of handshakes included.
    pub datagrams_sent: u64,
    /// Their bytes.
    pub bytes_sent: u64,
    /// Datagrams that were damaged, malformed, or of no present connection.
    pub datagrams_refused: u64,
    /// Inputs that were there when their tick began.
    pub inputs_in_time: u64,
    /// Ticks for which a client's last input was repeated.
    pub inputs_repeated: u64,
    /// Clients' writes to what they are not granted. A few follow each handover.
    pub writes_refused: u64,
}
