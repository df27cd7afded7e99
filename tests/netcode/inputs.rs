//! The client's clock, and what the server gets for each tick.

use posewire::netcode::{NetError, Notice};

use crate::arena::*;

#[test]
fn inputs_are_in_time_with_little_to_spare() {
    for (rate, round_trip, frame) in
        [(30, 400, 16), (60, 30, 33), (60, 250, 16), (128, 100, 4), (128, 250, 16)]
    {
        let mut arena = Arena::with(game(rate), 1, round_trip, 10, 0.02);
        arena.peers[0].frame = frame;
        arena.run(1000);
        arena.take_missed();
        arena.run(8000);
        let is_its_own = |(tick, _, input): &(u32, u32, posewire::netcode::Input<Stick>)| {
            (input.value.tick == *tick as u8) == (input.repeats == 0)
        };
        assert!(arena.inputs.iter().all(is_its_own));
        assert!(arena.take_missed() < 0.01, "{rate} Hz, {round_trip} ms");

        let tick = 1000 / rate;
        let spare =
            ((arena.peers[0].tick - arena.tick) * 1000 / rate).saturating_sub(round_trip / 2);
        assert!(
            spare <= 35 + 2 * frame + tick.max(frame),
            "{rate} Hz, {round_trip} ms: {spare} ms"
        );
    }
}

#[test]
fn the_link_is_measured_at_both_ends() {
    let mut arena = Arena::with(game(128), 1, 120, 10, 0.0);
    let peer = &mut arena.peers[0];
    (peer.frame, peer.down.loss, peer.up.loss) = (1, 0.04, 0.2);
    arena.run(12_000);
    let peer = &arena.peers[0];
    for link in [arena.server.link(peer.number()).unwrap(), peer.client.link().unwrap()] {
        assert!(link.round_trip.abs_diff(120 * MS) < 7 * MS, "{link:?}");
        assert!((3 * MS..10 * MS).contains(&link.jitter), "{link:?}");
        assert!((0.015..0.08).contains(&link.loss_to_client), "{link:?}");
        assert!((0.15..0.25).contains(&link.loss_to_server), "{link:?}");
    }
    assert!(arena.take_missed() < 0.1);
    arena.run(4000);
    assert!(arena.take_missed() < 0.01);
}

#[test]
fn a_clean_link_is_not_said_to_lose_anything() {
    let arena = Arena::with(game(60), 1, 40, 0, 0.0);
    let peer = &arena.peers[0];
    for link in [arena.server.link(peer.number()).unwrap(), peer.client.link().unwrap()] {
        assert!(link.loss_to_client + link.loss_to_server < 1e-4, "{link:?}");
    }
}

#[test]
fn the_lead_follows_a_route_that_changes() {
    let mut arena = Arena::with(game(60), 1, 40, 2, 0.0);
    arena.peers[0].up.delay = 170 * MS;
    arena.run(2000);
    arena.take_missed();
    arena.run(2000);
    assert_eq!(arena.take_missed(), 0.0);
    assert!(arena.peers[0].tick - arena.tick >= 10);

    arena.peers[0].up.delay = 20 * MS;
    arena.run(15_000);
    assert_eq!(arena.take_missed(), 0.0);
    assert!(arena.peers[0].tick - arena.tick <= 3);
}

#[test]
fn the_last_input_is_repeated_through_a_hitch_and_the_game_is_told() {
    let mut arena = Arena::with(game(60), 1, 60, 0, 0.0);
    assert_eq!((arena.inputs[0].2.value, arena.inputs[0].2.repeats > 0), (Stick::default(), true));
    arena.peers[0].stick.x = 1.0;
    arena.run(500);
    arena.take_missed();
    arena.peers[0].frame = 0;
    arena.run(2000);
    let repeats: Vec<_> =
        arena.inputs.iter().map(|(.., input)| input).filter(|it| it.repeats > 0).collect();
    assert!(repeats.len() > 100);
    assert!(
        repeats
            .iter()
            .zip(1..)
            .all(|(input, count)| (input.repeats, input.value.x) == (count, 1.0))
    );

    arena.peers[0].frame = 8;
    arena.run(500);
    arena.take_missed();
    arena.run(1000);
    assert_eq!(arena.take_missed(), 0.0);
    assert!(arena.peers[0].tick - arena.tick <= 9, "{}", arena.peers[0].tick - arena.tick);
}

