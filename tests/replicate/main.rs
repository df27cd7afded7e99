//! Replication, from a History to a Receiver.

mod admission;
mod allocations;
#[path = "../common/allocator.rs"]
mod allocator;
mod bandwidth;
#[path = "../common/mod.rs"]
mod common;
mod connection;
mod counters;
mod damage;
mod explain;
mod handshake;
mod interest;
mod limits;
mod links;
mod lossless;
mod messages;
#[path = "../common/movers.rs"]
mod movers;
mod one_way;
mod ownership;
mod pieces;
mod pinned;
mod play;
mod private;
mod restarts;
mod rig;
mod schema;
mod second_decoder;
mod simulation;
mod ticks;
