//! The conformance run as a WebAssembly module, which `wasm.mjs` drives.

use posewire::Backend;
use posewire_conformance::SECTIONS;

/// How many sections the run has.
#[unsafe(no_mangle)]
pub extern "C" fn sections() -> usize {
    SECTIONS.len()
}

/// How many of them give their pinned digest, with SIMD or on one lane. In a module that was built
/// without SIMD, none does with it.
#[unsafe(no_mangle)]
pub extern "C" fn matching(simd: bool) -> usize {
    let backend = if simd { Backend::from_name("wide") } else { Some(Backend::SCALAR) };
    SECTIONS.iter().filter(|it| backend.and_then(|on| it.run(on)) == Some(it.pinned)).count()
}
