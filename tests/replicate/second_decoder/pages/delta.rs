//! "Deltas" and "Re-basing".

use std::ops::Range;

use super::bits::Reader;
use super::layout::{Blocks, Lane, Row};
use super::slot::{Baselines, Entity};
use super::terms::{Form, Refusal};

/// A member of a group, whose records are filled in block by block.
pub(super) struct Delta {
    pub(super) entity: Entity,
    pub(super) baselines: Baselines,
}

/// One block of one member.
struct Item {
    b: [Vec<u32>; 3],
    slopes: [u32; 2],
}

enum Mode {
    Coded { is_woken: bool, dropped: Vec<u32> },
    Raw(Vec<u32>),
}

pub(super) fn read(
    bits: &mut Reader<'_>,
    types: &[Blocks],
    deltas: &mut [Delta],
) -> Result<(), Refusal> {
    for (index, blocks) in types.iter().enumerate() {
        let mut members =
            Vec::from_iter(deltas.iter_mut().filter(|delta| delta.entity.types >> index & 1 == 1));
        let item = |delta: &Delta, lanes: Range<usize>| Item {
            b: delta.baselines.b.each_ref().map(|b| b.records[index][lanes.clone()].to_vec()),
            slopes: delta.baselines.slopes,
        };
        if members.is_empty() {
            continue;
        }
        let mut first = 0;
        for alike in blocks.chunk_by(|one, other| one == other).flat_map(|run| run.chunks(32)) {
            let (lanes, length) = (&alike[0], alike[0].len());
            let places =
                (0..alike.len()).map(|block| first + block * length..first + (block + 1) * length);
            if alike.len() >= 4 {
                bits.met.push(Form::Series);
                for member in &mut members {
                    let items = places.clone().map(|place| item(member, place)).collect();
                    member.entity.records[index].extend(chunk(bits, lanes, items)?.concat());
                }
            } else {
                for place in places {
                    let items = members.iter().map(|member| item(member, place.clone())).collect();
                    for (member, levels) in members.iter_mut().zip(chunk(bits, lanes, items)?) {
                        member.entity.records[index].extend(levels);
                    }
                }
            }
            first += alike.len() * length;
        }
    }
    Ok(())
}

/// The levels of each item.
fn chunk(
    bits: &mut Reader<'_>,
    lanes: &[Lane],
    items: Vec<Item>,
) -> Result<Vec<Vec<u32>>, Refusal> {
    let rotations =
        Vec::from_iter((0..lanes.len()).filter(|&lane| lanes[lane].row == Row::DroppedIndex));
    let mut modes = Vec::new();
    for (item, is_named) in items.iter().zip(bits.subset(items.len())?) {
        modes.push(if !is_named || !bits.bit()? {
            bits.met.extend(is_named.then_some(Form::Woken));
            Mode::Coded {
                is_woken: is_named,
                dropped: rotations.iter().map(|&lane| item.b[0][lane]).collect(),
            }
        } else if !bits.bit()? {
            bits.met.push(Form::Turned);
            Mode::Coded {
                is_woken: bits.bit()?,
                dropped: rotations.iter().map(|_| bits.u(2)).collect::<Result<_, _>>()?,
            }
        } else {
            bits.met.push(Form::Raw);
            Mode::Raw(lanes.iter().map(|lane| bits.u(lane.width)).collect::<Result<_, _>>()?)
        });
    }
    let levels = items.into_iter().zip(modes).map(|(mut item, mode)| match mode {
        Mode::Raw(levels) => Ok(levels),
        Mode::Coded { is_woken, dropped } => {
            for (&lane, dropped) in rotations.iter().zip(dropped) {
                for baseline in item.b.iter_mut().filter(|baseline| baseline[lane] != dropped) {
                    bits.met.push(Form::Rebased);
                    rebase(&mut baseline[lane..lane + 4], lanes[lane + 1].width, dropped);
                }
            }
            codes(bits, lanes, &item, is_woken)
        }
    });
    levels.collect()
}

fn codes(
    bits: &mut Reader<'_>,
    lanes: &[Lane],
    item: &Item,
    is_woken: bool,
) -> Result<Vec<u32>, Refusal> {
    let (mut levels, mut coded) = (Vec::new(), Vec::new());
    let (mut prefixes, mut suffixes) = (0, [0, 0]);
    for (place, lane) in lanes.iter().enumerate() {
        let b = [item.b[0][place], item.b[1][place], item.b[2][place]];
        let (prediction, k) = predict(b, item.slopes, lane.row);
        levels.push(prediction);
        if lane.row != Row::DroppedIndex && (is_woken || b != [b[0]; 3]) {
            let z = bits.prefix(k)?;
            prefixes += z + 1;
            suffixes[place / 4] += z + k;
            coded.push((place, z, k));
        }
    }
    if prefixes > 31 || suffixes[0] > 31 || suffixes[1] > 31 || suffixes[0] + suffixes[1] > 56 {
        return Err(Refusal::LongItem);
    }
    for (place, z, k) in coded {
        bits.met.push(Form::Residual(lanes[place].row));
        let residual = bits.suffix(z, k)?;
        levels[place] = levels[place].wrapping_add(residual >> 1 ^ (residual & 1).wrapping_neg());
    }
    Ok(levels
        .iter()
        .zip(lanes)
        .map(|(level, lane)| level & u32::MAX >> (32 - lane.width))
        .collect())
}

/// The prediction and `k`.
fn predict([b0, b1, b2]: [u32; 3], [s1, s2]: [u32; 2], row: Row) -> (u32, u32) {
    let (w_near, w_far, w_speed, w_swerve) = match row {
        Row::LeadingAxis => (0, 16, 1, 15),
        Row::Joint => (5, 2, 16, 14),
        Row::Quantized => (10, 3, 9, 30),
        Row::Number => (0, 0, 8, 8),
        Row::Raw | Row::DroppedIndex => (0, 0, 0, 0),
    };
    let weigh = |x: u32, w: u32, y: u32, v: u32| x.wrapping_mul(w).wrapping_add(y.wrapping_mul(v));
    let size = |x: u32| (x as i32).unsigned_abs();
    let (near, far) = (b0.wrapping_sub(b1).wrapping_mul(s1), b0.wrapping_sub(b2).wrapping_mul(s2));
    let step = weigh(near, w_near, far, w_far).wrapping_add(128) as i32 >> 8;
    let spread = weigh(size(far), w_speed, size(near.wrapping_sub(far)), w_swerve);
    (b0.wrapping_add_signed(step), ((spread.min(1 << 28) + 384) >> 8).ilog2())
}

fn rebase(rotation: &mut [u32], width: u32, dropped: u32) {
    let c = (1 << (width - 1)) - 1;
    let mut parts = Vec::from_iter(rotation[1..].iter().map(|&level| i64::from(level) - c));
    let rest = 2 * c * c - parts.iter().map(|part| part * part).sum::<i64>();
    parts.insert(rotation[0] as usize, rest.max(0).isqrt());
    let sign = if parts.remove(dropped as usize) < 0 { -1 } else { 1 };
    rotation[0] = dropped;
    for (level, part) in rotation[1..].iter_mut().zip(parts) {
        *level = (sign * part + c) as u32;
    }
}
