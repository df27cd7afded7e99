//! posewire for C and C++. `include/posewire.h` is generated from this source: a section
//! from each public module, in the order of its items.
//!
//! Every exported function trusts its pointers as far as the rules at the top of the header say,
//! and checks all that can be checked. Its arguments pass through the macros in [`argument`], and
//! from there on the code is safe Rust.

#![no_std]
#![deny(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]
#![allow(non_camel_case_types, reason = "a type has the same name here as in the header")]
#![allow(clippy::missing_safety_doc, reason = "one contract, at the top of the header, covers all")]

#[macro_use]
mod argument;
mod held;
mod object;
mod record;

pub mod animator;
pub mod batch;
pub mod bit_reader;
pub mod bit_writer;
pub mod capacity;
pub mod character;
pub mod client;
pub mod codec;
pub mod column;
pub mod connection;
pub mod counters;
pub mod dump;
pub mod error;
pub mod game;
pub mod guests;
pub mod hierarchy;
pub mod history;
pub mod layout;
pub mod manifest;
pub mod motion;
pub mod ownership;
pub mod placer;
pub mod play;
pub mod playout;
pub mod presenter;
pub mod publisher;
pub mod quantize;
pub mod receiver;
pub mod rewinder;
pub mod rigs;
pub mod scene;
pub mod sender;
pub mod server;
pub mod smoother;
pub mod states;
pub mod status;
pub mod sync;
pub mod values;
pub mod version;

/// No input leads here. The language requires it all the same.
#[cfg(not(test))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
