//! Finds a trace's header, and with it the separator and the place of each column.

use super::table::{self, Separator};
use crate::input::{Problem, quoted, text};

const EXPECTED: &str = "tick,entity,parent,x,y,z,qx,qy,qz,qw";

/// A column that means something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Column {
    Tick,
    Entity,
    Parent,
    X,
    Y,
    Z,
    Qx,
    Qy,
    Qz,
    Qw,
    Teleport,
}

use Column::{Entity, Parent, Qw, Qx, Qy, Qz, Teleport, Tick, X, Y, Z};

impl Column {
    const ALL: [Self; 11] = [Tick, Entity, Parent, X, Y, Z, Qx, Qy, Qz, Qw, Teleport];
    pub(super) const POSITION: [Self; 3] = [X, Y, Z];
    pub(super) const ROTATION: [Self; 4] = [Qx, Qy, Qz, Qw];

    pub(super) fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The proper name, then those that stand in for it, the likeliest first.
    fn names(self) -> &'static [&'static str] {
        match self {
            Tick => &["tick", "ticks", "frame"],
            Entity => &["entity", "entityid", "id"],
            Parent => &["parent", "parentid", "parententity", "parententityid"],
            X => &["x", "posx", "positionx", "px"],
            Y => &["y", "posy", "positiony", "py"],
            Z => &["z", "posz", "positionz", "pz"],
            Qx => &["qx", "quatx", "rotx", "rotationx"],
            Qy => &["qy", "quaty", "roty", "rotationy"],
            Qz => &["qz", "quatz", "rotz", "rotationz"],
            Qw => &["qw", "quatw", "rotw", "rotationw"],
            Teleport => &["teleport", "teleports", "teleported", "isteleport"],
        }
    }
}

#[derive(Debug)]
pub(super) struct Header {
    pub(super) separator: Separator,
    /// The offset of the line after the header.
    pub(super) end: usize,
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
    places: [Option<usize>; Column::ALL.len()],
    /// Metres to a unit of x, y and z.
    pub(super) scale: [f64; 3],
}

impl Header {
    /// The line that names the most columns, up to the first that names all that are needed.
    pub(super) fn find(text: &str) -> Result<Self, Problem> {
        let mut best: Option<Self> = None;
        for (index, (start, line)) in text::lines(text, 0).take(text::PREAMBLE_LINES).enumerate() {
            let end = text.len().min(start + line.len() + 1);
            // NumPy writes the header as a comment.
            let names = line.trim_start_matches('#');
            for separator in Separator::ALL.into_iter().filter(|it| it.is_in(names)) {
                let header = Self::new(table::split(names, separator), separator, index + 1, end);
                if header.known() > best.as_ref().map_or(2, Self::known) {
                    best = Some(header);
                }
            }
            // A title that describes the columns gives way to a header below it.
            if let Some(header) = best.take_if(|best| best.missing().is_empty()) {
                return Self::find_below(text, &header).unwrap_or(header).check();
            }
        }
        let none = format!(
            "found neither a trace's header ({EXPECTED}) nor the HIERARCHY and ROOT of a BVH clip"
        );
        best.ok_or(Problem::at(1, none))?.check()
    }

    fn find_below(text: &str, above: &Self) -> Option<Self> {
        let (index, (start, line)) =
            (text::lines(text, above.end).enumerate()).find(|(_, (_, line))| {
                line.contains(char::is_alphanumeric) && !text::is_comment(line)
            })?;
        let end = text.len().min(start + line.len() + 1);
        let with = |by| Self::new(table::split(line, by), by, above.line + index + 1, end);
        Separator::ALL.into_iter().map(with).find(|header| header.missing().is_empty())
    }

    fn new(cells: Vec<String>, separator: Separator, line: usize, end: usize) -> Self {
        let keys: Vec<String> = cells.iter().map(|cell| key(cell)).collect();
        let exact = |name: &str| cells.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        let place = |name: &&str| exact(name).or_else(|| keys.iter().position(|key| key == name));
        let places = Column::ALL.map(|column| column.names().iter().find_map(place));
        Self { separator, end, line, cells, places, scale: [1.0; 3] }
    }

