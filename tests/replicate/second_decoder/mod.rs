//! Checks that `docs/packet.md` and `docs/wire.md` are enough to write a decoder.
//!
//! `pages` is one that was written from them, and uses nothing of the library. `shadow` holds it
//! against a Receiver, and `agreement` gives both real, damaged and forged packets.

mod agreement;
mod pages;
mod shadow;

pub(crate) use shadow::Shadow as Decoder;
