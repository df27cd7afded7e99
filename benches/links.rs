//! What replication costs on real links, at default settings: 500 movers, with 2% loss and 10 ms of
//! jitter on each datagram. It prints the performance page's table, and measures no time.

mod common;
#[path = "../tests/common/movers.rs"]
mod movers;

use common::Harness;
use movers::Run;

const ROUND_TRIPS_MS: [u32; 4] = [30, 100, 250, 400];

fn main() {
    let seconds = if Harness::from_args().check { 0.1 } else { 30.0 };
    println!("| | {} |", ROUND_TRIPS_MS.map(|ms| format!("{ms} ms")).join(" | "));
    println!("|---|---|---|---|---|");
    for hz in [30, 60, 128] {
        let cells = ROUND_TRIPS_MS.map(|round_trip_ms| {
            let outcome =
                Run { movers: 500, hz, round_trip_ms, jitter_ms: 10, loss: 0.02, seconds }.play();
            assert_eq!(
                (outcome.sent, outcome.sender.stalls, outcome.receiver.packets_refused),
                (1.0, 0, 0)
            );
            format!("{:.2} B, {:.1}%", outcome.bytes_per_update, 100.0 * outcome.on_time)
        });
        println!("| {hz} Hz | {} |", cells.join(" | "));
    }
}
