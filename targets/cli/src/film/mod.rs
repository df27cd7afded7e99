//! Films a connection for the report's playback: as sent, as received, and as a player sees it.

mod playback;
mod player;
mod reel;

use std::collections::BTreeMap;

use anyhow::Result;
use posewire::replicate::Receiver;

use crate::connection::Connection;
use crate::snapshot::Snapshot;
use crate::terminal::grouped;
use crate::world::World;
pub(crate) use playback::Playback;
use playback::Subject;
use player::Player;
pub(crate) use reel::Highlight;
use reel::{Frame, MOST_POINTS_A_FRAME, Reel};

/// Films the scene, and the first character that has a pose.
pub(crate) struct Recorder<'a> {
    connection: &'a Connection<'a>,
    sent_world: World,
    player: Player<'a>,
    scene: Reel,
    is_cropped: bool,
    skeleton: Reel,
    character: Option<u32>,
    /// Those of the present tick, each with its entity.
    highlights: BTreeMap<Highlight, u32>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(connection: &'a Connection<'a>) -> Result<Self> {
        Ok(Self {
            connection,
            sent_world: World::new(connection.capacity.entities())?,
            player: Player::new(connection)?,
            scene: Reel::new(),
            is_cropped: false,
            skeleton: Reel::new(),
            character: None,
            highlights: BTreeMap::new(),
        })
    }

    /// Notes what a packet that is sent in `tick` calls that tick.
    pub(crate) fn name_tick(&mut self, tick: u32, name: u32) {
        self.player.name_tick(tick, name);
    }

    /// After each packet that the receiver has taken.
    pub(crate) fn receive(&mut self, receiver: &Receiver<Vec<u32>>) {
        self.player.receive(receiver);
    }

    /// Makes sure that the present tick is kept, with `entity` in it, in place of an earlier one.
    pub(crate) fn highlight(&mut self, highlight: Highlight, entity: u32) {
        self.highlights.insert(highlight, entity);
    }

    /// Has the player draw the frame of a tick, once its packets are in.
    pub(crate) fn play_to(&mut self, tick: u32) {
        self.player.draw(tick);
    }

    pub(crate) fn wants(&self, tick: u32) -> bool {
        let wants_skeleton = self.character.is_some() && self.skeleton.wants(tick);
        self.scene.wants(tick) || wants_skeleton || !self.highlights.is_empty()
    }

    /// `placed` is `received` in world space.
    pub(crate) fn record(
        &mut self,
        tick: u32,
        sent: &Snapshot,
        received: &Snapshot,
        placed: &Snapshot,
    ) {
        let highlights = std::mem::take(&mut self.highlights);
        let (drawn, behind) = (self.player.picture(), self.player.behind());
        if self.scene.wants(tick) || !highlights.is_empty() {
            self.sent_world.update(sent);
            self.is_cropped |= sent.ids.len().max(placed.ids.len()) > MOST_POINTS_A_FRAME;
            let also: Vec<u32> = highlights.values().copied().collect();
            let points = reel::scene([self.sent_world.placed(), placed, &drawn], &also);
            self.scene.add(Frame { tick, behind, points }, highlights.keys().copied());
        }
        self.character = self.character.or(sent.posed.first().copied());
        if let (Some(rig), Some(id)) = (&self.connection.rig, self.character)
            && (self.skeleton.wants(tick) || !highlights.is_empty())
        {
            let points = reel::skeleton(rig, [sent, received, &drawn].map(|it| it.pose_of(id)));
            self.skeleton.add(Frame { tick, behind, points }, highlights.keys().copied());
        }
    }

    pub(crate) fn playbacks(&self) -> impl Iterator<Item = Playback> {
        let mut note = String::from(
            "From above. Needles show rotation, red lines the distance from sent to received, and \
             others join children to their parents. Click an entity to follow it; drag to move.",
        );
        if self.is_cropped {
            note += &format!(" Only the {} lowest ids are drawn.", grouped(MOST_POINTS_A_FRAME));
        }
        let names = self.connection.entity_names.clone().into_iter().collect();
        let scene = Subject { name: "Scene".into(), note, names, ..Subject::default() };
        let skeleton = self.connection.rig.as_ref().zip(self.character).and_then(|(rig, id)| {
            let subject = Subject {
                name: format!("Skeleton of entity {id}"),
                note: "Click a joint to follow it; drag to turn.".into(),
                character: Some(id),
                names: (0..).zip(rig.joints.iter().map(|joint| joint.name.clone())).collect(),
                left_out: rig.left_out().collect(),
            };
            Playback::new(self.skeleton.clone(), subject)
        });
        Playback::new(self.scene.clone(), scene).into_iter().chain(skeleton)
    }
}
