//! As much of the packet's format as it takes to get changed bytes past their check. It follows
//! `docs/packet.md`.

use crc::{CRC_16_IBM_SDLC, Crc};
use posewire::Storage;
use posewire::bits::{BitError, BitReader};
use posewire::replicate::Receiver;

const CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_IBM_SDLC);
const CHECK_BYTES: usize = 2;
const PIECE_KEY: u32 = 0x91EC_0000;
const ACK_KEY: u32 = 0xAC00_0000;
const PIECE_MARK: u8 = 0b101;
const LONG_MARK: u8 = 0b001;
/// Pieces start at multiples of this many bytes.
const UNIT: usize = 4;

/// A frame without its check.
pub fn body(frame: &[u8]) -> &[u8] {
    &frame[..frame.len().saturating_sub(CHECK_BYTES)]
}

pub fn is_piece(frame: &[u8]) -> bool {
    frame.first().is_some_and(|first| first & 0b111 == PIECE_MARK)
}

pub fn seal_ack(body: &[u8]) -> Vec<u8> {
    seal(body, ACK_KEY)
}

/// Cuts a packet into pieces of so many units: long ones if the number's top bit is set.
pub fn cut(packet: &[u8], number: u8, units: u8) -> Vec<Vec<u8>> {
    let pieces = packet.chunks(UNIT * usize::from(units));
    let last = pieces.len().wrapping_sub(1);
    let piece = |(nth, bytes): (usize, &[u8])| {
        let flags = u32::from(PIECE_MARK | u8::from(nth == last) << 3 | number >> 7 << 4);
        let (unit, number) = (u32::from(units) * nth as u32, u32::from(number));
        let (header, length) = match number >> 7 {
            0 => (flags | (unit % 64) << 5 | number << 11, 2),
            _ => (flags | (unit * UNIT as u32) << 5 | number << 20, 4),
        };
        seal(&[&header.to_le_bytes()[..length], bytes].concat(), PIECE_KEY)
    };
    pieces.enumerate().map(piece).collect()
}

/// What a packet's check covers beside its bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    tag: u16,
    epoch: u32,
    /// Of a recent packet.
    tick: u32,
    number: u32,
}

impl Context {
    /// Before the first packet, for a manifest with that hash.
    pub fn new(hash: u64) -> Self {
        Self { tag: (hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48) as u16, ..Self::default() }
    }

    /// Where `receiver` stands, by its acknowledgement.
    pub fn of(hash: u64, receiver: &Receiver<impl Storage>) -> Self {
        let ack = receiver.ack();
        let reader = &mut BitReader::new(ack.as_bytes());
        let is_report = reader.read_bool().unwrap() && reader.read_bits(1 + u16::BITS).is_ok();
        let [epoch, _, number] =
            [(); 3].map(|()| if is_report { reader.read_varint().unwrap() } else { 0 });
        Self { epoch, tick: receiver.tick().unwrap_or(0), number, ..Self::new(hash) }
    }

    /// Adds the check of a packet or a piece, gives a long header the manifest's tag, and moves on
    /// to that packet. A short header's number is taken to be near the last one.
    pub fn seal(&mut self, body: &[u8]) -> Vec<u8> {
        let mut body = body.to_vec();
        if let Some(start) = body.first_chunk_mut::<4>().filter(|it| it[0] & 0b111 == LONG_MARK) {
            let tagged = u32::from_le_bytes(*start) & !(0xFFFF << 3) | u32::from(self.tag) << 3;
            *start = tagged.to_le_bytes();
        }
        let reader = &mut BitReader::new(&body);
        if is_piece(&body) {
            _ = self.follow_piece(reader);
            return seal(&body, PIECE_KEY);
        }
        seal(&body, self.key(reader).unwrap_or(0))
    }

    /// A packet's first piece has its header.
    fn follow_piece(&mut self, piece: &mut BitReader<'_>) -> Result<(), BitError> {
        let (offset, number) = if piece.read_bits(5)? >> 4 == 0 { (6, 5) } else { (15, 12) };
        if (piece.read_bits(offset)?, piece.read_bits(number)?).0 == 0 {
            self.key(piece)?;
        }
        Ok(())
    }

    fn key(&mut self, header: &mut BitReader<'_>) -> Result<u32, BitError> {
        let at_least = |least: u32, low: u32, width: u32| {
            least.wrapping_add(low.wrapping_sub(least) % (1 << width))
        };
        Ok(match header.read_bits(2)? {
            0b11 => mix(&[self.tag.into()]),
            0b01 => {
                header.read_bits(1 + u16::BITS)?;
                (self.epoch, self.number) = (header.read_varint()?, header.read_varint()?);
                self.tick = header.read_bits(u32::BITS)?;
                0
            }
            form => {
                let (_epoch, width) = (header.read_bits(2)?, if form == 0 { 6 } else { 16 });
                self.tick = at_least(self.tick.wrapping_sub(64), header.read_bits(8)?, 8);
                self.number =
                    at_least(self.number.saturating_sub(24), header.read_bits(width)?, width);
                mix(&[self.epoch, self.number, self.tick])
            }
        })
    }
}

fn mix(words: &[u32]) -> u32 {
    words.iter().fold(0, |mix, word| (mix.rotate_left(16) ^ word).wrapping_mul(0x9E37_79B9))
}

fn seal(body: &[u8], key: u32) -> Vec<u8> {
    let mask = (key >> 16) as u16;
    let check = CRC.checksum(body) ^ mask ^ (mask.count_ones() % 2) as u16;
    [body, &check.to_le_bytes()].concat()
}
