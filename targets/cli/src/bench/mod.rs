//! `posewire bench`.

mod jobs;
mod motion;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use posewire::Backend;
use serde::Serialize;

use crate::args;
use crate::terminal::{self, FAINT, HEADING, Progress, grouped};
use jobs::{JOBS, Job, Round};
use motion::Motion;

/// How long each job runs on each backend, unless three rounds take longer.
const DURATION: Duration = Duration::from_millis(60);

/// Its fields are the keys of `--json`.
#[derive(Serialize)]
pub(crate) struct Summary {
    entities: u32,
    /// The one that is used unless another is asked for.
    backend: &'static str,
    debug_build: bool,
    jobs: Vec<Timing>,
}

#[derive(Serialize)]
struct Timing {
    name: &'static str,
    description: &'static str,
    /// By backend.
    us_per_1000_entities: BTreeMap<&'static str, f64>,
}

pub(crate) fn job_names() -> Vec<&'static str> {
    JOBS.iter().map(|job| job.name).collect()
}

pub(crate) fn run(args: &args::Bench) -> Result<()> {
    let filter = args.filter.as_deref().unwrap_or_default();
    let chosen: Vec<&Job> = JOBS.iter().filter(|job| job.name.contains(filter)).collect();
    let names = || job_names().join(", ");
    ensure!(!chosen.is_empty(), "no job's name contains \"{filter}\"; the jobs are {}", names());

    let motion = Motion::new(args.entities as usize)?;
    let mut progress = Progress::new(chosen.len() as u64, "jobs");
    let mut jobs = Vec::new();
    for (done, job) in chosen.into_iter().enumerate() {
        progress.set(done as u64);
        let mut times = BTreeMap::new();
        for backend in
            Backend::available().filter(|&it| job.has_backends || it == Backend::detect())
        {
            let seconds = median_round((job.prepare)(&motion, backend)?)?.as_secs_f64();
            times.insert(backend.name(), seconds * 1e9 / (job.batch)(&motion) as f64);
        }
        jobs.push(Timing {
            name: job.name,
            description: job.description,
            us_per_1000_entities: times,
        });
    }
    drop(progress);

    let (backend, debug_build) = (Backend::detect().name(), cfg!(debug_assertions));
    let summary = Summary { entities: args.entities, backend, debug_build, jobs };
    let to = &mut terminal::summary(false);
    if args.json { terminal::print_json(to, &summary) } else { summary.print(to) }
}

fn median_round(mut round: Round<'_>) -> Result<Duration> {
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || started.elapsed() < DURATION {
        times.push(round()?);
    }
    times.sort_unstable();
    Ok(times[times.len() / 2])
}

impl Summary {
    fn print(&self, to: &mut dyn std::io::Write) -> Result<()> {
        let build = if self.debug_build { " (a debug build)" } else { "" };
        writeln!(to, "µs per 1,000 entities, in batches of {}{build}\n", grouped(self.entities))?;
        let columns = |cell: &dyn Fn(&str) -> String| -> String {
            Backend::available().map(|backend| format!("{:>10}", cell(backend.name()))).collect()
        };
        writeln!(to, "{HEADING}{:<18}{}{HEADING:#}", "job", columns(&|name| name.into()))?;
        for Timing { name: job, description, us_per_1000_entities: times } in &self.jobs {
            let times =
                columns(&|name| times.get(name).map_or("-".into(), |us| format!("{us:.2}")));
            writeln!(to, "{job:<18}{times}   {FAINT}{description}{FAINT:#}")?;
        }
        Ok(())
    }
}
