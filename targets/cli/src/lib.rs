//! The `posewire` command.
//!
//! This library exists for the command's own tests and fuzz targets. **Nothing in it is promised**:
//! any release may change or remove any of it.
#![doc(hidden)]

mod args;
mod bench;
mod client;
mod connection;
mod decoder;
mod film;
mod format1;
pub mod input;
pub mod inspect;
mod limits;
mod link;
mod output;
mod replay;
mod report;
mod rig;
mod snapshot;
mod source;
mod terminal;
mod traffic;
mod world;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use args::{Cli, Command};

/// Runs the command on the process's arguments.
pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Err(error) if !terminal::is_closed_pipe(&error) => {
            terminal::error(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(cli: Cli) -> Result<()> {
    match cli.command {
        None => run(Cli::parse_from(["posewire", "replay"])),
        Some(Command::Replay(args)) => replay::run(&args),
        Some(Command::Inspect(args)) => inspect::run(&args),
        Some(Command::Bench(args)) => bench::run(&args),
        Some(Command::Completions { shell }) => {
            // The generator would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "posewire", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}
