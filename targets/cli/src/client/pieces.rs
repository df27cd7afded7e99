//! Puts a packet together from its pieces as they are sent, so that its bits can be accounted for.
//!
//! The receiver cannot help, since it never sees the pieces that are lost, and others only later.

use std::collections::BTreeMap;

const CHECK_BYTES: usize = 2;
/// In a piece's first byte.
const LAST: u8 = 1 << 3;
const LONG: u8 = 1 << 4;
/// Its offset and its number follow those.
const OFFSET_SHIFT: u32 = 5;

/// A packet that went in pieces.
pub(super) struct Joined {
    pub(super) packet: Vec<u8>,
    /// The bytes of all its frames.
    pub(super) wire_bytes: usize,
}

/// How a piece's header is laid out, and among how many places the largest receiver puts it.
struct Form {
    header_bytes: usize,
    offset_bits: u32,
    unit: usize,
    places: u32,
}

impl Form {
    const SHORT: Self = Self { header_bytes: 2, offset_bits: 6, unit: 4, places: 8 };
    const LONG: Self = Self { header_bytes: 4, offset_bits: 15, unit: 1, places: 512 };
}

#[derive(Default)]
struct Unfinished {
    number: u32,
    /// By offset.
    frames: BTreeMap<usize, Vec<u8>>,
}

/// By whether their pieces are long, and by their places.
#[derive(Default)]
pub(super) struct Pieces(BTreeMap<(bool, u32), Unfinished>);

impl Pieces {
    /// Takes an intact piece, and gives the packet that it completes.
    pub(super) fn add(&mut self, frame: &[u8]) -> Option<Joined> {
        let is_long = frame.first()? & LONG != 0;
        let form = if is_long { Form::LONG } else { Form::SHORT };
        let header = frame.get(..form.header_bytes)?.iter();
        let fields = header.rfold(0, |bits, &byte| bits << 8 | u32::from(byte)) >> OFFSET_SHIFT;
        let number = fields >> form.offset_bits;
        let offset = (fields % (1 << form.offset_bits)) as usize * form.unit;

        let held = self.0.entry((is_long, number % form.places)).or_default();
        if held.number != number || held.frames.get(&offset).is_some_and(|other| other != frame) {
            *held = Unfinished { number, ..Unfinished::default() };
        }
        held.frames.insert(offset, frame.to_vec());

        let (mut packet, mut wire_bytes) = (Vec::new(), 0);
        loop {
            let frame = held.frames.get(&packet.len())?;
            let bytes = frame.get(form.header_bytes..frame.len() - CHECK_BYTES);
            packet.extend(bytes.filter(|bytes| !bytes.is_empty())?);
            wire_bytes += frame.len();
            if frame[0] & LAST != 0 {
                held.frames.clear();
                return Some(Joined { packet, wire_bytes });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn piece(form: &Form, number: u32, is_last: bool, offset: usize, bytes: &[u8]) -> Vec<u8> {
        let flags = if is_last { LAST } else { 0 } | if form.unit == 1 { LONG } else { 0 };
        let fields = (offset / form.unit) as u32 | number << form.offset_bits;
        let header = (0b101 | u32::from(flags) | fields << OFFSET_SHIFT).to_le_bytes();
        [&header[..form.header_bytes], bytes, &[0; CHECK_BYTES]].concat()
    }

    #[test]
    fn pieces_of_either_form_join_in_any_order() {
        for form in [Form::SHORT, Form::LONG] {
            let frames = [(true, 8, &b"i"[..]), (false, 0, b"abcd"), (false, 4, b"efgh")]
                .map(|(is_last, offset, bytes)| piece(&form, 5, is_last, offset, bytes));
            let mut pieces = Pieces::default();
            assert!([0, 1, 1].iter().all(|&nth| pieces.add(&frames[nth]).is_none()));
            let joined = pieces.add(&frames[2]).unwrap();
            assert_eq!(
                (&joined.packet[..], joined.wire_bytes),
                (&b"abcdefghi"[..], 15 + 3 * form.header_bytes)
            );
        }
    }

    #[test]
    fn an_unfinished_packet_gives_way_to_a_later_one() {
        for earlier in [5, 13] {
            let (mut pieces, form) = (Pieces::default(), &Form::SHORT);
            pieces.add(&piece(form, earlier, false, 0, b"lost"));
            pieces.add(&piece(form, 5, false, 0, b"abcd"));
            assert_eq!(pieces.add(&piece(form, 5, true, 4, b"e")).unwrap().packet, b"abcde");
        }
    }
}
