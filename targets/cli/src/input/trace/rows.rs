//! Reads the rows below a trace's header.

use posewire::{Quat, Transform, Vec3};

use super::Row;
use super::header::{Column, Header, letters};
use super::table::{Cells, Rows, Separator};
use crate::input::{DecimalMark, Problem, quoted, text};
use crate::terminal::Progress;

/// The largest integer that a spreadsheet keeps exactly.
const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;

/// The rows in the file's order. `teleports` holds the column's value as it stands.
pub(super) fn read(
    text: &str,
    header: &mut Header,
    decimal: Option<DecimalMark>,
) -> Result<Vec<Row>, Problem> {
    if has_row_names(text, header) {
        header.skip_row_names();
    }
    let mark = decimal.or_else(|| evident_mark(text, header)).unwrap_or(DecimalMark::Point);
    let mut table = Rows::new(text, header.end, header.separator);
    let mut rows = Vec::new();
    let mut progress = Progress::new(text.len() as u64, "bytes read");
    while let Some(cells) = table.next() {
        progress.set(cells.offset as u64);
        let fail = |cause| Problem::at(text::line_at(text, cells.offset), cause);
        if swallows_rows(&cells, header) {
            return Err(fail("a quote opens here and takes in the rows below; close it".into()));
        }
        match (RowReader { cells: &cells, header, mark, is_mark_given: decimal.is_some() }).row() {
            Ok(row) => rows.push(row),
            Err(_) if is_decoration(&cells, header) => {}
            Err(_) if rows.is_empty() && !cells.text.contains(char::is_numeric) => {
                header.take_units(&cells.iter().collect::<Vec<_>>()).map_err(fail)?;
            }
            Err(cause) => return Err(fail(cause)),
        }
    }
    Ok(rows)
}

/// R starts each row with its number in quotes, and gives that column no cell in the header.
fn has_row_names(text: &str, header: &Header) -> bool {
    Rows::new(text, header.end, header.separator).next().is_some_and(|row| {
        let is_all_quoted = row.text.matches('"').count() >= 2 * header.cells.len();
        row.len() == header.cells.len() + 1 && row.text.starts_with('"') && !is_all_quoted
    })
}

/// The decimal mark of the first position or rotation that can be read in one way only.
fn evident_mark(text: &str, header: &Header) -> Option<DecimalMark> {
    let columns = Column::POSITION.into_iter().chain(Column::ROTATION);
    let places: Vec<usize> = columns.filter_map(|column| header.place(column)).collect();
    let mut table = Rows::new(text, header.end, header.separator);
    loop {
        let cells = table.next()?;
        let mut marked = places.iter().filter_map(|&place| cells.get(place));
        let mark = marked.find_map(|cell| {
            cell.contains(['.', ',']).then(|| DecimalMark::shown_by(cell)).flatten()
        });
        if mark.is_some() {
            return mark;
        }
    }
}

/// Whether a cell of several lines holds what looks like a whole row.
fn swallows_rows(cells: &Cells<'_>, header: &Header) -> bool {
    let Separator::Byte(separator) = header.separator else { return false };
    let is_row = |line: &str| line.bytes().filter(|&byte| byte == separator).count() >= 4;
    cells.text.contains('\n') && cells.iter().any(|cell| cell.lines().skip(1).any(is_row))
}

/// A blank row, a rule, a comment, or the header again.
fn is_decoration(cells: &Cells<'_>, header: &Header) -> bool {
    !cells.text.contains(char::is_alphanumeric)
        || text::is_comment(cells.text)
        || cells.iter().map(letters).eq(header.cells.iter().map(|cell| letters(cell)))
}

struct RowReader<'a> {
    cells: &'a Cells<'a>,
    header: &'a Header,
    mark: DecimalMark,
    is_mark_given: bool,
}

