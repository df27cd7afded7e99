//! The codec as a careful programmer writes it without SIMD: a record at a time, through a 64-bit
//! accumulator, with the layout as constants. It gives the library's bytes and floats exactly.

use std::f32::consts::FRAC_1_SQRT_2;

use posewire::record::Pose;
use posewire::{Quat, Transform, Vec3};

/// `round_ties_even` is a call into the C library on plain x86-64. This is one addition.
#[inline(always)]
pub(crate) fn round(value: f32) -> i32 {
    const ROUNDER: f32 = 12_582_912.0;
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

/// Positions of `BITS` bits over ±`REACH` metres, and rotations of 10 bits a component.
pub(crate) struct Scalar<const REACH: u32, const BITS: u32>;

/// The default layout.
pub(crate) type Default = Scalar<1000, 16>;

impl<const REACH: u32, const BITS: u32> Scalar<REACH, BITS> {
    pub(crate) const BYTES: usize = (3 * BITS as usize + 40).div_ceil(8);
    const HALF: i32 = (1 << (BITS - 1)) - 1;

    #[inline(always)]
    pub(crate) fn quantize_axis(value: f32) -> u32 {
        let half = Self::HALF as f32;
        (round((value * (half / REACH as f32)).clamp(-half, half)).wrapping_add(Self::HALF)) as u32
    }

    #[inline(always)]
    pub(crate) fn dequantize_axis(level: u32) -> f32 {
        (level as i32 - Self::HALF).min(Self::HALF) as f32 * (REACH as f32 / Self::HALF as f32)
    }

    pub(crate) fn encode(transforms: &[Transform], out: &mut [u8]) {
        for (transform, out) in transforms.iter().zip(out.chunks_exact_mut(Self::BYTES)) {
            let Vec3 { x, y, z } = transform.position;
            let mut writer = Writer { out, pending: 0, fill: 0 };
            writer.write(Self::quantize_axis(x), BITS);
            writer.write(Self::quantize_axis(y), BITS);
            writer.write(Self::quantize_axis(z), BITS);
            writer.write(quantize_rotation(transform.rotation, &Slot::FULL), 32);
            writer.write(transform.teleports & 0xFF, 8);
            writer.finish();
        }
    }

    pub(crate) fn decode(input: &[u8], transforms: &mut [Transform]) {
        for (transform, input) in transforms.iter_mut().zip(input.chunks_exact(Self::BYTES)) {
            let mut reader = Reader { input, pending: 0, fill: 0 };
            let x = Self::dequantize_axis(reader.read(BITS));
            let y = Self::dequantize_axis(reader.read(BITS));
            let z = Self::dequantize_axis(reader.read(BITS));
            let rotation = dequantize_rotation(reader.read(32), &Slot::FULL);
            *transform =
                Transform { position: Vec3 { x, y, z }, rotation, teleports: reader.read(8) };
        }
    }
}

/// The precomputed constants of one rotation width.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    bits: u32,
    pub(crate) half: i32,
    pub(crate) scale: f32,
    step: f32,
}

impl Slot {
    pub(crate) const FULL: Self = Self::new(10);

    pub(crate) const fn new(bits: u32) -> Self {
        let half = (1 << (bits - 1)) - 1;
        Self { bits, half, scale: half as f32 / FRAC_1_SQRT_2, step: FRAC_1_SQRT_2 / half as f32 }
    }
}

#[inline(always)]
fn normalize([x, y, z, w]: [f32; 4]) -> [f32; 4] {
    let squared = x * x + y * y + z * z + w * w;
    if !(1e-12..=f32::MAX).contains(&squared) {
        return [0.0, 0.0, 0.0, 1.0];
    }
    let inverse = 1.0 / squared.sqrt();
    [x * inverse, y * inverse, z * inverse, w * inverse]
}

/// The dropped index and three components, packed.
#[inline(always)]
pub(crate) fn quantize_rotation(rotation: Quat, slot: &Slot) -> u32 {
    const KEPT: [[usize; 3]; 4] = [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]];

    let q = normalize(bytemuck::cast(rotation));
    let (mut dropped, mut largest) = (0, q[0].abs());
    for (index, component) in q.iter().enumerate().skip(1) {
        if component.abs() > largest {
            (dropped, largest) = (index, component.abs());
        }
    }
    let scale = slot.scale.copysign(q[dropped]);
    let [a, b, c] = KEPT[dropped].map(|kept| (round(q[kept % 4] * scale) + slot.half) as u32);
    dropped as u32 | (a | (b | c << slot.bits) << slot.bits) << 2
}

#[inline(always)]
pub(crate) fn dequantize_rotation(packed: u32, slot: &Slot) -> Quat {
    let component = |index| {
        let level = packed >> (2 + index * slot.bits) & ((1 << slot.bits) - 1);
        (level as i32 - slot.half).min(slot.half) as f32 * slot.step
    };
    let [a, b, c] = [component(0), component(1), component(2)];
    let largest = (1.0 - (a * a + b * b + c * c)).max(0.0).sqrt();
    bytemuck::cast(normalize(match packed & 3 {
        0 => [largest, a, b, c],
        1 => [a, largest, b, c],
        2 => [a, b, largest, c],
        _ => [a, b, c, largest],
    }))
}

/// Full poses, a slot at a time.
pub(crate) fn encode_poses(poses: &[Pose], slots: &[Slot], bytes: usize, out: &mut [u8]) {
    for (pose, out) in poses.iter().zip(out.chunks_exact_mut(bytes)) {
        let mut writer = Writer { out, pending: 0, fill: 0 };
        writer.write(pose.count, 8);
        for (rotation, slot) in pose.rotations.iter().zip(slots) {
            writer.write(quantize_rotation(*rotation, slot), 2 + 3 * slot.bits);
        }
        writer.finish();
    }
}

pub(crate) fn decode_poses(input: &[u8], slots: &[Slot], bytes: usize, poses: &mut [Pose]) {
    for (pose, input) in poses.iter_mut().zip(input.chunks_exact(bytes)) {
        let mut reader = Reader { input, pending: 0, fill: 0 };
        pose.count = reader.read(8);
        for (rotation, slot) in pose.rotations.iter_mut().zip(slots) {
            *rotation = dequantize_rotation(reader.read(2 + 3 * slot.bits), slot);
        }
    }
}

struct Writer<'a> {
    out: &'a mut [u8],
    pending: u64,
    fill: u32,
}

impl Writer<'_> {
    #[inline(always)]
    fn write(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.fill;
        self.fill += width;
        if self.fill >= 32 {
            let word = self.out.split_off_mut(..4).expect("room for the record");
            word.copy_from_slice(&(self.pending as u32).to_le_bytes());
            (self.pending, self.fill) = (self.pending >> 32, self.fill - 32);
        }
    }

    #[inline(always)]
    fn finish(self) {
        self.out.iter_mut().zip(self.pending.to_le_bytes()).for_each(|(out, byte)| *out = byte);
    }
}

struct Reader<'a> {
    input: &'a [u8],
    pending: u64,
    fill: u32,
}

impl Reader<'_> {
    #[inline(always)]
    fn read(&mut self, width: u32) -> u32 {
        if self.fill < width {
            let word = match self.input.split_first_chunk() {
                Some((word, rest)) => {
                    self.input = rest;
                    u32::from_le_bytes(*word)
                }
                None => self.input.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)),
            };
            self.pending |= u64::from(word) << self.fill;
            self.fill += 32;
        }
        let value = self.pending & ((1 << width) - 1);
        (self.pending, self.fill) = (self.pending >> width, self.fill - width);
        value as u32
    }
}
