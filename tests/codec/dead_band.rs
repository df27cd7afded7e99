//! Noise changes nothing under a dead band, and real motion stays within the stated error.

use posewire::quantize::{DeadBand, Grid, Range, Rotation};
use posewire::record::{
    AnimatorState, AnimatorStateLayout, Axes, Dequantize, Pose, PoseLayout, Quantize,
    RotationLayout, TransformLayout, Transforms,
};
use posewire::{Backend, DVec3, Quat, Transform, Vec3};
use proptest::prelude::{Just, prop_oneof, proptest};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{all_rotations, at, cube, degrees_between, inputs, levels_of};

const BAND: DeadBand = DeadBand::DEFAULT;

fn steady<S: ?Sized>(codec: &impl Quantize<S>, values: &S, previous: &[u32]) -> Vec<u32> {
    let mut levels = vec![0; previous.len()];
    codec.quantize_steady(values, 0, previous, BAND, &mut levels);
    levels
}

/// `observe` gives the same resting values with new noise, enough to change levels without a band.
fn assert_rests<S>(codec: &impl Quantize<S>, mut observe: impl FnMut() -> S) {
    let first = levels_of(codec, &observe());
    let mut trembled = false;
    for _ in 0..12 {
        let values = observe();
        assert_eq!(steady(codec, &values, &first), first);
        trembled |= levels_of(codec, &values) != first;
    }
    assert!(trembled);
}

/// A quarter of a step, either way.
fn noise(step: f32, rng: &mut SmallRng) -> f32 {
    if rng.random() { step / 4.0 } else { -step / 4.0 }
}

fn shaken(q: Quat, rotation: Rotation, rng: &mut SmallRng) -> Quat {
    let parts: [f32; 4] = bytemuck::cast(q);
    bytemuck::cast(parts.map(|part| part + noise(rotation.step(), rng)))
}

/// Any rotations, and those on a tie for the largest component.
fn resting_rotations(rng: &mut SmallRng) -> Vec<Quat> {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let ties = [Quat::new(0.0, half, 0.0, -half), Quat::new(0.5, -0.5, 0.5, 0.5)].repeat(4);
    (0..16).map(|_| inputs::unit_rotation(rng)).chain(ties).collect()
}

#[test]
fn noisy_transforms_rest() {
    let rng = &mut SmallRng::seed_from_u64(1);
    for rotation in all_rotations() {
        let range = Range::on_grid(-1000.0, 1000.0, 16, rotation.grid()).unwrap();
        let whole = TransformLayout::new([range; 3], rotation);
        for layout in [whole, whole.with_axes(Axes::Z | Axes::ROTATION).unwrap()] {
            let place = |q| (glam::Vec3::from_array(rng.random()) * 999.0, q);
            let rest: Vec<_> =
                resting_rotations(&mut SmallRng::seed_from_u64(9)).into_iter().map(place).collect();
            assert_rests(&layout, || {
                let observe = |&(position, q): &(glam::Vec3, Quat)| {
                    let [x, y, z] = position.to_array().map(|axis| axis + noise(range.step(), rng));
                    Transform::new(Vec3::new(x, y, z), shaken(q, rotation, rng))
                };
                rest.iter().map(observe).collect::<Vec<_>>()
            });
        }
    }
}

#[test]
fn noisy_poses_and_own_records_rest() {
    let rng = &mut SmallRng::seed_from_u64(2);
    let layout = PoseLayout::new(24, &[10, 4, 6, 8]).unwrap();
    let rest = resting_rotations(rng);
    assert_rests(&layout, || {
        let slot = |slot: usize| shaken(rest[slot], layout.slot(slot).unwrap(), rng);
        [Pose { count: 22, rotations: std::array::from_fn(slot) }]
    });
    assert_rests(&AnimatorStateLayout::DEFAULT, || {
        [AnimatorState { state: 1, time: 0.0, speed: 8.0 / 1022.0 + noise(16.0 / 1022.0, rng) }]
    });
}

