//! Where input comes from, and what to call it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, ensure};

use crate::limits;

/// Whether `path` stands for standard input or output.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// What to call an input in messages.
pub(crate) fn label(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".into() } else { path.display().to_string() }
}

/// The same without its folder, which is nobody else's business in a report.
pub(crate) fn title(path: &Path) -> String {
    label(path.file_name().map_or(path, Path::new))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The whole of a file, or of standard input.
pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let check = |size: u64| {
        let gib = limits::FILE_BYTES >> 30;
        ensure!(size <= limits::FILE_BYTES, "the file is larger than the limit of {gib} GiB");
        Ok(())
    };
    let read = || {
        let mut bytes = Vec::new();
        let source: Box<dyn Read> = if is_standard_stream(path) {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            check(size)?;
            bytes.reserve(size as usize);
            Box::new(file)
        };
        source.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
        check(bytes.len() as u64).map(|()| bytes)
    };
    read().with_context(|| label(path))
}
