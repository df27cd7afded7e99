//! Coming, being refused, staying and going.

use std::time::Duration;

use posewire::netcode::{Cause, Notice, Status, To, extent};
use posewire::record::{PoseLayout, TransformLayout};
use posewire::{checked, manifest};

use crate::arena::*;

#[test]
fn clients_connect_over_a_link_that_loses_a_third() {
    let mut arena = Arena::new(game(60));
    (0..3).for_each(|_| arena.add(&game(60), 100, 20, 0.33));
    arena.run(3000);
    assert_eq!(arena.notices.len(), 3);
    for (peer, ticket) in arena.peers.iter().zip(0..) {
        assert!(arena.notices.contains(&Notice::Connected { client: peer.number(), ticket }));
        assert_eq!(arena.server.address(peer.number()), Some(ticket as usize));
        assert_eq!(peer.client.player(), Some(PLAYERS + ticket as u32));
        assert_eq!(peer.ids(), [PLAYERS, PLAYERS + 1, PLAYERS + 2]);
    }
}

#[test]
fn a_refusal_says_what_differs() {
    const WIDER: TransformLayout = checked!(extent(2000.0, 0.016));
    let others = [
        (game(30), "the server runs 60 ticks a second, not 30"),
        (
            game_of(60, manifest![WIDER, Walker::LAYOUT]),
            "other records: the peer's record type `transform` has other fields",
        ),
        (
            game_of(60, manifest![WORLD, Walker::LAYOUT, PoseLayout::DEFAULT]),
            "other records: the peer lacks the record type `pose`",
        ),
        (game(60).with_input(Spark::LAYOUT.layout()), "the server has other inputs: "),
        (
            game(60).with_reliable_events(manifest![]),
            "other reliable events: only the peer has the record type `letter`",
        ),
        (game(60).with_unreliable_events(manifest![]), "other unreliable events: "),
        (game(60).with_entities(8), "other capacities"),
        (game(60).with_lag_compensation(500 * MS), "lag compensation"),
        (game(60).with_lossless_transport(), "or transport"),
    ];
    for (other, words) in others {
        let (mut server, mut client) = (server(&game(60), 1), client(&other, 1));
        client.connect(0);
        while let Some(datagram) = client.transmit() {
            let answer = server.receive(Duration::ZERO, 0, datagram).unwrap();
            client.receive(answer);
        }
        let Status::Disconnected(ending) = client.status() else { panic!("{client:?}") };
        assert!(ending.cause == Cause::Mismatch && ending.to_string().contains(words), "{ending}");
        assert_eq!(server.next_notice(), None);
    }
}

#[test]
fn a_full_server_says_so_and_has_room_once_someone_leaves() {
    let mut arena = Arena::with(game(60), 3, 50, 5, 0.0);
    arena.add(&game(60), 50, 5, 0.0);
    arena.run(500);
    assert_eq!(arena.peers[3].ending(), "the server is full");

    let leaver = arena.peers[0].number();
    arena.peers[0].client.disconnect();
    arena.run(100);
    assert_eq!(
        arena.notices.last(),
        Some(&Notice::Disconnected { client: leaver, cause: Cause::Left })
    );
    assert_eq!(arena.peers[0].ending(), "the client left");
    arena.peers[3].client.connect(3);
    arena.run(1000);
    assert_ne!(arena.peers[3].number(), leaver);
    assert_eq!(arena.peers[3].ids(), [PLAYERS + 1, PLAYERS + 2, PLAYERS + 3]);
    assert!(arena.server.input::<Stick>(leaver).is_err());
}

#[test]
fn last_events_arrive_before_either_end_goes() {
    let mut arena = Arena::with(game(60), 2, 100, 10, 0.1);
    let (leaver, dismissed) = (arena.peers[0].number(), arena.peers[1].number());
    for number in 0..100 {
        arena.peers[0].client.send(&letter(number)).unwrap();
        arena.server.send(To::Client(dismissed), &letter(number)).unwrap();
    }
    arena.peers[0].client.disconnect();
    arena.server.disconnect(dismissed, &format!("no\ncheating {}", "é".repeat(200)));
    arena.run(1500);

    assert!(
        arena
            .events
            .iter()
            .map(|(_, event)| event.get::<Letter>().unwrap())
            .eq((0..100).map(letter))
    );
    assert_eq!(arena.peers[1].events.len(), 100);
    assert_eq!(arena.peers[1].ending(), format!("no cheating {}", "é".repeat(94)));
    assert!(arena.notices.contains(&Notice::Disconnected { client: leaver, cause: Cause::Left }));
    assert!(
        arena
            .notices
            .contains(&Notice::Disconnected { client: dismissed, cause: Cause::Dismissed })
    );
}

