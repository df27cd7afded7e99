//! Reads traces, clips and animations as people save them.

mod animation;
mod clip;
mod file;
mod number;
mod text;
mod trace;

use std::fmt;
use std::path::Path;

pub use animation::{Animation, Local, Node};
pub use clip::{Clip, Joint};
pub(crate) use file::{folder_of, is_standard_stream, label, read, title};
pub use number::DecimalMark;
pub use trace::{Row, Teleports, Trace};

const NOT_UTF_8: &str = "the file is not UTF-8; save it as that";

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
    /// From glTF or GLB.
    Animation(Animation),
}

/// What a file's bytes leave open.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// It overrides the decimal mark that a trace's own numbers suggest.
    pub decimal: Option<DecimalMark>,
    /// The name or the number of a glTF file's animation, if not the first.
    pub animation: Option<&'a str>,
    /// Where a glTF file's buffers may lie. Without it, no file is opened.
    pub folder: Option<&'a Path>,
}

/// Reads whichever kind of file `bytes` hold, and adds what is doubtful to `warnings`.
pub fn parse(
    bytes: &[u8],
    options: &Options<'_>,
    warnings: &mut Vec<Problem>,
) -> Result<Recording, Problem> {
    if animation::is_binary(bytes) {
        return animation::parse_binary(bytes, options, warnings).map(Recording::Animation);
    }
    let (text, is_damaged) = text::decode(bytes)?;
    let recording = if animation::is_json(&text) {
        animation::parse(&text, None, options, warnings).map(Recording::Animation)
    } else if clip::is_clip(&text) {
        clip::parse(&text, warnings).map(Recording::Clip)
    } else {
        trace::parse(&text, options.decimal, warnings).map(Recording::Trace)
    };
    match recording {
        Err(Problem { line, cause }) if is_damaged => {
            Err(Problem { line, cause: format!("{cause}; also, {NOT_UTF_8}") })
        }
        // A trace has no names, so what could not be read in it was not needed.
        Ok(Recording::Clip(_) | Recording::Animation(_)) if is_damaged => {
            warnings.push(Problem::of_file(format!("names may look wrong, as {NOT_UTF_8}")));
            recording
        }
        _ => recording,
    }
}

/// The start of `text` in quotes, for a message.
fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
