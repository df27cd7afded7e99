//! Layouts of any fields, on every backend, against quantizing one value at a time.

use posewire::bits::BitWriter;
use posewire::quantize::{Range, Rotation, Tally};
use posewire::record::{Dequantize, Field, FieldKind, Layout, Quantize, Role, Words};
use posewire::{Backend, Quat};
use rand::rngs::SmallRng;
use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};

use crate::{GRIDS, all_rotations, inputs, levels_of, tally_of};

fn kind(rng: &mut SmallRng) -> FieldKind {
    let grid = GRIDS[usize::from(rng.random_bool(0.2))];
    let range = Range::on_grid(-30.0, 50.0, rng.random_range(2..=32), grid).unwrap();
    let min = rng.random_range(i32::MIN..i32::MAX) >> rng.random_range(0..32);
    match rng.random_range(0..7) {
        0 => FieldKind::Bool,
        1 => FieldKind::Integer {
            min,
            max: min.saturating_add_unsigned(1 << rng.random_range(0..32)),
        },
        2 => FieldKind::Bits(rng.random_range(1..=32)),
        3 => FieldKind::Float,
        4 => FieldKind::Range(range),
        5 => FieldKind::Vector([rng.random_bool(0.5).then_some(range), None, Some(range)]),
        _ => FieldKind::Rotation(all_rotations().choose(rng).unwrap()),
    }
}

/// For each lane of some records: the word sent, its level, and the word received.
#[derive(Default)]
struct Expected {
    lanes: Vec<[u32; 3]>,
    tallies: Vec<Tally>,
}

impl Expected {
    fn add_record(&mut self, layout: Layout<'_>, rng: &mut SmallRng) {
        let (mut lanes, mut tally) = (layout.lanes(), Tally::CLEAN);
        while let Some(lane) = lanes.next() {
            let word = rng.random::<u32>() >> rng.random_range(0..32) << rng.random_range(0..32);
            let kept = |level| [word, level, level];
            match lane.role {
                Role::Flag => self.lanes.push(kept((word != 0).into())),
                Role::Raw => self.lanes.push(kept(word & u32::MAX >> (32 - lane.width))),
                Role::Float => {
                    tally.non_finite += u32::from(!f32::from_bits(word).is_finite());
                    self.lanes.push(kept(word));
                }
                Role::Integer { min, max } => {
                    let sent = min.wrapping_add_unsigned(word);
                    let value = sent.clamp(min, max);
                    tally.clamped += u32::from(value != sent);
                    self.lanes.push([sent as u32, value.abs_diff(min), value as u32]);
                }
                Role::Range(range) => {
                    let sent = inputs::number(range, rng);
                    let level = range.quantize_counted(sent, &mut tally);
                    self.lanes.push([sent.to_bits(), level, range.dequantize(level).to_bits()]);
                }
                _ => match lanes.nth(2).unwrap().role {
                    Role::Component(rotation) => self.add_rotation(rotation, &mut tally, rng),
                    role => panic!("{role:?}"),
                },
            }
        }
        self.tallies.push(tally);
    }

    fn add_rotation(&mut self, rotation: Rotation, tally: &mut Tally, rng: &mut SmallRng) {
        let sent = inputs::rotation(rotation, rng);
        let levels = rotation.quantize_counted(sent, tally);
        let [sent, received] =
            [sent, rotation.dequantize(levels)].map(bytemuck::cast::<Quat, [u32; 4]>);
        self.lanes.extend((0..4).map(|lane| [sent[lane], levels[lane], received[lane]]));
    }
}

fn check(fields: &[Field<'_>], count: usize, rng: &mut SmallRng) {
    let (layout, mut expected) = (Layout::new("any", fields).unwrap(), Expected::default());
    (0..count).for_each(|_| expected.add_record(layout, rng));
    let [sent, levels, received] =
        [0, 1, 2].map(|form| Vec::from_iter(expected.lanes.iter().map(|lane| lane[form])));
    let mut bytes = vec![0; count * layout.bytes()];
    for (levels, out) in levels.chunks(layout.level_count()).zip(bytes.chunks_mut(layout.bytes())) {
        let mut writer = BitWriter::new(out);
        layout.write_levels(levels, &mut writer).unwrap();
        writer.finish();
    }

    let sent = Words::new(sent, 0);
    for backend in Backend::available() {
        let (layout, case) =
            (layout.with_backend(backend), format!("{count} on {backend}: {fields:?}"));
        let mut out = vec![0xA5; bytes.len()];
        let tally = layout.encode(&sent, &mut out).unwrap().tally;
        assert_eq!(tally, tally_of(&expected.tallies, 0..count), "{case}");
        assert!(out == bytes && levels_of(&layout, &sent) == levels, "{case}");

        let [mut decoded, mut dequantized] = [0; 2].map(|_| Words::new(vec![7; received.len()], 0));
        layout.decode(&bytes, &mut decoded).unwrap();
        layout.dequantize(&levels, 0, &mut dequantized);
        assert!(decoded.into_inner() == received && dequantized.into_inner() == received, "{case}");
    }
}

#[test]
fn any_fields_agree() {
    let rng = &mut SmallRng::seed_from_u64(3);
    let names = Vec::from_iter((0..Layout::MAX_LEVELS).map(|index| index.to_string()));
    // Several chunks of long records, several runs of short ones, and every remainder.
    for (most_levels, count) in
        (0..=50).map(|count| (1 + count * 5 % 13, count)).chain([(128, 37), (50, 70), (2, 300)])
    {
        let (mut fields, mut levels) = (vec![], 0);
        while levels < most_levels {
            let field = Field::new(&names[fields.len()], kind(rng));
            if levels + field.level_count() <= most_levels {
                levels += field.level_count();
                fields.push(field);
            }
        }
        check(&fields, count, rng);
    }
}
