//! The sections "Delta" and "Re-basing".

use std::num::Wrapping;

use posewire::record::{FieldKind, Layout, Role};

use super::bits::Bits;

struct Lane {
    width: u32,
    is_dropped_index: bool,
    /// Near, far, speed and swerve.
    weights: [u32; 4],
}

fn lanes(layout: Layout<'_>) -> Vec<Lane> {
    let rotations = layout.lanes().filter(|lane| lane.role == Role::Dropped).count();
    let mut lanes = Vec::new();
    for (place, field) in layout.fields().iter().enumerate() {
        for lane in field.lanes() {
            let is_dropped_index = lane.role == Role::Dropped;
            let weights = match field.kind {
                _ if is_dropped_index => [0; 4],
                FieldKind::Vector(_) if place == 0 => [0, 16, 1, 15],
                FieldKind::Rotation(_) if rotations >= 3 => [5, 2, 16, 14],
                FieldKind::Rotation(_) | FieldKind::Vector(_) | FieldKind::Range(_) => {
                    [10, 3, 9, 30]
                }
                FieldKind::Integer { .. } | FieldKind::Float => [0, 0, 8, 8],
                _ => [0; 4],
            };
            lanes.push(Lane { width: lane.width, is_dropped_index, weights });
        }
    }
    lanes
}

/// One record, from `b0`, `b1` and `b2`, and from `s1` and `s2`.
pub(super) fn read(
    bits: &mut Bits<'_>,
    layout: Layout<'_>,
    mut baselines: [Vec<u32>; 3],
    stretch: [u32; 2],
) -> Option<Vec<u32>> {
    let lanes = lanes(layout);
    let mut levels = vec![0; lanes.len()];
    for start in (0..lanes.len()).step_by(8) {
        let block = start..lanes.len().min(start + 8);
        let flagged = bits.flag()?;
        let turned = flagged && bits.flag()?;
        for at in block.clone().filter(|&at| lanes[at].is_dropped_index) {
            let residual = if turned { bits.u(2)? } else { 0 };
            levels[at] = level(baselines[0][at], residual, 2);
            for baseline in &mut baselines {
                rebase(&mut baseline[at..at + 4], levels[at], lanes[at + 1].width);
            }
        }
        let woken = if turned { bits.flag()? } else { flagged };
        for at in block.filter(|&at| !lanes[at].is_dropped_index) {
            let values = baselines.each_ref().map(|baseline| baseline[at]);
            let (prediction, order) = predict(values, stretch, lanes[at].weights);
            let is_left_out = values == [values[0]; 3] && !woken;
            let residual = if is_left_out { 0 } else { bits.g(order)? };
            levels[at] = level(prediction, residual, lanes[at].width);
        }
    }
    Some(levels)
}

fn predict(baselines: [u32; 3], stretch: [u32; 2], weights: [u32; 4]) -> (u32, u32) {
    let ([b0, b1, b2], [s1, s2]) = (baselines.map(Wrapping), stretch.map(Wrapping));
    let [w_near, w_far, w_speed, w_swerve] = weights.map(Wrapping);
    let abs = |x: Wrapping<u32>| Wrapping((x.0 as i32).unsigned_abs());
    let (near, far) = ((b0 - b1) * s1, (b0 - b2) * s2);
    let step = (near * w_near + far * w_far + Wrapping(128)).0 as i32 >> 8;
    let miss = (abs(far) * w_speed + abs(near - far) * w_swerve + Wrapping(384)).0 >> 8;
    (b0.0.wrapping_add_signed(step), (miss | 1).ilog2())
}

fn level(prediction: u32, residual: u32, width: u32) -> u32 {
    prediction.wrapping_add(residual >> 1 ^ (residual & 1).wrapping_neg())
        & u32::MAX >> (32 - width)
}

/// `rotation` is a dropped index and three levels.
fn rebase(rotation: &mut [u32], dropped: u32, width: u32) {
    if rotation[0] == dropped {
        return;
    }
    let c = (1i64 << (width - 1)) - 1;
    let mut components: Vec<_> = rotation[1..].iter().map(|&level| i64::from(level) - c).collect();
    let square = 2 * c * c - components.iter().map(|x| x * x).sum::<i64>();
    components.insert(rotation[0] as usize, square.max(0).isqrt());
    let sign = if components.remove(dropped as usize) < 0 { -1 } else { 1 };
    for (level, component) in rotation[1..].iter_mut().zip(components) {
        *level = (sign * component + c) as u32;
    }
}
