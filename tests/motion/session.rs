//! A server and a client in simulated time. Each datagram has its own delay and fate.

use std::ops::Range;

use posewire::motion::{MotionSettings, Presenter, Time};
use posewire::quantize::{Range as Span, Rotation};
use posewire::record::{Axes, Manifest, PoseLayout, TransformLayout};
use posewire::replicate::{Capacity, EventKind, History, Interest, Receiver, Sender};
use posewire::scene::{Node, Scale};
use posewire::{Quat, Transform, Vec3, checked, manifest};
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::support::world;

pub(crate) const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
pub(crate) const DOOR: TransformLayout =
    checked!(TRANSFORM.with_axes(Axes::ROTATION)).named("door");
/// The default layout, in a world whose unit is the centimetre.
pub(crate) const CENTIMETRES: TransformLayout =
    TransformLayout::new([checked!(Span::new(-1e5, 1e5, 16)); 3], Rotation::DEFAULT).named("cm");
/// And in one whose unit is the kilometre.
pub(crate) const KILOMETRES: TransformLayout =
    TransformLayout::new([checked!(Span::new(-1.0, 1.0, 16)); 3], Rotation::DEFAULT).named("km");
pub(crate) const TRANSFORMS: [TransformLayout; 4] = [TRANSFORM, DOOR, CENTIMETRES, KILOMETRES];
pub(crate) const POSES: [PoseLayout; 2] =
    [PoseLayout::DEFAULT, PoseLayout::DEFAULT.named("fingers")];
pub(crate) const STEP: f32 = Span::POSITION.step();

posewire::record! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Gun as "gun" {
        pub shots: u8,
        pub is_loaded: bool,
        pub heat: f32 = range(0.0, 1.0, 2),
        pub aim: Quat,
        pub heading: f32 = angle(10),
        pub target: Option<Vec3>,
        pub altitude: f64,
    }
}

const MANIFEST: Manifest = manifest![
    TRANSFORM,
    DOOR,
    CENTIMETRES,
    KILOMETRES,
    POSES[0],
    POSES[1],
    Gun::LAYOUT,
    Scale::LAYOUT
];

pub(crate) const fn capacity(entities: usize) -> Capacity<'static> {
    Capacity::new(&MANIFEST, entities)
        .with_records(POSES[0].layout(), 2)
        .with_records(POSES[1].layout(), 2)
}

/// Ticks count from here, so that every test crosses the wrap.
pub(crate) const FIRST_TICK: u32 = u32::MAX - 100;

pub(crate) type World = History<Vec<u32>>;

pub(crate) fn history(capacity: &Capacity<'_>) -> World {
    History::new(capacity, vec![0; History::storage_words(capacity)]).unwrap()
}

/// One direction of a link.
pub(crate) struct Wire {
    /// In seconds.
    pub(crate) delay: Range<f64>,
    pub(crate) loss: f64,
    random: SmallRng,
    in_flight: Vec<(f64, Vec<u8>)>,
}

impl Wire {
    fn new(seed: u64) -> Self {
        Self {
            delay: 0.05..0.05,
            loss: 0.0,
            random: SmallRng::seed_from_u64(seed),
            in_flight: Vec::new(),
        }
    }

    fn send(&mut self, now: f64, datagram: &[u8]) {
        let delay = self.random.random_range(self.delay.start..=self.delay.end);
        if !self.random.random_bool(self.loss) {
            let at = self.in_flight.partition_point(|(due, _)| *due <= now + delay);
            self.in_flight.insert(at, (now + delay, datagram.to_vec()));
        }
    }

    fn receive(&mut self, now: f64) -> Option<Vec<u8>> {
        self.in_flight
            .first()
            .is_some_and(|(due, _)| *due <= now)
            .then(|| self.in_flight.remove(0).1)
    }
}

