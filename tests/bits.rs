//! The bit writer and reader, against fixed vectors and a one-bit-at-a-time oracle.

mod common;

use common::{data_rows, hex};
use posewire::bits::{BitError, BitErrorKind, BitReader, BitWriter, ranged_bits, varint_bits};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

#[derive(Clone, Debug, PartialEq)]
enum Field {
    Bits(u32, u32),
    Bool(bool),
    Signed(i32, u32),
    Ranged(i32, i32, i32),
    U64(u64),
    F32(u32),
    F64(u64),
    Varint(u32),
    Bytes(Vec<u8>),
    Align,
}

impl Field {
    fn random(rng: &mut SmallRng) -> Self {
        let width = rng.random_range(0..=32);
        let unsigned = rng.random::<u32>().unbounded_shr(32 - width);
        let signed = rng.random::<i32>() >> (32 - width.max(1));
        match rng.random_range(0..10) {
            0 => Self::Bits(unsigned, width),
            1 => Self::Bool(rng.random()),
            2 => Self::Signed(signed, width.max(1)),
            3 => {
                let end = signed.saturating_add_unsigned(unsigned);
                Self::Ranged(rng.random_range(signed..=end), signed, end)
            }
            4 => Self::U64(rng.random()),
            5 => Self::F32(rng.random()),
            6 => Self::F64(rng.random()),
            7 => Self::Varint(unsigned),
            8 => Self::Bytes((0..width / 2).map(|_| rng.random()).collect()),
            _ => Self::Align,
        }
    }

    fn write(&self, writer: &mut BitWriter) -> Result<(), BitError> {
        match *self {
            Self::Bits(value, width) => writer.write_bits(value, width)?,
            Self::Bool(value) => writer.write_bool(value)?,
            Self::Signed(value, width) => writer.write_signed(value, width)?,
            Self::Ranged(value, start, end) => writer.write_ranged(value, start..=end)?,
            Self::U64(value) => writer.write_u64(value)?,
            Self::F32(bits) => writer.write_f32(f32::from_bits(bits))?,
            Self::F64(bits) => writer.write_f64(f64::from_bits(bits))?,
            Self::Varint(value) => writer.write_varint(value)?,
            Self::Bytes(ref bytes) => writer.write_bytes(bytes)?,
            Self::Align => writer.align(),
        }
        Ok(())
    }

    /// Reads a field of the same shape.
    fn read(&self, reader: &mut BitReader) -> Result<Self, BitError> {
        Ok(match *self {
            Self::Bits(_, width) => Self::Bits(reader.read_bits(width)?, width),
            Self::Bool(_) => Self::Bool(reader.read_bool()?),
            Self::Signed(_, width) => Self::Signed(reader.read_signed(width)?, width),
            Self::Ranged(_, min, max) => Self::Ranged(reader.read_ranged(min..=max)?, min, max),
            Self::U64(_) => Self::U64(reader.read_u64()?),
            Self::F32(_) => Self::F32(reader.read_f32()?.to_bits()),
            Self::F64(_) => Self::F64(reader.read_f64()?.to_bits()),
            Self::Varint(_) => Self::Varint(reader.read_varint()?),
            Self::Bytes(ref bytes) => {
                let mut read = vec![0; bytes.len()];
                reader.read_bytes(&mut read)?;
                Self::Bytes(read)
            }
            Self::Align => {
                reader.align();
                Self::Align
            }
        })
    }

    fn write_naively(&self, bits: &mut Vec<bool>) {
        let padding = (8 - bits.len() as u32 % 8) % 8;
        let mut push =
            |value: u64, width: u32| bits.extend((0..width).map(|i| value >> i & 1 == 1));
        match *self {
            Self::Bits(value, width) => push(value.into(), width),
            Self::Bool(value) => push(value.into(), 1),
            Self::Signed(value, width) => push(value as u64, width),
            Self::Ranged(value, start, end) => {
                let [value, start, end] = [value, start, end].map(i64::from);
                push((value - start) as u64, (0..).find(|n| end - start < 1 << n).unwrap());
            }
            Self::U64(value) | Self::F64(value) => push(value, 64),
            Self::F32(value) => push(value.into(), 32),
            Self::Varint(mut value) => {
                while value > 127 {
                    push(u64::from(value % 128 + 128), 8);
                    value /= 128;
                }
                push(value.into(), 8);
            }
            Self::Bytes(ref bytes) => bytes.iter().for_each(|&byte| push(byte.into(), 8)),
            Self::Align => push(0, padding),
        }
    }
}

