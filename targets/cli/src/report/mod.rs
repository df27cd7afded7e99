//! The page of `--report`. `page/data.d.ts` describes what is put into it.

mod page;

use anyhow::Result;
use serde::Serialize;

use crate::client::Client;
use crate::connection::Connection;
use crate::decoder::Decoder;
use crate::film::{Playback, Recorder};
use crate::output::Output;
use crate::terminal::Warnings;
use crate::traffic::{Parts, Timeline, Totals};

const LISTED_ENTITIES: usize = 50;

/// What the command itself has to say on the page.
#[derive(Serialize)]
pub(crate) struct Report<'a, F> {
    pub(crate) title: &'a str,
    pub(crate) settings: Vec<(&'static str, String)>,
    pub(crate) warnings: &'a Warnings,
    pub(crate) traffic: &'a Totals,
    /// The page's `Fidelity` for a replay. A dump has no floats to compare with, and gives `()`.
    pub(crate) fidelity: F,
}

#[derive(Serialize)]
struct Data<'a, F> {
    #[serde(flatten)]
    report: &'a Report<'a, F>,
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

impl<F: Serialize> Report<'_, F> {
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