    pub(super) fn place(&self, column: Column) -> Option<usize> {
        self.places[column as usize]
    }

    /// Makes room for a first column that has no name.
    pub(super) fn skip_row_names(&mut self) {
        self.cells.insert(0, String::new());
        self.places.iter_mut().flatten().for_each(|place| *place += 1);
    }

    /// Ignored columns that may be meant for an optional one, which nothing else would miss.
    pub(super) fn near_misses(&self) -> impl Iterator<Item = Problem> {
        let absent = [Parent, Teleport].into_iter().filter(|&column| self.place(column).is_none());
        absent.map(Column::name).filter_map(|name| {
            let cell = quoted(self.cells.iter().find(|cell| key(cell).starts_with(name))?);
            let cause = format!("the column {cell} is ignored; to have it read, call it {name}");
            Some(Problem::at(self.line, cause))
        })
    }

    fn known(&self) -> usize {
        self.places.iter().flatten().count()
    }

    fn missing(&self) -> Vec<&'static str> {
        let has_rotation = Column::ROTATION.iter().any(|&column| self.place(column).is_some());
        let rotation = Column::ROTATION.into_iter().filter(|_| has_rotation);
        let needed = [Tick, Entity, X, Y, Z].into_iter().chain(rotation);
        needed.filter(|&column| self.place(column).is_none()).map(Column::name).collect()
    }

    fn check(mut self) -> Result<Self, Problem> {
        let fail = |cause: String| Problem::at(self.line, cause);
        let missing = self.missing().join(", ");
        if !missing.is_empty() {
            return Err(fail(format!("the header lacks {missing}; a trace has {EXPECTED}")));
        }
        for &place in self.places.iter().flatten() {
            let name = key(&self.cells[place]);
            // `x` is not in doubt beside `x'` or `x (m/s)`.
            let is_exact = |cell: &str| cell.eq_ignore_ascii_case(&name);
            let is_rival = |cell: &String| {
                if is_exact(&self.cells[place]) { is_exact(cell) } else { key(cell) == name }
            };
            if self.cells[place + 1..].iter().any(is_rival) {
                return Err(fail(format!("two columns are called {name}; rename one")));
            }
        }
        let units: Vec<String> = self.cells.iter().map(|cell| split_unit(cell).1.into()).collect();
        self.take_units(&units).map_err(|cause| Problem::at(self.line, cause))?;
        Ok(self)
    }

    /// Takes the positions' units from `units`, which has a cell for each column.
    pub(super) fn take_units(&mut self, units: &[impl AsRef<str>]) -> Result<(), String> {
        for (axis, column) in Column::POSITION.into_iter().enumerate() {
            let unit = self.place(column).and_then(|place| units.get(place));
            let unit = unit.map_or("", |unit| unit.as_ref());
            self.scale[axis] = match letters(unit).as_str() {
                "" | "float" | "double" | "real" | "number" => continue,
                "m" | "metre" | "metres" | "meter" | "meters" => 1.0,
                "cm" => 0.01,
                "mm" => 0.001,
                "km" => 1000.0,
                "ft" | "feet" => 0.3048,
                _ => {
                    let (name, unit) = (column.name(), quoted(unit));
                    return Err(format!("{name} is in {unit}; the units are m, cm, mm, km and ft"));
                }
            };
        }
        Ok(())
    }
}

/// `Pos. X (m)` gives `posx`.
fn key(cell: &str) -> String {
    letters(split_unit(cell).0)
}

pub(super) fn letters(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}

/// Parts `x (cm)`, `x [cm]` or `x_cm` into name and unit.
fn split_unit(cell: &str) -> (&str, &str) {
    let is_unit = |unit: &str| ["m", "cm", "mm", "km", "ft"].contains(&letters(unit).as_str());
    (cell.split_once(['(', '[']))
        .map(|(name, unit)| (name, unit.trim_end_matches([')', ']'])))
        .or_else(|| cell.rsplit_once(['_', ' ', '/']).filter(|(_, unit)| is_unit(unit)))
        .unwrap_or((cell, ""))
}
