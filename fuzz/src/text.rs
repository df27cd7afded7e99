//! What holds for every file that the command reads, trace or clip.

use posewire_cli::input::{self, DecimalMark, Problem, Recording};

use crate::bounds;

/// Parses a file within the bounds, and checks its messages and that the way of saving is no
/// part of its meaning.
pub fn parse(file: &[u8], decimal: Option<DecimalMark>) -> Option<Recording> {
    let (outcome, warnings) = parse_once(file, decimal);
    let lines = 1 + file.iter().filter(|byte| b"\r\n".contains(byte)).count();
    for problem in warnings.iter().chain(outcome.as_ref().err()) {
        assert!(problem.line.is_none_or(|line| (1..=lines).contains(&line)), "{problem}");
        assert!((1..1000).contains(&problem.cause.len()), "{problem}");
    }
    let recording = outcome.ok()?;
    // With a zero in it, valid UTF-8 may well be UTF-16.
    if let Ok(text) = str::from_utf8(file)
        && !text.contains(['\r', '\0'])
    {
        let (again, warnings_again) = parse_once(&as_windows_saves(text), decimal);
        assert_eq!((again.as_ref(), warnings_again), (Ok(&recording), warnings));
    }
    Some(recording)
}

/// Parses what a target has written from a recording.
pub fn parse_written(text: &str) -> Recording {
    let (outcome, _) = parse_once(text.as_bytes(), None);
    outcome.unwrap_or_else(|problem| panic!("{problem}, in\n{text}"))
}

/// UTF-16 with a byte-order mark and CRLF.
pub fn as_windows_saves(text: &str) -> Vec<u8> {
    let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn parse_once(
    file: &[u8],
    decimal: Option<DecimalMark>,
) -> (Result<Recording, Problem>, Vec<Problem>) {
    bounds::within((64 << 10) + 256 * file.len(), || {
        let mut warnings = Vec::new();
        (input::parse(file.to_vec(), decimal, &mut warnings), warnings)
    })
}
