//! From a file's bytes to text whose lines end in `\n`.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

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

/// The text, and the name of its encoding if that had to be guessed.
pub(super) fn decode(bytes: Vec<u8>) -> Result<(String, Option<&'static str>), Problem> {
    if let Some((_, cause)) = OTHER_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(Problem::of_file(*cause));
    }
    let mut guessed = None;
    let mut text = if let Some(rest) = bytes.strip_prefix(b"\xFF\xFE\0\0") {
        utf32(rest, u32::from_le_bytes)
    } else if let Some(rest) = bytes.strip_prefix(b"\0\0\xFE\xFF") {
        utf32(rest, u32::from_be_bytes)
    } else if let Some(encoding) = evident_encoding(&bytes) {
        encoding.decode(&bytes).0.into_owned()
    } else {
        String::from_utf8(bytes).unwrap_or_else(|error| {
            let encoding = guess_encoding(error.as_bytes(), error.utf8_error().valid_up_to());
            guessed = Some(encoding.name());
            encoding.decode(error.as_bytes()).0.into_owned()
        })
    };
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // Files that were joined have a byte-order mark in the middle.
    if text.contains('\u{FEFF}') {
        text = text.replace('\u{FEFF}', "");
    }
    // An editor that took the mark for Latin-1 has spelled it out.
    text.drain(..text.len() - text.trim_start_matches("ï»¿").len());
    // DOS ends a file with Ctrl-Z, and a C string with NUL.
    text.truncate(text.trim_end_matches(['\x1A', '\0']).len());
    if text.trim().is_empty() {
        return Err(Problem::at(1, "the file is empty"));
    }
    if text.bytes().take(1024).filter(|&byte| byte < b'\t').count() > 8 {
        return Err(Problem::at(1, "this is not text; expected a CSV trace, a BVH clip or glTF"));
    }
    Ok((text, guessed))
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

/// Whether a line is a comment, or the fence of a Markdown block.
pub(super) fn is_comment(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches('"');
    // A spreadsheet's #N/A or #REF! is a value that went missing.
    let is_error_value = ["#N/A", "#NV", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NAME?"]
        .iter()
        .any(|error| line.starts_with(error));
    !is_error_value && ["#", "//", "```"].iter().any(|mark| line.starts_with(mark))
}

/// From a byte-order mark, or from the zeros that UTF-16 puts beside ASCII.
fn evident_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return Some(encoding);
    }
    let (pairs, _) = bytes[..bytes.len().min(512)].as_chunks::<2>();
    let mostly_zero = |side: usize| {
        pairs.iter().filter(|pair| pair[side] == 0 && pair[1 - side] != 0).count() > pairs.len() / 2
    };
    [UTF_16BE, UTF_16LE].into_iter().zip([0, 1]).find(|(_, side)| mostly_zero(*side)).map(|x| x.0)
}

fn guess_encoding(bytes: &[u8], first_invalid: usize) -> &'static Encoding {
    let sample = first_invalid.saturating_sub(1 << 16)..bytes.len().min(first_invalid + (1 << 16));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[sample], false);
    detector.guess(None, Utf8Detection::Deny)
}

fn utf32(bytes: &[u8], code: fn([u8; 4]) -> u32) -> String {
    let (units, _) = bytes.as_chunks();
    units.iter().map(|&unit| char::from_u32(code(unit)).unwrap_or('\u{FFFD}')).collect()
}
