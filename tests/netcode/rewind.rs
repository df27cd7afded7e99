//! Lag compensation.

use posewire::motion::{MotionSettings, Time};
use posewire::replicate::Interest;

use crate::arena::*;

const TARGET: u32 = 1;

/// Runs the target to and fro at 7 m/s.
fn run_target(arena: &mut Arena, milliseconds: u32, mut then: impl FnMut(&mut TestServer)) {
    let seconds = arena.game.tick_seconds();
    arena.run_with(milliseconds, |server, tick| {
        let x = 70.0 * (0.1 * tick as f32 * seconds).sin();
        server.capture(&WORLD, &[TARGET], &[at(x)]).unwrap();
        then(server);
    });
}

/// Has the client shoot at each tick, and returns how far from what it drew each shot is judged.
fn shoot(arena: &mut Arena, milliseconds: u32) -> Vec<f32> {
    arena.peers[0].client.aim_at(TARGET);
    arena.peers[0].on_tick = |client, _| {
        client.send(&letter(client.transform(TARGET).unwrap().position.x.to_bits())).unwrap();
    };
    arena.takes_events = false;
    let mut errors = Vec::new();
    run_target(arena, milliseconds, |server| {
        while let Some(event) = server.next_event() {
            let drawn = f32::from_bits(event.get::<Letter>().unwrap().number);
            errors.push((server.rewind(TARGET, event.seen).unwrap().position.x - drawn).abs());
        }
    });
    errors
}

#[track_caller]
fn assert_all_hit(errors: &[f32], case: impl std::fmt::Debug) {
    assert!(errors.len() > 30 && errors.iter().all(|&error| error < 0.04), "{case:?}: {errors:?}");
}

#[test]
fn the_longest_round_trip_is_all_that_a_game_states() {
    for case @ (rate, round_trip, loss, interval) in
        [(60, 250, 0.02, 1), (20, 400, 0.05, 1), (30, 400, 0.0, 8), (128, 30, 0.0, 40)]
    {
        let game = game(rate).with_lag_compensation(round_trip * MS);
        let mut arena = Arena::with(game, 1, round_trip, 10, 0.0);
        let target = Interest::new(TARGET).with_interval(interval);
        arena.server.set_interest(arena.peers[0].number(), [target]).unwrap();
        (arena.peers[0].frame, arena.peers[0].up.loss) = (33, loss);
        run_target(&mut arena, 3000, |_| {});
        assert_all_hit(&shoot(&mut arena, 3000), case);
    }
}

#[test]
fn a_client_cannot_rewind_further_than_its_round_trip_allows() {
    let mut laggard = MotionSettings::new(60);
    laggard.delay_ticks = 90.0;
    for case @ (before, round_trip, pace) in
        [(30, 30, 1.0), (250, 250, 1.0), (400, 30, 1.0), (250, 250, 0.5)]
    {
        let game = game(60).with_lag_compensation(2000 * MS);
        let mut arena = Arena::new(game);
        arena.pace = Some((pace, arena.now));
        arena.add(&game.with_motion(laggard), before, 0, 0.0);
        run_target(&mut arena, 3000, |_| {});
        let peer = &mut arena.peers[0];
        (peer.up.delay, peer.down.delay) = (round_trip * MS / 2, round_trip * MS / 2);
        run_target(&mut arena, 4000, |_| {});
        arena.peers[0].client.send(&letter(0)).unwrap();
        run_target(&mut arena, 500, |_| {});
        let ((tick, _, input), (taken, event)) = (arena.inputs.last().unwrap(), &arena.events[0]);
        for ticks in [Time::at(*tick).since(input.seen), Time::at(*taken).since(event.seen)] {
            let tick = 1000.0 / (60.0 * pace as f32);
            let beyond = (ticks - 3.0) * tick - round_trip as f32;
            assert!((0.0..150.0).contains(&beyond), "{case:?}: {beyond} ms");
        }
    }
}

#[test]
fn shots_are_judged_right_within_a_second_of_a_stall_or_a_shorter_route() {
    for case @ (rate, before, stall, after) in [
        (20, 110, 900, 110),
        (60, 90, 2200, 90),
        (20, 380, 0, 30),
        (128, 380, 0, 30),
        (60, 260, 0, 30),
    ] {
        let game = game(rate).with_lag_compensation(400 * MS).with_event_queue(512);
        let mut arena = Arena::with(game, 1, before, 4, 0.01);
        run_target(&mut arena, 1000, |_| {});
        let peer = &mut arena.peers[0];
        (peer.frame, peer.stalled_until) = (16, arena.now + stall * MS);
        (peer.up.delay, peer.down.delay) = (after * MS / 2, after * MS / 2);
        run_target(&mut arena, stall + 1000, |_| {});
        let errors = shoot(&mut arena, 2000);
        assert!(errors.len() > rate as usize * 3 / 2, "{case:?}: {}", errors.len());
        assert!(errors.iter().all(|&error| error < 0.1), "{case:?}: {errors:?}");
    }
}

#[test]
fn shots_are_judged_right_while_a_client_gives_up_the_lead_that_an_outage_or_a_hitch_left() {
    for case @ (rate, round_trip, frame, loss, length) in [
        (20, 400, 33, 1.0, 1500),
        (20, 400, 33, 1.0, 900),
        (60, 250, 0, 0.0, 3500),
        (128, 60, 0, 0.0, 900),
    ] {
        let game = game(rate).with_lag_compensation(400 * MS);
        let mut arena = Arena::with(game, 1, round_trip, 0, 0.0);
        arena.peers[0].frame = 33;
        run_target(&mut arena, 1000, |_| {});
        arena.peers[0].frame = frame;
        arena.peers[0].set_loss(loss);
        run_target(&mut arena, length, |_| {});
        arena.peers[0].frame = 33;
        arena.peers[0].set_loss(0.0);
        run_target(&mut arena, 1000 + round_trip, |_| {});
        assert_all_hit(&shoot(&mut arena, 6000), case);
    }
}

#[test]
fn shots_are_judged_right_on_a_server_that_runs_fast_or_slow() {
    for pace in [0.5, 1.25, 2.0] {
        let mut arena = Arena::with(game(60).with_lag_compensation(400 * MS), 1, 400, 4, 0.0);
        arena.pace = Some((pace, arena.now));
        run_target(&mut arena, 5000, |_| {});
        assert_all_hit(&shoot(&mut arena, 2000), pace);
    }
}

#[test]
fn an_entity_has_no_past_but_its_own() {
    let mut arena = Arena::new(game(60).with_lag_compensation(100 * MS));
    arena.run_with(200, |server, _| server.capture(&WORLD, &[TARGET], &[at(0.0)]).unwrap());
    let before = Time::at(arena.tick - 3);
    arena.run_tick(|server, _| {
        server.world_mut().despawn(TARGET).unwrap();
        server.capture(&WORLD, &[TARGET], &[at(50.0)]).unwrap();
        assert_eq!(server.rewind(TARGET, before), None);
    });
    assert_eq!(arena.server.rewind(TARGET, before).unwrap().position.x.round(), 50.0);
}
