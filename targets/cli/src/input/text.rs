//! From a file's bytes to text whose lines end in `\n`.

use std::borrow::Cow;

use super::Problem;

/// How far down a trace's header or a clip's hierarchy may start.
pub(super) const PREAMBLE_LINES: usize = 1000;

/// What is often given by mistake, by its first bytes.
const OTHER_FORMATS: [(&[u8], &str); 7] = [
    (b"\x89PWR", "this is a packet dump; open it with `posewire inspect`"),
    (b"PK\x03\x04", "this is a workbook or a zip archive; save the table as CSV"),
    (b"\xD0\xCF\x11\xE0", "this is an Excel workbook; save the table as CSV"),
    (b"\x1F\x8B", "this is compressed with gzip; unpack it first"),
    (b"\x28\xB5\x2F\xFD", "this is compressed with zstd; unpack it first"),
    (b"Kaydara FBX", "this is FBX; export the clip as glTF or BVH"),
    (b"version https://git-lfs", "this is a Git LFS pointer; run `git lfs pull`"),
];

/// The text, and whether it has bytes that are not UTF-8. Those become U+FFFD, which is no part of
/// any number. A byte-order mark may say that the file is UTF-16.
pub(super) fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, bool), Problem> {
    if let Some((_, cause)) = OTHER_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(Problem::of_file(*cause));
    }
    let (mut text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if text.trim().is_empty() {
        return Err(Problem::at(1, "the file is empty"));
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if let Some(zero) = text.find('\0') {
        let cause = "this is not UTF-8 text; save a CSV trace, a BVH clip or glTF as UTF-8";
        return Err(Problem::at(line_at(&text, zero), cause));
    }
    Ok((text, is_damaged))
}

/// The number of the line that holds byte `offset`.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Each line without its end, and the offset at which it starts.
pub(super) fn lines(text: &str, from: usize) -> impl Iterator<Item = (usize, &str)> + Clone {
    text[from..].split('\n').scan(from, |next, line| {
        let start = *next;
        *next += line.len() + 1;
        Some((start, line))
    })
}

/// Whether a line is a comment.
pub(super) fn is_comment(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches('"');
    // A spreadsheet's #N/A or #REF! is a value that went missing.
    let is_error_value = ["#N/A", "#NV", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NAME?"]
        .iter()
        .any(|error| line.starts_with(error));
    !is_error_value && ["#", "//"].iter().any(|mark| line.starts_with(mark))
}
