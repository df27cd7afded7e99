//! A server's and a client's datagrams, damaged and given a good check again, so that they get past
//! the guards. Whatever they hold, a bystander at another address plays on undisturbed.
#![no_main]

use std::collections::VecDeque;
use std::time::Duration;

use posewire::motion::Time;
use posewire::netcode::{Client, Game, Notice, Seat, Server, Sight, Status, To};
use posewire::record::{RecordSet, TransformLayout};
use posewire::{Quat, Transform, Vec3, manifest};
use posewire_fuzz::bounds::without_heap;
use posewire_fuzz::{Script, Share, plant};

posewire::record! {
    struct Keys as "keys" { push: f32 = range(-1.0, 1.0, 8), fire: bool }
    #[derive(Clone, Copy)]
    struct Body as private "body" { x: f32 }
    struct Letter as "letter" { number: u32, text: posewire::heapless::String<6> }
    struct Spark as "spark" { size: u8 = integer(0, 5) }
}

const WORLD: TransformLayout = TransformLayout::DEFAULT;
const GAME: Game = Game::new(30, manifest![WORLD, Body::LAYOUT])
    .with_input(Keys::LAYOUT.layout())
    .with_predicted(Body::LAYOUT.layout())
    .with_reliable_events(manifest![Letter::LAYOUT])
    .with_unreliable_events(manifest![Spark::LAYOUT])
    .with_clients(2)
    .with_entities(3)
    .with_sight(Sight::Within(500.0), 3)
    .with_owned(1)
    .with_event_queue(16)
    .with_timeout(Duration::from_secs(1))
    .with_lag_compensation(Duration::from_millis(200));

/// Addresses. A player's id is its address plus one.
const BYSTANDER: usize = 0;
const SUSPECT: usize = 1;
const STRANGER: usize = 2;
const BALL: u32 = 3;

static TO_SERVER: Share = Share::of("damaged datagrams at the server");
static TO_CLIENT: Share = Share::of("damaged datagrams at the client");

libfuzzer_sys::fuzz_target!(init: plant("datagrams", seeds()), |input: &[u8]| {
    let (mut play, script) = (Play::new(), &mut Script(input));
    for _ in 0..4 {
        play.tick();
        play.down.clear();
        play.up.clear();
    }
    while let Some(action) = script.step().filter(|_| play.tick < 120) {
        play.act(action, script);
    }
    play.tick();
    let bystander = &play.clients[BYSTANDER];
    assert!(matches!(bystander.status(), Status::Connected(1)));
    assert!(play.letters + 8 >= play.tick && bystander.counters().corrections == 0);
    assert_eq!(bystander.counters().datagrams_refused, 0);
});

struct Play {
    server: Server<Vec<Seat<usize, Vec<u32>>>>,
    clients: [Client<Vec<u32>>; 2],
    players: [Option<(u32, Body)>; 2],
    tick: u32,
    /// How many the bystander has had.
    letters: u32,
    /// The suspect's datagrams that are under way, and its nonce and key.
    up: VecDeque<Vec<u8>>,
    down: VecDeque<Vec<u8>>,
    nonce: u32,
    key: u32,
}

fn step(body: &mut Body, keys: &Keys, _: u32) {
    body.x += keys.push;
}

