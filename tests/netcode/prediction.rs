//! The predicted player, and lag compensation.

use posewire::Vec3;
use posewire::motion::Time;

use crate::arena::*;

#[test]
fn prediction_does_not_change_the_game() {
    let (sin, cos) = 20f32.to_radians().sin_cos();
    for speed in [1.4, 3.0] {
        let mut arena = Arena::with(game(128), 1, 100, 0, 0.0);
        (arena.speed, arena.peers[0].stick) = (speed, Stick { x: sin, z: cos, tick: 0 });
        arena.run(500);
        let (tick, start) = (arena.tick, arena.walker(0).position);
        arena.run(10_000);
        let way = arena.walker(0).position - start;
        assert_eq!(arena.tick - tick, 1280);
        assert!((way.length() - 10.0 * speed).abs() < 0.005, "{way:?}");
        assert!((way.x.atan2(way.z).to_degrees() - 20.0).abs() < 0.01, "{way:?}");

        arena.peers[0].stick = Stick::default();
        arena.run(500);
        let counted = arena.peers[0].client.counters();
        assert!(counted.corrections == 0 && counted.confirmations > 1000, "{counted:?}");
        assert_eq!(Some(*arena.walker(0)), arena.peers[0].predicted);
    }
}

/// Where the player is drawn in each of the next frames.
fn watch(arena: &mut Arena, frames: usize) -> Vec<Vec3> {
    let mut frame = || {
        arena.run(8);
        arena.peers[0].client.transform(PLAYERS).unwrap().position
    };
    (0..frames).map(|_| frame()).collect()
}

#[test]
fn the_player_answers_at_once_and_is_drawn_evenly_between_ticks() {
    let mut arena = Arena::with(game(30), 1, 200, 5, 0.0);
    arena.peers[0].stick.x = 1.0;
    assert!(watch(&mut arena, 8)[7].x > 0.0);
    assert_eq!(arena.walker(0).position.x, 0.0);
    let drawn = watch(&mut arena, 200);
    assert!(drawn.windows(2).all(|pair| (pair[1].x - pair[0].x - 0.04).abs() < 0.012));
    let node = arena.peers[0].client.receiver().entity(PLAYERS).unwrap().slot;
    assert_eq!(arena.peers[0].client.nodes()[node].transform.position, drawn[199]);
}

#[test]
fn a_correction_is_replayed_and_glides() {
    let mut arena = Arena::with(game(60), 1, 150, 0, 0.0);
    arena.peers[0].stick.x = 1.0;
    arena.run(500);
    arena.walker(0).position.z += 1.0;
    let drawn = watch(&mut arena, 120);
    assert!(drawn.windows(2).all(|pair| (0.0..0.1).contains(&(pair[1].z - pair[0].z))));
    assert!(drawn.windows(2).all(|pair| (pair[1].x - pair[0].x - 0.04).abs() < 0.012));
    assert!((drawn[119].z - 1.0).abs() < 0.002);
    assert_eq!(arena.peers[0].client.counters().corrections, 1);
}

#[test]
fn a_teleport_does_not_glide() {
    let mut arena = Arena::with(game(60), 1, 150, 0, 0.0);
    *arena.walker(0) = Walker { position: Vec3::Z * 30.0, teleports: 1 };
    let drawn = watch(&mut arena, 40);
    assert!(drawn.iter().all(|place| place.z == 0.0 || place.z == 30.0) && drawn[39].z == 30.0);
}

#[test]
fn a_player_that_the_server_holds_still_is_put_right() {
    let mut arena = Arena::with(game(60), 1, 100, 0, 0.0);
    arena.peers[0].stick.x = 1.0;
    arena.run_with(2000, |server, _| {
        server.capture(&Walker::LAYOUT, &[PLAYERS], &[Walker::default()]).unwrap()
    });
    assert!(arena.peers[0].predicted.unwrap().position.x < 1.0);
}

