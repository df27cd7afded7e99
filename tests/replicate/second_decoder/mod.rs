//! Checks that `docs/packet.md` and `docs/wire.md` are enough to write a decoder.
//!
//! `pages` is one that was written from them, and takes nothing from the library but the fields of
//! each type. `shadow` holds it against a Receiver, and `agreement` gives both real and forged frames.

mod agreement;
mod pages;
mod shadow;

pub(crate) use pages::bits::Writer;
pub(crate) use pages::check;
pub(crate) use shadow::Shadow;
