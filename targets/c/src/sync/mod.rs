//! The sync channel: behaviours' state, from workers through gateways to clients.

pub mod animator;
pub mod authority;
pub mod behaviour;
pub mod engine;
pub mod gateway;
pub mod location;
pub mod message;
pub mod policy;
pub mod replica;
