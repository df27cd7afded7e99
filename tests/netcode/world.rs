//! The extent, and entities that clients own.

use posewire::netcode::Notice;
use posewire::record::RecordSet;
use posewire::replicate::Grant;
use posewire::{Transform, checked};

use crate::arena::*;

#[test]
fn each_entity_that_leaves_the_extent_is_reported_once() {
    let mut arena = Arena::new(game(60).with_entities(100));
    let ids = Vec::from_iter(1..=100);
    let mut strays_with = |outside: &[(usize, f32)]| {
        let mut places = [at(1000.0); 100];
        outside.iter().for_each(|&(id, x)| places[id - 1] = at(x));
        arena.run_with(100, |server, _| server.capture(&WORLD, &ids, &places).unwrap());
        let id = |notice| if let Notice::OutOfRange { id } = notice { id } else { 0 };
        arena.notices.drain(..).map(id).collect::<Vec<_>>()
    };
    assert_eq!(strays_with(&[]), []);
    assert_eq!(strays_with(&[(7, 1001.0), (8, f32::NAN), (100, -2000.0)]), [7, 8, 100]);
    assert_eq!(strays_with(&[(7, 1001.0), (50, 1e9)]), [50]);
    assert_eq!(strays_with(&[(7, 1001.0), (8, 1001.0)]), [8]);
}

const BALL: u32 = 1;
const MOVING: RecordSet = checked!(RECORDS.records(&[WORLD.layout()]));

fn ball_at(arena: &Arena, peer: usize) -> f32 {
    arena.peers[peer].client.transform(BALL).unwrap().position.x.round()
}

#[test]
fn a_client_writes_what_it_is_granted_and_nothing_else() {
    let mut arena = Arena::with(game(60).with_owned(2), 3, 60, 5, 0.02);
    let owner = arena.peers[0].number();
    arena.peers[0].on_tick = |client, _| {
        let owned = client.owned().unwrap();
        if owned.ids().eq([BALL]) {
            owned.capture(&WORLD, &[BALL], &[at(20.0)]).unwrap();
            client.drive(BALL, at(20.0));
        }
    };
    arena.peers[1].on_tick = |client, _| {
        let owned = client.owned().unwrap();
        owned.claim(BALL, Grant::from_parts(1, MOVING).unwrap()).unwrap();
        owned.capture(&WORLD, &[BALL], &[at(-500.0)]).unwrap();
    };
    let hold = |server: &mut TestServer, _| {
        server.capture(&WORLD, &[BALL], &[at(10.0)]).unwrap();
        server.adopt(|_, id, written| written.get::<Transform>(&WORLD, id).is_some()).unwrap();
    };
    arena.run_with(500, hold);
    assert_eq!(ball_at(&arena, 2), 10.0);
    assert!(arena.server.counters().writes_refused > 0);

    arena.run_with(3000, |server, tick| {
        server.grant(BALL, owner, MOVING).unwrap();
        hold(server, tick);
    });
    assert_eq!([0, 2].map(|peer| ball_at(&arena, peer)), [20.0; 2]);

    arena.peers[0].client.disconnect();
    arena.run_with(3000, hold);
    assert_eq!((arena.server.world().owner(BALL), ball_at(&arena, 2)), (0, 10.0));
}

#[test]
fn an_entity_comes_changes_and_goes_with_the_picture() {
    posewire::record! { struct Fuse as "fuse" { lit_at: u32 } }
    let mut arena = Arena::with(
        game_of(30, posewire::manifest![WORLD, Walker::LAYOUT, Fuse::LAYOUT]),
        1,
        60,
        0,
        0.0,
    );
    while arena.peers[0].client.next_change().is_some() {}
    let (first, mut told) = (arena.tick + 1, Vec::new());
    for _ in 0..100 {
        arena.run_with(8, |server, tick| match tick - first {
            0 | 5 => server.capture(&Fuse::LAYOUT, &[1], &[Fuse { lit_at: tick }]).unwrap(),
            10 => server.world_mut().despawn(1).unwrap(),
            _ => {}
        });
        let client = &mut arena.peers[0].client;
        while let Some(change) = client.next_change() {
            let lit_at = client.get(1).map(|Fuse { lit_at }| lit_at - first);
            told.push((change.kind, client.drawn_at().unwrap().tick() - first, lit_at));
        }
    }
    use posewire::replicate::EventKind::{Changed, Despawned, Spawned};
    assert_eq!(told, [(Spawned, 0, Some(0)), (Changed, 5, Some(5)), (Despawned, 10, None)]);
}
