//! Packets on a stream of bytes: the packet and its CRC-32, in COBS, and then a zero.
//!
//! No other byte is zero, so after any damage the next zero is the start of a frame again.

use core::mem;

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

/// A table would cost a kilobyte of flash.
const CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// The longest frame of a packet of `len` bytes.
pub const fn max_len(len: usize) -> usize {
    cobs::max_encoding_length(len + size_of::<u32>()) + 1
}

/// Frames `packet` in `buffer`; `None` if it does not fit, which it does in [`max_len`] bytes.
pub fn encode<'a>(packet: &[u8], buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let mut encoder = cobs::CobsEncoder::new(buffer);
    encoder.push(packet).ok()?;
    encoder.push(&CRC.checksum(packet).to_le_bytes()).ok()?;
    let len = encoder.finalize();
    *buffer.get_mut(len)? = 0;
    buffer.get(..=len)
}

/// A frame was too long, was not COBS or failed its checksum.
#[derive(Debug, PartialEq, Eq)]
pub struct Damaged;

/// Collects frames of up to `MAX_LEN` bytes.
pub struct Deframer<const MAX_LEN: usize> {
    bytes: [u8; MAX_LEN],
    /// Goes on counting past the end of `bytes`.
    len: usize,
}

impl<const MAX_LEN: usize> Default for Deframer<MAX_LEN> {
    fn default() -> Self {
        Self { bytes: [0; MAX_LEN], len: 0 }
    }
}

impl<const MAX_LEN: usize> Deframer<MAX_LEN> {
    /// Takes the next byte of the stream, and gives a packet if that ended its frame.
    pub fn push(&mut self, byte: u8) -> Option<Result<&[u8], Damaged>> {
        if byte == 0 {
            let len = mem::take(&mut self.len);
            return (len > 0).then(|| self.bytes.get_mut(..len).and_then(decode).ok_or(Damaged));
        }
        if let Some(place) = self.bytes.get_mut(self.len) {
            *place = byte;
        }
        self.len = self.len.saturating_add(1);
        None
    }
}

fn decode(frame: &mut [u8]) -> Option<&[u8]> {
    let len = cobs::decode_in_place(frame).ok()?;
    let (packet, checksum) = frame.get(..len)?.split_last_chunk()?;
    (CRC.checksum(packet) == u32::from_le_bytes(*checksum)).then_some(packet)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PACKET: &[u8] = &[7, 0, 0, 255, 1, 0];

    fn framed(packet: &[u8]) -> Vec<u8> {
        encode(packet, &mut vec![0; max_len(packet.len())]).unwrap().to_vec()
    }

    /// The packets in `stream`, and how many frames were damaged.
    fn receive(stream: &[u8]) -> (Vec<Vec<u8>>, usize) {
        let mut deframer = Deframer::<{ max_len(300) }>::default();
        let frames = stream.iter().filter_map(|&byte| Some(deframer.push(byte)?.map(Vec::from)));
        let (whole, damaged): (Vec<_>, Vec<_>) = frames.partition(Result::is_ok);
        (whole.into_iter().flatten().collect(), damaged.len())
    }

    #[test]
    fn every_length_fits_its_bound_and_comes_back() {
        for packet in (0..=300).flat_map(|len| [vec![0; len], vec![9; len]]) {
            assert_eq!(receive(&framed(&packet)), (vec![packet], 0));
        }
    }

    #[test]
    fn any_flipped_bit_is_noticed_and_the_stream_recovers() {
        for bit in 0..8 * framed(PACKET).len() {
            let mut stream = [framed(PACKET), framed(b"next"), framed(b"last")].concat();
            stream[bit / 8] ^= 1 << (bit % 8);
            let (packets, damaged) = receive(&stream);
            assert!(damaged > 0 && !packets.contains(&PACKET.to_vec()), "bit {bit}");
            assert_eq!(packets.last().unwrap(), b"last");
        }
    }

    #[test]
    fn a_frame_that_is_too_long_is_dropped() {
        let stream = [framed(&[1; 1000]), framed(PACKET)].concat();
        assert_eq!(receive(&stream), (vec![PACKET.to_vec()], 1));
    }
}
