//! Helpers that the test binaries share.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::path::PathBuf;
use std::{env, fs};

/// The path of a file in the reference data, whose folder `POSEWIRE_DATA` names. The data is not
/// part of the repository, so a test that calls this is `#[ignore]`d.
pub(crate) fn data_path(name: &str) -> PathBuf {
    let folder = env::var_os("POSEWIRE_DATA").expect("POSEWIRE_DATA must name the data folder");
    PathBuf::from(folder).join(name)
}

/// The cells of each row of a CSV file in the reference data, without the header.
pub(crate) fn data_rows(name: &str) -> Vec<Vec<String>> {
    let path = data_path(name);
    let text = fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let cells = |line: &str| line.split(',').map(str::to_owned).collect();
    let rows: Vec<_> = text.lines().skip(1).map(cells).collect();
    assert!(!rows.is_empty(), "{} has no rows", path.display());
    rows
}

/// The bytes that pairs of hex digits spell. White space between them is ignored.
pub(crate) fn hex(text: &str) -> Vec<u8> {
    let digits: String = text.split_whitespace().collect();
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).expect("two hex digits");
    (0..digits.len()).step_by(2).map(byte).collect()
}
