//! Integers in and out, held to the error bounds of floats.

use glam::{DQuat, DVec4};
use posewire::quantize::{DeadBand, FixedComponent, FixedQuat, Grid, LayoutError, Range, Rotation};
use posewire::record::{
    Axes, Dequantize, FixedLayout, FixedPose, FixedTransform, Manifest, PoseLayout, RotationLayout,
    TransformLayout,
};
use posewire::replicate::{Capacity, History};
use posewire::{DVec3, Pose, Quat, Transform, Vec3, checked};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{bytes_of, levels_of};

fn precisions() -> impl Iterator<Item = Rotation> {
    let on = |grid| (4..=16).filter_map(move |bits| Rotation::on_grid(bits, grid).ok());
    on(Grid::Centered).chain(on(Grid::Vixen))
}

fn real<C: Into<f64>>(FixedQuat { x, y, z, w }: FixedQuat<C>) -> DQuat {
    DQuat::from_xyzw(x.into(), y.into(), z.into(), w.into())
}

/// By the chord, which unlike the dot product stays precise for small angles.
fn degrees_between(a: DQuat, b: DQuat) -> f64 {
    let (a, b) = (DVec4::from(a.normalize()), DVec4::from(b.normalize()));
    (4.0 * ((a - b).length().min((a + b).length()) / 2.0).asin()).to_degrees()
}

fn widened(Quat { x, y, z, w }: Quat) -> DQuat {
    real(FixedQuat { x, y, z, w })
}

/// Of any length. Half lie where the error is worst: around a four-way tie, with three components
/// on the edge between two levels.
fn quaternion(precision: Rotation, rng: &mut SmallRng) -> [i32; 4] {
    if rng.random() {
        let shift = [1, rng.random_range(0..31)][rng.random_range(0..2)];
        return [(); 4].map(|()| rng.random::<i32>() >> shift);
    }
    let step = f64::from(precision.step());
    let edge = ((0.5 / step - 0.5).floor() + 0.5) * step + rng.random_range(-1e-6..1e-6);
    let mut parts = [edge, edge, edge, (1.0 - 3.0 * edge * edge).sqrt()];
    parts.rotate_left(rng.random_range(0..4));
    let length = rng.random_range(0.5..1.9) * f64::from(1 << 30);
    parts.map(|part| (part * length) as i32 * [1, -1][rng.random_range(0..2)])
}

fn check_rotations<C>(narrow: impl Fn(i32) -> C, one: f64)
where
    C: FixedComponent + Into<f64> + Copy + PartialEq + std::fmt::Debug,
{
    let rng = &mut SmallRng::seed_from_u64(1);
    for precision in precisions() {
        let (layout, bound) =
            (RotationLayout::new(precision), precision.max_error_degrees().into());
        let mut sent: Vec<_> = (0..1500).map(|_| quaternion(precision, rng)).collect();
        sent.extend([[i32::MIN; 4], [i32::MAX; 4], [0, i32::MIN, 0, 0], [0, 0, -1, 0]]);
        let sent = sent.into_iter().map(|parts| parts.map(&narrow));
        let mut sent: Vec<_> = sent.map(|[x, y, z, w]| FixedQuat::new(x, y, z, w)).collect();
        sent.retain(|&rotation| real(rotation).length() > 0.0);

        let (fixed, mut floats) = (layout.fixed::<C>(), vec![Quat::IDENTITY; sent.len()]);
        let (wire, mut integers) = (bytes_of(&fixed, &sent), sent.clone());
        layout.decode(&wire, &mut floats).unwrap();
        fixed.decode(&wire, &mut integers).unwrap();
        for ((sent, float), integer) in sent.into_iter().zip(floats).zip(integers) {
            let error = degrees_between(real(sent), widened(float));
            assert!(error <= bound, "{precision:?}: {sent:?} is off by {error}°");
            let apart = DVec4::from(real(integer)) / one - DVec4::from(widened(float));
            assert!(apart.abs().max_element() < 0.5 / one + 5e-7, "{precision:?}: {apart}");
            let own_rounding = (2.0 / one).to_degrees();
            assert!(degrees_between(real(sent), real(integer)) <= bound + own_rounding);
        }
    }
}

