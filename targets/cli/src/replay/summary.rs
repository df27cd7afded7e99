//! What a replay found, as JSON, as text and for the report.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use posewire::Backend;
use serde::Serialize;

use super::census::Census;
use super::errors::Errors;
use super::server::Server;
use crate::args;
use crate::client::Client;
use crate::connection::Connection;
use crate::report::{Fidelity, Report};
use crate::terminal::{Warnings, grouped, line};
use crate::traffic::{LISTED_ENTITIES, Parts, Totals};

/// Its fields are the keys of `--json`.
#[derive(Serialize)]
pub(crate) struct Summary<'a> {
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
    clamped_values: u64,
    held_back_updates: u64,
    gave_up: bool,
    backend: &'static str,
    us_per_1000_entities: Times,
    #[serde(flatten)]
    parts: Parts,
    warnings: &'a Warnings,
    #[serde(skip)]
    has_positions: bool,
    #[serde(skip)]
    has_rotations: bool,
    #[serde(skip)]
    records: String,
}

#[derive(Serialize)]
struct Times {
    capture: f64,
    write: f64,
    read: f64,
}

impl<'a> Summary<'a> {
    pub(super) fn new(
        connection: &Connection<'_>,
        (server, client): (&Server<'_>, &Client<'_>),
        census: &Census,
        errors: &Errors,
        backend: Backend,
        is_settled: bool,
        warnings: &'a Warnings,
    ) -> Self {
        let transform = connection.transform_layouts().map(|it| (census.transforms, 7, it.bits()));
        let pose = connection.pose_layouts().map(|it| (census.poses, 4 * it.slots(), it.bits()));
        let (mut floats, mut whole_bits) = (0, 0);
        for (records, floats_each, bits_each) in transform.chain(pose) {
            floats += records * floats_each as u64;
            whole_bits += records * u64::from(bits_each);
        }
        let thousands = census.transforms.max(census.poses) as f64 / 1000.0;
        let micros = |time: Duration| time.as_secs_f64() * 1e6 / thousands;
        let totals = client.traffic.totals(connection, client.tick());
        Self {
            totals: Totals { entities: census.entities, ..totals },
            raw_float_bytes: 4 * floats,
            whole_record_bytes: whole_bits.div_ceil(8),
            max_position_error_m: errors.position.max,
            mean_position_error_m: errors.position.mean(),
            max_rotation_error_deg: errors.rotation.max,
            mean_rotation_error_deg: errors.rotation.mean(),
            max_position_drift_m: errors.position_drift,
            max_rotation_drift_deg: errors.rotation_drift,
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
            has_positions: !errors.position.is_empty(),
            has_rotations: !errors.rotation.is_empty(),
            records: connection.describe_records(),
        }
    }

    pub(super) fn print(&self, to: &mut dyn Write, title: &str, args: &args::Replay) -> Result<()> {
        self.totals.print(to, title)?;
        let share = |of: u64| 100.0 * self.totals.wire_bytes as f64 / of as f64;
        let (raw, whole) = (share(self.raw_float_bytes), share(self.whole_record_bytes));
        line(to, "size", format_args!("{raw:.1}% of raw floats, {whole:.1}% of whole records"))?;

        let centimetres =
            [self.max_position_error_m, self.mean_position_error_m, self.max_position_drift_m];
        let degrees = [
            self.max_rotation_error_deg,
            self.mean_rotation_error_deg,
            self.max_rotation_drift_deg,
        ];
        if self.has_positions {
            line(to, "position error", spread(centimetres.map(|metres| 100.0 * metres), " cm"))?;
        }
        if self.has_rotations {
            line(to, "rotation error", spread(degrees, "°"))?;
        }

        let Times { capture, write, read } = self.us_per_1000_entities;
        let times = format!("capture {capture:.1}, write {write:.1}, read {read:.1}");
        let build = if cfg!(debug_assertions) { " (a debug build)" } else { "" };
        line(to, "speed", format_args!("{times} µs per 1,000 entities{build}"))?;
        line(to, "backend", self.backend)?;
        for (label, value) in self.settings(args) {
            line(to, label, value)?;
        }
        Ok(())
    }

    pub(super) fn report<'r>(
        &'r self,
        title: &'r str,
        args: &args::Replay,
        errors: &'r Errors,
    ) -> Report<'r> {
        let (raw_float_bytes, whole_record_bytes) = (self.raw_float_bytes, self.whole_record_bytes);
        let fidelity =
            Fidelity { raw_float_bytes, whole_record_bytes, errors: errors.histograms() };
        Report {
            title,
            settings: self.settings(args),
            warnings: self.warnings,
            traffic: &self.totals,
            fidelity: Some(fidelity),
        }
    }

    fn settings(&self, args: &args::Replay) -> Vec<(&'static str, String)> {
        let args::Link { jitter, loss, reorder, duplicate, seed, budget, .. } = args.link;
        let (lag, rate) = (args.lag(), args.tick_rate);
        let round_trip = f64::from(lag) / args.in_ticks(1.0);
        let mut link = vec![format!("lag {lag} ticks at {rate} Hz ({round_trip:.0} ms)")];
        link.extend((jitter > 0.0).then(|| format!("jitter {jitter} ms")));
        let faults = [(loss, "lost"), (reorder, "reordered"), (duplicate, "duplicated")];
        let faults = faults.into_iter().filter(|(chance, _)| *chance > 0.0);
        link.extend(faults.map(|(chance, fate)| format!("{}% {fate}", (chance * 100.0) as f32)));
        link.extend((link.len() > 1).then(|| format!("seed {seed}")));
        link.extend(budget.map(|bytes| format!("budget {} bytes a tick", grouped(bytes))));
        vec![("records", self.records.clone()), ("link", link.join(", "))]
    }
}

fn spread([worst, mean, drift]: [f64; 3], unit: &str) -> String {
    let mut text = format!("worst {worst:.3}{unit}, mean {mean:.3}{unit}");
    if drift > worst {
        text += &format!("; up to {drift:.1}{unit} while out of date");
    }
    text
}
