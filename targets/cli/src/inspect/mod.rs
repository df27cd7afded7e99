//! `posewire inspect`.

mod clock;
mod listing;
mod log;
mod sent;

use std::io::Write;

use anyhow::{Context, Result, ensure};
use posewire::record::{Field, FieldKind, Manifest, TransformLayout};
use posewire::replicate::Receiver;
use posewire::{Backend, dump};
use serde::Serialize;

use crate::client::{Client, Wanted};
use crate::decoder::Decoder;
use crate::format1::Format1;
use crate::output::{Output, Outputs};
use crate::report::Report;
use crate::snapshot::Snapshot;
use crate::terminal::{self, Progress, Warnings, counted, grouped, line, plain};
use crate::traffic::{LISTED_ENTITIES, Parts, Totals};
use crate::{args, input, limits};
use clock::Event;
use listing::Listing;
use log::Log;
use sent::Sent;

/// Its fields are the keys of `--json`.
#[derive(Serialize)]
pub(crate) struct Summary<'a> {
    #[serde(flatten)]
    totals: &'a Totals,
    budget: Option<u32>,
    cut_short: bool,
    #[serde(flatten)]
    parts: Parts,
    #[serde(skip_serializing_if = "Option::is_none")]
    listing: Option<Listing>,
    warnings: &'a Warnings,
}

pub(crate) fn run(args: &args::Inspect) -> Result<()> {
    let mut outputs = Outputs::new(Some(&args.file));
    let out = outputs.open(args.results.out.as_deref())?;
    let report = outputs.open(args.results.report.as_deref())?;
    let to = &mut terminal::summary(outputs.uses_stdout());
    with_dump(&input::read(&args.file)?, |opened| {
        match opened.context(input::label(&args.file))? {
            (log, Packets::Present(decoder)) => inspect(&log, *decoder, args, (out, report), to),
            (log, Packets::First(decoder)) => inspect(&log, *decoder, args, (out, report), to),
        }
    })
}

/// Decodes a whole dump, as `inspect` does, and gives its `wire_bytes`.
pub fn decode(dump: &[u8]) -> Result<u64> {
    fn wire_bytes(log: &Log<'_>, decoder: impl Decoder) -> Result<u64> {
        let wanted = Wanted { out: None, world: true, playback: true };
        let mut client = Client::with_decoder(&log.connection, wanted, Backend::detect(), decoder)?;
        play(log, &mut client, None)?;
        let parts = client.traffic.parts(&log.connection, usize::MAX);
        Ok(parts.by_entity.iter().map(|part| part.bytes).sum())
    }

    with_dump(dump, |opened| match opened? {
        (log, Packets::Present(decoder)) => wire_bytes(&log, *decoder),
        (log, Packets::First(decoder)) => wire_bytes(&log, *decoder),
    })
}

/// The decoder for a dump's format of packets.
enum Packets<'a> {
    Present(Box<Receiver<Vec<u32>>>),
    First(Box<Format1<'a>>),
}

impl<'a> Packets<'a> {
    fn new(header: &dump::Header<'a>) -> Result<Self> {
        let check = |bytes: usize| {
            let limit = limits::RECEIVER_BYTES;
            ensure!(
                bytes <= limit,
                "the receiver needs more than the limit of {} GiB",
                limit >> 30
            );
            Ok(())
        };
        if header.packet_format() == Format1::NUMBER {
            let decoder = Format1::new(header);
            check(decoder.most_bytes())?;
            return Ok(Self::First(Box::new(decoder)));
        }
        let words = Receiver::storage_words(&header.capacity);
        check(words.saturating_mul(size_of::<u32>()))?;
        Ok(Self::Present(Box::new(Receiver::new(&header.capacity, vec![0; words])?)))
    }
}