#[test]
fn rotations_in_q30_keep_the_bound() {
    check_rotations(|part| part, f64::from(1 << 30));
}

#[test]
fn rotations_in_q14_keep_the_bound() {
    check_rotations(|part| (part >> 16) as i16, f64::from(1 << 14));
}

#[test]
fn the_identity_is_exact_and_signs_mirror() {
    let rng = &mut SmallRng::seed_from_u64(2);
    for precision in precisions() {
        let layout = RotationLayout::new(precision);
        let (fixed, is_centered) = (layout.fixed::<i32>(), precision.grid() == Grid::Centered);
        let mut values = [FixedQuat::IDENTITY, FixedQuat::new(0, 0, 0, 0)];
        assert_eq!(levels_of(&fixed, &values), levels_of(&layout, &[Quat::IDENTITY; 2]));
        let tally = fixed.round(&mut values);
        assert_eq!((tally.zero_rotations, tally.first_record), (1, Some(1)));
        assert!(!is_centered || values == [FixedQuat::IDENTITY; 2]);

        for _ in 0..200 {
            let [x, y, z, w] = [(); 4].map(|()| rng.random_range(-3..=3));
            let negated = [FixedQuat::new(-x, -y, -z, -w)];
            assert_eq!(
                levels_of(&fixed, &[FixedQuat::new(x, y, z, w)]),
                levels_of(&fixed, &negated)
            );
            let mut mirrored = [FixedQuat::new(x, y, z, 4), FixedQuat::new(-x, y, z, 4)];
            fixed.round(&mut mirrored);
            assert!(!is_centered || mirrored[0].x == -mirrored[1].x);
        }
    }
}

#[test]
fn any_levels_give_a_unit_quaternion() {
    let rng = &mut SmallRng::seed_from_u64(3);
    for precision in precisions() {
        let layout = RotationLayout::new(precision);
        for _ in 0..300 {
            let levels = [(); 4].map(|()| rng.random::<u32>() >> rng.random_range(14..32));
            let mut value = [FixedQuat::<i32>::IDENTITY];
            layout.fixed().dequantize(&levels, 0, &mut value);
            assert!((real(value[0]).length() / f64::from(1 << 30) - 1.0).abs() < 1e-6);
            assert!(degrees_between(real(value[0]), widened(precision.dequantize(levels))) < 0.1);
        }
    }
}

#[test]
fn positions_get_the_nearest_level_in_any_units() {
    let rng = &mut SmallRng::seed_from_u64(4);
    let ranges = [
        (-1000.0, 1000.0, 16, 1000),
        (-32_768.0, 32_768.0, 32, 1 << 16),
        (-64.0, 448.0, 13, 1 << 20),
        (100_000.0, 100_002.5, 27, 100),
        (-0.3, 0.1, 2, 1 << 31),
    ];
    for ((min, max, bits, units), grid) in
        ranges.into_iter().flat_map(|range| [(range, Grid::Centered), (range, Grid::Vixen)])
    {
        let range = Range::on_grid(min, max, bits, grid).unwrap();
        let layout = TransformLayout::new([range; 3], Rotation::DEFAULT);
        let layout = layout.with_axes(Axes::X | Axes::Z).unwrap();
        let fixed = layout.fixed::<i16>(units).unwrap();
        let [min, max] = [min, max].map(|bound| f64::from(bound) * f64::from(units));
        let step = (max - min) / f64::from(range.steps());
        let inside = (0..500).map(|_| rng.random_range(min..max) as i32);
        for x in inside.chain([i32::MIN, i32::MAX, 0, min as i32, max as i32]) {
            let position = [x, 77, max as i32 - 1];
            let mut value = [FixedTransform { position, teleports: 258, ..Default::default() }];
            let (level, wire) = (levels_of(&fixed, &value)[0], bytes_of(&fixed, &value));
            let (exact, nearest) = (min + f64::from(level) * step, f64::from(x).clamp(min, max));
            assert!((exact - nearest).abs() <= 0.500_01 * step, "{range:?}: {x}");

            let mut far = [DVec3::default()];
            let mut view = posewire::record::TransformsMut::from_positions(&mut far);
            layout.decode(&wire, &mut view).unwrap();
            let error = (far[0].x - nearest / f64::from(units)).abs();
            assert!(error <= range.max_error().into(), "{range:?}: {x}");

            let is_outside = (f64::from(x) - nearest).abs() > step / 2.0;
            assert_eq!(fixed.round(&mut value).clamped, is_outside.into(), "{range:?}: {x}");
            let [FixedTransform { position: [x, y, _], teleports, .. }] = value;
            assert!((f64::from(x) - exact.min(i32::MAX.into())).abs() <= 0.500_01);
            assert_eq!((y, teleports), (77, 2));
        }
    }
}

