//! `posewire replay`.

use serde_json::json;

use crate::clips::CLEAN;
use crate::sandbox::{
    Sandbox, assert_parts_add_up, assert_same_end, ferries, in_world, table, warns,
};

const HEADER: &str = "tick,entity,parent,x,y,z,qx,qy,qz,qw";

#[test]
fn a_clean_link_gives_every_row_back_at_its_tick() {
    let sandbox = Sandbox::new();
    let summary = sandbox.json("replay in.csv --out out.csv");
    assert_eq!(
        [&summary["ticks"], &summary["entities"], &summary["warnings"]],
        [&json!(60), &json!(5), &json!([])]
    );
    assert!(sandbox.text("out.csv").starts_with(&format!("{HEADER}\n")));

    let (sent, received) = (table(&ferries()), table(&sandbox.text("out.csv")));
    assert!(received.keys().take_while(|(tick, _)| *tick < 60).eq(sent.keys()));
    assert!(sent.iter().all(|(key, place)| place.is_near(&received[key], 0.027, 0.28)));
    let errors = sent.iter().map(|(key, place)| place.position.distance(received[key].position));
    let worst = errors.fold(0.0, f64::max);
    assert!((summary["max_position_error_m"].as_f64().unwrap() - worst).abs() < 1e-4);
}

#[test]
fn a_move_too_small_to_send_counts_as_error() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.csv",
        "tick,entity,x,y,z\n0,1,0,0,0\n1,1,0,0,0\n2,1,0,0,0\n3,1,0.01,0,0\n4,1,0,0,0",
    );
    let error = sandbox.json("replay in.csv")["max_position_error_m"].as_f64().unwrap();
    assert!((error - 0.01).abs() < 1e-6);
}

#[test]
fn a_bad_link_ends_with_the_same_world() {
    let sandbox = Sandbox::new();
    for link in [
        "--lag 0",
        "--link lossless --packet-size 32",
        "--lag 100",
        "--loss 0.5 --seed 3",
        "--reorder 0.4 --duplicate 0.4",
        "--budget 40 --loss 0.2",
        "--round-trip 250 --jitter 80 --packet-size 48 --loss 0.1",
        "--packet-size 32 --loss 0.2 --reorder 0.2 --baselines 2",
    ] {
        let summary = sandbox.json(&format!("replay in.csv --out out.csv {link}"));
        assert_parts_add_up(&summary);
        assert!(
            summary["gave_up"] == false && summary["max_position_error_m"].as_f64() < Some(0.027)
        );
        assert_same_end(&table(&ferries()), &table(&sandbox.text("out.csv")), 0.027, 0.28);
    }
}

#[test]
fn a_link_may_be_given_in_milliseconds() {
    let sandbox = Sandbox::new();
    let waited = |link: &str| {
        sandbox.json(&format!("replay in.csv --tick-rate 60 {link}"))["ticks_run"].clone()
    };
    assert_eq!(waited("--round-trip 100"), waited("--lag 6"));
    assert_eq!(waited("--round-trip 101ms"), waited("--lag 7"));

    sandbox.run("replay in.csv --jitter 20 --dump out.pwr");
    let took = |packet: usize| {
        let listing = &sandbox.json(&format!("inspect out.pwr --packet {packet}"))["listing"];
        listing["arrived_us"].as_u64().unwrap() - listing["sent_us"].as_u64().unwrap()
    };
    let times = [0, 1, 2].map(took);
    assert!(times.iter().all(|&micros| micros <= 20_000) && times[0] != times[1], "{times:?}");
}

#[test]
fn the_wait_at_the_end_does_not_weigh_on_the_mean_error() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "tick,entity,x,y,z\n0,1,0,0,0\n1,1,0.01,0,0");
    let error = sandbox.json("replay in.csv --lag 9")["mean_position_error_m"].as_f64().unwrap();
    assert!((error - 0.005).abs() < 1e-6);
}

#[test]
fn the_busiest_tick_and_that_of_the_worst_drift_are_named() {
    let sandbox = Sandbox::new();
    let walker = (100..140).map(|tick| format!("{tick},1,{},0,0\n", tick * tick / 100));
    let crowd = (2..30).map(|id| format!("120,{id},{id},0,0\n"));
    sandbox
        .write("in.csv", format!("tick,entity,x,y,z\n{}", String::from_iter(walker.chain(crowd))));
    assert_eq!(sandbox.json("replay in.csv")["peak_tick"], 120);

    let summary = sandbox.json("replay in.csv --loss 0.4 --out out.csv");
    let tick = summary["max_position_drift_tick"].as_i64().unwrap();
    let drift = (tick * tick / 100) as f64 - table(&sandbox.text("out.csv"))[&(tick, 1)].position.x;
    assert!(
        drift > 1.0 && (drift - summary["max_position_drift_m"].as_f64().unwrap()).abs() < 1e-3
    );
}

