//! A proof that nothing in posewire's public API can panic, `Debug` and `Display` aside.
//!
//! Each function is compiled for arguments that the optimiser knows nothing about, `self`
//! included. The panic handler calls a symbol that does not exist, so the program links only if the
//! optimiser has removed every path to it. It is never run.
//!
//! `check_coverage.py` compares the lists in these modules with the API.

#![no_std]
#![no_main]

#[macro_use]
mod opaque;

mod bits;
mod dump;
mod maths;
mod motion;
mod netcode;
mod quantize;
mod record;
mod replicate;
mod scene;
mod sync;

// With no standard library, the C runtime that calls `main` has to be asked for.
#[cfg(target_os = "linux")]
#[link(name = "c")]
unsafe extern "C" {}

#[cfg_attr(target_os = "none", unsafe(export_name = "_start"))]
#[cfg_attr(not(target_os = "none"), unsafe(no_mangle))]
extern "C" fn main() {
    if cfg!(feature = "unchecked-index") {
        reach![|levels: &[u32], index: usize| levels[index]];
        return;
    }
    bits::reach();
    dump::reach();
    maths::reach();
    motion::reach();
    netcode::reach();
    quantize::reach();
    record::reach();
    replicate::reach();
    scene::reach();
    sync::reach();
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
