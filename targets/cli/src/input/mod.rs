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
    bytes: Vec<u8>,
    options: &Options<'_>,
    warnings: &mut Vec<Problem>,
) -> Result<Recording, Problem> {
    if animation::is_binary(&bytes) {
        return animation::parse_binary(&bytes, options, warnings).map(Recording::Animation);
    }
    let (text, guessed_encoding) = text::decode(bytes)?;
    if animation::is_json(&text) {
        return animation::parse(&text, None, options, warnings).map(Recording::Animation);
    }
    let decimal = options.decimal;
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

/// The start of `text` in quotes, for a message.
fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
