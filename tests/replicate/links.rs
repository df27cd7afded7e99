//! Real links at default settings: cases 36 to 38.

use crate::movers::Run;

const CLEAN: Run =
    Run { movers: 500, hz: 60, round_trip_ms: 100, jitter_ms: 0, loss: 0.0, seconds: 0.3 };

#[test]
fn the_packets_of_a_tick_may_overtake_each_other() {
    for hz in [30, 128] {
        let crowd = Run { movers: 2500, hz, round_trip_ms: 40, seconds: 0.1, ..CLEAN };
        // The ordered link is as long as the other at its slowest.
        let (ordered, shuffled) =
            (Run { round_trip_ms: 60, ..crowd }.play(), Run { jitter_ms: 10, ..crowd }.play());
        assert_eq!((shuffled.receiver.packets_stale, shuffled.receiver.packets_refused), (0, 0));
        assert!(shuffled.receiver.packets_missed > 10 && shuffled.on_time == 1.0, "{shuffled:?}");
        assert!(
            shuffled.bytes_per_update < 1.05 * ordered.bytes_per_update,
            "{shuffled:?}, {ordered:?}"
        );
    }
}

#[test]
fn a_far_player_gets_every_update_in_few_bytes() {
    for (hz, round_trip_ms) in [(60, 300), (128, 250), (128, 400), (20, 400)] {
        let outcome = Run { movers: 100, hz, round_trip_ms, ..CLEAN }.play();
        assert!(
            outcome.sent == 1.0 && outcome.on_time == 1.0 && outcome.bytes_per_update <= 3.5,
            "{outcome:?}"
        );
    }
}

#[test]
fn beyond_the_ticks_that_are_kept_all_still_goes_and_a_counter_tells_why() {
    let outcome = Run { movers: 20, hz: 128, round_trip_ms: 900, ..CLEAN }.play();
    assert_eq!(
        (outcome.sent, outcome.on_time, outcome.sender.stalls),
        (1.0, 1.0, 0),
        "{outcome:?}"
    );
    assert!(outcome.sender.beyond_baselines > 0);
}

#[test]
#[ignore = "long"]
fn a_large_world_gets_every_update() {
    let outcome = Run { movers: 13_000, round_trip_ms: 150, seconds: 0.1, ..CLEAN }.play();
    assert_eq!(
        (outcome.sent, outcome.on_time, outcome.sender.stalls),
        (1.0, 1.0, 0),
        "{outcome:?}"
    );
}

#[test]
fn an_id_that_is_used_again_does_not_wait_for_its_removal_to_arrive() {
    use posewire::replicate::EventKind::{Despawned, Spawned};

    use crate::rig::{Rig, TRANSFORMS, at};

    for is_removal_lost in [false, true] {
        let mut rig = Rig::new(&TRANSFORMS);
        rig.sender.set_interest([5]).unwrap();
        rig.step(0, &[(5, at(0.0))]);
        rig.events();
        rig.edit(1, |history| history.despawn(5).unwrap());
        let removal = rig.write();
        removal
            .iter()
            .filter(|_| !is_removal_lost)
            .for_each(|it| _ = rig.receiver.read(it).unwrap());
        for tick in 2..30 {
            // No acknowledgement comes for ten ticks.
            let packets = rig.send(tick, &[(5, at(tick as f32))]);
            packets.iter().for_each(|packet| _ = rig.receiver.read(packet).unwrap());
            if tick == 2 {
                assert_eq!(rig.events(), [(Despawned, 5), (Spawned, 5)]);
            } else if tick > 10 {
                rig.deliver(&[]);
            }
            rig.assert_holds(5, at(tick as f32));
        }
    }
}
