//! How deep a target gets.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Counts how many inputs of some kind a parser accepts, and prints that ever more rarely.
#[derive(Debug)]
pub struct Share {
    what: &'static str,
    tried: AtomicU64,
    accepted: AtomicU64,
}

impl Share {
    pub const fn of(what: &'static str) -> Self {
        Self { what, tried: AtomicU64::new(0), accepted: AtomicU64::new(0) }
    }

    pub fn note(&self, is_accepted: bool) {
        let accepted = self.accepted.fetch_add(is_accepted.into(), Relaxed);
        let before = self.tried.fetch_add(1, Relaxed);
        if before >= 1 << 10 && before.is_power_of_two() {
            let percent = 100.0 * accepted as f64 / before as f64;
            eprintln!("accepted {percent:.1}% of {before} {}", self.what);
        }
    }
}
