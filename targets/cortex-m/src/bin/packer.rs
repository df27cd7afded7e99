//! The bit packer with transform and pose records, both ways, and nothing else. It is built to be
//! measured: its flash, less that of `empty`, is what those cost.

#![no_std]
#![no_main]

use core::hint::black_box;

use posewire::bits::{BitError, BitReader, BitWriter};
use posewire::record::{CodecError, Dequantize, Pose, PoseLayout, Quantize, TransformLayout};
use posewire::{Quat, Transform, Vec3};

const ZERO: Quat = Quat::new(0.0, 0.0, 0.0, 0.0);

#[cortex_m_rt::entry]
fn main() -> ! {
    // All zeros, so that the data takes no flash.
    static mut WIRE: [u8; 128] = [0; _];
    static mut TRANSFORMS: [Transform; 4] = [Transform::new(Vec3::ZERO, ZERO); _];
    static mut POSES: [Pose; 1] = [Pose { count: 0, rotations: [ZERO; _] }];

    let (wire, transforms, poses) = black_box((&mut WIRE[..], &mut TRANSFORMS[..], &mut POSES[..]));
    posewire_firmware::finish(fields(wire) == Ok(true) && records(wire, transforms, poses).is_ok())
}

fn fields(wire: &mut [u8]) -> Result<bool, BitError> {
    let (value, width) = black_box((5, 7));
    let mut writer = BitWriter::new(wire);
    writer.write_bool(black_box(true))?;
    writer.write_bits(value, width)?;
    writer.write_signed(value as i32, width)?;
    writer.write_ranged(value as i32, black_box(0..=100))?;
    writer.write_varint(value)?;
    writer.write_f32(black_box(1.5))?;

    let mut reader = BitReader::new(black_box(writer.finish()));
    Ok(reader.read_bool()?
        && reader.read_bits(width)? == value
        && reader.read_signed(width)? == value as i32
        && reader.read_ranged(black_box(0..=100))? == value as i32
        && reader.read_varint()? == value
        && reader.read_f32()? == 1.5)
}

fn records(
    wire: &mut [u8],
    transforms: &mut [Transform],
    poses: &mut [Pose],
) -> Result<(), CodecError> {
    black_box(TransformLayout::DEFAULT.encode(transforms, wire)?);
    TransformLayout::DEFAULT.decode(wire, transforms)?;
    black_box(PoseLayout::DEFAULT.encode(poses, wire)?);
    PoseLayout::DEFAULT.decode(wire, poses)?;
    Ok(())
}
