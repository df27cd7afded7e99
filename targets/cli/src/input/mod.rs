//! Reads traces and clips as people save them.

mod clip;
mod number;
mod text;
mod trace;

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, ensure};

pub use clip::{Clip, Joint};
pub use number::DecimalMark;
pub use trace::{Row, Teleports, Trace};

use crate::limits;

/// What is wrong with a file, or doubtful in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Counted from 1; `None` if it concerns the whole file.
    pub line: Option<usize>,
    /// The cause and, where there is one, the cure.
    pub cause: String,
}

impl Problem {
    fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), cause: cause.into() }
    }

    fn of_file(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Problem {}

/// The motion in a file.
#[derive(Debug, PartialEq)]
pub enum Recording {
    /// From CSV.
    Trace(Trace),
    /// From BVH.
    Clip(Clip),
}

/// Reads a trace or a clip, whichever `bytes` hold, and adds what is doubtful to `warnings`.
/// `decimal` overrides the decimal mark that a trace's own numbers suggest.
pub fn parse(
    bytes: Vec<u8>,
    decimal: Option<DecimalMark>,
    warnings: &mut Vec<Problem>,
) -> Result<Recording, Problem> {
    let (text, guessed_encoding) = text::decode(bytes)?;
    if !clip::is_clip(&text) {
        return trace::parse(&text, decimal, warnings).map(Recording::Trace);
    }
    let clip = match clip::parse(&text, warnings) {
        // A trace's title may begin as a clip does.
        Err(_) if trace::has_header(&text) => {
            return trace::parse(&text, decimal, warnings).map(Recording::Trace);
        }
        clip => clip?,
    };
    if let Some(encoding) = guessed_encoding
        && clip.joints.iter().any(|joint| !joint.name.is_ascii())
    {
        warnings.push(Problem::of_file(format!(
            "the names are not UTF-8 and were read as {encoding}; save as UTF-8 if they look wrong"
        )));
    }
    Ok(Recording::Clip(clip))
}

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

/// The start of `text` in quotes, for a message.
fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
