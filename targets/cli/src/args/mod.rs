//! The command line.

mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use posewire::Backend;
use posewire::record::Pose;

use crate::input::DecimalMark;
use crate::limits;
use crate::rig::Choice;
use values::{PerAxis, Precision};

/// Replays motion through posewire and shows its size, error and speed.
///
/// With no command it replays a built-in scene of 1,000 entities.
#[derive(Debug, Parser)]
#[command(name = "posewire", version, max_term_width = 100, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

const EXAMPLES: &str = "\
Examples:
  posewire                                       Replay the built-in scene
  posewire replay match.csv --report match.html  See where a trace's bytes go
  posewire inspect server.pwr                    The same for a game's own traffic
  posewire bench                                 Time each job on this machine";

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Send a trace, a clip or the built-in scene over a simulated link
    #[command(after_help = REPLAY_EXAMPLES, allow_negative_numbers = true)]
    Replay(Box<Replay>),
    /// Show where the bytes of a packet dump go
    #[command(after_help = INSPECT_EXAMPLES)]
    Inspect(Inspect),
    /// Time each job on each backend of this machine
    #[command(after_help = BENCH_EXAMPLES)]
    Bench(Bench),
    /// Print a script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(posewire completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

const REPLAY_EXAMPLES: &str = "\
Examples:
  posewire replay match.csv --loss 0.1 --budget 400 --report match.html
  posewire replay match.csv --range 4096 --position-bits 20 --json
  posewire replay riders.csv --world --out received.csv
  posewire replay walk.bvh --precision 4x10,4x8,16x6
  posewire replay hero.glb --animation Run --slots all --tip-error 0.002
  posewire replay walk.bvh --joints Hips,Spine,Head --out pose.csv";

#[derive(Debug, Args)]
pub(crate) struct Replay {
    /// A trace (CSV: tick,entity,parent,x,y,z,qx,qy,qz,qw), a BVH clip, a glTF or GLB file, or -
    /// for standard input [default: the built-in scene]
    pub(crate) file: Option<PathBuf>,
    /// Ticks a second: the rate of a trace, or at which a clip is sampled
    #[arg(long, value_name = "HZ", default_value_t = 30.0, value_parser = values::tick_rate)]
    pub(crate) tick_rate: f32,
    /// A trace's decimal mark, where its numbers leave that open
    #[arg(long, value_name = "MARK")]
    pub(crate) decimal: Option<DecimalMark>,
    /// A glTF file's animation, by its name or its number from 0 [default: the first]
    #[arg(long, value_name = "NAME")]
    pub(crate) animation: Option<String>,
    /// The kernels to run; all give the same bytes [default: the fastest]
    #[arg(long, value_name = "NAME", value_parser = values::backend())]
    pub(crate) backend: Option<Backend>,
    #[command(flatten)]
    pub(crate) results: Results,
    /// Write the packets, for `posewire inspect`
    #[arg(long, value_name = "FILE.pwr")]
    pub(crate) dump: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) link: Link,
    #[command(flatten)]
    pub(crate) layout: Layout,
}

impl Replay {
    pub(crate) fn in_ticks(&self, milliseconds: f64) -> f64 {
        milliseconds * f64::from(self.tick_rate) / 1000.0
    }

