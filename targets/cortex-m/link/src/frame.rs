//! A radio's frames on a stream of bytes: each in COBS, and then a zero.
//!
//! No other byte is zero, so after any damage the next zero is the start of a frame again. There is
//! no checksum here, since posewire's packets, pieces and acknowledgements have their own.

use core::mem;

use cobs::{DecodeResult, DecoderState};

/// The longest frame, as on an nRF24.
pub const MAX_BYTES: usize = 32;
/// The most that one takes on the stream.
pub const MAX_ENCODED_BYTES: usize = cobs::max_encoding_length(MAX_BYTES) + 1;

/// What goes on the stream for `frame`; `None` if it is too long.
pub fn encode<'a>(frame: &[u8], buffer: &'a mut [u8; MAX_ENCODED_BYTES]) -> Option<&'a [u8]> {
    let len = cobs::try_encode(frame, buffer).ok()?;
    *buffer.get_mut(len)? = 0;
    buffer.get(..=len)
}

/// What came between two zeros was too long, or was not COBS.
#[derive(Debug, PartialEq, Eq)]
pub struct Damaged;

/// Collects frames from the stream.
#[derive(Default)]
pub struct Deframer {
    state: DecoderState,
    bytes: [u8; MAX_BYTES],
    /// Goes on counting past the end of `bytes`.
    len: usize,
}

impl Deframer {
    /// Takes the next byte of the stream, and gives the frame that it ends.
    pub fn push(&mut self, byte: u8) -> Option<Result<&[u8], Damaged>> {
        let is_whole = match self.state.feed(byte) {
            Ok(DecodeResult::NoData | DecodeResult::DataStart) => return None,
            Ok(DecodeResult::DataContinue(byte)) => {
                if let Some(place) = self.bytes.get_mut(self.len) {
                    *place = byte;
                }
                self.len = self.len.saturating_add(1);
                return None;
            }
            end => end.is_ok(),
        };
        Some(self.bytes.get(..mem::take(&mut self.len)).filter(|_| is_whole).ok_or(Damaged))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: &[u8] = &[7, 0, 0, 255, 1, 0];

    fn encoded(frame: &[u8]) -> Vec<u8> {
        encode(frame, &mut [0; _]).unwrap().to_vec()
    }

    /// The frames in `stream`, and how many more were damaged.
    fn receive(stream: &[u8]) -> (Vec<Vec<u8>>, usize) {
        let mut deframer = Deframer::default();
        let frames = stream.iter().filter_map(|&byte| Some(deframer.push(byte)?.map(Vec::from)));
        let (whole, damaged): (Vec<_>, Vec<_>) = frames.partition(Result::is_ok);
        (whole.into_iter().flatten().collect(), damaged.len())
    }

    #[test]
    fn every_length_fits_its_bound_and_comes_back() {
        for frame in (1..=MAX_BYTES).flat_map(|len| [vec![0; len], vec![9; len]]) {
            assert_eq!(receive(&encoded(&frame)), (vec![frame], 0));
        }
    }

    #[test]
    fn after_any_flipped_bit_the_stream_recovers() {
        for bit in 0..8 * encoded(FRAME).len() {
            let mut stream = [encoded(FRAME), encoded(b"next"), encoded(b"last")].concat();
            stream[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(receive(&stream).0.last().unwrap(), b"last", "bit {bit}");
        }
    }

    #[test]
    fn a_frame_that_is_too_long_is_dropped() {
        assert_eq!(encode(&[1; MAX_BYTES + 1], &mut [0; _]), None);
        let stream = [&[1; 1000][..], &[0], &encoded(FRAME)].concat();
        assert_eq!(receive(&stream), (vec![FRAME.to_vec()], 1));
    }
}
