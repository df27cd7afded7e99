//! Precision from an error bound, and children that make up for their parents.

use posewire::quantize::{Grid, LayoutError, Rotation};
use posewire::record::{Dequantize, Manifest, PrecisionTable, Quantize};
use posewire::scene::{
    Compensation, NO_PARENT, PrecisionError, RigError, Selection, Skeleton, root_layout,
};
use posewire::{Pose, Quat, Transform, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::figure::{Figure, capture, rounded};

fn dance(rig: &Figure) -> Vec<Vec<Quat>> {
    (0..30).map(|tick| rig.dance(tick as f32 / 15.0)).collect()
}

fn any_rotation(rng: &mut SmallRng) -> Quat {
    let [x, y, z, w] = [(); 4].map(|()| rng.random_range(-1.0..1.0));
    Quat::new(x, y, z, w).normalize()
}

/// The largest error over `frames`, which the library must measure as the tests do.
fn worst(rig: &Figure, selection: &Selection, table: &PrecisionTable, frames: &[Vec<Quat>]) -> f64 {
    let compensation = Compensation::new(selection, &rig.parents, table).unwrap();
    let skeleton = Skeleton::new(&rig.parents, &rig.offsets, selection).unwrap();
    let error = |truth: &Vec<Quat>| {
        let poses = rounded(table, capture(selection, Some(&compensation), truth));
        let error = rig.error(selection, truth, &poses);
        assert!((f64::from(skeleton.tip_error(truth, &poses)) / error - 1.0).abs() < 0.002);
        error
    };
    frames.iter().map(error).fold(0.0, f64::max)
}

/// The whole rig, its first part, and one with gaps, children first and a name that it lacks.
fn selections(rig: &Figure) -> [Selection; 3] {
    let gapped = ["l_hand", "l_lowerarm", "tail", "l_clavicle", "pelvis", "r_calf", "r_foot"];
    let [whole, first] = [70, 24].map(|slots| Selection::body(&rig.parents, slots).unwrap());
    [whole, first, Selection::named(&rig.names, &gapped).unwrap()]
}

#[test]
fn a_fitted_table_meets_its_bound_and_uses_most_of_it() {
    let rig = Figure::mannequin();
    let frames = dance(&rig);
    for (selection, grid) in
        selections(&rig).iter().zip([Grid::Centered, Grid::Vixen, Grid::Centered])
    {
        let skeleton = Skeleton::new(&rig.parents, &rig.offsets, selection).unwrap();
        let total_bits = [0.004, 0.02].map(|bound| {
            let table = skeleton.precision(bound, &frames.concat(), grid).unwrap();
            let share = worst(&rig, selection, &table, &frames) / f64::from(bound);
            assert!((0.6..=1.0).contains(&share), "{share} of {bound}");
            table.bits().iter().map(|&bits| u32::from(bits)).sum::<u32>()
        });
        assert!(total_bits[1] < total_bits[0]);
    }
}

#[test]
fn a_table_chosen_without_motion_holds_in_any_pose() {
    let (rig, mut rng) = (Figure::mannequin(), SmallRng::seed_from_u64(3));
    let frames: Vec<Vec<_>> =
        (0..100).map(|_| rig.parents.iter().map(|_| any_rotation(&mut rng)).collect()).collect();
    for selection in selections(&rig) {
        let skeleton = Skeleton::new(&rig.parents, &rig.offsets, &selection).unwrap();
        let table = skeleton.precision(0.02, &[], Grid::Centered).unwrap();
        assert!(table.bits().iter().any(|&bits| bits < 10) && table.still().count() == 0);
        assert!(worst(&rig, &selection, &table, &frames) <= 0.02);
    }
}

#[test]
fn a_head_without_a_tip_keeps_its_crown_within_the_bound() {
    const BOUND: f32 = 0.01;
    let mut rig = Figure::default();
    rig.chain("", "pelvis:1 spine:0.2 chest:0.2 neck:0.15 head:0.05");
    rig.pair("pelvis", "thigh:-0.1 calf:-0.45 foot:-0.45");
    let selection = Selection::body(&rig.parents, 11).unwrap();
    let skeleton = Skeleton::new(&rig.parents, &rig.offsets, &selection).unwrap();
    let table = skeleton.precision(BOUND, &dance(&rig).concat(), Grid::Centered).unwrap();
    for (name, reach) in [("head", 0.2), ("l_foot", 0.45)] {
        let slot = selection.joints().iter().position(|&it| it == rig.joint(name)).unwrap();
        let angle =
            Rotation::new(table.bits()[slot].into()).unwrap().max_error_degrees().to_radians();
        assert!((0.4..=1.0).contains(&(angle * reach / BOUND)), "{name}: {:?}", table.bits());
    }
}

#[test]
fn making_up_for_parents_at_least_halves_the_error() {
    let rig = Figure::mannequin();
    let ([_, selection, _], frames) = (selections(&rig), dance(&rig));
    let table = PrecisionTable::new(&[8; 24]).unwrap();
    let alone =
        |it: &Vec<_>| rig.error(&selection, it, &rounded(&table, capture(&selection, None, it)));
    assert!(
        2.0 * worst(&rig, &selection, &table, &frames)
            < frames.iter().map(alone).fold(0.0, f64::max)
    );
}

#[test]
fn a_joint_that_never_moves_is_left_as_it_is() {
    let rig = Figure::mannequin();
    let ([_, selection, _], mut frames) = (selections(&rig), dance(&rig));
    let (stiff, rest) = (rig.joint("spine2"), Quat::new(0.1, 0.2, 0.0, 1.0));
    frames.iter_mut().for_each(|frame| frame[stiff as usize] = rest);
    let skeleton = Skeleton::new(&rig.parents, &rig.offsets, &selection).unwrap();
    let table = skeleton.precision(0.004, &frames.concat(), Grid::Centered).unwrap();
    assert!(table.still().map(|slot| selection.joints()[slot]).eq([rig.joint("root"), stiff]));
    assert!(worst(&rig, &selection, &table, &frames) <= 0.004);

    let still: Vec<_> = table.still().collect();
    assert_eq!(PrecisionTable::new(table.bits()).unwrap().with_still(&still), Ok(table));
    let compensation = Compensation::new(&selection, &rig.parents, &table).unwrap();
    for frame in &frames {
        assert_eq!(capture(&selection, Some(&compensation), frame)[0].rotations[still[1]], rest);
    }
}

#[test]
fn a_broken_rotation_is_counted_and_spreads_to_no_child() {
    let (parents, table) = ([NO_PARENT, 0, 1, 2], PrecisionTable::new(&[10; 4]).unwrap());
    let selection = Selection::body(&parents, 4).unwrap();
    let compensation = Compensation::new(&selection, &parents, &table).unwrap();
    let [nan, zero] = [f32::NAN, 0.0].map(|w| Quat::new(0.0, 0.0, 0.0, w));
    let poses =
        capture(&selection, Some(&compensation), &[Quat::IDENTITY, nan, zero, Quat::IDENTITY]);
    assert_eq!(poses[0].rotations[3], Quat::IDENTITY);
    let tally = table.part(0).unwrap().encode(&poses, &mut [0; 17]).unwrap().tally;
    assert_eq!((tally.non_finite, tally.zero_rotations), (1, 1));
}

#[test]
fn a_bound_that_is_too_tight_says_what_can_be_met() {
    let rig = Figure::mannequin();
    let skeleton = Skeleton::new(&rig.parents, &rig.offsets, &selections(&rig)[1]).unwrap();
    for motion in [dance(&rig).concat(), Vec::new()] {
        let choose = |bound| skeleton.precision(bound, &motion, Grid::Centered);
        let error = choose(0.0).unwrap_err();
        let least: f32 = error.to_string().rsplit(' ').next().unwrap().parse().unwrap();
        assert!(choose(least).is_ok());
        assert_eq!(choose(least * 0.99), Err(error));
    }
    let root = |bound| root_layout(Vec3::ZERO, Vec3::new(1e6, 10.0, 10.0), 2.0, bound);
    let Err(PrecisionError::TooTight { least, .. }) = root(1e-5) else { panic!("it was met") };
    assert!(root(least).is_ok() && root(least * 0.99).is_err());
}

#[test]
fn what_is_no_rig_or_no_bound_is_refused() {
    let (parents, offsets) = ([NO_PARENT, 0], [Vec3::ONE; 2]);
    let both = Selection::from_joints(&[0, 1]).unwrap();
    let table = PrecisionTable::new(&[8]).unwrap();
    for bad in [&offsets[..1], &[Vec3::ONE, Vec3::ONE * f32::NAN]] {
        assert!(matches!(
            Skeleton::new(&parents, bad, &both),
            Err(RigError::Offset { joint: 1, .. })
        ));
    }
    for bad in [[NO_PARENT, 1], [NO_PARENT, 9]] {
        let made = Skeleton::new(&bad, &offsets, &both);
        assert!(matches!(made, Err(RigError::Unreachable { joint: 1, .. })));
    }
    let short = Compensation::new(&both, &parents, &table);
    assert!(matches!(short, Err(RigError::ShortTable { entries: 1, slots: 2, .. })));

    let skeleton = Skeleton::new(&parents, &offsets, &both).unwrap();
    for bound in [-1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(
            skeleton.precision(bound, &[], Grid::Centered),
            Err(PrecisionError::NotADistance)
        );
        assert_eq!(
            root_layout(Vec3::ZERO, Vec3::ONE, 1.0, bound),
            Err(PrecisionError::NotADistance)
        );
    }
    let cut = skeleton.precision(1.0, &[Quat::IDENTITY; 3], Grid::Centered);
    assert!(matches!(cut, Err(PrecisionError::PartialFrame { joints: 2, .. })));
    assert!(matches!(root_layout(Vec3::ONE, Vec3::ONE, 1.0, 1.0), Err(PrecisionError::Layout(_))));

    assert_eq!(PrecisionTable::new(&[8; 257]), Err(LayoutError::SlotCount { slots: 257 }));
    assert_eq!(PrecisionTable::new(&[8, 11]), Err(LayoutError::SlotBits { slot: 1, bits: 11 }));
    assert_eq!(table.layouts::<2>(), Err(LayoutError::PartCount { asked: 2, parts: 1 }));
    assert!(table.with_still(&[1]).is_err() && table.part(1).is_none());
}

#[test]
fn a_manifest_keeps_the_parts_in_order() {
    let parts = PrecisionTable::new(&[7; 256]).unwrap().layouts::<11>().unwrap();
    let listed: Vec<_> = parts.iter().rev().map(|part| part.layout()).collect();
    assert!(Manifest::new(&listed).unwrap().layouts().eq(listed.iter().rev().copied()));
    assert_eq!((parts[0].slots(), parts[10].slots()), (Pose::SLOTS, 16));
}

#[test]
fn a_roots_rounding_moves_no_point_further_than_its_bound() {
    let mut rng = SmallRng::seed_from_u64(5);
    for (edge, reach, bound) in [(100.0, 2.0, 0.0005), (4000.0, 200.0, 0.5), (10.0, 0.0, 0.01)] {
        let layout = root_layout(Vec3::ONE * -edge, Vec3::ONE * edge, reach, bound).unwrap();
        let miss = |_| {
            let [x, y, z] = [(); 3].map(|()| rng.random_range(-edge..edge));
            let sent = Transform::new(Vec3::new(x, y, z), any_rotation(&mut rng));
            let (mut wire, mut got) = (vec![0; layout.bytes()], [Transform::IDENTITY]);
            layout.encode(&[sent], &mut wire).unwrap();
            layout.decode(&wire, &mut got).unwrap();
            let arm = any_rotation(&mut rng) * Vec3::new(reach, 0.0, 0.0);
            (got[0].position - sent.position + (got[0].rotation * arm - sent.rotation * arm))
                .length()
        };
        let share = (0..2000).map(miss).fold(0.0, f32::max) / bound;
        assert!((0.3..=1.0).contains(&share), "{share}");
    }
}
