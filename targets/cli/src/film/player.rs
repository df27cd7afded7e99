//! What a player would see: the library's `Presenter` at its defaults, drawing a frame each tick.

use anyhow::Result;
use posewire::Transform;
use posewire::motion::{MotionSettings, Presenter, Time};
use posewire::record::{Axes, PoseLayout, TransformLayout};
use posewire::replicate::{EventKind, Receiver};
use posewire::scene::{Frame, Node};

use super::reel::MOST_POINTS_A_FRAME;
use crate::connection::Connection;
use crate::snapshot::Snapshot;

/// The presenter may take this many words, and [`WORDS_PER_RECEIVER_WORD`] more for each of the
/// receiver's. At thousands of ticks a second, it then draws fewer entities.
const SPARE_WORDS: usize = 2 << 20;
const WORDS_PER_RECEIVER_WORD: usize = 16;

pub(super) struct Player<'a> {
    connection: &'a Connection<'a>,
    transforms: Vec<TransformLayout<'a>>,
    poses: Vec<PoseLayout<'a>>,
    presenter: Presenter<Vec<u32>>,
    /// By slot.
    nodes: Vec<Node>,
    /// The presenter takes a whole rate, so the seconds that it is told are stretched to suit.
    tick_rate: u32,
    /// What the packets call tick 0.
    origin: u32,
    /// The tick of the last frame, and the instant that it showed.
    tick: u32,
    drawn: Option<Time>,
}

impl<'a> Player<'a> {
    pub(super) fn new(connection: &'a Connection<'a>) -> Result<Self> {
        let capacity = &connection.capacity;
        let tick_rate = (connection.tick_rate.round() as u32).max(1);
        let settings = MotionSettings::new(tick_rate);
        let poses: Vec<_> = connection.pose_layouts().collect();
        let types = poses.iter().filter_map(|pose| capacity.manifest().index_of(pose.layout()));
        let posed = |slots| types.clone().map(|it| capacity.records(it).min(slots)).sum();
        let words = |slots| Presenter::storage_words(slots, posed(slots), &settings);

        let most_words = SPARE_WORDS + WORDS_PER_RECEIVER_WORD * Receiver::storage_words(capacity);
        // Slots outnumber entities while removals are on their way.
        let mut slots = capacity.entities().min(4 * MOST_POINTS_A_FRAME);
        while slots > 0 && words(slots) > most_words {
            slots /= 2;
        }
        Ok(Self {
            connection,
            transforms: connection.transform_layouts().collect(),
            presenter: Presenter::new(slots, posed(slots), settings, vec![0; words(slots)])?,
            poses,
            nodes: vec![Node::EMPTY; slots],
            tick_rate,
            origin: 0,
            tick: 0,
            drawn: None,
        })
    }

    pub(super) fn name_tick(&mut self, tick: u32, name: u32) {
        self.origin = name.wrapping_sub(tick);
    }

    /// After each packet that the receiver has taken.
    pub(super) fn receive(&mut self, receiver: &Receiver<Vec<u32>>) {
        // It fails only for the slots that it has no room for, and takes in the others.
        let _ =
            self.presenter.receive(receiver, &self.transforms, &self.poses, &mut self.nodes[..]);
    }

    /// Draws the frame of `tick`. Ticks never fall from one call to the next.
    pub(super) fn draw(&mut self, tick: u32) {
        if tick == self.tick && self.drawn.is_some() {
            return;
        }
        let seconds =
            (tick - std::mem::replace(&mut self.tick, tick)) as f32 / self.tick_rate as f32;
        self.drawn = self.presenter.advance(seconds, &mut self.nodes[..]);
        while let Some(event) = self.presenter.next_event() {
            if event.kind == EventKind::Spawned {
                self.set_unsent_axes(event.id, event.slot);
            }
        }
    }

    /// Gives a new entity's node what a level file would.
    fn set_unsent_axes(&mut self, id: u32, slot: usize) {
        let sent = self.transforms.iter().fold(Axes::NONE, |axes, layout| axes | layout.axes());
        let first = self.connection.notes.first_place(id, self.parent_id(&self.nodes[slot]));
        let Transform { position, rotation, .. } = &mut self.nodes[slot].transform;
        for (axis, own, first) in [
            (Axes::X, &mut position.x, first.position.x),
            (Axes::Y, &mut position.y, first.position.y),
            (Axes::Z, &mut position.z, first.position.z),
        ] {
            if !sent.contains(axis) {
                *own = first;
            }
        }
        if !sent.contains(Axes::ROTATION) {
            *rotation = first.rotation;
        }
    }

    fn parent_id(&self, node: &Node) -> u32 {
        self.presenter.id(node.parent).unwrap_or(0)
    }

    /// The ticks by which the last frame is older than the server's world.
    pub(super) fn behind(&self) -> Option<f32> {
        Some(Time::at(self.origin.wrapping_add(self.tick)).since(self.drawn?))
    }

    /// The last frame, in world space.
    pub(super) fn picture(&self) -> Snapshot {
        let name = |(slot, node)| Some((self.presenter.id(slot)?, slot, node));
        let mut named: Vec<(u32, u32, &Node)> = (0..).zip(&self.nodes).filter_map(name).collect();
        named.sort_unstable_by_key(|&(id, ..)| id);
        let mut picture = Snapshot::default();
        for (id, slot, node) in named {
            if self.presenter.is_placed(slot)
                && let Ok(frame) = Frame::of(&self.nodes[..], node.parent)
            {
                picture.push(id, self.parent_id(node), frame.to_world(node.transform));
            }
            let parts = (0..self.poses.len()).filter_map(|it| self.presenter.pose_part(slot, it));
            let pose: Vec<_> = parts.flat_map(|part| part.used()).copied().collect();
            if !pose.is_empty() {
                picture.push_pose(id, pose);
            }
        }
        picture
    }
}
