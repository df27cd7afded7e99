//! A small game, and a network to play it on, a millisecond at a time.

use std::collections::BTreeMap;
use std::time::Duration;

use posewire::netcode::{Client, Event, Game, Input, Notice, Seat, Server, Status, extent};
use posewire::record::{Manifest, TransformLayout};
use posewire::{Quat, Transform, Vec3, checked, manifest};

use crate::link::Link;

posewire::record! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct Stick as "stick" {
        pub x: f32 = range(-1.0, 1.0, 16),
        pub z: f32 = range(-1.0, 1.0, 16),
        /// The low bits of the tick that it was made for.
        pub tick: u8,
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct Walker as private "walker" { pub position: Vec3, pub teleports: u8 }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct Letter as "letter" { pub number: u32, pub padding: [u32; 8] }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct Spark as "spark" { pub number: u32 }
}

pub(crate) const MS: Duration = Duration::from_millis(1);
pub(crate) const WORLD: TransformLayout = checked!(extent(1000.0, 0.016));
pub(crate) const RECORDS: Manifest = manifest![WORLD, Walker::LAYOUT];
/// A player's id is this plus its ticket, which is its address.
pub(crate) const PLAYERS: u32 = 100_000;

pub(crate) const fn game(tick_rate: u32) -> Game {
    game_of(tick_rate, RECORDS)
}

pub(crate) const fn game_of(tick_rate: u32, records: Manifest<'static>) -> Game {
    Game::new(tick_rate, records)
        .with_input(Stick::LAYOUT.layout())
        .with_predicted(Walker::LAYOUT.layout())
        .with_reliable_events(manifest![Letter::LAYOUT])
        .with_unreliable_events(manifest![Spark::LAYOUT])
        .with_clients(3)
        .with_entities(16)
}

pub(crate) const fn letter(number: u32) -> Letter {
    Letter { number, padding: [number; 8] }
}

pub(crate) const fn at(x: f32) -> Transform {
    Transform::new(Vec3::new(x, 0.0, 0.0), Quat::IDENTITY)
}

impl Walker {
    fn step(&mut self, stick: &Stick, stride: f32) {
        self.position += Vec3::new(stick.x, 0.0, stick.z) * stride;
    }

    fn transform(&self) -> Transform {
        Transform {
            teleports: self.teleports.into(),
            ..Transform::new(self.position, Quat::IDENTITY)
        }
    }
}

pub(crate) type TestServer = Server<Vec<Seat<usize, Vec<u32>>>>;

pub(crate) struct Arena {
    pub game: Game,
    pub server: TestServer,
    pub peers: Vec<Peer>,
    pub now: Duration,
    pub tick: u32,
    pub is_paused: bool,
    /// If set, how many times its tick rate the server runs at, and when its next tick is due.
    pub pace: Option<(f64, Duration)>,
    /// Without them, the game needs none of the arena's types.
    pub has_players: bool,
    /// At full stick, in metres a second.
    pub speed: f32,
    /// By client: its player's id and state.
    pub walkers: BTreeMap<u32, (u32, Walker)>,
    /// What the server's game was given, with the tick.
    pub notices: Vec<Notice>,
    pub events: Vec<(u32, Event)>,
    pub inputs: Vec<(u32, u32, Input<Stick>)>,
    pub takes_events: bool,
}

pub(crate) struct Peer {
    pub client: Client<Vec<u32>>,
    pub up: Link,
    pub down: Link,
    /// Its frames' milliseconds; 0 while it is frozen.
    pub frame: u32,
    pub stick: Stick,
    pub sets_inputs: bool,
    pub tick: u32,
    pub predicted: Option<Walker>,
    pub takes_events: bool,
    pub events: Vec<Event>,
    /// The last datagram each way.
    pub last_sent: Vec<u8>,
    pub last_received: Vec<u8>,
    /// If set, the bytes a second that the way down carries, and when it is next free.
    pub bottleneck: Option<(f64, Duration)>,
    /// Until when both ways hold all that they are given.
    pub stalled_until: Duration,
    /// Runs in each of its ticks.
    pub on_tick: fn(&mut Client<Vec<u32>>, u32),
}

