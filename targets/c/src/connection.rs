//! What a server and a client have in common: datagrams, events and the state of a link.

use core::time::Duration;

use posewire::netcode::{Cause, Event, LinkStats};

use crate::error::{Fault, Result};
use crate::game::Types;
use crate::layout::posewire_layout;
use crate::motion::posewire_time;
use crate::record::to_struct;

/// The 32-bit words of the largest record.
pub const POSEWIRE_RECORD_WORDS: usize = 128;

/// Random bytes, new at each start. They are all that keeps a forged address from connecting, and
/// a stranger from passing for the server.
#[repr(C)]
pub struct posewire_secret {
    /// Not all zero.
    pub bytes: [u8; 16],
}

impl posewire_secret {
    pub(crate) fn check(&self) -> Result<u128> {
        match u128::from_le_bytes(self.bytes) {
            0 => Err(Fault::Other("is all zeros, and must be random").of(c"secret")),
            secret => Ok(secret),
        }
    }
}

/// Whatever the transport tells peers apart by, such as a connection's number. A `sockaddr_in6`
/// fits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct posewire_address {
    /// All of it is compared, so zero what is not used.
    pub words: [u64; 4],
}

/// A datagram. One that the library gives lies in the object that gave it, until that object is
/// next passed as other than const.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct posewire_datagram {
    /// For a server, where it came from or is to go. A client ignores it, and gives zeros.
    pub address: posewire_address,
    /// Its content.
    pub bytes: *const u8,
    /// 0 if the library has none to give.
    pub length: usize,
}

impl posewire_datagram {
    pub(crate) const NONE: Self =
        Self { address: posewire_address { words: [0; 4] }, bytes: core::ptr::null(), length: 0 };

    pub(crate) fn new(bytes: Option<&[u8]>) -> Self {
        bytes.map_or(Self::NONE, |it| Self { bytes: it.as_ptr(), length: it.len(), ..Self::NONE })
    }
}

/// Why a connection ended, or never began: a `POSEWIRE_CAUSE_*`. Later versions may add causes.
pub type posewire_cause = u32;
/// It has not ended.
pub const POSEWIRE_CAUSE_NONE: posewire_cause = 0;
/// The client chose to go, or has not yet been asked to connect.
pub const POSEWIRE_CAUSE_LEFT: posewire_cause = 1;
/// The server's game sent it away.
pub const POSEWIRE_CAUSE_DISMISSED: posewire_cause = 2;
/// Nothing was heard from the other end for the game's timeout.
pub const POSEWIRE_CAUSE_TIMED_OUT: posewire_cause = 3;
/// Its address connected again.
pub const POSEWIRE_CAUSE_REPLACED: posewire_cause = 4;
/// The server has no room.
pub const POSEWIRE_CAUSE_FULL: posewire_cause = 5;
/// The two ends were made from different games, or by different versions of this library.
pub const POSEWIRE_CAUSE_MISMATCH: posewire_cause = 6;
/// The transport was to be lossless, and was not. The server sees the client leave.
pub const POSEWIRE_CAUSE_GAP: posewire_cause = 7;
/// A cause that has no number of its own yet. A client's `reason` tells it.
pub const POSEWIRE_CAUSE_OTHER: posewire_cause = 8;

pub(crate) const fn cause_of(cause: Cause) -> posewire_cause {
    match cause {
        Cause::Left => POSEWIRE_CAUSE_LEFT,
        Cause::Dismissed => POSEWIRE_CAUSE_DISMISSED,
        Cause::TimedOut => POSEWIRE_CAUSE_TIMED_OUT,
        Cause::Replaced => POSEWIRE_CAUSE_REPLACED,
        Cause::Full => POSEWIRE_CAUSE_FULL,
        Cause::Mismatch => POSEWIRE_CAUSE_MISMATCH,
        Cause::Gap => POSEWIRE_CAUSE_GAP,
        _ => POSEWIRE_CAUSE_OTHER,
    }
}

/// A connection's link, as the server measures it.
#[derive(Default)]
#[repr(C)]
pub struct posewire_link {
    /// In microseconds, less the time for which the client held its answer.
    pub round_trip: u64,
    /// The mean distance of round trips from their mean, in microseconds.
    pub jitter: u64,
    /// The share of the server's packets that are lost, from 0 to 1.
    pub loss_to_client: f32,
    /// The share of the client's datagrams that are lost.
    pub loss_to_server: f32,
}

impl From<LinkStats> for posewire_link {
    fn from(
        LinkStats { round_trip, jitter, loss_to_client, loss_to_server, .. }: LinkStats,
    ) -> Self {
        let (round_trip, jitter) = (micros(round_trip), micros(jitter));
        Self { round_trip, jitter, loss_to_client, loss_to_server }
    }
}

pub(crate) fn micros(time: Duration) -> u64 {
    time.as_micros().try_into().unwrap_or(u64::MAX)
}

/// One of the game's events that has arrived.
#[repr(C)]
pub struct posewire_game_event {
    /// On the server, the instant that the client was drawing then, as far back as its round trip
    /// allows: what to rewind to. On a client, the instant of `tick`.
    pub seen: posewire_time,
    /// Its type: the very pointer that the game's manifest of events was made with.
    pub layout: *const posewire_layout,
    /// Zero.
    pub reserved: [usize; 3],
    /// The client that sent it, or 0 for the server.
    pub from: u32,
    /// The sender's tick when it was sent.
    pub tick: u32,
    /// It starts with the type's struct. Copy that out with `memcpy`.
    pub value: [u32; POSEWIRE_RECORD_WORDS],
}

impl posewire_game_event {
    pub(crate) fn new(event: &Event, types: &Types) -> Result<Self> {
        let layout = types.event(event.layout())?;
        Ok(Self {
            seen: event.seen.to_bits(),
            layout,
            reserved: [0; 3],
            from: event.from,
            tick: event.tick,
            value: to_struct(object!(layout), event.levels()),
        })
    }
}
