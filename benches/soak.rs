//! Vixen's soak scene: 5,000 entities, a fifth of them moving each tick, and 100 clients that see
//! 250 each. Then the same with uneven lags, with recorded motion and scattered interest, and with
//! more entities and clients.
//!
//! A tick's time is the move, the capture, the acknowledgements and all packets, on one thread.
//! Clients decode and are checked outside it. To count its instructions, run this under
//! `valgrind --tool=callgrind --toggle-collect='*measured_tick*'` with one scene as the filter.
//!
//! A full run writes `target/soak.json`.

mod common;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use common::{Harness, Motion};
use posewire::record::{Manifest, TransformLayout};
use posewire::replicate::{Ack, Capacity, History, Receiver, Sender};
use posewire::{Quat, Transform, Vec3, manifest};
use rand::rngs::SmallRng;
use rand::seq::index::sample;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM];
const TICK_RATE: f64 = 30.0;
const SEEN: usize = 250;
/// Every fifth block of this many entities moves on a tick.
const BLOCK: usize = 1000;
const PACKET_BYTES: usize = 1200;
/// The ticks that pass before time is measured. Their bytes, the spawns among them, do count.
const WARM_UP: u32 = 30;
const MEASURED: u32 = 600;

struct Scene {
    name: &'static str,
    entities: usize,
    clients: usize,
    lags: std::ops::RangeInclusive<u32>,
    /// All entities follow the traces on every tick, and each client sees any 250.
    is_real: bool,
}

const VIXEN: Scene =
    Scene { name: "vixen", entities: 5000, clients: 100, lags: 4..=4, is_real: false };
const SCENES: [Scene; 5] = [
    VIXEN,
    Scene { name: "uneven_lags", lags: 2..=8, ..VIXEN },
    Scene { name: "real_motion", lags: 2..=8, is_real: true, ..VIXEN },
    Scene { name: "ten_times_the_entities", entities: 50_000, ..VIXEN },
    Scene { name: "ten_times_the_clients", clients: 1000, ..VIXEN },
];

fn main() {
    let harness = Harness::from_args();
    let ticks = if harness.check { 10 } else { MEASURED };
    println!("backend: {}; {ticks} ticks measured\n", posewire::Backend::detect());
    println!(
        "{:<24}{:>9}{:>10}{:>10}{:>12}{:>14}",
        "scene", "kbit/s", "MiB", "µs/tick", "µs/Sender", "bytes/Sender"
    );
    // The larger scenes have the same checks, and take a minute without optimisation.
    let is_too_slow = |name: &str| cfg!(debug_assertions) && name.starts_with("ten_times");
    let scenes = SCENES.iter().filter(|s| harness.wants(s.name) && !is_too_slow(s.name));
    let mut results: Vec<(&str, Value)> = scenes.map(|s| (s.name, run(s, ticks))).collect();
    if harness.is_full_run() {
        let (_, mut report) = results.remove(0);
        results.into_iter().for_each(|(name, variant)| report[name] = variant);
        common::save("soak.json", &report);
    }
}

struct Server {
    ids: Vec<u32>,
    transforms: Vec<Transform>,
    /// The transforms are given for each tick, and need no moving.
    is_real: bool,
    history: History<Vec<u32>>,
    links: Vec<Link>,
}

struct Link {
    sender: Sender<Vec<u32>>,
    /// Each with the tick before which it arrives.
    acks: VecDeque<(u32, Ack)>,
    /// This tick's packets, each in a buffer of its own, and their lengths.
    buffers: Vec<[u8; PACKET_BYTES]>,
    lengths: Vec<usize>,
}

struct Client {
    receiver: Receiver<Vec<u32>>,
    sees: Vec<u32>,
    lag: u32,
}