pub(crate) fn server(game: &Game, secret: u128) -> TestServer {
    Server::new(game, secret, |words| vec![0xDEAD_BEEF; words]).unwrap()
}

pub(crate) fn client(game: &Game, secret: u64) -> Client<Vec<u32>> {
    Client::new(game, secret, |words| vec![0xDEAD_BEEF; words]).unwrap()
}

impl Arena {
    pub(crate) fn new(game: Game) -> Self {
        Self {
            game,
            server: server(&game, 1),
            peers: Vec::new(),
            now: Duration::from_secs(1000),
            tick: 0,
            is_paused: false,
            pace: None,
            has_players: true,
            speed: 5.0,
            walkers: BTreeMap::new(),
            notices: Vec::new(),
            events: Vec::new(),
            inputs: Vec::new(),
            takes_events: true,
        }
    }

    /// With `peers` that have had time to connect. Times are in milliseconds.
    pub(crate) fn with(game: Game, peers: usize, round_trip: u32, jitter: u32, loss: f64) -> Self {
        let mut arena = Self::new(game);
        (0..peers).for_each(|_| arena.add(&game, round_trip, jitter, loss));
        arena.run(1000 + 5 * round_trip);
        assert_eq!(arena.walkers.len(), peers);
        arena
    }

    pub(crate) fn add(&mut self, game: &Game, round_trip: u32, jitter: u32, loss: f64) {
        let address = self.peers.len() as u64;
        let link = |seed| Link::new(round_trip * MS / 2, jitter * MS, loss, 2 * address + seed);
        let mut client = client(game, address);
        client.connect(address);
        self.peers.push(Peer {
            client,
            up: link(0),
            down: link(1),
            frame: 8,
            stick: Stick::default(),
            sets_inputs: self.has_players,
            tick: 0,
            predicted: None,
            takes_events: true,
            events: Vec::new(),
            last_sent: Vec::new(),
            last_received: Vec::new(),
            bottleneck: None,
            stalled_until: Duration::ZERO,
            on_tick: |_, _| {},
        });
    }

    pub(crate) fn run(&mut self, milliseconds: u32) {
        self.run_with(milliseconds, |_, _| {});
    }

    /// `on_tick` runs at the end of each of the server's ticks, while it is open.
    pub(crate) fn run_with(
        &mut self,
        milliseconds: u32,
        mut on_tick: impl FnMut(&mut TestServer, u32),
    ) {
        for _ in 0..milliseconds {
            self.now += MS;
            let now = self.now;
            for (address, Peer { up, down, stalled_until, .. }) in self.peers.iter_mut().enumerate()
            {
                if now < *stalled_until {
                    continue;
                }
                for datagram in up.deliver(now) {
                    self.server.receive(now, address, &datagram).inspect(|it| down.send(now, it));
                }
            }
            while !self.is_paused && now >= self.pace.map_or(self.server.next_tick_at(), |it| it.1)
            {
                if let Some((pace, due)) = &mut self.pace {
                    *due += Duration::from_secs_f32(self.game.tick_seconds()).div_f64(*pace);
                }
                self.simulate();
                on_tick(&mut self.server, self.tick);
                self.server.end_tick();
            }
            while let Some((address, datagram)) = self.server.transmit(now) {
                self.peers[address].send_down(now, datagram);
            }
            let stride = self.speed * self.game.tick_seconds();
            let is_due = |peer: &&mut Peer| (now.as_millis() as u32).is_multiple_of(peer.frame);
            self.peers.iter_mut().filter(is_due).for_each(|peer| peer.frame(now, stride));
        }
    }

    /// Runs until the server has ticked once, which `on_tick` ends.
    pub(crate) fn run_tick(&mut self, mut on_tick: impl FnMut(&mut TestServer, u32)) {
        let last = self.tick;
        while self.tick == last {
            self.run_with(1, &mut on_tick);
        }
    }

