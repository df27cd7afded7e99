//! What the fuzz targets share.

pub mod bounds;
pub mod client;
pub mod schema;
mod script;
pub mod server;
mod share;
#[cfg(feature = "command")]
pub mod text;
pub mod wire;

use std::fs;
use std::path::Path;

use posewire::sync::{ByteWriter, Encode, SyncError};

pub use script::Script;
pub use share::Share;

/// Writes valid inputs into the corpus that `cargo fuzz run` is about to read for `target`.
pub fn plant(target: &str, seeds: impl IntoIterator<Item: AsRef<[u8]>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).expect("the corpus can be made");
    for (number, seed) in seeds.into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
}

/// The wire form of a value of the sync channel, which may take `room` bytes.
pub fn encode(value: impl Encode, room: usize) -> Result<Vec<u8>, SyncError> {
    let mut buffer = vec![0; room];
    let mut writer = ByteWriter::new(&mut buffer);
    writer.write(value)?;
    Ok(writer.finish().to_vec())
}
