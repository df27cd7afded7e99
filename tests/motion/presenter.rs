//! A presenter behind a receiver, on a link that loses nothing.

use posewire::motion::{MotionSettings, Presenter};
use posewire::record::{Axes, Manifest, Pose, PoseLayout, TransformLayout};
use posewire::replicate::{Capacity, History, Receiver, Sender};
use posewire::scene::{NO_PARENT, Node, NodeCapacityError};
use posewire::{Transform, checked, manifest};

use crate::support::{at, degrees_between, to_f64, turned, world};

const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
const DOOR: TransformLayout = checked!(TRANSFORM.with_axes(Axes::ROTATION)).named("door");
const POSE: PoseLayout = PoseLayout::DEFAULT;
const MANIFEST: Manifest = manifest![TRANSFORM, DOOR, POSE];
const CAPACITY: Capacity = Capacity::new(&MANIFEST, NODES);
const NODES: usize = 4;
const SETTINGS: MotionSettings = MotionSettings::new(30);

type World = History<Vec<u32>>;

struct Game {
    tick: u32,
    history: World,
    sender: Sender<Vec<u32>>,
    receiver: Receiver<Vec<u32>>,
    presenter: Presenter<Vec<u32>>,
    nodes: [Node; NODES],
}

impl Game {
    fn new(nodes: usize, poses: usize) -> Self {
        let storage = vec![!0; Presenter::storage_words(nodes, poses, &SETTINGS)];
        Self {
            tick: 1000,
            history: History::new(&CAPACITY, vec![0; History::storage_words(&CAPACITY)]).unwrap(),
            sender: Sender::new(&CAPACITY, vec![0; Sender::storage_words(&CAPACITY)]).unwrap(),
            receiver: Receiver::new(&CAPACITY, vec![0; Receiver::storage_words(&CAPACITY)])
                .unwrap(),
            presenter: Presenter::new(nodes, poses, SETTINGS, storage).unwrap(),
            nodes: [Node::EMPTY; NODES],
        }
    }

