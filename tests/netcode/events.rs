//! Events, both ways.

use posewire::netcode::{Event, NetError, To};

use crate::arena::*;

fn numbers<'a>(events: impl IntoIterator<Item = &'a Event>) -> (Vec<u32>, Vec<u32>) {
    let (mut letters, mut sparks) = (Vec::new(), Vec::new());
    for event in events {
        letters.extend(
            event
                .get::<Letter>()
                .inspect(|it| assert_eq!(*it, letter(it.number)))
                .map(|it| it.number),
        );
        sparks.extend(event.get::<Spark>().map(|it| it.number));
    }
    (letters, sparks)
}

#[test]
fn reliable_events_come_once_and_in_order_and_unreliable_ones_at_most_once() {
    for (rate, round_trip, loss) in [(30, 400, 0.3), (60, 100, 0.02), (128, 250, 0.1)] {
        let mut arena = Arena::with(game(rate), 1, round_trip, 20, loss);
        let mut count = 0;
        for round in 0..150 {
            // Now and then, more than a datagram holds.
            for _ in 0..if round % 70 == 0 { 60 } else { 1 } {
                arena.server.send(To::All, &letter(count)).unwrap();
                arena.server.send(To::All, &Spark { number: count }).unwrap();
                arena.peers[0].client.send(&letter(count)).unwrap();
                arena.peers[0].client.send(&Spark { number: count }).unwrap();
                count += 1;
            }
            arena.run(30);
        }
        arena.run(4000);
        for (letters, mut sparks) in
            [numbers(&arena.peers[0].events), numbers(arena.events.iter().map(|it| &it.1))]
        {
            assert_eq!(letters, Vec::from_iter(0..count));
            sparks.sort_unstable();
            assert!(sparks.windows(2).all(|pair| pair[0] < pair[1]));
            assert!(
                f64::from(count) * (0.9 - 2.0 * loss) < sparks.len() as f64,
                "{}",
                sparks.len()
            );
        }
    }
}

#[test]
fn numbers_wrap() {
    posewire::record! { struct Bit as "bit" { is_set: bool } }
    let game =
        game(60).with_event_queue(4096).with_reliable_events(posewire::manifest![Bit::LAYOUT]);
    let mut arena = Arena::with(game, 1, 10, 0, 0.0);
    let pattern = || (0..4000).map(|at: u32| at.count_ones() % 2);
    for _ in 0..17 {
        pattern().for_each(|bit| {
            arena.server.send_levels(To::All, Bit::LAYOUT.layout(), &[bit]).unwrap()
        });
        arena.run(100);
        assert!(arena.peers[0].events.drain(..).map(|event| event.levels()[0]).eq(pattern()));
    }
}

#[test]
fn a_client_takes_an_event_when_the_picture_reaches_its_tick() {
    let mut arena = Arena::with(game(30), 2, 60, 0, 0.0);
    arena.peers[1].takes_events = false;
    let mut sent_at = None;
    arena.run_with(34, |server, tick| {
        sent_at.get_or_insert_with(|| server.send(To::All, &letter(1)).map(|()| tick).unwrap());
    });
    arena.run(45);
    assert_eq!(arena.peers[1].client.next_event_early().map(|event| event.tick), sent_at);
    assert!(arena.peers[0].events.is_empty());
    while arena.peers[0].events.is_empty() {
        arena.run(1);
    }
    let drawn = arena.peers[0].client.drawn_at().unwrap();
    assert!(Some(drawn.tick()) == sent_at && drawn.fraction() < 0.3, "{drawn:?}");
}

#[test]
fn the_server_takes_an_event_at_the_tick_that_the_client_played() {
    let mut arena = Arena::with(game(60), 1, 100, 10, 0.02);
    arena.peers[0].on_tick = |client, tick| client.send(&letter(tick)).unwrap();
    arena.run(2000);
    assert!(arena.events.len() > 100);
    for (tick, event) in &arena.events {
        assert_eq!(
            (event.get(), event.tick, event.from),
            (Some(letter(*tick)), *tick, arena.peers[0].number())
        );
    }
}

#[test]
fn a_full_queue_is_an_error_and_holds_up_nobody_else() {
    let mut arena = Arena::with(game(60).with_event_queue(16), 2, 20, 0, 0.0);
    let slow = arena.peers[0].number();
    arena.peers[0].takes_events = false;
    let mut refused = Vec::new();
    for number in 0..40 {
        if let Err(error) = arena.server.send(To::All, &letter(number)) {
            assert_eq!(error, NetError::QueueFull { client: slow });
            assert!(arena.server.left_out().eq([slow]));
            refused.push(number);
        }
        arena.run(20);
    }
    assert_eq!(refused, Vec::from_iter(32..40));
    arena.peers[0].takes_events = true;
    arena.run(500);
    refused
        .iter()
        .for_each(|&number| arena.server.send(To::Client(slow), &letter(number)).unwrap());
    arena.run(500);
    assert!(arena.peers.iter().all(|peer| numbers(&peer.events).0 == Vec::from_iter(0..40)));

    let client = &mut arena.peers[0].client;
    (0..16).for_each(|number| client.send(&letter(number)).unwrap());
    assert_eq!(client.send(&letter(16)), Err(NetError::QueueFull { client: slow }));
}

#[test]
fn an_event_that_cannot_go_is_an_error() {
    let mut arena = Arena::with(game(60), 1, 20, 0, 0.0);
    assert_eq!(arena.server.send(To::All, &Stick::default()), Err(NetError::UnknownType));
    assert_eq!(arena.server.send(To::Client(2), &letter(0)), Err(NetError::NotConnected));
    assert_eq!(
        arena.server.send_levels(To::All, Spark::LAYOUT.layout(), &[1, 2]),
        Err(NetError::BadLevels)
    );
    assert_eq!(client(&arena.game, 0).send(&letter(0)), Err(NetError::NotConnected));
}

#[test]
fn an_event_stays_beside_its_input_through_a_pause() {
    for (rate, round_trip, pause) in [(60, 100, 1300), (20, 400, 3000), (128, 30, 600)] {
        let mut arena = Arena::with(game(rate), 1, round_trip, 0, 0.0);
        arena.peers[0].on_tick = |client, tick| client.send(&letter(tick)).unwrap();
        arena.run(500);
        arena.is_paused = true;
        arena.run(pause);
        arena.is_paused = false;
        arena.run(2000);
        assert!(arena.events.len() > 2 * rate as usize);
        for (taken, event) in &arena.events {
            let sent = event.get::<Letter>().unwrap().number;
            let was_late = arena.inputs.iter().any(|(at, _, it)| *at == sent && it.repeats > 0);
            assert_eq!(event.tick, sent, "{rate} Hz");
            assert!(*taken == sent || was_late && *taken == sent + 1, "{rate} Hz: {sent}, {taken}");
        }
    }
}
