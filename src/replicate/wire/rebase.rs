//! Restating a baseline's rotations so that they drop the same component as the new value.
//!
//! Without this, a turn that makes another component the largest would look like a jump in all
//! three lanes, for as long as baselines from before it are in use.

use posewire_simd::residual::{BLOCK, Block, Model};

/// Block `index` of each baseline, with every rotation that reaches into it dropping the
/// component that `target` drops. Their dropped indices stay as they were.
#[inline(never)]
pub(super) fn rebased(
    models: &[Model],
    index: usize,
    baselines: [&[u32]; 3],
    target: &[u32],
) -> Option<[Block; 3]> {
    let start = index * BLOCK;
    let block_of = |levels: &[u32]| levels.get(start..)?.first_chunk().copied();
    let mut blocks = [block_of(baselines[0])?, block_of(baselines[1])?, block_of(baselines[2])?];

    // Bit `i` is lane `start - 3 + i`: a rotation may begin in the block before.
    let dropped_in = |index: usize| models.get(index).map_or(0, |model| u32::from(model.dropped));
    let mut rotations = dropped_in(index.wrapping_sub(1)) >> (BLOCK - 3) | dropped_in(index) << 3;
    while rotations != 0 {
        let offset = rotations.trailing_zeros() as usize;
        rotations &= rotations - 1;
        let lane = (start + offset).checked_sub(3)?;
        let wanted = *target.get(lane)?;
        let unused_bits = models.get((lane + 1) / BLOCK)?.unused_bits.get((lane + 1) % BLOCK)?;
        let centre = (u32::MAX >> 1).wrapping_shr((*unused_bits).into());
        for (block, levels) in blocks.iter_mut().zip(baselines) {
            let rotation: &[u32; 4] = levels.get(lane..)?.first_chunk()?;
            for (component, level) in turn(*rotation, wanted, centre).into_iter().enumerate() {
                if let Some(place) = block.get_mut((offset + component).wrapping_sub(2)) {
                    *place = level;
                }
            }
        }
    }
    Some(blocks)
}

/// The three levels that `rotation` has when it drops component `wanted`. They may lie outside
/// the lanes' range, which does a baseline no harm.
#[inline]
fn turn([dropped, a, b, c]: [u32; 4], wanted: u32, centre: u32) -> [u32; 3] {
    let [a, b, c] = [a, b, c].map(|level| level.wrapping_sub(centre));
    // The levels reach 1/√2 at `centre`, so a unit quaternion's squares sum to twice its square.
    let whole = centre.wrapping_mul(centre).wrapping_mul(2);
    let rest = [a, b, c].into_iter().fold(whole, |rest, x| rest.saturating_sub(x.wrapping_mul(x)));
    // Which component is dropped cannot be predicted, so they are moved by table and not by branch.
    let parts = [a, b, c, rest.isqrt()];
    let pick = |table: &[[u8; 4]; 4], row: u32, from: [u32; 4]| {
        let row = table.get(row as usize % 4).copied().unwrap_or_default();
        row.map(|at| from.get(usize::from(at % 4)).copied().unwrap_or(0))
    };
    let [a, b, c, leaving] = pick(&DROP, wanted, pick(&RESTORE, dropped, parts));
    let sign = ((leaving as i32) >> 31) as u32;
    [a, b, c].map(|x| centre.wrapping_add((x ^ sign).wrapping_sub(sign)))
}

/// By dropped index: where x, y, z and w are among the three kept components and the dropped one.
const RESTORE: [[u8; 4]; 4] = [[3, 0, 1, 2], [0, 3, 1, 2], [0, 1, 3, 2], [0, 1, 2, 3]];
/// The inverse.
const DROP: [[u8; 4]; 4] = [[1, 2, 3, 0], [0, 2, 3, 1], [0, 1, 3, 2], [0, 1, 2, 3]];
