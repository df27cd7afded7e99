//! What a client tells its game of its connection.

use core::fmt::{self, Write};

use crate::netcode::error::Cause;
use crate::netcode::game::Game;
use crate::netcode::wire::handshake::Topic;

/// Where a [`Client`](super::Client) stands with the server.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Status<'a> {
    /// The handshake is under way.
    Connecting,
    /// It is connected, and the server knows it by this number.
    Connected(u32),
    /// It is sending its last events, and saying that it leaves.
    Leaving,
    /// It is not connected.
    Disconnected(Ending<'a>),
}

/// Why a client is not connected. It displays as words for the player.
#[derive(Clone, Copy)]
pub struct Ending<'a> {
    /// The kind of cause.
    pub cause: Cause,
    /// A refusal, or the words of a dismissal, as they came.
    pub(super) detail: &'a [u8],
    pub(super) game: &'a Game,
}

impl fmt::Display for Ending<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause {
            Cause::Mismatch => Topic::explain(self.detail, self.game, f),
            // These are the server's words, and may hold anything.
            Cause::Dismissed if !self.detail.is_empty() => {
                let mut text = self.detail.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
                text.try_for_each(|c| f.write_char(if c.is_control() { ' ' } else { c }))
            }
            cause => cause.fmt(f),
        }
    }
}

impl fmt::Debug for Ending<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.cause)
    }
}

/// What a [`Client`](super::Client) has done since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ClientCounters {
    /// Datagrams written.
    pub datagrams_sent: u64,
    /// Their bytes.
    pub bytes_sent: u64,
    /// Datagrams that were damaged, malformed, or of no present connection.
    pub datagrams_refused: u64,
    /// Predicted states that the server's then matched bit for bit.
    pub confirmations: u64,
    /// Those that it did not, after which the inputs were replayed.
    pub corrections: u64,
}