#[test]
fn a_client_whose_clock_races_goes_no_faster() {
    let mut arena = Arena::with(game(60), 1, 20, 0, 0.0);
    arena.peers[0].frame = 0;
    let first = arena.tick;
    for step in 1..400 {
        arena.run(5);
        let (now, peer) = (arena.now, &mut arena.peers[0]);
        peer.down.deliver(now).for_each(|datagram| _ = peer.client.receive(&datagram));
        peer.client.advance(now + 50 * step * MS);
        while peer.client.begin_tick().is_some() {
            peer.client.set_input(&Stick { x: 1.0, ..Stick::default() }).unwrap();
        }
        while let Some(datagram) = peer.client.transmit() {
            (0..3).for_each(|_| peer.up.send(now, datagram));
        }
    }
    let most = (arena.tick - first) as f32 * 5.0 / 60.0;
    assert!((0.5 * most..=most).contains(&arena.walker(0).position.x));
}

#[test]
fn a_steady_input_takes_a_bit_for_each_copy() {
    let mut arena = Arena::with(game(128), 1, 60, 0, 0.0);
    let mut bytes_with = |on_tick| {
        (arena.peers[0].on_tick, arena.peers[0].frame) = (on_tick, 64);
        arena.run(1000);
        arena.peers[0].last_sent.len()
    };
    let steady = bytes_with(|client, _| client.set_input(&Stick::default()).unwrap());
    let wild = bytes_with(|client, tick| {
        client
            .set_input(&Stick { x: (tick as f32).sin(), z: (tick as f32).cos(), tick: 0 })
            .unwrap();
    });
    assert!(steady < 40 && wild > steady + 60, "{steady} and {wild}");
    assert!(
        arena
            .inputs
            .iter()
            .rev()
            .take(50)
            .all(|(tick, _, it)| (it.value.x - (*tick as f32).sin()).abs() < 1e-4)
    );
}

#[test]
fn an_input_out_of_turn_is_an_error() {
    let mut arena = Arena::with(game(60), 1, 20, 0, 0.0);
    let (number, client) = (arena.peers[0].number(), &mut arena.peers[0].client);
    assert_eq!(client.set_input(&Stick::default()), Err(NetError::NoOpenTick));
    assert_eq!(client.set_input(&letter(1)), Err(NetError::UnknownType));
    assert_eq!(client.set_input_levels(&[1 << 16, 0, 0]), Err(NetError::BadLevels));
    assert_eq!(arena.server.input::<Letter>(number), Err(NetError::UnknownType));
    assert_eq!(arena.server.input::<Stick>(number + 1), Err(NetError::NotConnected));
}

#[test]
fn a_tick_that_the_game_set_no_input_for_is_a_repeat() {
    for (rate, frame) in [(60, 0), (128, 0), (60, 8)] {
        let mut arena = Arena::with(game(rate), 1, 100, 0, 0.0);
        (arena.peers[0].frame, arena.peers[0].sets_inputs) = (frame, false);
        arena.run(400);
        (arena.peers[0].frame, arena.peers[0].sets_inputs) = (8, true);
        arena.run(500);
        for (tick, _, input) in &arena.inputs {
            assert!(input.repeats > 0 || input.value.tick == *tick as u8, "{tick}: {input:?}");
        }
        assert_eq!(arena.inputs.last().unwrap().2.repeats, 0);
    }
}

#[test]
fn the_lead_follows_a_server_that_runs_fast_or_slow() {
    for (pace, round_trip) in [(1.25, 250), (2.0, 400), (0.5, 250), (0.25, 400)] {
        let mut arena = Arena::with(game(60), 1, round_trip, 4, 0.0);
        arena.pace = Some((pace, arena.now));
        arena.run(5000);
        arena.take_missed();
        arena.run(3000);
        assert_eq!(arena.take_missed(), 0.0, "at {pace}");
        let tick = 1000.0 / (60.0 * pace);
        let spare = f64::from(arena.peers[0].tick - arena.tick) * tick - f64::from(round_trip / 2);
        assert!(spare < 70.0 + 2.0 * tick, "at {pace}: {spare} ms");
    }
}

#[test]
fn the_last_input_of_a_connection_is_not_new_twice() {
    let endings: [fn(&mut Arena); 3] = [
        |arena| arena.server.disconnect(arena.peers[0].number(), ""),
        |arena| arena.peers[0].client.disconnect(),
        |arena| arena.peers[0].client.connect(0),
    ];
    for (end, round_trip) in endings.into_iter().flat_map(|end| [(end, 20), (end, 200)]) {
        let mut arena = Arena::with(game(60), 1, round_trip, 0, 0.0);
        // The end is not told at once while events wait.
        arena.takes_events = false;
        arena.peers[0].client.send(&letter(0)).unwrap();
        end(&mut arena);
        arena.run(1500);
        assert!(matches!(arena.notices[1], Notice::Disconnected { .. }));
        for (tick, _, input) in &arena.inputs {
            assert!(input.repeats > 0 || input.value.tick == *tick as u8, "{tick}: {input:?}");
        }
    }
}
