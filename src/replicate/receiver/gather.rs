//! Finding the levels of many entities, for a batch that is dequantized at once.

use super::mirror::Mirror;
use crate::id_table;
use crate::record::{CHUNK_LEVELS, Layout};
use crate::replicate::rows::{RecordType, Rows};

/// Shorter runs of rows are copied together, which costs less than a call for each.
const SHORTEST_RUN: usize = 8;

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
            let run = self.run(rest, &mut guess);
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
    fn run(&self, ids: &[u32], guess: &mut usize) -> &'a [u32] {
        let mut run = || {
            let id = *ids.first().filter(|&&id| id != 0)?;
            let is_next = self.mirror.slots.get(*guess).is_some_and(|slot| slot.id == id);
            let first =
                if is_next { *guess } else { id_table::find(self.mirror.slot_of, id)? as usize };
            let (slots, records, rows) = (
                self.mirror.slots.get(first..)?,
                self.mirror.records.get(first..)?,
                self.row_of.get(first..)?,
            );
            let row = *rows.first()?;
            let all = ids.iter().zip(slots).zip(records.iter().zip(rows)).enumerate();
            let count = all
                .take_while(|&(nth, ((&id, slot), (records, &other)))| {
                    slot.id == id
                        && records & self.bit != 0
                        && other == row.wrapping_add(nth as u32)
                })
                .count();
            *guess = first + count.max(1);
            self.levels
                .get(self.kind.levels_at(row) as usize..)?
                .get(..count * self.kind.lanes as usize)
        };
        run().unwrap_or(&[])
    }
}
