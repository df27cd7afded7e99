//! Where a frame's time goes.

use std::time::{Duration, Instant};

use crate::snapshots::TICKS;

/// Each stage's best time over this many plays counts.
const PLAYS: usize = 7;

/// Is told as each stage of a frame ends.
pub(super) trait Laps {
    fn start(&mut self) {}
    fn lap(&mut self, _stage: &'static str) {}
}

/// Plays all ticks, from a new connection on.
pub(super) type Play<'a> = &'a mut dyn FnMut(&mut dyn Laps);

pub(super) struct Untimed;

impl Laps for Untimed {}

struct Stopwatch {
    last: Instant,
    stages: Vec<(&'static str, Duration)>,
}

impl Laps for Stopwatch {
    fn start(&mut self) {
        self.last = Instant::now();
    }

    fn lap(&mut self, stage: &'static str) {
        let spent = self.last.elapsed();
        self.last += spent;
        match self.stages.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, sum)) => *sum += spent,
            None => self.stages.push((stage, spent)),
        }
    }
}

/// The µs a tick of each stage, in their order.
fn measure(play: Play<'_>) -> Vec<(&'static str, f64)> {
    let once = |_| {
        let mut stopwatch = Stopwatch { last: Instant::now(), stages: vec![] };
        play(&mut stopwatch);
        stopwatch.stages
    };
    let best = (0..PLAYS).map(once).reduce(|best, next| {
        best.into_iter().zip(next).map(|((stage, a), (_, b))| (stage, a.min(b))).collect()
    });
    let per_tick = |(stage, sum): (_, Duration)| (stage, sum.as_secs_f64() * 1e6 / TICKS as f64);
    best.into_iter().flatten().map(per_tick).collect()
}

/// Prints each stage's time and share, with the peer's stage of the same name beside it.
pub(super) fn print(ours: Play<'_>, peer: Play<'_>) {
    let (ours, theirs) = (measure(ours), measure(peer));
    let cells = |stages: &[(&str, f64)], stage: &str| {
        let whole: f64 = stages.iter().map(|(_, us)| us).sum();
        let found = stages.iter().find(|(name, _)| *name == stage);
        found.map_or_else(Default::default, |(_, us)| {
            (format!("{us:.2}"), format!("{:.0}%", 100.0 * us / whole))
        })
    };
    for (stage, _) in &ours {
        let ((us, share), (peer_us, peer_share)) = (cells(&ours, stage), cells(&theirs, stage));
        println!("  {stage:<20}{us:>9}  {share:>4}{peer_us:>29}{peer_share:>10}");
    }
}