#[test]
fn both_ends_time_out_and_the_client_comes_back() {
    let mut arena = Arena::with(game(60), 1, 50, 5, 0.0);
    let first = arena.peers[0].number();
    arena.peers[0].set_loss(1.0);
    arena.run(4900);
    assert_eq!((arena.peers[0].number(), arena.notices.len()), (first, 1));
    arena.run(400);
    assert_eq!(arena.peers[0].ending(), "the other end does not answer");
    assert_eq!(arena.notices[1], Notice::Disconnected { client: first, cause: Cause::TimedOut });

    arena.peers[0].set_loss(0.0);
    arena.peers[0].client.connect(0);
    arena.run(1000);
    assert_eq!(arena.notices[2], Notice::Connected { client: arena.peers[0].number(), ticket: 0 });
    assert_eq!(arena.peers[0].predicted, Some(Walker::default()));
}

#[test]
fn a_client_gives_up_on_a_server_that_is_not_there() {
    let mut arena = Arena::new(game(60));
    arena.add(&game(60), 50, 0, 1.0);
    arena.run(4900);
    assert!(matches!(arena.peers[0].client.status(), Status::Connecting));
    arena.run(200);
    assert_eq!(arena.peers[0].ending(), "the other end does not answer");
}

#[test]
fn a_client_that_restarts_replaces_itself_in_the_only_seat() {
    let game = game(60).with_clients(1);
    let mut arena = Arena::with(game, 1, 100, 10, 0.0);
    let first = arena.peers[0].number();
    arena.peers[0].stick.x = 1.0;
    arena.run(3000);
    arena.peers[0].client = client(&game, 0);
    arena.peers[0].client.connect(0);
    arena.run(1500);
    let second = arena.peers[0].number();
    let replaced = Notice::Disconnected { client: first, cause: Cause::Replaced };
    assert_eq!(arena.notices[1..], [replaced, Notice::Connected { client: second, ticket: 0 }]);
    assert!(arena.peers[0].predicted.is_some_and(|walker| walker.position.x < 8.0));
}

#[test]
fn a_client_follows_a_server_that_has_restarted() {
    let mut arena = Arena::with(game(60), 1, 50, 5, 0.0);
    arena.run_with(3000, |server, _| server.capture(&WORLD, &[1, 2], &[at(10.0); 2]).unwrap());
    (arena.server, arena.walkers) = (server(&arena.game, 2), Default::default());
    arena.peers[0].client.connect(0);
    arena.run_with(1000, |server, _| server.capture(&WORLD, &[2], &[at(50.0)]).unwrap());
    assert_eq!(arena.peers[0].ids(), [2, PLAYERS]);
    assert!((arena.peers[0].client.transform(2).unwrap().position.x - 50.0).abs() < 0.02);
    assert_eq!(arena.peers[0].client.transform(1), None);
    arena.take_missed();
    arena.run(1000);
    assert_eq!(arena.take_missed(), 0.0);
}

#[test]
fn a_paused_server_keeps_its_clients_and_play_goes_on() {
    let mut arena = Arena::with(game(60), 1, 100, 5, 0.0);
    arena.peers[0].stick.x = 1.0;
    arena.is_paused = true;
    arena.server.send(To::All, &letter(7)).unwrap();
    arena.run(10_000);
    assert_eq!(arena.peers[0].events.len(), 1);
    arena.is_paused = false;
    arena.run(1000);
    arena.take_missed();
    let corrections = arena.peers[0].client.counters().corrections;
    arena.run(1000);
    assert_eq!((arena.take_missed(), arena.notices.len()), (0.0, 1));
    assert_eq!(arena.peers[0].client.counters().corrections, corrections);
    assert!((3..10).contains(&(arena.peers[0].tick - arena.tick)));
}

#[test]
fn a_client_that_was_dropped_in_a_hitch_learns_it_within_a_round_trip() {
    for is_seat_taken in [false, true] {
        let game = game(60).with_clients(1).with_timeout(1000 * MS);
        let mut arena = Arena::with(game, 1, 60, 0, 0.0);
        arena.peers[0].frame = 0;
        arena.run(1500);
        if is_seat_taken {
            arena.add(&game, 60, 0, 0.0);
        }
        arena.run(500);
        arena.peers[0].frame = 8;
        arena.run(80);
        assert_eq!(arena.peers[0].ending(), "the other end does not answer");
        assert_eq!(arena.server.clients().count(), usize::from(is_seat_taken));

        let (now, stale) = (arena.now, &arena.peers[0].last_sent);
        assert!(arena.server.receive(now, 0, stale).unwrap().len() < stale.len());
        assert_eq!(
            [1, 2].map(|other| arena.server.receive(now, other, stale).is_some()),
            [false; 2]
        );
    }
}

#[test]
fn a_client_that_missed_its_dismissal_is_told_again() {
    let mut arena = Arena::with(game(60), 1, 60, 0, 0.0);
    arena.peers[0].down.loss = 1.0;
    arena.server.disconnect(arena.peers[0].number(), "goodbye");
    arena.run(200);
    arena.peers[0].down.loss = 0.0;
    arena.run(80);
    assert_eq!(arena.peers[0].ending(), "goodbye");
}
