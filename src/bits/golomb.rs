//! Exponential Golomb codes, which are short for small numbers and never very long.
//!
//! Of order `k`, the code of `v` takes `v + 2^k`, whose top bit is bit `d`: it is `d - k` zeros,
//! a one, and the `d` bits under the top one.

use super::{BitError, BitErrorKind, BitReader, BitWriter, low_bits};

impl BitWriter<'_> {
    /// `order` is under 32.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn write_golomb(&mut self, value: u32, order: u32) -> Result<(), BitError> {
        let order = order % u32::BITS;
        let biased = u64::from(value) + (1 << order);
        let digits = (biased | 1).ilog2();
        let zeros = digits - order;
        if zeros + digits < u32::BITS {
            return self
                .write_wide(((biased & low_bits(digits)) * 2 + 1) << zeros, zeros + 1 + digits);
        }
        self.ensure_room((zeros + 1 + digits) as usize)?;
        self.write_wide(1 << zeros, zeros + 1)?;
        self.write_wide(biased & low_bits(digits), digits)
    }
}

impl BitReader<'_> {
    /// `order` is under 32.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn read_golomb(&mut self, order: u32) -> Result<u32, BitError> {
        let order = order % u32::BITS;
        self.attempt(|reader| {
            let zeros = reader.peek().trailing_zeros();
            reader.skip(zeros.min(u32::BITS) as usize + 1)?;
            let digits = zeros + order;
            let out_of_range = reader.error(BitErrorKind::OutOfRange);
            if digits > u32::BITS {
                return Err(out_of_range);
            }
            let biased = 1 << digits | u64::from(reader.read_bits(digits)?);
            u32::try_from(biased - (1 << order)).map_err(|_| out_of_range)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_of_value_comes_back_at_every_order() {
        let values = (0..32).flat_map(|bit| [(1 << bit) - 1, 1 << bit]).chain([u32::MAX]);
        for (value, order) in values.flat_map(|value| (0..32).map(move |order| (value, order))) {
            let mut buffer = [0; 9];
            let mut writer = BitWriter::new(&mut buffer);
            writer.write_golomb(value, order).unwrap();
            let bits = writer.position();
            let mut reader = BitReader::new(writer.finish());
            assert_eq!((reader.read_golomb(order), reader.position()), (Ok(value), bits));
        }
    }

    #[test]
    fn a_code_beyond_32_bits_is_refused() {
        let too_large = [0, 0, 0, 0, 0x03, 0, 0, 0, 0];
        for bytes in [too_large, [0; 9]] {
            let error = BitReader::new(&bytes).read_golomb(0).unwrap_err();
            assert_eq!((error.kind, error.position), (BitErrorKind::OutOfRange, 0));
        }
    }
}
