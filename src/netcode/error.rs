//! What can go wrong, and why a connection ends.

use core::fmt;

use crate::StorageError;

/// A [`Server`](super::Server) or a [`Client`](super::Client) cannot be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are told with their variants")]
pub enum SetupError {
    /// A piece of storage is shorter than was asked for.
    Storage(StorageError),
    /// The game needs this `setting`, and has another.
    Limit { setting: &'static str },
    /// The game's records have no transform.
    NoExtent,
    /// The predicted type is not among the game's records.
    NotARecord { name: &'static str },
    /// The predicted type has a field that is rounded.
    Rounded { name: &'static str },
    /// An event type is both reliable and unreliable.
    BothKinds { name: &'static str },
    /// An input or an event takes more than the `most` bytes that the game's datagrams allow.
    TooLarge { name: &'static str, most: usize },
}

impl From<StorageError> for SetupError {
    fn from(error: StorageError) -> Self {
        Self::Storage(error)
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Storage(error) => error.fmt(f),
            Self::Limit { setting } => write!(f, "a game needs {setting}"),
            Self::NoExtent => {
                f.write_str("the world has no extent: add a `netcode::extent` to the records")
            }
            Self::NotARecord { name } => {
                write!(f, "`{name}` is predicted, so add it to the game's records")
            }
            Self::Rounded { name } => {
                write!(f, "`{name}` is predicted, so its fields must be exact, and not rounded")
            }
            Self::BothKinds { name } => write!(f, "`{name}` is both reliable and unreliable"),
            Self::TooLarge { name, most } => {
                write!(f, "`{name}` takes over {most} bytes: make it smaller, or datagrams longer")
            }
        }
    }
}

/// An event or an input was not taken, or a call named a client that is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are told with their variants")]
pub enum NetError {
    /// The [`Game`](super::Game) does not have this type as an event, or as its input.
    UnknownType,
    /// There are not as many levels as the type has lanes, or one is too wide for its lane.
    BadLevels,
    /// There is no such client, or this client is not connected.
    NotConnected,
    /// The client has no tick that is begun and not yet sent.
    NoOpenTick,
    /// The queue to or from `client` is full, and so the event does not go there. It does go to any
    /// others with room: [`Server::left_out`](super::Server::left_out) names all without.
    QueueFull { client: u32 },
}

impl fmt::Display for NetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UnknownType => f.write_str("the game does not list this type for this use"),
            Self::BadLevels => f.write_str("the levels do not fit the type's lanes"),
            Self::NotConnected => f.write_str("the client is not connected"),
            Self::NoOpenTick => f.write_str("an input is set between begin_tick and transmit"),
            Self::QueueFull { client } => write!(
                f,
                "client {client}'s event queue is full: send again later, or raise the game's \
                 event queue"
            ),
        }
    }
}

impl core::error::Error for SetupError {}
impl core::error::Error for NetError {}

/// Why a connection ended, or never began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Cause {
    /// The client chose to go, or has not yet been asked to connect.
    Left,
    /// The server's game sent it away.
    Dismissed,
    /// One end heard nothing from the other for the game's timeout.
    TimedOut,
    /// Its address connected again.
    Replaced,
    /// The server has no room.
    Full,
    /// The two ends were built from different games, or different versions of this library.
    Mismatch,
    /// The transport was to be [lossless](super::Game::with_lossless_transport), and was not. The
    /// server sees the client leave.
    Gap,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Left => "the client left",
            Self::Dismissed => "the server ended the connection",
            Self::TimedOut => "the other end does not answer",
            Self::Replaced => "the same address connected again",
            Self::Gap => {
                "a datagram was lost, repeated or overtaken on a link that must be lossless"
            }
            Self::Full => "the server is full",
            Self::Mismatch => "the server runs another version of the game",
        })
    }
}
