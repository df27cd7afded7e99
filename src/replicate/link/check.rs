//! The 16 bits at the end of each packet, piece and acknowledgement.

use crc::{CRC_16_IBM_SDLC, Crc, Table};

use crate::id_table::GOLDEN;

pub(in crate::replicate) const CHECK_BYTES: usize = 2;

/// Sixteen bytes at a time take 8 KiB of tables, which a microcontroller cannot spare.
const TABLES: usize = if cfg!(target_os = "none") { 1 } else { 16 };
static CRC: Crc<u16, Table<TABLES>> = Crc::<u16, Table<TABLES>>::new(&CRC_16_IBM_SDLC);

/// Stirs what a check is to cover, beside the bytes, into one word.
pub(super) fn key_of(parts: &[u32]) -> u32 {
    parts.iter().fold(0, |key, part| (key.rotate_left(16) ^ part).wrapping_mul(GOLDEN))
}

/// One flipped bit changes an odd number of this CRC's bits, and any key an even number. So no flip
/// passes, not even one in a field from which the key is worked out.
fn check(body: &[u8], key: u32) -> u16 {
    let mask = (key >> 16) as u16;
    checksum(body) ^ mask ^ (mask.count_ones() % 2) as u16
}

/// As `Crc::checksum`, from its tables. Its own loop over blocks keeps bounds checks that can panic.
fn checksum(bytes: &[u8]) -> u16 {
    let look_up = |table: &[u16; 256], byte: u8| table.get(usize::from(byte)).copied().unwrap_or(0);
    let (blocks, rest) = if TABLES > 1 { bytes.as_chunks::<TABLES>() } else { (&[][..], bytes) };
    let (tables @ [first, ..], mut crc) = (CRC.table(), CRC_16_IBM_SDLC.init);
    for &(mut block) in blocks {
        block.iter_mut().zip(crc.to_le_bytes()).for_each(|(byte, carried)| *byte ^= carried);
        // The bytes that wait for the last block go last.
        let entries = tables.iter().zip(block.into_iter().rev());
        crc = entries.fold(0, |crc, (table, at)| crc ^ look_up(table, at));
    }
    for byte in rest {
        crc = look_up(first, crc as u8 ^ byte) ^ crc >> u8::BITS;
    }
    crc ^ CRC_16_IBM_SDLC.xorout
}

/// Puts the check of the first `length` bytes after them, and returns it.
pub(in crate::replicate) fn seal(buffer: &mut [u8], length: usize, key: u32) -> Option<u16> {
    let (body, rest) = buffer.split_at_mut_checked(length)?;
    let check = check(body, key);
    *rest.first_chunk_mut()? = check.to_le_bytes();
    Some(check)
}

/// Some bytes, and the check that followed them.
#[derive(Clone, Copy)]
pub(super) struct WithCheck<'a> {
    pub body: &'a [u8],
    pub check: u16,
}

impl<'a> WithCheck<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Option<Self> {
        let (body, check) = bytes.split_last_chunk()?;
        Some(Self { body, check: u16::from_le_bytes(*check) })
    }

    pub(super) fn is_intact(&self, key: u32) -> bool {
        check(self.body, key) == self.check
    }
}

#[cfg(test)]
mod tests {
    use super::{CRC, checksum};

    #[test]
    fn the_checksum_is_the_crates_at_every_length() {
        let bytes: [u8; 70] = core::array::from_fn(|at| (at * at * 37 + 11) as u8);
        assert!(
            (0..=70).all(|length| checksum(&bytes[..length]) == CRC.checksum(&bytes[..length]))
        );
    }
}