#[test]
fn the_budget_holds_in_every_tick() {
    let sandbox = Sandbox::new();
    let peak = |words| sandbox.json(words)["peak_tick_bytes"].as_u64().unwrap();
    assert!(peak("replay in.csv --budget 40") <= 40 && peak("replay in.csv") > 40);
    sandbox.fails("replay in.csv --budget 8 --out out.csv", "--budget is too small");
}

#[test]
fn seed_and_file_decide_the_bytes_on_every_backend() {
    let sandbox = Sandbox::new();
    let dump = |options: &str| {
        sandbox.run(&format!("replay in.csv --loss 0.3 --dump out.pwr {options}"));
        std::fs::read(sandbox.path("out.pwr")).unwrap()
    };
    assert_eq!(dump("--seed 5"), dump("--seed 5 --backend scalar"));
    assert_ne!(dump("--seed 5"), dump("--seed 6"));
}

#[test]
fn a_hopeless_link_is_given_up() {
    let summary = Sandbox::new().json("replay in.csv --loss 1");
    assert!(summary["gave_up"] == true && warns(&summary, "gave up"));
    assert_parts_add_up(&summary);
}

#[test]
fn a_sender_that_had_to_wait_says_which_option_helps() {
    let rows = (0..60).flat_map(|tick| (1..13).map(move |id| format!("{tick},{id},{tick},0,0\n")));
    let sandbox = Sandbox::new();
    sandbox.write("crowd.csv", "tick,entity,x,y,z\n".to_owned() + &rows.collect::<String>());
    assert!(warns(&sandbox.json("replay crowd.csv --packet-size 32 --lag 100"), "--packet-size"));
}

#[test]
fn a_round_trip_beyond_the_baselines_is_told() {
    let sandbox = Sandbox::new();
    assert!(warns(&sandbox.json("replay in.csv --lag 20 --baselines 8"), "more --baselines"));
    let far = sandbox.json("replay in.csv --tick-rate 128 --round-trip 400 --jitter 10");
    assert_eq!(far["warnings"], json!([]));
}

#[test]
fn short_lived_entities_all_arrive_however_long_the_lag() {
    let sandbox = Sandbox::new();
    let rows = (0..8000).map(|id| format!("{},{},0,1,2,3,0,0,0,1\n", id / 200, id + 1));
    sandbox.write("in.csv", format!("{HEADER}\n{}", rows.collect::<String>()));
    let summary = sandbox.json("replay in.csv --lag 40 --packet-size 9000 --out out.csv");
    assert_eq!(summary["warnings"], json!([]));
    let received = table(&sandbox.text("out.csv"));
    assert!(table(&sandbox.text("in.csv")).keys().all(|key| received.contains_key(key)));
    // Where removals wait far longer than the lag, room runs out.
    let summary = sandbox.json("replay in.csv --lag 1 --packet-size 9000 --loss 0.95");
    assert!(warns(&summary, "new entities were not sent"), "{}", summary["warnings"]);
}

#[test]
fn riders_never_stand_at_their_offset_from_the_origin() {
    let (sandbox, sent) = (Sandbox::new(), in_world(&table(&ferries())));
    for seed in 0..8 {
        // Small packets part a child from its parent.
        sandbox.run(&format!(
            "replay in.csv --world --out out.csv --loss 0.4 --packet-size 32 --seed {seed}"
        ));
        let received = table(&sandbox.text("out.csv"));
        assert!(
            received.values().all(|place| place.parent == 0 && place.position.length() > 150.0)
        );
        assert_same_end(&sent, &received, 0.1, 0.8);
    }
}

#[test]
fn a_cycle_of_parents_is_held_and_told() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.csv",
        format!("{HEADER}\n0,1,2,0,0,0,0,0,0,1\n0,2,1,0,0,0,0,0,0,1\n0,3,3,0,0,0,0,0,0,1"),
    );
    assert!(warns(&sandbox.json("replay in.csv --world --out out.csv"), "cycle"));
    assert!(table(&sandbox.text("out.csv")).is_empty());
}

#[test]
fn the_layout_options_take_effect() {
    let sandbox = Sandbox::new();
    let figure = |options: &str, key: &str| {
        sandbox.json(&format!("replay {options}"))[key].as_f64().unwrap()
    };
    assert!(
        figure("in.csv --range -8:248,-128:128,8 --position-bits 20", "max_position_error_m")
            < 2e-4
    );
    assert!(figure("in.csv --rotation-bits 16", "max_rotation_error_deg") < 0.005);
    assert!(figure("in.bvh --precision 2x4", "max_rotation_error_deg") > 1.0);
    assert_eq!(figure("in.bvh --precision 10,6", "whole_record_bytes"), 15.0);

    sandbox.run("replay in.csv --grid vixen --out out.csv");
    assert!(table(&sandbox.text("out.csv"))[&(0, 90)].position.z > 0.015);
    sandbox.fails("replay in.csv --position-bits 1", "--position-bits");
    sandbox.fails("replay in.bvh --rotation-bits 11", "slot 0");
}

