//! A whole multiplayer game: connections, inputs, prediction, events and lag compensation.
//!
//! One constant [`Game`] describes it, and a [`Server`] and its [`Client`]s are built from that.
//! Datagrams and the time go in, and datagrams and events come out: the socket and the clock are the
//! game's. Each type's page gives its calling order, and `docs/netcode.md` is the manual.
//!
//! ```
#![doc = include_str!("../../examples/minimal.rs")]
//! ```

mod channel;
mod client;
mod error;
mod event;
mod game;
mod link;
mod memory;
mod server;
mod time;
mod wire;

pub use client::{Client, ClientCounters, Ending, Status};
pub use error::{Cause, NetError, SetupError};
pub use event::Event;
pub use game::{Game, Sight, extent};
pub use link::LinkStats;
pub use server::{Input, Notice, Seat, Seats, Server, ServerCounters, To};
