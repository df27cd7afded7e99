use posewire::{Affine, Quat, Transform, Vec3};

use crate::support::{assert_near, at, turned};

const POSITION: Vec3 = Vec3::new(1.0, 2.0, 3.0);
const ROTATION: Quat = Quat::new(0.1, -0.7, 0.5, 0.5);
const SCALE: Vec3 = Vec3::new(2.0, 3.0, 4.0);

#[test]
fn operations_agree_with_glam() {
    let other = turned(Transform::IDENTITY, 40.0).rotation;
    let [a, b] = [ROTATION, other].map(|rotation| glam::Quat::from_array(rotation.into()));
    assert!(glam::Quat::from_array((ROTATION * other).into()).abs_diff_eq(a * b, 1e-6));
    let expected = a * glam::Vec3::from_array(POSITION.into());
    assert!(glam::Vec3::from_array((ROTATION * POSITION).into()).abs_diff_eq(expected, 1e-5));
}

#[test]
fn inverses_undo() {
    let (parent, child) = (Transform::new(POSITION, ROTATION), turned(at(4.0, 5.0, 6.0), 30.0));
    assert_near(parent.inverse() * (parent * child), child);

    let matrix = Affine::new(POSITION, ROTATION, SCALE) * Affine::new(SCALE, ROTATION, POSITION);
    let back = matrix.inverse_transform_point(matrix.transform_point(child.position)).unwrap();
    assert!((back - child.position).length() < 1e-4);
    let flat = Affine::new(POSITION, ROTATION, Vec3::new(1.0, 0.0, 1.0));
    assert_eq!(flat.inverse_transform_point(POSITION), None);
}

#[cfg(feature = "glam-0_34")]
#[test]
fn glam_values_mean_the_same() {
    let ours = Affine::new(POSITION, ROTATION, SCALE);
    let (scale, rotation, position) = (SCALE.into(), ROTATION.into(), POSITION.into());
    let theirs = glam::Affine3A::from_scale_rotation_translation(scale, rotation, position);
    assert!(theirs.abs_diff_eq(ours.into(), 1e-5));
    assert!(glam::Mat4::from(theirs).abs_diff_eq(posewire::Mat4::from(ours).into(), 1e-5));
    assert_eq!(Affine::from(glam::Affine3::from(ours)), ours);
    assert_eq!((Quat::from(rotation), Vec3::from(position)), (ROTATION, POSITION));
}

#[cfg(feature = "mint")]
#[test]
fn mint_values_mean_the_same() {
    let rotation = mint::Quaternion::from(ROTATION);
    assert_eq!((rotation.v.x, rotation.s, rotation.into()), (ROTATION.x, ROTATION.w, ROTATION));
    let ours = Affine::new(POSITION, ROTATION, SCALE);
    let theirs = mint::ColumnMatrix3x4::from(ours);
    assert_eq!((theirs.y.into(), theirs.w.into(), theirs.into()), (ours.y_axis, POSITION, ours));
    let square = mint::ColumnMatrix4::from(posewire::Mat4::from(ours));
    assert_eq!(<[f32; 4]>::from(square.w), [1.0, 2.0, 3.0, 1.0]);
}