#[test]
fn units_that_cannot_hold_the_range_are_refused() {
    for units in [0, 1 << 22] {
        let refusal = TransformLayout::DEFAULT.fixed::<i16>(units).err();
        assert_eq!(refusal, Some(LayoutError::FixedUnits { units }));
    }
}

#[test]
fn poses_give_the_levels_and_bytes_that_floats_do() {
    let rng = &mut SmallRng::seed_from_u64(5);
    let layout = PoseLayout::new(19, &[10, 9, 8, 7, 6, 5, 4]).unwrap();
    let mut poses = [19, 0, 7, 200].map(|count| FixedPose {
        count,
        rotations: [(); 24].map(|()| {
            FixedQuat::<i16>::new(rng.random(), rng.random(), rng.random(), rng.random())
        }),
    });
    let floats = poses.map(|FixedPose { count, rotations }| Pose {
        count,
        rotations: rotations.map(|rotation| real(rotation).as_quat().to_array().into()),
    });
    assert_eq!(levels_of(&layout.fixed(), &poses), levels_of(&layout, &floats));
    assert_eq!(bytes_of(&layout.fixed(), &poses), bytes_of(&layout, &floats));

    let tally = layout.fixed().round(&mut poses);
    assert_eq!((tally.clamped, tally.first_record), (1, Some(3)));
    assert_eq!(poses.map(|pose| pose.count), [19, 0, 7, 19]);
    assert!(poses[2].rotations[6] != FixedQuat::IDENTITY);
    assert_eq!(poses[2].rotations[7..], [FixedQuat::IDENTITY; 17]);
}

#[test]
fn a_history_captures_integers_as_the_type_that_floats_are() {
    const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
    const SENSED: FixedLayout<FixedTransform<i16>> = checked!(TRANSFORM.fixed(1000));
    const MANIFEST: Manifest = posewire::manifest![TRANSFORM];
    let capacity = Capacity::new(&MANIFEST, 1);
    let mut history = History::new(&capacity, vec![0; History::storage_words(&capacity)]).unwrap();
    let at = |x| [FixedTransform { position: [x, -2000, 0], ..Default::default() }];
    let float =
        |x| levels_of(&TRANSFORM, &[Transform::new(Vec3::new(x, -2.0, 0.0), Quat::IDENTITY)]);

    // The edge between two levels is at 15.3 mm, and the dead band reaches to 34.3.
    for (tick, x, held) in [(0, 15, 0.0), (1, 34, 0.0), (2, 35, 0.03)] {
        history.begin_tick(tick).unwrap();
        history.capture_steady(&SENSED, &[1], &at(x), DeadBand::DEFAULT).unwrap();
        history.end_tick();
        assert_eq!(history.levels(&TRANSFORM, 1).unwrap(), float(held));
    }
}
