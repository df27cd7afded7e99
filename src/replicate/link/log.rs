//! What a receiver remembers of recent packets, in two rings.

use crate::storage::parts;

/// A packet is used if its tick is at most this many before the newest.
pub(in crate::replicate) const LATE_TICKS: u32 = 8;

/// In a packet's entry, above the check that it adds to the digest.
pub(super) const SEEN: u32 = 1 << 16;
pub(super) const KEPT: u32 = 1 << 17;

/// The lengths of a [`Log`]'s rings, which are powers of two.
#[derive(Clone, Copy, Debug)]
pub(in crate::replicate) struct LogSize {
    packets: usize,
    ticks: usize,
}

impl LogSize {
    /// For that many packets in flight, and baselines of that age.
    pub(in crate::replicate) const fn new(window: usize, reach: usize) -> Self {
        Self {
            packets: window.next_power_of_two(),
            ticks: (reach + LATE_TICKS as usize + 2).next_power_of_two(),
        }
    }
}

parts! {
    /// Read with [`entry`], which wraps the index.
    pub(in crate::replicate) struct Log / LogMut(size: LogSize) {
        /// By number.
        pub packets: [u32; size.packets],
        /// By tick: a number before which no packet is of a later tick.
        pub ends: [u32; size.ticks],
    }
}

pub(super) fn entry(ring: &[u32], index: u32) -> u32 {
    ring.get(index as usize & ring.len().wrapping_sub(1)).copied().unwrap_or(0)
}

pub(super) fn set_entry(ring: &mut [u32], index: u32, value: u32) {
    if let Some(entry) = ring.get_mut(index as usize & ring.len().wrapping_sub(1)) {
        *entry = value;
    }
}
