//! The end that owns the world.
//!
//! `state` has the [`Server`], and `traffic`, `world` and `clients` have its methods.

mod acceptor;
mod clients;
mod congestion;
mod connection;
mod grid;
mod inputs;
mod meter;
mod notice;
mod out_of_range;
mod pacer;
mod scene;
mod seat;
mod state;
mod traffic;
mod view;
mod world;

pub use notice::{Input, Notice, ServerCounters, To};
pub use seat::{Seat, Seats};
pub use state::Server;
