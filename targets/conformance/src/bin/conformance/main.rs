//! Compares this platform's digests with the pinned ones, on every backend that it has and with
//! denormals flushed too. The arguments name backends that it must have.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod float_mode;

use std::env::{self, consts::ARCH};
use std::process::ExitCode;

use posewire::Backend;
use posewire_conformance::SECTIONS;

fn main() -> ExitCode {
    let mut passed = true;
    for name in env::args().skip(1).filter(|name| Backend::from_name(name).is_none()) {
        println!("{ARCH} {name}: there is no such backend");
        passed = false;
    }
    for backend in Backend::available() {
        passed &= conforms(backend, "");
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        {
            passed &= float_mode::flushing(|| conforms(backend, ", denormals flushed"));
        }
    }
    // The run would prove nothing if arithmetic that is off in its last bit could pass it. Three
    // sections have none.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    for section in
        SECTIONS.iter().filter(|section| !["bits", "fixed point", "dump"].contains(&section.name))
    {
        if float_mode::truncating(|| section.run(Backend::SCALAR)) == Some(section.pinned) {
            println!("{ARCH}: `{}` does not notice another rounding mode", section.name);
            passed = false;
        }
    }
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn conforms(backend: Backend, mode: &str) -> bool {
    let mut matching = 0;
    for section in SECTIONS {
        let (name, pinned) = (section.name, section.pinned);
        match section.run(backend) {
            Some(digest) if digest == pinned => matching += 1,
            Some(digest) => println!("`{name}` gives {digest:#018x} and not {pinned:#018x}"),
            None => println!("`{name}` failed before it had a digest"),
        }
    }
    println!("{ARCH} {backend}{mode}: {matching} of {} digests match", SECTIONS.len());
    matching == SECTIONS.len()
}