fn with_dump<T>(dump: &[u8], then: impl FnOnce(Result<(Log<'_>, Packets<'_>)>) -> T) -> T {
    let mut fields = vec![Field::new("", FieldKind::Bool); dump::MAX_FIELDS];
    let mut layouts = vec![TransformLayout::DEFAULT.layout(); Manifest::MAX_TYPES];
    let opened = dump::read(dump, &mut fields, &mut layouts).map_err(Into::into);
    then(
        opened.and_then(|(header, entries)| {
            Ok((Log::read(&header, entries)?, Packets::new(&header)?))
        }),
    )
}

fn inspect(
    log: &Log<'_>,
    decoder: impl Decoder,
    args: &args::Inspect,
    (out, mut report): (Option<Output>, Option<Output>),
    to: &mut dyn Write,
) -> Result<()> {
    let (connection, count) = (&log.connection, log.packets.len());
    let mut warnings = Warnings::default();
    if let Some(flaw) = log.flaw {
        let (label, count) = (input::label(&args.file), counted(count, "whole packet"));
        warnings.add(format!("{label}: {flaw}; it is read that far, which gives {count}"));
    }
    ensure!(args.packet < Some(count), "--packet counts from 0, and the dump has {count} packets");

    let world = args.results.world || connection.notes.world;
    let wanted = Wanted { out, world, playback: report.is_some() };
    let mut client = Client::with_decoder(connection, wanted, Backend::detect(), decoder)?;
    let listing = play(log, &mut client, args.packet)?;
    let out = client.finish(&mut warnings);

    let (title, totals) = (input::title(&args.file), client.traffic.totals(connection, log.ticks));
    let mut settings = vec![("records", connection.describe_records())];
    settings
        .extend(connection.budget.map(|it| ("budget", format!("{} bytes a tick", grouped(it)))));
    if let Some(to) = &mut report {
        let settings = settings.clone();
        let report =
            Report { title: &title, settings, warnings: &warnings, traffic: &totals, fidelity: () };
        report.write(connection, &client, to)?;
    }
    [out, report].into_iter().flatten().try_for_each(Output::commit)?;

    let listed = args.top.unwrap_or(if args.results.json { usize::MAX } else { LISTED_ENTITIES });
    let parts = client.traffic.parts(connection, listed);
    if args.results.json {
        let (budget, cut_short) = (connection.budget, log.flaw.is_some());
        let summary =
            Summary { totals: &totals, budget, cut_short, parts, listing, warnings: &warnings };
        return terminal::print_json(to, &summary);
    }
    if let Some(listing) = listing {
        return listing.print(to);
    }
    totals.print(to, &title)?;
    settings.iter().try_for_each(|(label, value)| line(to, label, plain(value)))?;
    Ok(parts.print(to)?)
}

/// Has the client live through the connection again, and lists one packet on the way.
fn play(
    log: &Log<'_>,
    client: &mut Client<'_, impl Decoder>,
    listed: Option<usize>,
) -> Result<Option<Listing>> {
    let mut progress = Progress::new(log.ticks.into(), "ticks");
    let (mut sent, mut world) = (Sent::new(&log.connection), Snapshot::default());
    let (is_filmed, mut listing) = (client.recorder.is_some(), None);
    let mut events = log.events.iter().peekable();
    while client.tick() < log.ticks {
        let tick = client.tick();
        progress.set(tick.into());
        while let Some(&(_, event)) = events.next_if(|(at, _)| *at == tick) {
            match event {
                Event::Sent(index) => {
                    let packet = &log.packets[index];
                    if listed == Some(index) {
                        listing = Some(Listing::new(log, &mut client.receiver, index, tick)?);
                    }
                    let spans = client.count(packet.bytes, packet.is_lost, |tick, update| {
                        if is_filmed {
                            sent.update(tick, update);
                        }
                    });
                    sent.remove(spans);
                }
                Event::Arrived(index) => client.receive(log.packets[index].bytes),
                Event::Restarted { epoch } => {
                    client.restart(epoch);
                    sent.clear();
                }
            }
        }
        let next = events.peek().map_or(log.ticks, |(at, _)| *at);
        if client.recorder.as_ref().is_some_and(|recorder| recorder.wants(next - 1)) {
            sent.fill(&mut world);
        }
        client.advance(next, &world)?;
    }
    Ok(listing)
}