/// A sender, its receiver, and the link between them.
pub(crate) struct Stream {
    pub(crate) sender: Sender<Vec<u32>>,
    pub(crate) receiver: Receiver<Vec<u32>>,
    pub(crate) packets: Wire,
    pub(crate) acks: Wire,
}

impl Stream {
    pub(crate) fn new(capacity: &Capacity<'_>, seed: u64) -> Self {
        Self {
            sender: Sender::new(capacity, vec![0; Sender::storage_words(capacity)]).unwrap(),
            receiver: Receiver::new(capacity, vec![0; Receiver::storage_words(capacity)]).unwrap(),
            packets: Wire::new(2 * seed),
            acks: Wire::new(2 * seed + 1),
        }
    }

    pub(crate) fn set_link(&mut self, delay: Range<f64>, loss: f64) {
        for wire in [&mut self.packets, &mut self.acks] {
            (wire.delay, wire.loss) = (delay.clone(), loss);
        }
    }

    pub(crate) fn write(&mut self, now: f64, world: &World, interest: impl Fn(u32) -> Interest) {
        while let Some(ack) = self.acks.receive(now) {
            let _ = self.sender.acknowledge(&ack);
        }
        self.sender.set_interest(world.ids().map(interest)).unwrap();
        while let Some(packet) = self.sender.write(world, &mut [0; 1200]).unwrap() {
            self.packets.send(now, packet);
        }
    }

    pub(crate) fn read(&mut self, now: f64, mut after_each: impl FnMut(&mut Receiver<Vec<u32>>)) {
        while let Some(packet) = self.packets.receive(now) {
            if self.receiver.read(&packet).is_ok() {
                after_each(&mut self.receiver);
            }
        }
        self.acks.send(now, self.receiver.ack().as_bytes());
    }
}

pub(crate) struct Client {
    pub(crate) stream: Stream,
    pub(crate) presenter: Presenter<Vec<u32>>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) time: Option<Time>,
    /// How many entities the receiver has been sent.
    pub(crate) spawns: usize,
}

impl Client {
    pub(crate) fn new(capacity: &Capacity<'_>, tick_rate: u32, seed: u64) -> Self {
        let settings = MotionSettings::new(tick_rate);
        let storage = vec![!0; Presenter::storage_words_for(capacity, &settings)];
        Self {
            stream: Stream::new(capacity, seed),
            presenter: Presenter::for_capacity(capacity, settings, storage).unwrap(),
            nodes: vec![Node::EMPTY; capacity.entities()],
            time: None,
            spawns: 0,
        }
    }

    pub(crate) fn frame(&mut self, now: f64, seconds: f32) {
        let Self { stream, presenter, nodes, spawns, .. } = self;
        stream.read(now, |receiver| {
            presenter.receive(receiver, &TRANSFORMS, &POSES, nodes).unwrap();
            *spawns += std::iter::from_fn(|| receiver.next_event())
                .filter(|event| event.kind == EventKind::Spawned)
                .count();
        });
        self.time = presenter.advance(seconds, nodes);
    }

    /// Where an entity is in the world, if it is drawn.
    pub(crate) fn drawn(&self, id: u32) -> Option<Transform> {
        let node = self.presenter.node(id).filter(|&node| self.presenter.is_placed(node))?;
        Some(world(&self.nodes, node as usize))
    }

    /// The ticks from the first at which an entity is drawn.
    pub(crate) fn drawn_at(&self, id: u32) -> Option<f32> {
        Some(self.presenter.drawn_at(self.presenter.node(id)?)?.since(Time::at(FIRST_TICK)))
    }
}

/// What a client drew of one entity on one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seen {
    /// The seconds since the session began.
    pub(crate) now: f64,
    /// The ticks from the first to the instant drawn, and from that to the server's present.
    pub(crate) tick: f32,
    pub(crate) delay: f32,
    pub(crate) transform: Transform,
}

