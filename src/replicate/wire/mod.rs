//! The packet and the acknowledgement, bit by bit. `docs/packet.md` specifies them.

pub(super) mod ack;
pub(super) mod delta;
pub(super) mod header;
pub(super) mod op;
mod rebase;
pub(super) mod whole;
