//! From one engine's actors to another's, and to its matrices.

use posewire::motion::{MotionSettings, Playout, Presenter};
use posewire::record::{Dequantize, Manifest, RecordSet, Transforms, TransformsMut};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::scene::{Hierarchy, Publisher, Scale};
use posewire::{Affine, DVec3, Quat, manifest};

use crate::engine::{Actor, ERROR, FAR, WORLD, about_y, distance, scene, world};

const MANIFEST: Manifest = manifest![WORLD, Scale::LAYOUT];
const CAPACITY: Capacity = Capacity::new(&MANIFEST, 4);
const MOTION: MotionSettings = MotionSettings::new(60);
/// In a tick.
const VELOCITY: DVec3 = DVec3::new(3.31, 0.0, -1.73);
const HEADING: f64 = 0.9;

macro_rules! made {
    ($type:ident, $size:expr) => {
        $type::new($size, vec![!0; $type::storage_words($size)]).unwrap()
    };
}

/// A ship under the level's root, a swimmer who keeps pace with it and is aboard for a while, and a
/// buoy that teleports to the far side of the world.
fn simulate(tick: f64) -> Vec<Actor> {
    let ship = Actor::new(1, FAR + VELOCITY * tick).under(0).turned(HEADING);
    let aboard = Actor::new(2, DVec3::new(41.3, 20.0, 9.9)).under(1);
    let is_moved = tick >= 70.0;
    let buoy = Actor::new(3, if is_moved { FAR * -1.0 } else { FAR });
    let buoy = Actor { jumps: is_moved.into(), scale: [0.5; 3], ..buoy };
    let mut actors = vec![Actor::new(0, DVec3::ZERO), ship, aboard, buoy];
    if !(40.0..80.0).contains(&tick) {
        actors[2] = Actor::new(2, world(&actors, 2)).turned(HEADING);
    }
    actors
}

#[test]
fn the_drawn_error_is_the_layouts() {
    let (mut publisher, mut hierarchy) = (made!(Publisher, 4), made!(Hierarchy, 4));
    let (mut history, mut sender) = (made!(History, &CAPACITY), made!(Sender, &CAPACITY));
    let mut receiver = made!(Receiver, &CAPACITY);
    let storage = vec![!0; Presenter::storage_words(4, 0, &MOTION)];
    let mut presenter = Presenter::new(4, 0, MOTION, storage).unwrap();
    let (mut drawn, mut checked) = (vec![Actor::new(0, DVec3::ZERO); 4], 0);
    sender.set_interest([1, 2, 3]).unwrap();

    for tick in 0..120 {
        let published = publisher.capture(&scene(&mut simulate(tick.into()))).unwrap();
        history.begin_tick(tick).unwrap();
        assert!(history.capture(&WORLD, published.ids, &published.parts()).unwrap().is_clean());
        history.capture(&Scale::LAYOUT, published.ids, published.scales).unwrap();
        history.set_parents(published.ids, published.parent_ids).unwrap();
        history.end_tick();
        while let Some(packet) = sender.write(&history, &mut [0; 1200]).unwrap() {
            if tick % 11 != 5 {
                receiver.read(packet).unwrap();
                presenter.receive(&receiver, &[WORLD], &[], &mut scene(&mut drawn)).unwrap();
            }
        }
        sender.acknowledge(receiver.ack().as_bytes()).unwrap();

        for _ in 0..3 {
            let (camera, mut matrices) = (FAR + VELOCITY * tick.into(), [Affine::IDENTITY; 4]);
            let mut nodes = scene(&mut drawn);
            presenter.advance(1.0 / 180.0, &mut nodes);
            hierarchy.set_parents(&nodes.parents()).unwrap();
            hierarchy.resolve_relative(nodes.locals(), camera, &mut matrices).unwrap();
            for (id, node) in (1..4).filter_map(|id| Some((id, presenter.node(id)?))) {
                let time = presenter.drawn_at(node).unwrap();
                let truth =
                    world(&simulate(f64::from(time.tick()) + f64::from(time.fraction())), id);
                // The swimmer has the ship's error too, and that of its turn.
                let allowed = if id == 2 { 2.0 * ERROR + 0.01 } else { ERROR };
                let error = distance(world(&drawn, node), truth);
                assert!(error <= allowed, "{id} is {error} cm off at {time:?}");
                let from_camera = distance(matrices[node as usize].translation, truth - camera);
                assert!(from_camera <= allowed || distance(truth, camera) > 1e6);
                checked += 1;
            }
        }
    }
    assert!(checked > 1000);
    let [ship, buoy] = [1, 3].map(|id| &drawn[presenter.node(id).unwrap() as usize]);
    assert!(ship.rotation.iter().zip(about_y(HEADING)).all(|(a, b)| (a - b).abs() < 1e-4));
    assert_eq!((buoy.scale, buoy.jumps), ([0.5; 3], 1));
}

#[test]
fn an_owners_writes_are_played_out_as_finely() {
    let (mut world, mut owned) = (made!(History, &CAPACITY), made!(History, &CAPACITY));
    let (mut down, mut up) = (made!(Sender, &CAPACITY), made!(Sender, &CAPACITY));
    let (mut seen, mut writes) = (made!(Receiver, &CAPACITY), made!(Receiver, &CAPACITY));
    let storage = vec![!0; Playout::storage_words(&CAPACITY, &MOTION)];
    let mut playout = Playout::new(&CAPACITY, MOTION, storage).unwrap();
    let capture = |history: &mut History<_>, at: DVec3| {
        let (positions, rotations) = ([at], [Quat::IDENTITY]);
        history.capture(&WORLD, &[1], &Transforms::new(&positions, &rotations).unwrap()).unwrap();
    };
    down.set_client(1);
    down.set_interest([1]).unwrap();
    up.set_interest([1]).unwrap();

    let mut played = [DVec3::ZERO];
    for tick in 0..60 {
        world.begin_tick(tick).unwrap();
        capture(&mut world, FAR);
        if tick == 0 {
            playout.grant(&mut world, 1, 1, RecordSet::ALL).unwrap();
        }
        playout.receive(&world, 1, &writes, &[WORLD], |_| true).unwrap();
        playout.play(&mut world, &[WORLD]);
        world.end_tick();
        while let Some(packet) = down.write(&world, &mut [0; 1200]).unwrap() {
            seen.read(packet).unwrap();
        }
        let levels = world.levels(&WORLD, 1).unwrap();
        WORLD.dequantize(levels, 0, &mut TransformsMut::from_positions(&mut played));
        let way = played[0] - FAR;
        let off_course = distance(way, VELOCITY * (way.dot(VELOCITY) / VELOCITY.dot(VELOCITY)));
        assert!(off_course <= 2.0 * ERROR, "it is {off_course} cm off its course");

        owned.begin_tick(tick).unwrap();
        owned.claim(1, seen.entity(1).unwrap().grant.unwrap()).unwrap();
        capture(&mut owned, FAR + VELOCITY * tick.into());
        owned.end_tick();
        while let Some(packet) = up.write(&owned, &mut [0; 1200]).unwrap() {
            writes.read(packet).unwrap();
        }
        up.acknowledge(writes.ack().as_bytes()).unwrap();
    }
    assert!(distance(played[0], FAR) > 150.0);
}
