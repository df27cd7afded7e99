//! The stated errors hold and are not slack, and what is replaced is counted.

use posewire::Quat;
use posewire::quantize::{Grid, Range, Rotation, Tally};
use proptest::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::inputs::{self, config};
use crate::{GRIDS, all_rotations, degrees_between};

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn a_number_is_counted_or_within_its_stated_error(range in inputs::ranges(), seed: u64) {
        let rng = &mut SmallRng::seed_from_u64(seed);
        for _ in 0..100 {
            let (value, mut tally) = (inputs::number(range, rng), Tally::CLEAN);
            let level = range.quantize_counted(value, &mut tally);
            prop_assert!(level <= range.steps());
            prop_assert!(tally.is_clean() || !(range.min()..=range.max()).contains(&value));
            if tally.is_clean() {
                let error = |decoded: f64| (decoded - f64::from(value)).abs();
                prop_assert!(error(range.dequantize(level).into()) <= range.max_error().into());
                prop_assert!(error(range.dequantize_f64(level)) <= range.max_error_f64());
            }
        }
    }

    #[test]
    fn a_level_survives_going_through_its_value(range in inputs::ranges(), level: u32) {
        let level = level % range.steps();
        prop_assert_eq!(range.quantize_f64(range.dequantize_f64(level)), level);
    }

    #[test]
    fn both_ends_and_zero_are_exact(min in -1e4f32..-0.01, max in 0.01f32..1e4, bits in 2..=32u32) {
        for (range, values) in [((min, max), [min, max]), ((min, -min), [0.0, -min])] {
            let range = Range::new(range.0, range.1, bits).unwrap();
            prop_assert_eq!(values.map(|value| range.dequantize(range.quantize(value))), values);
        }
    }
}

#[test]
fn the_default_errors_are_as_documented() {
    assert!((0.015..0.0157).contains(&Range::POSITION.max_error()));
    assert!((0.27..0.28).contains(&Rotation::DEFAULT.max_error_degrees()));
}

#[test]
fn f64_keeps_millimetres_at_a_thousand_kilometres() {
    let range = Range::new(-1e6, 1e6, 32).unwrap();
    let decoded = range.dequantize_f64(range.quantize_f64(999_999.123_4));
    assert!((decoded - 999_999.123_4).abs() <= range.max_error_f64());
    assert!(range.max_error_f64() < 0.000_24);
}

#[test]
fn each_rotation_width_comes_near_its_stated_error_and_never_passes_it() {
    let rng = &mut SmallRng::seed_from_u64(3);
    for rotation in all_rotations() {
        let mut worst = 0f64;
        for trial in 0..4000 {
            // The error is largest where the three smallest are equal and as large as can be.
            let part = 0.5 - rng.random::<f32>() * rotation.step();
            let corner = Quat::new((1.0 - 3.0 * part * part).sqrt(), part, part, part);
            let q = if trial % 2 == 0 { corner } else { inputs::unit_rotation(rng) };
            worst = worst.max(degrees_between(q, rotation.dequantize(rotation.quantize(q))));
        }
        let stated = f64::from(rotation.max_error_degrees());
        assert!((0.7 * stated..=stated).contains(&worst), "{rotation:?}: {worst} for {stated}");
    }
}

#[test]
fn numbers_that_cannot_be_sent_have_defined_levels_and_are_counted() {
    for (grid, bits) in GRIDS.into_iter().flat_map(|grid| [(grid, 10), (grid, 30)]) {
        let range = Range::on_grid(-8.0, 8.0, bits, grid).unwrap();
        let (top, mut tally) = (range.steps(), Tally::CLEAN);
        let given = [9.0, -9.0, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -f64::NAN];
        let levels = given.map(|value| range.quantize_f64_counted(value, &mut tally));
        let nan = if grid == Grid::Vixen { 0 } else { top / 2 };
        assert_eq!(levels, [top, 0, top, top, 0, nan, nan]);
        assert_eq!((tally.clamped, tally.non_finite, tally.zero_rotations), (3, 4, 0));
    }
}

#[test]
fn rotations_that_cannot_be_sent_go_as_the_identity_and_are_counted() {
    for rotation in all_rotations() {
        let mut tally = Tally::CLEAN;
        for x in [0.0, 9e-7, f32::NAN, f32::INFINITY, 1e30] {
            let levels = rotation.quantize_counted(Quat::new(x, 0.0, 0.0, 0.0), &mut tally);
            assert_eq!(levels, rotation.quantize(Quat::IDENTITY));
        }
        assert_eq!((tally.clamped, tally.non_finite, tally.zero_rotations), (0, 3, 2));
    }
}
