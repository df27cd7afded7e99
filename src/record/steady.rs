//! A dead band, applied to a batch of records.

use core::ops::Range;

use super::{Layout, Role};
use crate::Quat;
use crate::quantize::DeadBand;

/// Puts back the levels that the dead band holds, a lane at a time across all the records.
pub(super) fn hold(
    layout: Layout<'_>,
    dead_band: DeadBand,
    records: Range<usize>,
    previous: &[u32],
    levels: &mut [u32],
    value: impl Fn(usize, usize) -> Option<f64> + Copy,
) {
    let size = layout.level_count().max(1);
    for (at, lane) in layout.columns() {
        let pairs = previous.chunks_exact(size).zip(levels.chunks_exact_mut(size));
        let pairs = records.clone().zip(pairs);
        match lane.role {
            Role::Range(range) => {
                let holds = dead_band.for_numbers(range);
                for (record, (old, new)) in pairs {
                    if let (Some(&old), Some(new)) = (old.get(at), new.get_mut(at))
                        && old != *new
                        && holds(old, *new, move || value(record, at))
                    {
                        *new = old;
                    }
                }
            }
            Role::Component(rotation) => {
                let holds = dead_band.for_rotations(rotation);
                for (record, (old, new)) in pairs {
                    let part = move |index| value(record, at + index).map(|part| part as f32);
                    let given = move || Some(Quat::new(part(0)?, part(1)?, part(2)?, part(3)?));
                    if let Some(&old) = old.get(at..).and_then(<[u32]>::first_chunk)
                        && let Some(new) = new.get_mut(at..).and_then(<[u32]>::first_chunk_mut)
                        && old != *new
                        && holds(old, *new, given)
                    {
                        *new = old;
                    }
                }
            }
            _ => {}
        }
    }
}
