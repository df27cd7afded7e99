//! What the benchmarks share: their command line, their clock and their input.
//!
//! `cargo bench --bench NAME -- [--check] [FILTER...]` runs the jobs whose names contain a filter.
//! With `--check` each job runs once, for its checks, and the times mean nothing.
#![allow(dead_code, unused_imports, reason = "each benchmark uses its own part")]

use std::env;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(crate) mod forest;
mod motion;
pub(crate) mod scalar;
mod soldier;

pub(crate) use self::soldier::Soldier;
pub(crate) use motion::Motion;

/// A sample is long enough for the clock, and short enough to often miss every interrupt.
const SAMPLE: Duration = Duration::from_micros(50);
const TIME_PER_CONTENDER: Duration = Duration::from_millis(200);
const MIN_ROUNDS: usize = 7;

/// One way to do a job. It should pass its buffers through `std::hint::black_box`.
pub(crate) type Contender<'a> = &'a mut dyn FnMut();

pub(crate) struct Harness {
    /// Whether each job runs only once.
    pub(crate) check: bool,
    filters: Vec<String>,
}

impl Harness {
    pub(crate) fn from_args() -> Self {
        let (flags, filters): (Vec<_>, _) = env::args().skip(1).partition(|a| a.starts_with('-'));
        // `cargo test --all-targets` runs a benchmark too, unoptimised.
        Self { check: cfg!(debug_assertions) || flags.iter().any(|f| f == "--check"), filters }
    }

    /// Whether the command line asks for `job`.
    pub(crate) fn wants(&self, job: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| job.contains(filter))
    }

    /// Whether every job is being timed, so that the results are worth saving.
    pub(crate) fn is_full_run(&self) -> bool {
        !self.check && self.filters.is_empty()
    }

    /// The best time of one call of each contender, in µs. They take turns, so that a change in
    /// the machine's speed reaches all alike.
    pub(crate) fn race(&self, contenders: &mut [Contender<'_>]) -> Vec<f64> {
        let mut best: Vec<f64> = contenders.iter_mut().map(|run| time(run, 1)).collect();
        if self.check {
            return best;
        }
        let end = Instant::now() + TIME_PER_CONTENDER * contenders.len() as u32;
        let mut rounds = 0;
        while rounds < MIN_ROUNDS || Instant::now() < end {
            for (run, best) in contenders.iter_mut().zip(&mut best) {
                let calls = (SAMPLE.as_secs_f64() * 1e6 / best.max(0.001)).ceil() as u32;
                *best = best.min(time(run, calls));
            }
            rounds += 1;
        }
        best
    }
}

fn time(run: &mut Contender<'_>, calls: u32) -> f64 {
    let start = Instant::now();
    (0..calls).for_each(|_| run());
    start.elapsed().as_secs_f64() * 1e6 / f64::from(calls)
}

/// The backend that `POSEWIRE_BACKEND` names, or else the fastest.
pub(crate) fn backend() -> posewire::Backend {
    let named =
        |name: String| posewire::Backend::from_name(&name).expect("a backend of this processor");
    env::var("POSEWIRE_BACKEND").map_or(posewire::Backend::detect(), named)
}

/// Writes `results` to a file in Cargo's target folder.
pub(crate) fn save(name: &str, results: &serde_json::Value) {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent();
    let path: PathBuf = target.expect("the scratch folder is inside the target folder").join(name);
    std::fs::write(&path, format!("{results:#}\n"))
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    println!("wrote {}", path.display());
}
