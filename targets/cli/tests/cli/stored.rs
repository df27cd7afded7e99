//! Users keep dumps. Each `.pwr` here has beside it a `.txt` of all that it decodes to. If a test
//! fails, mend the code and leave both files alone.

use std::fmt::Write;
use std::fs;

use posewire::dump::{self, Entry, Header, Moment};
use posewire::record::{Field, FieldKind, TransformLayout};

use crate::sandbox::Sandbox;

/// A game's own record beside a transform, with ticks that wrap and packets that are lost.
#[test]
fn a_games_dump_of_format_1_decodes_as_it_did() {
    assert_decodes_to(include_bytes!("format-1.pwr"), include_str!("format-1.txt"));
}

/// Parents, a removal, teleports, Vixen's grid, axes that are not sent, and the replay's note.
#[test]
fn a_traces_dump_of_format_1_decodes_as_it_did() {
    assert_decodes_to(include_bytes!("format-1-trace.pwr"), include_str!("format-1-trace.txt"));
}

/// A pose of mixed precision, with its slots' names and the rig's note.
#[test]
fn a_clips_dump_of_format_1_decodes_as_it_did() {
    assert_decodes_to(include_bytes!("format-1-clip.pwr"), include_str!("format-1-clip.txt"));
}

/// The same game as the first.
#[test]
fn a_games_dump_of_format_2_decodes_as_it_did() {
    assert_decodes_to(include_bytes!("format-2.pwr"), include_str!("format-2.txt"));
}

/// A client's own dump, with pieces, and packets that come late, twice or never.
#[test]
fn a_rough_links_dump_of_format_2_decodes_as_it_did() {
    assert_sums_up_to(include_bytes!("format-2-rough.pwr"), include_str!("format-2-rough.txt"));
}

/// Three record types over a link that loses, repeats and reorders, with a long rest, a restart of
/// each end, and then one-way traffic.
const ROUGH: &[u8] = include_bytes!("format-1-rough.pwr");

#[test]
fn a_rough_links_dump_of_format_1_decodes_as_it_did() {
    assert_sums_up_to(ROUGH, include_str!("format-1-rough.txt"));
}

/// `expected` has the bits of every part, and every eleventh row of what the receiver held.
fn assert_sums_up_to(dump: &[u8], expected: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("stored.pwr", dump);
    let summary = sandbox.json("inspect stored.pwr --out out.csv");
    let list = |value: &serde_json::Value| value.as_array().unwrap().clone();
    let mut lines = Vec::new();
    for part in list(&summary["by_record_type"]) {
        let bits: Vec<_> = list(&part["fields"]).iter().map(|it| it["bits"].to_string()).collect();
        lines.push(format!("fields: {}", bits.join(" ")));
    }
    for part in list(&summary["by_entity"]) {
        let [id, bits, updates] = ["entity", "bits", "updates"].map(|key| &part[key]);
        lines.push(format!("entity {id}: {bits} bits, {updates} updates"));
    }
    lines.extend(sandbox.text("out.csv").lines().step_by(11).map(String::from));
    assert_same_lines(dump, &(lines.join("\n") + "\n"), expected);
}

/// Format 1 has no check of its own, so most of this damage is decoded, to nonsense.
#[test]
fn damaged_packets_of_format_1_are_all_accounted_for() {
    let mut fields = [Field::new("", FieldKind::Bool); 16];
    let mut layouts = [TransformLayout::DEFAULT.layout(); 3];
    let (header, entries) = dump::read(ROUGH, &mut fields, &mut layouts).unwrap();
    let (sound, buffer) = (posewire_cli::inspect::decode(ROUGH).unwrap(), &mut [0; 500]);
    for stride in [13, 101, 397, 1009, 4999] {
        let (mut file, mut count) = (header.write(buffer).unwrap().to_vec(), 0);
        for entry in entries.clone().map(Result::unwrap) {
            let Entry::Sent { number, at, packet } = entry else {
                file.extend(entry.write(buffer).unwrap());
                continue;
            };
            let damage = |byte: &u8| {
                count += 1;
                byte ^ u8::from(count % stride == 0) << (count % 8)
            };
            let packet = &packet.iter().map(damage).collect::<Vec<_>>();
            file.extend(Entry::Sent { number, at, packet }.write(buffer).unwrap());
        }
        assert_eq!(posewire_cli::inspect::decode(&file).unwrap(), sound);
    }
}

