//! The default selection, on rigs of many kinds.

use posewire::scene::{Bones, NO_PARENT, RigError, Rigs, Selection};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use crate::figure::Figure;

const ENDS: [&str; 5] = ["head", "l_hand", "r_hand", "l_foot", "r_foot"];

/// The names of the default selection, with the rig's joints listed in an order drawn from `seed`.
fn kept(rig: &Figure, seed: u64) -> Vec<&str> {
    let mut order: Vec<u32> = (0..rig.parents.len() as u32).collect();
    order.shuffle(&mut SmallRng::seed_from_u64(seed));
    let place = |joint| order.iter().position(|&it| it == joint).map_or(NO_PARENT, |it| it as u32);
    let parents: Vec<u32> = order.iter().map(|&it| place(rig.parents[it as usize])).collect();
    let mut selection = None;
    Rigs::default().select(&mut selection, Bones::default(), &parents, &[""; 0]).unwrap();
    let name = |&joint: &u32| rig.names[order[joint as usize] as usize].as_str();
    selection.unwrap().joints().iter().map(name).collect()
}

#[track_caller]
fn assert_keeps(rig: &Figure, wanted: &[&str]) {
    for seed in 0..4 {
        let kept = kept(rig, seed);
        assert!(kept.len() == 24 && wanted.iter().all(|it| kept.contains(it)), "{kept:?}");
    }
}

/// No fingers and no twist bones.
fn plain(spine: &str, neck: &str) -> Figure {
    let mut rig = Figure::default();
    rig.chain("", &format!("root pelvis {spine} chest {neck} head"));
    rig.pair("chest", "clavicle upperarm lowerarm hand");
    rig.pair("pelvis", "thigh calf foot ball");
    rig
}

fn strands(rig: &mut Figure, under: &str, count: usize, joints: usize) {
    for _ in 0..count {
        rig.chain(under, &vec!["strand"; joints].join(" "));
    }
}

#[test]
fn a_mannequin_keeps_its_body_and_no_helper() {
    let rig = Figure::mannequin();
    assert_keeps(&rig, &[&ENDS[..], &["l_ball", "r_ball"]].concat());
    assert!(!kept(&rig, 0).iter().any(|name| name.contains("twist") || name.contains("ik_")));

    let all = Selection::body(&rig.parents, 256).unwrap();
    assert!(all.joints()[63..].iter().all(|&it| rig.names[it as usize].contains("ik_")));
    let trunk = Selection::trunk(&rig.parents, 24).unwrap();
    assert!(!trunk.joints().contains(&rig.joint("head")));
}

#[test]
fn a_long_spine_leaves_out_the_toes_and_not_the_hands() {
    let mut rig = plain("spine1 spine2 spine3 spine4", "neck1 neck2");
    assert_keeps(&rig, &ENDS);
    rig.fingers();
    strands(&mut rig, "head", 40, 1);
    strands(&mut rig, "chest", 4, 1);
    assert_keeps(&rig, &ENDS);
}

#[test]
fn trimmings_do_not_crowd_out_the_body() {
    let trimmings: [fn(&mut Figure); 11] = [
        |rig| strands(rig, "pelvis", 8, 6),
        |rig| strands(rig, "pelvis", 1, 14),
        |rig| strands(rig, "chest", 3, 5),
        |rig| strands(rig, "chest", 1, 6),
        |rig| strands(rig, "head", 2, 7),
        |rig| strands(rig, "head", 1500, 1),
        |rig| strands(rig, "r_hand", 1, 2),
        |rig| strands(rig, "r_hand", 1, 3),
        |rig| strands(rig, "root", 2, 3),
        |rig| strands(rig, "", 5, 2),
        |rig| {
            rig.chain("pelvis", "skirt");
            strands(rig, "skirt", 12, 4);
        },
    ];
    for trim in trimmings {
        let mut rig = Figure::mannequin();
        trim(&mut rig);
        assert_keeps(&rig, &ENDS);

        let mut fingerless = plain("spine1 spine2", "neck");
        fingerless.pair("lowerarm", "twist");
        trim(&mut fingerless);
        assert_keeps(&fingerless, &ENDS);
    }
}

#[test]
fn a_neck_or_a_tail_may_have_the_shape_of_a_limb() {
    let mut rig = plain("spine", "neck1 neck2 neck3");
    assert_eq!(rig.names.len(), 24);
    strands(&mut rig, "root", 6, 1);
    assert_keeps(&rig, &ENDS);

    let mut rig = plain("spine", "neck");
    rig.fingers();
    rig.chain("pelvis", "tail1 tail2 tail3 tail4");
    assert_keeps(&rig, &ENDS);
}

#[test]
fn a_horse_keeps_its_head_and_hooves_before_its_tail() {
    let mut rig = Figure::default();
    rig.chain("", "hips back withers neck1 neck2 head");
    rig.pair("withers", "shoulder forearm cannon fore_hoof");
    rig.pair("hips", "thigh gaskin hock hind_hoof");
    rig.pair("head", "ear ear_tip");
    strands(&mut rig, "hips", 1, 9);
    assert_keeps(&rig, &["head", "l_fore_hoof", "r_fore_hoof", "l_hind_hoof", "r_hind_hoof"]);
}

#[test]
fn any_forest_is_taken_whole_with_parents_first() {
    let mut rng = SmallRng::seed_from_u64(17);
    for joints in (0..60).chain([256]) {
        let span = rng.random_range(1..12);
        let parent =
            |joint: u32| joint.checked_sub(rng.random_range(1..=span)).unwrap_or(NO_PARENT);
        let parents: Vec<u32> = (0..joints).map(parent).collect();
        let all = Selection::body(&parents, 256).unwrap();
        assert_eq!(all.joints().len(), parents.len());
        for (slot, &joint) in all.joints().iter().enumerate() {
            let (earlier, parent) = (&all.joints()[..slot], parents[joint as usize]);
            assert!(
                !earlier.contains(&joint) && (parent == NO_PARENT || earlier.contains(&parent))
            );
        }
        assert!(all.joints().starts_with(Selection::body(&parents, 24).unwrap().joints()));
    }
    let cycle = Selection::body(&[NO_PARENT, 2, 1], 24);
    assert!(matches!(cycle, Err(RigError::Unreachable { joint: 1, .. })));
}
