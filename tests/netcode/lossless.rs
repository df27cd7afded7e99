//! A transport that delivers everything, in order.

use posewire::netcode::{Cause, Game, Notice, Status};

use crate::arena::*;

const LOSSLESS: Game = game(60).with_lossless_transport();

fn sway(server: &mut TestServer, tick: u32) {
    let place = |id: u32| at(30.0 * (0.03 * tick as f32 + id as f32).sin());
    let (ids, places): (Vec<u32>, Vec<_>) = (1..=12).map(|id| (id, place(id))).unzip();
    server.capture(&WORLD, &ids, &places).unwrap();
}

#[test]
fn the_same_game_takes_fewer_bytes_both_ways() {
    let [usual, lossless] = [game(60), LOSSLESS].map(|game| {
        let mut arena = Arena::with(game, 1, 150, 0, 0.0);
        arena.peers[0].stick.x = 1.0;
        arena.run_with(2000, sway);
        arena.run(300);
        let (client, world) = (&arena.peers[0].client, arena.server.world());
        assert!(
            (1..=12).all(|id| client.receiver().levels(&WORLD, id) == world.levels(&WORLD, id))
        );
        assert!(client.counters().corrections == 0 && client.counters().confirmations > 100);
        [arena.server.counters().bytes_sent, client.counters().bytes_sent]
    });
    assert!(lossless[0] < usual[0] && lossless[1] < usual[1], "{lossless:?} and {usual:?}");
}

#[test]
fn a_gap_ends_the_connection_in_words_and_the_client_can_come_back() {
    let mut arena = Arena::with(LOSSLESS.with_clients(1), 1, 40, 0, 0.0);
    let first = arena.peers[0].number();
    for (loss, milliseconds) in [(0.0, 200), (1.0, 20), (0.0, 200)] {
        arena.peers[0].down.loss = loss;
        arena.run_with(milliseconds, sway);
    }
    let Status::Disconnected(ending) = arena.peers[0].client.status() else { panic!() };
    assert!(ending.cause == Cause::Gap && ending.to_string().contains("must be lossless"));
    assert_eq!(arena.notices[1], Notice::Disconnected { client: first, cause: Cause::Left });

    arena.peers[0].client.connect(0);
    arena.run_with(1000, sway);
    assert_eq!((arena.peers[0].ids().len(), arena.peers[0].client.player()), (13, Some(PLAYERS)));
}