    fn simulate(&mut self) {
        let server = &mut self.server;
        self.tick = server.begin_tick(self.now);
        while let Some(notice) = server.next_notice() {
            self.notices.push(notice);
            match notice {
                Notice::Connected { client, ticket } if self.has_players => {
                    let id = PLAYERS + ticket as u32;
                    self.walkers.insert(client, (id, Walker::default()));
                    server.set_player(client, id).unwrap();
                }
                Notice::Disconnected { client, .. } => {
                    if let Some((id, _)) = self.walkers.remove(&client) {
                        server.world_mut().despawn(id).unwrap();
                    }
                }
                _ => {}
            }
        }
        while let Some(event) = self.takes_events.then(|| server.next_event()).flatten() {
            self.events.push((self.tick, event));
        }
        for (&client, (id, walker)) in &mut self.walkers {
            let input = server.input(client).unwrap();
            self.inputs.push((self.tick, client, input));
            walker.step(&input.value, self.speed * self.game.tick_seconds());
            server.capture(&Walker::LAYOUT, &[*id], &[*walker]).unwrap();
            server.capture(&WORLD, &[*id], &[walker.transform()]).unwrap();
        }
    }

    pub(crate) fn walker(&mut self, peer: usize) -> &mut Walker {
        &mut self.walkers.get_mut(&self.peers[peer].number()).unwrap().1
    }

    /// The share of the inputs since the last call that were not in time.
    pub(crate) fn take_missed(&mut self) -> f64 {
        let inputs = std::mem::take(&mut self.inputs);
        inputs.iter().filter(|(.., input)| input.repeats > 0).count() as f64 / inputs.len() as f64
    }
}

impl Peer {
    pub(crate) fn number(&self) -> u32 {
        let Status::Connected(number) = self.client.status() else { panic!("{:?}", self.client) };
        number
    }

    pub(crate) fn ending(&self) -> String {
        let Status::Disconnected(ending) = self.client.status() else {
            panic!("{:?}", self.client)
        };
        ending.to_string()
    }

    pub(crate) fn set_loss(&mut self, loss: f64) {
        (self.up.loss, self.down.loss) = (loss, loss);
    }

    pub(crate) fn ids(&self) -> Vec<u32> {
        let mut ids: Vec<u32> = self.client.receiver().entities().map(|entity| entity.id).collect();
        ids.sort_unstable();
        ids
    }

    /// A bottleneck has a queue of a second.
    fn send_down(&mut self, mut now: Duration, datagram: &[u8]) {
        if let Some((rate, free_at)) = &mut self.bottleneck {
            if *free_at > now + 1000 * MS {
                return;
            }
            now = now.max(*free_at) + Duration::from_secs_f64(datagram.len() as f64 / *rate);
            *free_at = now;
        }
        self.down.send(now, datagram);
    }

    fn frame(&mut self, now: Duration, stride: f32) {
        for datagram in
            self.down.deliver(if now < self.stalled_until { Duration::ZERO } else { now })
        {
            self.client.receive(&datagram);
            self.last_received = datagram;
        }
        self.client.advance(now);
        while let Some(tick) = self.client.begin_tick() {
            self.tick = tick;
            if self.sets_inputs {
                self.client.set_input(&Stick { tick: tick as u8, ..self.stick }).unwrap();
            }
            (self.on_tick)(&mut self.client, tick);
        }
        while let Some(datagram) = self.client.transmit() {
            self.up.send(now, datagram);
            self.last_sent = datagram.to_vec();
        }
        let step = |walker: &mut Walker, stick: &Stick, _| walker.step(stick, stride);
        if self.sets_inputs {
            self.predicted = self.client.predict(step, Walker::transform).unwrap();
        }
        while let Some(event) = self.takes_events.then(|| self.client.next_event()).flatten() {
            self.events.push(event);
        }
    }
}
