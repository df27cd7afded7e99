//! Strings on the wire.

use core::fmt::{self, Write};
use core::hash::{Hash, Hasher};

use super::bytes::length;
use super::{ByteReader, ByteWriter, Decode, Encode, SyncError};

/// A string borrowed from a packet.
///
/// Its bytes need not be valid UTF-8. Each invalid sequence stands for U+FFFD when the text is
/// compared, hashed, shown or written again, as in `String::from_utf8_lossy`.
///
/// Read an `Option<Text>` to tell a null string from an empty one.
#[derive(Clone, Copy, Default)]
pub struct Text<'a>(&'a [u8]);

impl<'a> Text<'a> {
    /// The text of a string.
    pub const fn new(text: &'a str) -> Self {
        Self(text.as_bytes())
    }

    /// The text of bytes that need not be valid UTF-8.
    pub const fn from_bytes(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The string, if the bytes are valid UTF-8.
    pub fn as_str(self) -> Option<&'a str> {
        str::from_utf8(self.0).ok()
    }

    /// The bytes as they came.
    pub const fn as_bytes(self) -> &'a [u8] {
        self.0
    }

    /// Whether it has no characters.
    pub const fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// The characters, with U+FFFD for each invalid sequence.
    fn chars(self) -> impl Iterator<Item = char> + 'a {
        self.pieces().flat_map(str::chars)
    }

    /// The repaired text, in runs.
    fn pieces(self) -> impl Iterator<Item = &'a str> {
        self.0.utf8_chunks().flat_map(|chunk| {
            [chunk.valid(), if chunk.invalid().is_empty() { "" } else { "\u{FFFD}" }]
        })
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.chars().eq(other.chars())
    }
}

impl Eq for Text<'_> {}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        *self == Text::new(other)
    }
}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.chars().for_each(|character| character.hash(state));
        state.write_u8(0xFF);
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().try_for_each(|piece| f.write_str(piece))
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.chars().flat_map(char::escape_debug).try_for_each(|c| f.write_char(c))?;
        f.write_char('"')
    }
}

/// The UTF-8 length plus one in 16 bits, then the bytes: at most 65,534 of them.
impl Encode for Text<'_> {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        let offset = writer.position();
        let len = self.pieces().map(str::len).fold(0, usize::saturating_add);
        let prefix = length(len, offset)?.checked_add(1);
        writer.write(prefix.ok_or(SyncError::TooLong { offset, len })?)?;
        self.pieces().try_for_each(|piece| writer.write_raw(piece.as_bytes()))
    }
}

impl Encode for str {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        writer.write(Text::new(self))
    }
}

/// `None` is the null string.
impl Encode for Option<Text<'_>> {
    fn encode(&self, writer: &mut ByteWriter<'_>) -> Result<(), SyncError> {
        match self {
            Some(text) => writer.write(text),
            None => writer.write(0_u16),
        }
    }
}

impl<'a> Decode<'a> for Option<Text<'a>> {
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
        let len = reader.read::<u16>()?.checked_sub(1);
        len.map(|len| reader.read_raw(len.into()).map(Text)).transpose()
    }
}

/// The null string reads as empty.
impl<'a> Decode<'a> for Text<'a> {
    fn decode(reader: &mut ByteReader<'a>) -> Result<Self, SyncError> {
        reader.read::<Option<Self>>().map(Option::unwrap_or_default)
    }
}
