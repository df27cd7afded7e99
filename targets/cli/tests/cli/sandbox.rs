//! Runs the command in a folder of its own.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use glam::{DQuat, DVec3};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    /// It starts with [`ferries`] as `in.csv` and a small clip as `in.bvh`.
    pub(crate) fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("in.csv", ferries());
        sandbox.write("in.bvh", crate::clips::CLEAN);
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn files(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// `words` are parted by spaces.
    pub(crate) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_posewire"));
        command
            .args(words.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE");
        command
    }

    /// Standard output, of a run that must succeed.
    pub(crate) fn run(&self, words: &str) -> String {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        assert!(status.success(), "{words}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    pub(crate) fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{words} --json"))).unwrap()
    }

    /// Checks that a run ends with status 1, names the cause, and leaves no new file.
    pub(crate) fn fails(&self, words: &str, cause: &str) {
        let files = self.files();
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(1) && stderr.contains(cause), "{words}: {status}: {stderr}");
        assert!(stdout.is_empty() && self.files() == files, "{words}");
    }
}

/// 60 ticks of two boats far from the origin. A rider with a hat changes between them and the
/// quay; a crate comes, goes and comes back. Children have lower ids than their parents.
pub(crate) fn ferries() -> String {
    let mut text = String::from("tick,entity,parent,x,y,z,qx,qy,qz,qw\n");
    for tick in 0..60 {
        let mut row = |id: u32, parent: u32, [x, y, z]: [f64; 3], yaw: f64| {
            let (sin, cos) = (yaw / 2.0).sin_cos();
            writeln!(text, "{tick},{id},{parent},{x:.4},{y:.4},{z},0,0,{sin:.5},{cos:.5}").unwrap();
        };
        let t = f64::from(tick);
        row(1, 2, [0.0, 0.0, 0.75], 0.0);
        match tick / 15 {
            0 | 3 => row(2, 90, [1.0, 0.5, 1.0], 0.3),
            1 => row(2, 0, [200.0 + 0.05 * t, 100.0, 1.0], 0.0),
            _ => row(2, 4_000_000_000, [-1.0, 0.0, 1.0], 0.0),
        }
        if !(20..30).contains(&tick) {
            row(7, 0, [180.0, 90.0, 0.5], 1.0);
        }
        row(90, 0, [200.0 + 0.2 * t, 100.0 + (0.1 * t).sin(), 0.0], 0.02 * t);
        row(4_000_000_000, 0, [220.0 - 0.1 * t, 110.0, 0.0], 3.0 + 0.1 * t);
    }
    text
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub(crate) parent: u32,
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
}

impl Place {
    pub(crate) fn is_near(&self, other: &Self, metres: f64, degrees: f64) -> bool {
        self.parent == other.parent
            && self.position.distance(other.position) <= metres
            && self.rotation.angle_between(other.rotation).to_degrees() <= degrees
    }
}

/// By tick and entity.
pub(crate) type Table = BTreeMap<(i64, u32), Place>;

/// Reads a clean trace, without the command's own reader.
pub(crate) fn table(text: &str) -> Table {
    let row = |line: &str| {
        let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let (position, rotation) = (DVec3::from_slice(&cells[3..]), DQuat::from_slice(&cells[6..]));
        let place = Place { parent: cells[2] as u32, position, rotation: rotation.normalize() };
        ((cells[0] as i64, cells[1] as u32), place)
    };
    text.lines().skip(1).map(row).collect()
}

pub(crate) fn in_world(table: &Table) -> Table {
    let resolve = |(&(tick, id), &local): (&(i64, u32), &Place)| {
        let mut place = local;
        while place.parent != 0 {
            let Place { parent, position, rotation } = table[&(tick, place.parent)];
            let position = position + rotation * place.position;
            place = Place { parent, position, rotation: rotation * place.rotation };
        }
        ((tick, id), place)
    };
    table.iter().map(resolve).collect()
}

/// Checks that the last ticks of both tables have the same entities, at nearly the same places.
pub(crate) fn assert_same_end(sent: &Table, received: &Table, metres: f64, degrees: f64) {
    let end = |table: &Table| {
        let ((last, _), _) = table.last_key_value().unwrap();
        table.range((*last, 0)..).map(|((_, id), place)| (*id, *place)).collect::<Vec<_>>()
    };
    let (sent, received) = (end(sent), end(received));
    assert_eq!(sent.len(), received.len());
    for (a, b) in sent.iter().zip(&received) {
        assert!(a.0 == b.0 && a.1.is_near(&b.1, metres, degrees), "{a:?} {b:?}");
    }
}

pub(crate) fn assert_parts_add_up(summary: &Value) {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let types = list(&summary["by_record_type"]);
    let fields = types.iter().flat_map(|part| list(&part["fields"])).collect();
    let wire = summary["wire_bytes"].as_u64().unwrap();
    for parts in [fields, types, list(&summary["by_entity"])] {
        let sum = |key: &str| parts.iter().map(|part| part[key].as_u64().unwrap()).sum::<u64>();
        assert_eq!((sum("bytes"), sum("bits")), (wire, 8 * wire));
    }
    assert!(!summary.to_string().contains("could not be decoded"));
}

pub(crate) fn warns(summary: &Value, cause: &str) -> bool {
    summary["warnings"].to_string().contains(cause)
}
