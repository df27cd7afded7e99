//! Replication, from a History to a Receiver.

mod allocations;
#[path = "../common/allocator.rs"]
mod allocator;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod explain;
mod handshake;
mod limits;
mod pinned;
mod play;
mod rig;
mod schema;
mod second_decoder;
mod simulation;
mod ticks;
