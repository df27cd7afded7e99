//! The `posewire` command.

use clap::Parser;

/// Replays motion through posewire and shows its size, error and speed.
#[derive(Debug, Parser)]
#[command(name = "posewire", version)]
struct Arguments;

fn main() {
    Arguments::parse();
}
