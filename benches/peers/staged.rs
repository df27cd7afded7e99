//! The default transform encoder in safe Rust, cut into stages that the compiler vectorises: split
//! a chunk into columns, work on each column without branches, then pack.

use posewire::Transform;

use crate::common::scalar::{self, Slot, round};

const CHUNK: usize = 32;
const BYTES: usize = scalar::Default::BYTES;

pub(crate) fn encode(transforms: &[Transform], out: &mut [u8]) {
    let mut columns = [[0.0; CHUNK]; 7];
    let (mut axes, mut rotations) = ([[0; CHUNK]; 3], [0; CHUNK]);
    for (chunk, out) in transforms.chunks(CHUNK).zip(out.chunks_mut(CHUNK * BYTES)) {
        for (i, Transform { position: p, rotation: q, .. }) in chunk.iter().enumerate() {
            for (column, value) in columns.iter_mut().zip([p.x, p.y, p.z, q.x, q.y, q.z, q.w]) {
                column[i] = value;
            }
        }
        for (levels, values) in axes.iter_mut().zip(&columns) {
            for (level, value) in levels.iter_mut().zip(values) {
                *level = scalar::Default::quantize_axis(*value);
            }
        }
        let [.., x, y, z, w] = &columns;
        for (i, packed) in rotations.iter_mut().enumerate() {
            *packed = quantize_rotation(x[i], y[i], z[i], w[i]);
        }
        for (i, (transform, out)) in chunk.iter().zip(out.as_chunks_mut::<BYTES>().0).enumerate() {
            out[..4].copy_from_slice(&(axes[0][i] | axes[1][i] << 16).to_le_bytes());
            out[4..6].copy_from_slice(&(axes[2][i] as u16).to_le_bytes());
            out[6..10].copy_from_slice(&u32::to_le_bytes(rotations[i]));
            out[10] = transform.teleports as u8;
        }
    }
}

#[inline(always)]
fn quantize_rotation(x: f32, y: f32, z: f32, w: f32) -> u32 {
    let pick = |condition, yes: f32, no: f32| if condition { yes } else { no };
    let squared = x * x + y * y + z * z + w * w;
    let inverse = 1.0 / squared.sqrt();
    let [x, y, z, w] = [x * inverse, y * inverse, z * inverse, w * inverse];

    let (y_wins, w_wins) = (y.abs() > x.abs(), w.abs() > z.abs());
    let (first, second) = (pick(y_wins, y, x), pick(w_wins, w, z));
    let past_y = second.abs() > first.abs();
    let (past_x, past_z) = (past_y | y_wins, past_y & w_wins);

    let scale = Slot::FULL.scale.copysign(pick(past_y, second, first));
    let level = |value: f32| round(value * scale).wrapping_add(Slot::FULL.half) as u32;
    let packed = (u32::from(past_x) + u32::from(past_y) + u32::from(past_z))
        | level(pick(past_x, x, y)) << 2
        | level(pick(past_y, y, z)) << 12
        | level(pick(past_z, z, w)) << 22;
    const IDENTITY: u32 = 3 | 511 << 2 | 511 << 12 | 511 << 22;
    if (1e-12..=f32::MAX).contains(&squared) { packed } else { IDENTITY }
}
