//! A value has the same bytes in every convention, on every backend.

use posewire::quantize::DeadBand;
use posewire::record::{
    AsRotations, Dequantize, Field, FieldKind, Layout, Quantize, Record, RotationLayout,
    RotationsMut, Strided, StridedMut, StridedWords, StridedWordsMut, TransformLayout, Transforms,
    TransformsMut, Vectors, VectorsMut, Words,
};
use posewire::scene::{Rigs, Scale, Selection};
use posewire::{Backend, DVec3, Pose, Quat, Transform, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::engine::{FAR, WORLD};

/// The same rotations in each convention.
struct Stored {
    xyzw: Vec<Quat>,
    wxyz: Vec<[f32; 4]>,
    xyzw_f64: Vec<[f64; 4]>,
    wxyz_f64: Vec<[f64; 4]>,
}

impl Stored {
    fn new(rotations: &[Quat]) -> Self {
        let (last, first) = (|q: &Quat| [q.x, q.y, q.z, q.w], |q: &Quat| [q.w, q.x, q.y, q.z]);
        Self {
            xyzw: rotations.to_vec(),
            wxyz: rotations.iter().map(first).collect(),
            xyzw_f64: rotations.iter().map(|q| last(q).map(f64::from)).collect(),
            wxyz_f64: rotations.iter().map(|q| first(q).map(f64::from)).collect(),
        }
    }

    fn views(&mut self) -> [RotationsMut<'_>; 4] {
        [
            RotationsMut::Xyzw((&mut self.xyzw).into()),
            RotationsMut::Wxyz((&mut self.wxyz).into()),
            RotationsMut::XyzwF64((&mut self.xyzw_f64).into()),
            RotationsMut::WxyzF64((&mut self.wxyz_f64).into()),
        ]
    }

    #[track_caller]
    fn assert_holds(&self, rotations: &[Quat]) {
        let expected = Self::new(rotations);
        assert_eq!((&self.xyzw, &self.wxyz), (&expected.xyzw, &expected.wxyz));
        assert_eq!((&self.xyzw_f64, &self.wxyz_f64), (&expected.xyzw_f64, &expected.wxyz_f64));
    }
}

/// Not normalised, and the fourth is not finite.
fn rotations(count: usize) -> Vec<Quat> {
    let rng = &mut SmallRng::seed_from_u64(count as u64);
    let mut any =
        |index| [(); 4].map(|()| if index == 3 { f32::NAN } else { rng.random_range(-1.0..1.0) });
    (0..count).map(|index| any(index).into()).collect()
}

fn encoded<S: ?Sized>(layout: &impl Quantize<S>, values: &S) -> (Vec<u8>, Vec<u32>, Option<usize>) {
    let (count, lanes) = (layout.count(values), layout.layout().level_count());
    let (mut bytes, mut levels) =
        (vec![0; count * layout.layout().bytes()], vec![0; count * lanes]);
    let tally = layout.encode(values, &mut bytes).unwrap().tally;
    // Each level is held if its value is read rightly.
    layout.quantize(values, 0, &mut levels);
    let previous: Vec<_> = levels
        .iter()
        .zip(0..)
        .map(|(level, at)| level ^ u32::from(at % lanes == lanes - 2))
        .collect();
    layout.quantize_steady(values, 0, &previous, DeadBand::DEFAULT, &mut levels);
    (bytes, levels, tally.first_record)
}

const COUNTS: [usize; 7] = [0, 1, 7, 8, 19, 32, 71];

#[test]
fn transforms_code_alike() {
    for (layout, count) in
        [TransformLayout::DEFAULT, WORLD].into_iter().flat_map(|it| COUNTS.map(|n| (it, n)))
    {
        let turns = rotations(count);
        let at = |index| Vec3::new(index as f32 * 13.7, -0.3, 999.0);
        let sent: Vec<_> =
            turns.iter().enumerate().map(|(i, &turn)| Transform::new(at(i), turn)).collect();
        let expected = encoded(&layout.with_backend(Backend::SCALAR), &sent);
        let mut received = sent.clone();
        layout.decode(&expected.0, &mut received).unwrap();
        let singles: Vec<_> = sent.iter().map(|it| it.position).collect();
        let doubles: Vec<DVec3> = sent.iter().map(|it| it.position.into()).collect();

        for layout in Backend::available().map(|backend| layout.with_backend(backend)) {
            let mut stored = Stored::new(&turns);
            for view in stored.views() {
                let (read, mut positions) = (view.as_rotations(), doubles.clone());
                assert_eq!(encoded(&layout, &Transforms::new(&singles, read).unwrap()), expected);
                assert_eq!(encoded(&layout, &Transforms::new(&doubles, read).unwrap()), expected);
                layout
                    .decode(&expected.0, &mut TransformsMut::new(&mut positions, view).unwrap())
                    .unwrap();
                assert!(positions.iter().zip(&received).all(|(a, b)| a.to_f32() == b.position));
            }
            stored.assert_holds(&received.iter().map(|it| it.rotation).collect::<Vec<_>>());
        }
    }
}

#[test]
fn bare_rotations_code_alike() {
    for (backend, count) in Backend::available().flat_map(|it| COUNTS.map(|count| (it, count))) {
        let (layout, mut turns) = (RotationLayout::DEFAULT.with_backend(backend), rotations(count));
        let (expected, mut stored) = (encoded(&layout, &turns), Stored::new(&turns));
        for mut view in stored.views() {
            assert_eq!(encoded(&layout, &view), expected);
            layout.decode(&expected.0, &mut view).unwrap();
        }
        layout.decode(&expected.0, &mut turns).unwrap();
        stored.assert_holds(&turns);
    }
}

#[test]
fn a_rig_is_captured_and_applied_in_place() {
    let mut joints = rotations(70);
    joints[3] = Quat::IDENTITY;
    let selection = Selection::from_joints(&Vec::from_iter((0..70).rev())).unwrap();
    let (mut rigs, mut expected) = (Rigs::default(), [Pose::EMPTY; 3]);
    rigs.capture_parts(&selection, &joints, &mut expected);
    let (mut sent, mut received) = (Stored::new(&joints), Stored::new(&[Quat::IDENTITY; 70]));
    for (from, mut to) in sent.views().into_iter().zip(received.views()) {
        let mut poses = [Pose::EMPTY; 3];
        rigs.capture_parts(&selection, &from, &mut poses);
        assert_eq!(poses, expected);
        rigs.apply_parts(&selection, &poses, &mut to);
    }
    received.assert_holds(&joints);
}

#[test]
fn strided_words_leave_what_lies_between_them() {
    let fields = [Field::new("alive", FieldKind::Bool), Field::new("ammo", FieldKind::Bits(7))];
    let layout = Layout::new("soldier", &fields).unwrap();
    let (sent, mut received) = ([1, 30, 77, 0, 2, 88, 1, 127], [9; 8]);
    // SAFETY: three records of two words, three words apart, end with each array.
    let (from, mut to) = unsafe {
        (
            StridedWords::from_starts(Strided::from_raw_parts(sent.as_ptr(), 12, 3), 2),
            StridedWordsMut::from_starts(
                StridedMut::from_raw_parts(received.as_mut_ptr(), 12, 3),
                2,
            ),
        )
    };
    let expected = encoded(&layout, &Words::new(sent, 3));
    assert_eq!(encoded(&layout, &from), expected);
    layout.decode(&expected.0, &mut to).unwrap();
    assert_eq!(received, [1, 30, 9, 0, 2, 9, 1, 127]);
}

#[test]
fn scales_code_alike() {
    let (layout, sent) = (Scale::LAYOUT.layout(), [DVec3::new(0.5, 2.0, -3.0); 5]);
    let (expected, mut received) =
        (encoded(&Scale::LAYOUT, &sent.map(|it| it.to_f32().into())), [DVec3::ZERO; 5]);
    assert_eq!(encoded(&layout, &Vectors::F64((&sent).into())), expected);
    layout.decode(&expected.0, &mut VectorsMut::F64((&mut received).into())).unwrap();
    assert_eq!(received, sent);
}

#[test]
fn a_record_holds_doubles_exactly() {
    posewire::record! {
        #[derive(Debug, PartialEq)]
        struct Ship as "ship" { position: DVec3, fuel: Option<f64> }
    }
    let (ship, mut levels) = (Ship { position: FAR, fuel: Some(0.1) }, [0; 9]);
    assert!(ship.to_levels(&mut levels).is_clean() && Ship::LAYOUT.layout().is_exact());
    assert_eq!(Ship::from_levels(&levels), ship);
}
