//! Replication, from a History to a Receiver.

mod schema;
mod simulation;