    /// The round trip in ticks.
    pub(crate) fn lag(&self) -> u32 {
        self.link.round_trip.map_or(self.link.lag, |time| self.in_ticks(time).ceil() as u32)
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Results {
    /// Print one JSON object in place of the summary
    #[arg(long)]
    pub(crate) json: bool,
    /// Write what the receiver has after each tick
    #[arg(long, value_name = "FILE.csv")]
    pub(crate) out: Option<PathBuf>,
    /// Make --out hold world coordinates and parent 0
    #[arg(long)]
    pub(crate) world: bool,
    /// Write a self-contained page with charts and a playback
    #[arg(long, value_name = "FILE.html")]
    pub(crate) report: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Link")]
pub(crate) struct Link {
    /// What carries the packets
    #[arg(long = "link", value_name = "KIND", default_value = "datagrams", ignore_case = true)]
    pub(crate) kind: LinkKind,
    /// The acknowledgement of tick t arrives just before tick t+N is written
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(..=10_000))]
    lag: u32,
    /// The same in milliseconds, rounded up to whole ticks
    #[arg(long, value_name = "MS", conflicts_with = "lag", value_parser = values::milliseconds)]
    round_trip: Option<f64>,
    /// Each packet and acknowledgement is late by its own time, up to this
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = values::milliseconds)]
    pub(crate) jitter: f64,
    /// The chance, 0 to 1, that a packet or an acknowledgement is lost
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = values::chance)]
    pub(crate) loss: f64,
    /// The chance that one comes 1 to 3 ticks late
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = values::chance)]
    pub(crate) reorder: f64,
    /// The chance that one comes twice
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = values::chance)]
    pub(crate) duplicate: f64,
    /// The same seed gives the same mishaps
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub(crate) seed: u64,
    /// The most bytes to send in a tick [default: no limit]
    #[arg(long, value_name = "BYTES", value_parser = value_parser!(u32).range(1..))]
    pub(crate) budget: Option<u32>,
    /// The most bytes in a packet
    #[arg(long, value_name = "BYTES", default_value_t = 1200, value_parser = value_parser!(u16).range(1..))]
    pub(crate) packet_size: u16,
    /// For how many ticks both ends keep values to take differences from; 1.5 times the lag, and
    /// at least 3 more, is enough [default: the library's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(2..=240))]
    pub(crate) baselines: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum LinkKind {
    /// Each may be lost or late, and they are acknowledged
    Datagrams,
    /// A stream or a file: all arrive, in order, and nothing is sent back
    Lossless,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Layout")]
pub(crate) struct Layout {
    /// How far positions reach, in metres: R for ±R, or MIN:MAX; one, or three for x,y,z
    #[arg(long, value_name = "RANGE", default_value = "1000", allow_hyphen_values = true, value_parser = values::ranges)]
    pub(crate) range: PerAxis<(f32, f32)>,
    /// Bits for a coordinate, up to 32; one, or three for x,y,z
    #[arg(long, value_name = "BITS", default_value = "16", value_parser = values::widths)]
    pub(crate) position_bits: PerAxis<u8>,
    /// Bits for each of a rotation's three components, 4 to 16 [default: 10]
    #[arg(long, value_name = "BITS", value_parser = value_parser!(u8).range(4..=16))]
    pub(crate) rotation_bits: Option<u8>,
    /// What to send of a transform; the rest stays as it was when the entity appeared
    #[arg(long, value_delimiter = ',', default_value = "x,y,z,rotation", ignore_case = true)]
    pub(crate) axes: Vec<Axis>,
    /// The levels within a range
    #[arg(long, default_value = "centered", ignore_case = true)]
    pub(crate) grid: Grid,
    /// Bits a component, 4 to 10, for each slot of a pose: 10,8,6 or 4x10,20x6. Later slots have 10
    #[arg(long, value_name = "TABLE", value_parser = values::precision)]
    pub(crate) precision: Option<Precision>,
    /// Choose each slot's bits so that no joint or tip is further off than this, in the file's
    /// units, and print the table as code
    #[arg(long, value_name = "E", conflicts_with = "precision", value_parser = values::distance)]
    pub(crate) tip_error: Option<f32>,
    /// The joints that fill a pose's slots, in order
    #[arg(long, value_name = "NAMES", value_delimiter = ',', allow_hyphen_values = true, value_parser = values::name)]
    joints: Vec<String>,
    /// Which joints come first, if --joints names none [default: body]
    #[arg(long, value_name = "ORDER", conflicts_with = "joints", ignore_case = true)]
    select: Option<Select>,
    /// How many joints a pose holds: up to 256, or all [default: 24]
    #[arg(long, value_name = "N", conflicts_with = "joints", value_parser = values::slots)]
    slots: Option<usize>,
}

impl Layout {
    pub(crate) fn choice(&self) -> Choice<'_> {
        let slots = self.slots.unwrap_or(Pose::SLOTS);
        match self.select {
            _ if !self.joints.is_empty() => Choice::Named(&self.joints),
            Some(Select::Trunk) => Choice::Trunk(slots),
            Some(Select::Body) | None => Choice::Body(slots),
        }
    }

    /// One of the options that only a pose has use for, if any is given.
    pub(crate) fn pose_option(&self) -> Option<&'static str> {
        let given = [
            ("--joints", !self.joints.is_empty()),
            ("--slots", self.slots.is_some()),
            ("--select", self.select.is_some()),
            ("--tip-error", self.tip_error.is_some()),
            ("--precision", self.precision.is_some()),
        ];
        given.into_iter().find_map(|(option, is_given)| is_given.then_some(option))
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Select {
    /// The spine, head and limbs before fingers, twist bones and IK targets
    Body,
    /// Breadth first from the root, as in Vixen
    Trunk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Axis {
    X,
    Y,
    Z,
    Rotation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Grid {
    /// Zero and the identity are exact
    #[value(alias = "centred")]
    Centered,
    /// The Vixen engine's, bit for bit
    Vixen,
}

const INSPECT_EXAMPLES: &str = "\
Examples:
  posewire inspect server.pwr --report server.html
  posewire inspect server.pwr --packet 12
  posewire inspect server.pwr --json --out received.csv";

#[derive(Debug, Args)]
pub(crate) struct Inspect {
    /// A dump (.pwr), or - for standard input
    pub(crate) file: PathBuf,
    /// List one packet bit by bit; the first that was sent is 0
    #[arg(long, value_name = "N")]
    pub(crate) packet: Option<usize>,
    /// How many entities to list [default: 10, or all with --json]
    #[arg(long, value_name = "N")]
    pub(crate) top: Option<usize>,
    #[command(flatten)]
    pub(crate) results: Results,
}

const BENCH_EXAMPLES: &str = "\
Examples:
  posewire bench
  posewire bench snapshot --entities 10000 --json";

#[derive(Debug, Args)]
pub(crate) struct Bench {
    /// Only the jobs whose names contain this
    pub(crate) filter: Option<String>,
    /// The size of a batch
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=limits::ENTITIES as i64))]
    pub(crate) entities: u32,
    /// Print one JSON object in place of the table
    #[arg(long)]
    pub(crate) json: bool,
}
