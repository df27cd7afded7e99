//! Writing due slots into one packet.

use posewire_simd::Lanes;

use super::view::{Slot, Watch, flag};
use crate::bits::BitWriter;
use crate::record::Manifest;
use crate::replicate::history::World;
use crate::replicate::parts::Long;
use crate::replicate::pool::{same_levels, set_bits};
use crate::replicate::timeline::padded;
use crate::replicate::wire::delta::{self, Baselines};
use crate::replicate::wire::header::Header;
use crate::replicate::wire::op::{END_BITS, MAX_BASELINES, Op, Removal};
use crate::replicate::wire::whole::{self, Introduction};
use crate::tick::is_after;

/// More bytes than a packet ever has before its first entity's records.
const MOST_FRAMING_BYTES: usize = 96;

/// A packet that is being filled.
pub(super) struct Filler<'a> {
    pub world: World<'a>,
    pub header: Header,
    /// How many baselines of an entity the receiver keeps.
    ring: u32,
    /// The fewest ticks between two of them.
    pub spacing: u32,
    pub bits_by_type: &'a mut [Long],
    /// The slot that a gap of 0 names.
    pub cursor: u32,
    /// How many baselines the receiver expects of a delta.
    pub baselines: u32,
    /// The bits of each record of the entity in hand, which count once all of it fits.
    record_bits: [u32; Manifest::MAX_TYPES],
}

/// Why an attempt to write an entity failed.
enum Setback {
    NoRoom,
    /// The History no longer holds the oldest of the baselines.
    Forgotten,
}

impl<'a> Filler<'a> {
    #[inline(always)]
    pub(super) const fn new(
        world: World<'a>,
        header: Header,
        ring: u32,
        spacing: u32,
        bits_by_type: &'a mut [Long],
    ) -> Self {
        let (cursor, baselines, record_bits) = (0, MAX_BASELINES, [0; Manifest::MAX_TYPES]);
        Self { world, header, ring, spacing, bits_by_type, cursor, baselines, record_bits }
    }

    /// Writes one slot, or nothing if it does not fit. With `alone`, it is all that the packet
    /// holds so far.
    #[inline(always)]
    pub(super) fn write<L: Lanes>(
        &mut self,
        writer: &mut BitWriter<'_>,
        (index, slot, watch): (u32, &mut Slot, &Watch),
        alone: bool,
    ) -> bool {
        let (tick, entity, start) = (self.header.tick, watch.entity as usize, writer.position());
        let kept = slot.kept.seen_from(tick);
        let (in_flight, ages) = kept.split(self.header.age);
        let keep = !self.header.sparse
            || kept.is_empty()
            || tick.wrapping_sub(slot.kept.latest()) >= self.spacing;
        if slot.has(flag::RESTED)
            && ages[0] != 0
            && is_after(tick.wrapping_sub(ages[0]), slot.rest[1])
        {
            slot.flags &= !flag::RESTED;
        }

        let mut baselines = self.usable(in_flight, ages);
        loop {
            let outcome = self.begin(writer, index, slot).and_then(
                #[inline(always)]
                |gap| match baselines {
                    _ if slot.has(flag::REMOVING) => write_removal(writer, gap, slot),
                    0 => self.write_whole(writer, gap, slot, entity, keep),
                    _ => {
                        self.begin_delta(writer, gap, baselines, keep).ok_or(Setback::NoRoom)?;
                        self.write_deltas::<L>(writer, slot, entity, padded(ages, baselines))
                    }
                },
            );
            match outcome {
                Ok(()) if writer.remaining() >= END_BITS => break,
                Err(Setback::Forgotten) if baselines > 0 => baselines -= 1,
                // A delta can be longer than the whole, which may still fit.
                _ if alone && baselines > 0 => baselines = 0,
                _ => {
                    writer.rewind(start);
                    return false;
                }
            }
            writer.rewind(start);
        }

        self.cursor = index + 1;
        if !slot.has(flag::REMOVING) {
            self.baselines = if baselines > 0 { baselines } else { self.baselines };
            self.count_records(slot.shape.records);
            if keep && !self.header.one_way {
                slot.kept = kept;
                slot.kept.insert(tick);
            }
        }
        (slot.last_sent, slot.waited) = (tick, 0);
        slot.flags &= !if self.header.one_way { flag::OWED | flag::RESTED } else { flag::OWED };
        true
    }

    /// How many of the baselines of these ages are worth using. If the entity is long overdue by
    /// its own pace, it has rested, and the line through them says nothing.
    #[inline(always)]
    pub(super) fn usable(&self, in_flight: u32, [newest, second, oldest]: [u32; 3]) -> u32 {
        let worthwhile = if second == 0 || newest > self.header.age + 4 + 2 * (second - newest) {
            u32::from(newest != 0)
        } else {
            MAX_BASELINES - u32::from(oldest == 0)
        };
        worthwhile.min(self.ring.saturating_sub(in_flight))
    }

