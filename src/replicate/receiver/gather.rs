//! Finding the levels of many entities, for a batch that is dequantized at once.

use super::mirror::Mirror;
use crate::id_table;
use crate::record::{CHUNK_LEVELS, Layout};
use crate::replicate::rows::{RecordType, Rows};

/// Shorter runs of rows are copied together, which costs less than a call for each.
const SHORTEST_RUN: usize = 8;

/// A run is followed this many entities at a time, which the compiler does in vectors.
const STRIDE: usize = 8;

/// One record type of a Receiver.
pub(super) struct Gather<'a> {
    mirror: &'a Mirror<'a>,
    kind: &'a RecordType,
    bit: u32,
    row_of: &'a [u32],
    levels: &'a [u32],
}

impl<'a> Gather<'a> {
    pub(super) fn new(mirror: &'a Mirror<'a>, rows: &Rows<'a>, layout: Layout<'_>) -> Option<Self> {
        let record = rows.find(layout)?;
        let (kind, bit) = (rows.types.get(record)?, 1u32.wrapping_shl(record as u32));
        Some(Self { mirror, kind, bit, row_of: rows.rows_of(record), levels: rows.levels })
    }

    /// Hands `batch` the levels of each stretch of `ids` that have the record, with the index of its
    /// first. Returns how many have it.
    pub(super) fn runs(&self, ids: &[u32], batch: &mut dyn FnMut(&[u32], usize)) -> usize {
        let (lanes, mut copies) = (self.kind.lanes as usize, [0; CHUNK_LEVELS]);
        let (mut next, mut guess, mut copied, mut found) = (0, 0, 0, 0);
        while let Some(rest) = ids.get(next..) {
            let run = self.run(rest, &mut guess).unwrap_or(&[]);
            let count = run.len().checked_div(lanes).unwrap_or(0);
            let room = copies.get_mut(copied * lanes..).and_then(|room| room.get_mut(..run.len()));
            match room.filter(|_| (1..SHORTEST_RUN).contains(&count)) {
                Some(room) => {
                    room.iter_mut().zip(run).for_each(|(to, from)| *to = *from);
                    copied += count;
                }
                None => {
                    let copies = copies.get(..copied * lanes).unwrap_or(&[]);
                    for (levels, first) in [(copies, next - copied), (run, next)] {
                        if !levels.is_empty() {
                            batch(levels, first);
                        }
                    }
                    copied = 0;
                }
            }
            (next, found) = (next + count.max(1), found + count);
        }
        found
    }

    /// The levels of the first of `ids`, and of those after it whose slots and rows follow its own.
    #[inline]
    fn run(&self, ids: &[u32], guess: &mut usize) -> Option<&'a [u32]> {
        let id = *ids.first().filter(|&&id| id != 0)?;
        let first = if self.mirror.ids.get(*guess) == Some(&id) {
            *guess
        } else {
            id_table::find(self.mirror.slot_of, id)? as usize
        };
        let (held, records, rows) = (
            self.mirror.ids.get(first..)?,
            self.mirror.records.get(first..)?,
            self.row_of.get(first..)?,
        );
        let (row, mut count) = (*rows.first()?, 0);
        // Not zero unless the entity `nth` goes on with the run.
        let breaks = |nth: usize, [id, held, records, other]: [u32; 4]| {
            (id ^ held) | (self.bit & !records) | (other ^ row.wrapping_add(nth as u32))
        };
        while let [Some(ids), Some(held), Some(records), Some(rows)] =
            [ids, held, records, rows].map(|column| column.get(count..)?.first_chunk::<STRIDE>())
            && (ids.iter().zip(held).zip(records.iter().zip(rows)).zip(count..)).fold(
                0,
                |any, (((&id, &held), (&records, &row)), nth)| {
                    any | breaks(nth, [id, held, records, row])
                },
            ) == 0
        {
            count += STRIDE;
        }
        while let [Some(&id), Some(&held), Some(&records), Some(&row)] =
            [ids, held, records, rows].map(|column| column.get(count))
            && breaks(count, [id, held, records, row]) == 0
        {
            count += 1;
        }
        *guess = first + count.max(1);
        self.levels
            .get(self.kind.levels_at(row) as usize..)?
            .get(..count * self.kind.lanes as usize)
    }
}
