//! Smoothing beside a plain loop over rings.

use std::hint::black_box;

use posewire::motion::{MotionSettings, Smoother, Time};
use posewire::scene::{Node, Placement};

use crate::{Bench, ENTITIES};

const SETTINGS: MotionSettings = MotionSettings::new(30);

/// Every node is between two samples. The peer finds them in rings of the same depth, and knows
/// nothing of parents, teleports, jumps, rests or delays.
pub(crate) fn run(bench: &mut Bench) {
    const DEPTH: usize = SETTINGS.smoother_depth();
    const NEWEST: u32 = 40;
    let storage = vec![0; Smoother::<Placement, _>::storage_words(ENTITIES, DEPTH)];
    let mut smoother =
        Smoother::<Placement, _>::new(ENTITIES, DEPTH, SETTINGS, storage).expect("room");
    let mut rings = vec![[(0, glam::Vec3::ZERO, glam::Quat::IDENTITY); DEPTH]; ENTITIES];
    for tick in 0..=NEWEST {
        for ((node, transform), ring) in
            (0..).zip(bench.motion.transforms(ENTITIES, tick as usize)).zip(&mut rings)
        {
            smoother.add(tick, &Placement { node, parent_id: 0, transform }).expect("room");
            let (position, rotation) =
                (<[f32; 3]>::from(transform.position), transform.rotation.into());
            ring[tick as usize % DEPTH] = (tick, position.into(), glam::Quat::from_array(rotation));
        }
    }

    let (scene, time) = (vec![Node::EMPTY; ENTITIES], Time::new(NEWEST - 3, 0.4));
    let (mut ours, mut theirs) =
        (vec![Placement::default(); ENTITIES], vec![Default::default(); ENTITIES]);
    bench.race(
        "smooth",
        &mut || _ = smoother.sample(black_box(time), &scene, black_box(&mut ours)),
        &mut [("glam lerp", &mut || {
            let time = black_box(time);
            for (ring, out) in rings.iter().zip(black_box(&mut theirs).iter_mut()) {
                let sample = |tick: u32| &ring[tick as usize % DEPTH];
                let earlier = (0..=black_box(NEWEST)).rev().find(|&at| sample(at).0 <= time.tick());
                let (from, to) = earlier.map(|at| (sample(at), sample(at + 1))).expect("a sample");
                let weight = time.since(Time::at(from.0)) / (to.0 - from.0) as f32;
                *out = (from.1.lerp(to.1, weight), from.2.lerp(to.2, weight));
            }
        })],
    );
    let apart = |(ours, theirs): (&Placement, &(glam::Vec3, _))| {
        ours.transform.position.distance(theirs.0.to_array().into())
    };
    assert!(
        ours.iter().zip(&theirs).map(apart).filter(|&distance| distance > 1e-3).count()
            < ENTITIES / 100
    );
}
