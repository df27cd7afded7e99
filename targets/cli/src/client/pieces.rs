//! Puts a packet together from its pieces as they are sent, so that its bits can be accounted for.
//!
//! The receiver cannot help, since it never sees the pieces that are lost, and others only later.

use std::collections::BTreeMap;

const CHECK_BYTES: usize = 2;
/// Pieces start at multiples of this many bytes.
const UNIT: usize = 4;
/// In a piece's first byte, below the packet's number.
const LAST: u8 = 1 << 3;
const NUMBER_SHIFT: u32 = 4;

/// A packet that went in pieces.
pub(super) struct Joined {
    pub(super) packet: Vec<u8>,
    /// The bytes of all its frames.
    pub(super) wire_bytes: usize,
}

/// As a receiver does, it holds four unfinished packets, by their numbers.
#[derive(Default)]
pub(super) struct Pieces([Vec<Vec<u8>>; 4]);

impl Pieces {
    /// Takes an intact piece, and gives the packet that it completes.
    pub(super) fn add(&mut self, frame: &[u8]) -> Option<Joined> {
        let number = frame.first()? >> NUMBER_SHIFT;
        let frames = &mut self.0[usize::from(number) % 4];
        frames.retain(|held| held[0] >> NUMBER_SHIFT == number && held != frame);
        frames.push(frame.to_vec());

        // Any piece but the last holds whole units, so its length shows how wide offsets are.
        let inner = frames.iter().find(|frame| frame[0] & LAST == 0)?;
        let header_bytes = if inner.len().is_multiple_of(UNIT) { 2 } else { 3 };
        let mut by_offset = BTreeMap::new();
        for frame in frames.iter() {
            let (header, bytes) = frame[..frame.len() - CHECK_BYTES].split_at(header_bytes);
            let units = header[1..].iter().rfold(0, |units, &byte| units << 8 | usize::from(byte));
            if by_offset.insert(UNIT * units, (bytes, header[0] & LAST != 0)).is_some() {
                // The others are of an earlier packet whose number had the same low bits.
                frames.drain(..frames.len() - 1);
                return None;
            }
        }

        let (mut packet, mut wire_bytes) = (Vec::new(), 0);
        while let Some((bytes, is_last)) = by_offset.remove(&packet.len()) {
            packet.extend(bytes);
            wire_bytes += header_bytes + bytes.len() + CHECK_BYTES;
            if is_last {
                frames.clear();
                return Some(Joined { packet, wire_bytes });
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn piece(number: u8, is_last: bool, offset: &[u8], bytes: &[u8]) -> Vec<u8> {
        let first = 0b101 | if is_last { LAST } else { 0 } | number << NUMBER_SHIFT;
        [&[first], offset, bytes, &[0; CHECK_BYTES]].concat()
    }

    #[test]
    fn pieces_join_in_any_order_and_with_offsets_of_either_width() {
        for width in [1, 2] {
            let frames = [(true, 2, &b"i"[..]), (false, 0, b"abcd"), (false, 1, b"efgh")]
                .map(|(is_last, units, bytes)| piece(5, is_last, &[units, 0][..width], bytes));
            let mut pieces = Pieces::default();
            assert!([0, 1, 1].iter().all(|&nth| pieces.add(&frames[nth]).is_none()));
            let joined = pieces.add(&frames[2]).unwrap();
            assert_eq!(
                (&joined.packet[..], joined.wire_bytes),
                (&b"abcdefghi"[..], 18 + 3 * width)
            );
        }
    }

    #[test]
    fn an_unfinished_packet_gives_way_to_a_later_one() {
        for earlier in [1, 5] {
            let mut pieces = Pieces::default();
            pieces.add(&piece(earlier, false, &[0], b"lost"));
            pieces.add(&piece(5, false, &[0], b"abcd"));
            assert_eq!(pieces.add(&piece(5, true, &[1], b"e")).unwrap().packet, b"abcde");
        }
    }
}
