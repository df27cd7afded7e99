//! A game's own records, declared in Rust or described at run time.

use posewire::quantize::{Range, Rotation, Tally};
use posewire::record::{Dequantize, FieldKind, Layout, Quantize, Words};
use posewire::{Backend, Quat, Vec3, checked};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{bytes_of, inputs, levels_of, tally_of};

const STAMINA: Range = checked!(Range::new(0.0, 1.0, 6));
const WIND: Range = checked!(Range::new(-50.0, 50.0, 24));

posewire::record! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    struct Soldier as "soldier" {
        alive: bool,
        health: u32 = integer(0, 100),
        lean: i8 = integer(-3, 3),
        flags: u16 = bits(5),
        score: i32,
        exact: f32,
        stamina: f32 = range(0.0, 1.0, 6),
        wind: Vec3 = of(FieldKind::Vector([Some(WIND), None, Some(WIND)])),
        aim: Quat,
    }
}

fn soldier(rng: &mut SmallRng) -> Soldier {
    Soldier {
        alive: rng.random(),
        health: [rng.random_range(0..110), u32::MAX][usize::from(rng.random_bool(0.1))],
        lean: rng.random_range(-5..5),
        flags: rng.random(),
        score: rng.random(),
        exact: rng.random(),
        stamina: inputs::number(STAMINA, rng),
        wind: Vec3::new(inputs::number(WIND, rng), 4.0, inputs::number(WIND, rng)),
        aim: inputs::rotation(Rotation::DEFAULT, rng),
    }
}

fn rounded(sent: &Soldier, tally: &mut Tally) -> Soldier {
    tally.clamped += u32::from(sent.health > 100) + u32::from(sent.lean.abs() > 3);
    let mut number = |range: Range, value| range.dequantize(range.quantize_counted(value, tally));
    Soldier {
        health: sent.health.min(100),
        lean: sent.lean.clamp(-3, 3),
        flags: sent.flags % 32,
        stamina: number(STAMINA, sent.stamina),
        wind: Vec3::new(number(WIND, sent.wind.x), 0.0, number(WIND, sent.wind.z)),
        aim: Rotation::DEFAULT.dequantize(Rotation::DEFAULT.quantize_counted(sent.aim, tally)),
        ..*sent
    }
}

#[test]
fn a_declared_record_describes_itself() {
    let layout = Soldier::LAYOUT.layout();
    let widths: Vec<_> = layout.lanes().map(|lane| lane.width).collect();
    assert_eq!(widths, [1, 7, 3, 5, 32, 32, 6, 24, 24, 2, 10, 10, 10]);
    assert_eq!((layout.name(), layout.fields()[2].name), ("soldier", "lean"));
    assert_eq!((layout.bits(), layout.bytes()), (166, 21));
}

#[test]
fn each_field_crosses_as_it_would_alone() {
    let rng = &mut SmallRng::seed_from_u64(5);
    for len in 0..=70 {
        let sent: Vec<_> = (0..len).map(|_| soldier(rng)).collect();
        let mut tallies = vec![Tally::CLEAN; len];
        let expected: Vec<_> =
            sent.iter().zip(&mut tallies).map(|(soldier, tally)| rounded(soldier, tally)).collect();
        let tally = tally_of(&tallies, 0..len);
        for layout in Backend::available().map(|backend| Soldier::LAYOUT.with_backend(backend)) {
            let (mut bytes, mut received) = (vec![0xA5; len * 21], vec![Soldier::default(); len]);
            assert_eq!(layout.encode(&sent, &mut bytes).unwrap().tally, tally);
            layout.decode(&bytes, &mut received).unwrap();
            assert_eq!(received, expected);
        }
    }
}

#[test]
fn levels_from_a_faulty_peer_stay_in_range() {
    let mut received = [Soldier::default()];
    Soldier::LAYOUT.dequantize(&[u32::MAX; 13], 0, &mut received);
    let [Soldier { alive, health, lean, flags, stamina, .. }] = received;
    assert_eq!((alive, health, lean, flags, stamina), (true, 100, 3, 31, 1.0));
}

#[test]
fn words_at_a_stride_match_the_struct() {
    const GAP: u32 = 0xEEEE_EEEE;
    let to_words = |soldiers: &[Soldier]| {
        let mut words: Vec<u32> = vec![];
        for s in soldiers {
            words.extend([
                s.alive.into(),
                s.health.min(999),
                s.lean as u32,
                s.flags.into(),
                s.score as u32,
            ]);
            let floats =
                [s.exact, s.stamina, s.wind.x, s.wind.z, s.aim.x, s.aim.y, s.aim.z, s.aim.w];
            words.extend(floats.map(f32::to_bits).into_iter().chain([GAP; 2]));
        }
        // The last record needs no gap after it.
        words.truncate(words.len() - 2);
        words
    };
    let rng = &mut SmallRng::seed_from_u64(6);
    let mut soldiers: Vec<_> = (0..45).map(|_| soldier(rng)).collect();
    let fields = Soldier::LAYOUT.layout().fields().to_vec();
    let layout = Layout::new("soldier", &fields).unwrap();

    let mut words = Words::new(to_words(&soldiers), 15);
    assert_eq!(levels_of(&layout, &words), levels_of(&Soldier::LAYOUT, &soldiers));
    layout.decode(&bytes_of(&layout, &words), &mut words).unwrap();
    Soldier::LAYOUT.round(&mut soldiers);
    assert_eq!(words.into_inner(), to_words(&soldiers));
}