fn pack_naively(fields: &[Field]) -> Vec<u8> {
    let mut bits = Vec::new();
    fields.iter().for_each(|field| field.write_naively(&mut bits));
    bits.chunks(8).map(|byte| byte.iter().rfold(0, |sum, &bit| sum * 2 + u8::from(bit))).collect()
}

fn pack(fields: &[Field]) -> Vec<u8> {
    let mut buffer = [0xFF; 512];
    let mut writer = BitWriter::new(&mut buffer);
    fields.iter().for_each(|field| field.write(&mut writer).unwrap());
    writer.finish().to_vec()
}

fn assert_reads_back(fields: &[Field], bytes: &[u8]) {
    let mut reader = BitReader::new(bytes);
    for field in fields {
        assert_eq!(field.read(&mut reader).as_ref(), Ok(field));
    }
    assert!(reader.remaining() < 8);
}

fn assert_wire(fields: &[Field], wire: &str) {
    assert_eq!(pack(fields), hex(wire), "{fields:?}");
    assert_reads_back(fields, &hex(wire));
}

fn random_messages(count: u64) -> impl Iterator<Item = Vec<Field>> {
    (0..count).map(|seed| {
        let mut rng = SmallRng::seed_from_u64(seed);
        (0..rng.random_range(0..24)).map(|_| Field::random(&mut rng)).collect()
    })
}

fn failure<T>(result: Result<T, BitError>) -> Option<(BitErrorKind, usize)> {
    result.err().map(|error| (error.kind, error.position))
}

