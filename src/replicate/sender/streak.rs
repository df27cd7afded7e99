//! The common case on its own: one entity after another with a single record of one block, and
//! baselines from the last 64 ticks.
//!
//! It writes what [`Filler::write`] would, and stops at the first slot that is anything else. It
//! takes a batch at a time through four short loops, because one long loop spills its registers.

use posewire_simd::residual::{self, Model};
use posewire_simd::{Backend, Kernel, Lanes, run_kernel};

use super::fill::Filler;
use super::view::{Slot, Watch, flag, note_carried};
use crate::bits::BitWriter;
use crate::replicate::batch::{BATCH, Sources};
use crate::replicate::pool::Shelf;
use crate::replicate::timeline::{Pattern, Recent, padded};
use crate::replicate::wire::delta::{self, Baselines, Misses};
use crate::replicate::wire::op::{END_BITS, Op};

/// More than a gap and a joined record take, so that the last loop need not look for the end.
const ROOM: usize = 128 + END_BITS;

pub(super) struct Streak<'a, 'f, 'w> {
    pub backend: Backend,
    pub filler: &'a mut Filler<'f>,
    pub writer: &'a mut BitWriter<'w>,
    pub queue: &'a [u32],
    pub slots: &'a mut [Slot],
    pub watches: &'a [Watch],
    pub carried: &'a mut [u32],
    /// The type of the one record.
    pub record: usize,
}

/// What follows from the ticks at which an entity was sent.
struct Pace {
    sent: Pattern,
    ages: [u32; 3],
    stretch: [u32; 2],
}

impl Kernel for Streak<'_, '_, '_> {
    /// How many slots were written.
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> usize {
        let pool = self.filler.world.pool;
        let Some(&shelf) = pool.shelves.get(self.record) else { return 0 };
        let Some(&[model]) = pool.models(&shelf) else { return 0 };
        let mut pace = Pace { sent: Pattern::NONE, ages: [0; 3], stretch: [0; 2] };
        let (mut sources, mut misses, mut codes) =
            (Sources::EMPTY, [Misses::NONE; BATCH], [(0, 0); BATCH]);
        let mut written = 0;
        for batch in self.queue.chunks(BATCH) {
            if self.writer.remaining() < ROOM {
                break;
            }
            let found = self.find(&shelf, batch, &mut pace, &mut sources);
            sources.locate(&shelf, self.filler.world.places);
            for (at, misses) in misses.iter_mut().enumerate().take(found) {
                *misses = predict::<L>(&model, pool.levels, &sources, at).unwrap_or(Misses::NONE);
            }
            for (code, misses) in codes.iter_mut().zip(&misses).take(found) {
                *code = delta::encode_plain::<L>(&model, misses);
            }
            let sent = self.send(&model, batch.get(..found).unwrap_or_default(), &sources, &codes);
            written += sent;
            if sent < BATCH {
                break;
            }
        }
        written
    }
}

