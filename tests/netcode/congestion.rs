//! The send rate, on links that cannot carry all of the world.

use posewire::Transform;
use posewire::netcode::Game;

use crate::arena::*;

const CROWD: u32 = 300;
const GAME: Game = game(30).with_entities(CROWD as usize + 1);

/// Runs a crowd that no delta helps with, and returns the bytes a second that were sent.
fn run(arena: &mut Arena, seconds: u32) -> f64 {
    let before = arena.server.counters().bytes_sent;
    arena.run_with(1000 * seconds, |server, tick| {
        let noise = |id: u32, salt: u32| {
            ((id * 977 + salt).wrapping_mul(tick.wrapping_mul(0x9E37_79B9)) >> 22) as f32 - 512.0
        };
        let place = |id| Transform {
            position: posewire::Vec3::new(noise(id, 1), noise(id, 2), noise(id, 3)),
            ..at(0.0)
        };
        let (ids, places): (Vec<u32>, Vec<_>) = (1..=CROWD).map(|id| (id, place(id))).unzip();
        server.capture(&WORLD, &ids, &places).unwrap();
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
    let mut arena = Arena::with(GAME, 1, 60, 0, 0.0);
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
    assert!(arena.take_missed() < 0.01);

    arena.peers[0].bottleneck = None;
    run(&mut arena, 4);
    assert_eq!(waits(&mut arena, 1), 0);
}

#[test]
fn heavy_loss_cuts_the_rate_and_light_loss_does_not() {
    let mut arena = Arena::with(GAME, 1, 60, 0, 0.0);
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