    /// Takes a tick as far as the receiver.
    fn send(&mut self, change: impl FnOnce(&mut World)) {
        self.tick += 1;
        self.history.begin_tick(self.tick).unwrap();
        change(&mut self.history);
        self.history.end_tick();
        self.sender.set_interest(self.history.ids()).unwrap();
        while let Some(packet) = self.sender.write(&self.history, &mut [0; 1200]).unwrap() {
            self.receiver.read(packet).unwrap();
        }
        self.sender.acknowledge(self.receiver.ack().as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Result<(), NodeCapacityError> {
        self.presenter.receive(&self.receiver, &[TRANSFORM, DOOR], &[POSE], &mut self.nodes)
    }

    /// Takes a tick all the way to the nodes.
    fn play(&mut self, change: impl FnOnce(&mut World)) {
        self.send(change);
        self.receive().unwrap();
        self.presenter.advance(1.0 / 30.0, &mut self.nodes);
    }

    fn rest(&mut self) {
        (0..10).for_each(|_| self.play(|_| {}));
    }

    fn node(&self, id: u32) -> u32 {
        self.receiver.entity(id).unwrap().slot as u32
    }

    #[track_caller]
    fn assert_x(&self, id: u32, x: f32) {
        let drawn = world(&self.nodes, self.node(id) as usize).position.x;
        assert!(self.presenter.is_placed(self.node(id)) && (drawn - x).abs() < 0.04, "{drawn}");
    }

    /// The turn of the first joint, to the nearest degree.
    fn bend(&self, id: u32) -> Option<f64> {
        let joint = self.presenter.pose(self.node(id))?.rotations[0];
        Some(degrees_between(to_f64(joint), glam::DQuat::IDENTITY).round())
    }
}

fn put(world: &mut World, id: u32, x: f32) {
    world.capture(&TRANSFORM, &[id], &[at(x, 0.0, 0.0)]).unwrap();
}

fn bend(world: &mut World, id: u32, degrees: f32) {
    let pose = Pose::new(&[turned(Transform::IDENTITY, degrees).rotation]);
    world.capture(&POSE, &[id], &[pose]).unwrap();
}

#[test]
fn nothing_is_drawn_before_a_packet() {
    let mut game = Game::new(NODES, 1);
    game.receive().unwrap();
    assert_eq!(game.presenter.advance(1.0, &mut game.nodes), None);
    assert!(!game.presenter.is_placed(0) && game.presenter.pose(0).is_none());
}

#[test]
fn motion_is_even_though_only_every_second_packet_is_looked_at() {
    let mut game = Game::new(NODES, 0);
    for step in 0..60 {
        game.send(|world| put(world, 1, step as f32));
        if step % 2 == 0 {
            game.receive().unwrap();
        }
        let time = game.presenter.advance(1.0 / 30.0, &mut game.nodes).unwrap();
        assert_eq!(game.presenter.drawn_at(0), Some(time));
        if time.tick() >= 1001 {
            game.assert_x(1, time.tick() as f32 + time.fraction() - 1001.0);
        }
    }
}

#[test]
fn a_new_entity_with_the_old_id_does_not_glide_from_the_old_place() {
    let mut game = Game::new(NODES, 0);
    game.play(|world| put(world, 1, 1.0));
    game.rest();
    game.send(|world| world.despawn(1).unwrap());
    game.play(|world| put(world, 1, 3.0));
    for _ in 0..10 {
        game.play(|_| {});
        let node = game.presenter.node(1).unwrap() as usize;
        assert!((game.nodes[node].transform.position.x - 2.0).abs() > 0.96);
    }
    game.assert_x(1, 3.0);
}

#[test]
fn a_rider_stays_where_its_vehicle_vanished_and_the_slot_is_cleared() {
    let mut game = Game::new(NODES, 0);
    game.play(|world| {
        put(world, 1, 100.0);
        put(world, 2, 1.0);
        world.set_parents(&[2], &[1]).unwrap();
    });
    game.rest();
    game.assert_x(2, 101.0);
    let vehicle = game.node(1);
    game.play(|world| world.despawn(1).unwrap());
    game.rest();
    assert!(!game.presenter.is_placed(vehicle) && game.nodes[vehicle as usize] == Node::EMPTY);
    game.play(|world| put(world, 3, -50.0));
    game.assert_x(2, 101.0);
    assert_eq!(game.nodes[game.node(2) as usize].parent, NO_PARENT);
    assert_eq!(game.presenter.counters().placer.orphans, 1);
}

#[test]
fn an_entity_without_a_transform_is_the_games_to_move_and_carries_riders() {
    let mut game = Game::new(NODES, 1);
    game.play(|world| {
        put(world, 1, 100.0);
        bend(world, 1, 0.0);
        put(world, 2, 1.0);
        world.set_parents(&[2], &[1]).unwrap();
    });
    game.play(|world| world.remove_record(&TRANSFORM, 1).unwrap());
    game.rest();
    game.nodes[game.node(1) as usize].transform = at(7.0, 0.0, 0.0);
    game.rest();
    game.assert_x(2, 8.0);
}

#[test]
fn a_door_turns_where_the_game_put_it() {
    let mut game = Game::new(NODES, 0);
    let open = turned(Transform::IDENTITY, 90.0);
    game.play(|world| _ = world.capture(&DOOR, &[1], &[Transform::IDENTITY]).unwrap());
    game.nodes[0].transform.position.x = 12.0;
    game.rest();
    game.assert_x(1, 12.0);
    game.play(|world| _ = world.capture(&DOOR, &[1], &[open]).unwrap());
    game.rest();
    game.assert_x(1, 12.0);
    assert!(degrees_between(to_f64(game.nodes[0].transform.rotation), to_f64(open.rotation)) < 0.3);
}

#[test]
fn poses_are_blended_and_take_turns_at_the_room_there_is() {
    let mut game = Game::new(NODES, 1);
    game.play(|world| (1..=3).for_each(|id| put(world, id, 0.0)));
    for step in 0..10 {
        game.play(|world| bend(world, 3, 10.0 * step as f32));
    }
    assert_eq!((game.bend(3), game.bend(1)), (Some(60.0), None));
    game.presenter.advance(1.0 / 60.0, &mut game.nodes);
    assert_eq!(game.bend(3), Some(65.0));

    game.play(|world| {
        world.remove_record(&POSE, 3).unwrap();
        bend(world, 1, 20.0);
    });
    game.rest();
    assert_eq!((game.bend(3), game.bend(1)), (None, Some(20.0)));
    game.play(|world| bend(world, 2, 30.0));
    game.rest();
    assert_eq!((game.bend(2), game.presenter.counters().poses_without_room), (None, 1));
    game.play(|world| {
        world.despawn(1).unwrap();
        bend(world, 2, 40.0);
    });
    game.rest();
    assert_eq!(game.bend(2), Some(40.0));

    // One that rests gets its turn too.
    game.play(|world| bend(world, 3, 50.0));
    game.rest();
    assert_eq!(game.bend(3), None);
    game.play(|world| world.despawn(2).unwrap());
    game.rest();
    assert_eq!(game.bend(3), Some(50.0));
}

#[test]
fn a_server_that_restarts_at_an_earlier_tick_is_followed() {
    let mut game = Game::new(NODES, 0);
    game.play(|world| put(world, 1, 1.0));
    game.rest();
    (game.tick, game.history) = (0, Game::new(0, 0).history);
    game.sender.restart(1);
    (0..10).for_each(|step| game.play(|world| put(world, 1, step as f32)));
    game.assert_x(1, 6.0);
}

#[test]
fn a_slot_beyond_the_capacity_is_named_and_the_rest_are_drawn() {
    let mut game = Game::new(1, 0);
    game.send(|world| (1..=3).for_each(|id| put(world, id, 5.0)));
    let error = game.receive().unwrap_err();
    assert_eq!((error.node, error.capacity), (1, 1));
    game.presenter.advance(0.0, &mut game.nodes);
    game.presenter.advance(0.2, &mut game.nodes);
    game.assert_x(1, 5.0);
    assert_eq!(game.nodes[1], Node::EMPTY);
}
