//! Servers and clients on a simulated network, in which each datagram has its own delay and fate.

mod arena;
mod bad_input;
mod character;
mod congestion;
mod connections;
mod events;
#[path = "../scene/figure.rs"]
mod figure;
mod inputs;
#[path = "../../examples/shooter/link.rs"]
mod link;
mod lossless;
mod prediction;
mod respawn;
mod rewind;
mod setup;
mod sight;
mod world;
