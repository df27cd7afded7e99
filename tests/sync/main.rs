//! The sync channel, from its bytes to a simulated network.

#[path = "../common/mod.rs"]
mod common;

mod animator;
mod animator_authority;
mod audiences;
mod cache;
mod distance;
mod location;
mod replica;
mod simulation;
mod sizes;
mod support;
mod wire;
mod worker;
