//! Reading a packet through to its end, without changing anything that the game can see.
//!
//! Deltas are decoded into each entity's spare place. Whole entities, which may have no place
//! yet, are only measured.

use posewire_simd::{Backend, Kernel, Lanes, run_kernel};

use super::mirror::{MirrorMut, Staged};
use super::span::{Observer, Part};
use super::streak::Streak;
use crate::bits::BitReader;
use crate::record::{Layout, Manifest};
use crate::replicate::error::{ReadError, ReadErrorKind};
use crate::replicate::pool::{Pool, PoolMut, place_after, same_levels, set_bits};
use crate::replicate::wire::delta::{self, Baselines};
use crate::replicate::wire::header::Header;
use crate::replicate::wire::op::{MAX_BASELINES, Op, Removal};
use crate::replicate::wire::whole::{self, Introduction};

/// A packet that has passed.
#[derive(Clone, Copy)]
pub(super) struct Checked {
    /// How many operations are staged.
    pub staged: usize,
    /// Whether any of them is not a delta.
    pub reshapes: bool,
    pub complete: bool,
}

/// How far the check of a packet has come.
pub(super) struct Progress {
    /// The slot that a gap of 0 names.
    pub cursor: u32,
    /// How many baselines a delta has.
    pub baselines: u32,
    pub staged: usize,
}

pub(super) struct Check<'a, O> {
    pub backend: Backend,
    pub mirror: MirrorMut<'a>,
    pub pool: PoolMut<'a>,
    pub places: usize,
    pub header: Header,
    /// The packet begins a connection, so that nothing held counts.
    pub fresh: bool,
    /// Differs from that of every recent check.
    pub number: u32,
    /// Stands behind the header.
    pub reader: BitReader<'a>,
    pub observer: O,
}

impl<O: Observer> Kernel for Check<'_, O> {
    type Output = Result<Checked, ReadError>;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Self::Output {
        let (reader, tick) = (&mut self.reader.clone(), self.header.tick);
        self.observer.part(0, Part::Header { tick }, reader.position());
        let mut rows_gained = [0; Manifest::MAX_TYPES];
        let mut levels = [0; Layout::MAX_LEVELS];
        let mut progress = Progress { cursor: 0, baselines: MAX_BASELINES, staged: 0 };
        let (mut reshapes, mut rest) = (false, [tick; 2]);
        loop {
            let position = reader.position();
            let refusal = |kind| ReadError { kind, position };
            let op = Op::read(reader)?;
            let (Op::Delta { gap } | Op::Whole { gap } | Op::Remove { gap, .. }) = op else {
                match op {
                    Op::Baselines(count) => progress.baselines = count,
                    Op::Rest { age, length } => {
                        let last = tick.wrapping_sub(age);
                        rest = [last.wrapping_sub(length), last];
                    }
                    Op::End { complete } => {
                        self.end(reader, &rows_gained)?;
                        return Ok(Checked { staged: progress.staged, reshapes, complete });
                    }
                    _ => progress.cursor = 0,
                }
                self.observer.part(0, Part::Control, reader.position());
                continue;
            };

            let index = progress.cursor.saturating_add(gap);
            let slot = self.mirror.slots.get_mut(index as usize);
            let slot = slot.ok_or(refusal(ReadErrorKind::EntitiesFull))?;
            if core::mem::replace(&mut slot.check, self.number) == self.number {
                return Err(refusal(ReadErrorKind::Malformed));
            }
            let (id, records) = if self.fresh { (0, 0) } else { (slot.id, slot.shape.records) };
            let keep =
                matches!(op, Op::Remove { .. }) || !self.header.sparse || reader.read_bool()?;

            let (kind, detail) = if let Op::Delta { .. } = op {
                let unknown = refusal(ReadErrorKind::UnknownBaseline);
                if id == 0 {
                    return Err(unknown);
                }
                self.observer.part(id, Part::Delta, reader.position());
                let entity = (index as usize, progress.baselines);
                (Staged::DELTA, self.deltas::<L>(reader, entity, &mut levels, unknown)?)
            } else if let Op::Remove { why, .. } = op {
                self.observer.part(id, Part::Removal, reader.position());
                (if why == Removal::Left { Staged::LEAVE } else { Staged::DESPAWN }, 0)
            } else {
                let start = u32::try_from(reader.position());
                let (pool, one_way) = (self.pool.shared(), self.header.one_way);
                let (records, end) = whole(reader.clone(), pool, one_way, &mut self.observer)?;
                reader.skip(end - reader.position())?;
                count_rows(&mut rows_gained, records, 1);
                (Staged::WHOLE, start.map_err(|_| refusal(ReadErrorKind::Malformed))?)
            };
            if kind != Staged::DELTA {
                count_rows(&mut rows_gained, records, -1);
                reshapes = true;
            }

            let staged = self.mirror.staged.get_mut(progress.staged);
            *staged.ok_or(refusal(ReadErrorKind::Malformed))? =
                Staged { slot: index, kind, keep: keep.into(), detail, rest };
            progress.staged += 1;
            (progress.cursor, rest) = (index + 1, [tick; 2]);

            // With one lane there is little to gain, and a microcontroller is spared the code.
            let next_follows = kind == Staged::DELTA && reader.peek() & 1 != 0;
            if L::WIDTH > 1 && !O::ACTIVE && next_follows && records.is_power_of_two() {
                run_kernel(
                    self.backend,
                    Streak {
                        backend: self.backend,
                        slots: self.mirror.slots,
                        staged: self.mirror.staged,
                        pool: self.pool.reborrow(),
                        places: self.places as u32,
                        header: self.header,
                        number: self.number,
                        progress: &mut progress,
                        reader,
                        record: records.ilog2() as usize,
                    },
                );
            }
        }
    }
}

