//! A bad serial line.

use oorandom::Rand32;

/// Spoils a fifth of the frames that pass it, in a seeded order.
pub struct BadLine {
    random: Rand32,
    pub dropped: u32,
    pub spoiled: u32,
}

impl BadLine {
    pub fn new(seed: u64) -> Self {
        Self { random: Rand32::new(seed), dropped: 0, spoiled: 0 }
    }

    /// What arrives of a frame, which must not be empty.
    pub fn carry(&mut self, mut frame: Vec<u8>) -> Vec<u8> {
        let place = self.random.rand_range(0..frame.len() as u32) as usize;
        match self.random.rand_range(0..30) {
            0..3 => {
                self.dropped += 1;
                return Vec::new();
            }
            3 => frame[place] ^= 1 << self.random.rand_range(0..8),
            4 => _ = frame.remove(place),
            // Without its closing zero, it takes the next frame with it.
            5 => frame.truncate(place),
            _ => return frame,
        }
        self.spoiled += 1;
        frame
    }
}
