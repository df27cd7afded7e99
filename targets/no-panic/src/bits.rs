use posewire::bits::*;

pub fn reach() {
    reach![varint_bits, ranged_bits];
    reach![
        BitWriter::new,
        BitWriter::position,
        BitWriter::remaining,
        BitWriter::write_bits,
        BitWriter::write_bool,
        BitWriter::write_signed,
        BitWriter::write_ranged,
        BitWriter::write_u64,
        BitWriter::write_f32,
        BitWriter::write_f64,
        BitWriter::write_varint,
        BitWriter::write_bytes,
        BitWriter::align,
        BitWriter::rewind,
        BitWriter::finish,
    ];
    reach![
        BitReader::new,
        BitReader::position,
        BitReader::remaining,
        BitReader::read_bits,
        BitReader::read_bool,
        BitReader::read_signed,
        BitReader::read_ranged,
        BitReader::read_u64,
        BitReader::read_f32,
        BitReader::read_f64,
        BitReader::read_varint,
        BitReader::read_bytes,
        BitReader::read_aligned,
        BitReader::skip,
        BitReader::align,
        BitReader::rewind,
    ];
}
