//! Each of our jobs beside what people would use instead: in one process, in turns, on the same
//! motion and at the same precision, with every result checked.
//!
//! A full run writes `target/peers.json`.

#[path = "../common/mod.rs"]
mod common;
mod dead_band;
mod frame;
mod poses;
mod records;
#[cfg(target_arch = "x86_64")]
mod rotations;
mod serializers;
mod smooth;
mod snapshots;
mod staged;
mod transforms;
mod world;

use common::{Contender, Harness, Motion};
use serde_json::json;

/// Every job works on this many, so its time is per 1,000 entities.
const ENTITIES: usize = 1000;

fn main() {
    let mut bench = Bench { harness: Harness::from_args(), motion: Motion::load(), rows: vec![] };
    println!("backend: {}; µs per 1,000 entities\n", common::backend());
    println!("{:<22}{:>9}  {:<24}{:>9}{:>10}", "job", "ours", "peer", "theirs", "speed-up");

    frame::run(&mut bench);
    transforms::run(&mut bench);
    #[cfg(target_arch = "x86_64")]
    rotations::run(&mut bench);
    poses::run(&mut bench);
    records::run(&mut bench);
    dead_band::run(&mut bench);
    world::run(&mut bench);
    smooth::run(&mut bench);
    snapshots::run(&mut bench);

    if bench.harness.is_full_run() {
        common::save("peers.json", &bench.rows.into());
    }
}

struct Bench {
    harness: Harness,
    motion: Motion,
    rows: Vec<serde_json::Value>,
}

impl Bench {
    /// Races `ours` against `peers`, where a call does `job` for [`ENTITIES`] entities. A job that
    /// the command line leaves out still runs once, so the caller can always check the results.
    fn race(&mut self, job: &str, ours: Contender<'_>, peers: &mut [(&str, Contender<'_>)]) {
        self.race_rounds(job, 1, ours, peers);
    }

    /// As [`race`](Self::race), where a call does the job `rounds` times.
    fn race_rounds(
        &mut self,
        job: &str,
        rounds: usize,
        ours: Contender<'_>,
        peers: &mut [(&str, Contender<'_>)],
    ) {
        let mut all: Vec<Contender<'_>> = vec![ours];
        all.extend(peers.iter_mut().map(|(_, run)| &mut **run as Contender<'_>));
        if !self.harness.wants(job) {
            return all.iter_mut().for_each(|run| run());
        }
        let times: Vec<_> =
            self.harness.race(&mut all).iter().map(|us| us / rounds as f64).collect();
        let ours_us = times[0];
        for ((peer, _), &peer_us) in peers.iter().zip(&times[1..]) {
            println!(
                "{job:<22}{ours_us:>9.2}  {peer:<24}{peer_us:>9.2}{:>9.2}×",
                peer_us / ours_us
            );
            self.rows
                .push(json!({"job": job, "ours_us": ours_us, "peer": peer, "peer_us": peer_us}));
        }
    }
}