/// By default 50 ms each way, with no loss.
pub(crate) struct Session<F> {
    pub(crate) now: f64,
    pub(crate) frame_seconds: f64,
    pub(crate) tick_seconds: f64,
    pub(crate) next_tick_at: f64,
    /// The ticks so far.
    pub(crate) ticks: u32,
    pub(crate) world: World,
    /// Captures a tick, given how many came before it.
    game: F,
    pub(crate) interval: fn(u32) -> u8,
    pub(crate) client: Client,
}

impl<F: FnMut(&mut World, u32)> Session<F> {
    pub(crate) fn new(game: F) -> Self {
        Self::with(30, 60, &capacity(8), 1, game)
    }

    pub(crate) fn with(
        tick_rate: u32,
        frame_rate: u32,
        capacity: &Capacity<'_>,
        seed: u64,
        game: F,
    ) -> Self {
        Self {
            now: 0.0,
            frame_seconds: 1.0 / f64::from(frame_rate),
            tick_seconds: 1.0 / f64::from(tick_rate),
            next_tick_at: 0.003,
            ticks: 0,
            world: history(capacity),
            game,
            interval: |_| 1,
            client: Client::new(capacity, tick_rate, seed),
        }
    }

    /// Lets time pass for the server alone.
    pub(crate) fn serve(&mut self, seconds: f64) {
        self.now += seconds;
        while self.next_tick_at <= self.now {
            self.world.begin_tick(FIRST_TICK.wrapping_add(self.ticks)).unwrap();
            (self.game)(&mut self.world, self.ticks);
            self.world.end_tick();
            let interest = |id| Interest::new(id).with_interval((self.interval)(id));
            self.client.stream.write(self.next_tick_at, &self.world, interest);
            (self.ticks, self.next_tick_at) =
                (self.ticks + 1, self.next_tick_at + self.tick_seconds);
        }
    }

    pub(crate) fn frame(&mut self) {
        self.serve(self.frame_seconds);
        self.client.frame(self.now, self.frame_seconds as f32);
    }

    /// Plays for `seconds`, and returns what `look` finds after each frame.
    pub(crate) fn watch<T>(
        &mut self,
        seconds: f64,
        mut look: impl FnMut(&mut Self) -> Option<T>,
    ) -> Vec<T> {
        let frames = (seconds / self.frame_seconds).round() as u32;
        (0..frames)
            .filter_map(|_| {
                self.frame();
                look(self)
            })
            .collect()
    }

    /// Plays for `seconds`, and returns the frames on which the entity `id` was drawn.
    pub(crate) fn play(&mut self, seconds: f64, id: u32) -> Vec<Seen> {
        self.watch(seconds, |session| {
            let (tick, transform) = (session.client.drawn_at(id)?, session.client.drawn(id)?);
            let present = f64::from(session.ticks)
                - (session.next_tick_at - session.now) / session.tick_seconds;
            Some(Seen { now: session.now, tick, delay: present as f32 - tick, transform })
        })
    }
}

pub(crate) fn put(world: &mut World, id: u32, transform: Transform) {
    world.capture(&TRANSFORM, &[id], &[transform]).unwrap();
}

/// The move from each frame to the next.
pub(crate) fn moves(frames: &[Seen]) -> impl Iterator<Item = Vec3> {
    frames.windows(2).map(|pair| pair[1].transform.position - pair[0].transform.position)
}

pub(crate) fn is_uneven(drawn: Vec3, truth: Vec3) -> bool {
    (drawn - truth).length() > 0.5 * truth.length()
}

/// The share of frames whose move is more than half off that of a thing at `velocity` a second.
pub(crate) fn uneven(frames: &[Seen], velocity: Vec3) -> f64 {
    assert!(frames.len() > 10, "it was hardly drawn");
    let truth = velocity * (frames[1].now - frames[0].now) as f32;
    moves(frames).filter(|&drawn| is_uneven(drawn, truth)).count() as f64
        / (frames.len() - 1) as f64
}