#[test]
fn an_axis_that_is_not_sent_keeps_its_first_value() {
    let sandbox = Sandbox::new();
    sandbox.run("replay in.csv --axes x,rotation --out out.csv");
    let boat = table(&sandbox.text("out.csv"))[&(50, 90)].position;
    assert!((boat.x - 210.0).abs() < 0.016 && boat.y == 100.0);
}

#[test]
fn a_value_out_of_range_names_the_option_that_cures_it() {
    let sandbox = Sandbox::new();
    assert!(warns(&sandbox.json("replay in.csv --range 100"), "--range 220"));
    assert_eq!(sandbox.json("replay in.csv --range 220")["warnings"], json!([]));
}

#[test]
fn ticks_start_anywhere_and_gaps_cost_nothing() {
    let sandbox = Sandbox::new();
    let mut bytes = Vec::new();
    for first in [0, -5, 1_700_000_000_000_i64] {
        let last = first + 9_000_000;
        sandbox.write(
            "in.csv",
            format!("{HEADER}\n{first},1,0,1,2,3,0,0,0,1\n{last},1,0,4,5,6,0,0,0,1"),
        );
        bytes.push(
            sandbox.json("replay in.csv --out out.csv --report out.html")["wire_bytes"].clone(),
        );
        assert!(table(&sandbox.text("out.csv")).keys().take(2).eq(&[(first, 1), (last, 1)]));
    }
    assert!(bytes.iter().all(|it| *it == bytes[0]));
}

#[test]
fn the_tick_rate_scales_the_bandwidth_and_samples_a_clip() {
    let sandbox = Sandbox::new();
    let kbit = |rate| {
        sandbox.json(&format!("replay in.csv --tick-rate {rate}"))["kbit_per_s"].as_f64().unwrap()
    };
    assert!((kbit(60) / kbit(30) - 2.0).abs() < 1e-9);
    assert_eq!(sandbox.json("replay in.bvh --tick-rate 90")["ticks"], 5);
}

#[test]
fn teleports_come_back_as_they_were_written() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "tick,entity,x,y,z,teleport\n0,1,0,0,0,0\n1,1,9,0,0,1\n2,1,9,0,0,0");
    let out = sandbox.run("replay in.csv --out -");
    assert!(
        out.lines()
            .take(4)
            .map(|line| line.rsplit(',').next().unwrap())
            .eq(["teleport", "0", "1", "0"])
    );
}

#[test]
fn a_clip_is_one_pose_of_the_chosen_joints() {
    let sandbox = Sandbox::new();
    let joints = |options: &str| -> Vec<String> {
        let out = sandbox.run(&format!("replay in.bvh --out - {options}"));
        assert!(out.starts_with("tick,slot,joint,qx,qy,qz,qw\n"));
        let rows = out.lines().filter(|line| line.starts_with("1,"));
        rows.map(|line| line.split(',').nth(2).unwrap().into()).collect()
    };
    assert_eq!(joints(""), ["Hips", "Chest"]);
    assert_eq!(joints("--slots 1"), ["Hips"]);
    assert_eq!(joints("--joints Chest,Hips"), ["Chest", "Hips"]);
    assert!(
        sandbox
            .command("replay in.bvh --joints")
            .arg("Chest, Hips")
            .output()
            .unwrap()
            .status
            .success()
    );
    sandbox.fails("replay in.bvh --joints Hips,Tail", "Tail, which the rig lacks");

    sandbox.write("in.bvh", CLEAN.replace("Chest", "=1+1").replace("Hips", "a\x1B[2Jb"));
    assert_eq!(joints(""), ["a\\u{1b}[2Jb", "'=1+1"]);
}

#[test]
fn the_built_in_scene_has_a_thousand_entities_with_poses_and_riders() {
    let sandbox = Sandbox::new();
    let summary = sandbox.json("replay --tick-rate 2 --out out.csv");
    assert!(
        summary["entities"] == 1000 && summary["by_record_type"].to_string().contains("pelvis")
    );
    assert!(summary["max_position_error_m"].as_f64() < Some(0.027));
    let rider = table(&sandbox.text("out.csv")).into_iter().filter(|((_, id), _)| *id == 17);
    let parents: Vec<u32> = rider.map(|(_, place)| place.parent).collect();
    assert!(parents.contains(&0) && parents.contains(&1));
}
