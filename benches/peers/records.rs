//! A game's own record of nine lanes, beside scalar code that is written for it alone.

use std::hint::black_box;

use posewire::Vec3;
use posewire::record::{Blank, Dequantize, Quantize};

use crate::common::scalar::{Scalar, Slot, dequantize_rotation, quantize_rotation};
use crate::common::{Soldier, backend};
use crate::{Bench, ENTITIES};

type Speed = Scalar<200, 12>;
const BYTES: usize = Soldier::LAYOUT.bytes();
const LEVELS: usize = Soldier::LAYOUT.level_count();
const TICK_RATE: f32 = 30.0;

pub(crate) fn run(bench: &mut Bench) {
    let [before, now] = [0, 1].map(|tick| bench.motion.transforms(ENTITIES, tick));
    let sent: Vec<_> = (before.iter().zip(&now).enumerate())
        .map(|(index, (before, now))| Soldier {
            alive: index % 7 != 0,
            health: (index % 101) as u8,
            velocity: (now.position - before.position) * TICK_RATE,
            aim: now.rotation,
        })
        .collect();
    let layout = Soldier::LAYOUT.with_backend(backend());

    let [mut wire, mut their_wire] = [0; 2].map(|_| vec![[0; BYTES]; ENTITIES]);
    bench.race(
        "records_encode",
        &mut || {
            let out = black_box(wire.as_flattened_mut());
            black_box(layout.encode(black_box(&sent), out).expect("room for the batch"));
        },
        &mut [("scalar", &mut || each(&sent, &mut their_wire, encode))],
    );
    assert!(wire == their_wire);

    let [mut ours, mut theirs] = [0; 2].map(|_| vec![Soldier::blank(); ENTITIES]);
    bench.race(
        "records_decode",
        &mut || {
            let input = black_box(wire.as_flattened());
            layout.decode(input, black_box(&mut ours)).expect("whole records");
        },
        &mut [("scalar", &mut || each(&wire, &mut theirs, decode))],
    );
    assert!(ours == theirs);

    let [mut levels, mut their_levels] = [0; 2].map(|_| vec![[0; LEVELS]; ENTITIES]);
    bench.race(
        "records_quantize",
        &mut || {
            black_box(layout.quantize(black_box(&sent), 0, black_box(levels.as_flattened_mut())));
        },
        &mut [("scalar", &mut || each(&sent, &mut their_levels, quantize))],
    );
    assert!(levels == their_levels);

    let [mut ours, mut theirs] = [0; 2].map(|_| vec![Soldier::blank(); ENTITIES]);
    bench.race(
        "records_dequantize",
        &mut || layout.dequantize(black_box(levels.as_flattened()), 0, black_box(&mut ours)),
        &mut [("scalar", &mut || each(&levels, &mut theirs, dequantize))],
    );
    assert!(ours == theirs);
}

#[inline(always)]
fn each<A, B>(from: &[A], to: &mut [B], convert: impl Fn(&A) -> B) {
    black_box(from).iter().zip(black_box(to)).for_each(|(from, to)| *to = convert(from));
}

/// The levels but for the rotation's, and those packed.
#[inline(always)]
fn parts(soldier: &Soldier) -> ([u32; 5], u32) {
    let Soldier { alive, health, velocity: Vec3 { x, y, z }, aim } = *soldier;
    let [x, y, z] = [Speed::quantize_axis(x), Speed::quantize_axis(y), Speed::quantize_axis(z)];
    ([alive.into(), health.min(100).into(), x, y, z], quantize_rotation(aim, &Slot::FULL))
}

#[inline(always)]
fn whole([alive, health, x, y, z]: [u32; 5], aim: u32) -> Soldier {
    let [x, y, z] =
        [Speed::dequantize_axis(x), Speed::dequantize_axis(y), Speed::dequantize_axis(z)];
    let (velocity, aim) = (Vec3 { x, y, z }, dequantize_rotation(aim, &Slot::FULL));
    Soldier { alive: alive != 0, health: health.min(100) as u8, velocity, aim }
}

#[inline(always)]
fn encode(soldier: &Soldier) -> [u8; BYTES] {
    let (levels, aim) = parts(soldier);
    let [alive, health, x, y, z] = levels.map(u64::from);
    let low = alive | health << 1 | x << 8 | y << 20 | z << 32 | u64::from(aim) << 44;
    let mut bytes = [0; BYTES];
    bytes[..8].copy_from_slice(&low.to_le_bytes());
    bytes[8..].copy_from_slice(&((aim >> 20) as u16).to_le_bytes());
    bytes
}

#[inline(always)]
fn decode(&[ref low @ .., a, b]: &[u8; BYTES]) -> Soldier {
    let (low, high) = (u64::from_le_bytes(*low), u32::from(u16::from_le_bytes([a, b])));
    let field = |at: u32, width: u32| (low >> at) as u32 & ((1 << width) - 1);
    let levels = [field(0, 1), field(1, 7), field(8, 12), field(20, 12), field(32, 12)];
    whole(levels, field(44, 20) | high << 20)
}

#[inline(always)]
fn quantize(soldier: &Soldier) -> [u32; LEVELS] {
    let ([alive, health, x, y, z], aim) = parts(soldier);
    [alive, health, x, y, z, aim & 3, aim >> 2 & 0x3FF, aim >> 12 & 0x3FF, aim >> 22]
}

#[inline(always)]
fn dequantize(&[alive, health, x, y, z, dropped, a, b, c]: &[u32; LEVELS]) -> Soldier {
    whole([alive, health, x, y, z], dropped | a << 2 | b << 12 | c << 22)
}
