//! Who is sent what.

use posewire::Vec3;
use posewire::netcode::{Notice, Sight, To};
use posewire::replicate::Interest;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::arena::*;

fn within(radius: f32, most: usize) -> Arena {
    Arena::with(game(30).with_entities(400).with_sight(Sight::Within(radius), most), 1, 20, 0, 0.0)
}

#[test]
fn the_grid_finds_what_a_plain_search_does() {
    let (mut arena, mut random) = (within(150.0, 400), SmallRng::seed_from_u64(1));
    let mut anywhere = || {
        Vec3::new(
            random.random_range(-400.0..400.0),
            random.random_range(-200.0..200.0),
            random.random_range(-400.0..400.0),
        )
    };
    let ids = Vec::from_iter(1..=390);
    let places: Vec<_> =
        ids.iter().map(|_| posewire::Transform { position: anywhere(), ..at(0.0) }).collect();
    arena.run_with(40, |server, _| server.capture(&WORLD, &ids, &places).unwrap());
    for _ in 0..8 {
        let (client, viewpoint) = (arena.peers[0].number(), anywhere());
        // From far away first, so that nothing is held over.
        for from in [Vec3::ONE * 1e9, viewpoint] {
            arena.server.set_viewpoint(client, Some(from)).unwrap();
            arena.run(200);
        }
        let is_near = |id: &u32| places[*id as usize - 1].position.distance(viewpoint) <= 150.0;
        let near: Vec<u32> = ids.iter().copied().filter(is_near).chain([PLAYERS]).collect();
        assert!(near.len() > 2);
        assert_eq!(arena.peers[0].ids(), near);
    }
}

#[test]
fn an_entity_at_the_edge_does_not_flicker() {
    let mut arena = within(100.0, 8);
    let mut is_seen_at = |x| {
        arena.run_with(200, |server, _| server.capture(&WORLD, &[1], &[at(x)]).unwrap());
        arena.peers[0].ids().contains(&1)
    };
    assert_eq!(
        [101.0, 99.0, 101.0, 109.0, 111.0, 101.0].map(&mut is_seen_at),
        [false, true, true, true, false, false]
    );
}

#[test]
fn parents_come_too_and_what_has_no_place_is_seen_by_all() {
    let mut arena = within(100.0, 8);
    arena.run_with(300, |server, _| {
        // A long ship with a gun near the player and another far off, a score, and the far gun's state.
        server.capture(&WORLD, &[1, 2, 3], &[at(500.0), at(-450.0), at(20.0)]).unwrap();
        server.capture(&Walker::LAYOUT, &[4, 5], &[Walker::default(); 2]).unwrap();
        server.world_mut().set_parents(&[2, 3, 5], &[1, 1, 3]).unwrap();
    });
    assert_eq!(arena.peers[0].ids(), [1, 2, 4, PLAYERS]);
    assert!((arena.peers[0].client.transform(2).unwrap().position.x - 50.0).abs() < 0.04);
}

#[test]
fn in_a_crowd_the_nearest_are_kept_and_the_game_is_told_once() {
    let mut arena = within(100.0, 10);
    let (ids, places): (Vec<u32>, Vec<_>) =
        (1..=24).rev().map(|id| (id, at(4.0 * id as f32))).unzip();
    arena.run_with(500, |server, _| server.capture(&WORLD, &ids, &places).unwrap());
    assert_eq!(arena.peers[0].ids(), Vec::from_iter((1..=9).chain([PLAYERS])));
    assert_eq!(arena.notices[1..], [Notice::Crowded { client: arena.peers[0].number() }]);
}

#[test]
fn an_event_goes_to_those_who_see_its_entity_even_if_that_is_new() {
    let mut arena = Arena::with(game(30).with_sight(Sight::Within(100.0), 8), 2, 20, 0, 0.0);
    arena.walker(1).position.x = 500.0;
    arena.run(200);
    let mut is_first = true;
    arena.run_with(400, |server, _| {
        if std::mem::take(&mut is_first) {
            server.capture(&WORLD, &[1], &[at(480.0)]).unwrap();
            server.send(To::Seeing(1), &letter(1)).unwrap();
            server.send(To::Seeing(PLAYERS), &letter(0)).unwrap();
            server.send(To::Seeing(99), &letter(99)).unwrap();
        }
    });
    for (peer, number) in arena.peers.iter().zip(0..) {
        assert!(peer.events.iter().map(|event| event.get()).eq([Some(letter(number))]));
    }
}

#[test]
fn a_game_gives_its_own_list() {
    let mut arena = Arena::with(game(30).with_sight(Sight::Listed, 8), 2, 20, 0, 0.0);
    arena
        .server
        .set_interest(arena.peers[0].number(), [Interest::new(2).with_interval(4)])
        .unwrap();
    arena.run_with(300, |server, _| server.capture(&WORLD, &[1, 2], &[at(0.0); 2]).unwrap());
    assert_eq!((arena.peers[0].ids(), arena.peers[1].ids()), (vec![2, PLAYERS], vec![PLAYERS + 1]));
}

fn holds_private(arena: &Arena, id: u32) -> bool {
    arena.peers[0].client.receiver().levels(&Walker::LAYOUT, id).is_some()
}

#[test]
fn a_client_is_sent_the_private_records_of_its_present_player_alone() {
    for has_list in [false, true] {
        let mut arena = Arena::with(game(30), 2, 20, 0, 0.0);
        let client = arena.peers[0].number();
        if has_list {
            arena.server.set_interest(client, [PLAYERS, PLAYERS + 1, 1]).unwrap();
        }
        let spawn = |server: &mut TestServer, _| {
            server.capture(&WORLD, &[1], &[at(0.0)]).unwrap();
            server.capture(&Walker::LAYOUT, &[1], &[Walker::default()]).unwrap();
        };
        let held = |arena: &Arena| [PLAYERS, PLAYERS + 1, 1].map(|id| holds_private(arena, id));
        arena.run_with(300, spawn);
        assert_eq!(held(&arena), [true, false, false]);

        arena.server.set_player(client, 1).unwrap();
        arena.run(300);
        assert_eq!((held(&arena), arena.peers[0].client.player()), ([false, false, true], Some(1)));

        // Another entity takes the id.
        arena.run_with(100, |server, _| _ = server.world_mut().despawn(1));
        arena.run_with(300, spawn);
        assert_eq!((held(&arena), arena.peers[0].client.player()), ([false; 3], None));
        assert_eq!(arena.peers[0].ids(), [1, PLAYERS, PLAYERS + 1]);
    }
}
