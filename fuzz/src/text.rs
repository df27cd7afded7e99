//! What holds for every file that the command reads, trace or clip.

use libfuzzer_sys::fuzzer_mutate;
use posewire_cli::input::{self, DecimalMark, Options, Problem, Recording};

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
    if let Ok(text) = str::from_utf8(file)
        && !text.contains(['\r', '\u{FEFF}'])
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

/// Changes `data[..size]` and gives its new size. Byte mutations alone leave few files that parse,
/// so half of the time this changes a few words or lines of one of the `valid` files instead.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32, valid: &[Vec<u8>]) -> usize {
    let mut state = u64::from(seed);
    let mut below = |count: usize| {
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        (state >> 33) as usize % count
    };
    if below(2) == 0 {
        return fuzzer_mutate(data, size, most);
    }
    let mut file = valid[below(valid.len())].clone();
    for _ in 0..=below(3) {
        let ends: &[u8] = [&b"\n"[..], b" \t\n,;", b" \t\n,;"][below(3)];
        let mut pieces: Vec<_> = file.split_inclusive(|byte| ends.contains(byte)).collect();
        let (at, other) = (below(pieces.len()), pieces[below(pieces.len())]);
        let (&end, word) = pieces[at].split_last().expect("no piece is empty");
        let mut changed = [word, &[b'0'; 16]].concat();
        let (length, room) = (word.len().max(1), changed.len());
        let length = fuzzer_mutate(&mut changed, length, room);
        changed.splice(length.., [end]);
        match below(4) {
            0 => pieces.insert(at, other),
            1 => pieces[at] = other,
            _ => pieces[at] = &changed,
        }
        file = pieces.concat();
    }
    let size = file.len().min(most);
    data[..size].copy_from_slice(&file[..size]);
    size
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
        let options = Options { decimal, ..Options::default() };
        (input::parse(file, &options, &mut warnings), warnings)
    })
}
