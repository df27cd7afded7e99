//! Checks a Receiver, world matrices and smoothing against known answers, and then the conformance
//! run of replication, scenes, motion and dumps against its pinned digests.

#![no_std]
#![no_main]

mod blend;
mod formats;

use core::f32::consts::FRAC_1_SQRT_2;

use defmt::{error, info, unwrap};
use posewire::motion::{MotionSettings, Smoother, Time};
use posewire::replicate::{History, Receiver, Sender};
use posewire::scene::{Hierarchy, Node, Placement};
use posewire::{Affine, Quat, Transform, Vec3};
use posewire_firmware::{finish, sections, with_loopback};
use tracker_link::sensors::Reading;
use tracker_link::{BODY, IDS, MOST_FRAMES, POSE, TRANSFORM, frame};

const QUARTER_TURN: Quat = Quat::new(0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2);

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut passed = check("receiver", with_loopback(receiver));
    passed &= check("world matrices", world_matrices());
    passed &= check("smoothing", smoothing());
    passed &= check("blending", blend::is_near_exact());
    for section in &sections::ABOVE_THE_CODEC {
        // The estimate changes what is drawn, and must change nothing else.
        if !(cfg!(feature = "micromath") && section.name == "motion") {
            passed &= sections::conforms(section);
        }
    }
    finish(passed)
}

fn check(name: &str, passed: bool) -> bool {
    if passed {
        info!("{=str}: ok", name);
    } else {
        error!("{=str}: failed", name);
    }
    passed
}

/// The tracker's stream, with the frames of every third tick cut short, gives exactly what was captured.
fn receiver(
    history: &mut History<&mut [u32]>,
    sender: &mut Sender<&mut [u32]>,
    receiver: &mut Receiver<&mut [u32]>,
) -> bool {
    let mut buffer = [0; frame::MAX_BYTES];
    let mut passed = true;
    for tick in 0..60 {
        unwrap!(Reading::at(tick).capture(history));
        let (is_cut, mut frames) = (tick % 3 == 1, 0);
        while let Some(frame) = unwrap!(sender.write(history, &mut buffer)) {
            passed &= receiver.read(&frame[..frame.len() >> u8::from(is_cut)]).is_err() == is_cut;
            frames += 1;
        }
        let is_current = |&id| receiver.levels(&TRANSFORM, id) == history.levels(&TRANSFORM, id);
        let has_pose = receiver.levels(&POSE, BODY) == history.levels(&POSE, BODY);
        passed &= frames <= MOST_FRAMES && (IDS.iter().all(is_current) && has_pose) != is_cut;
        unwrap!(sender.acknowledge(receiver.ack().as_bytes()));
    }
    info!("{}", receiver.counters());
    passed
}

/// A turned parent with a non-uniform scale, which comes after its child.
#[inline(never)]
fn world_matrices() -> bool {
    let child = Transform::new(Vec3::new(1.0, 1.0, 0.0), Quat::IDENTITY);
    let parent = Transform::new(Vec3::new(10.0, 0.0, 0.0), QUARTER_TURN);
    let nodes = [
        Node { parent: 1, ..Node::new(1, child) },
        Node { scale: Vec3::new(2.0, 1.0, 1.0), ..Node::new(2, parent) },
    ];
    let mut world = [Affine::IDENTITY; 2];
    let mut hierarchy = unwrap!(Hierarchy::new(2, [0; Hierarchy::storage_words(2)]));
    unwrap!(hierarchy.update(&nodes, &mut world));
    (world[0].translation - Vec3::new(9.0, 2.0, 0.0)).length() < 1e-5
}

/// A third of the way through 3 m and a quarter turn is 1 m and 30°.
#[inline(never)]
fn smoothing() -> bool {
    let storage = [0; Smoother::<Placement, _>::storage_words(1, 4)];
    let mut smoother =
        unwrap!(Smoother::<Placement, _>::new(1, 4, MotionSettings::new(30), storage));
    for (tick, x, rotation) in [(10, 0.0, Quat::IDENTITY), (11, 3.0, QUARTER_TURN)] {
        let transform = Transform::new(Vec3::new(x, 0.0, 0.0), rotation);
        unwrap!(smoother.add(tick, &Placement { node: 0, parent_id: 0, transform }));
    }
    let mut drawn = [Placement::default()];
    unwrap!(smoother.sample(Time::new(10, 1.0 / 3.0), &[Node::EMPTY], &mut drawn));
    let Transform { position, rotation, .. } = drawn[0].transform;
    let facing = rotation * Vec3::new(1.0, 0.0, 0.0);
    (position.x - 1.0).abs() < 1e-5 && (facing.y - 0.5).abs() < 1e-4
}
