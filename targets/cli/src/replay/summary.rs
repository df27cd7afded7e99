//! What a replay found, as JSON, as text and for the report.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use posewire::Backend;
use posewire::record::PrecisionTable;
use serde::Serialize;

use super::errors::{Errors, Histogram, Measure};
use super::server::Server;
use super::survey::Survey;
use super::tips::{self, Joints};
use crate::args;
use crate::client::Client;
use crate::connection::Connection;
use crate::report::Report;
use crate::terminal::{Warnings, grouped, line};
use crate::traffic::{LISTED_ENTITIES, Parts, Totals};

/// Its fields are the keys of `--json`.
#[derive(Serialize)]
pub(super) struct Summary<'a> {
    #[serde(flatten)]
    totals: Totals,
    raw_float_bytes: u64,
    whole_record_bytes: u64,
    max_position_error_m: f64,
    mean_position_error_m: f64,
    max_rotation_error_deg: f64,
    mean_rotation_error_deg: f64,
    max_position_drift_m: f64,
    max_rotation_drift_deg: f64,
    max_position_drift_tick: Option<i64>,
    max_rotation_drift_tick: Option<i64>,
    #[serde(flatten)]
    joints: Option<Joints>,
    clamped_values: u64,
    held_back_updates: u64,
    gave_up: bool,
    backend: &'static str,
    us_per_1000_entities: Times,
    #[serde(flatten)]
    parts: Parts,
    warnings: &'a Warnings,
    #[serde(skip)]
    errors: &'a Errors<'a>,
    /// The table that `--tip-error` led to.
    #[serde(skip)]
    fitted: Option<PrecisionTable>,
    #[serde(skip)]
    records: String,
}

#[derive(Serialize)]
struct Times {
    capture: f64,
    write: f64,
    read: f64,
}

/// What the page's `Fidelity` type describes.
#[derive(Serialize)]
pub(super) struct Fidelity<'a> {
    raw_float_bytes: u64,
    whole_record_bytes: u64,
    errors: Vec<Histogram<'a>>,
    joints: Option<&'a Joints>,
}

impl<'a> Summary<'a> {
    pub(super) fn new(
        connection: &Connection<'_>,
        (server, client): (&Server<'_>, &Client<'_>),
        survey: &Survey,
        errors: &'a Errors<'a>,
        backend: Backend,
        is_settled: bool,
        warnings: &'a Warnings,
    ) -> Self {
        let transform = connection.transform_layouts().map(|it| (survey.transforms, 7, it.bits()));
        let pose = connection.pose_layouts().map(|it| (survey.poses, 4 * it.slots(), it.bits()));
        let (mut floats, mut whole_bits) = (0, 0);
        for (records, floats_each, bits_each) in transform.chain(pose) {
            floats += records * floats_each as u64;
            whole_bits += records * u64::from(bits_each);
        }
        let thousands = survey.transforms.max(survey.poses) as f64 / 1000.0;
        let micros = |time: Duration| time.as_secs_f64() * 1e6 / thousands;
        let totals = client.traffic.totals(connection, client.tick());
        let tick_of = |it: &Measure| it.worst.map(|worst| connection.notes.tick_name(worst.tick));
        let table = server.layouts.table;
        Self {
            totals: Totals { entities: survey.entities, ..totals },
            raw_float_bytes: 4 * floats,
            whole_record_bytes: whole_bits.div_ceil(8),
            max_position_error_m: errors.position.layout.max,
            mean_position_error_m: errors.position.layout.mean(),
            max_rotation_error_deg: errors.rotation.layout.max,
            mean_rotation_error_deg: errors.rotation.layout.mean(),
            max_position_drift_m: errors.position.drift(),
            max_rotation_drift_deg: errors.rotation.drift(),
            max_position_drift_tick: tick_of(&errors.position),
            max_rotation_drift_tick: tick_of(&errors.rotation),
            joints: errors.tips.as_ref().zip(table).map(|(tips, table)| tips.joints(&table)),
            clamped_values: server.history.counters().clamped,
            held_back_updates: server.sender.counters().held_back,
            gave_up: !is_settled,
            backend: backend.name(),
            us_per_1000_entities: Times {
                capture: micros(server.capturing),
                write: micros(server.writing),
                read: micros(client.busy),
            },
            parts: client.traffic.parts(connection, LISTED_ENTITIES),
            warnings,
            errors,
            fitted: table.filter(|_| server.layouts.compensation.is_some()),
            records: connection.describe_records(),
        }
    }

