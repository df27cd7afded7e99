//! The send rate, on links that cannot carry all of the world.

use posewire::netcode::Game;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::arena::*;

posewire::record! { struct Noise as "noise" { words: [u32; 16] } }

const CROWD: u32 = 24;
const GAME: Game = game_of(30, posewire::manifest![WORLD, Walker::LAYOUT, Noise::LAYOUT])
    .with_entities(CROWD as usize + 1);

fn noise<const N: usize>(seed: u32) -> [u32; N] {
    SmallRng::seed_from_u64(seed.into()).random()
}

/// Runs a crowd that no delta helps with, and returns the bytes a second that were sent.
fn run(arena: &mut Arena, seconds: u32) -> f64 {
    let before = arena.server.counters().bytes_sent;
    arena.peers[0].frame = 33;
    arena.run_with(1000 * seconds, |server, tick| {
        let (ids, values): (Vec<u32>, Vec<_>) =
            (1..=CROWD).map(|id| (id, Noise { words: noise(tick * CROWD + id) })).unzip();
        server.capture(&Noise::LAYOUT, &ids, &values).unwrap();
    });
    (arena.server.counters().bytes_sent - before) as f64 / f64::from(seconds)
}

/// The same, and returns how often an entity had to wait for room.
fn waits(arena: &mut Arena, seconds: u32) -> u64 {
    let so_far = |arena: &Arena| arena.server.sent(arena.peers[0].number()).unwrap().held_back;
    let before = so_far(arena);
    run(arena, seconds);
    so_far(arena) - before
}

#[test]
fn a_queue_is_drained_and_the_rate_comes_back() {
    let mut arena = Arena::with(GAME, 1, 60, 5, 0.0);
    let free = run(&mut arena, 1);
    arena.peers[0].bottleneck = Some((free / 3.0, arena.now));
    run(&mut arena, 4);
    arena.take_missed();
    let mut sent = 0.0;
    for _ in 0..5 {
        sent += run(&mut arena, 1) / 5.0;
        let queue = arena.peers[0].bottleneck.unwrap().1.saturating_sub(arena.now);
        assert!(queue < 150 * MS, "{queue:?}");
    }
    assert!(sent > 0.7 * free / 3.0, "{sent} of {free}");
    assert_eq!(arena.take_missed(), 0.0);

    arena.peers[0].bottleneck = None;
    run(&mut arena, 4);
    assert_eq!(waits(&mut arena, 1), 0);
}

#[test]
fn heavy_loss_cuts_the_rate_and_light_loss_does_not() {
    let mut arena = Arena::with(GAME, 1, 60, 5, 0.0);
    let free = run(&mut arena, 1);
    arena.peers[0].set_loss(0.03);
    assert_eq!(waits(&mut arena, 4), 0);
    arena.peers[0].set_loss(0.3);
    run(&mut arena, 4);
    assert!((12_000.0..0.5 * free).contains(&run(&mut arena, 3)));
}

#[test]
fn a_longer_route_is_not_taken_for_a_queue_for_long() {
    let mut arena = Arena::with(GAME, 1, 30, 0, 0.0);
    run(&mut arena, 1);
    arena.peers[0].down.delay = 150 * MS;
    run(&mut arena, 3);
    assert_eq!(waits(&mut arena, 1), 0);
}

#[test]
fn the_game_caps_the_rate() {
    let mut arena = Arena::with(GAME.with_bandwidth(9000), 1, 30, 2, 0.0);
    assert!((8000.0..9300.0).contains(&run(&mut arena, 2)));
}

#[test]
fn an_entity_that_is_larger_than_a_ticks_budget_and_than_a_datagram_still_goes() {
    posewire::record! { struct Map as "map" { cells: [u32; 100] } }
    let game = game_of(60, posewire::manifest![WORLD, Walker::LAYOUT, Map::LAYOUT]);
    let mut arena = Arena::with(game.with_bandwidth(6000).with_datagram_bytes(256), 1, 60, 5, 0.02);
    arena.run_with(3000, |server, tick| {
        let cells = noise(tick);
        server.capture(&Map::LAYOUT, &[1], &[Map { cells }]).unwrap();
        server.send(posewire::netcode::To::All, &letter(tick)).unwrap();
    });
    assert!(arena.tick - arena.peers[0].client.receiver().entity(1).unwrap().tick < 60);
    assert_eq!(arena.notices.len(), 1);
}
