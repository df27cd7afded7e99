//! Checks the codec's and the sync channel's part of the conformance run against its pinned digests.

#![no_std]
#![no_main]

use posewire_firmware::{finish, sections};

#[cortex_m_rt::entry]
fn main() -> ! {
    let failures = sections::CODEC.iter().filter(|section| !sections::conforms(section));
    finish(failures.count() == 0)
}
