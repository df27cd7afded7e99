//! What a client spends on reading packets and presenting them, in worlds of any size.
//!
//! For instruction counts, run it under
//! `valgrind --tool=callgrind --toggle-collect='*measured_*'` with one scene as the filter.

mod common;

use std::hint::black_box;
use std::time::{Duration, Instant};

use common::{Harness, Motion};
use posewire::motion::{MotionSettings, Presenter};
use posewire::record::{Manifest, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::scene::Node;
use posewire::{Transform, Vec3, manifest};

const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM];
/// Half a tick more than usual, so that frames fall between ticks as they do in a game.
const SETTINGS: MotionSettings = {
    let mut settings = MotionSettings::new(30);
    settings.delay_ticks += 0.5;
    settings
};
const WARM_UP: u32 = 12;
const MEASURED: u32 = 8;

/// A name, and how many entities there is room for, there are, and move.
const SCENES: [(&str, usize, usize, usize); 5] = [
    ("all_of_1000", 1000, 1000, 1000),
    ("all_of_60000", 60_000, 60_000, 60_000),
    ("few_in_small", 100, 100, 100),
    ("few_in_large", 60_000, 100, 100),
    ("few_among_many", 60_000, 60_000, 100),
];

fn main() {
    let (harness, motion) = (Harness::from_args(), Motion::load());
    println!("ns for each moving entity and tick, with one frame a tick\n");
    println!(
        "{:<16}{:>10}{:>10}{:>8}{:>8}{:>9}{:>9}",
        "scene", "capacity", "entities", "moving", "read", "receive", "advance"
    );
    for (name, room, entities, moving) in SCENES {
        if harness.wants(name) && !(harness.check && room > 1000) {
            let spent = play(&motion, room, entities, moving);
            let [read, receive, advance] =
                spent.map(|time| time.as_secs_f64() * 1e9 / f64::from(MEASURED) / moving as f64);
            println!(
                "{name:<16}{room:>10}{entities:>10}{moving:>8}{read:>8.0}{receive:>9.0}{advance:>9.0}"
            );
        }
    }
}

struct Client {
    receiver: Receiver<Vec<u32>>,
    presenter: Presenter<Vec<u32>>,
    nodes: Vec<Node>,
}

impl Client {
    const STEPS: [fn(&mut Self, &[u8]); 3] = [
        |client, packet| _ = client.receiver.read(packet).expect("a good packet"),
        |client, _| {
            client
                .presenter
                .receive(&client.receiver, &[TRANSFORM], &[], &mut client.nodes)
                .expect("room")
        },
        |client, _| _ = client.presenter.advance(1.0 / 30.0, &mut client.nodes),
    ];
}

#[inline(never)]
fn measured_step(client: &mut Client, step: usize, packet: &[u8]) {
    black_box(Client::STEPS[step])(client, packet);
}

/// The time that each of the client's steps takes.
fn play(motion: &Motion, room: usize, entities: usize, moving: usize) -> [Duration; 3] {
    let capacity = Capacity::new(&MANIFEST, room);
    let mut history =
        History::new(&capacity, vec![0; History::storage_words(&capacity)]).expect("room");
    let mut sender =
        Sender::new(&capacity, vec![0; Sender::storage_words(&capacity)]).expect("room");
    let storage = vec![0; Presenter::storage_words_for(&capacity, &SETTINGS)];
    let mut client = Client {
        receiver: Receiver::new(&capacity, vec![0; Receiver::storage_words(&capacity)])
            .expect("room"),
        presenter: Presenter::for_capacity(&capacity, SETTINGS, storage).expect("room"),
        nodes: vec![Node::EMPTY; room],
    };
    let ids: Vec<u32> = (1..=entities as u32).collect();
    sender.set_interest(ids.iter().copied()).expect("room");

    // Recorded motion rests at times, so all of it is carried along at a walk.
    let places = |count, tick: u32| {
        let carried = |at: Transform| Transform {
            position: at.position + Vec3::X * (0.05 * tick as f32),
            ..at
        };
        motion.transforms(count, tick as usize).into_iter().map(carried).collect::<Vec<_>>()
    };
    let mut spent = [Duration::ZERO; 3];
    for tick in 0..WARM_UP + MEASURED {
        let mut step = |client: &mut Client, step: usize, packet: &[u8]| {
            if tick < WARM_UP {
                return Client::STEPS[step](client, packet);
            }
            let start = Instant::now();
            measured_step(client, step, packet);
            spent[step] += start.elapsed();
        };
        let count = if tick == 0 { entities } else { moving };
        history.begin_tick(tick).expect("a later tick");
        history.capture(&TRANSFORM, &ids[..count], &places(count, tick)).expect("room");
        history.end_tick();
        while let Some(packet) = sender.write(&history, &mut [0; 1200]).expect("room") {
            step(&mut client, 0, packet);
            step(&mut client, 1, packet);
            sender.acknowledge(client.receiver.ack().as_bytes()).expect("a good acknowledgement");
        }
        step(&mut client, 2, &[]);
    }

    let drawn_tick = WARM_UP + MEASURED - 1 - SETTINGS.delay_ticks as u32;
    let ends = places(moving, drawn_tick - 1).into_iter().zip(places(moving, drawn_tick));
    for (&id, (from, to)) in ids.iter().zip(ends) {
        let node = client.nodes[client.presenter.node(id).expect("it is shown") as usize];
        let off = |place: Vec3| node.transform.position.distance(place);
        // A car that swaps places is not blended.
        assert!(
            off(from.position.lerp(to.position, 0.5)).min(off(from.position)) < 0.1,
            "entity {id}"
        );
    }
    spent
}
