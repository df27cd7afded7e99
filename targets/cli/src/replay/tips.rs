//! How far a character's joints and tips stand from where they should, in the file's units.

use std::io::{self, Write};

use anyhow::Result;
use posewire::quantize::Grid;
use posewire::record::PrecisionTable;
use posewire::scene::Skeleton;
use posewire::{Quat, Transform, Vec3};
use serde::Serialize;

use super::character::{Character, parts};
use crate::terminal::{grouped, line};

/// The worst so far, over the poses that are up to date.
pub(super) struct TipErrors<'a> {
    pub(super) character: &'a Character,
    skeleton: Skeleton<'a>,
    /// At each slot's joint and at its children, as if the joints without a slot were right.
    by_slot: Vec<f32>,
    /// At any joint or tip, with those at rest.
    with_left_out: f32,
}

/// Its fields are keys of `--json`.
#[derive(Serialize)]
pub(super) struct Joints {
    max_tip_error: f32,
    max_tip_error_with_left_out: f32,
    joints_left_out: usize,
    left_out: Vec<String>,
    by_slot: Vec<Slot>,
}

#[derive(Serialize)]
struct Slot {
    name: String,
    bits: u8,
    still: bool,
    max_tip_error: f32,
}

impl<'a> TipErrors<'a> {
    pub(super) fn new(character: &'a Character) -> Result<Self> {
        let by_slot = vec![0.0; character.rig.slots.len()];
        Ok(Self { character, skeleton: character.skeleton()?, by_slot, with_left_out: 0.0 })
    }

    /// Both are poses of a snapshot.
    pub(super) fn add(&mut self, truth: &[Quat], received: &[Quat]) {
        let mut errors = vec![0.0; self.by_slot.len()];
        self.skeleton.slot_errors(&self.character.frame(truth)[..], &parts(received), &mut errors);
        self.by_slot.iter_mut().zip(errors).for_each(|(worst, error)| *worst = worst.max(error));

        let rig = &self.character.rig;
        if received.len() < truth.len() {
            let placed = rig.model_space(truth).into_iter().zip(rig.model_space(received));
            for (joint, (truth, received)) in rig.joints.iter().zip(placed) {
                for offset in joint.tips.iter().chain([&[0.0; 3]]) {
                    let at =
                        |joint: Transform| joint.position + joint.rotation * Vec3::from(*offset);
                    self.with_left_out =
                        self.with_left_out.max((at(truth) - at(received)).length());
                }
            }
        }
    }

    pub(super) fn joints(&self, table: &PrecisionTable) -> Joints {
        let rig = &self.character.rig;
        let slot = |(slot, name): (usize, &str)| Slot {
            name: name.into(),
            bits: table.bits()[slot],
            still: table.still().any(|still| still == slot),
            max_tip_error: self.by_slot[slot],
        };
        let left_out: Vec<_> = rig.left_out().map(|joint| rig.joints[joint].name.clone()).collect();
        let max_tip_error = self.by_slot.iter().copied().fold(0.0, f32::max);
        Joints {
            max_tip_error,
            max_tip_error_with_left_out: self.with_left_out.max(max_tip_error),
            joints_left_out: left_out.len(),
            left_out,
            by_slot: rig.slot_names().enumerate().map(slot).collect(),
        }
    }
}

impl Joints {
    pub(super) fn print(&self, to: &mut dyn Write) -> io::Result<()> {
        let Self { max_tip_error: sent, max_tip_error_with_left_out: all, .. } = self;
        let mut error = format!("worst {sent:.5} in the file's units");
        if self.joints_left_out > 0 {
            error += &format!("; {all:.5} with the joints that are left out");
        }
        line(to, "tip error", error)?;
        let (slots, left_out) = (self.by_slot.len(), grouped(self.joints_left_out));
        line(to, "joints", format_args!("{slots} sent, {left_out} left out"))
    }
}

/// A fitted table as Rust, for a game to paste.
pub(super) fn as_code(table: &PrecisionTable, grid: Grid) -> String {
    let (bits, still) = (list(table.bits().iter().map(|&it| it.into())), list(table.still()));
    let table = match grid {
        Grid::Vixen => "PrecisionTable::on_grid(BITS, Grid::Vixen)",
        _ => "PrecisionTable::new(BITS)",
    };
    format!(
        "// The bound holds for poses that go through a `Compensation` with this table.\n\
         const BITS: &[u8] = &[{bits}];\n\
         const STILL: &[usize] = &[{still}];\n\
         const TABLE: PrecisionTable = checked!(checked!({table}).with_still(STILL));\n\
         const POSES: [PoseLayout; TABLE.parts()] = checked!(TABLE.layouts());"
    )
}

/// Twelve to a line, which is half a part.
fn list(numbers: impl Iterator<Item = usize>) -> String {
    let mut text = String::new();
    for (index, number) in numbers.enumerate() {
        text += &format!("{}{number},", if index % 12 == 0 { "\n    " } else { " " });
    }
    if text.is_empty() { text } else { text + "\n" }
}
