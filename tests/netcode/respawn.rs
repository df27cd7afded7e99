//! A player that despawns, and an id that another entity takes.

use posewire::Vec3;
use posewire::netcode::{Sight, To};
use posewire::record::RecordSet;
use posewire::replicate::Interest;

use crate::arena::*;

const FAR: Walker = Walker { position: Vec3::new(-500.0, 0.0, 0.0), teleports: 0 };

/// One client under each kind of interest, and whether that shows it a far entity that is not its player.
fn arenas() -> [(Arena, bool); 5] {
    let arena = |sight, list: Option<&[u32]>| {
        let mut arena = Arena::with(game(60).with_sight(sight, 16), 1, 100, 0, 0.0);
        let client = arena.peers[0].number();
        arena.server.set_viewpoint(client, Some(Vec3::ZERO)).unwrap();
        list.inspect(|&list| arena.server.set_interest(client, list).unwrap());
        arena.run(200);
        arena
    };
    [
        (arena(Sight::Everything, None), true),
        (arena(Sight::Within(50.0), None), false),
        (arena(Sight::Listed, None), false),
        (arena(Sight::Listed, Some(&[])), false),
        (arena(Sight::Listed, Some(&[PLAYERS])), true),
    ]
}

/// Has a far entity take the player's id, and calls `then` in the same tick.
fn replace_player(arena: &mut Arena, then: impl Fn(&mut TestServer)) {
    arena.run_tick(|server, _| {
        server.world_mut().despawn(PLAYERS).unwrap();
        server.capture(&Walker::LAYOUT, &[PLAYERS], &[FAR]).unwrap();
        server.capture(&WORLD, &[PLAYERS], &[at(FAR.position.x)]).unwrap();
        then(server);
    });
    *arena.walker(0) = FAR;
}

#[test]
fn a_stranger_that_takes_the_id_in_the_same_tick_has_none_of_the_players_rights() {
    for (mut arena, is_seen) in arenas() {
        replace_player(&mut arena, |server| server.send(To::Seeing(PLAYERS), &letter(0)).unwrap());
        for _ in 0..60 {
            arena.run_with(8, |server, tick| {
                server.capture(&WORLD, &[tick % 4 + 1], &[at(900.0)]).unwrap()
            });
            let private = arena.peers[0].client.receiver().get(&Walker::LAYOUT, PLAYERS);
            assert_ne!(private, Some(FAR));
        }
        arena.server.send(To::Seeing(PLAYERS), &letter(1)).unwrap();
        arena.run(200);
        let peer = &arena.peers[0];
        assert_eq!((peer.client.player(), peer.ids().contains(&PLAYERS)), (None, is_seen));
        assert_eq!(peer.events.len(), if is_seen { 2 } else { 0 });
    }
}

#[test]
fn a_player_that_respawns_under_its_id_is_predicted_and_does_not_glide() {
    for is_named_at_once in [true, false] {
        for (mut arena, _) in arenas() {
            let client = arena.peers[0].number();
            let name = |server: &mut TestServer| server.set_player(client, PLAYERS).unwrap();
            replace_player(&mut arena, |server| {
                if is_named_at_once {
                    name(server);
                }
            });
            name(&mut arena.server);
            for _ in 0..60 {
                arena.run(8);
                let drawn =
                    arena.peers[0].client.transform(PLAYERS).map(|it| it.position.x.round());
                assert!([None, Some(0.0), Some(FAR.position.x)].contains(&drawn), "{drawn:?}");
            }
            assert_eq!(arena.peers[0].predicted, Some(FAR));
        }
    }
}

#[test]
fn an_entity_that_takes_an_id_just_out_of_sight_is_not_held_over() {
    let mut arena = Arena::with(game(30).with_sight(Sight::Within(100.0), 8), 1, 20, 0, 0.0);
    arena.run_with(200, |server, _| server.capture(&WORLD, &[1], &[at(90.0)]).unwrap());
    arena.run_tick(|server, _| {
        server.world_mut().despawn(1).unwrap();
        server.capture(&WORLD, &[1], &[at(105.0)]).unwrap();
        server.send(To::Seeing(1), &letter(0)).unwrap();
    });
    arena.run(300);
    assert_eq!((arena.peers[0].ids(), arena.peers[0].events.len()), (vec![PLAYERS], 0));
}

#[test]
fn a_player_that_despawns_vanishes_where_it_stood() {
    for loss in [0.0, 1.0] {
        let mut arena = Arena::with(game(60), 1, 200, 0, 0.0);
        arena.peers[0].stick.x = 1.0;
        arena.run(500);
        arena.peers[0].down.loss = loss;
        arena.run_tick(|server, _| server.world_mut().despawn(PLAYERS).unwrap());
        arena.peers[0].down.loss = 0.0;
        arena.walkers.clear();
        let frames = (0..100).map_while(|_| {
            arena.run(8);
            let client = &arena.peers[0].client;
            let drawn = client.transform(PLAYERS)?;
            assert_eq!(client.nodes()[client.presenter().node(PLAYERS)? as usize].transform, drawn);
            Some(drawn.position.x)
        });
        let path = Vec::from_iter(frames);
        assert!((10..60).contains(&path.len()) && path.is_sorted(), "{path:?}");
    }
}

#[test]
fn a_former_player_that_lives_on_is_drawn_where_the_server_has_it() {
    let mut arena = Arena::with(game(60), 1, 200, 0, 0.0);
    arena.walkers.clear();
    arena.peers[0].stick.x = 1.0;
    arena.run(500);
    assert!(arena.peers[0].client.transform(PLAYERS).unwrap().position.x > 0.5);
    arena.server.set_player(arena.peers[0].number(), 0).unwrap();
    arena.run(600);
    assert!(arena.peers[0].client.transform(PLAYERS).unwrap().position.x.abs() < 0.02);
}

#[test]
fn a_list_shows_the_entity_that_had_the_id_when_it_was_given() {
    for is_given_first in [true, false] {
        let mut arena = Arena::with(game(30).with_sight(Sight::Listed, 8), 1, 20, 0, 0.0);
        let client = arena.peers[0].number();
        let list = |server: &mut TestServer| {
            server.set_interest(client, [Interest::new(1).showing(RecordSet::ALL)]).unwrap();
        };
        arena.run_with(200, |server, _| server.capture(&WORLD, &[1], &[at(1.0)]).unwrap());
        arena.run_tick(|server, _| {
            if is_given_first {
                list(server);
            }
            server.world_mut().despawn(1).unwrap();
            server.capture(&Walker::LAYOUT, &[1], &[FAR]).unwrap();
            if !is_given_first {
                list(server);
            }
        });
        arena.run(200);
        let private = arena.peers[0].client.receiver().get(&Walker::LAYOUT, 1);
        assert_eq!(private, (!is_given_first).then_some(FAR));
    }
}