fn assert_decodes_to(dump: &[u8], expected: &str) {
    assert_same_lines(dump, &transcript(dump), expected);
}

fn assert_same_lines(dump: &[u8], found: &str, expected: &str) {
    if !found.lines().eq(expected.lines()) {
        let file = format!("{}/dump-of-{}-bytes.txt", env!("CARGO_TARGET_TMPDIR"), dump.len());
        fs::write(&file, found).unwrap();
        let first = found.lines().zip(expected.lines()).find(|(found, stored)| found != stored);
        panic!("found and stored differ, first in {first:#?}; {file} has what was found");
    }
}

/// It takes nothing from `Debug` or from the command's wording, as those may change.
fn transcript(dump: &[u8]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("stored.pwr", dump);
    let mut fields = [Field::new("", FieldKind::Bool); 16];
    let mut layouts = [TransformLayout::DEFAULT.layout(); 2];
    let (header, entries) = dump::read(dump, &mut fields, &mut layouts).unwrap();
    let (mut text, mut packets) = (describe_header(&header), 0);
    for entry in entries.map(Result::unwrap) {
        writeln!(text, "{}", describe_entry(entry)).unwrap();
        if let Entry::Sent { .. } = entry {
            text += &describe_packet(&sandbox, packets);
            packets += 1;
        }
    }
    let summary = sandbox.json("inspect stored.pwr --out out.csv --report out.html");
    for key in ["ticks", "ticks_run", "entities", "lost_packets", "wire_bytes", "warnings"] {
        writeln!(text, "{key}: {}", summary[key]).unwrap();
    }
    text + &sandbox.text("out.csv")
}

fn moment(at: Moment) -> String {
    format!("at tick {}, {} µs", at.tick, at.micros)
}

fn describe_header(header: &Header<'_>) -> String {
    let (manifest, entities) = (header.capacity.manifest(), header.capacity.entities());
    let (rate, budget, start) = (header.tick_rate, header.budget.unwrap_or(0), header.start);
    let mut text = format!("{rate} Hz, budget {budget}, {entities} entities, {}\n", moment(start));
    let (hash, content, baselines) =
        (header.manifest_hash(), manifest.content(), header.baselines());
    writeln!(text, "manifest {hash:016x}, content {content:016x}, {baselines} baselines").unwrap();
    for layout in manifest.layouts() {
        writeln!(text, "record {} of {} bits", layout.name(), layout.bits()).unwrap();
        for field in layout.fields() {
            let lowest: Vec<_> = field.lanes().map(|lane| lane.value(0).to_string()).collect();
            writeln!(text, "  field {}, from {}", field.name, lowest.join(" ")).unwrap();
        }
    }
    text
}

fn describe_entry(entry: Entry<'_>) -> String {
    match entry {
        Entry::Sent { number, at, packet } => {
            let hex: String = packet.iter().map(|byte| format!("{byte:02x}")).collect();
            format!("sent {number} {}: {hex}", moment(at))
        }
        Entry::Arrived { number, at } => format!("arrived {number} {}", moment(at)),
        Entry::Lost { number } => format!("lost {number}"),
        Entry::EntityName { id, name } => format!("entity {id}: {}", name.escape_default()),
        Entry::FieldName { record, field, name } => format!("field {field} of {record}: {name}"),
        Entry::Note { key, value } => format!("note {key}: {}", str::from_utf8(value).unwrap()),
        Entry::End { at } => format!("end {}", moment(at)),
        other => panic!("no stored dump has {other:?}"),
    }
}

/// Each value in the packet, also if it was lost.
fn describe_packet(sandbox: &Sandbox, index: usize) -> String {
    let summary = sandbox.json(&format!("inspect stored.pwr --packet {index}"));
    let spans = summary["listing"]["spans"].as_array().unwrap().iter();
    let line = |span: &serde_json::Value| {
        let [bit, entity, record, level, value] =
            ["start_bit", "entity", "record", "level", "value"].map(|key| &span[key]);
        format!(
            "  bit {bit}: {record} of {entity}, level {level} = {}\n",
            value.as_f64().unwrap() as f32
        )
    };
    spans.filter(|span| !span["level"].is_null()).map(line).collect()
}
