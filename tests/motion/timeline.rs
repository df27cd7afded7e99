//! All that an entity does happens when the picture reaches its tick.

use posewire::motion::{MotionSettings, Rewinder, Time};
use posewire::record::{Pose, RecordSet};
use posewire::replicate::EventKind::{self, Changed, Despawned, Dropped, Left, Spawned};
use posewire::scene::{Hierarchy, NO_PARENT, Node, Scale};
use posewire::{Affine, Quat, Transform, Vec3};
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::session::{FIRST_TICK, Gun, POSES, STEP, Session, World, capacity, put};
use crate::support::{at, degrees_between, placement, to_f64, turned};

const GUN: Gun = Gun {
    shots: 0,
    is_loaded: true,
    heat: 0.0,
    aim: Quat::IDENTITY,
    heading: 3.0,
    target: None,
    altitude: 1e9,
};

/// The tick that the picture is in, counted from the first.
fn picture<F>(session: &Session<F>) -> Option<f32> {
    Some(session.client.time?.since(Time::at(FIRST_TICK)))
}

/// Each event, with the tick that the picture was in.
fn events<F: FnMut(&mut World, u32)>(
    session: &mut Session<F>,
    seconds: f64,
) -> Vec<(u32, EventKind, u32, RecordSet)> {
    let frames = session.watch(seconds, |session| {
        let tick = picture(session)? as u32;
        let events = std::iter::from_fn(|| session.client.presenter.next_event());
        Some(events.map(|event| (tick, event.kind, event.id, event.records)).collect::<Vec<_>>())
    });
    frames.concat()
}

#[test]
fn an_entity_comes_changes_boards_and_goes_at_its_ticks() {
    let game = |world: &mut World, tick| {
        put(world, 9, at(100.0 + 0.2 * tick as f32, 0.0, 0.0));
        match tick {
            20 => {
                put(world, 1, at(107.0, 0.0, 0.0));
                world.capture(&Gun::LAYOUT, &[1], &[GUN]).unwrap();
            }
            30 => _ = world.capture(&Gun::LAYOUT, &[1], &[Gun { shots: 1, ..GUN }]).unwrap(),
            40 => {
                put(world, 1, at(-1.0, 0.0, 0.0));
                world.set_parents(&[1], &[9]).unwrap();
            }
            50 => world.remove_record(&Gun::LAYOUT, 1).unwrap(),
            60 => world.despawn(1).unwrap(),
            _ => {}
        }
    };
    let set = |layouts: &[_]| capacity(1).manifest().records(layouts).unwrap();
    let (moved, gun) = (set(&[crate::session::TRANSFORM.layout()]), set(&[Gun::LAYOUT.layout()]));
    let none = RecordSet::EMPTY;
    assert_eq!(
        events(&mut Session::new(game), 3.0),
        [
            (0, Spawned, 9, moved),
            (20, Spawned, 1, moved | gun),
            (30, Changed, 1, gun),
            (40, Changed, 1, none),
            (50, Changed, 1, gun),
            (60, Despawned, 1, none)
        ]
    );

    Session::new(game).watch(3.0, |session| {
        let (tick, client) = (picture(session)?, &session.client);
        let is_within = |ticks: std::ops::Range<f32>| ticks.contains(&tick);
        assert_eq!(client.presenter.is_placed(1), is_within(20.0..60.0), "at {tick}");
        assert_eq!(client.nodes[1].parent != NO_PARENT, is_within(40.0..60.0), "at {tick}");
        let shots = client.presenter.get(&Gun::LAYOUT, 1).map(|gun: Gun| gun.shots);
        assert_eq!(shots, is_within(20.0..50.0).then_some(u8::from(tick >= 30.0)), "at {tick}");
        if client.stream.receiver.entity(1).is_some() && tick < 40.0 {
            assert!((client.nodes[1].transform.position.x - 107.0).abs() < 0.21, "at {tick}");
        }
        Some(())
    });
}

#[test]
fn a_node_has_its_first_transform_on_arrival() {
    let mut session = Session::new(|world: &mut World, _| put(world, 1, at(5.0, 0.0, 0.0)));
    session.serve(0.06);
    let client = &mut session.client;
    client.stream.read(session.now, |receiver| {
        client
            .presenter
            .receive(receiver, &crate::session::TRANSFORMS, &[], &mut client.nodes)
            .unwrap();
    });
    assert!(
        (client.nodes[0].transform.position.x - 5.0).abs() < STEP && !client.presenter.is_placed(0)
    );
}