#[test]
fn noisy_f64_positions_rest() {
    let layout = cube(100_000.0, 30, Grid::Centered);
    let range = layout.position()[0].unwrap();
    let boundary = range.dequantize_f64(1_000_000_000) + f64::from(range.step()) / 2.0;
    let [below, above] =
        [-0.25, 0.25].map(|n| [DVec3::new(boundary + n * f64::from(range.step()), 0.0, 0.0)]);
    let (below, above) = (Transforms::from_positions(&below), Transforms::from_positions(&above));
    let first = levels_of(&layout, &below);
    assert_ne!(levels_of(&layout, &above), first);
    assert_eq!(steady(&layout, &above, &first), first);
}

#[test]
fn a_slow_drift_stays_within_the_stated_error() {
    let rng = &mut SmallRng::seed_from_u64(3);
    for rotation in all_rotations() {
        let layout = TransformLayout::new([Range::POSITION; 3], rotation);
        let (mut sent, mut received) = ([at(500.0, 0.0, 0.0)], [at(0.0, 0.0, 0.0)]);
        let mut turn = glam::Vec4::from_array(bytemuck::cast(inputs::unit_rotation(rng)));
        let drift = glam::Vec4::from_array(rng.random()) * rotation.step() * 0.2;
        let mut levels = vec![u32::MAX; 8];
        let (mut metres, mut degrees) = (0f32, 0f64);
        for _ in 0..300 {
            turn = (turn + drift).normalize();
            sent[0].position.x += 0.003;
            sent[0].rotation = bytemuck::cast(turn.to_array());
            levels = steady(&layout, &sent, &levels);
            layout.dequantize(&levels, 0, &mut received);
            metres = metres.max((sent[0].position.x - received[0].position.x).abs());
            degrees = degrees.max(degrees_between(sent[0].rotation, received[0].rotation));
        }
        assert!((Range::POSITION.max_error()..=BAND.max_error(Range::POSITION)).contains(&metres));
        assert!(degrees <= BAND.max_error_degrees(rotation).into(), "{rotation:?}");
    }
}

#[test]
fn counters_and_records_with_no_past_are_never_held() {
    let layout = TransformLayout::DEFAULT;
    let (before, after) =
        ([Transform::IDENTITY], [Transform { teleports: 1, ..Transform::IDENTITY }]);
    for previous in [levels_of(&layout, &before), vec![u32::MAX; 8]] {
        assert_eq!(steady(&layout, &after, &previous), levels_of(&layout, &after));
    }
}

#[test]
fn the_default_margin_and_errors_are_as_documented() {
    assert_eq!((DeadBand::default(), BAND.margin()), (BAND, 0.625));
    assert!((0.0347..0.0348).contains(&BAND.max_error(Range::POSITION)));
    assert!((0.47..0.48).contains(&BAND.max_error_degrees(Rotation::DEFAULT)));
}

#[test]
fn a_rotation_of_any_length_is_held_up_to_the_stated_error_and_no_further() {
    let (rotation, rng) = (Rotation::DEFAULT, &mut SmallRng::seed_from_u64(4));
    let layout = RotationLayout::new(rotation);
    for trial in 0..400 {
        let band = DeadBand::new(rng.random_range(0.0..4.0)).unwrap();
        let previous = rotation.quantize(Quat::new(0.05, -0.05, 0.1, 1.0));
        let held = glam::Vec4::from_array(rotation.dequantize(previous).into());
        // Along one component, its level moves as far as it can.
        let away = glam::Vec4::AXES[trial % 3].reject_from(held).normalize();
        for (share, is_held) in [(0.99, true), (1.01, false)] {
            let half_angle = share * band.max_error_degrees(rotation).to_radians() / 2.0;
            let turned = held * half_angle.cos() + away * half_angle.sin();
            let value = Quat::from((turned * [1.0, 0.25, -3.0, 40.0][trial % 4]).to_array());
            let mut levels = [0; 4];
            layout.quantize_steady(&[value], 0, &previous, band, &mut levels);
            assert_eq!(levels, if is_held { previous } else { rotation.quantize(value) });
        }
    }
}

