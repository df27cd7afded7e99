//! The scenarios that are run. Those that aim at one mechanism also show that they reached it.

use std::{env, panic};

use posewire::Backend;

use super::{RATES, SECOND, Scenario, Simulation, Totals};
use crate::schema::TRANSFORM_INDEX;

fn harsh(seed: u64) -> Scenario {
    Scenario { loss: 0.5, duplication: 0.2, damage: 0.02, jitter_ms: 60, ..Scenario::mild(seed) }
}

#[test]
fn random_scenarios_hold() {
    for seed in 0..6 {
        Simulation::run(Scenario::random(seed));
    }
}

#[test]
fn a_crowd_in_lockstep_fills_whole_batches() {
    let crowd = Scenario { ids: 100, steps: 25, in_bulk: true, loss: 0.1, ..Scenario::mild(15) };
    let totals = Simulation::run(crowd.in_lockstep()).totals();
    assert!(totals.updates_checked > totals.entity_ticks * 3 / 4, "{totals:?}");
}

/// The scenario that a seed stands for in the long run. The periods have no common factor, so some
/// of the smaller crowds are thorough.
fn drawn(seed: u64) -> Scenario {
    let scenario =
        if seed.is_multiple_of(6) { Scenario::crowd(seed) } else { Scenario::random(seed) };
    let scenario = if seed % 24 == 5 { scenario.in_pieces() } else { scenario };
    // A one-way link that reorders by 25 ticks looks like a beacon that has rebooted.
    let jitter_ms = scenario.jitter_ms.min(if scenario.one_way.is_some() { 150 } else { u32::MAX });
    Scenario { thorough: seed.is_multiple_of(101) && scenario.ids < 100, jitter_ms, ..scenario }
}

/// `POSEWIRE_ENTITY_TICKS` says how long it runs, and `POSEWIRE_SEED` where it starts. With a
/// length of 1, it runs that seed alone.
#[test]
#[ignore = "long"]
fn many_random_scenarios_hold() {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let (wanted, first) =
        (setting("POSEWIRE_ENTITY_TICKS", 100_000), setting("POSEWIRE_SEED", 100));
    let (mut totals, mut failed, mut seed) = (Totals::default(), Vec::new(), first);
    while totals.entity_ticks < wanted && (failed.len() as u64) < wanted.min(10) {
        match panic::catch_unwind(|| Simulation::run(drawn(seed)).totals()) {
            Ok(more) => totals += more,
            Err(_) => failed.push(seed),
        }
        seed += 1;
    }
    println!("seeds {first}..{seed}: {totals:?}");
    assert!(failed.is_empty(), "seeds {failed:?} fail");
}

/// In both, the round trip is far longer than the receiver's log of packets.
#[test]
fn a_world_that_stops_is_known_to_have_however_few_baselines_are_kept() {
    for seed in [1_000_156, 1_000_329] {
        Simulation::run(drawn(seed));
    }
}

#[test]
fn half_of_all_packets_may_be_lost() {
    let run = Simulation::run(Scenario { poses: true, ..harsh(1) });
    let down = &run.clients[0].down;
    assert!(down.sender.counters().packets_lost > 50 && down.receiver.counters().packets_late > 10);
    assert!(down.audit.rests_ended > 0);
}

#[test]
fn a_blackout_stalls_the_sender_and_no_more() {
    let run = Simulation::run(Scenario {
        blackout: true,
        steps: 13 * SECOND,
        ids: 5,
        baselines: 8,
        ..harsh(2)
    });
    assert!(run.clients[0].down.sender.counters().stalls > 100);
}

#[test]
fn a_round_trip_may_outlast_both_rings() {
    for (depth, baselines) in [(1, 8), (4, 2), (80, 40)] {
        Simulation::run(Scenario {
            round_trip_ms: 1000,
            depth,
            baselines,
            loss: 0.1,
            ids: 6,
            ..harsh(3)
        });
    }
}

#[test]
fn a_tick_may_take_several_packets() {
    let scenario = Scenario { buffer: 80, ids: 30, rests: 0.0, steps: 100, loss: 0.1, ..harsh(4) };
    let run = Simulation::run(scenario);
    assert!(run.clients[0].down.sent.len() > 250);
}

#[test]
fn nothing_starves_under_a_budget() {
    let (ids, weights) = (30, &[25, 100, 400][..]);
    let crowd =
        Scenario { ids, weights, churn: 0.0, rests: 0.0, steps: 6 * SECOND, ..Scenario::mild(5) };
    let run = Simulation::run(Scenario { budget: Some(80), ..crowd });
    let down = &run.clients[0].down;
    assert!(down.sender.counters().held_back > 2000);
    assert!((10..2 * SECOND).contains(&down.longest_wait), "{}", down.longest_wait);
}

