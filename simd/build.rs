//! Says in one place which backends a target has.

use std::env;

fn main() {
    let cfg = |name: &str| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    let has = |feature: &str| cfg("FEATURE").split(',').any(|enabled| enabled == feature);
    let arch = cfg("ARCH");

    // Elsewhere `wide` falls back on scalar code that is slower than the one-lane backend.
    let wide = match arch.as_str() {
        "x86" | "x86_64" => has("sse2"),
        "aarch64" => has("neon") && cfg("ENDIAN") == "little",
        "wasm32" => has("simd128"),
        _ => false,
    };
    for (backend, present) in [("wide_backend", wide), ("avx2_backend", wide && arch == "x86_64")] {
        println!("cargo::rustc-check-cfg=cfg({backend})");
        if present {
            println!("cargo::rustc-cfg={backend}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