#[test]
fn a_removal_says_why() {
    let mut session = Session::new(|world: &mut World, tick| {
        (1..=2).for_each(|id| put(world, id, at(tick as f32, 0.0, 0.0)))
    });
    events(&mut session, 0.5);
    session.client.stream.sender.set_interest([1]).unwrap();
    session.world.begin_tick(FIRST_TICK.wrapping_add(session.ticks)).unwrap();
    session.world.end_tick();
    let (client, mut buffer) = (&mut session.client, [0; 1200]);
    client.frame(10.0, 0.0);
    client
        .stream
        .receiver
        .read(client.stream.sender.write(&session.world, &mut buffer).unwrap().unwrap())
        .unwrap();
    let mut kinds = |change: fn(&mut posewire::replicate::Receiver<Vec<u32>>)| {
        change(&mut client.stream.receiver);
        client
            .presenter
            .receive(&client.stream.receiver, &crate::session::TRANSFORMS, &[], &mut client.nodes)
            .unwrap();
        (0..30).for_each(|_| _ = client.presenter.advance(1.0 / 60.0, &mut client.nodes));
        std::iter::from_fn(|| client.presenter.next_event())
            .map(|event| (event.kind, event.id))
            .collect::<Vec<_>>()
    };
    assert_eq!(kinds(|_| {}), [(Left, 2)]);
    assert_eq!(kinds(|receiver| receiver.restart(1)), [(Dropped, 1)]);
}

#[test]
fn slots_and_ids_that_are_used_again_lose_no_entity() {
    let intervals: [fn(u32) -> u8; 2] = [|_| 1, |id| if id % 2 == 0 { 6 } else { 1 }];
    for (seed, one_way) in (0..6).zip([0.0, 0.0, 0.02].into_iter().cycle()) {
        // Each life has a height of its own.
        let (mut random, mut lives) = (SmallRng::seed_from_u64(seed), [None; 4]);
        let born = std::cell::Cell::new(0);
        let mut session = Session::with(
            30,
            [60, 25, 144][seed as usize % 3],
            &capacity(16),
            seed,
            |world: &mut World, tick| {
                for (id, life) in (1..).zip(&mut lives) {
                    if life.is_some() && (tick > 250 || random.random_bool(0.15)) {
                        *life = None;
                        world.despawn(id).unwrap();
                    } else if life.is_none() && tick < 250 && random.random_bool(0.5) {
                        *life = Some(born.replace(born.get() + 1));
                    }
                    life.inspect(|&life| put(world, id, at(0.2 * tick as f32, life as f32, 0.0)));
                }
            },
        );
        session.interval = intervals[seed as usize % 2];
        session.client.stream.set_link(one_way..one_way, 0.0);
        let (mut shown, mut seen) = ([None; 16], std::collections::BTreeSet::new());
        session.watch(10.0, |session| {
            let client = &mut session.client;
            while let Some(event) = client.presenter.next_event() {
                let is_new = event.kind == Spawned;
                assert!(
                    !is_new || !shown.contains(&Some(event.id)),
                    "seed {seed}: it came before it went"
                );
                assert_eq!(
                    std::mem::replace(&mut shown[event.slot], is_new.then_some(event.id)).is_none(),
                    is_new
                );
            }
            for (node, id) in (0..).zip(shown) {
                assert_eq!(
                    (client.presenter.id(node), client.presenter.is_placed(node)),
                    (id, id.is_some())
                );
                let height = client.nodes[node as usize].transform.position.y;
                assert!(
                    (height - height.round()).abs() < STEP,
                    "seed {seed}: two lives were blended"
                );
                seen.extend(id.map(|_| height.round() as u32));
            }
            Some(())
        });
        assert_eq!((seen.len(), shown), (session.client.spawns, [None; 16]), "seed {seed}");
        assert!(seen.len() > 80);
    }
}

