//! The extent, what is drawn, and entities that clients own.

use posewire::netcode::{Client, Game, Notice, extent};
use posewire::record::{Dequantize, RecordSet, TransformLayout};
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
            let mut all: Vec<_> = client.nodes().iter().map(|_| Fuse { lit_at: first }).collect();
            assert_eq!(client.get_all(&mut all), usize::from(lit_at.is_some()));
            assert_eq!(all[change.slot].lit_at - first, lit_at.unwrap_or(0));
            told.push((change.kind, client.drawn_at().unwrap().tick() - first, lit_at));
        }
    }
    use posewire::replicate::EventKind::{Changed, Despawned, Spawned};
    assert_eq!(told, [(Spawned, 0, Some(0)), (Changed, 5, Some(5)), (Despawned, 10, None)]);
}

/// Where the first peer draws the ball along x, on each of its frames for `milliseconds`.
fn watch(
    arena: &mut Arena,
    milliseconds: u32,
    mut on_tick: impl FnMut(&mut TestServer, u32),
) -> Vec<f32> {
    let frames = (0..milliseconds / 8).filter_map(|_| {
        arena.run_with(8, &mut on_tick);
        Some(arena.peers[0].client.transform(BALL)?.position.x)
    });
    frames.collect()
}

#[test]
fn a_rocket_whose_end_is_lost_is_not_left_past_the_wall() {
    const STEP: f32 = 40.0 / 60.0;
    for (despawns, lost) in [(false, 1), (true, 1), (false, 3)] {
        let mut arena = Arena::with(game(60), 1, 300, 0, 0.0);
        let hit = arena.tick + 30;
        let mut fly = |server: &mut TestServer, tick: u32| {
            server.capture(&WORLD, &[2], &[at(0.1 * tick as f32)]).unwrap();
            if tick <= hit {
                server.capture(&WORLD, &[BALL], &[at((hit - tick) as f32 * -STEP)]).unwrap();
            } else if despawns && tick == hit + 1 {
                server.world_mut().despawn(BALL).unwrap();
            }
        };
        for (until, loss) in [(hit, 1.0), (hit + lost, 0.0)] {
            while arena.tick < until {
                arena.run_with(1, &mut fly);
            }
            arena.peers[0].down.loss = loss;
        }
        let past = Vec::from_iter(watch(&mut arena, 1000, fly).into_iter().filter(|&x| x > 0.1));
        let is_near = past.iter().all(|&x| x < (lost as f32 + 0.5) * STEP);
        assert!(is_near && past.len() as u32 * 8 <= 80 * lost, "{despawns}, {lost}: {past:?}");
    }
}

#[test]
fn a_dodge_is_blended_at_any_precision() {
    macro_rules! check {
        ($radius:expr, $precision:expr, $metre:expr) => {{
            const LAYOUT: TransformLayout = checked!(extent($radius, $precision));
            let game = Game::new(20, posewire::manifest![LAYOUT]).with_clients(1).with_entities(2);
            let mut arena = Arena::new(game);
            arena.has_players = false;
            arena.add(&game, 20, 0, 0.0);
            arena.run(200);
            let dodge = arena.tick + 8;
            let path = watch(&mut arena, 800, |server, tick| {
                let x = if tick < dodge { 0.0 } else { 0.6 * $metre };
                server.capture(&LAYOUT, &[BALL], &[at(x)]).unwrap();
            });
            let most = path.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f32::max) / $metre;
            assert!((0.05..0.15).contains(&most), "{} to {}: {most}", $radius, $precision);
        }};
    }
    check!(3000.0, 0.01, 1.0);
    check!(3000.0, 0.001, 1.0);
    check!(20.0, 0.0001, 1.0);
    check!(300_000.0, 0.1, 100.0);
}

#[test]
fn a_body_keeps_its_pace_through_handovers() {
    const SPEED: f32 = 6.0;
    // A step is a third of a frame's move, so rounding takes a few frames of a glide over the line.
    for (rate, round_trip, goes_on_capturing, most_uneven) in [
        (128, 300, true, 2),
        (128, 288, true, 1),
        (60, 250, false, 1),
        (60, 242, false, 1),
        (30, 100, false, 1),
    ] {
        let mut arena = Arena::with(game(rate).with_owned(1), 3, round_trip, 0, 0.0);
        let (stride, mut served) = (SPEED / rate as f32, 0.0);
        let (mut drawn, mut uneven) = ([None::<f32>; 3], Vec::new());
        for peer in &mut arena.peers {
            peer.frame = 16;
            peer.on_tick = match rate {
                128 => push_ball::<128>,
                60 => push_ball::<60>,
                _ => push_ball::<30>,
            };
        }
        arena.run(16 - arena.now.as_millis() as u32 % 16);
        let mut driven = [None::<f32>; 3];
        for (owner, frames) in [(0, 60), (1, 190), (2, 190)] {
            let mut is_granted = false;
            for frame in 0..frames {
                arena.run_with(16, |server, _| {
                    if goes_on_capturing || owner == 0 || owner == 1 && !is_granted {
                        served += stride;
                        server.capture(&WORLD, &[BALL], &[at(served)]).unwrap();
                    }
                    server.grant(BALL, owner, MOVING).unwrap();
                    is_granted = true;
                    server.adopt(|_, _, _| true).unwrap();
                });
                for (index, Peer { client, .. }) in arena.peers.iter_mut().enumerate() {
                    let own = client.owned().unwrap().levels(&WORLD, BALL).map(x_of);
                    driven[index] = own.map(|x| driven[index].map_or(x, |x| x + SPEED * 0.016));
                    driven[index].inspect(|&x| client.drive(BALL, at(x)));
                    let x = client.transform(BALL).map(|it| it.position.x);
                    if let Some((from, to)) = std::mem::replace(&mut drawn[index], x).zip(x) {
                        let pace = (to - from) / (SPEED * 0.016);
                        if owner != 0 && (pace - 1.0).abs() > 0.5 {
                            uneven.push((owner, frame, index, pace));
                        }
                    }
                }
            }
        }
        let is_marginal = uneven.iter().all(|(.., pace)| (pace - 1.0).abs() < 0.55);
        assert!(uneven.len() <= most_uneven && is_marginal, "{rate} Hz: {uneven:.2?}");
    }

    fn x_of(levels: &[u32]) -> f32 {
        let mut ball = [Transform::IDENTITY];
        WORLD.dequantize(levels, 0, &mut ball);
        ball[0].position.x
    }

    /// Moves the ball on by a whole number of levels a tick, on average at `SPEED`.
    fn push_ball<const RATE: u32>(client: &mut Client<Vec<u32>>, tick: u32) {
        let sent = client.receiver().get::<Transform>(&WORLD, BALL).map(|it| it.position.x);
        let owned = client.owned().unwrap();
        if owned.ids().eq([BALL]) {
            let step = WORLD.position()[0].unwrap().step();
            let way = |tick: u32| (tick as f32 * SPEED / RATE as f32 / step).round() * step;
            let x = owned.levels(&WORLD, BALL).map(x_of).or(sent).unwrap();
            owned.capture(&WORLD, &[BALL], &[at(x + way(tick) - way(tick - 1))]).unwrap();
        }
    }
}
