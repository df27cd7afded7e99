//! What a `Server` costs beyond a History and bare Senders, in the scene of `soak`: 5,000 entities, a
//! fifth of them moving each tick, and 100 clients that see 250 each and answer four ticks later.
//!
//! Real `Client`s play first, and what they sent is then played back to a fresh server. So only
//! Receivers run between the ticks, as in `soak`.
//!
//! The two take turns, tick by tick. A tick's time is the move, the capture, all that clients have
//! sent and all that they are sent. In `inputs` each client also sends an input every tick, which
//! the bare Senders have no part in. To count instructions, run one scene under
//! `valgrind --tool=callgrind --toggle-collect='*bare_tick*'`, and again with `*server_tick*`.

mod common;

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::{Duration, Instant};

use common::Harness;
use posewire::netcode::{Client, Game, Notice, Seat, Server, Sight};
use posewire::record::{Manifest, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::{Quat, Transform, Vec3, manifest};

const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM];
const ENTITIES: usize = 5000;
const CLIENTS: usize = 100;
const SEEN: usize = 250;
const LAG: u32 = 4;
const WARM_UP: u32 = 60;
const GAME: Game = Game::new(30, MANIFEST)
    .with_clients(CLIENTS)
    .with_entities(ENTITIES)
    .with_sight(Sight::Listed, SEEN)
    .with_datagram_bytes(1200);

posewire::record! {
    struct Keys as "keys" { heading: f32 = angle(10), run: bool, jump: bool }
}

fn main() {
    let harness = Harness::from_args();
    let ticks = if harness.check { 10 } else { 600 };
    println!("scene     bare µs  server µs  ratio  bare bytes/datagram  more bytes/datagram");
    for (name, game) in [("soak", GAME), ("inputs", GAME.with_input(Keys::LAYOUT.layout()))] {
        if harness.wants(name) {
            print!("{name:<8}");
            compare(&game, ticks);
        }
    }
}

fn compare(game: &Game, ticks: u32) {
    let mut live = Served::new(game);
    let play = |tick| {
        live.tick(tick);
        live.answer(tick)
    };
    let answers: Vec<_> = (1..=WARM_UP + ticks).map(play).collect();

    let (mut bare, mut served) = (Bare::new(), Served::new(game));
    let (mut bare_times, mut server_times) = (Vec::new(), Vec::new());
    for (tick, answers) in (1..).zip(answers) {
        if tick <= WARM_UP {
            bare.tick(tick);
            served.tick(tick);
        } else if tick.is_multiple_of(2) {
            bare_times.push(bare_tick(&mut bare, tick));
            server_times.push(server_tick(&mut served, tick));
        } else {
            server_times.push(server_tick(&mut served, tick));
            bare_times.push(bare_tick(&mut bare, tick));
        }
        bare.answer(tick);
        served.wire.deliver(|_, _| {});
        served.wire.up.extend(answers.iter().cloned());
        if tick == WARM_UP {
            (bare.wire.sent, served.wire.sent) = ((0, 0), (0, 0));
        }
    }
    assert_eq!(served.server.counters(), live.server.counters());
    for (at, (client, receiver)) in live.clients.iter().zip(&bare.receivers).enumerate() {
        for id in seen_by(at) {
            let truth = Some(bare.history.levels(&TRANSFORM, id).expect("it exists"));
            assert_eq!(
                [client.receiver(), receiver].map(|it| it.levels(&TRANSFORM, id)),
                [truth; 2]
            );
        }
    }

    let (bare_us, server_us) = (by_fives(&bare_times), by_fives(&server_times));
    // Neighbours in time meet the same machine, so the ratio is taken before the median.
    let ratio =
        median(server_us.iter().zip(&bare_us).map(|(server, bare)| server / bare).collect());
    let (bare_us, server_us) = (median(bare_us), median(server_us));
    let ((packets, bare_bytes), (datagrams, bytes)) = (bare.wire.sent, served.wire.sent);
    let (each, more) =
        (bare_bytes as f64 / packets as f64, (bytes as f64 - bare_bytes as f64) / datagrams as f64);
    println!("{bare_us:>9.0}{server_us:>11.0}{ratio:>7.2}{each:>21.1}{more:>21.2}");
}

