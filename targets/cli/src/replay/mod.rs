//! `posewire replay`.

mod character;
mod dump;
mod errors;
mod layouts;
mod motion;
mod server;
mod simulation;
mod summary;
mod survey;
mod tips;

use std::collections::HashMap;

use anyhow::{Result, ensure};
use posewire::Backend;
use posewire::dump::{Header, Moment};
use posewire::record::Manifest;
use posewire::replicate::Capacity;

use crate::args;
use crate::client::{Client, Wanted};
use crate::connection::{Connection, Notes};
use crate::input;
use crate::output::{Output, Outputs};
use crate::rig::Rig;
use crate::terminal::{self, Warnings, counted};
use character::Character;
use dump::Dump;
use errors::Errors;
use layouts::Layouts;
use motion::Motion;
use server::Server;
use simulation::Simulation;
use summary::Summary;
use survey::Survey;
use tips::TipErrors;

pub(crate) fn run(args: &args::Replay) -> Result<()> {
    let args::Link { kind, loss, reorder, duplicate, jitter, .. } = args.link;
    ensure!(
        kind == args::LinkKind::Datagrams || [loss, reorder, duplicate, jitter] == [0.0; 4],
        "--link lossless delivers every packet once and in order, so it takes no --loss, \
         --reorder, --duplicate or --jitter"
    );
    let mut outputs = Outputs::new(args.file.as_deref());
    let out = outputs.open(args.results.out.as_deref())?;
    let dump = outputs.open(args.dump.as_deref())?;
    let mut report = outputs.open(args.results.report.as_deref())?;

    let mut warnings = Warnings::default();
    let motion = Motion::load(args, &mut warnings)?;
    outputs.spare(&motion.other_files)?;
    let backend = args.backend.unwrap_or_else(Backend::detect);
    let character = motion.rig.clone().map(Character::new).transpose()?;
    let layouts = Layouts::new(&args.layout, &motion, character.as_ref(), backend)?;
    let Motion { source, rig, mut notes, entity_names, .. } = motion;
    let mut survey = Survey::of(&*source, args.lag(), layouts.leaves_out_axes());
    notes.first_places = std::mem::take(&mut survey.first_places);
    (notes.ticks, notes.world) = (Some(source.ticks()), args.results.world);

    let types = layouts.all();
    let connection = connect(args, &Manifest::new(&types)?, &layouts, &survey, rig, notes);
    let connection = Connection { entity_names, ..connection };
    let server = Server::new(&layouts, &connection.capacity, &args.link, backend)?;
    let wanted = Wanted { out, world: args.results.world, playback: report.is_some() };
    let client = Client::new(&connection, wanted, backend)?;
    let tips = character.as_ref().map(TipErrors::new).transpose()?;
    let (dump, errors) = (Dump::new(&connection, dump)?, Errors { tips, ..Errors::default() });
    let mut simulation = Simulation::new(server, client, dump, errors, args);
    let is_settled = simulation.run(&*source)?;

    let Simulation { server, mut client, dump, errors, .. } = simulation;
    warnings.add_all(clamping(server.history.counters().clamped, &survey));
    warnings.add_all(stalling(server.sender.counters().stalls));
    warnings.add_all(outliving(server.sender.counters().beyond_baselines));
    warnings.add_all(crowding(server.crowded_ticks));
    if !is_settled {
        warnings.add("gave up: the link is hopeless, and not everything was acknowledged");
    }
    let (out, dump) = (client.finish(&mut warnings), dump.finish(client.tick() - 1)?);
    let ends = (&server, &client);
    let summary = Summary::new(&connection, ends, &survey, &errors, backend, is_settled, &warnings);
    let title = args.file.as_deref().map_or("The built-in harbour".into(), input::title);
    if let Some(to) = &mut report {
        summary.report(&title, args).write(&connection, &client, to)?;
    }
    [out, dump, report].into_iter().flatten().try_for_each(Output::commit)?;

    let to = &mut terminal::summary(outputs.uses_stdout());
    if args.results.json {
        terminal::print_json(to, &summary)
    } else {
        summary.print(to, &title, args)
    }
}

fn connect<'a>(
    args: &args::Replay,
    manifest: &Manifest<'a>,
    layouts: &Layouts,
    survey: &Survey,
    rig: Option<Rig>,
    notes: Notes,
) -> Connection<'a> {
    let manifest = manifest.with_baselines(args.link.baselines.unwrap_or(manifest.baselines()));
    let mut capacity = Capacity::new(&manifest, survey.slots());
    let mut field_names = HashMap::new();
    let mut names = rig.iter().flat_map(Rig::slot_names).map(String::from);
    for part in &layouts.parts {
        let layout = part.layout();
        capacity = capacity.with_records(layout, survey.peak_posed);
        // The count comes before the slots.
        let fields = (1..=part.slots() as u32).map(|field| (layout.name().to_owned(), field));
        field_names.extend(fields.zip(&mut names));
    }
    drop(names);
    let (tick_rate, budget) = (args.tick_rate, args.link.budget);
    Connection {
        capacity,
        packet_format: Header::new(&capacity, tick_rate, Moment::default()).packet_format(),
        tick_rate,
        budget,
        entity_names: HashMap::new(),
        field_names,
        rig,
        notes,
    }
}

fn clamping(clamped: u64, survey: &Survey) -> Option<String> {
    (clamped > 0).then(|| {
        format!(
            "{} had to be clamped to the layout's range; --range {} holds every position, and \
             more --position-bits keep the precision",
            counted(clamped, "coordinate"),
            survey.reach.ceil()
        )
    })
}

fn stalling(stalls: u64) -> Option<String> {
    (stalls > 0).then(|| {
        format!(
            "in {} the sender had to wait, as too many packets were unacknowledged; \
             a larger --packet-size, a --budget or less --lag makes fewer",
            counted(stalls, "tick")
        )
    })
}

fn outliving(count: u64) -> Option<String> {
    (count > 0).then(|| {
        format!(
            "{} went whole, as the round trip was longer than past values are kept; \
             more --baselines or less --lag saves bytes",
            counted(count, "update")
        )
    })
}

fn crowding(ticks: u32) -> Option<String> {
    (ticks > 0).then(|| {
        format!(
            "in {} new entities were not sent, as too many removals were unacknowledged; \
             less --loss or a larger --budget makes room",
            counted(ticks, "tick")
        )
    })
}
