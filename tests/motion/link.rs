//! Smoothing at the far end of a link that loses, delays and reorders packets.

use posewire::motion::{MotionSettings, Presenter};
use posewire::record::{Manifest, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::scene::{NO_PARENT, Node, Publisher};
use posewire::{Transform, Vec3, manifest};
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::support::{at, child, turned, world};

const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM];
const CAPACITY: Capacity = Capacity::new(&MANIFEST, NODES);
const NODES: usize = 4;
const SETTINGS: MotionSettings = MotionSettings::new(30);
const BOAT: u32 = 1;
const RIDER: u32 = 2;

/// The boat sails, rests for ten seconds, sails on, and sinks at tick 450. The rider boards at
/// tick 30, stays behind where the boat sank, and teleports at tick 500.
fn scene(tick: u32) -> Vec<Node> {
    let sailed = (tick.min(100) + tick.clamp(400, 450) - 400) as f32;
    let boat = turned(at(300.0 + 0.1 * sailed, 0.0, 0.0), sailed);
    let seat = at(1.0, 0.0, 0.0);
    let rider = match tick {
        ..30 => child(RIDER, NO_PARENT, turned(at(303.0, 0.0, 0.0), 30.0) * seat),
        30..450 => child(RIDER, 1, seat),
        450..500 => Node::new(RIDER, boat * seat),
        _ => Node::new(RIDER, Transform { teleports: 1, ..at(314.0, 3.0, 0.0) }),
    };
    if tick < 450 { vec![rider, Node::new(BOAT, boat)] } else { vec![rider] }
}

/// Where the client drew the rider at each tick, from when it was first placed.
fn play(seed: u64, loss: f64) -> Vec<(u32, Vec3)> {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut publisher = Publisher::new(NODES, [0; Publisher::storage_words(NODES)]).unwrap();
    let mut history = History::new(&CAPACITY, vec![0; History::storage_words(&CAPACITY)]).unwrap();
    let mut sender = Sender::new(&CAPACITY, vec![0; Sender::storage_words(&CAPACITY)]).unwrap();
    let mut receiver =
        Receiver::new(&CAPACITY, vec![0; Receiver::storage_words(&CAPACITY)]).unwrap();
    let storage = vec![0; Presenter::storage_words(NODES, 0, &SETTINGS)];
    let mut presenter = Presenter::new(NODES, 0, SETTINGS, storage).unwrap();
    let mut nodes = [Node::EMPTY; NODES];
    let (mut in_flight, mut path) = (Vec::new(), Vec::new());
    sender.set_interest([BOAT, RIDER]).unwrap();

    for tick in 0..600 {
        let published = publisher.capture(&scene(tick)).unwrap();
        history.begin_tick(tick).unwrap();
        history.capture(&TRANSFORM, published.ids, published.transforms).unwrap();
        history.set_parents(published.ids, published.parent_ids).unwrap();
        if tick == 450 {
            history.despawn(BOAT).unwrap();
        }
        history.end_tick();
        while let Some(packet) = sender.write(&history, &mut [0; 1200]).unwrap() {
            if !random.random_bool(loss) {
                in_flight.push((tick + random.random_range(1..=2), packet.to_vec()));
            }
        }

        for (_, packet) in in_flight.extract_if(.., |(due, _)| *due <= tick) {
            receiver.read(&packet).unwrap();
            presenter.receive(&receiver, &[TRANSFORM], &[], &mut nodes).unwrap();
        }
        if !random.random_bool(loss) {
            sender.acknowledge(receiver.ack().as_bytes()).unwrap();
        }

        presenter.advance(1.0 / 30.0, &mut nodes);
        if let Some(rider) = receiver.entity(RIDER).filter(|e| presenter.is_placed(e.slot as u32)) {
            path.push((tick, world(&nodes, rider.slot).position));
        }
    }
    assert_eq!(
        presenter.counters().placements.stale,
        0,
        "the receiver's ticks contradict each other"
    );
    path
}

#[test]
fn a_rider_keeps_to_its_true_path_and_settles_where_it_should() {
    let truth: Vec<Vec3> = (0..600).map(|tick| world(&scene(tick), 0).position).collect();
    for (seed, loss) in (0..20).map(|seed| (seed, if seed == 0 { 0.0 } else { 0.3 })) {
        let path = play(seed, loss);
        assert!(path.len() > 550);
        for (tick, position) in path {
            let recent = &truth[tick.saturating_sub(45) as usize..=tick as usize];
            let off = recent.iter().map(|&place| (position - place).length()).fold(9.0, f32::min);
            // Extrapolation may overshoot by four ticks of motion, but not once things are still.
            let is_still = (160..400).contains(&tick) || tick > 560;
            let limit = if is_still {
                0.04
            } else if loss == 0.0 {
                0.1
            } else {
                0.6
            };
            assert!(off < limit, "seed {seed}: {off} m off at tick {tick}");
        }
    }
}
