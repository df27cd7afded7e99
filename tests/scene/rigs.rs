use posewire::Quat;
use posewire::record::Pose;
use posewire::scene::{Bones, NO_PARENT, RigError, Rigs, Selection};

const PARENTS: [u32; 6] = [3, 0, 3, NO_PARENT, 2, 1];
const NAMES: [&str; 6] = ["spine", "arm", "thigh", "hips", "shin", "finger"];
const NO_NAMES: [&str; 0] = [];

/// A rotation that says which joint it came from.
fn marked(joint: usize) -> Quat {
    Quat::new(joint as f32, 0.0, 0.0, 9.0)
}

#[test]
fn trunk_goes_breadth_first_and_cuts_the_extremities() {
    assert_eq!(Selection::trunk(&PARENTS, 24).unwrap().joints(), [3, 0, 2, 1, 4, 5]);
    assert_eq!(Selection::trunk(&PARENTS, 5).unwrap().joints(), [3, 0, 2, 1, 4]);
    assert_eq!(Selection::trunk(&[NO_PARENT, 0, NO_PARENT], 24).unwrap().joints(), [0, 2, 1]);
    let chain: Vec<u32> = (1..100_000).chain([NO_PARENT]).collect();
    assert_eq!(Selection::trunk(&chain, 24).unwrap().joints()[23], 99_976);
}

#[test]
fn impossible_selections_are_refused() {
    for parents in [[NO_PARENT, 2, 1], [NO_PARENT, 1, 0], [NO_PARENT, 8, 0]] {
        assert!(matches!(
            Selection::trunk(&parents, 24),
            Err(RigError::Unreachable { joint: 1, .. })
        ));
    }
    let too_many = Selection::trunk(&PARENTS, 257);
    assert!(matches!(too_many, Err(RigError::TooManySlots { asked: 257, .. })));
    assert_eq!(Selection::named(&NAMES, &["hips"; 257]), too_many);
    assert_eq!(Selection::from_joints(&[0; 257]), too_many);
    assert_eq!(Selection::body(&PARENTS, 257), too_many);
}

#[test]
fn a_missing_name_is_reported_and_keeps_its_slot() {
    let (mut rigs, mut selection) = (Rigs::default(), None);
    let bones = Bones::Named(&["shin", "tail", "arm"]);
    let selection = rigs.select(&mut selection, bones, &PARENTS, &NAMES).unwrap().unwrap();
    assert!(selection.missing().eq([1]));

    let pose = rigs.capture(selection, &[0, 1, 2, 3, 4, 5].map(marked));
    assert_eq!(pose.used(), [marked(4), Quat::IDENTITY, marked(1)]);
    let mut joints = [marked(8); 6];
    rigs.apply(selection, &pose, &mut joints);
    assert_eq!(joints, [8, 1, 8, 8, 4, 8].map(marked));
    let counters = rigs.counters();
    assert_eq!(
        (counters.missing_names, counters.missing_joints, counters.count_mismatches),
        (1, 0, 0)
    );
}

#[test]
fn a_rig_is_awaited_and_a_selection_is_never_overwritten() {
    let (mut rigs, mut selection) = (Rigs::default(), None);
    for _ in 0..2 {
        assert_eq!(rigs.select(&mut selection, Bones::default(), &[], &NO_NAMES), Ok(None));
    }
    let made = rigs.select(&mut selection, Bones::default(), &PARENTS, &NO_NAMES).unwrap();
    assert_eq!((made.unwrap().joints().len(), rigs.counters().waiting), (6, 2));

    let own = Selection::from_joints(&[5, 4]).unwrap();
    assert_eq!(rigs.select(&mut Some(own), Bones::default(), &PARENTS, &NAMES), Ok(Some(&own)));
}

#[test]
fn other_counts_and_short_rigs_are_counted() {
    let (mut rigs, selection) = (Rigs::default(), Selection::from_joints(&[1, 0, 7]).unwrap());
    let mut joints = [marked(8); 2];
    rigs.apply(&selection, &Pose::new(&[marked(3)]), &mut joints);
    assert_eq!(joints, [8, 3].map(marked));
    rigs.apply(&selection, &Pose { count: 255, ..Pose::new(&[marked(5); 24]) }, &mut joints);
    assert_eq!(rigs.capture(&selection, &joints).used(), [marked(5), marked(5), Quat::IDENTITY]);
    assert_eq!((rigs.counters().count_mismatches, rigs.counters().missing_joints), (2, 2));
}

#[test]
fn a_rig_of_256_joints_goes_in_parts_and_a_distant_one_in_the_first() {
    let (mut rigs, truth) = (Rigs::default(), Vec::from_iter((0..256).map(marked)));
    let selection = Selection::from_joints(&Vec::from_iter((0..256).rev())).unwrap();
    let mut poses = [Pose::new(&truth); 12];
    rigs.capture_parts(&selection, &truth, &mut poses);
    assert_eq!((selection.parts(), poses[10].count, poses[11]), (11, 16, Pose::EMPTY));
    assert_eq!(poses[0], rigs.capture(&selection, &truth));

    let mut joints = [Quat::IDENTITY; 256];
    for distant in [&poses[..1], &[poses[0], Pose::EMPTY]] {
        rigs.apply_parts(&selection, distant, &mut joints);
        assert!(joints[..232] == [Quat::IDENTITY; 232] && joints[232..] == truth[232..]);
    }
    rigs.apply_parts(&selection, &poses, &mut joints);
    assert_eq!((&joints[..], rigs.counters()), (&truth[..], Default::default()));
}

#[test]
fn fingerprints_follow_what_the_slots_mean() {
    let print = |parents: &[u32], names: &[&str], wanted: &[&str]| {
        Selection::named(names, wanted).unwrap().fingerprint(parents, names)
    };
    let ours = print(&PARENTS, &NAMES, &["hips", "arm"]);
    assert_eq!(ours, print(&[NO_PARENT, 0, 1], &["hips", "spine", "arm"], &["hips", "arm"]));
    assert_ne!(ours, print(&[NO_PARENT, 0, 0], &["hips", "spine", "arm"], &["hips", "arm"]));
    assert_ne!(ours, print(&PARENTS, &NAMES, &["arm", "hips"]));
    assert_ne!(ours, print(&PARENTS, &NAMES, &["hips", "arm", "tail"]));
    let nameless =
        |joints| Selection::from_joints(joints).unwrap().fingerprint(&PARENTS, &NO_NAMES);
    assert_ne!(nameless(&[0, 2]), nameless(&[2, 0]));
}

/// The FNV-1a of `01 04000000 "Hips" 00 FFFFFFFF`. Ends of different releases compare these.
#[test]
fn a_fingerprint_is_the_same_in_every_release() {
    let selection = Selection::from_joints(&[0]).unwrap();
    assert_eq!(selection.fingerprint(&[u32::MAX], &["Hips"]), 0x6ADF_B5AF_B88D_AC3E);
}
