//! The codec by itself: every kind of layout on every backend, then batches of 10 to a million
//! beside scalar code and `memcpy`.
//!
//! A full run writes the second table to `target/scale.json`.

mod common;

use std::fmt::Debug;
use std::hint::black_box;

use common::{Contender, Harness, Motion, Soldier, scalar};
use posewire::quantize::{DeadBand, Grid, Range, Rotation};
use posewire::record::{
    Axes, Dequantize, Pose, PoseLayout, Quantize, RotationLayout, TransformLayout, Transforms,
    TransformsMut,
};
use posewire::{Backend, DVec3, Transform, checked};
use serde_json::json;

const ENTITIES: usize = 1000;
const DEFAULT: TransformLayout = TransformLayout::DEFAULT;

const fn cube(reach: f32, bits: u32, grid: Grid) -> TransformLayout<'static> {
    match (Range::on_grid(-reach, reach, bits, grid), Rotation::on_grid(10, grid)) {
        (Ok(range), Ok(rotation)) => TransformLayout::new([range; 3], rotation),
        _ => panic!("an impossible layout"),
    }
}

fn main() {
    let (harness, motion) = (Harness::from_args(), Motion::load());
    println!("µs per 1,000 entities\n");
    print!("{:<30}", "job");
    Backend::available().for_each(|backend| print!("{backend:>9}"));
    println!();
    layouts(&harness, &motion);
    columns(&harness, &motion);
    dead_band(&harness, &motion);
    if harness.wants("scale") {
        scale(&harness, &motion);
    }
}

fn layouts(harness: &Harness, motion: &Motion) {
    let transforms = motion.transforms(ENTITIES, 0);
    let ground = checked!(DEFAULT.with_axes(Axes::X.with(Axes::Z).with(Axes::ROTATION)));
    for (name, layout) in [
        ("default", DEFAULT),
        ("20-bit", cube(4096.0, 20, Grid::Centered)),
        ("26-bit", cube(32768.0, 26, Grid::Centered)),
        ("masked", ground),
        ("vixen", cube(1000.0, 16, Grid::Vixen)),
    ] {
        both_ways(harness, name, |backend| layout.with_backend(backend), &transforms);
    }
    let rotations = motion.rotations(ENTITIES);
    both_ways(harness, "rotations", |on| RotationLayout::DEFAULT.with_backend(on), &rotations);
    let poses: Vec<Pose> = motion.poses(ENTITIES);
    both_ways(harness, "poses", |backend| PoseLayout::DEFAULT.with_backend(backend), &poses);
    let soldier =
        |t: &Transform| Soldier { alive: true, health: 9, velocity: t.position, aim: t.rotation };
    let soldiers: Vec<_> = transforms.iter().map(soldier).collect();
    both_ways(harness, "own record", |backend| Soldier::LAYOUT.with_backend(backend), &soldiers);
}

/// Times the four calls of one layout.
fn both_ways<C, T>(harness: &Harness, name: &str, codec: impl Fn(Backend) -> C, sent: &[T])
where
    C: Quantize<[T]> + Dequantize<[T]>,
    T: Clone + Debug + PartialEq,
{
    let oracle = codec(Backend::SCALAR);
    let mut wire = vec![0; sent.len() * oracle.layout().bytes()];
    let mut levels = vec![0; sent.len() * oracle.layout().level_count()];
    oracle.encode(sent, &mut wire).expect("room");
    oracle.quantize(sent, 0, &mut levels);

    row(harness, &format!("{name} encode"), &codec, vec![0; wire.len()], |codec, out| {
        codec.encode(black_box(sent), out).expect("room");
    });
    row(harness, &format!("{name} decode"), &codec, sent.to_vec(), |codec, out| {
        codec.decode(black_box(&wire), out).expect("whole records");
    });
    row(harness, &format!("{name} quantize"), &codec, vec![0; levels.len()], |codec, out| {
        codec.quantize(black_box(sent), 0, out);
    });
    row(harness, &format!("{name} dequantize"), &codec, sent.to_vec(), |codec, out| {
        codec.dequantize(black_box(&levels), 0, out);
    });
}

