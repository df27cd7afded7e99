//! Chance that a seed decides in the same way on every target, which `SmallRng` does not.

use rand::RngCore;
use rand::rand_core::impls::fill_bytes_via_next;
use rand::seq::IndexedRandom;

/// SplitMix64.
pub(super) struct Random(u64);

impl Random {
    pub(super) const fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(super) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(self).unwrap()
    }

    /// True with the chance `rate`.
    pub(super) fn chance(&mut self, rate: f64) -> bool {
        rate > 0.0 && f64::from(self.next_u32()) < rate * (1u64 << 32) as f64
    }
}

impl RngCore for Random {
    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    fn next_u32(&mut self) -> u32 {
        (self.next_u64() >> 32) as u32
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        fill_bytes_via_next(self, bytes);
    }
}
