//! The frame around each part of a dump.
//!
//! ```text
//! kind (1)  length (4)  check (3)  payload (length)  CRC-32 (4)
//! ```
//!
//! The check covers kind and length, so that a damaged length is not taken for a cut.

use crc::{CRC_32_ISO_HDLC, Crc};
use posewire_simd::invariant;

use super::DumpError;

const HEAD_BYTES: usize = 8;
/// The bytes of a chunk beyond its payload.
pub(super) const FRAME_BYTES: usize = HEAD_BYTES + 4;

/// Takes a payload, and counts on past the end of its room.
pub(super) struct Payload<'a> {
    room: &'a mut [u8],
    len: usize,
}

impl Payload<'_> {
    pub(super) fn put(&mut self, bytes: impl AsRef<[u8]>) {
        let room = self.room.get_mut(self.len..).unwrap_or_default();
        room.iter_mut().zip(bytes.as_ref()).for_each(|(to, from)| *to = *from);
        self.len = self.len.saturating_add(bytes.as_ref().len());
    }

    /// Puts a length and then the text.
    pub(super) fn put_text(&mut self, text: &str) {
        self.put((text.len() as u32).to_le_bytes());
        self.put(text);
    }
}

/// Writes one chunk at `offset`, and gives the offset of its end.
pub(super) fn write(
    out: &mut [u8],
    offset: usize,
    kind: u8,
    fill: impl FnOnce(&mut Payload<'_>),
) -> Result<usize, DumpError> {
    let out = out.get_mut(offset..).unwrap_or_default();
    let mut payload = Payload { room: out.get_mut(HEAD_BYTES..).unwrap_or_default(), len: 0 };
    fill(&mut payload);
    let size = payload.len.saturating_add(FRAME_BYTES);
    let needed = size.saturating_add(offset);
    let full = DumpError::BufferFull { needed };
    let length = u32::try_from(payload.len).map_err(|_| full)?;
    let (body, sum) = out.get_mut(..size).and_then(<[u8]>::split_last_chunk_mut).ok_or(full)?;
    *body.first_chunk_mut().ok_or(full)? = head(kind, length);
    *sum = crc32(body).to_le_bytes();
    Ok(needed)
}

/// What is left of a payload.
#[derive(Clone, Copy, Debug)]
pub(super) struct PayloadReader<'a>(pub(super) &'a [u8]);

impl<'a> PayloadReader<'a> {
    pub(super) fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (front, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*front)
    }

    pub(super) fn byte(&mut self) -> Option<u8> {
        self.take().map(u8::from_le_bytes)
    }

    pub(super) fn word(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    pub(super) fn long(&mut self) -> Option<u64> {
        self.take().map(u64::from_le_bytes)
    }

    pub(super) fn text(&mut self) -> Option<&'a str> {
        let length = self.word()? as usize;
        str::from_utf8(self.0.split_off(..length)?).ok()
    }
}

/// The kind and the payload of the chunk at `offset`, and the offset of the next.
pub(super) fn read(
    dump: &[u8],
    offset: usize,
) -> Result<(u8, PayloadReader<'_>, usize), DumpError> {
    let cut = DumpError::CutShort { offset };
    let rest = invariant!(dump.get(offset..)).unwrap_or_default();
    let failed = |end: usize| match rest.get(end.saturating_sub(1)..) {
        Some(tail) if is_unwritten(tail) => cut,
        _ => DumpError::Damaged { offset },
    };
    let found @ [kind, a, b, c, d, ..] = *rest.first_chunk::<HEAD_BYTES>().ok_or(cut)?;
    let length = u32::from_le_bytes([a, b, c, d]);
    if found != head(kind, length) {
        return Err(failed(HEAD_BYTES));
    }
    let size = (length as usize).saturating_add(FRAME_BYTES);
    let (body, &sum) = rest.get(..size).and_then(<[u8]>::split_last_chunk).ok_or(cut)?;
    if crc32(body) != u32::from_le_bytes(sum) {
        return Err(failed(size));
    }
    Ok((
        kind,
        PayloadReader(invariant!(body.get(HEAD_BYTES..)).unwrap_or_default()),
        offset.saturating_add(size),
    ))
}

/// Whether this is room that was never written to: a file's zeros after a crash, or erased flash.
fn is_unwritten(bytes: &[u8]) -> bool {
    bytes.len() > 1 && [0, 0xFF].iter().any(|blank| bytes.iter().all(|byte| byte == blank))
}

fn head(kind: u8, length: u32) -> [u8; HEAD_BYTES] {
    let [a, b, c, d] = length.to_le_bytes();
    let [x, y, z, _] = crc32(&[kind, a, b, c, d]).to_le_bytes();
    [kind, a, b, c, d, x, y, z]
}

fn crc32(bytes: &[u8]) -> u32 {
    static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    CRC.checksum(bytes)
}
