//! Reading back the fields of a bit writer.

use core::ffi::c_void;

use bytemuck::must_cast;
use posewire::Quat;
use posewire::bits::BitReader;
use posewire::record::{Dequantize, RotationLayout};

use crate::argument::zeroed;
use crate::error::{Name, Result};
use crate::object::{Object, fits, open_mut};
use crate::quantize::{posewire_range, posewire_rotation};
use crate::values::posewire_quat;

/// Reads what a `posewire_bit_writer` wrote. A read that fails changes nothing.
///
/// It is small enough for the stack, so it needs no block. It must not be copied or moved.
#[repr(C)]
pub struct posewire_bit_reader {
    /// Private.
    pub opaque: [u64; 8],
}

impl Object for BitReader<'static> {
    const TAG: [u8; 4] = *b"bitr";
}

const _: () = assert!(fits::<BitReader<'static>, posewire_bit_reader>());

/// As [`open_mut`].
#[inline]
pub(crate) unsafe fn open(
    reader: *mut posewire_bit_reader,
    name: Name,
) -> Result<&'static mut BitReader<'static>> {
    // SAFETY: the same promise.
    unsafe { open_mut(reader.cast(), name) }
}

exports!(
    /// Starts at the front of `bytes`, which it keeps. They need no padding after them.
    fn posewire_bit_reader_init(reader: *mut posewire_bit_reader, bytes: *const u8, length: usize) {
        let (reader, bytes) = (reader.cast::<c_void>(), slice!(bytes, length));
        block!(reader, size_of::<posewire_bit_reader>(), 0).finish(BitReader::new(bytes));
    }

    /// Reads `width` bits, 0 to 32 of them.
    fn posewire_read_bits(reader: *mut posewire_bit_reader, width: u32, value: *mut u32) {
        output!(value).write(checked!(open, reader).read_bits(width)?);
    }

    /// Reads one bit.
    fn posewire_read_bool(reader: *mut posewire_bit_reader, value: *mut bool) {
        output!(value).write(checked!(open, reader).read_bool()?);
    }

    /// Reads two's complement of `width` bits.
    fn posewire_read_signed(reader: *mut posewire_bit_reader, width: u32, value: *mut i32) {
        output!(value).write(checked!(open, reader).read_signed(width)?);
    }

    /// Reads an integer from `min` to `max`.
    fn posewire_read_ranged(reader: *mut posewire_bit_reader, min: i32, max: i32, value: *mut i32) {
        output!(value).write(checked!(open, reader).read_ranged(min..=max)?);
    }

    /// Reads a varint.
    fn posewire_read_varint(reader: *mut posewire_bit_reader, value: *mut u32) {
        output!(value).write(checked!(open, reader).read_varint()?);
    }

    /// Reads 64 bits.
    fn posewire_read_u64(reader: *mut posewire_bit_reader, value: *mut u64) {
        output!(value).write(checked!(open, reader).read_u64()?);
    }

    /// Reads a float, which may be a NaN.
    fn posewire_read_f32(reader: *mut posewire_bit_reader, value: *mut f32) {
        output!(value).write(checked!(open, reader).read_f32()?);
    }

    /// Reads a double, which may be a NaN.
    fn posewire_read_f64(reader: *mut posewire_bit_reader, value: *mut f64) {
        output!(value).write(checked!(open, reader).read_f64()?);
    }

    /// Reads `length` whole bytes from where the reader stands.
    fn posewire_read_bytes(reader: *mut posewire_bit_reader, bytes: *mut u8, length: usize) {
        let (reader, bytes) = (checked!(open, reader), outputs!(bytes, length));
        reader.clone().skip(length.saturating_mul(8))?;
        reader.read_bytes(zeroed(bytes, length))?;
    }

    /// Reads a level of `range`, and gives its value.
    fn posewire_read_quantized(
        reader: *mut posewire_bit_reader,
        range: *const posewire_range,
        value: *mut f32,
    ) {
        let range = input!(range).check()?;
        output!(value).write(range.dequantize(checked!(open, reader).read_bits(range.bits())?));
    }

    /// Reads a quantized rotation.
    fn posewire_read_rotation(
        reader: *mut posewire_bit_reader,
        rotation: *const posewire_rotation,
        value: *mut posewire_quat,
    ) {
        let (reader, value) = (checked!(open, reader), output!(value));
        let mut read = [Quat::IDENTITY];
        RotationLayout::new(input!(rotation).check()?).read(reader, &mut read)?;
        value.write(must_cast(read));
    }

    /// Passes over `bits` bits.
    fn posewire_bit_reader_skip(reader: *mut posewire_bit_reader, bits: usize) {
        checked!(open, reader).skip(bits)?;
    }

    /// Skips to the next whole byte.
    fn posewire_bit_reader_align(reader: *mut posewire_bit_reader) {
        checked!(open, reader).align();
    }

    /// Gives the bits read so far.
    fn posewire_bit_reader_position(reader: *const posewire_bit_reader, bits: *mut usize) {
        let reader = reader.cast::<BitReader<'static>>();
        output!(bits).write(object!(reader).position());
    }

    /// Goes back to the position `bits`. One that lies ahead does nothing.
    fn posewire_bit_reader_rewind(reader: *mut posewire_bit_reader, bits: usize) {
        checked!(open, reader).rewind(bits);
    }
);