impl<O: Observer> Check<'_, O> {
    /// Decodes a slot's records from `count` baselines, by way of `levels`, and returns the types
    /// that differ from its newest values.
    #[inline(always)]
    fn deltas<L: Lanes>(
        &mut self,
        reader: &mut BitReader<'_>,
        (index, count): (usize, u32),
        levels: &mut [u32; Layout::MAX_LEVELS],
        unknown: ReadError,
    ) -> Result<u32, ReadError> {
        let slot = self.mirror.slots.get(index).ok_or(unknown)?;
        let (places, ages) =
            slot.baselines(&self.header, count, self.places as u32).ok_or(unknown)?;
        let (records, stretch) = (slot.shape.records, delta::stretch(ages));
        let (newest, spare) =
            (slot.newest.into(), place_after(slot.newest.into(), self.places as u32));

        let mut changed = 0;
        for record in set_bits(records) {
            let pool = self.pool.shared();
            let (shelf, row) =
                pool.shelves.get(record).zip(pool.row(index, record)).ok_or(unknown)?;
            let from = |place| pool.levels.get(shelf.offset(row, place)..).ok_or(unknown);
            let baselines = Baselines {
                levels: [from(places[0])?, from(places[1])?, from(places[2])?],
                stretch,
            };

            self.observer.record(record);
            if records.is_power_of_two() || reader.read_bool()? {
                let models = pool.models(shelf).ok_or(unknown)?;
                delta::read_record::<L, O>(models, &baselines, levels, reader, &mut self.observer)?;
            } else {
                self.observer.lane(None, reader.position());
                let unchanged = pool.value(shelf, row, places[0]).ok_or(unknown)?;
                levels.iter_mut().zip(unchanged).for_each(|(to, from)| *to = *from);
            }
            let levels = levels.get(..shelf.lanes as usize).ok_or(unknown)?;
            self.observer.update(slot.shape.parent, levels);
            let same = same_levels(levels, pool.value(shelf, row, newest).ok_or(unknown)?);
            changed |= u32::from(!same) << record;
            self.pool.put(record, row, spare, levels);
        }
        Ok(changed)
    }

    /// Checks that the packet ends here, and that its records will fit.
    #[inline(always)]
    fn end(&mut self, reader: &BitReader<'_>, rows_gained: &[i64]) -> Result<(), ReadError> {
        let position = reader.position();
        if reader.remaining() >= 8 || reader.peek() != 0 {
            return Err(ReadError { kind: ReadErrorKind::Malformed, position });
        }
        self.observer.part(0, Part::End, position + reader.remaining());
        for (record, (shelf, gained)) in self.pool.shelves.iter().zip(rows_gained).enumerate() {
            let taken = if self.fresh { 0 } else { shelf.rows_taken };
            if i64::from(taken) + gained > shelf.rows.into() {
                let kind = ReadErrorKind::RecordsFull { record: record as u8 };
                return Err(ReadError { kind, position });
            }
        }
        Ok(())
    }
}

/// Passes over a whole entity, and returns its record types and where it ends.
#[inline(never)]
fn whole<O: Observer>(
    mut reader: BitReader<'_>,
    pool: Pool<'_>,
    one_way: bool,
    observer: &mut O,
) -> Result<(u32, usize), ReadError> {
    let malformed = ReadError { kind: ReadErrorKind::Malformed, position: reader.position() };
    let types = pool.shelves.len() as u32;
    let Introduction { id, shape, .. } = Introduction::read(types, one_way, &mut reader)?;
    if id == 0 {
        return Err(malformed);
    }
    observer.part(id, Part::Whole, reader.position());
    for record in set_bits(shape.records) {
        let shelf = pool.shelves.get(record).ok_or(malformed)?;
        if !O::ACTIVE {
            reader.skip(shelf.bits as usize)?;
            continue;
        }
        observer.record(record);
        let mut levels = [0; Layout::MAX_LEVELS];
        let widths = whole::widths(pool.models(shelf).ok_or(malformed)?);
        for (lane, (width, level)) in widths.zip(&mut levels).enumerate() {
            *level = reader.read_bits(width)?;
            observer.lane(Some(lane), reader.position());
        }
        observer.update(shape.parent, levels.get(..shelf.lanes as usize).ok_or(malformed)?);
    }
    Ok((shape.records, reader.position()))
}

fn count_rows(rows: &mut [i64], records: u32, change: i64) {
    for record in set_bits(records) {
        if let Some(count) = rows.get_mut(record) {
            *count += change;
        }
    }
}
