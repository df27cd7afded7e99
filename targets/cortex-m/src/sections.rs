//! The conformance run in two parts, since one program of it all would not fit the micro:bit's
//! flash. Each is a copy, so that the linker drops the other's code.

use defmt::{error, info};
use posewire::Backend;
use posewire_conformance::{SECTIONS, Section};

const PARTS: ([Section; 5], [Section; 4]) = {
    let [bits, quantize, records, fixed_point, link, scene, motion, sync, dump] =
        *SECTIONS.as_array().unwrap();
    ([bits, quantize, records, fixed_point, sync], [link, scene, motion, dump])
};
/// The codec, and the sync channel, which needs no more than that.
pub const CODEC: [Section; 5] = PARTS.0;
/// All the others.
pub const ABOVE_THE_CODEC: [Section; 4] = PARTS.1;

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
