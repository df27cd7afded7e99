//! Whole rigs, the joints that are left out, and precision from an error bound.

use std::fmt::Write;

use glam::{DQuat, DVec3};
use posewire::checked;
use posewire::record::{PoseLayout, PrecisionTable};
use serde_json::{Value, json};

use crate::clips;
use crate::sandbox::{Sandbox, assert_parts_add_up};

/// 40 frames of three swaying chains, of `length` joints each, on one root.
fn tentacles(length: usize) -> String {
    let joint = "{\nOFFSET 0 0.1 0\nCHANNELS 2 Zrotation Xrotation\n";
    let mut text = format!("HIERARCHY\nROOT body\n{joint}");
    for chain in ["a", "b", "c"] {
        (0..length).for_each(|link| write!(text, "JOINT {chain}{link}\n{joint}").unwrap());
        text += &format!("End Site {{ OFFSET 0 0.2 0 }}\n{}", "}\n".repeat(length));
    }
    text += "}\nMOTION\nFrames: 40\nFrame Time: 0.033333\n";
    for frame in 0..40 {
        let angle = |channel| 12.0 * (0.1 * f64::from(frame) + channel as f64).sin();
        (0..2 + 6 * length).for_each(|channel| write!(text, "{:.3} ", angle(channel)).unwrap());
        text += "\n";
    }
    text
}

/// The furthest that `--out` puts a joint or an end site from where the clip does. Joints that it
/// lacks are at rest.
fn tip_error_of(bvh: &str, out: &str) -> f64 {
    let clip = clips::read(bvh);
    let rows: Vec<Vec<&str>> = out.lines().skip(1).map(|row| row.split(',').collect()).collect();
    let points = |rotation: &dyn Fn(usize) -> DQuat| {
        let (mut placed, mut points) = (Vec::<(DVec3, DQuat)>::new(), Vec::new());
        for (index, joint) in clip.joints.iter().enumerate() {
            let (at, turn) = joint.parent.map_or((DVec3::ZERO, DQuat::IDENTITY), |it| placed[it]);
            let (at, turn) = (at + turn * joint.offset, turn * rotation(index));
            placed.push((at, turn));
            points.extend(joint.end_sites.iter().map(|&end| at + turn * end).chain([at]));
        }
        points
    };
    let error_at = |frame: usize| {
        let tick = frame.to_string();
        let rows: Vec<_> = rows.iter().filter(|row| row[0] == tick).collect();
        let received = |joint: usize| {
            let row = rows.iter().find(|row| row[2] == clip.joints[joint].name);
            let cells = row.map(|row| [3, 4, 5, 6].map(|cell| row[cell].parse().unwrap()));
            cells.map_or(DQuat::IDENTITY, |cells| DQuat::from_array(cells).normalize())
        };
        let pairs = points(&|joint| clip.local(frame, joint).1).into_iter().zip(points(&received));
        pairs.map(|(truth, received)| truth.distance(received)).fold(0.0, f64::max)
    };
    (0..clip.frames()).map(error_at).fold(0.0, f64::max)
}

fn figure(summary: &Value, key: &str) -> f64 {
    summary[key].as_f64().unwrap()
}

#[test]
fn a_whole_rig_goes_in_parts_and_comes_back_from_a_dump() {
    let sandbox = Sandbox::new();
    sandbox.write("in.bvh", tentacles(23));
    let summary = sandbox.json("replay in.bvh --slots all --loss 0.2 --out out.csv --dump out.pwr");
    assert_parts_add_up(&summary);
    assert!(summary["joints_left_out"] == 0 && summary["by_slot"][69]["bits"] == 10);
    assert!(summary["by_record_type"].to_string().contains("pose02"));
    let out = sandbox.text("out.csv");
    assert!(out.lines().last().unwrap().split(',').nth(1) == Some("69"));
    assert_eq!(sandbox.run("inspect out.pwr --out - --report out.html"), out);

    sandbox.write("in.bvh", tentacles(90));
    assert_eq!(sandbox.json("replay in.bvh --slots all")["joints_left_out"], 271 - 256);
}

#[test]
fn joints_that_are_left_out_are_named_and_their_error_is_given() {
    let (sandbox, bvh) = (Sandbox::new(), tentacles(2));
    sandbox.write("in.bvh", &bvh);
    let summary = sandbox.json("replay in.bvh --select trunk --slots 4 --out out.csv");
    assert_eq!(summary["left_out"], json!(["a1", "b1", "c1"]));
    let with_them = figure(&summary, "max_tip_error_with_left_out");
    assert!((with_them - tip_error_of(&bvh, &sandbox.text("out.csv"))).abs() < 1e-5);
    assert!(with_them > 20.0 * figure(&summary, "max_tip_error"));
    assert!(sandbox.run("replay in.bvh --slots 4").contains("4 sent, 3 left out"));
}

#[test]
fn a_tip_error_is_met_in_fewer_bytes_than_uniform_bits_take() {
    let (sandbox, bvh) = (Sandbox::new(), tentacles(9));
    sandbox.write("in.bvh", &bvh);
    let uniform = sandbox.json("replay in.bvh --slots all");
    let bound = figure(&uniform, "max_tip_error");
    let fitted =
        sandbox.json(&format!("replay in.bvh --slots all --tip-error {bound} --out o.csv"));
    let found = tip_error_of(&bvh, &sandbox.text("o.csv"));
    assert!(found <= bound && (found - figure(&fitted, "max_tip_error")).abs() < 1e-5);
    assert!(figure(&fitted, "wire_bytes") < figure(&uniform, "wire_bytes"));
}

#[test]
fn a_tip_error_that_cannot_be_met_names_one_that_can() {
    let sandbox = Sandbox::new();
    let refusal = sandbox.command("replay in.bvh --tip-error 1e-7").output().unwrap();
    let message = String::from_utf8(refusal.stderr).unwrap();
    let least = message.split_once("they can meet ").unwrap().1.trim();
    let summary = sandbox.json(&format!("replay in.bvh --tip-error {least}"));
    assert!(refusal.status.code() == Some(1) && figure(&summary, "max_tip_error") > 1e-7);
    sandbox.fails("replay in.bvh --tip-error 1 --rotation-bits 8", "leave out --rotation-bits");
}

include!("pasted.rs");

#[test]
fn the_table_is_printed_as_code_that_compiles() {
    let printed = Sandbox::new().run("replay in.bvh --tip-error 100");
    assert!(printed.ends_with(&include_str!("pasted.rs").replace('\r', "")), "{printed}");
    assert_eq!(POSES[0].slots(), 2);
}
