//! The conformance run in two parts, since one program of it all would not fit the micro:bit's
//! flash. Each is a copy, so that the linker drops the other's code.

use defmt::{error, info};
use posewire::Backend;
use posewire_conformance::{SECTIONS, Section};

/// Bits, quantizing, records and fixed point.
pub const CODEC: [Section; 4] = *SECTIONS.first_chunk().unwrap();
/// All the others.
pub const ABOVE_THE_CODEC: [Section; SECTIONS.len() - CODEC.len()] =
    *SECTIONS.last_chunk().unwrap();

/// Runs a section, and logs whether it gives its pinned digest.
pub fn conforms(section: &Section) -> bool {
    let (name, digest) = (section.name, section.run(Backend::SCALAR));
    let is_pinned = digest == Some(section.pinned);
    if is_pinned {
        info!("conformance of {=str}: ok", name);
    } else {
        error!("conformance of {=str}: {:#x} and not {=u64:#x}", name, digest, section.pinned);
    }
    is_pinned
}
