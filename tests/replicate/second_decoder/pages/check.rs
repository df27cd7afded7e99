//! "The check".

pub(crate) const LONG_KEY: u32 = 0;
pub(crate) const PIECE_KEY: u32 = 0x91EC_0000;
pub(crate) const ACK_KEY: u32 = 0xAC00_0000;

pub(crate) fn mix(words: &[u32]) -> u32 {
    words.iter().fold(0, |mix: u32, word| (mix.rotate_left(16) ^ word).wrapping_mul(0x9E37_79B9))
}

pub(crate) fn tag(hash: u64) -> u32 {
    u32::from((hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48) as u16)
}

pub(super) fn check(body: &[u8], key: u32) -> u16 {
    let mut crc = 0xFFFF;
    for &byte in body {
        crc ^= u16::from(byte);
        for _ in 0..8 {
            crc = if crc & 1 == 1 { crc >> 1 ^ 0x8408 } else { crc >> 1 };
        }
    }
    let high = (key >> 16) as u16;
    !crc ^ high ^ (high.count_ones() % 2) as u16
}

/// A frame of `body` and its check.
pub(crate) fn seal(body: &[u8], key: u32) -> Vec<u8> {
    [body, &check(body, key).to_le_bytes()].concat()
}
