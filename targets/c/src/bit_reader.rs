//! Reading back the fields of a bit writer.

use core::ffi::c_void;

use bytemuck::must_cast;
use posewire::bits::{BitReader, Mark};

use crate::argument::Name;
use crate::error::{Result, posewire_error};
use crate::object::{Object, fits, open_mut};
use crate::quantize::{posewire_range, posewire_rotation};
use crate::status::posewire_status;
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
unsafe fn open(
    reader: *mut posewire_bit_reader,
    name: Name,
) -> Result<&'static mut BitReader<'static>> {
    // SAFETY: the same promise.
    unsafe { open_mut(reader.cast(), name) }
}

/// Starts at the front of `bytes`, which it keeps. They need no padding after them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_bit_reader_init(
    reader: *mut posewire_bit_reader,
    bytes: *const u8,
    length: usize,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let (reader, bytes) = (reader.cast::<c_void>(), slice!(bytes, length));
        block!(reader, size_of::<posewire_bit_reader>(), 0).finish(BitReader::new(bytes));
        Ok(())
    })
}

/// Reads `width` bits, 0 to 32 of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_bits(
    reader: *mut posewire_bit_reader,
    width: u32,
    value: *mut u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(value).write(checked!(open, reader).read_bits(width)?);
        Ok(())
    })
}

/// Reads one bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_bool(
    reader: *mut posewire_bit_reader,
    value: *mut bool,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(value).write(checked!(open, reader).read_bool()?);
        Ok(())
    })
}

/// Reads two's complement of `width` bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_signed(
    reader: *mut posewire_bit_reader,
    width: u32,
    value: *mut i32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(value).write(checked!(open, reader).read_signed(width)?);
        Ok(())
    })
}

/// Reads an integer from `min` to `max`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_ranged(
    reader: *mut posewire_bit_reader,
    min: i32,
    max: i32,
    value: *mut i32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(value).write(checked!(open, reader).read_ranged(min..=max)?);
        Ok(())
    })
}

/// Reads a varint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_varint(
    reader: *mut posewire_bit_reader,
    value: *mut u32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(value).write(checked!(open, reader).read_varint()?);
        Ok(())
    })
}

/// Reads 64 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_u64(
    reader: *mut posewire_bit_reader,
    value: *mut u64,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(value).write(checked!(open, reader).read_u64()?);
        Ok(())
    })
}

/// Reads a float, which may be a NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_f32(
    reader: *mut posewire_bit_reader,
    value: *mut f32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(value).write(checked!(open, reader).read_f32()?);
        Ok(())
    })
}

/// Reads a double, which may be a NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_f64(
    reader: *mut posewire_bit_reader,
    value: *mut f64,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        output!(value).write(checked!(open, reader).read_f64()?);
        Ok(())
    })
}

/// Reads `length` whole bytes from where the reader stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_bytes(
    reader: *mut posewire_bit_reader,
    bytes: *mut u8,
    length: usize,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || Ok(checked!(open, reader).read_bytes(slice_mut!(bytes, length))?))
}

/// Reads a level of `range`, and gives its value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_quantized(
    reader: *mut posewire_bit_reader,
    range: *const posewire_range,
    value: *mut f32,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let range = input!(range).check()?;
        output!(value).write(range.dequantize(checked!(open, reader).read_bits(range.bits())?));
        Ok(())
    })
}

/// Reads a quantized rotation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_read_rotation(
    reader: *mut posewire_bit_reader,
    rotation: *const posewire_rotation,
    value: *mut posewire_quat,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let (reader, value) = (checked!(open, reader), output!(value));
        let rotation = input!(rotation).check()?;
        reader.clone().skip(rotation.bits() as usize)?;
        let (mut read, width) = (|width| reader.read_bits(width), rotation.component_bits());
        let levels = [read(2)?, read(width)?, read(width)?, read(width)?];
        value.write(must_cast(rotation.dequantize(levels)));
        Ok(())
    })
}

/// Passes over `bits` bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_bit_reader_skip(
    reader: *mut posewire_bit_reader,
    bits: usize,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || Ok(checked!(open, reader).skip(bits)?))
}

/// Skips to the next whole byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_bit_reader_align(
    reader: *mut posewire_bit_reader,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        checked!(open, reader).align();
        Ok(())
    })
}

/// Gives the bits read so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_bit_reader_position(
    reader: *const posewire_bit_reader,
    bits: *mut usize,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        let reader = reader.cast::<BitReader<'static>>();
        output!(bits).write(object!(reader).position());
        Ok(())
    })
}

/// Goes back to the position `bits`. One that lies ahead does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posewire_bit_reader_rewind(
    reader: *mut posewire_bit_reader,
    bits: usize,
    error: *mut posewire_error,
) -> posewire_status {
    call!(error, || {
        checked!(open, reader).rewind(Mark::at(bits));
        Ok(())
    })
}