fn place(body: &Body) -> Transform {
    Transform::new(Vec3::X * body.x, Quat::IDENTITY)
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

impl Play {
    fn new() -> Self {
        let mut clients =
            [1, 2].map(|secret| Client::new(&GAME, secret, |words| vec![0; words]).unwrap());
        clients[BYSTANDER].connect(0);
        let server = Server::new(&GAME, 7, |words| vec![0; words]).unwrap();
        let (up, down) = Default::default();
        Self {
            server,
            clients,
            players: [None; 2],
            tick: 0,
            letters: 0,
            up,
            down,
            nonce: 0,
            key: 0,
        }
    }

    fn now(&self) -> Duration {
        Duration::from_secs(self.tick.into()) / 30
    }

    fn act(&mut self, action: u8, script: &mut Script<'_>) {
        match action % 12 {
            0..=2 => {
                self.tick();
                while let Some(datagram) = self.up.pop_front() {
                    self.send_up(SUSPECT, &datagram);
                }
                while let Some(datagram) = self.down.pop_front() {
                    self.send_down(&datagram);
                }
            }
            3 => self.tick(),
            4 | 5 => {
                let valid = self.up.pop_front().unwrap_or_default();
                let (datagram, before) = (self.forge(&valid, script), self.server.counters());
                self.send_up(SUSPECT, &datagram);
                TO_SERVER
                    .note(self.server.counters().datagrams_refused == before.datagrams_refused);
            }
            6 | 7 => {
                let valid = self.down.pop_front().unwrap_or_default();
                let (datagram, before) =
                    (self.forge(&valid, script), self.clients[SUSPECT].counters());
                self.send_down(&datagram);
                TO_CLIENT.note(
                    self.clients[SUSPECT].counters().datagrams_refused == before.datagrams_refused,
                );
            }
            8 => {
                let datagram = self.forge(self.up.front().map_or(&[], |it| it), script);
                self.send_up(STRANGER, &datagram);
            }
            9 => [&mut self.up, &mut self.down]
                .into_iter()
                .for_each(|it| it.make_contiguous().reverse()),
            10 => self.clients[SUSPECT].connect(1),
            _ if script.byte().is_multiple_of(2) => self.clients[SUSPECT].disconnect(),
            _ => self.server.disconnect(self.players[SUSPECT].map_or(0, |it| it.0), "goodbye"),
        }
    }

    /// Damages a datagram, and mends its frame as `docs/netcode.md` describes it.
    fn forge(&self, valid: &[u8], script: &mut Script<'_>) -> Vec<u8> {
        let Some(([low, high, ..], rest)) =
            valid.split_first_chunk::<6>().filter(|it| it.0[0] & 1 == 0)
        else {
            return script.damage(valid);
        };
        let (body, packet) = rest.split_at((u16::from_le_bytes([*low, *high]) >> 4).into());
        let (kind, body, packet) = match script.byte() {
            ..200 => (low >> 1 & 7, script.damage(body), packet.to_vec()),
            200..240 => (low >> 1 & 7, body.to_vec(), script.damage(packet)),
            kind => (kind & 7, body.to_vec(), packet.to_vec()),
        };
        let head = (body.len() as u16) << 4 | u16::from(kind) << 1;
        let key = match kind {
            0 | 2 => u32::from_le_bytes(*b"pwnc"),
            1 | 3 | 4 => self.nonce,
            _ => self.key,
        };
        let padded = [&body[..], &[0; 4][body.len() % 4..]].concat();
        let words = padded.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let check = [head.into()].into_iter().chain(words).fold(key, |check, word: u32| {
            let product = (check ^ word).wrapping_mul(0x9E37_79B9);
            product ^ product >> 15
        });
        [&head.to_le_bytes()[..], &check.to_le_bytes(), &body, &packet].concat()
    }

    fn send_up(&mut self, from: usize, datagram: &[u8]) {
        let (now, server) = (self.now(), &mut self.server);
        let Some(answer) = without_heap(move || server.receive(now, from, datagram)) else {
            return;
        };
        if from == STRANGER {
            assert!(answer.len() <= datagram.len());
            return;
        }
        if answer[0] & 0xF == 3 << 1 {
            self.key = word(answer, 10).unwrap();
        }
        self.down.push_back(answer.to_vec());
    }

    fn send_down(&mut self, datagram: &[u8]) {
        let client = &mut self.clients[SUSPECT];
        without_heap(|| client.receive(datagram));
        if let Status::Disconnected(ending) = client.status() {
            assert!(!ending.to_string().contains(char::is_control));
        }
    }

    fn tick(&mut self) {
        self.tick += 1;
        let now = self.now();
        for address in [BYSTANDER, SUSPECT] {
            let client = &mut self.clients[address];
            without_heap(|| frame(client, now));
            while let Some(datagram) = client.transmit() {
                if address == SUSPECT {
                    self.nonce =
                        word(datagram, 7).filter(|_| datagram[0] & 0xF == 0).unwrap_or(self.nonce);
                    self.up.push_back(datagram.to_vec());
                } else if let Some(answer) = self.server.receive(now, address, datagram) {
                    client.receive(answer);
                }
            }
            while let Some(event) = client.next_event() {
                if let Some(letter) = event.get::<Letter>().filter(|_| address == BYSTANDER) {
                    self.letters += 1;
                    assert_eq!(letter.number, self.letters);
                }
            }
        }
        without_heap(|| self.simulate(now));
        while let Some((to, datagram)) = self.server.transmit(now) {
            match to {
                BYSTANDER => _ = self.clients[to].receive(datagram),
                SUSPECT => self.down.push_back(datagram.to_vec()),
                _ => panic!("a stranger is sent state"),
            }
        }
    }

    fn simulate(&mut self, now: Duration) {
        let server = &mut self.server;
        let tick = server.begin_tick(now);
        server.capture(&WORLD, &[BALL], &[Transform::IDENTITY]).unwrap();
        while let Some(notice) = server.next_notice() {
            if let Notice::Connected { client, .. } = notice {
                let address = server.address(client).unwrap();
                self.players[address] = Some((client, Body { x: 0.0 }));
                server.set_player(client, address as u32 + 1).unwrap();
                server.grant(BALL, client, RecordSet::ALL).unwrap();
            } else if let Notice::Disconnected { client, .. } = notice {
                assert_ne!(client, 1);
                self.players[SUSPECT].take_if(|it| it.0 == client);
            }
        }
        while let Some(event) = server.next_event() {
            assert!(event.seen.since(Time::at(tick)) <= 0.0);
            let _ = (event.get::<Letter>(), server.rewind(BALL, event.seen));
        }
        server.adopt(|_, _, _| true).unwrap();
        for ((client, body), id) in
            self.players.iter_mut().zip(1..).filter_map(|(it, id)| Some((it.as_mut()?, id)))
        {
            let input = server.input(*client).unwrap();
            step(body, &input.value, tick);
            server.capture(&Body::LAYOUT, &[id], &[*body]).unwrap();
            server.capture(&WORLD, &[id], &[place(body)]).unwrap();
            server.rewind(id, input.seen);
        }
        let _ = server.send(To::All, &Letter { number: tick, text: Default::default() });
        assert!(server.left_out().all(|client| client != 1));
        let _ = server.send(To::Seeing(BALL), &Spark { size: 1 });
        server.end_tick();
    }
}

fn frame(client: &mut Client<Vec<u32>>, now: Duration) {
    client.advance(now);
    while let Some(tick) = client.begin_tick() {
        client.set_input(&Keys { push: (tick % 5) as f32 * 0.1, fire: tick % 3 == 0 }).unwrap();
        let _ = client.send(&Letter { number: tick, text: Default::default() });
        let _ = client.send(&Spark { size: 2 });
        let owned = client.owned().unwrap();
        if owned.ids().eq([BALL]) {
            let _ = owned.capture(&WORLD, &[BALL], &[place(&Body { x: (tick % 100) as f32 })]);
        }
    }
    client.predict(step, place).unwrap();
    while client.next_change().is_some() {}
}

/// Connects and plays, and then damages a datagram each way.
fn seeds() -> Vec<Vec<u8>> {
    let play =
        |ticks| [&[10][..], &vec![0; ticks], &[3, 4, 0, 0, 70, 0, 3, 6, 0, 0, 9, 0, 0, 0]].concat();
    [0, 1, 2, 12].map(play).into()
}
