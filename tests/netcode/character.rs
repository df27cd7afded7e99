//! The guide's character, on a rig of 70 joints, from a server to what a client draws.

use std::time::Duration;

use glam::DVec3;
use posewire::netcode::{Game, Notice, Sight};
use posewire::record::{Manifest, PoseLayout, PrecisionTable, RecordSet, TransformLayout};
use posewire::replicate::Interest;
use posewire::scene::{Compensation, Rigs, Selection, root_layout};
use posewire::{Pose, Quat, Transform, Vec3, checked, manifest};

use crate::arena::{MS, client, server};
use crate::figure::{Figure, capture};
use crate::link::Link;

const MIN: Vec3 = Vec3::new(-1000.0, -100.0, -1000.0);
const MAX: Vec3 = Vec3::new(1000.0, 100.0, 1000.0);
const ROOT: TransformLayout = checked!(root_layout(MIN, MAX, 2.0, 0.0005));
const TABLE: PrecisionTable = checked!(PrecisionTable::new(&[10; 70]));
const POSES: [PoseLayout; TABLE.parts()] = checked!(TABLE.layouts());
const MANIFEST: Manifest = manifest![ROOT, POSES[0], POSES[1], POSES[2]];
const DISTANT: RecordSet = checked!(MANIFEST.records(&[ROOT.layout(), POSES[0].layout()]));

const DANCER: u32 = 7;
/// Far out, where `f32` is coarsest.
const FOOTPRINT: Vec3 = Vec3::new(912.3, 0.0, -876.5);
const FRAME_MS: u32 = 16;
const SECONDS: u32 = 4;

/// What a client drew in one frame.
struct Drawn {
    /// On the server's clock.
    seconds: f32,
    root: Transform,
    parts: usize,
    joints: Vec<Quat>,
}

/// The dancer turns on its left foot.
fn root_at(rig: &Figure, seconds: f32) -> Transform {
    let heading = Quat::from_axis_angle(Vec3::Y, 0.7 * seconds);
    let foot = rig.positions(&rig.dance(seconds))[rig.joint("l_foot") as usize];
    Transform::new(FOOTPRINT - heading * Vec3::from(foot.as_vec3().to_array()), heading)
}

/// Every frame from the first in which the dancer is there, 50 to 60 ms from the server.
fn watch(rig: &Figure, tick_rate: u32, loss: f64, shown: Interest) -> Vec<Drawn> {
    let game = Game::new(tick_rate, MANIFEST)
        .with_clients(1)
        .with_entities(4)
        .with_sight(Sight::Listed, 4);
    let (mut server, mut client) = (server(&game, 1), client(&game, 2));
    let [mut up, mut down] = [3, 4].map(|seed| Link::new(50 * MS, 10 * MS, loss, seed));
    let selection = Selection::body(&rig.parents, 70).unwrap();
    let compensation = Compensation::new(&selection, &rig.parents, &TABLE).unwrap();
    let (mut rigs, mut frames) = (Rigs::default(), Vec::new());
    client.connect(0);
    for millisecond in 0..SECONDS * 1000 {
        let now = Duration::from_millis(millisecond.into());
        for datagram in up.deliver(now) {
            server.receive(now, 0, &datagram).inspect(|reply| down.send(now, reply));
        }
        while now >= server.next_tick_at() {
            let seconds = server.begin_tick(now) as f32 * game.tick_seconds();
            while let Some(Notice::Connected { client, .. }) = server.next_notice() {
                server.set_interest(client, [shown]).unwrap();
            }
            server.capture(&ROOT, &[DANCER], &[root_at(rig, seconds)]).unwrap();
            let parts = capture(&selection, Some(&compensation), &rig.dance(seconds));
            for (layout, part) in POSES.iter().zip(parts) {
                server.capture(layout, &[DANCER], &[part]).unwrap();
            }
            server.end_tick();
        }
        while let Some((_, datagram)) = server.transmit(now) {
            down.send(now, datagram);
        }
        if !millisecond.is_multiple_of(FRAME_MS) {
            continue;
        }

        down.deliver(now).for_each(|datagram| _ = client.receive(&datagram));
        client.advance(now);
        while client.begin_tick().is_some() {}
        while let Some(datagram) = client.transmit() {
            up.send(now, datagram);
        }
        let Some(root) = client.transform(DANCER) else {
            assert!(frames.is_empty(), "it vanished");
            continue;
        };
        let (presenter, node) = (client.presenter(), client.presenter().node(DANCER).unwrap());
        let time = presenter.drawn_at(node).unwrap();
        let parts: Vec<Pose> =
            (0..).map_while(|part| presenter.pose_part(node, part).copied()).collect();
        let mut joints = vec![Quat::IDENTITY; 70];
        rigs.apply_parts(&selection, &parts, &mut joints);
        frames.push(Drawn {
            seconds: (time.tick() as f32 + time.fraction()) * game.tick_seconds(),
            root,
            parts: parts.len(),
            joints,
        });
    }
    assert!(frames.len() as u32 > (SECONDS - 2) * 1000 / FRAME_MS);
    assert_eq!(rigs.counters(), Default::default());
    frames
}

