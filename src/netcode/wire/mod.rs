//! The bytes of datagrams, which `docs/netcode.md` specifies.

pub(super) mod frame;
pub(super) mod handshake;
pub(super) mod header;
pub(super) mod inputs;