#[test]
fn levels_that_no_rotation_has_are_never_held() {
    let rotation = Rotation::DEFAULT;
    let (layout, band) = (RotationLayout::new(rotation), DeadBand::new(1024.0).unwrap());
    let (middle, over) = (511, 1024);
    for previous in [
        [4, middle, middle, middle],
        [3, over, middle, middle],
        [3, middle, over, middle],
        [3, middle, middle, over],
        [3, over, over, middle],
        [3, middle, over, over],
    ] {
        let (value, mut levels) = (rotation.dequantize(previous), [0; 4]);
        layout.quantize_steady(&[value], 0, &previous, band, &mut levels);
        assert_eq!(levels, rotation.quantize(value), "{previous:?}");
    }
}

/// Every backend against one lane, which takes a value at a time, from levels near and far.
fn assert_backends_agree(
    layout: TransformLayout<'_>,
    band: DeadBand,
    len: usize,
    rng: &mut SmallRng,
) {
    let sent: Vec<_> = (0..len).map(|_| inputs::transform(&layout, rng)).collect();
    let mut previous = levels_of(&layout, &sent);
    for level in &mut previous {
        let nudge = [0, 0, 0, 0, 0, 0, 1, -1, 1, -1, 2, -3, rng.random()][rng.random_range(0..13)];
        *level = level.wrapping_add_signed(nudge);
    }
    let positions: Vec<_> = sent.iter().map(|transform| transform.position).collect();
    let rotations: Vec<_> = sent.iter().map(|transform| transform.rotation).collect();
    let columns = Transforms::new(&positions, &rotations).unwrap();
    let first = rng.random_range(0..3);
    let outcome = |backend| {
        let (layout, [mut whole, mut apart]) =
            (layout.with_backend(backend), [0; 2].map(|_| vec![7; previous.len()]));
        let previous = previous.get(first * layout.level_count()..).unwrap_or_default();
        let tallies = [
            layout.quantize_steady(&sent, first, previous, band, &mut whole),
            layout.quantize_steady(&columns, first, previous, band, &mut apart),
        ];
        (tallies, whole, apart)
    };
    let expected = outcome(Backend::SCALAR);
    for backend in Backend::available().skip(1) {
        assert_eq!(outcome(backend), expected, "{backend}");
    }
}

#[test]
fn a_dead_band_agrees_at_every_length() {
    let rng = &mut SmallRng::seed_from_u64(4);
    (0..=40).for_each(|len| assert_backends_agree(TransformLayout::DEFAULT, BAND, len, rng));
}

proptest! {
    #![proptest_config(inputs::config(150))]

    #[test]
    fn a_dead_band_agrees_on_any_layout(
        layout in inputs::transform_layouts(),
        margin in prop_oneof![Just(0.0), Just(0.5), 0f32..4.0, Just(1024.0)],
        len in 0..=50usize,
        seed: u64,
    ) {
        assert_backends_agree(layout, DeadBand::new(margin).unwrap(), len, &mut SmallRng::seed_from_u64(seed));
    }
}

#[test]
fn a_number_at_the_very_edge_of_the_band_is_held_and_one_a_hair_past_it_is_not() {
    // A step is 1, so the previous level stands for 1 and the band reaches down to 0.
    let layout =
        TransformLayout::new([Range::new(-127.0, 127.0, 8).unwrap(); 3], Rotation::DEFAULT);
    let previous = levels_of(&layout, &[at(1.0, 1.0, 1.0); 16]);
    for backend in Backend::available() {
        let (sent, band, mut levels) =
            ([at(0.0, -1e-9, 1e-9); 16], DeadBand::new(0.5).unwrap(), [0; 128]);
        layout.with_backend(backend).quantize_steady(&sent, 0, &previous, band, &mut levels);
        assert!(levels.chunks(8).all(|levels| levels[..3] == [128, 127, 128]), "{backend}");
    }
}