/// Separate arrays of positions and rotations.
fn columns(harness: &Harness, motion: &Motion) {
    let transforms = motion.transforms(ENTITIES, 0);
    let positions: Vec<_> = transforms.iter().map(|transform| transform.position).collect();
    let far: Vec<_> =
        positions.iter().map(|p| DVec3::new(p.x.into(), p.y.into(), p.z.into())).collect();
    let rotations = motion.rotations(ENTITIES);
    let (near_layout, far_layout) = (DEFAULT, cube(32768.0, 26, Grid::Centered));
    let near = |backend| near_layout.with_backend(backend);

    let mut wire = vec![0; ENTITIES * DEFAULT.bytes()];
    let arrays = Transforms::new(&positions, &rotations).expect("equal lengths");
    row(harness, "arrays encode", near, wire.clone(), |codec, out| {
        codec.encode(black_box(&arrays), out).expect("room");
    });
    DEFAULT.encode(&arrays, &mut wire).expect("room");
    row(
        harness,
        "arrays decode",
        near,
        vec![(positions.clone(), rotations.clone())],
        |codec, out| {
            let (positions, rotations) = &mut out[0];
            let mut arrays = TransformsMut::new(positions, rotations).expect("equal lengths");
            codec.decode(black_box(&wire), &mut arrays).expect("whole records");
        },
    );

    let arrays = Transforms::new(&far, &rotations).expect("equal lengths");
    let wire = vec![0; ENTITIES * far_layout.bytes()];
    row(
        harness,
        "f64 arrays encode",
        |on| far_layout.with_backend(on),
        wire,
        |codec, out| {
            codec.encode(black_box(&arrays), out).expect("room");
        },
    );
}

/// One tick of motion against the levels of the tick before.
fn dead_band(harness: &Harness, motion: &Motion) {
    let (before, now) = (motion.transforms(ENTITIES, 0), motion.transforms(ENTITIES, 1));
    let mut previous = vec![0; ENTITIES * DEFAULT.level_count()];
    DEFAULT.quantize(&before, 0, &mut previous);
    let codec = |backend| DEFAULT.with_backend(backend);
    row(harness, "dead band quantize", codec, vec![0; previous.len()], |codec, out| {
        codec.quantize_steady(black_box(&now), 0, &previous, DeadBand::DEFAULT, out);
    });
}

/// Races the backends, each on a copy of `out`, and checks that they agree.
fn row<C, T: Clone + PartialEq>(
    harness: &Harness,
    job: &str,
    codec: impl Fn(Backend) -> C,
    out: Vec<T>,
    run: impl Fn(&C, &mut [T]),
) {
    if !harness.wants(job) {
        return;
    }
    let mut states: Vec<_> = Backend::available().map(|on| (codec(on), out.clone())).collect();
    let mut runs: Vec<_> =
        states.iter_mut().map(|(codec, out)| || run(codec, black_box(out))).collect();
    let mut contenders: Vec<_> = runs.iter_mut().map(|run| run as Contender<'_>).collect();
    print!("{job:<30}");
    harness.race(&mut contenders).iter().for_each(|time| print!("{time:>9.2}"));
    println!();
    assert!(states.iter().all(|(_, result)| *result == states[0].1 && *result != out), "{job}");
}

fn scale(harness: &Harness, motion: &Motion) {
    const NAMES: [&str; 5] = ["encode", "scalar encode", "decode", "scalar decode", "memcpy"];

    println!("\n{:<10}{}", "entities", NAMES.map(|name| format!("{name:>15}")).concat());
    let mut rows = vec![];
    let largest = if harness.check { 10_000 } else { 1_000_000 };
    for count in
        [1, 10, 100, 1000, 10_000, 100_000, 1_000_000].into_iter().filter(|&n| n <= largest)
    {
        let sent = motion.transforms(count, 0);
        let mut wire = vec![0; count * DEFAULT.bytes()];
        let [mut our_wire, mut their_wire] = [wire.clone(), wire.clone()];
        let [mut ours, mut theirs, mut copy] = [0; 3].map(|_| vec![Transform::IDENTITY; count]);
        DEFAULT.encode(&sent, &mut wire).expect("room");
        let times = harness.race(&mut [
            &mut || _ = DEFAULT.encode(black_box(&sent), black_box(&mut our_wire)).expect("room"),
            &mut || scalar::Default::encode(black_box(&sent), black_box(&mut their_wire)),
            &mut || _ = DEFAULT.decode(black_box(&wire), black_box(&mut ours)).expect("whole"),
            &mut || scalar::Default::decode(black_box(&wire), black_box(&mut theirs)),
            &mut || black_box(&mut copy).copy_from_slice(black_box(&sent)),
        ]);
        assert!(our_wire == their_wire && ours == theirs && copy == sent);

        print!("{count:<10}");
        for (job, time) in NAMES.iter().zip(times) {
            let us = time * 1000.0 / count as f64;
            print!("{us:>15.2}");
            rows.push(json!({"job": job, "entities": count, "us": us}));
        }
        println!();
    }
    if harness.is_full_run() {
        common::save("scale.json", &rows.into());
    }
}