#[inline(never)]
fn bare_tick(bare: &mut Bare, tick: u32) -> Duration {
    let start = Instant::now();
    bare.tick(tick);
    start.elapsed()
}

#[inline(never)]
fn server_tick(served: &mut Served, tick: u32) -> Duration {
    let start = Instant::now();
    served.tick(tick);
    start.elapsed()
}

/// The mean µs of each five ticks, in which every entity moves once.
fn by_fives(times: &[Duration]) -> Vec<f64> {
    times.chunks_exact(5).map(|five| five.iter().sum::<Duration>().as_secs_f64() * 2e5).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn seen_by(client: usize) -> impl Iterator<Item = u32> {
    (0..SEEN).map(move |at| ((37 * client + at) % ENTITIES + 1) as u32)
}

fn time_of(tick: u32) -> Duration {
    Duration::from_secs(tick.into()) / 30
}

struct World {
    ids: Vec<u32>,
    transforms: Vec<Transform>,
}

impl World {
    fn new() -> Self {
        let place =
            |id: &u32| Quat::from_axis_angle(Vec3::Y, -0.01 * (id - 1) as f32) * Vec3::X * 200.0;
        let ids = Vec::from_iter(1..=ENTITIES as u32);
        Self {
            transforms: ids.iter().map(|id| Transform::new(place(id), Quat::IDENTITY)).collect(),
            ids,
        }
    }

    fn step(&mut self, tick: u32) {
        let moving = self.transforms.chunks_mut(ENTITIES / 5).nth(tick as usize % 5);
        moving.into_iter().flatten().for_each(|it| it.position += Vec3::new(4.0, 0.0, 2.0) / 30.0);
    }
}

/// Datagrams arrive at the clients at once, and at the server `LAG` ticks later.
#[derive(Default)]
struct Wire {
    /// This tick's, end to end, and each one's client and end.
    down: Vec<u8>,
    ends: Vec<(usize, usize)>,
    /// Each with the tick that it is due, and its client. Those before `taken` have arrived.
    up: VecDeque<(u32, usize, Vec<u8>)>,
    taken: usize,
    /// Datagrams and bytes down.
    sent: (usize, usize),
}

impl Wire {
    fn send(&mut self, client: usize, datagram: &[u8]) {
        self.down.extend_from_slice(datagram);
        self.ends.push((client, self.down.len()));
    }

    fn deliver(&mut self, mut receive: impl FnMut(usize, &[u8])) {
        self.sent = (self.sent.0 + self.ends.len(), self.sent.1 + self.down.len());
        self.ends.drain(..).fold(0, |start, (client, end)| {
            receive(client, &self.down[start..end]);
            end
        });
        self.down.clear();
        self.up.drain(..std::mem::take(&mut self.taken));
    }

    fn arrivals(&mut self, tick: u32) -> impl Iterator<Item = (usize, &[u8])> {
        self.taken = self.up.partition_point(|(due, ..)| *due <= tick);
        self.up.range(..self.taken).map(|(_, client, datagram)| (*client, &datagram[..]))
    }
}

struct Bare {
    world: World,
    wire: Wire,
    history: History<Vec<u32>>,
    senders: Vec<Sender<Vec<u32>>>,
    receivers: Vec<Receiver<Vec<u32>>>,
}

impl Bare {
    fn new() -> Self {
        let (all, view) = (Capacity::new(&MANIFEST, ENTITIES), Capacity::new(&MANIFEST, SEEN));
        let sender = |client| {
            let mut sender = Sender::new(&view, vec![0; Sender::storage_words(&view)]).unwrap();
            sender.set_interest(seen_by(client)).map(|()| sender).unwrap()
        };
        let receiver = |_| Receiver::new(&view, vec![0; Receiver::storage_words(&view)]).unwrap();
        Self {
            world: World::new(),
            wire: Wire::default(),
            history: History::new(&all, vec![0; History::storage_words(&all)]).unwrap(),
            senders: (0..CLIENTS).map(sender).collect(),
            receivers: (0..CLIENTS).map(receiver).collect(),
        }
    }

    #[inline(always)]
    fn tick(&mut self, tick: u32) {
        self.wire
            .arrivals(tick)
            .for_each(|(client, ack)| self.senders[client].acknowledge(ack).unwrap());
        self.world.step(tick);
        self.history.begin_tick(tick).unwrap();
        self.history.capture(&TRANSFORM, &self.world.ids, &self.world.transforms).unwrap();
        self.history.end_tick();
        let mut buffer = [0; 1200];
        for (client, sender) in self.senders.iter_mut().enumerate() {
            while let Some(packet) = sender.write(&self.history, &mut buffer).unwrap() {
                self.wire.send(client, packet);
            }
        }
    }

    fn answer(&mut self, tick: u32) {
        let mut heard = Vec::new();
        self.wire.deliver(|client, packet| {
            heard.push(self.receivers[client].read(packet).map(|_| client).unwrap())
        });
        heard.dedup();
        let ack =
            |client: usize| (tick + LAG, client, self.receivers[client].ack().as_bytes().to_vec());
        self.wire.up.extend(heard.into_iter().map(ack));
    }
}

struct Served {
    world: World,
    wire: Wire,
    server: Server<Vec<Seat<usize, Vec<u32>>>>,
    clients: Vec<Client<Vec<u32>>>,
    has_inputs: bool,
}

impl Served {
    fn new(game: &Game) -> Self {
        let client = |at| {
            let mut client = Client::new(game, at, |words| vec![0; words]).unwrap();
            client.connect(at);
            client
        };
        Self {
            world: World::new(),
            wire: Wire::default(),
            server: Server::new(game, 1, |words| vec![0; words]).unwrap(),
            clients: (0..CLIENTS as u64).map(client).collect(),
            has_inputs: false,
        }
    }

    #[inline(always)]
    fn tick(&mut self, tick: u32) {
        let (server, now) = (&mut self.server, time_of(tick));
        for (client, datagram) in self.wire.arrivals(tick) {
            server
                .receive(now, client, datagram)
                .map(|answer| self.clients[client].receive(answer));
        }
        server.begin_tick(now);
        while let Some(Notice::Connected { client, ticket }) = server.next_notice() {
            server.set_interest(client, seen_by(ticket as usize)).unwrap();
            self.has_inputs = server.input_levels(client).is_ok();
        }
        if self.has_inputs {
            server.clients().for_each(|client| _ = black_box(server.input_levels(client)));
        }
        self.world.step(tick);
        server.capture(&TRANSFORM, &self.world.ids, &self.world.transforms).unwrap();
        server.end_tick();
        while let Some((client, datagram)) = server.transmit(now) {
            self.wire.send(client, datagram);
        }
    }

    /// Runs the clients' frames, and returns what they sent.
    fn answer(&mut self, tick: u32) -> Vec<(u32, usize, Vec<u8>)> {
        self.wire.deliver(|client, datagram| _ = self.clients[client].receive(datagram));
        let earlier = self.wire.up.len();
        for (at, client) in self.clients.iter_mut().enumerate() {
            client.advance(time_of(tick));
            while client.begin_tick().is_some() && self.has_inputs {
                client
                    .set_input(&Keys {
                        heading: 0.05 * tick as f32,
                        run: true,
                        jump: tick.is_multiple_of(40),
                    })
                    .unwrap();
            }
            while let Some(datagram) = client.transmit() {
                self.wire.up.push_back((tick + LAG, at, datagram.to_vec()));
            }
        }
        self.wire.up.range(earlier..).cloned().collect()
    }
}
