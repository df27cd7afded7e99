//! Both frames with this library, at its default settings.

use posewire::motion::{MotionSettings, Presenter, Time};
use posewire::record::Blank;
use posewire::replicate::{Ack, Capacity, History, Receiver, Sender};
use posewire::scene::{Hierarchy, Locals, Node, Publisher};
use posewire::{Affine, Pose, Quat, Vec3};

use super::stages::Laps;
use super::{BONES, DATAGRAM, JOINT_PARENTS, Scene};
use crate::ENTITIES;
use crate::common::{Soldier, backend};
use crate::snapshots::frames::{Frame, POSE, POSED, Soldiers, TICK_RATE, TRANSFORM};
use crate::snapshots::peer::LAG;

const CHARACTERS: usize = ENTITIES / POSED;
const CAPACITY: Capacity = Soldiers::CAPACITY;
/// Half a tick more than usual, so that frames fall between ticks as they do in a game.
const SETTINGS: MotionSettings = {
    let mut settings = MotionSettings::new(TICK_RATE as u32);
    settings.delay_ticks += 0.5;
    settings
};

/// The larger storage of one end, which each connection uses again.
type Words = [Vec<u32>; 2];

pub(super) struct Server<'a> {
    publisher: Publisher<Vec<u32>>,
    history: History<&'a mut [u32]>,
    sender: Sender<&'a mut [u32]>,
    buffer: [u8; DATAGRAM],
}

impl<'a> Server<'a> {
    pub(super) fn words() -> Words {
        [History::storage_words(&CAPACITY), Sender::storage_words(&CAPACITY)]
            .map(|len| vec![0; len])
    }

    pub(super) fn new([history, sender]: &'a mut Words) -> Self {
        let publisher = Publisher::new(ENTITIES, vec![0; Publisher::storage_words(ENTITIES)]);
        let mut history = History::new(&CAPACITY, &mut history[..]).expect("room");
        history.set_backend(backend());
        let mut sender = Sender::new(&CAPACITY, &mut sender[..]).expect("room");
        sender.set_interest(1..=ENTITIES as u32).expect("room");
        Self { publisher: publisher.expect("room"), history, sender, buffer: [0; DATAGRAM] }
    }

    #[inline(never)]
    pub(super) fn frame(
        &mut self,
        tick: usize,
        Scene { nodes, records }: &Scene,
        acks: &[Ack],
        laps: &mut dyn Laps,
        mut send: impl FnMut(&[u8]),
    ) {
        let Self { publisher, history, sender, buffer } = self;
        let published = publisher.capture(nodes).expect("room");
        laps.lap("publish");

        history.begin_tick(tick as u32).expect("a later tick");
        history.capture(&TRANSFORM, published.ids, published.transforms).expect("room");
        history.set_parents(published.ids, published.parent_ids).expect("known entities");
        history.capture(&Soldier::LAYOUT, published.ids, &records.soldiers).expect("room");
        history.capture(&POSE, &records.posed, &records.poses).expect("room");
        history.end_tick();
        laps.lap("capture");

        if let Some(ack) = tick.checked_sub(LAG).map(|at| &acks[at]) {
            sender.acknowledge(ack.as_bytes()).expect("a good acknowledgement");
        }
        while let Some(packet) = sender.write(history, buffer).expect("room") {
            send(packet);
        }
        laps.lap("write");
    }
}

pub(super) struct Client<'a> {
    receiver: Receiver<&'a mut [u32]>,
    pub(super) presenter: Presenter<&'a mut [u32]>,
    hierarchy: Hierarchy<Vec<u32>>,
    rig: Hierarchy<Vec<u32>>,
    nodes: Vec<Node>,
    /// By character.
    bones: Vec<[Vec3; Pose::SLOTS]>,
    rotations: Vec<[Quat; Pose::SLOTS]>,
    /// By node.
    pub(super) soldiers: Vec<Soldier>,
    pub(super) world: Vec<Affine>,
    /// By character, in the space of its node.
    pub(super) joints: Vec<[Affine; Pose::SLOTS]>,
}

impl<'a> Client<'a> {
    pub(super) fn words() -> Words {
        [Receiver::storage_words(&CAPACITY), Presenter::storage_words_for(&CAPACITY, &SETTINGS)]
            .map(|len| vec![0; len])
    }

    pub(super) fn new([receiver, presenter]: &'a mut Words) -> Self {
        let mut receiver = Receiver::new(&CAPACITY, &mut receiver[..]).expect("room");
        receiver.set_backend(backend());
        let forest = |nodes| Hierarchy::new(nodes, vec![0; Hierarchy::storage_words(nodes)]);
        let mut rig = forest(Pose::SLOTS).expect("room");
        rig.set_parents(&JOINT_PARENTS).expect("a skeleton");
        Self {
            receiver,
            presenter: Presenter::for_capacity(&CAPACITY, SETTINGS, &mut presenter[..])
                .expect("room"),
            hierarchy: forest(ENTITIES).expect("room"),
            rig,
            nodes: vec![Node::EMPTY; ENTITIES],
            bones: vec![BONES; CHARACTERS],
            rotations: vec![[Quat::IDENTITY; Pose::SLOTS]; CHARACTERS],
            soldiers: vec![Soldier::blank(); ENTITIES],
            world: vec![Affine::IDENTITY; ENTITIES],
            joints: vec![[Affine::IDENTITY; Pose::SLOTS]; CHARACTERS],
        }
    }

    pub(super) fn ack(&self) -> Ack {
        self.receiver.ack()
    }

    /// Returns the instant that it has drawn.
    #[inline(never)]
    pub(super) fn frame(&mut self, datagrams: &[Vec<u8>], laps: &mut dyn Laps) -> Time {
        let Self { receiver, presenter, hierarchy, rig, nodes, soldiers, world, .. } = self;
        for datagram in datagrams {
            receiver.read(datagram).expect("a good packet");
            laps.lap("read");
            presenter.receive(receiver, &[TRANSFORM], &[POSE], nodes).expect("room");
            laps.lap("receive");
        }

        let time = presenter.advance(1.0 / TICK_RATE, nodes).expect("a packet has come");
        laps.lap("smooth");

        presenter.get_all(&Soldier::LAYOUT, soldiers);
        laps.lap("records");

        hierarchy.update(nodes, world).expect("a forest");
        laps.lap("matrices");

        for (id, rotations) in (1..).step_by(POSED).zip(&mut self.rotations) {
            if let Some(pose) = presenter.node(id).and_then(|node| presenter.pose(node)) {
                *rotations = pose.rotations;
            }
        }
        let locals = Locals::unscaled(self.bones.as_flattened(), self.rotations.as_flattened());
        rig.resolve_crowd(CHARACTERS, locals, self.joints.as_flattened_mut()).expect("room");
        laps.lap("skeletons");
        time
    }
}
