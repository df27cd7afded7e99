//! Lists the command line and the JSON keys from their types. `.ci/api` compares the lists.

use std::path::Path;
use std::{env, fs};

use clap::{Arg, Command, CommandFactory};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::args::Cli;
use crate::{bench, inspect, replay};

/// A parser cannot be asked for its grammar, so each is tried on one sample of every form.
const FORMS: [&str; 11] = [
    "0.01",
    "0.5",
    "8,9,10",
    "±8",
    "-8:8",
    "-8:8,9,0:10",
    "4x10",
    "4×10",
    "4x10,8,2x6",
    "8, 9, 10",
    "1e3",
];

fn publish(file: &str, mut lines: Vec<String>) {
    lines.sort();
    lines.dedup();
    if let Some(folder) = env::var_os("POSEWIRE_LISTINGS") {
        fs::write(Path::new(&folder).join(file), lines.join("\n") + "\n").unwrap();
    }
}

fn list_command(command: &Command, before: &str, lines: &mut Vec<String>) {
    for name in [command.get_name()].into_iter().chain(command.get_all_aliases()) {
        lines.push(format!("{before}{name}"));
    }
    let path = format!("{before}{} ", command.get_name());
    for arg in command.get_arguments() {
        let name = name_of(arg);
        lines.push(format!("{path}{name}"));
        lines.extend(facts(command, arg).iter().map(|fact| format!("{path}{name} {fact}")));
    }
    for below in command.get_subcommands().filter(|_| command.get_name() != "help") {
        list_command(below, &path, lines);
    }
}

fn name_of(arg: &Arg) -> String {
    match arg.get_long() {
        Some(long) => format!("--{long}"),
        None => format!("<{}>", arg.get_id()),
    }
}

/// Each is worded so that it goes when the argument gets stricter.
fn facts(command: &Command, arg: &Arg) -> Vec<String> {
    let mut facts = Vec::new();
    facts.extend((!arg.is_required_set()).then(|| "is optional".into()));
    facts.extend(arg.get_index().map(|index| format!("is argument {index}")));
    facts.extend(arg.get_short().map(|short| format!("is also -{short}")));
    facts.extend(arg.get_all_aliases().iter().flatten().map(|long| format!("is also --{long}")));
    let rivals: Vec<_> = command.get_arg_conflicts_with(arg).into_iter().map(name_of).collect();
    if !rivals.is_empty() {
        facts.push(format!("conflicts with {}", rivals.join(", ")));
    }
    if !arg.get_action().takes_values() {
        facts.push("takes no value".into());
        return facts;
    }
    let defaults = arg.get_default_values().iter();
    facts.extend(defaults.map(|value| format!("defaults to {}", value.display())));
    facts.extend(arg.get_value_delimiter().map(|mark| format!("takes a list parted by '{mark}'")));
    facts.extend(arg.is_ignore_case_set().then(|| "takes any case".into()));
    facts.extend(values(arg).iter().map(|value| format!("takes {value}")));
    facts
}

fn values(arg: &Arg) -> Vec<String> {
    let named = arg.get_possible_values();
    if !named.is_empty() {
        return named.iter().flat_map(|it| it.get_name_and_aliases()).map(String::from).collect();
    }
    let alone = Arg::new("it").long("it").value_parser(arg.get_value_parser().clone());
    let mut alone = Command::new("").no_binary_name(true).arg(alone);
    let mut takes = |text: &str| alone.try_get_matches_from_mut([format!("--it={text}")]).is_ok();
    if takes("any text") {
        return vec!["any text".into()];
    }
    let mut values: Vec<_> =
        FORMS.iter().filter(|it| takes(it)).map(|it| format!("\"{it}\"")).collect();
    if let Some(least) = (0..=16).find(|number: &u128| takes(&number.to_string())) {
        let (mut most, mut beyond) = (least, 1 << 64);
        while beyond - most > 1 {
            let middle = most.midpoint(beyond);
            *if takes(&middle.to_string()) { &mut most } else { &mut beyond } = middle;
        }
        values.push(format!("whole numbers from {least} to {most}"));
    }
    values
}

fn list_json<T: JsonSchema>(command: &str) -> Vec<String> {
    let settings = SchemaSettings::default().for_serialize().with(|it| it.inline_subschemas = true);
    let mut lines = Vec::new();
    let schema = settings.into_generator().into_root_schema_for::<T>();
    list_members(schema.as_value(), &format!("{command} "), &mut lines);
    lines
}

fn list_members(schema: &Value, path: &str, lines: &mut Vec<String>) {
    let keys = schema["properties"].as_object().into_iter().flatten().map(|(key, member)| {
        let is_always =
            schema["required"].as_array().is_some_and(|it| it.contains(&(&**key).into()));
        (format!(".{key}"), member, if is_always { "" } else { ", or absent" })
    });
    let others = [("[]", "items"), (".*", "additionalProperties")];
    let others =
        others.into_iter().filter_map(|(step, of)| Some((step.into(), schema.get(of)?, "")));
    for (step, member, absence) in keys.chain(others) {
        let kinds = match &member["type"] {
            Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).collect(),
            Value::String(kind) => vec![kind.as_str()],
            _ => panic!("{path}{step} has a shape that cannot be listed: {member}"),
        };
        lines.push(format!("{path}{step}: {}{absence}", kinds.join(" or ")));
        list_members(member, &format!("{path}{step}"), lines);
    }
}

#[test]
fn the_command_line_is_listed_with_its_values() {
    let (mut command, mut lines) = (Cli::command(), Vec::new());
    command.build();
    list_command(&command, "", &mut lines);
    lines.extend(bench::job_names().iter().map(|job| format!("posewire bench has the job {job}")));
    assert!(lines.contains(&"posewire replay --loss takes whole numbers from 0 to 1".into()));
    for backend in posewire::Backend::available() {
        assert!(lines.contains(&format!("posewire replay --backend takes {backend}")));
    }
    publish("command.txt", lines);
}

#[test]
fn json_keys_are_listed_with_the_optional_ones() {
    let lines = [
        list_json::<replay::Summary<'_>>("replay"),
        list_json::<inspect::Summary<'_>>("inspect"),
        list_json::<bench::Summary>("bench"),
    ]
    .concat();
    assert!(lines.contains(&"inspect .listing.spans[].level: integer or null".into()));
    publish("json.txt", lines);
}
