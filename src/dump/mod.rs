//! Packet dumps (`.pwr`): a connection's traffic, stored so that it decodes without the game.
//!
//! A dump is a [`Header`] and then [`Entry`]s. Each is written into the caller's slice, and the
//! caller appends those bytes to a file, a socket or flash. `posewire inspect` then shows where the
//! bytes went.
//!
//! ```
//! use posewire::dump::{self, Entry, Header, Moment};
//! use posewire::record::{Field, FieldKind, Manifest, TransformLayout};
//! use posewire::replicate::Capacity;
//!
//! const MANIFEST: Manifest = posewire::manifest![TransformLayout::DEFAULT];
//! let (mut file, mut buffer) = (Vec::new(), [0; 1200 + Entry::OVERHEAD]);
//! let at = Moment { tick: 0, micros: 0 };
//!
//! file.extend(Header::new(&Capacity::new(&MANIFEST, 100), 30.0, at).write(&mut buffer)?);
//! # let packet = &[1, 2, 3];
//! file.extend(Entry::Sent { number: 0, at, packet }.write(&mut buffer)?);
//! file.extend(Entry::Lost { number: 0 }.write(&mut buffer)?);
//! file.extend(Entry::End { at }.write(&mut buffer)?);
//!
//! let mut fields = [Field::new("", FieldKind::Bool); 8];
//! let mut layouts = [TransformLayout::DEFAULT.layout(); 2];
//! let (header, mut entries) = dump::read(&file, &mut fields, &mut layouts)?;
//! assert_eq!(header.manifest_hash(), MANIFEST.hash());
//! assert_eq!(entries.nth(1), Some(Ok(Entry::Lost { number: 0 })));
//! # Ok::<(), posewire::dump::DumpError>(())
//! ```

mod chunk;
mod entry;
mod error;
mod field;
mod header;
mod reader;

pub use entry::{Entry, Moment};
pub use error::DumpError;
pub use header::Header;
pub use reader::{Entries, MAX_FIELDS, read};

/// The version of the file's format that this release writes, and the newest that it reads. The
/// packets in it have [their own](Header::packet_format).
pub const VERSION: u16 = 1;

/// As in PNG, a transfer that takes the file for text breaks these bytes first.
const MAGIC: [u8; 8] = *b"\x89PWR\r\n\x1A\n";