#[test]
fn fields_pack_least_significant_bit_first() {
    let fields = [(1, 1), (0x2A, 6), (0x1FF, 9), (0, 1), (u32::MAX, 32)];
    assert_wire(&fields.map(|(value, width)| Field::Bits(value, width)), "D5FFFEFFFFFF01");
    assert_wire(&[Field::Bits(5, 3), Field::Align, Field::Bytes(vec![1, 2, 3])], "05010203");
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn vixens_field_vectors() {
    for row in data_rows("vixen/fields.csv") {
        let (value, width) = (u32::from_str_radix(&row[0], 16).unwrap(), row[1].parse().unwrap());
        assert_eq!(pack(&[Field::Bits(value, width)]), hex(&row[2]), "{row:?}");
        assert_reads_back(&[Field::Bits(value & u32::MAX >> (32 - width), width)], &hex(&row[2]));
    }
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn vixens_varint_vectors() {
    for row in data_rows("vixen/varint.csv") {
        let value = row[0].parse().unwrap();
        assert_wire(&[Field::Varint(value)], &row[1]);
        assert_eq!(varint_bits(value) as usize, row[1].len() * 4);
    }
}

#[test]
fn random_fields_match_the_oracle() {
    for fields in random_messages(2000) {
        let expected = pack_naively(&fields);
        assert_eq!(pack(&fields), expected, "{fields:?}");
        assert_reads_back(&fields, &expected);
    }
}

#[test]
fn an_exact_slice_at_any_offset_is_never_overrun() {
    let fields = [Field::Bits(0xAB, 8), Field::F32(1.5_f32.to_bits()), Field::U64(u64::MAX - 7)];
    for offset in 0..16 {
        let mut buffer = [0x55; 48];
        let mut writer = BitWriter::new(&mut buffer[offset..offset + 13]);
        fields.iter().for_each(|field| field.write(&mut writer).unwrap());
        assert_eq!(writer.remaining(), 0);
        assert_reads_back(&fields, writer.finish());
        assert!(buffer[..offset].iter().chain(&buffer[offset + 13..]).all(|&byte| byte == 0x55));
    }
}

#[test]
fn a_short_buffer_fails_at_the_field_and_keeps_the_rest() {
    for fields in random_messages(100) {
        for len in 0..pack(&fields).len() {
            let mut buffer = vec![0xFF; len];
            let mut writer = BitWriter::new(&mut buffer);
            let fitted =
                (1..=fields.len()).take_while(|&n| pack(&fields[..n]).len() <= len).count();
            fields[..fitted].iter().for_each(|field| field.write(&mut writer).unwrap());
            let at = writer.position();
            let result = fields[fitted].write(&mut writer);
            assert_eq!(failure(result), Some((BitErrorKind::BufferFull, at)));
            assert_eq!(writer.finish(), pack_naively(&fields[..fitted]));
        }
    }
}

#[test]
fn every_truncation_fails_at_the_field_and_stays_there() {
    for fields in random_messages(200) {
        let bytes = pack(&fields);
        for len in 0..bytes.len() {
            let mut reader = BitReader::new(&bytes[..len]);
            let cut = fields.iter().find_map(|field| {
                let result = field.read(&mut reader).inspect(|read| assert_eq!(read, field));
                failure(result)
            });
            assert_eq!(cut, Some((BitErrorKind::Truncated, reader.position())));
        }
    }
}

#[test]
fn rewinding_leaves_no_trace() {
    for fields in random_messages(300) {
        let (kept, dropped) = fields.split_at(fields.len() / 2);
        for after in [&[][..], &[Field::Bits(0, 3), Field::Bool(true)]] {
            let mut buffer = [0; 512];
            let mut writer = BitWriter::new(&mut buffer);
            kept.iter().for_each(|field| field.write(&mut writer).unwrap());
            let mark = writer.position();
            dropped.iter().for_each(|field| field.write(&mut writer).unwrap());
            let ahead = writer.position();
            writer.rewind(mark);
            writer.rewind(ahead);
            after.iter().for_each(|field| field.write(&mut writer).unwrap());
            assert_eq!(writer.finish(), pack_naively(&[kept, after].concat()));
        }
    }
}

#[test]
fn a_reader_rewinds_skips_and_borrows() {
    let mut reader = BitReader::new(&[0x05, 1, 2, 3]);
    let start = reader.position();
    reader.skip(3).unwrap();
    assert_eq!(failure(reader.read_aligned(4)), Some((BitErrorKind::Truncated, 3)));
    assert_eq!(failure(reader.read_aligned(usize::MAX)), Some((BitErrorKind::Truncated, 3)));
    assert_eq!(reader.read_aligned(3), Ok(&[1, 2, 3][..]));
    reader.rewind(start);
    assert_eq!(reader.read_bits(3), Ok(5));
}

#[test]
fn values_that_do_not_fit_are_refused() {
    use BitErrorKind::{OutOfRange, TooWide};
    let refused = [
        (Field::Bits(0, 33), TooWide),
        (Field::Signed(0, u32::MAX), TooWide),
        (Field::Signed(128, 8), OutOfRange),
        (Field::Signed(-129, 8), OutOfRange),
        (Field::Signed(-1, 0), OutOfRange),
        (Field::Ranged(11, 0, 10), OutOfRange),
        (Field::Ranged(5, 10, 0), OutOfRange),
    ];
    for (field, kind) in refused {
        assert_eq!(failure(field.write(&mut BitWriter::new(&mut [0; 8]))), Some((kind, 0)));
    }

    let mut reader = BitReader::new(&[0xFF; 8]);
    assert_eq!(failure(reader.read_bits(33)), Some((TooWide, 0)));
    assert_eq!(failure(reader.read_ranged(0..=10)), Some((OutOfRange, 0)));
    assert_eq!(failure(reader.read_ranged(i32::MAX - 2..=i32::MAX)), Some((OutOfRange, 0)));
    let error = reader.read_varint().unwrap_err();
    assert_eq!(error.to_string(), "the value is out of range for the field at bit 0");
    assert_eq!(failure(BitReader::new(&hex("FFFFFFFF10")).read_varint()), Some((OutOfRange, 0)));
}

#[test]
fn the_widest_and_narrowest_ranges_work() {
    assert_eq!([ranged_bits(7..=7), ranged_bits(i32::MIN..=i32::MAX)], [0, 32]);
    assert_wire(&[Field::Ranged(7, 7, 7), Field::Ranged(i32::MAX, i32::MIN, i32::MAX)], "FFFFFFFF");
}
