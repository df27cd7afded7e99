//! The built-in scene's character: 24 joints that walk. It faces +x, and z is up.

use std::f32::consts::{PI, TAU};

use posewire::{Quat, Vec3};

use crate::rig::RigJoint;

const FORWARD: Vec3 = Vec3::new(1.0, 0.0, 0.0);
const LEFT: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const UP: Vec3 = Vec3::new(0.0, 0.0, 1.0);
const STRIDES_A_SECOND: f32 = 0.9;

/// A joint turns about `axis` by `bias + swing * sin(stride + phase)`.
struct Part {
    name: &'static str,
    parent: &'static str,
    offset: [f32; 3],
    axis: Vec3,
    bias: f32,
    swing: f32,
    phase: f32,
}

const fn part(
    name: &'static str,
    parent: &'static str,
    offset: [f32; 3],
    axis: Vec3,
    [bias, swing, phase]: [f32; 3],
) -> Part {
    Part { name, parent, offset, axis, bias, swing, phase }
}

const STILL: [f32; 3] = [0.0; 3];

const TRUNK: [Part; 6] = [
    part("pelvis", "", [0.0, 0.0, 0.95], UP, [0.0, 0.10, 0.0]),
    part("spine", "pelvis", [0.0, 0.0, 0.12], FORWARD, [0.0, 0.04, 1.5]),
    part("chest", "spine", [0.0, 0.0, 0.18], UP, [0.0, 0.18, PI]),
    part("neck", "chest", [0.0, 0.0, 0.22], UP, [0.0, 0.08, 0.0]),
    part("head", "neck", [0.02, 0.0, 0.10], LEFT, [0.05, 0.03, 1.0]),
    part("crown", "head", [0.0, 0.0, 0.14], UP, STILL),
];

/// The left side. The right mirrors it, half a stride later.
const LIMBS: [Part; 9] = [
    part("thigh", "pelvis", [0.0, 0.10, -0.05], LEFT, [-0.12, 0.42, 0.0]),
    part("shin", "thigh", [0.0, 0.0, -0.43], LEFT, [0.50, 0.45, -1.4]),
    part("foot", "shin", [0.0, 0.0, -0.42], LEFT, [-0.08, 0.20, -0.5]),
    part("toes", "foot", [0.16, 0.0, -0.05], LEFT, [-0.15, 0.15, PI]),
    part("collar", "chest", [0.0, 0.04, 0.17], FORWARD, [0.02, 0.02, 0.0]),
    part("arm", "collar", [0.0, 0.16, 0.0], LEFT, [0.08, 0.40, PI]),
    part("forearm", "arm", [0.0, 0.02, -0.29], LEFT, [-0.45, 0.22, PI]),
    part("hand", "forearm", [0.0, 0.0, -0.26], LEFT, [-0.05, 0.10, 2.5]),
    part("fingers", "hand", [0.0, 0.0, -0.09], FORWARD, STILL),
];

/// Each part with its side's name and sign, in the order of the joints.
fn parts() -> impl Iterator<Item = (&'static Part, &'static str, f32)> {
    let side = |name, sign| LIMBS.iter().map(move |part| (part, name, sign));
    TRUNK.iter().map(|part| (part, "", 1.0)).chain(side("left ", 1.0)).chain(side("right ", -1.0))
}

pub(super) fn joints() -> Vec<RigJoint> {
    let joint = |(part, side, sign): (&Part, &str, f32)| {
        let is_parent =
            |(it, of, _): (&Part, _, _)| it.name == part.parent && ["", side].contains(&of);
        let offset = glam::vec3(part.offset[0], sign * part.offset[1], part.offset[2]);
        RigJoint::new(&format!("{side}{}", part.name), parts().position(is_parent), offset.into())
    };
    parts().map(joint).collect()
}

/// The rotation of every joint.
pub(super) fn pose(seconds: f32) -> Vec<Quat> {
    let turn = |(part, _, sign): (&Part, _, f32)| {
        let stride = TAU * STRIDES_A_SECOND * seconds + if sign < 0.0 { PI } else { 0.0 };
        let angle = part.bias + part.swing * (stride + part.phase).sin();
        Quat::from_axis_angle(part.axis, if part.axis == LEFT { angle } else { sign * angle })
    };
    parts().map(turn).collect()
}
