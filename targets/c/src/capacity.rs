//! How much an end of a link can hold.

use posewire::record::Codec;
use posewire::replicate::Capacity;

use crate::error::{Fault, Result};
use crate::layout::posewire_layout;
use crate::manifest::posewire_manifest;

/// Room for fewer records of one type than there are entities.
#[repr(C)]
pub struct posewire_limit {
    /// The type.
    pub layout: *const posewire_layout,
    /// How many entities may have one.
    pub records: usize,
}

/// The limits of a history, sender or receiver, none of which keeps a pointer from it.
///
/// A history's is that of the world. A sender's is the most that its client sees at once, plus what
/// leaves its sight within a round trip. The receiver's must be as large.
#[repr(C)]
pub struct posewire_capacity {
    /// The record types.
    pub manifest: *const posewire_manifest,
    /// The most entities.
    pub entities: usize,
    /// For types that not every entity has.
    pub limits: *const posewire_limit,
    /// How many of those there are.
    pub limit_count: usize,
    /// The past ticks that a history keeps, if fewer than the manifest's `baselines`: 1 to 255, or 0
    /// for as many.
    pub depth: u32,
    /// Zero.
    pub reserved: [u32; 7],
}

impl posewire_capacity {
    pub(crate) fn check(&self) -> Result<Capacity<'static>> {
        let capacity = self;
        check_reserved!(capacity);
        let manifest = object!(capacity.manifest);
        let mut checked = Capacity::new(&manifest.0, capacity.entities);
        for limit in slice!(capacity.limits, capacity.limit_count) {
            let layout = object!(limit.layout);
            manifest.index_of(layout)?;
            checked = checked.with_records(layout.layout(), limit.records);
        }
        match u8::try_from(capacity.depth) {
            Ok(0) => Ok(checked),
            Ok(depth) => Ok(checked.with_depth(depth)),
            Err(_) => Err(Fault::Other("is over 255").of(name!(capacity.depth))),
        }
    }
}
