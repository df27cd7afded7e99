//! The CSV of `--out`.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use posewire::record::{Layout, PoseLayout, Role};
use posewire::{Quat, Transform, Vec3};

use crate::connection::Connection;
use crate::decoder::{Decoder, Held};
use crate::input::Teleports;
use crate::output::Output;
use crate::snapshot::Snapshot;
use crate::terminal::plain;

pub(super) struct Export<'a> {
    to: Output,
    table: Table<'a>,
}

/// The first that the manifest allows.
enum Table<'a> {
    /// It remembers each entity's teleport counter, to turn it back into a flag.
    Trace { teleports: Option<Teleports>, counters: HashMap<u32, u32> },
    /// A clip's one character needs no column for its id.
    Poses { joints: Vec<String>, has_ids: bool },
    /// Each record type, with its name and those of its lanes.
    Values(Vec<(Layout<'a>, Vec<String>)>),
}

impl<'a> Export<'a> {
    pub(super) fn new(connection: &Connection<'a>, mut to: Output) -> Result<Self> {
        let table = if connection.transform_layouts().next().is_some() {
            let teleports = connection.notes.teleports;
            let extra = if teleports.is_some() { ",teleport" } else { "" };
            writeln!(to, "tick,entity,parent,x,y,z,qx,qy,qz,qw{extra}")?;
            Table::Trace { teleports, counters: HashMap::new() }
        } else if connection.pose_layouts().next().is_some() {
            let has_ids = !connection.notes.is_replay();
            writeln!(to, "tick,{}slot,joint,qx,qy,qz,qw", if has_ids { "entity," } else { "" })?;
            // A part's count comes first, and then four lanes for each slot.
            let slots = |part: PoseLayout<'_>| {
                connection.lane_names(part.layout()).into_iter().skip(1).step_by(4)
            };
            let joints = connection.pose_layouts().flat_map(slots).map(|it| cell(&it)).collect();
            Table::Poses { joints, has_ids }
        } else {
            writeln!(to, "tick,entity,record,field,value")?;
            let labels = |layout| (layout, value_labels(connection, layout));
            Table::Values(connection.layouts().map(labels).collect())
        };
        Ok(Self { to, table })
    }

    /// Writes a tick's rows. In world space, no parents are named.
    pub(super) fn write(
        &mut self,
        tick: i64,
        (snapshot, is_world): (&Snapshot, bool),
        (receiver, entities): (&impl Decoder, &[Held]),
    ) -> Result<()> {
        let to = &mut self.to;
        match &mut self.table {
            Table::Trace { teleports, counters } => {
                for (id, parent, Transform { position, teleports: count, rotation }) in
                    snapshot.placed()
                {
                    let (Vec3 { x, y, z }, parent) = (position, if is_world { 0 } else { parent });
                    write!(to, "{tick},{id},{parent},{x},{y},{z},{}", Cells(rotation))?;
                    match teleports {
                        None => writeln!(to)?,
                        Some(Teleports::Counter) => writeln!(to, ",{count}")?,
                        Some(Teleports::Flag) => {
                            let before = counters.insert(id, count).unwrap_or(0);
                            writeln!(to, ",{}", u8::from(before != count))?;
                        }
                    }
                }
            }
            Table::Poses { joints, has_ids } => {
                for (id, pose) in snapshot.posed.iter().zip(&snapshot.poses) {
                    let id = if *has_ids { format!("{id},") } else { String::new() };
                    for (slot, &rotation) in pose.iter().enumerate() {
                        let joint = joints.get(slot).map_or("", String::as_str);
                        writeln!(to, "{tick},{id}{slot},{joint},{}", Cells(rotation))?;
                    }
                }
            }
            Table::Values(types) => {
                for (Held { id, .. }, (layout, labels)) in
                    entities.iter().flat_map(|entity| types.iter().map(move |it| (entity, it)))
                {
                    let values = receiver.levels(layout, *id).map(|levels| values(*layout, levels));
                    for (label, value) in labels.iter().zip(values.unwrap_or_default()) {
                        writeln!(to, "{tick},{id},{label},{value}")?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Output {
        self.to
    }
}

struct Cells(Quat);

impl std::fmt::Display for Cells {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Quat { x, y, z, w } = self.0;
        write!(f, "{x},{y},{z},{w}")
    }
}

/// The cells `record,field` for each of [`values`].
fn value_labels(connection: &Connection<'_>, layout: Layout<'_>) -> Vec<String> {
    let mut names = connection.lane_names(layout);
    for (at, _) in layout.lanes().enumerate().filter(|(_, lane)| lane.role == Role::Dropped) {
        names[at..].iter_mut().zip([".x", ".y", ".z", ".w"]).for_each(|(name, axis)| *name += axis);
    }
    names.iter().map(|name| format!("{},{}", cell(layout.name()), cell(name))).collect()
}

/// A number for each lane. The four of a rotation give its x, y, z and w.
fn values(layout: Layout<'_>, levels: &[u32]) -> Vec<f64> {
    let lanes: Vec<_> = layout.lanes().collect();
    let mut values: Vec<f64> =
        lanes.iter().zip(levels).map(|(it, &level)| it.value(level)).collect();
    for (at, [first, second]) in lanes.array_windows().enumerate() {
        if let (Role::Dropped, Role::Component(rotation)) = (first.role, second.role) {
            let Quat { x, y, z, w } = rotation.dequantize([0, 1, 2, 3].map(|i| levels[at + i]));
            values[at..at + 4].copy_from_slice(&[x, y, z, w].map(f64::from));
        }
    }
    values
}

/// A name as one cell that a spreadsheet shows as text, and does not run as a formula.
fn cell(name: &str) -> String {
    let guard = if name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let text = format!("{guard}{}", plain(name));
    // Some locales part cells at semicolons.
    if text.contains([',', ';', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
