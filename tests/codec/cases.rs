//! Faults that other libraries' users have met.

use posewire::bits::{BitReader, BitWriter};
use posewire::quantize::{Grid, Range, Rotation};
use posewire::record::{Dequantize, RotationLayout, TransformLayout};
use posewire::{Backend, Quat};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::reference::{UNFUSED, quantize_rotation};
use crate::{all_rotations, at, bytes_of, inputs, levels_of, words};

#[test]
fn the_identity_does_not_drift() {
    for rotation in all_rotations().filter(|rotation| rotation.grid() == Grid::Centered) {
        for backend in Backend::available() {
            let mut values = [Quat::IDENTITY; 9];
            RotationLayout::new(rotation).with_backend(backend).round(&mut values);
            assert_eq!(words(&values), words(&[Quat::IDENTITY; 9]));
        }
    }
}

#[test]
fn small_negatives_keep_their_sign() {
    let rotation = Rotation::DEFAULT;
    let [minus, plus] = [-0.001, 0.001]
        .map(|x| rotation.dequantize(rotation.quantize(Quat::new(x, 0.0, 0.0, 0.999_999_5))));
    assert_eq!(minus, Quat { x: -plus.x, ..plus });
    assert!(plus.x > 0.0 && (plus.x - 0.001).abs() <= rotation.step() / 2.0);
}

#[test]
fn top_codes_decode_to_a_unit_quaternion() {
    for rotation in all_rotations() {
        for backend in Backend::available() {
            let mut values = [Quat::IDENTITY; 8];
            let layout = RotationLayout::new(rotation).with_backend(backend);
            layout.decode(&[0xFF; 64], &mut values).unwrap();
            for Quat { x, y, z, w } in values {
                assert!((x * x + y * y + z * z + w * w - 1.0).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn the_top_of_a_range_fits_its_field() {
    for grid in crate::GRIDS {
        let range = Range::on_grid(0.0, 16_777_215.0, 24, grid).unwrap();
        let level = range.quantize(16_777_215.0);
        assert!(level < 1 << 24);
        let mut bytes = [0; 4];
        let mut writer = BitWriter::new(&mut bytes);
        writer.write_bits(level, 24).unwrap();
        writer.write_bool(false).unwrap();
        let mut reader = BitReader::new(writer.finish());
        assert_eq!(range.dequantize(reader.read_bits(24).unwrap()), 16_777_215.0);
        assert_eq!(reader.read_bool(), Ok(false));
    }
}

/// Even where what was decoded is sent on again, as a predicting client's state is.
#[test]
fn a_thing_at_rest_does_not_jitter() {
    let layout = TransformLayout::DEFAULT;
    let mut received = [at(0.0, 0.0, 0.0)];
    layout.decode(&bytes_of(&layout, &[at(60.01, 0.0, 0.0)]), &mut received).unwrap();
    let first = received;
    assert!((first[0].position.x - 60.01).abs() <= Range::POSITION.max_error());
    for _ in 0..100 {
        for sent in [[at(60.01, 0.0, 0.0)], received] {
            layout.decode(&bytes_of(&layout, &sent), &mut received).unwrap();
            assert_eq!(received, first);
        }
    }
}

#[test]
fn no_backend_fuses_the_scaling_of_a_number() {
    const ROUNDER: f32 = 12_582_912.0;
    let rng = &mut SmallRng::seed_from_u64(6);
    let level = |value: f32, mul_add: fn(f32, f32, f32) -> f32| {
        (mul_add(value, 32767.0 / 1000.0, ROUNDER) - ROUNDER + 32767.0) as u32
    };
    let telling: Vec<_> = (0..100_000)
        .map(|_| rng.random_range(-1000.0..1000.0))
        .filter(|&x| level(x, UNFUSED) != level(x, f32::mul_add))
        .map(|x| at(x, x, x))
        .collect();
    assert!(telling.len() >= 16);
    for backend in Backend::available() {
        let levels = levels_of(&TransformLayout::DEFAULT.with_backend(backend), &telling);
        for (levels, transform) in levels.chunks(8).zip(&telling) {
            assert_eq!(levels[..3], [level(transform.position.x, UNFUSED); 3], "{backend}");
        }
    }
}

#[test]
fn no_backend_fuses_the_normalising_of_a_rotation() {
    let rng = &mut SmallRng::seed_from_u64(6);
    for rotation in [Rotation::DEFAULT, Rotation::new(16).unwrap()] {
        let levels = |q, mul_add| quantize_rotation(rotation, q, mul_add);
        let telling: Vec<_> = (0..5000)
            .map(|_| inputs::rotation(rotation, rng))
            .filter(|&q| levels(q, UNFUSED) != levels(q, f32::mul_add))
            .collect();
        assert!(telling.len() >= 16);
        let unfused: Vec<_> = telling.iter().flat_map(|&q| levels(q, UNFUSED)).collect();
        for backend in Backend::available() {
            let layout = RotationLayout::new(rotation).with_backend(backend);
            assert_eq!(levels_of(&layout, &telling), unfused, "{backend}");
        }
    }
}

#[test]
fn a_batch_needs_no_alignment() {
    let rng = &mut SmallRng::seed_from_u64(7);
    let layout = TransformLayout::DEFAULT;
    let sent: Vec<_> = (0..19).map(|_| inputs::transform(&layout, rng)).collect();
    let (bytes, mut rounded) = (bytes_of(&layout, &sent), sent.clone());
    layout.round(&mut rounded);
    for offset in 0..16 {
        let (mut shifted, mut received) = (vec![0; offset + bytes.len()], sent.clone());
        posewire::record::Quantize::encode(&layout, &sent, &mut shifted[offset..]).unwrap();
        layout.decode(&shifted[offset..], &mut received).unwrap();
        assert!(shifted[offset..] == bytes && received == rounded);
    }
}

#[test]
fn a_quaternion_and_its_negation_give_the_same_bits() {
    let rng = &mut SmallRng::seed_from_u64(8);
    for rotation in all_rotations() {
        let mut sent: Vec<_> = (0..200).map(|_| inputs::rotation(rotation, rng)).collect();
        sent.extend([Quat::new(0.7, -0.7, 0.1, 0.0), Quat::new(-0.5, 0.5, -0.5, 0.5)]);
        let negated: Vec<_> = sent.iter().map(|q| Quat::new(-q.x, -q.y, -q.z, -q.w)).collect();
        for backend in Backend::available() {
            let layout = RotationLayout::new(rotation).with_backend(backend);
            assert_eq!(bytes_of(&layout, &sent), bytes_of(&layout, &negated));
        }
    }
}