#[test]
fn an_interval_delays_a_change_by_no_more_than_itself() {
    let run = Simulation::run(Scenario {
        intervals: &[7],
        round_trip_ms: 0,
        churn: 0.0,
        ..Scenario::mild(6)
    });
    assert_eq!(run.clients[0].down.longest_wait, 5);
}

#[test]
fn a_hidden_record_affects_no_byte() {
    for seed in [7, 8] {
        let [one, other] = [1, 2].map(|secret_seed| {
            let (budget, intervals) = ((seed == 7).then_some(80), &[1, 3][..]);
            let base = Scenario { clients: 2, handovers: 0.01, ids: 8, steps: 150, ..harsh(seed) };
            Simulation::run(Scenario { secret_seed, budget, intervals, damage: 0.0, ..base })
        });
        assert!(one.clients[0].down.sent != other.clients[0].down.sent, "the insider sees them");
        // How long a run takes to settle depends on the insider too.
        assert!(one.clients[1].down.sent[..130] == other.clients[1].down.sent[..130]);
    }
}

#[test]
fn a_handover_under_loss_ends_with_one_owner() {
    let run = Simulation::run(Scenario { clients: 3, handovers: 0.03, ids: 8, ..harsh(9) });
    assert!(run.clients[1].adopted > 5 && run.clients[2].adopted > 5);
    assert!(run.game.history.counters().writes_refused > 10);
}

#[test]
fn every_link_holds_at_default_settings() {
    for (seed, (hz, round_trip_ms)) in
        (20..).zip(RATES.into_iter().flat_map(|hz| [30, 100, 250, 400].map(|ms| (hz, ms))))
    {
        let link = Scenario {
            hz,
            round_trip_ms,
            jitter_ms: 10,
            loss: 0.02,
            damage: 0.01,
            ..Scenario::mild(seed)
        };
        let run = Simulation::run(Scenario {
            ids: 5,
            steps: 2 * SECOND,
            restarts: 0.005,
            unannounced: true,
            ..link
        });
        let counters = run.clients[0].down.sender.counters();
        assert_eq!((counters.stalls, counters.beyond_baselines), (0, 0));
    }
}

#[test]
fn entities_go_in_pieces_over_the_frames_of_a_radio() {
    for (seed, one_way) in [(16, None), (17, None), (18, Some(10))] {
        let run = Simulation::run(
            Scenario { poses: true, steps: SECOND, one_way, ..harsh(seed) }.in_pieces(),
        );
        assert!(run.clients[0].down.sent.iter().filter(|frame| frame[0] & 7 == 5).count() > 20);
    }
}

#[test]
fn either_end_may_restart_unannounced() {
    let run =
        Simulation::run(Scenario { restarts: 0.06, unannounced: true, loss: 0.2, ..harsh(19) });
    assert!(run.totals().unannounced_restarts > 5);
}

#[test]
fn either_end_may_restart() {
    let run = Simulation::run(Scenario { restarts: 0.06, loss: 0.2, ..harsh(10) });
    let down = &run.clients[0].down;
    let counters = down.receiver.counters();
    assert!(counters.connections > 5 && counters.packets_refused > 5, "{counters:?}");
}

#[test]
fn a_one_way_receiver_may_tune_in_at_any_time() {
    let run = Simulation::run(Scenario { one_way: Some(20), restarts: 0.03, ..harsh(11) });
    assert!(run.clients[0].down.receiver.counters().connections > 2);
}

#[test]
fn an_id_comes_back_on_a_one_way_link_of_a_short_period() {
    for period in [1, 2] {
        let restless = Scenario { ids: 6, steps: 40, churn: 0.1, ..Scenario::mild(14) };
        Simulation::run(Scenario { one_way: Some(period), ..restless });
    }
}

#[test]
fn all_backends_write_the_same_bytes_and_read_each_others() {
    let mixed = Scenario { poses: true, steps: 60, loss: 0.1, ..harsh(12) };
    let uniform = Some(TRANSFORM_INDEX);
    let crowd = Scenario { uniform, ids: 40, steps: 50, buffer: 120, ..Scenario::mild(13) };
    for scenario in [mixed, crowd] {
        let sent = |backends| {
            let mut run = Simulation::run(Scenario { backends, ..scenario.clone() });
            std::mem::take(&mut run.clients[0].down.sent)
        };
        let expected = sent([Backend::SCALAR; 2]);
        // The same bytes are read by each, so every pair of backends is covered.
        for backend in Backend::available().filter(|&backend| backend != Backend::SCALAR) {
            assert!(sent([backend; 2]) == expected, "{}", backend.name());
        }
    }
}
