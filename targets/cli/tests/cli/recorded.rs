//! Recorded motion from the folder that `POSEWIRE_DATA` names.

use std::fs;
use std::path::PathBuf;

use glam::{DQuat, DVec3};
use posewire::scene::{Hierarchy, NO_PARENT, Node};
use posewire::{Affine, Quat, Transform, Vec3};

use crate::clips;
use crate::sandbox::{Place, Sandbox, assert_parts_add_up, assert_same_end, in_world, table};

fn data() -> PathBuf {
    std::env::var_os("POSEWIRE_DATA").expect("POSEWIRE_DATA names the data's folder").into()
}

fn files(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(data().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<PathBuf> = entries.filter(|path| path.is_file()).collect();
    assert!(!files.is_empty());
    files
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn every_file_replays_within_the_layouts_errors() {
    let sandbox = Sandbox::new();
    for file in [files("traces"), files("bvh")].concat() {
        sandbox.write("input", fs::read(&file).unwrap());
        let summary = sandbox.json("replay input");
        let within = |key: &str, most| summary[key].as_f64().unwrap() <= most;
        assert!(
            within("max_position_drift_m", 0.027) && within("max_rotation_drift_deg", 0.28),
            "{file:?}"
        );
        assert!(
            !within("max_rotation_error_deg", 0.0) && summary["warnings"] == serde_json::json!([])
        );
        assert_parts_add_up(&summary);
    }
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn a_fitted_precision_takes_fewer_bytes_than_10_bits_at_the_same_error() {
    let (sandbox, clips) = (Sandbox::new(), files("bvh"));
    for selection in ["", "--select trunk", "--slots all"] {
        let mut product = 1.0;
        for file in &clips {
            sandbox.write("in.bvh", fs::read(file).unwrap());
            let figures = |options: &str| {
                let summary = sandbox.json(&format!("replay in.bvh {selection} {options}"));
                ["wire_bytes", "max_tip_error"].map(|key| summary[key].as_f64().unwrap())
            };
            let [uniform, bound] = figures("");
            let [fitted, error] = figures(&format!("--tip-error {bound}"));
            assert!(error <= bound, "{file:?} {selection}");
            product *= uniform / fitted;
        }
        let mean = product.powf(1.0 / clips.len() as f64);
        println!("replay {selection}: {mean:.3} times fewer bytes");
        assert!(mean >= 1.12);
    }
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn clips_give_the_reference_rotations_and_joint_positions() {
    let sandbox = Sandbox::new();
    for expected in files("bvh/expected") {
        let bytes =
            fs::read(data().join("bvh").join(expected.with_extension("bvh").file_name().unwrap()))
                .unwrap();
        sandbox.write("in.bvh", &bytes);
        let clip = clips::read(bytes);
        // At the clip's own rate, ticks are frames.
        let out =
            sandbox.run(&format!("replay in.bvh --out - --tick-rate {}", 1.0 / clip.frame_time));
        let mut sent = 0;
        for line in fs::read_to_string(&expected).unwrap().lines().skip(1) {
            let cells: Vec<&str> = line.split(',').collect();
            let numbers =
                |cells: &[&str]| cells.iter().map(|it| it.parse().unwrap()).collect::<Vec<f64>>();
            let (frame, joint) = (cells[0].parse().unwrap(), cells[1].parse::<usize>().unwrap());
            let rotation = DQuat::from_slice(&numbers(&cells[3..7])).normalize();
            assert_eq!(clip.joints[joint].name, cells[2]);
            assert!(clip.local(frame, joint).1.angle_between(rotation) < 1e-5, "{line}");

            let Vec3 { x, y, z } = model_space(&clip, frame)[joint].translation;
            let position = glam::Vec3::new(x, y, z).as_dvec3();
            assert!(position.distance(DVec3::from_slice(&numbers(&cells[7..]))) < 1e-3, "{line}");

            let mut rows = out.lines().map(|row| row.split(',').collect::<Vec<_>>());
            if let Some(row) = rows.find(|row| row[0] == cells[0] && row[2] == cells[2]) {
                let received = DQuat::from_slice(&numbers(&row[3..])).normalize();
                assert!(received.angle_between(rotation).to_degrees() <= 0.28, "{line}");
                sent += 1;
            }
        }
        assert_eq!(sent, 3 * clip.joints.len().min(24));
    }
}

/// The places and rotations at tick 20 are those that three.js 0.188 gives.
#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn gltf_samples_give_what_another_player_does() {
    let sandbox = Sandbox::new();
    for file in files("gltf") {
        sandbox.write(file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    let (test, still) = ("interpolation_test.gltf --animation", [0.0, 0.0, 0.0, 1.0]);
    for (words, id, position, rotation) in [
        ("box_animated.gltf".into(), 3, [0.0, 1.344, 0.0], still),
        (format!("{test} 3"), 6, [0.0, 3.3564, 0.0], [0.0, 0.0, -0.38268, 0.92388]),
        (format!("{test} 4"), 7, [3.3351, 3.3564, 0.0], [0.0, 0.0, -0.58304, 0.81244]),
        (format!("{test} 5"), 8, [-3.3114, 3.3564, 0.0], [0.0, 0.0, -0.57032, 0.82142]),
        (format!("{test} 6"), 9, [0.0, 10.0, 0.0], still),
        (format!("{test} 7"), 10, [3.3052, 7.408, 0.0], still),
        (format!("{test} 8"), 11, [-3.2976, 7.6, 0.0], still),
    ] {
        let layout = "--range 32 --position-bits 24 --rotation-bits 16";
        let found = table(&sandbox.run(&format!("replay {words} {layout} --world --out -")));
        let (position, rotation) = (position.into(), DQuat::from_array(rotation).normalize());
        assert!(found[&(20, id)].is_near(&Place { parent: 0, position, rotation }, 1e-4, 0.005));
    }
    let out = sandbox.run("replay cesium_man.gltf --out -");
    let pose: Vec<_> = out.lines().filter(|row| row.starts_with("20,")).collect();
    let root: Vec<f64> = pose[0].split(',').skip(3).map(|cell| cell.parse().unwrap()).collect();
    let expected = DQuat::from_xyzw(-0.026, -0.00893, -0.70852, -0.70515).normalize();
    assert!(DQuat::from_slice(&root).normalize().angle_between(expected).to_degrees() < 0.28);
    assert_eq!(pose.len(), 19);
}

fn model_space(clip: &posewire_cli::input::Clip, frame: usize) -> Vec<Affine> {
    let node = |joint: usize| {
        let (translation, rotation) = clip.local(frame, joint);
        let ([x, y, z], [i, j, k, w]) = (translation.as_vec3().into(), rotation.as_quat().into());
        let parent = clip.joints[joint].parent.map_or(NO_PARENT, |parent| parent as u32);
        Node { parent, ..Node::new(0, Transform::new(Vec3::new(x, y, z), Quat::new(i, j, k, w))) }
    };
    let count = clip.joints.len();
    let (nodes, mut world) =
        ((0..count).map(node).collect::<Vec<_>>(), vec![Affine::IDENTITY; count]);
    let mut hierarchy = Hierarchy::new(count, vec![0; Hierarchy::storage_words(count)]).unwrap();
    hierarchy.update(&nodes, &mut world[..]).unwrap();
    world
}

#[test]
#[ignore = "needs POSEWIRE_DATA"]
fn riders_under_loss_stay_with_their_carriers_and_end_where_they_should() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", fs::read(data().join("attached/riders.csv")).unwrap());
    let local = table(&sandbox.text("in.csv"));
    let sent = in_world(&local);
    for options in ["--seed 1", "--seed 2", "--seed 3 --packet-size 48", "--seed 4 --budget 60"] {
        sandbox.run(&format!("replay in.csv --loss 0.3 --world --out out.csv {options}"));
        let received = table(&sandbox.text("out.csv"));
        for (key, place) in &received {
            let Some(offset) = local.get(key).filter(|offset| offset.parent != 0) else { continue };
            let is_at_offset = |at: DVec3, metres| at.distance(offset.position) < metres;
            assert!(
                !is_at_offset(place.position, 0.1) || is_at_offset(sent[key].position, 3.0),
                "{key:?}"
            );
        }
        assert_same_end(&sent, &received, 0.1, 0.9);
    }
}
