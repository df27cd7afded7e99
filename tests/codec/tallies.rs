//! A tally names the first record that was replaced, wherever in a long batch it is.

use posewire::bits::BitWriter;
use posewire::quantize::{Range, Rotation};
use posewire::record::{
    AnimatorParameters, AnimatorParametersLayout, Pose, PoseLayout, Quantize, RotationLayout,
    TransformLayout,
};
use posewire::{Backend, Quat, Transform, Vec3, checked};

const LEN: usize = 301;

posewire::record! {
    #[derive(Clone, Copy, Default)]
    struct Gauge as "gauge" {
        count: u8 = integer(0, 9),
        exact: f32,
        level: f32 = range(-1.0, 1.0, 8),
    }
}

fn check<C: Quantize<[T]>, T: Copy>(codec: impl Fn(Backend) -> C, clean: T, faulty: T) {
    let mut out = vec![0; LEN * codec(Backend::SCALAR).layout().bytes()];
    for codec in Backend::available().map(codec) {
        for first in [None, Some(0), Some(5), Some(131), Some(LEN - 2)] {
            let mut values = [clean; LEN];
            if let Some(first) = first {
                (values[first], values[LEN - 1]) = (faulty, faulty);
            }
            assert_eq!(codec.encode(&values, &mut out).unwrap().tally.first_record, first);
            let written = codec.write(&values, &mut BitWriter::new(&mut out)).unwrap();
            assert_eq!(written.first_record, first);
        }
    }
}

#[test]
fn in_transforms_and_rotations() {
    const FINE: Range = checked!(Range::new(-1000.0, 1000.0, 28));
    let far = Transform::new(Vec3::new(0.0, 1e4, 0.0), Quat::IDENTITY);
    let broken = Quat::new(f32::NAN, 0.0, 0.0, 1.0);
    for layout in [TransformLayout::DEFAULT, TransformLayout::new([FINE; 3], Rotation::DEFAULT)] {
        for faulty in [far, Transform::new(Vec3::ZERO, broken)] {
            check(|on| layout.with_backend(on), Transform::IDENTITY, faulty);
        }
    }
    check(|on| RotationLayout::DEFAULT.with_backend(on), Quat::IDENTITY, broken);
}

#[test]
fn in_poses() {
    let clean = Pose::new(&[Quat::IDENTITY; Pose::SLOTS]);
    let (mut zero, mut long) = (clean, clean);
    (zero.rotations[13], long.count) = (Quat::new(0.0, 0.0, 0.0, 0.0), 25);
    for faulty in [zero, long] {
        check(|on| PoseLayout::DEFAULT.with_backend(on), clean, faulty);
    }
}

#[test]
fn in_declared_records() {
    let clean = Gauge::default();
    for faulty in [
        Gauge { count: 10, ..clean },
        Gauge { exact: f32::NAN, ..clean },
        Gauge { level: 2.0, ..clean },
    ] {
        check(|on| Gauge::LAYOUT.with_backend(on), clean, faulty);
    }
    let clean = AnimatorParameters::default();
    let long = AnimatorParameters { count: 17, ..clean };
    check(|on| AnimatorParametersLayout::DEFAULT.with_backend(on), clean, long);
}
