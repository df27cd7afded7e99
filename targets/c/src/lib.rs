//! posewire for C and C++. `include/posewire.h` is generated from this source.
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
mod batch;
mod object;
mod rows;

// The header lists functions in the order of these modules.
pub mod status;

pub mod error;

pub mod column;
pub mod quantize;
pub mod values;

pub mod bit_writer;

pub mod bit_reader;
pub mod layout;

pub mod codec;
pub mod manifest;

pub mod capacity;
pub mod history;
pub mod sender;

pub mod receiver;
pub mod scene;

pub mod publisher;

pub mod placer;

pub mod hierarchy;
pub mod rigs;

pub mod animator;
pub mod motion;
pub mod smoother;

pub mod rewinder;

pub mod counters;
pub mod dump;

/// The version of this interface. It rises when something is added; nothing is changed or removed.
pub const POSEWIRE_ABI_VERSION: u32 = 1;

/// The library's `POSEWIRE_ABI_VERSION`, which must be at least that of the header.
#[unsafe(no_mangle)]
pub extern "C" fn posewire_abi_version() -> u32 {
    POSEWIRE_ABI_VERSION
}

/// No input leads here. The language requires it all the same.
#[cfg(not(test))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
