//! Every kind of field, at every bit offset and alignment, until the buffer is full.

use posewire::bits::{BitError, BitReader, BitWriter};

use crate::{Outcome, Run, ensure};

pub fn run(run: &mut Run) -> Outcome {
    for offset in 0..32 {
        let fields: [[u32; 2]; 48] =
            core::array::from_fn(|_| [run.inputs.word(), run.inputs.word()]);
        let mut buffer = [0xa5; 128];
        let mut writer = BitWriter::new(&mut buffer[offset..]);
        let written = fields.iter().take_while(|&&field| write(&mut writer, field).is_ok()).count();
        let packet = writer.finish();
        run.digest.bytes(packet);

        let mut reader = BitReader::new(packet);
        for &field in &fields[..written] {
            ensure(reads_back(&mut reader, field)?)?;
        }
    }
    Ok(())
}

/// The kind of a field, its width, and `value` cut to that width, unsigned and signed.
fn describe([choice, value]: [u32; 2]) -> (u32, u32, u32, i32) {
    let unused = choice >> 27;
    (choice % 8, 32 - unused, value >> unused, value as i32 >> unused)
}

fn write(writer: &mut BitWriter, field @ [high, low]: [u32; 2]) -> Result<(), BitError> {
    match describe(field) {
        (0, ..) => writer.write_bool(low % 2 == 1),
        (1, width, _, signed) => writer.write_signed(signed, width),
        (2, _, unsigned, _) => writer.write_varint(unsigned),
        (3, .., signed) => writer.write_ranged(signed / 2, signed.min(0)..=signed.max(9)),
        (4, ..) => writer.write_u64(u64::from(high) << 32 | u64::from(low)),
        (5, ..) => writer.write_f32(f32::from_bits(low)),
        (6, ..) => writer.write_bytes(&low.to_le_bytes()),
        (_, width, unsigned, _) => writer.write_bits(unsigned, width),
    }
}

fn reads_back(reader: &mut BitReader, field @ [high, low]: [u32; 2]) -> Result<bool, BitError> {
    Ok(match describe(field) {
        (0, ..) => reader.read_bool()? == (low % 2 == 1),
        (1, width, _, signed) => reader.read_signed(width)? == signed,
        (2, _, unsigned, _) => reader.read_varint()? == unsigned,
        (3, .., signed) => reader.read_ranged(signed.min(0)..=signed.max(9))? == signed / 2,
        (4, ..) => reader.read_u64()? == u64::from(high) << 32 | u64::from(low),
        (5, ..) => reader.read_f32()?.to_bits() == low,
        (6, ..) => {
            let mut bytes = [0; 4];
            reader.read_bytes(&mut bytes)?;
            bytes == low.to_le_bytes()
        }
        (_, width, unsigned, _) => reader.read_bits(width)? == unsigned,
    })
}
