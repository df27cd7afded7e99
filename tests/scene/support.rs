//! Small scenes, and comparisons with a tolerance.
#![allow(dead_code, reason = "the motion tests share this, and each uses a part")]

use posewire::scene::{Frame, Node, Placement, Placer};
use posewire::{Quat, Transform, Vec3};

pub(crate) fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::new(Vec3::new(x, y, z), Quat::IDENTITY)
}

/// `transform`, turned about z.
pub(crate) fn turned(transform: Transform, degrees: f32) -> Transform {
    let rotation = Quat::from_axis_angle(Vec3::new(0.0, 0.0, 1.0), degrees.to_radians());
    Transform { rotation, ..transform }
}

pub(crate) fn child(id: u32, parent: u32, transform: Transform) -> Node {
    Node { parent, ..Node::new(id, transform) }
}

pub(crate) fn placement(node: u32, parent_id: u32, transform: Transform) -> Placement {
    Placement { node, parent_id, transform }
}

pub(crate) fn placer(capacity: usize) -> Placer<Vec<u32>> {
    Placer::new(capacity, vec![!0; Placer::storage_words(capacity)]).unwrap()
}

pub(crate) fn world(nodes: &[Node], index: usize) -> Transform {
    Frame::of(nodes, nodes[index].parent).unwrap().to_world(nodes[index].transform)
}

pub(crate) fn to_f64(rotation: Quat) -> glam::DQuat {
    glam::Quat::from_array(rotation.into()).as_dquat().normalize()
}

pub(crate) fn degrees_between(a: glam::DQuat, b: glam::DQuat) -> f64 {
    let between = a.conjugate() * b;
    (2.0 * between.xyz().length().atan2(between.w.abs())).to_degrees()
}

#[track_caller]
pub(crate) fn assert_near(actual: Transform, expected: Transform) {
    let distance = (actual.position - expected.position).length();
    let degrees = degrees_between(to_f64(actual.rotation), to_f64(expected.rotation));
    assert!(distance < 1e-3 && degrees < 0.01, "{actual:?}\nis not\n{expected:?}");
}
