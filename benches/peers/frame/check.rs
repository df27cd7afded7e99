//! Holds both clients' pictures to the server's game at the instant that they show.

use glam::{Affine3A, Quat};
use posewire::motion::Time;
use posewire::{Affine, Pose};

use super::peer::{quat, resolve, vector};
use super::{Scene, ours, peer};
use crate::ENTITIES;
use crate::common::Soldier;
use crate::snapshots::frames::{Frame, POSED};

/// Slow motion is drawn up to 1¼ steps of 3.1 cm behind its levels.
const POSITION_SLACK: f32 = 0.04;
/// For the same in a rotation, and for the uneven pace of the peer's `lerp`.
const TURN_SLACK: f32 = 0.02;
/// The share of entities and characters that may be further off. We do not blend a jump, and the
/// peer's pace is far from even in a turn of over 60° a tick.
const MOST_OFF: f32 = 0.05;

/// What a client shows of one entity.
struct Shown {
    matrix: Affine3A,
    soldier: Soldier,
}

pub(super) fn pictures(
    scenes: &[Scene],
    time: Time,
    ours: &ours::Client<'_>,
    theirs: &peer::Client,
) {
    // The clock starts before the first tick.
    let Some([from, to, ..]) = scenes.get(time.tick() as usize..) else { return };
    let ([from, to], weight) = ([from, to].map(|scene| scene.records.rounded()), time.fraction());
    let turn = |from, to| quat(from).slerp(quat(to), weight);
    let ours_as_glam = |matrix: Affine| Affine3A::from_cols_array(&matrix.into());

    let is_right = |entity: usize, Shown { matrix, soldier }| {
        let (a, b) = (from.bodies.0[entity], to.bodies.0[entity]);
        let position = vector(a.position).lerp(vector(b.position), weight);
        let truth = Affine3A::from_rotation_translation(turn(a.rotation, b.rotation), position);
        let (a, b) = (from.soldiers[entity], to.soldiers[entity]);
        assert_eq!((soldier.alive, soldier.health), (a.alive, a.health), "{entity} at {time:?}");
        let velocity = vector(a.velocity).lerp(vector(b.velocity), weight);
        assert!(vector(soldier.velocity).abs_diff_eq(velocity, 1e-3), "{entity} at {time:?}");
        matrix.matrix3.abs_diff_eq(truth.matrix3, TURN_SLACK)
            && matrix.translation.abs_diff_eq(truth.translation, POSITION_SLACK)
            && quat(soldier.aim).angle_between(turn(a.aim, b.aim)) < TURN_SLACK
    };
    assert_most("our entities", time, ENTITIES, |entity| {
        let node = ours.presenter.node(entity as u32 + 1).expect("it is shown") as usize;
        is_right(
            entity,
            Shown { matrix: ours_as_glam(ours.world[node]), soldier: ours.soldiers[node] },
        )
    });
    assert_most("the peer's entities", time, ENTITIES, |entity| {
        is_right(entity, Shown { matrix: theirs.world[entity], soldier: theirs.soldiers[entity] })
    });

    let joints_of = |(from, to): (&Pose, &Pose)| {
        let pose: [Quat; _] = std::array::from_fn(|at| turn(from.rotations[at], to.rotations[at]));
        let mut joints = [Affine3A::IDENTITY; Pose::SLOTS];
        resolve(&pose, &mut joints);
        joints
    };
    let truth: Vec<_> = from.poses.iter().zip(&to.poses).flat_map(joints_of).collect();
    let joints = ENTITIES / POSED * Pose::SLOTS;
    assert_most("our joints", time, joints, |at| {
        ours_as_glam(ours.joints.as_flattened()[at]).abs_diff_eq(truth[at], TURN_SLACK)
    });
    assert_most("the peer's joints", time, joints, |at| {
        theirs.joints.as_flattened()[at].abs_diff_eq(truth[at], TURN_SLACK)
    });
}

fn assert_most(what: &str, time: Time, count: usize, is_right: impl Fn(usize) -> bool) {
    let off = (0..count).filter(|&at| !is_right(at)).count();
    assert!(off as f32 <= MOST_OFF * count as f32, "{off} of {what} are off at {time:?}");
}