fn run(scene: &Scene, ticks: u32) -> Value {
    let (world, view) = (Capacity::new(&MANIFEST, scene.entities), Capacity::new(&MANIFEST, SEEN));
    let (mut server, mut clients) = set_up(scene, &world, &view);
    let (mut tick_times, mut sender_times) = (vec![], vec![]);
    let motion = scene.is_real.then(Motion::load);
    for tick in 0..WARM_UP + ticks {
        if let Some(motion) = &motion {
            server.transforms = motion.transforms(scene.entities, tick as usize);
        }
        if tick < WARM_UP {
            server.tick(tick);
        } else {
            let start = Instant::now();
            sender_times.push(measured_tick(&mut server, tick));
            tick_times.push(start.elapsed());
        }
        for (link, client) in server.links.iter_mut().zip(&mut clients) {
            for (buffer, &length) in link.buffers.iter().zip(&link.lengths) {
                client.receiver.read(&buffer[..length]).expect("a good packet");
            }
            if !link.lengths.is_empty() {
                link.acks.push_back((tick + client.lag, client.receiver.ack()));
            }
        }
    }
    for (client, &id) in clients.iter().flat_map(|c| c.sees.iter().map(move |id| (c, id))) {
        let held = client.receiver.levels(&TRANSFORM, id).expect("all that it sees");
        assert_eq!(Some(held), server.history.levels(&TRANSFORM, id));
    }

    let bytes: u64 = server.links.iter().map(|link| link.sender.counters().bytes).sum();
    let seconds = f64::from(WARM_UP + ticks) / TICK_RATE;
    let kbit = bytes as f64 * 8.0 / 1000.0 / seconds / scene.clients as f64;
    let sender_bytes = 4 * Sender::storage_words(&view) + size_of::<Sender<Vec<u32>>>();
    let history_bytes = 4 * History::storage_words(&world) + size_of::<History<Vec<u32>>>();
    let storage = history_bytes + scene.clients * sender_bytes;
    let (tick_us, sender_us) =
        (typical(&tick_times), typical(&sender_times) / scene.clients as f64);
    let (name, mib) = (scene.name, storage as f64 / f64::from(1 << 20));
    println!("{name:<24}{kbit:>9.1}{mib:>10.2}{tick_us:>10.0}{sender_us:>12.2}{sender_bytes:>14}");
    json!({
        "kbit_per_client": kbit,
        "storage_bytes": storage,
        "us_per_tick": tick_us,
        "us_per_sender": sender_us,
        "sender_bytes": sender_bytes,
    })
}

fn set_up(scene: &Scene, world: &Capacity, view: &Capacity) -> (Server, Vec<Client>) {
    let on_circle = |index: usize| {
        let (sin, cos) = (0.01 * index as f32).sin_cos();
        Transform::new(Vec3::new(200.0 * cos, 0.0, 200.0 * sin), Quat::IDENTITY)
    };
    let mut random = SmallRng::seed_from_u64(1);
    let connect = |client: usize| {
        let indices = match scene.is_real {
            true => sample(&mut random, scene.entities, SEEN).into_vec(),
            false => (0..SEEN).map(|i| (37 * client + i) % scene.entities).collect(),
        };
        let sees: Vec<_> = indices.into_iter().map(|index| index as u32 + 1).collect();
        let mut sender = Sender::new(view, vec![0; Sender::storage_words(view)]).expect("storage");
        sender.set_interest(&sees).expect("room");
        let receiver =
            Receiver::new(view, vec![0; Receiver::storage_words(view)]).expect("storage");
        let buffers = vec![[0; PACKET_BYTES]; 8];
        let link = Link { sender, acks: VecDeque::new(), buffers, lengths: vec![] };
        (link, Client { receiver, sees, lag: random.random_range(scene.lags.clone()) })
    };
    let (links, clients) = (0..scene.clients).map(connect).unzip();
    let server = Server {
        ids: (1..=scene.entities as u32).collect(),
        transforms: (0..scene.entities).map(on_circle).collect(),
        is_real: scene.is_real,
        history: History::new(world, vec![0; History::storage_words(world)]).expect("storage"),
        links,
    };
    (server, clients)
}

#[inline(never)]
fn measured_tick(server: &mut Server, tick: u32) -> Duration {
    server.tick(tick)
}

impl Server {
    /// Returns the Senders' share of the time.
    #[inline(always)]
    fn tick(&mut self, tick: u32) -> Duration {
        let blocks = self.transforms.chunks_mut(BLOCK).skip(tick as usize % 5).step_by(5);
        for Transform { position, .. } in blocks.filter(|_| !self.is_real).flatten() {
            position.x += 4.0 / 30.0;
            position.z += 2.0 / 30.0;
        }
        self.history.begin_tick(tick).expect("a later tick");
        self.history.capture(&TRANSFORM, &self.ids, &self.transforms).expect("room");
        self.history.end_tick();

        let start = Instant::now();
        for Link { sender, acks, buffers, lengths } in &mut self.links {
            if let Some((_, ack)) = acks.pop_front_if(|(due, _)| *due <= tick) {
                sender.acknowledge(ack.as_bytes()).expect("a good acknowledgement");
            }
            lengths.clear();
            while let Some(packet) =
                sender.write(&self.history, &mut buffers[lengths.len()]).expect("room")
            {
                lengths.push(packet.len());
            }
        }
        start.elapsed()
    }
}

/// The mean µs of a tick in the median round of five, over which every entity moves once.
fn typical(times: &[Duration]) -> f64 {
    let mut rounds: Vec<Duration> = times.chunks_exact(5).map(|round| round.iter().sum()).collect();
    rounds.sort();
    rounds[rounds.len() / 2].as_secs_f64() * 1e6 / 5.0
}
