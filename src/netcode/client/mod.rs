//! The end that plays.
//!
//! `state` has the [`Client`], and `traffic`, `play` and `world` have its methods.

mod clock;
mod dialer;
mod owned;
mod picture;
mod play;
mod prediction;
mod scene;
mod session;
mod state;
mod status;
mod traffic;
mod world;

pub use state::Client;
pub use status::{ClientCounters, Ending, Status};
