//! Every backend against quantizing one value at a time, both ways, at every length.
//!
//! Each buffer is an allocation of exactly its length, so that valgrind sees any overrun.

use bytemuck::Pod;
use posewire::bits::BitWriter;
use posewire::quantize::Tally;
use posewire::record::{Dequantize, Pose, Quantize, RotationLayout, TransformLayout};
use posewire::{Backend, Quat, Transform, Vec3};
use proptest::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::inputs::{self, config};
use crate::{levels_of, tally_of, words};

/// How one record is quantized and dequantized without the batch kernels.
struct Oracle<'a, T> {
    quantize: &'a dyn Fn(&T, &mut Tally) -> Vec<u32>,
    dequantize: &'a dyn Fn(&[u32], &mut T),
}

fn check<C, T>(codec: impl Fn(Backend) -> C, oracle: &Oracle<'_, T>, sent: &[T], rng: &mut SmallRng)
where
    C: Quantize<[T]> + Dequantize<[T]>,
    T: Pod,
{
    let scalar = codec(Backend::SCALAR);
    let layout = scalar.layout();
    let size = layout.level_count();
    let pack = |levels: &[u32]| {
        let mut bytes = vec![0; sent.len() * layout.bytes()];
        for (levels, out) in levels.chunks(size).zip(bytes.chunks_mut(layout.bytes())) {
            let mut writer = BitWriter::new(out);
            layout.write_levels(levels, &mut writer).unwrap();
            writer.finish();
        }
        bytes
    };
    let unpack = |levels: &[u32]| {
        let mut values = sent.to_vec();
        levels
            .chunks(size)
            .zip(&mut values)
            .for_each(|(levels, to)| (oracle.dequantize)(levels, to));
        values
    };

    let mut tallies = vec![Tally::CLEAN; sent.len()];
    let levels: Vec<_> = sent
        .iter()
        .zip(&mut tallies)
        .flat_map(|(value, tally)| (oracle.quantize)(value, tally))
        .collect();
    let tally = tally_of(&tallies, 0..sent.len());
    let (bytes, rounded) = (pack(&levels), unpack(&levels));
    // What a faulty peer might send: any level that fits, and some that do not.
    let tops =
        || layout.lanes().map(|lane| u32::MAX >> (32 - lane.width)).cycle().take(levels.len());
    let wild: Vec<u32> =
        tops().map(|top| rng.random::<u32>() & [top, top, !0][rng.random_range(0..3)]).collect();
    let fitted: Vec<_> = wild.iter().zip(tops()).map(|(&level, top)| level.min(top)).collect();
    let (wild_bytes, wild_values) = (pack(&fitted), unpack(&fitted));

    for backend in Backend::available() {
        let codec = codec(backend);
        let mut out = vec![0xA5; bytes.len()];
        assert_eq!(codec.encode(sent, &mut out).unwrap().tally, tally, "{backend}");
        assert_eq!(out, bytes, "{backend}");
        let mut roomy = vec![0xA5; bytes.len() + 200];
        codec.encode(sent, &mut roomy).unwrap();
        assert_eq!(roomy, [&bytes[..], &[0xA5; 200]].concat(), "{backend}");
        assert_eq!(levels_of(&codec, sent), levels, "{backend}");

        let mut values = sent.to_vec();
        assert_eq!(codec.round(&mut values[..]), tally, "{backend}");
        assert_eq!(words(&values), words(&rounded), "{backend}");
        assert_eq!(codec.decode(&wild_bytes, &mut values[..]), Ok(bytes.len()));
        assert_eq!(words(&values), words(&wild_values), "{backend}");
        codec.decode(&roomy, &mut values[..]).unwrap();
        assert_eq!(words(&values), words(&rounded), "{backend}");
        codec.dequantize(&wild, 0, &mut values[..]);
        assert_eq!(words(&values), words(&wild_values), "{backend}");

        // A chunk that starts anywhere, and may end inside a record or beyond the last.
        let (first, room) =
            (rng.random_range(0..sent.len() + 3), rng.random_range(0..=levels.len()));
        let records = first.min(sent.len())..(first + room / size).min(sent.len());
        let expected = &levels[records.start * size..records.end * size];
        let mut chunk = vec![7; room];
        let counted = codec.quantize(sent, first, &mut chunk);
        assert_eq!(counted, tally_of(&tallies, records.clone()), "{backend}");
        assert_eq!(chunk, [expected, &vec![7; room - expected.len()]].concat(), "{backend}");
        codec.dequantize(&chunk, first, &mut values[..]);
        let mut mixed = wild_values.clone();
        mixed[records.clone()].copy_from_slice(&rounded[records]);
        assert_eq!(words(&values), words(&mixed), "{backend}");
    }
}

fn check_transforms(layout: TransformLayout<'_>, len: usize, rng: &mut SmallRng) {
    let quantize = |transform: &Transform, tally: &mut Tally| {
        let Vec3 { x, y, z } = transform.position;
        let axes = layout.position().into_iter().zip([x, y, z]);
        let mut levels: Vec<_> =
            axes.filter_map(|(range, value)| Some(range?.quantize_counted(value, tally))).collect();
        levels.extend(
            layout.rotation().iter().flat_map(|r| r.quantize_counted(transform.rotation, tally)),
        );
        levels.push(transform.teleports % 256);
        levels
    };
    let dequantize = |levels: &[u32], transform: &mut Transform| {
        let mut levels = levels.iter().copied();
        let mut next = || levels.next().unwrap();
        let Vec3 { x, y, z } = &mut transform.position;
        for (range, value) in layout.position().into_iter().zip([x, y, z]) {
            *value = range.map_or(*value, |range| range.dequantize(next()));
        }
        if let Some(rotation) = layout.rotation() {
            transform.rotation = rotation.dequantize([next(), next(), next(), next()]);
        }
        transform.teleports = next();
    };
    let sent: Vec<_> = (0..len).map(|_| inputs::transform(&layout, rng)).collect();
    let oracle = Oracle { quantize: &quantize, dequantize: &dequantize };
    check(|backend| layout.with_backend(backend), &oracle, &sent, rng);
}

#[test]
fn the_default_layout_agrees_at_every_length() {
    let rng = &mut SmallRng::seed_from_u64(1);
    (0..=70).for_each(|len| check_transforms(TransformLayout::DEFAULT, len, rng));
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn transforms_agree(layout in inputs::transform_layouts(), len in 0..=70usize, seed: u64) {
        check_transforms(layout, len, &mut SmallRng::seed_from_u64(seed));
    }

    #[test]
    fn rotations_agree(
        rotation in prop_oneof![Just(Default::default()), inputs::rotations()],
        len in 0..=70usize,
        seed: u64,
    ) {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let sent: Vec<_> = (0..len).map(|_| inputs::rotation(rotation, rng)).collect();
        let oracle = Oracle::<Quat> {
            quantize: &|q, tally| rotation.quantize_counted(*q, tally).to_vec(),
            dequantize: &|levels, q| *q = rotation.dequantize(levels.try_into().unwrap()),
        };
        check(|backend| RotationLayout::new(rotation).with_backend(backend), &oracle, &sent, rng);
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn poses_agree(
        layout in inputs::pose_layouts(),
        len in prop_oneof![5 => 0..6usize, 1 => 0..=70usize],
        seed: u64,
    ) {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let slots = layout.slots() as u32;
        let quantize = |pose: &Pose, tally: &mut Tally| {
            tally.clamped += u32::from(pose.count > slots);
            let mut levels = vec![pose.count.min(slots)];
            for (slot, &q) in pose.used().iter().enumerate().take(layout.slots()) {
                levels.extend(layout.slot(slot).unwrap().quantize_counted(q, tally));
            }
            levels.resize(layout.level_count(), 0);
            levels
        };
        let dequantize = |levels: &[u32], pose: &mut Pose| {
            let used = levels[1..].as_chunks().0.iter().take(levels[0] as usize).enumerate();
            let decode = |(slot, &levels)| layout.slot(slot).unwrap().dequantize(levels);
            *pose = Pose::new(&used.map(decode).collect::<Vec<_>>());
        };
        let sent: Vec<_> = (0..len).map(|_| inputs::pose(&layout, rng)).collect();
        let oracle = Oracle { quantize: &quantize, dequantize: &dequantize };
        check(|backend| layout.with_backend(backend), &oracle, &sent, rng);
    }
}

#[test]
fn the_fastest_backend_is_the_default() {
    let names: Vec<_> = Backend::available().map(Backend::name).collect();
    assert_eq!(names, ["scalar", "wide", "avx2", "avx512"][..names.len()]);
    assert_eq!(Backend::from_name(names[names.len() - 1]), Some(Backend::detect()));
    assert_eq!(Backend::from_name("mmx"), None);
    #[cfg(target_arch = "x86_64")]
    {
        let has = [is_x86_feature_detected!("avx2"), is_x86_feature_detected!("avx512vbmi2")];
        assert_eq!(names.len(), 2 + has.into_iter().filter(|&has| has).count());
    }
    #[cfg(target_arch = "aarch64")]
    assert_eq!(names.len(), 2);
}

/// Consoles run with denormal inputs read as zero and denormal results flushed to it.
#[cfg(target_arch = "x86_64")]
#[test]
fn flushing_denormals_changes_no_level() {
    use std::arch::asm;
    use std::hint::black_box;

    use posewire::quantize::{Grid, Range, Rotation};

    fn set_control(control: u32) {
        // SAFETY: it changes only how this thread treats denormals, for calls that are opaque
        // to the compiler.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &control) }
    }

    let rng = &mut SmallRng::seed_from_u64(2);
    for grid in crate::GRIDS {
        let range = |min, max, bits| Range::on_grid(min, max, bits, grid).unwrap();
        let axes = [range(0.0, 1e-12, 18), range(-1e-12, 1e-12, 32), range(-1e30, 1e30, 2)];
        let layout = TransformLayout::new(axes, Rotation::on_grid(10, Grid::Vixen).unwrap());
        for layout in [layout, TransformLayout::DEFAULT] {
            let sent: Vec<_> = (0..1000).map(|_| inputs::transform(&layout, rng)).collect();
            for layout in Backend::available().map(|backend| layout.with_backend(backend)) {
                let round = || {
                    let mut values = black_box(sent.clone());
                    (levels_of(&layout, &values), layout.round(&mut values), black_box(values))
                };
                let usual = round();
                set_control(0x9FC0);
                let (flushed, tiny) = (round(), black_box(black_box(1e-40f32) * black_box(1e10)));
                set_control(0x1F80);
                assert_eq!(tiny, 0.0);
                assert!(flushed == usual);
            }
        }
    }
}
