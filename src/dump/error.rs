//! Why a dump could not be written or read.

use core::fmt;

use super::VERSION;

/// A part of a dump could not be written or read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum DumpError {
    /// The slice is too short for what was to be written.
    BufferFull {
        /// The bytes that it takes.
        needed: usize,
    },
    /// The bytes do not start as a dump does.
    NotADump,
    /// A later release wrote the dump, in a format that this one does not know.
    NewerFormat {
        /// That format's version.
        version: u16,
    },
    /// The packets are in a format that this release does not know.
    UnknownPacketFormat {
        /// That format's number.
        format: u8,
    },
    /// The manifest has more fields or record types than the reader was given room for.
    NoRoom,
    /// The bytes end before the dump does. All that came before `offset` is whole.
    CutShort {
        /// Where the unfinished chunk starts.
        offset: usize,
    },
    /// A chunk does not match its checksum.
    Damaged {
        /// Where the chunk starts.
        offset: usize,
    },
    /// A chunk matches its checksum, and holds what the format does not allow.
    Malformed {
        /// Where the chunk starts.
        offset: usize,
    },
}

impl fmt::Display for DumpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BufferFull { needed } => write!(f, "the buffer must hold {needed} bytes"),
            Self::NotADump => f.write_str("this is not a posewire dump"),
            Self::NewerFormat { version } => write!(
                f,
                "the dump is in format {version}, which is newer than format {VERSION}; \
                 it needs a later posewire"
            ),
            Self::UnknownPacketFormat { format } => {
                write!(f, "the dump's packets are in format {format}, which needs a later posewire")
            }
            Self::NoRoom => f.write_str("the manifest needs more room for fields or layouts"),
            Self::CutShort { offset } => write!(f, "the dump is cut short after byte {offset}"),
            Self::Damaged { offset } => {
                write!(f, "the dump is damaged: the chunk at byte {offset} fails its checksum")
            }
            Self::Malformed { offset } => write!(f, "the chunk at byte {offset} is malformed"),
        }
    }
}

impl core::error::Error for DumpError {}
