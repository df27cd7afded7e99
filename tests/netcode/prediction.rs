//! The predicted player.

use posewire::Vec3;

use crate::arena::*;

#[test]
fn prediction_does_not_change_the_game() {
    let (sin, cos) = 20f32.to_radians().sin_cos();
    for speed in [1.4, 3.0] {
        let mut arena = Arena::with(game(128), 1, 100, 0, 0.0);
        (arena.speed, arena.peers[0].stick) = (speed, Stick { x: sin, z: cos, tick: 0 });
        arena.run(500);
        let (tick, start) = (arena.tick, arena.walker(0).position);
        arena.run(10_000);
        let way = arena.walker(0).position - start;
        assert_eq!(arena.tick - tick, 1280);
        assert!((way.length() - 10.0 * speed).abs() < 0.005, "{way:?}");
        assert!((way.x.atan2(way.z).to_degrees() - 20.0).abs() < 0.01, "{way:?}");

        arena.peers[0].stick = Stick::default();
        arena.run(500);
        let counted = arena.peers[0].client.counters();
        assert!(counted.corrections == 0 && counted.confirmations > 1000, "{counted:?}");
        assert_eq!(Some(*arena.walker(0)), arena.peers[0].predicted);
    }
}

/// Where the player is drawn in each of the next frames.
fn watch(arena: &mut Arena, frames: usize) -> Vec<Vec3> {
    let mut frame = || {
        arena.run(8);
        arena.peers[0].client.transform(PLAYERS).unwrap().position
    };
    (0..frames).map(|_| frame()).collect()
}

#[test]
fn the_player_answers_at_once_and_is_drawn_evenly_between_ticks() {
    let mut arena = Arena::with(game(30), 1, 200, 5, 0.0);
    arena.peers[0].stick.x = 1.0;
    assert!(watch(&mut arena, 8)[7].x > 0.0);
    assert_eq!(arena.walker(0).position.x, 0.0);
    let drawn = watch(&mut arena, 200);
    assert!(drawn.windows(2).all(|pair| (pair[1].x - pair[0].x - 0.04).abs() < 0.012));
    let node = arena.peers[0].client.receiver().entity(PLAYERS).unwrap().slot;
    assert_eq!(arena.peers[0].client.nodes()[node].transform.position, drawn[199]);
}

#[test]
fn a_correction_is_replayed_and_glides() {
    let mut arena = Arena::with(game(60), 1, 150, 0, 0.0);
    arena.peers[0].stick.x = 1.0;
    arena.run(500);
    arena.walker(0).position.z += 1.0;
    let drawn = watch(&mut arena, 120);
    assert!(drawn.windows(2).all(|pair| (0.0..0.1).contains(&(pair[1].z - pair[0].z))));
    assert!(drawn.windows(2).all(|pair| (pair[1].x - pair[0].x - 0.04).abs() < 0.012));
    assert!((drawn[119].z - 1.0).abs() < 0.002);
    assert_eq!(arena.peers[0].client.counters().corrections, 1);
}

#[test]
fn a_teleport_does_not_glide() {
    let mut arena = Arena::with(game(60), 1, 150, 0, 0.0);
    *arena.walker(0) = Walker { position: Vec3::Z * 30.0, teleports: 1 };
    let drawn = watch(&mut arena, 40);
    assert!(drawn.iter().all(|place| place.z == 0.0 || place.z == 30.0) && drawn[39].z == 30.0);
}

#[test]
fn a_player_that_the_server_holds_still_is_put_right() {
    let mut arena = Arena::with(game(60), 1, 100, 0, 0.0);
    arena.peers[0].stick.x = 1.0;
    arena.run_with(2000, |server, _| {
        server.capture(&Walker::LAYOUT, &[PLAYERS], &[Walker::default()]).unwrap()
    });
    assert!(arena.peers[0].predicted.unwrap().position.x < 1.0);
}
