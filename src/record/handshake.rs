//! Finding out, before any packet, whether two ends have the same manifest.

use core::fmt;

use super::Manifest;
use super::manifest::FORMAT;
use crate::bits::{BitError, BitReader, BitWriter, varint_bits};

/// The format, the baselines, the content hash and the number of types.
const HEAD_BYTES: usize = 1 + 1 + 8 + 1;

/// Why a peer's handshake is refused. A name is that of the first record type that differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are told with their variants")]
pub enum HandshakeError<'a> {
    /// The bytes are not a handshake, as shows at byte `position`.
    Malformed { position: usize },
    /// The peer speaks another version of the formats, `theirs`.
    Format { theirs: u8 },
    /// The peer keeps baselines for `theirs` ticks, and this end for `ours`.
    Baselines { ours: u8, theirs: u8 },
    /// The peer has no type of this `name`.
    MissingType { name: &'a str },
    /// Only the peer has a type of this `name`.
    UnknownType { name: &'a str },
    /// The peer's type of this `name` has other fields.
    OtherLayout { name: &'a str },
    /// The types agree, but the game's own hash there is `theirs`, and here `ours`.
    Content { ours: u64, theirs: u64 },
}

impl<'a> Manifest<'a> {
    /// The length of this manifest's handshake.
    pub const fn handshake_bytes(&self) -> usize {
        let (mut bytes, mut index) = (HEAD_BYTES, 0);
        while let Some(layout) = self.layout(index) {
            let name = layout.name().len();
            bytes = bytes
                .saturating_add(varint_bits(name as u32) as usize / 8 + 8)
                .saturating_add(name);
            index += 1;
        }
        bytes
    }

    /// Writes what the peer is to [check](Self::check_handshake), and returns those bytes.
    pub fn write_handshake<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b [u8], BitError> {
        let mut writer = BitWriter::new(buffer);
        writer.write_bytes(&[FORMAT, self.baselines()])?;
        writer.write_u64(self.content())?;
        writer.write_bits(self.type_count() as u32, 8)?;
        for layout in self.layouts() {
            writer.write_varint(layout.name().len() as u32)?;
            writer.write_bytes(layout.name().as_bytes())?;
            writer.write_u64(layout.fingerprint())?;
        }
        Ok(writer.finish())
    }

    /// Compares a peer's handshake with this manifest.
    pub fn check_handshake(&self, handshake: &'a [u8]) -> Result<(), HandshakeError<'a>> {
        let reader = &mut BitReader::new(handshake);
        let theirs = reader.read_bits(8)? as u8;
        if theirs != FORMAT {
            return Err(HandshakeError::Format { theirs });
        }
        let baselines = reader.read_bits(8)? as u8;
        let (content, count) = (reader.read_u64()?, reader.read_bits(8)?);

        // All of it is read first, so that a damaged one is not blamed on a record type.
        let mut types = reader.clone();
        (0..count).try_for_each(|_| read_type(reader).map(|_| ()))?;
        if reader.remaining() != 0 {
            return Err(HandshakeError::Malformed { position: reader.position() / 8 });
        }

        let mut ours = self.layouts();
        for _ in 0..count {
            let (name, fingerprint) = read_type(&mut types)?;
            match ours.next() {
                Some(layout) if layout.name() < name => {
                    return Err(HandshakeError::MissingType { name: layout.name() });
                }
                Some(layout) if layout.name() == name && layout.fingerprint() == fingerprint => {}
                Some(layout) if layout.name() == name => {
                    return Err(HandshakeError::OtherLayout { name });
                }
                _ => return Err(HandshakeError::UnknownType { name }),
            }
        }
        if let Some(layout) = ours.next() {
            Err(HandshakeError::MissingType { name: layout.name() })
        } else if baselines != self.baselines() {
            Err(HandshakeError::Baselines { ours: self.baselines(), theirs: baselines })
        } else if content != self.content() {
            Err(HandshakeError::Content { ours: self.content(), theirs: content })
        } else {
            Ok(())
        }
    }
}

fn read_type<'a>(reader: &mut BitReader<'a>) -> Result<(&'a str, u64), HandshakeError<'a>> {
    let malformed = HandshakeError::Malformed { position: reader.position() / 8 };
    let length = reader.read_varint()? as usize;
    let name = str::from_utf8(reader.read_aligned(length)?).map_err(|_| malformed)?;
    Ok((name, reader.read_u64()?))
}

impl From<BitError> for HandshakeError<'_> {
    fn from(error: BitError) -> Self {
        Self::Malformed { position: error.position / 8 }
    }
}

impl fmt::Display for HandshakeError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Malformed { position } => {
                write!(f, "the handshake is malformed at byte {position}")
            }
            Self::Format { theirs } => {
                let which = if theirs < FORMAT { "the peer's" } else { "this end's" };
                write!(
                    f,
                    "the peer speaks format {theirs}, not {FORMAT}: {which} posewire is older"
                )
            }
            Self::Baselines { ours, theirs } => {
                write!(f, "the peer keeps baselines for {theirs} ticks, not {ours}")
            }
            Self::MissingType { name } => write!(f, "the peer lacks the record type `{name}`"),
            // This name is the peer's, and may hold anything.
            Self::UnknownType { name } => {
                write!(f, "only the peer has the record type `{}`", name.escape_debug())
            }
            Self::OtherLayout { name } => {
                write!(f, "the peer's record type `{name}` has other fields")
            }
            Self::Content { ours, theirs } => {
                write!(f, "the peer's content hash is {theirs:#x}, not {ours:#x}")
            }
        }
    }
}

impl core::error::Error for HandshakeError<'_> {}