    /// Writes what must precede the slot's own operation, and returns its gap.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn begin(&self, writer: &mut BitWriter<'_>, index: u32, slot: &Slot) -> Result<u32, Setback> {
        if slot.flags & (flag::RESTED | flag::REMOVING) == flag::RESTED {
            let [first, last] = slot.rest;
            let (age, length) = (self.header.tick.wrapping_sub(last), last.wrapping_sub(first));
            put(writer, Op::Rest { age, length })?;
        }
        match index.checked_sub(self.cursor) {
            Some(gap) => Ok(gap),
            None => put(writer, Op::Rewind).map(|()| index),
        }
    }

    #[inline(always)]
    fn begin_delta(
        &self,
        writer: &mut BitWriter<'_>,
        gap: u32,
        baselines: u32,
        keep: bool,
    ) -> Option<()> {
        if baselines != self.baselines {
            put(writer, Op::Baselines(baselines)).ok()?;
        }
        put(writer, Op::Delta { gap }).ok()?;
        if self.header.sparse {
            writer.write_bool(keep).ok()?;
        }
        Some(())
    }

    #[inline(always)]
    fn write_deltas<L: Lanes>(
        &mut self,
        writer: &mut BitWriter<'_>,
        slot: &Slot,
        entity: usize,
        ages: [u32; 3],
    ) -> Result<(), Setback> {
        let (records, stretch) = (slot.shape.records, delta::stretch(ages));
        let World { pool, places, .. } = self.world;
        for record in set_bits(records) {
            let (shelf, row, cell) = self.world.record(entity, record).ok_or(Setback::Forgotten)?;
            let from = |place: u32| pool.levels.get(shelf.offset(row, place)..);
            let at = |age: u32| from(cell.place_at(self.header.tick.wrapping_sub(age), places)?);
            let (Some(newest), Some(second), Some(oldest), Some(levels), Some(models)) =
                (at(ages[0]), at(ages[1]), at(ages[2]), from(cell.newest), pool.models(shelf))
            else {
                return Err(Setback::Forgotten);
            };

            let start = writer.position();
            let mut changed = true;
            if !records.is_power_of_two() {
                let own = ..shelf.lanes as usize;
                changed =
                    !newest.get(own).zip(levels.get(own)).is_some_and(|(a, b)| same_levels(a, b));
                writer.write_bool(changed).map_err(|_| Setback::NoRoom)?;
            }
            if changed {
                let baselines = Baselines { levels: [newest, second, oldest], stretch };
                delta::write_record::<L>(models, &baselines, levels, writer)
                    .ok_or(Setback::NoRoom)?;
            }
            self.note_bits(record, (writer.position() - start) as u32);
        }
        Ok(())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn write_whole(
        &mut self,
        writer: &mut BitWriter<'_>,
        gap: u32,
        slot: &Slot,
        entity: usize,
        keep: bool,
    ) -> Result<(), Setback> {
        let Header { sparse, one_way, .. } = self.header;
        let pool = self.world.pool;
        put(writer, Op::Whole { gap })?;
        writer.write_bits(keep.into(), sparse.into()).map_err(|_| Setback::NoRoom)?;
        Introduction { id: slot.id, shape: slot.shape, generation: slot.generation }
            .write(pool.shelves.len() as u32, one_way, writer)
            .map_err(|_| Setback::NoRoom)?;
        for record in set_bits(slot.shape.records) {
            let (shelf, row, cell) = self.world.record(entity, record).ok_or(Setback::NoRoom)?;
            let found = pool.models(shelf).zip(pool.value(shelf, row, cell.newest));
            let (models, levels) = found.ok_or(Setback::NoRoom)?;
            whole::write_record(models, levels, writer).map_err(|_| Setback::NoRoom)?;
            self.note_bits(record, shelf.bits);
        }
        Ok(())
    }

    #[inline(always)]
    fn note_bits(&mut self, record: usize, bits: u32) {
        if let Some(noted) = self.record_bits.get_mut(record) {
            *noted = bits;
        }
    }

    #[inline(always)]
    fn count_records(&mut self, records: u32) {
        for record in set_bits(records) {
            if let Some((total, &bits)) =
                self.bits_by_type.get_mut(record).zip(self.record_bits.get(record))
            {
                total.add(bits.into());
            }
        }
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn put(writer: &mut BitWriter<'_>, op: Op) -> Result<(), Setback> {
    op.write(writer).map_err(|_| Setback::NoRoom)
}

#[inline(always)]
fn write_removal(writer: &mut BitWriter<'_>, gap: u32, slot: &Slot) -> Result<(), Setback> {
    let why = if slot.has(flag::LEFT) { Removal::Left } else { Removal::Despawned };
    put(writer, Op::Remove { gap, why })
}

/// The bytes of a packet that holds nothing but the slot, whole, or nothing at all.
#[cold]
pub(super) fn bytes_alone(
    world: &World<'_>,
    header: &Header,
    manifest: Option<u64>,
    slot: Option<(u32, &Slot)>,
) -> usize {
    let mut scratch = [0; MOST_FRAMING_BYTES];
    let mut writer = BitWriter::new(&mut scratch);
    let _ = header.write(manifest, &mut writer);
    let Some((index, slot)) = slot else { return (writer.position() + END_BITS).div_ceil(8) };
    let bare = Slot { shape: whole::Shape { records: 0, ..slot.shape }, ..*slot };
    let mut filler = Filler::new(*world, *header, 0, 1, &mut []);
    let _ = filler.begin(&mut writer, index, slot);
    let _ = filler.write_whole(&mut writer, index, &bare, 0, true);
    let shelves = set_bits(slot.shape.records).filter_map(|record| world.pool.shelves.get(record));
    let records: usize = shelves.map(|shelf| shelf.bits as usize).sum();
    (writer.position() + records + END_BITS).div_ceil(8)
}