    pub(super) fn print(&self, to: &mut dyn Write, title: &str, args: &args::Replay) -> Result<()> {
        self.totals.print(to, title)?;
        let share = |of: u64| 100.0 * self.totals.wire_bytes as f64 / of as f64;
        let (raw, whole) = (share(self.raw_float_bytes), share(self.whole_record_bytes));
        line(to, "size", format_args!("{raw:.1}% of raw floats, {whole:.1}% of whole records"))?;

        if let Some(tick) = self.max_position_drift_tick {
            line(to, "position error", describe(&self.errors.position, 100.0, " cm", tick))?;
        }
        if let Some(tick) = self.max_rotation_drift_tick {
            line(to, "rotation error", describe(&self.errors.rotation, 1.0, "°", tick))?;
        }
        self.joints.iter().try_for_each(|joints| joints.print(to))?;

        let Times { capture, write, read } = self.us_per_1000_entities;
        let times = format!("capture {capture:.1}, write {write:.1}, read {read:.1}");
        let build = if cfg!(debug_assertions) { " (a debug build)" } else { "" };
        line(to, "speed", format_args!("{times} µs per 1,000 entities{build}"))?;
        line(to, "backend", self.backend)?;
        for (label, value) in self.settings(args) {
            line(to, label, value)?;
        }
        if let Some(table) = &self.fitted {
            writeln!(to, "\n{}", tips::as_code(table, args.layout.grid()))?;
        }
        Ok(())
    }

    pub(super) fn report<'r>(
        &'r self,
        title: &'r str,
        args: &args::Replay,
    ) -> Report<'r, Fidelity<'r>> {
        let fidelity = Fidelity {
            raw_float_bytes: self.raw_float_bytes,
            whole_record_bytes: self.whole_record_bytes,
            errors: self.errors.histograms(),
            joints: self.joints.as_ref(),
        };
        Report {
            title,
            settings: self.settings(args),
            warnings: self.warnings,
            traffic: &self.totals,
            fidelity,
        }
    }

    fn settings(&self, args: &args::Replay) -> Vec<(&'static str, String)> {
        let args::Link { jitter, loss, reorder, duplicate, seed, budget, .. } = args.link;
        let (lag, rate) = (args.lag(), args.tick_rate);
        let round_trip = f64::from(lag) / args.in_ticks(1.0);
        let mut link = vec![match args.link.kind {
            args::LinkKind::Datagrams => {
                format!("lag {lag} ticks at {rate} Hz ({round_trip:.0} ms)")
            }
            args::LinkKind::Lossless => format!("lossless at {rate} Hz"),
        }];
        link.extend((jitter > 0.0).then(|| format!("jitter {jitter} ms")));
        let faults = [(loss, "lost"), (reorder, "reordered"), (duplicate, "duplicated")];
        let faults = faults.into_iter().filter(|(chance, _)| *chance > 0.0);
        link.extend(faults.map(|(chance, fate)| format!("{}% {fate}", (chance * 100.0) as f32)));
        link.extend((link.len() > 1).then(|| format!("seed {seed}")));
        link.extend(budget.map(|bytes| format!("budget {} bytes a tick", grouped(bytes))));
        vec![("records", self.records.clone()), ("link", link.join(", "))]
    }
}

/// `tick` is that of the worst drift.
fn describe(measure: &Measure, scale: f64, unit: &str, tick: i64) -> String {
    let [worst, mean, drift] =
        [measure.layout.max, measure.layout.mean(), measure.drift()].map(|error| error * scale);
    let mut text = format!("worst {worst:.3}{unit}, mean {mean:.3}{unit}");
    if drift > worst {
        text += &format!("; with the link {drift:.1}{unit}, at tick {tick}");
    }
    text
}
