//! What every datagram starts with, and the check that ties it to one connection.
//!
//! ```text
//! bare:    1 │ tag: 15 bits                                    │ packet
//! framed:  0 │ kind: 3 │ body's length: 12 │ check: 32 │ body  │ packet
//! ```
//!
//! A replication packet has a check of its own and is delimited by the datagram's end, so it goes
//! last, and most datagrams from the server need nothing else.

use crate::bits::{BitError, BitWriter};

pub(in crate::netcode) const BARE_BYTES: usize = 2;
const FRAME_BYTES: usize = 6;
/// Where the body's length starts in a frame's first two bytes.
const LENGTH_SHIFT: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::netcode) enum Kind {
    Hello,
    Challenge,
    Join,
    Welcome,
    Refusal,
    FromClient,
    FromServer,
    Close,
}

impl Kind {
    /// By their numbers on the wire.
    const ALL: [Self; 8] = [
        Self::Hello,
        Self::Challenge,
        Self::Join,
        Self::Welcome,
        Self::Refusal,
        Self::FromClient,
        Self::FromServer,
        Self::Close,
    ];
}

/// What the check of a datagram starts from. Whoever cannot see the traffic has to guess it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::netcode) struct CheckKey(pub u32);

impl CheckKey {
    /// For what a client sends before it has a connection.
    pub(in crate::netcode) const PUBLIC: Self = Self(u32::from_le_bytes(*b"pwnc"));

    /// How a datagram starts that holds only a packet.
    #[inline]
    pub(in crate::netcode) const fn bare(self) -> [u8; BARE_BYTES] {
        (self.0 as u16 | 1).to_le_bytes()
    }

    /// Each step is one to one, so a change within any one word always shows.
    #[inline]
    fn check(self, head: u16, body: &[u8]) -> u32 {
        let mix = |state: u32, word: u32| {
            let product = (state ^ word).wrapping_mul(crate::id_table::GOLDEN);
            product ^ product >> 15
        };
        let (words, rest) = body.as_chunks();
        let last = rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        let state = mix(self.0, head.into());
        mix(words.iter().fold(state, |state, &word| mix(state, u32::from_le_bytes(word))), last)
    }
}

/// A framed datagram whose check has yet to be looked at.
#[derive(Clone, Copy, Debug)]
pub(in crate::netcode) struct Framed<'a> {
    pub kind: Kind,
    pub body: &'a [u8],
    pub packet: &'a [u8],
    head: u16,
    check: u32,
}

impl<'a> Framed<'a> {
    #[inline]
    pub(in crate::netcode) fn parse(datagram: &'a [u8]) -> Option<Self> {
        let (&[low, high, a, b, c, d], rest) = datagram.split_first_chunk::<FRAME_BYTES>()?;
        let head = u16::from_le_bytes([low, high]);
        let bits = head % (1 << LENGTH_SHIFT);
        let kind = *Kind::ALL.get(usize::from(bits >> 1)).filter(|_| bits & 1 == 0)?;
        let (body, packet) = rest.split_at_checked((head >> LENGTH_SHIFT).into())?;
        Some(Self { kind, body, packet, head, check: u32::from_le_bytes([a, b, c, d]) })
    }

    #[inline]
    pub(in crate::netcode) fn is_under(&self, key: CheckKey) -> bool {
        key.check(self.head, self.body) == self.check
    }
}

/// Writes a frame to the front of `buffer`, and returns its length.
#[inline]
pub(in crate::netcode) fn write(
    buffer: &mut [u8],
    kind: Kind,
    key: CheckKey,
    body: impl FnOnce(&mut BitWriter<'_>) -> Result<(), BitError>,
) -> Option<usize> {
    let (front, rest) = buffer.split_first_chunk_mut::<FRAME_BYTES>()?;
    let mut writer = BitWriter::new(rest);
    body(&mut writer).ok()?;
    let body = writer.finish();
    let head = (body.len() as u16) << LENGTH_SHIFT | (kind as u16) << 1;
    let ([low, high], [a, b, c, d]) = (head.to_le_bytes(), key.check(head, body).to_le_bytes());
    *front = [low, high, a, b, c, d];
    Some(FRAME_BYTES + body.len())
}

/// What is left of `buffer` after a frame, unless that is under half: an entity is better whole in
/// the next datagram than cut to fit the end of this one.
#[inline]
pub(in crate::netcode) fn room_for_packet(buffer: &mut [u8], frame: usize) -> Option<&mut [u8]> {
    buffer.get_mut(frame..).filter(|rest| rest.len() >= frame)
}
