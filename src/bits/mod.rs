//! Fields of up to 32 bits, packed into the caller's bytes least significant bit first.
//!
//! A slice may have any alignment and needs no spare bytes at its end. A call that fails changes
//! neither the position nor what has been written.
//!
//! ```
//! use posewire::bits::{BitReader, BitWriter};
//!
//! let mut buffer = [0; 8];
//! let mut writer = BitWriter::new(&mut buffer);
//! writer.write_bool(true)?;
//! writer.write_ranged(73, 0..=100)?;
//! writer.write_varint(300)?;
//! let packet = writer.finish();
//! assert_eq!(packet.len(), 3);
//!
//! let mut reader = BitReader::new(packet);
//! assert!(reader.read_bool()?);
//! assert_eq!(reader.read_ranged(0..=100)?, 73);
//! assert_eq!(reader.read_varint()?, 300);
//! # Ok::<(), posewire::bits::BitError>(())
//! ```

mod error;
mod golomb;
mod reader;
mod writer;

use core::ops::RangeInclusive;

pub use error::{BitError, BitErrorKind};
pub use reader::BitReader;
pub use writer::BitWriter;

/// A varint has a byte for each group of 7 bits. Its top bit says whether another follows.
const GROUP_BITS: u32 = 7;
const GROUP_MASK: u64 = low_bits(GROUP_BITS);
const MOST_GROUPS: u32 = u32::BITS.div_ceil(GROUP_BITS);
/// The top bits of every group that can have another after it.
const MORE_FLAGS: u64 = 0x8080_8080;

/// The bits that [`BitWriter::write_varint`] takes for `value`: 8 to 40.
#[inline]
pub const fn varint_bits(value: u32) -> u32 {
    (u32::BITS - (value | 1).leading_zeros()).div_ceil(GROUP_BITS) * 8
}

/// The bits that [`BitWriter::write_ranged`] takes for any value of `range`: 0 to 32.
#[inline]
pub const fn ranged_bits(range: RangeInclusive<i32>) -> u32 {
    u32::BITS - range.end().abs_diff(*range.start()).leading_zeros()
}

/// Whether fields move by unaligned 8-byte accesses. On a Cortex-M the byte loop that the end of
/// a slice needs anyway is about as short, so the second path would only cost flash.
const WIDE_ACCESS: bool = !cfg!(all(target_arch = "arm", target_os = "none"));

/// The bits of a slice of `len` bytes that a `usize` can address, in whole bytes.
#[inline]
const fn capacity(len: usize) -> usize {
    // No 64-bit address space is large enough for this to wrap.
    if usize::BITS >= 64 { len.wrapping_mul(8) } else { len.saturating_mul(8) & !7 }
}

/// The low `width` bits set, for a width under 64.
#[inline]
const fn low_bits(width: u32) -> u64 {
    !u64::MAX.wrapping_shl(width)
}

/// Reads the low `width` bits of `bits` as two's complement, for a width of at most 32.
#[inline]
const fn sign_extend(bits: u32, width: u32) -> i32 {
    let unused = u32::BITS.wrapping_sub(width);
    (bits.unbounded_shl(unused) as i32).unbounded_shr(unused)
}
