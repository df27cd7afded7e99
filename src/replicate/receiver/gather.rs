//! Finding the newest levels of entities by their ids.

use super::mirror::Mirror;
use crate::id_table;
use crate::record::{CHUNK_LEVELS, records_per_chunk};
use crate::replicate::pool::{Pool, copy_levels};

#[inline(always)]
pub(super) fn newest_levels<'a>(
    mirror: &Mirror<'_>,
    pool: &Pool<'a>,
    index: usize,
    record: usize,
) -> Option<&'a [u32]> {
    let slot = mirror.slots.get(index).filter(|slot| slot.shape.records >> record & 1 != 0)?;
    pool.value(pool.shelves.get(record)?, pool.row(index, record)?, slot.newest.into())
}

/// Copies the levels of `ids` into `levels` until it is full or one is missing, and returns how
/// many records that made, and their levels. `guess` is the slot to try before the table.
pub(super) fn gather<'a>(
    mirror: &Mirror<'_>,
    pool: &Pool<'_>,
    record: usize,
    ids: &[u32],
    guess: &mut usize,
    levels: &'a mut [u32; CHUNK_LEVELS],
) -> (usize, &'a [u32]) {
    let lanes = pool.shelves.get(record).map_or(1, |shelf| shelf.lanes as usize).max(1);
    let (mut count, mut next) = (0, *guess);
    for (&id, to) in ids.iter().zip(levels.chunks_exact_mut(lanes)).take(records_per_chunk(lanes)) {
        let index = match mirror.slots.get(next) {
            Some(slot) if slot.id == id => Some(next),
            _ => id_table::find(mirror.slot_of, id).map(|index| index as usize),
        };
        let Some((index, from)) =
            index.and_then(|index| Some((index, newest_levels(mirror, pool, index, record)?)))
        else {
            break;
        };
        copy_levels(to, from);
        (count, next) = (count + 1, index + 1);
    }
    *guess = next + usize::from(count == 0);
    (count, levels.get(..count * lanes).unwrap_or_default())
}
