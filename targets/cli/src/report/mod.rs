//! The page of `--report`. `page/data.d.ts` describes what is put into it.

mod page;
mod playback;

use anyhow::Result;
use posewire::record::Pose;
use serde::Serialize;

use crate::client::{Client, World};
use crate::connection::Connection;
use crate::decoder::Decoder;
use crate::output::Output;
use crate::snapshot::Snapshot;
use crate::terminal::Warnings;
use crate::traffic::{Parts, Timeline, Totals};
use playback::{Playback, Reel};

const LISTED_ENTITIES: usize = 50;

/// What the command itself has to say on the page.
#[derive(Serialize)]
pub(crate) struct Report<'a> {
    pub(crate) title: &'a str,
    pub(crate) settings: Vec<(&'static str, String)>,
    pub(crate) warnings: &'a Warnings,
    pub(crate) traffic: &'a Totals,
    pub(crate) fidelity: Option<Fidelity<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Fidelity<'a> {
    pub(crate) raw_float_bytes: u64,
    pub(crate) whole_record_bytes: u64,
    pub(crate) errors: Vec<Histogram<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Histogram<'a> {
    pub(crate) title: &'static str,
    pub(crate) unit: &'static str,
    pub(crate) max: f64,
    pub(crate) mean: f64,
    pub(crate) drift: f64,
    pub(crate) bin_width: f64,
    pub(crate) counts: &'a [u64],
}

#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    report: &'a Report<'a>,
    version: &'static str,
    parts: Parts,
    timeline: Chart<'a>,
    playbacks: Vec<Playback>,
}

#[derive(Serialize)]
struct Chart<'a> {
    first_tick: String,
    ticks: u32,
    budget: Option<u32>,
    #[serde(flatten)]
    timeline: &'a Timeline,
}

impl Report<'_> {
    pub(crate) fn write(
        &self,
        connection: &Connection<'_>,
        client: &Client<'_, impl Decoder>,
        to: &mut Output,
    ) -> Result<()> {
        let timeline = Chart {
            first_tick: connection.notes.first_tick.to_string(),
            ticks: self.traffic.ticks_run,
            budget: connection.budget,
            timeline: &client.traffic.timeline,
        };
        let data = Data {
            report: self,
            version: env!("CARGO_PKG_VERSION"),
            parts: client.traffic.parts(connection, LISTED_ENTITIES),
            timeline,
            playbacks: client.recorder.iter().flat_map(Recorder::playbacks).collect(),
        };
        page::write(to, &data)
    }
}

/// Films the scene, and the first character that has a pose.
pub(crate) struct Recorder<'a> {
    connection: &'a Connection<'a>,
    sent_world: World,
    scene: Reel,
    skeleton: Reel,
    character: Option<u32>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(connection: &'a Connection<'a>) -> Result<Self> {
        let sent_world = World::new(connection.capacity.entities())?;
        Ok(Self {
            connection,
            sent_world,
            scene: Reel::new(),
            skeleton: Reel::new(),
            character: None,
        })
    }

    /// `placed` is `received` in world space.
    pub(crate) fn record(
        &mut self,
        tick: u32,
        sent: &Snapshot,
        received: &Snapshot,
        placed: &Snapshot,
    ) {
        if self.scene.wants(tick) {
            self.sent_world.update(sent);
            self.scene.add_scene(tick, [self.sent_world.placed(), placed]);
        }
        self.character = self.character.or(sent.posed.first().copied());
        if let (Some(rig), Some(id)) = (&self.connection.rig, self.character)
            && self.skeleton.wants(tick)
        {
            let poses = [sent, received].map(|side| side.pose_of(id).map(Pose::used));
            self.skeleton.add_skeleton(tick, rig, poses);
        }
    }

    pub(crate) fn wants(&self, tick: u32) -> bool {
        self.scene.wants(tick) || self.character.is_some() && self.skeleton.wants(tick)
    }

    fn playbacks(&self) -> impl Iterator<Item = Playback> {
        let name = format!("Skeleton of entity {}", self.character.unwrap_or(0));
        let skeleton = self.skeleton.finish(name, self.connection.rig.as_ref());
        self.scene.finish("Scene".into(), None).into_iter().chain(skeleton)
    }
}
