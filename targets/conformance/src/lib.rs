//! One seeded run through every layer of posewire, boiled down to digests that every platform and
//! backend must reproduce. It needs no allocator, and fits in 32 KiB of RAM.
//!
//! ```
//! for section in posewire_conformance::SECTIONS {
//!     assert_eq!(section.run(posewire::Backend::detect()), Some(section.pinned));
//! }
//! ```

#![no_std]
#![forbid(unsafe_code)]

mod bits;
mod digest;
mod dump;
mod fixed;
mod inputs;
mod link;
mod motion;
mod quantize;
mod records;
mod scene;
mod sync;

use posewire::Backend;

use digest::Digest;
use inputs::Inputs;

/// The whole run. A digest changes only if the wire format, the arithmetic or this run does.
pub const SECTIONS: &[Section] = &[
    Section { name: "bits", body: bits::run, pinned: 0x464e_7a76_fa52_6c69 },
    Section { name: "quantize", body: quantize::run, pinned: 0xa1df_d515_4971_7566 },
    Section { name: "records", body: records::run, pinned: 0x05e3_ce7f_c221_7a16 },
    Section { name: "fixed point", body: fixed::run, pinned: 0xca97_bc0b_2a6a_1fb4 },
    Section { name: "link", body: link::run, pinned: 0xbd58_a415_8d98_df8d },
    Section { name: "scene", body: scene::run, pinned: 0x58b5_23e2_93ab_8197 },
    Section { name: "motion", body: motion::run, pinned: 0x0755_1fe3_fbdc_554e },
    Section { name: "sync", body: sync::run, pinned: 0xe797_fad1_4d1c_cd8c },
    Section { name: "dump", body: dump::run, pinned: 0x91f3_69bb_6643_d6ee },
];

/// The run's pass through one layer, so that a difference says where it lies.
#[derive(Clone, Copy)]
pub struct Section {
    /// What it covers.
    pub name: &'static str,
    /// The digest that it must give.
    pub pinned: u64,
    body: fn(&mut Run) -> Outcome,
}

impl Section {
    /// The digest on this platform; `None` if a call that must succeed failed, or a value did not
    /// come back as it was sent.
    pub fn run(&self, backend: Backend) -> Option<u64> {
        let mut run = Run { backend, inputs: Inputs::new(), digest: Digest::default() };
        (self.body)(&mut run).ok().map(|()| run.digest.finish())
    }
}

/// What a section works with.
struct Run {
    backend: Backend,
    inputs: Inputs,
    digest: Digest,
}

struct Failed;

impl<E: core::error::Error> From<E> for Failed {
    fn from(_: E) -> Self {
        Self
    }
}

type Outcome = Result<(), Failed>;

fn ensure(holds: bool) -> Outcome {
    if holds { Ok(()) } else { Err(Failed) }
}