impl Streak<'_, '_, '_> {
    /// Finds the values and baselines of the slots at the front of `batch` that are the common
    /// case, and returns how many those are.
    #[inline(always)]
    fn find(&self, shelf: &Shelf, batch: &[u32], pace: &mut Pace, sources: &mut Sources) -> usize {
        let (world, tick, record) = (self.filler.world, self.filler.header.tick, self.record);
        let cells = world.roster.cells.get(shelf.first_row as usize..).unwrap_or_default();
        let mut find_one = |at: usize, index: usize| {
            let (slot, watch) = (self.slots.get(index)?, self.watches.get(index)?);
            if slot.shape.records != 1 << record || slot.has(flag::RESTED | flag::REMOVING) {
                return None;
            }
            let sent = slot.kept.recent_at(tick);
            if !pace.sent.matches(sent) {
                *pace = self.filler.pace(sent)?;
            }
            let row = world.pool.row(watch.entity as usize, record)?;
            let cell = cells.get(row as usize)?;
            let (changes, [a, b, c]) = (cell.changes.recent_at(tick), pace.ages);
            let back = [changes.count_under(a), changes.count_under(b), changes.count_under(c)];
            (back[2] < cell.held).then_some(())?;
            sources.set(at, row, cell.newest, back, pace.stretch)
        };
        let mut found = 0;
        while let Some(&index) = batch.get(found)
            && find_one(found, index as usize).is_some()
        {
            found += 1;
        }
        found
    }

    /// Appends the codes of `batch` while there is room, and returns for how many there was.
    #[inline(always)]
    fn send(
        &mut self,
        model: &Model,
        batch: &[u32],
        sources: &Sources,
        codes: &[(u64, u32)],
    ) -> usize {
        let Filler { header, spacing, mut cursor, .. } = *self.filler;
        let mut writer = core::mem::replace(self.writer, BitWriter::new(&mut []));
        let (mut sent, mut record_bits) = (0, 0);
        for (&index, &(code, bits)) in batch.iter().zip(codes) {
            let Some(slot) = self.slots.get_mut(index as usize) else { break };
            let keep = !header.sparse || header.tick.wrapping_sub(slot.kept.latest()) >= spacing;
            if index < cursor || writer.remaining() < ROOM {
                break;
            } else if bits != 0 && index == cursor && !header.sparse {
                // The operation for the very next slot is a single one.
                let _ = writer.write_wide(code << 1 | 1, bits + 1);
                record_bits += bits;
            } else {
                let (gap, keep) = (index - cursor, header.sparse.then_some(keep));
                let levels = self.filler.world.pool.levels;
                let rare = Rare {
                    writer,
                    gap,
                    keep,
                    code: (code, bits),
                    model,
                    levels,
                    sources,
                    at: sent,
                };
                let bits;
                (writer, bits) = run_kernel(self.backend, rare);
                let Some(bits) = bits else { break };
                record_bits += bits;
            }
            if keep {
                slot.kept.insert_beside(header.tick);
            }
            (slot.last_sent, slot.waited) = (header.tick, 0);
            slot.flags &= !flag::OWED;
            note_carried(self.carried, index);
            (cursor, sent) = (index + 1, sent + 1);
        }
        (*self.writer, self.filler.cursor) = (writer, cursor);
        if let Some(total) = self.filler.bits_by_type.get_mut(self.record) {
            total.add(record_bits.into());
        }
        sent
    }
}

#[inline(always)]
fn predict<L: Lanes>(
    model: &Model,
    levels: &[u32],
    sources: &Sources,
    at: usize,
) -> Option<Misses> {
    let (baselines, stretch) = sources.baselines(levels, at)?;
    let forecast = residual::forecast::<L>(model, baselines, stretch);
    Some(Misses::new::<L>(model, &forecast, sources.newest(levels, at)?))
}

/// Writes an entity of a batch that takes more than one short code, out of the loop's way.
struct Rare<'a, 'w> {
    writer: BitWriter<'w>,
    gap: u32,
    /// In a sparse packet.
    keep: Option<bool>,
    /// Of no bits if the record is not plain.
    code: (u64, u32),
    model: &'a Model,
    levels: &'a [u32],
    sources: &'a Sources,
    at: usize,
}

impl<'w> Kernel for Rare<'_, 'w> {
    /// The writer, and the bits of the record if it fits.
    type Output = (BitWriter<'w>, Option<u32>);

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Self::Output {
        let start = self.writer.position();
        let bits = self.write::<L>().filter(|_| self.writer.remaining() >= END_BITS);
        if bits.is_none() {
            self.writer.rewind(start);
        }
        (self.writer, bits)
    }
}

impl Rare<'_, '_> {
    #[inline(always)]
    fn write<L: Lanes>(&mut self) -> Option<u32> {
        Op::Delta { gap: self.gap }.write(&mut self.writer).ok()?;
        if let Some(keep) = self.keep {
            self.writer.write_bool(keep).ok()?;
        }
        let start = self.writer.position();
        if self.code.1 != 0 {
            self.writer.write_wide(self.code.0, self.code.1).ok()?;
        } else {
            let ([a, b, c], stretch) = self.sources.baselines(self.levels, self.at)?;
            let (baselines, new) = (
                Baselines { levels: [a, b, c], stretch },
                self.sources.newest(self.levels, self.at)?,
            );
            delta::write_record::<L>(
                core::array::from_ref(self.model),
                &baselines,
                new,
                &mut self.writer,
            )?;
        }
        Some((self.writer.position() - start) as u32)
    }
}

impl Filler<'_> {
    /// `None` unless the baselines are recent, and as many as the receiver now expects.
    #[inline(always)]
    fn pace(&self, sent: Recent) -> Option<Pace> {
        let (in_flight, ages) = sent.split(self.header.age);
        if self.usable(in_flight, ages) != self.baselines {
            return None;
        }
        let (sent, ages) = (Pattern::new(sent, ages), padded(ages, self.baselines));
        Some(Pace { sent, ages, stretch: delta::stretch(ages) })
    }
}
