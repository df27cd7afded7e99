//! Which library is linked.

use core::ffi::c_char;

use posewire::Backend;

/// The version of this interface. It rises when something is added; nothing is changed or removed.
pub const POSEWIRE_ABI_VERSION: u32 = 2;

/// The library's `POSEWIRE_ABI_VERSION`, which must be at least that of the header.
#[unsafe(no_mangle)]
pub extern "C" fn posewire_abi_version() -> u32 {
    POSEWIRE_ABI_VERSION
}

/// The library's release, such as "0.1.0", for a log.
#[unsafe(no_mangle)]
pub extern "C" fn posewire_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// What batches run on here: "avx512", "avx2", "wide" (SSE2, NEON or wasm SIMD) or "scalar". Later
/// versions may add names.
#[unsafe(no_mangle)]
pub extern "C" fn posewire_backend_name() -> *const c_char {
    let name = Backend::detect().name().as_bytes();
    let known =
        [c"avx512", c"avx2", c"wide", c"scalar"].into_iter().find(|known| known.to_bytes() == name);
    known.unwrap_or(c"other").as_ptr()
}
