//! Scalar quantizing in front of general-purpose serializers, each with its buffers reused.

use bitstream_io::{BitRead, BitReader, BitWrite, BitWriter, LittleEndian};
use posewire::{Transform, Vec3};

use crate::common::scalar::{self, Slot, dequantize_rotation, quantize_rotation};

/// A transform's levels. `postcard` advises fixed widths for numbers that are seldom small.
#[derive(bitcode::Encode, bitcode::Decode, serde::Serialize, serde::Deserialize)]
struct Quantized {
    #[serde(with = "postcard::fixint::le")]
    x: u16,
    #[serde(with = "postcard::fixint::le")]
    y: u16,
    #[serde(with = "postcard::fixint::le")]
    z: u16,
    #[serde(with = "postcard::fixint::le")]
    rotation: u32,
    teleports: u8,
}

impl Quantized {
    #[inline(always)]
    fn new(transform: &Transform) -> Self {
        let axis = |value| scalar::Default::quantize_axis(value) as u16;
        Self {
            x: axis(transform.position.x),
            y: axis(transform.position.y),
            z: axis(transform.position.z),
            rotation: quantize_rotation(transform.rotation, &Slot::FULL),
            teleports: transform.teleports as u8,
        }
    }

    #[inline(always)]
    fn transform(&self) -> Transform {
        let axis = |level: u16| scalar::Default::dequantize_axis(level.into());
        Transform {
            position: Vec3::new(axis(self.x), axis(self.y), axis(self.z)),
            teleports: self.teleports.into(),
            rotation: dequantize_rotation(self.rotation, &Slot::FULL),
        }
    }
}

#[derive(Default)]
pub(crate) struct Bitcode {
    quantized: Vec<Quantized>,
    buffer: bitcode::Buffer,
}

impl Bitcode {
    pub(crate) fn encode(&mut self, transforms: &[Transform]) -> &[u8] {
        self.quantized.clear();
        self.quantized.extend(transforms.iter().map(Quantized::new));
        self.buffer.encode(&self.quantized)
    }

    pub(crate) fn decode(&mut self, input: &[u8], transforms: &mut [Transform]) {
        // It has no way to decode into a `Vec` that exists.
        let quantized: Vec<Quantized> = self.buffer.decode(input).expect("its own bytes");
        transforms.iter_mut().zip(&quantized).for_each(|(to, from)| *to = from.transform());
    }
}

pub(crate) struct Postcard(Vec<u8>);

impl Postcard {
    pub(crate) fn new(count: usize) -> Self {
        Self(vec![0; count * scalar::Default::BYTES])
    }

    pub(crate) fn encode(&mut self, transforms: &[Transform]) -> &[u8] {
        for (transform, out) in
            transforms.iter().zip(self.0.chunks_exact_mut(scalar::Default::BYTES))
        {
            postcard::to_slice(&Quantized::new(transform), out).expect("room for the record");
        }
        &self.0
    }

    pub(crate) fn decode(input: &[u8], transforms: &mut [Transform]) {
        for (transform, input) in
            transforms.iter_mut().zip(input.chunks_exact(scalar::Default::BYTES))
        {
            *transform =
                postcard::from_bytes::<Quantized>(input).expect("its own bytes").transform();
        }
    }
}

#[derive(Default)]
pub(crate) struct Bitstream(Vec<u8>);

impl Bitstream {
    pub(crate) fn encode(&mut self, transforms: &[Transform]) -> &[u8] {
        self.0.clear();
        let mut writer = BitWriter::endian(&mut self.0, LittleEndian);
        let written = transforms.iter().map(Quantized::new).try_for_each(|record| {
            writer.write::<16, _>(record.x)?;
            writer.write::<16, _>(record.y)?;
            writer.write::<16, _>(record.z)?;
            writer.write::<32, _>(record.rotation)?;
            writer.write::<8, _>(record.teleports)
        });
        written.expect("a `Vec` has room");
        &self.0
    }

    pub(crate) fn decode(input: &[u8], transforms: &mut [Transform]) {
        let mut reader = BitReader::endian(input, LittleEndian);
        let read = transforms.iter_mut().try_for_each(|transform| {
            let record = Quantized {
                x: reader.read::<16, _>()?,
                y: reader.read::<16, _>()?,
                z: reader.read::<16, _>()?,
                rotation: reader.read::<32, _>()?,
                teleports: reader.read::<8, _>()?,
            };
            *transform = record.transform();
            std::io::Result::Ok(())
        });
        read.expect("its own bytes");
    }
}
