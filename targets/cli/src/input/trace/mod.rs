//! Traces: CSV with a row for each entity at each tick.

mod header;
mod rows;
mod table;

use std::collections::HashMap;

use posewire::Transform;
use serde::{Deserialize, Serialize};

use super::{DecimalMark, Problem, text};
use crate::limits;
use crate::terminal::counted;
use header::{Column, Header};

/// One entity at one tick.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// As the file numbers it.
    pub tick: i64,
    /// Never 0.
    pub entity: u32,
    /// 0 for the world.
    pub parent: u32,
    /// In metres, in the parent's space.
    pub transform: Transform,
    /// Where the row starts in the text.
    offset: u32,
}

/// Wherever the rows stand, and with NaN equal to NaN, so that a row equals its repeat.
impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        let content = |row: &Self| {
            let Transform { position: p, rotation: q, teleports } = row.transform;
            let numbers = [p.x, p.y, p.z, q.x, q.y, q.z, q.w].map(|x| (!x.is_nan()).then_some(x));
            (row.tick, row.entity, row.parent, teleports, numbers)
        };
        content(self) == content(other)
    }
}

/// What a trace's `teleport` column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Teleports {
    /// 1 at the tick of a teleport, otherwise 0.
    Flag,
    /// How often the entity has teleported.
    Counter,
}

/// Entities' transforms over time.
#[derive(Debug, PartialEq)]
pub struct Trace {
    /// At least one, ordered by tick and then by entity.
    pub rows: Vec<Row>,
    /// `None` without a `teleport` column.
    pub teleports: Option<Teleports>,
}

impl Trace {
    /// The rows of each tick that has any.
    pub fn by_tick(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.tick == b.tick)
    }
}

pub(super) fn parse(
    text: &str,
    decimal: Option<DecimalMark>,
    warnings: &mut Vec<Problem>,
) -> Result<Trace, Problem> {
    let text = &*table::without_line_quotes(text);
    let mut header = Header::find(text)?;
    let mut rows = rows::read(text, &mut header, decimal)?;
    if rows.is_empty() {
        return Err(Problem::at(header.line, "no rows follow the header"));
    }
    if header.place(Column::Qw).is_none() {
        let cause = "there are no columns qx, qy, qz and qw, so nothing turns";
        warnings.push(Problem::at(header.line, cause));
    }
    warnings.extend(header.near_misses());
    let mut checks = Checks { text, warnings };
    rows.sort_unstable_by_key(|row| (row.tick, row.entity, row.offset));
    checks.drop_repeats(&mut rows)?;
    let teleports = header.place(Column::Teleport).map(|_| count_teleports(&mut rows));
    let trace = Trace { rows, teleports };
    checks.limits(&trace)?;
    checks.values(&trace);
    checks.structure(&trace);
    Ok(trace)
}

/// Turns flags into the counter that goes on the wire. Zeros and ones are flags, unless ones last
/// and never fall back, as a counter's do.
fn count_teleports(rows: &mut [Row]) -> Teleports {
    let mut latest = HashMap::new();
    let (mut lasts, mut falls) = (false, false);
    for row in rows.iter() {
        let now = row.transform.teleports;
        if now > 1 {
            return Teleports::Counter;
        }
        let before = latest.insert(row.entity, now);
        lasts |= before == Some(1) && now == 1;
        falls |= before == Some(1) && now == 0;
    }
    if lasts && !falls {
        return Teleports::Counter;
    }
    latest.clear();
    for row in rows {
        let count = latest.entry(row.entity).or_default();
        *count += row.transform.teleports;
        row.transform.teleports = *count;
    }
    Teleports::Flag
}

/// What can be wrong with rows that each read well.
struct Checks<'a> {
    text: &'a str,
    warnings: &'a mut Vec<Problem>,
}

impl Checks<'_> {
    fn line(&self, row: &Row) -> usize {
        text::line_at(self.text, row.offset as usize)
    }

    /// Warns once, at the first of `rows`.
    fn warn<'r>(&mut self, mut rows: impl Iterator<Item = &'r Row>, cause: &str) {
        let Some(first) = rows.next() else { return };
        let cause = match rows.count() {
            0 => cause.into(),
            more => format!("{cause} (and on {})", counted(more, "more line")),
        };
        self.warnings.push(Problem::at(self.line(first), cause));
    }

    fn drop_repeats(&mut self, rows: &mut Vec<Row>) -> Result<(), Problem> {
        let key = |row: &Row| (row.tick, row.entity);
        let repeats = || rows.array_windows().filter(|[a, b]| key(a) == key(b));
        if let Some([first, second]) = repeats().find(|[a, b]| a != b) {
            let (entity, tick, line) = (first.entity, first.tick, self.line(first));
            let cause =
                format!("entity {entity} already has a row for tick {tick}, on line {line}");
            return Err(Problem::at(self.line(second), cause));
        }
        self.warn(repeats().map(|[_, second]| second), "the row repeats another and is read once");
        rows.dedup_by_key(|row| key(row));
        Ok(())
    }

    fn limits(&self, trace: &Trace) -> Result<(), Problem> {
        let (first, last) = (&trace.rows[0], &trace.rows[trace.rows.len() - 1]);
        if last.tick.abs_diff(first.tick) >= limits::TICK_SPAN.into() {
            let (from, to, limit) = (first.tick, last.tick, limits::TICK_SPAN);
            let cause = format!("ticks run from {from} to {to}; the limit is a span of {limit}");
            return Err(Problem::at(self.line(last), cause));
        }
        if let Some(row) = trace.by_tick().find_map(|rows| rows.get(limits::ENTITIES)) {
            let (tick, limit) = (row.tick, limits::ENTITIES);
            let cause = format!("tick {tick} has more entities than the limit of {limit}");
            return Err(Problem::at(self.line(row), cause));
        }
        Ok(())
    }

    fn values(&mut self, trace: &Trace) {
        let length = |row: &Row| row.transform.rotation.dot(row.transform.rotation).sqrt();
        let is_finite = |row: &Row| row.transform.position.is_finite() && length(row).is_finite();
        self.warn(
            trace.rows.iter().filter(|row| !is_finite(row)),
            "a value is not finite; a defined one is sent, and left out of the errors",
        );
        self.warn(
            trace.rows.iter().filter(|row| is_finite(row) && (length(row) - 1.0).abs() > 0.05),
            "the rotation is not a unit quaternion; it is normalised, and zero is the identity",
        );
    }

    fn structure(&mut self, trace: &Trace) {
        let orphans = trace.by_tick().flat_map(|rows| {
            let exists = |id| rows.binary_search_by_key(&id, |row| row.entity).is_ok();
            rows.iter().filter(move |row| row.parent != 0 && !exists(row.parent))
        });
        self.warn(orphans, "the parent has no row at this tick, so the child is held where it was");

        let ticks: Vec<i64> = trace.by_tick().map(|rows| rows[0].tick).collect();
        let step = ticks.array_windows().map(|[a, b]| b - a).min().unwrap_or(1);
        if step > 1 && ticks.len() > 2 {
            self.warnings.push(Problem::of_file(format!(
                "ticks are {step} or more apart, and a tick without a row means that the entity \
                 is gone; number them in steps of 1 and give their rate with --tick-rate"
            )));
        }
    }
}