#[test]
fn a_child_stays_where_it_was_when_another_entity_takes_its_parents_id() {
    for (later, interval) in
        [0, 1, 2, 20].into_iter().flat_map(|later| [(later, false), (later, true)])
    {
        let mut session = Session::new(|world: &mut World, tick| {
            match tick {
                0 => {
                    put(world, 8, at(1.0, 0.0, 0.0));
                    world.set_parents(&[8], &[7]).unwrap();
                }
                60 => world.despawn(7).unwrap(),
                _ => {}
            }
            if tick < 60 || tick >= 60 + later {
                put(world, 7, at(if tick < 60 { 100.0 } else { -300.0 }, 0.1 * tick as f32, 0.0));
            }
        });
        session.interval = if interval { |_| 6 } else { |_| 1 };
        let frames = session.play(4.0, 8);
        let astray = frames.iter().find(|frame| (frame.transform.position.x - 101.0).abs() > STEP);
        assert!(frames.len() > 200 && astray.is_none(), "{later}, {interval}: {astray:?}");
        assert!(session.client.drawn(7).unwrap().position.x < 0.0);
    }
}

#[test]
fn numbers_vectors_and_rotations_blend_and_all_else_steps() {
    let aim = turned(Transform::IDENTITY, 80.0).rotation;
    let later = Gun {
        shots: 9,
        is_loaded: false,
        heat: 1.0,
        aim,
        heading: -3.0,
        target: Some(Vec3::ONE * 8.0),
        altitude: 1e9 + 1.0,
    };
    let mut session = Session::with(30, 240, &capacity(1), 1, |world: &mut World, tick| {
        let gun = match tick {
            ..20 => GUN,
            20 => later,
            _ => Gun { target: Some(Vec3::ZERO), ..later },
        };
        world.capture(&Gun::LAYOUT, &[1], &[gun]).unwrap();
    });
    let frames = session.watch(1.0, |session| {
        Some((picture(session)?, session.client.presenter.get(&Gun::LAYOUT, 0)?))
    });
    assert!(frames.iter().filter(|(tick, _)| (19.0..21.0).contains(tick)).count() > 12);
    for (tick, gun) in frames {
        let (share, has_stepped) = ((tick - 19.0).clamp(0.0, 1.0), tick >= 20.0);
        assert_eq!((gun.shots, gun.is_loaded), if has_stepped { (9, false) } else { (0, true) });
        assert!((gun.heat - share).abs() < 1e-3, "{gun:?} at {tick}");
        assert!((gun.altitude - 1e9 - f64::from(share)).abs() < 1e-3, "{gun:?} at {tick}");
        assert!(
            (degrees_between(to_f64(gun.aim), glam::DQuat::IDENTITY) - 80.0 * f64::from(share))
                .abs()
                < 0.3
        );
        assert!((2.99..3.15).contains(&gun.heading.abs()), "it turned the long way: {gun:?}");
        let target = has_stepped.then_some(8.0 * (21.0 - tick).max(0.0));
        assert_eq!(gun.target.is_some(), has_stepped);
        assert!((gun.target.map_or(0.0, |target| target.x) - target.unwrap_or(0.0)).abs() < 0.01);
    }
}

#[test]
fn a_scale_is_blended_and_reaches_the_matrices() {
    let mut session = Session::new(|world: &mut World, tick| match tick {
        ..60 => {
            put(world, 1, Transform::IDENTITY);
            put(world, 2, at(1000.0, 0.0, 0.0));
            world.set_parents(&[2], &[1]).unwrap();
            let scale = Vec3::new(1.0 + tick.min(30) as f32, 1.0, 1.0);
            world.capture(&Scale::LAYOUT, &[1], &[Scale::from(scale)]).unwrap();
        }
        60 => world.despawn(1).unwrap(),
        _ => {}
    });
    let mut hierarchy = Hierarchy::new(8, [0; Hierarchy::storage_words(8)]).unwrap();
    let frames = session.watch(1.9, |session| {
        let (tick, mut matrices) = (session.client.drawn_at(2)?, [Affine::IDENTITY; 8]);
        hierarchy.update(&session.client.nodes, &mut matrices).unwrap();
        Some(matrices[1].translation.x / 1000.0 - (1.0 + tick.min(30.0)))
    });
    assert!(frames.len() > 90 && frames.iter().all(|error| error.abs() < 1e-3), "{frames:?}");
    session.play(1.0, 2);
    assert_eq!(session.client.nodes[0], Node::EMPTY);
}

