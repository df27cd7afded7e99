//! Packing fields into bytes.

use core::ffi::c_void;

use bytemuck::must_cast;
use posewire::Quat;
use posewire::bits::BitWriter;
use posewire::record::{Quantize, RotationLayout};

use crate::argument::zeroed;
use crate::error::{Name, Result};
use crate::object::{Object, fits, open_mut};
use crate::quantize::{posewire_range, posewire_rotation};
use crate::values::posewire_quat;

/// Packs fields into a buffer, least significant bit first. A write that fails changes nothing.
///
/// It is small enough for the stack, so it needs no block. It must not be copied or moved.
#[repr(C)]
pub struct posewire_bit_writer {
    /// Private.
    pub opaque: [u64; 8],
}

impl Object for BitWriter<'static> {
    const TAG: [u8; 4] = *b"bitw";
}

const _: () = assert!(fits::<BitWriter<'static>, posewire_bit_writer>());

/// As [`open_mut`].
#[inline]
pub(crate) unsafe fn open(
    writer: *mut posewire_bit_writer,
    name: Name,
) -> Result<&'static mut BitWriter<'static>> {
    // SAFETY: the same promise.
    unsafe { open_mut(writer.cast(), name) }
}

exports!(
    /// Starts at the front of `buffer`, which it zeroes and keeps.
    fn posewire_bit_writer_init(writer: *mut posewire_bit_writer, buffer: *mut u8, size: usize) {
        let (writer, buffer) = (writer.cast::<c_void>(), zeroed(outputs!(buffer, size), size));
        block!(writer, size_of::<posewire_bit_writer>(), 0).finish(BitWriter::new(buffer));
    }

    /// Writes the low `width` bits of `value`, 0 to 32 of them.
    fn posewire_write_bits(writer: *mut posewire_bit_writer, value: u32, width: u32) {
        checked!(open, writer).write_bits(value, width)?;
    }

    /// Writes one bit.
    fn posewire_write_bool(writer: *mut posewire_bit_writer, value: bool) {
        checked!(open, writer).write_bool(value)?;
    }

    /// Writes two's complement in `width` bits, which must hold the value.
    fn posewire_write_signed(writer: *mut posewire_bit_writer, value: i32, width: u32) {
        checked!(open, writer).write_signed(value, width)?;
    }

    /// Writes an integer from `min` to `max` in as few bits as they allow.
    fn posewire_write_ranged(writer: *mut posewire_bit_writer, value: i32, min: i32, max: i32) {
        checked!(open, writer).write_ranged(value, min..=max)?;
    }

    /// Writes 8 bits for each 7 that the value needs.
    fn posewire_write_varint(writer: *mut posewire_bit_writer, value: u32) {
        checked!(open, writer).write_varint(value)?;
    }

    /// Writes 64 bits.
    fn posewire_write_u64(writer: *mut posewire_bit_writer, value: u64) {
        checked!(open, writer).write_u64(value)?;
    }

    /// Writes a float bit for bit.
    fn posewire_write_f32(writer: *mut posewire_bit_writer, value: f32) {
        checked!(open, writer).write_f32(value)?;
    }

    /// Writes a double bit for bit.
    fn posewire_write_f64(writer: *mut posewire_bit_writer, value: f64) {
        checked!(open, writer).write_f64(value)?;
    }

    /// Writes whole bytes where the writer stands.
    fn posewire_write_bytes(writer: *mut posewire_bit_writer, bytes: *const u8, length: usize) {
        checked!(open, writer).write_bytes(slice!(bytes, length))?;
    }

    /// Writes the level of `range` that is nearest to `value`.
    fn posewire_write_quantized(
        writer: *mut posewire_bit_writer,
        value: f32,
        range: *const posewire_range,
    ) {
        let range = input!(range).check()?;
        checked!(open, writer).write_bits(range.quantize(value), range.bits())?;
    }

    /// Writes a quantized rotation.
    fn posewire_write_rotation(
        writer: *mut posewire_bit_writer,
        value: *const posewire_quat,
        rotation: *const posewire_rotation,
    ) {
        let layout = RotationLayout::new(input!(rotation).check()?);
        let value: Quat = must_cast(*input!(value));
        layout.write(&[value], checked!(open, writer))?;
    }

    /// Pads with zeros to the next whole byte.
    fn posewire_bit_writer_align(writer: *mut posewire_bit_writer) {
        checked!(open, writer).align();
    }

    /// Gives the bits written so far.
    fn posewire_bit_writer_position(writer: *const posewire_bit_writer, bits: *mut usize) {
        let writer = writer.cast::<BitWriter<'static>>();
        output!(bits).write(object!(writer).position());
    }

    /// Drops all that was written after the position `bits`. One that lies ahead does nothing.
    fn posewire_bit_writer_rewind(writer: *mut posewire_bit_writer, bits: usize) {
        checked!(open, writer).rewind(bits);
    }

    /// Ends the writer, and gives the bytes that it wrote. The last is padded with zeros.
    fn posewire_bit_writer_finish(writer: *mut posewire_bit_writer, length: *mut usize) {
        let writer = writer.cast::<BitWriter<'static>>();
        output!(length).write(checked!(crate::object::take, writer).finish().len());
    }
);
