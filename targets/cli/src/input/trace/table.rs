//! Splits text into rows of cells.

use std::borrow::Cow;

use csv::StringRecord;

use crate::input::text;

/// What stands between cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Byte(u8),
    /// Any run of white space, as in aligned columns.
    Spaces,
}

impl Separator {
    pub(super) const ALL: [Self; 5] =
        [Self::Byte(b','), Self::Byte(b';'), Self::Byte(b'\t'), Self::Byte(b'|'), Self::Spaces];

    /// Whether it may part `line`, which is far quicker to tell than to start a CSV reader.
    pub(super) fn is_in(self, line: &str) -> bool {
        match self {
            Self::Byte(byte) => line.as_bytes().contains(&byte),
            Self::Spaces => true,
        }
    }
}

/// The rows of a text from some offset on.
pub(super) struct Rows<'a> {
    text: &'a str,
    /// Where the CSV reader started, or where the next line does.
    offset: usize,
    csv: Option<csv::Reader<&'a [u8]>>,
    cells: StringRecord,
}

/// One row, which is more than one line if a quoted cell is.
pub(super) struct Cells<'a> {
    pub(super) offset: usize,
    pub(super) text: &'a str,
    cells: &'a StringRecord,
}

impl<'a> Cells<'a> {
    pub(super) fn get(&self, place: usize) -> Option<&'a str> {
        self.cells.get(place).map(unwrap)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.cells.iter().map(unwrap)
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }
}

impl<'a> Rows<'a> {
    pub(super) fn new(text: &'a str, offset: usize, separator: Separator) -> Self {
        let csv = match separator {
            Separator::Spaces => None,
            Separator::Byte(byte) => Some(
                (csv::ReaderBuilder::new().delimiter(byte).has_headers(false).flexible(true))
                    .from_reader(&text.as_bytes()[offset..]),
            ),
        };
        Self { text, offset, csv, cells: StringRecord::new() }
    }

    pub(super) fn next(&mut self) -> Option<Cells<'_>> {
        let (start, end) = if let Some(csv) = &mut self.csv {
            let start = csv.position().byte() as usize;
            // Text in memory cannot fail to be read, nor to be UTF-8 between ASCII separators.
            csv.read_record(&mut self.cells).ok().filter(|&more| more)?;
            (self.offset + start, self.offset + csv.position().byte() as usize)
        } else {
            self.text.get(self.offset..)?;
            let (start, line) = text::lines(self.text, self.offset).next()?;
            self.cells.clear();
            self.cells.extend(line.split_ascii_whitespace());
            self.offset += line.len() + 1;
            (start, start + line.len())
        };
        let text = self.text.get(start..end)?.trim_start_matches('\n');
        Some(Cells { offset: end - text.len(), text: text.trim_end(), cells: &self.cells })
    }
}

/// The cells of one line.
pub(super) fn split(line: &str, separator: Separator) -> Vec<String> {
    // No header is this long, and a file without line ends should not be copied five times.
    let line = &line[..line.floor_char_boundary(1 << 16)];
    let mut rows = Rows::new(line, 0, separator);
    rows.next().map(|row| row.iter().map(String::from).collect()).unwrap_or_default()
}

/// A spreadsheet that took each line for one cell puts it in quotes. This takes those off.
pub(super) fn without_line_quotes(text: &str) -> Cow<'_, str> {
    fn inside(line: &str) -> Option<&str> {
        let inside = line.strip_prefix('"')?.strip_suffix('"')?;
        inside.split("\"\"").all(|part| !part.contains('"')).then_some(inside)
    }

    let last = text.trim_end().lines().next_back().and_then(inside);
    if last.is_none_or(|row| row.matches([',', ';', '\t']).count() < 4) {
        return text.into();
    }
    let unquoted = |line| inside(line).map_or(line.into(), |row| row.replace("\"\"", "\""));
    text.lines().map(|line| unquoted(line) + "\n").collect()
}

/// Strips padding, and the quotes that a CSV reader leaves on a cell after a space.
fn unwrap(cell: &str) -> &str {
    // A spreadsheet that did not know the separator pads each row with its own.
    cell.trim_end_matches([',', ';']).trim().trim_matches('"')
}