#[test]
fn a_character_of_several_parts_is_drawn_and_rewound_from_one_instant() {
    let parts = |tick: u32| {
        [1.0, -2.0]
            .map(|rate| Pose::new(&[turned(Transform::IDENTITY, rate * tick as f32).rotation; 24]))
    };
    let storage = vec![0; Rewinder::<[Pose; 2], _>::storage_words(1, 200)];
    let mut rewinder =
        Rewinder::<[Pose; 2], _>::new(1, 200, MotionSettings::new(30), storage).unwrap();
    (0..200).for_each(|tick| rewinder.add(0, FIRST_TICK.wrapping_add(tick), &parts(tick)).unwrap());
    let mut session = Session::new(|world: &mut World, tick| {
        // Beyond tick 100 it is far away, and has only its first part.
        let sent = POSES.iter().zip(parts(tick)).take(if tick < 100 { 2 } else { 1 });
        sent.for_each(|(layout, pose)| _ = world.capture(layout, &[1], &[pose]).unwrap());
        if tick == 100 {
            world.remove_record(&POSES[1], 1).unwrap();
        }
    });
    session.client.stream.packets.loss = 0.05;
    let frames = session.watch(5.0, |session| {
        let (tick, presenter) = (session.client.drawn_at(1)?, &session.client.presenter);
        let rewound = rewinder.rewind_poses::<2>(0, presenter.drawn_at(0)?).unwrap();
        assert_eq!(presenter.pose(0), presenter.pose_part(0, 0));
        if (98.0..102.0).contains(&tick) {
            return None;
        }
        for (part, rewound) in rewound.iter().enumerate() {
            let drawn = presenter.pose_part(0, part);
            assert_eq!(drawn.is_some(), part == 0 || tick < 100.0);
            let off = drawn.map(|drawn| {
                degrees_between(to_f64(drawn.rotations[23]), to_f64(rewound.rotations[23]))
            });
            assert!(off.unwrap_or(0.0) < 0.3, "part {part} is {off:?}° off at {tick}");
        }
        Some(())
    });
    assert!(frames.len() > 250);
}

#[test]
fn rewinding_finds_what_was_drawn_at_any_speed_and_interval() {
    let place = |id: u32, tick: u32| {
        let (speed, angle) = ([0.1, 1.4, 60.0][id as usize % 3], tick as f32 / 300.0);
        turned(at(10.0 * speed * angle.cos(), 10.0 * speed * angle.sin(), 0.0), 3.0 * tick as f32)
    };
    let mut rewinder = Rewinder::new(7, 200, MotionSettings::new(30), vec![0; 1 << 15]).unwrap();
    for (tick, id) in (0..200).flat_map(|tick| (1..=6).map(move |id| (tick, id))) {
        rewinder
            .add(id, FIRST_TICK.wrapping_add(tick), &placement(id, 0, place(id, tick)))
            .unwrap();
    }
    let mut session = Session::new(|world: &mut World, tick| {
        (1..=6).for_each(|id| put(world, id, place(id, tick)))
    });
    session.interval = |id| if id > 3 { 5 } else { 1 };
    session.play(2.0, 1);
    session.watch(4.0, |session| {
        for id in 1..=6 {
            let time =
                session.client.presenter.drawn_at(session.client.presenter.node(id).unwrap());
            let rewound = rewinder.rewind(id, time.unwrap(), &[Node::EMPTY; 7]).unwrap();
            let error = (rewound.position - session.client.drawn(id).unwrap().position).length();
            assert!(error < 1.5 * STEP, "entity {id} is {error} m off");
        }
        Some(())
    });
}

#[test]
fn a_root_at_rest_is_not_drawn_again_until_it_moves() {
    let mut session =
        Session::new(|world: &mut World, tick| put(world, 1, at(tick.max(90) as f32, 0.0, 0.0)));
    session.play(1.0, 1);
    session.client.nodes[0].transform.teleports = 77;
    assert!(session.play(2.0, 1).iter().all(|frame| frame.transform.teleports == 77));
    for frame in session.play(1.0, 1) {
        assert!((frame.transform.position.x - frame.tick.max(90.0)).abs() < STEP, "{frame:?}");
    }
}
