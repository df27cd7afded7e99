//! Prints one listing for `.ci/api`: a promise a line, so that what only grows only adds lines.

mod c;
mod reexports;
mod rust;

use std::{env, io};

use anyhow::{Context, Result, bail};
use serde_json::Value;

const USAGE: &str = "\
usage: posewire-lister rust POSEWIRE.json POSEWIRE_SIMD.json
       cargo metadata --no-deps --format-version 1 | posewire-lister features
       cc -E -P -dD HEADER | posewire-lister c";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let input = || io::read_to_string(io::stdin());
    let lines = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["rust", library, kernels] => rust::list(library.as_ref(), kernels.as_ref())?,
        ["features"] => features(&serde_json::from_str(&input()?)?).context("bad metadata")?,
        ["c"] => c::list(&input()?),
        _ => bail!(USAGE),
    };
    lines.iter().for_each(|line| println!("{line}"));
    Ok(())
}

/// The library's features, and which others each turns on.
fn features(metadata: &Value) -> Option<Vec<String>> {
    let library = metadata["packages"].as_array()?.iter().find(|it| it["name"] == "posewire")?;
    let features = library["features"].as_object()?;
    let mut lines = Vec::new();
    for (name, enabled) in features {
        lines.push(name.clone());
        let enabled = enabled.as_array()?.iter().filter_map(Value::as_str);
        let own = enabled.filter(|other| features.contains_key(*other));
        lines.extend(own.map(|other| format!("{name} turns on {other}")));
    }
    Some(lines)
}