impl RowReader<'_> {
    fn row(&self) -> Result<Row, String> {
        self.check_width()?;
        let tick = self.whole(Column::Tick)?;
        let entity = self.id(Column::Entity)?;
        if entity == 0 {
            return Err("entity is 0, which stands for the world; number entities from 1".into());
        }
        let mut position = [0.0; 3];
        for (axis, column) in Column::POSITION.into_iter().enumerate() {
            position[axis] = (self.measure(column)? * self.header.scale[axis]) as f32;
        }
        let [x, y, z] = position;
        let (position, rotation) = (Vec3::new(x, y, z), self.rotation()?);
        let transform = Transform { position, teleports: self.teleport()?, rotation };
        let offset = self.cells.offset as u32;
        Ok(Row { tick, entity, parent: self.parent()?, transform, offset })
    }

    fn check_width(&self) -> Result<(), String> {
        // Only for an odd row, since a header may end in thousands of empty cells.
        let named = || self.header.cells.iter().rposition(|name| !name.is_empty()).unwrap_or(0) + 1;
        let (found, width) = (self.cells.len(), self.header.cells.len());
        let is_long = found > width && self.cells.iter().skip(named()).any(|cell| !cell.is_empty());
        // Between spaces, an empty cell shifts the rest.
        let is_short = found < width && self.header.separator == Separator::Spaces;
        if is_long || is_short {
            let is_commas = self.header.separator == Separator::Byte(b',');
            let hint = if is_commas { "; decimal commas need semicolons or quotes" } else { "" };
            return Err(format!("the row has {found} values and the header {}{hint}", named()));
        }
        Ok(())
    }

    fn cell(&self, column: Column) -> Option<&str> {
        self.cells.get(self.header.place(column)?)
    }

    fn number(&self, column: Column) -> Result<(f64, &str), String> {
        let name = column.name();
        let cell = self.cell(column).ok_or_else(|| format!("the row ends before {name}"))?;
        let value = self.mark.parse(cell).ok_or_else(|| match cell {
            "" => format!("{name} is empty"),
            _ if self.mark.other().parse(cell).is_some() => {
                format!("{name} is {}, and other numbers have another decimal mark", quoted(cell))
            }
            _ => format!("{name} is {}, which is not a number", quoted(cell)),
        })?;
        Ok((value, cell))
    }

    fn measure(&self, column: Column) -> Result<f64, String> {
        let (value, cell) = self.number(column)?;
        if !self.is_mark_given && self.mark.doubts(cell) {
            return Err(format!(
                "{} is {}, whose mark may part thousands or decimals; \
                 give --decimal point or --decimal comma",
                column.name(),
                quoted(cell)
            ));
        }
        Ok(value)
    }

    fn whole(&self, column: Column) -> Result<i64, String> {
        let (value, cell) = self.number(column)?;
        if value.fract() == 0.0 && value.abs() < LARGEST_WHOLE {
            return Ok(value as i64);
        }
        let not_whole = || format!("{} is {}, not a whole number", column.name(), quoted(cell));
        cell.parse().map_err(|_| not_whole())
    }

    fn id(&self, column: Column) -> Result<u32, String> {
        let id = self.whole(column)?;
        u32::try_from(id)
            .map_err(|_| format!("{} is {id}; ids are 1 to {}", column.name(), u32::MAX))
    }

    fn parent(&self) -> Result<u32, String> {
        match self.cell(Column::Parent) {
            Some(cell) if !is_absent(cell) && self.mark.parse(cell) != Some(-1.0) => {
                self.id(Column::Parent)
            }
            _ => Ok(0),
        }
    }

    fn rotation(&self) -> Result<Quat, String> {
        if self.header.place(Column::Qw).is_none() {
            return Ok(Quat::IDENTITY);
        }
        let [x, y, z, w] = Column::ROTATION.map(|column| self.measure(column));
        Ok(Quat::new(x? as f32, y? as f32, z? as f32, w? as f32))
    }

    fn teleport(&self) -> Result<u32, String> {
        match self.cell(Column::Teleport) {
            None => Ok(0),
            Some(cell) if is_absent(cell) => Ok(0),
            Some(cell) if is_any(cell, &["false", "f", "no"]) => Ok(0),
            Some(cell) if is_any(cell, &["true", "t", "yes"]) => Ok(1),
            Some(cell) => (self.id(Column::Teleport))
                .map_err(|_| format!("teleport is {}; write 0 or 1", quoted(cell))),
        }
    }
}

fn is_absent(cell: &str) -> bool {
    is_any(cell, &["", "-", "none", "null", "na", "n/a", "nan", "\\N"])
}

fn is_any(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}