const TARGET: u32 = 1;

fn run_target(server: &mut TestServer, tick: u32) {
    server.capture(&WORLD, &[TARGET], &[at(tick as f32 * 0.5)]).unwrap();
}

#[test]
fn an_event_is_rewound_to_what_was_drawn() {
    let mut arena = Arena::with(game(60).with_lag_compensation(1000 * MS), 1, 250, 10, 0.02);
    arena.run_with(1000, run_target);
    arena.peers[0].on_tick = |client, _| {
        let drawn = client.transform(TARGET).unwrap().position.x;
        client.send(&letter(drawn.to_bits())).unwrap();
    };
    (arena.takes_events, arena.peers[0].frame) = (false, 16);
    let mut errors = Vec::new();
    arena.run_with(3000, |server, tick| {
        run_target(server, tick);
        while let Some(event) = server.next_event() {
            let drawn = f32::from_bits(event.get::<Letter>().unwrap().number);
            errors.push((server.rewind(TARGET, event.seen).unwrap().position.x - drawn).abs());
        }
    });
    assert!(errors.len() > 150 && errors.iter().all(|&error| error < 0.04), "{errors:?}");
}

#[test]
fn a_client_cannot_rewind_further_than_its_round_trip_allows() {
    let game = game(60).with_lag_compensation(2000 * MS);
    let mut laggard = posewire::motion::MotionSettings::new(60);
    laggard.delay_ticks = 90.0;
    for round_trip in [30, 250] {
        let mut arena = Arena::new(game);
        arena.add(&game.with_motion(laggard), round_trip, 0, 0.0);
        arena.run_with(4000, run_target);
        arena.peers[0].client.send(&letter(0)).unwrap();
        arena.run_with(500, run_target);
        let ((tick, _, input), (taken, event)) = (arena.inputs.last().unwrap(), &arena.events[0]);
        for ticks in [Time::at(*tick).since(input.seen), Time::at(*taken).since(event.seen)] {
            let beyond = ticks * 1000.0 / 60.0 - round_trip as f32;
            assert!((50.0..200.0).contains(&beyond), "{beyond} ms");
        }
    }
}

#[test]
fn shots_are_judged_right_within_a_second_of_a_stall_or_a_shorter_route() {
    for (rate, before, stall, after) in [
        (20, 110, 900, 110),
        (60, 90, 2200, 90),
        (20, 380, 0, 30),
        (128, 380, 0, 30),
        (60, 260, 0, 30),
    ] {
        let game = game(rate).with_lag_compensation(900 * MS).with_event_queue(512);
        let mut arena = Arena::with(game, 1, before, 4, 0.01);
        let run = |server: &mut TestServer, tick| {
            server.capture(&WORLD, &[TARGET], &[at(7.0 * tick as f32 / rate as f32)]).unwrap();
        };
        arena.run_with(1000, run);
        let peer = &mut arena.peers[0];
        (peer.frame, peer.stalled_until) = (16, arena.now + stall * MS);
        (peer.up.delay, peer.down.delay) = (after * MS / 2, after * MS / 2);
        arena.run_with(stall + 1000, run);

        arena.peers[0].on_tick = |client, _| {
            client.send(&letter(client.transform(TARGET).unwrap().position.x.to_bits())).unwrap();
        };
        arena.takes_events = false;
        let mut errors = Vec::new();
        arena.run_with(2000, |server, tick| {
            run(server, tick);
            while let Some(event) = server.next_event() {
                let drawn = f32::from_bits(event.get::<Letter>().unwrap().number);
                let then = server.rewind(TARGET, event.seen).unwrap();
                errors.push((then.position.x - drawn).abs());
            }
        });
        let case = (rate, before, stall, after);
        assert!(errors.len() > rate as usize * 3 / 2, "{case:?}: {}", errors.len());
        assert!(errors.iter().all(|&error| error < 0.1), "{case:?}: {errors:?}");
    }
}