/// Whether there is one instant at which all of `joints` are right to 0.6°: the frame's own, or a
/// little earlier where the client ran out of packets. The fastest turn 1.7° in a tick at 30 Hz.
fn is_of_one_instant(rig: &Figure, frame: &Drawn, joints: &[u32]) -> bool {
    (0..40u8).any(|steps_back| {
        let truth = rig.dance(frame.seconds - 0.005 * f32::from(steps_back));
        joints.iter().all(|&joint| {
            let turn = truth[joint as usize].conjugate() * frame.joints[joint as usize];
            2.0 * Vec3::new(turn.x, turn.y, turn.z).length().asin().to_degrees() < 0.6
        })
    })
}

#[test]
fn seventy_joints_cross_a_lossy_link_and_are_drawn_whole() {
    let (rig, all) = (Figure::mannequin(), Vec::from_iter(0..70));
    for tick_rate in [30, 128] {
        for frame in watch(&rig, tick_rate, 0.1, Interest::new(DANCER)) {
            assert!(
                frame.parts == 3 && is_of_one_instant(&rig, &frame, &all),
                "at {} s",
                frame.seconds
            );
        }
    }
}

#[test]
fn a_distant_character_has_its_head_hands_and_feet_in_one_part() {
    let rig = Figure::mannequin();
    let ends = ["head", "l_hand", "r_hand", "l_foot", "r_foot"].map(|name| rig.joint(name));
    for frame in watch(&rig, 30, 0.1, Interest::new(DANCER).with_records(DISTANT)) {
        assert!(frame.parts == 1 && is_of_one_instant(&rig, &frame, &ends));
    }
}

#[test]
fn a_planted_foot_slides_less_than_five_millimetres() {
    let rig = Figure::mannequin();
    for (tick_rate, loss) in [(30, 0.0), (30, 0.05), (128, 0.05)] {
        let foot = |frame: &Drawn| {
            let in_model = rig.positions(&frame.joints)[rig.joint("l_foot") as usize];
            let from_footprint = <[f32; 3]>::from(frame.root.position - FOOTPRINT);
            let heading = glam::Quat::from_array(frame.root.rotation.into()).as_dquat();
            DVec3::from(from_footprint.map(f64::from)) + heading * in_model
        };
        let frames = watch(&rig, tick_rate, loss, Interest::new(DANCER));
        let places: Vec<_> = frames.iter().map(foot).collect();
        let apart = places.iter().flat_map(|a| places.iter().map(|&b| a.distance(b)));
        let slide = apart.fold(0.0, f64::max);
        println!("{tick_rate} Hz, loss {loss}: {:.2} mm", slide * 1000.0);
        assert!(slide < 0.005);
    }
}
