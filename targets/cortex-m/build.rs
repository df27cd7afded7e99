//! Picks the board that goes with the target, and tells the linker about its memory.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (board, flash_kib, ram_kib) = match env::var("TARGET")?.as_str() {
        "thumbv7em-none-eabihf" => ("mps2", 4096, 64),
        "thumbv6m-none-eabi" => ("microbit", 256, 32),
        _ => return Err("build with --target thumbv7em-none-eabihf or thumbv6m-none-eabi".into()),
    };
    let out = env::var("OUT_DIR")?;
    let memory = format!(
        "MEMORY {{
            FLASH : ORIGIN = 0x00000000, LENGTH = {flash_kib}K
            RAM : ORIGIN = 0x20000000, LENGTH = {ram_kib}K
        }}"
    );
    fs::write(Path::new(&out).join("memory.x"), memory)?;
    // cortex-m-rt asks for this file, but the vector table in `serial.rs` needs no defaults.
    fs::write(Path::new(&out).join("device.x"), "")?;

    println!("cargo::rustc-check-cfg=cfg(board, values(\"mps2\", \"microbit\"))");
    println!("cargo::rustc-cfg=board=\"{board}\"");
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
