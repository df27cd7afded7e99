//! The common case on its own: one entity after another with a single record, and baselines from
//! the last 64 ticks. It writes what [`Filler::write`] would, in a loop small enough to stay in
//! registers, and stops at the first slot that is anything else.

use posewire_simd::residual::Model;
use posewire_simd::{Kernel, Lanes};

use super::fill::Filler;
use super::view::{Slot, Watch, flag, note_carried};
use crate::bits::BitWriter;
use crate::replicate::attempt;
use crate::replicate::pool::{Shelf, place_before};
use crate::replicate::timeline::{Recent, padded};
use crate::replicate::wire::delta::{self, Baselines};
use crate::replicate::wire::op::{END_BITS, Op};

pub(super) struct Streak<'a, 'f, 'w> {
    pub filler: &'a mut Filler<'f>,
    pub writer: &'a mut BitWriter<'w>,
    pub queue: &'a [u32],
    pub slots: &'a mut [Slot],
    pub watches: &'a [Watch],
    pub carried: &'a mut [u32],
    /// The type of the one record.
    pub record: usize,
}

/// What follows from the ticks at which an entity was sent. Neighbours mostly share it.
struct Pace {
    /// Those ticks, as far back as matters, and the mask for that.
    sent: Recent,
    reach: u64,
    ages: [u32; 3],
    stretch: [u32; 2],
}

impl Kernel for Streak<'_, '_, '_> {
    /// How many slots were written.
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        let pool = self.filler.world.pool;
        let Some(&shelf) = pool.shelves.get(self.record) else { return 0 };
        match pool.models(&shelf) {
            // A copy of the loop for records of one block, whose model then stays in registers.
            Some(&[model]) => self.write::<L>(shelf, &[model]),
            Some(models) => self.write::<L>(shelf, models),
            None => 0,
        }
    }
}

impl Streak<'_, '_, '_> {
    #[inline(always)]
    fn write<L: Lanes>(self, shelf: Shelf, models: &[Model]) -> usize {
        let Self { filler, writer, queue, slots, watches, carried, record } = self;
        let (world, header, spacing) = (filler.world, filler.header, filler.spacing);
        let cells = world.roster.cells.get(shelf.first_row as usize..).unwrap_or_default();
        let mut pace = Pace { sent: Recent(1), reach: 0, ages: [0; 3], stretch: [0; 2] };
        let (mut cursor, mut written) = (filler.cursor, 0);
        let (start, mut framing) = (writer.position(), 0);
        let mut local = core::mem::replace(writer, BitWriter::new(&mut []));
        let mut mark = local.mark();

        for &index in queue {
            let step = attempt(
                #[inline(always)]
                || {
                    let (slot, watch) =
                        (slots.get_mut(index as usize)?, watches.get(index as usize)?);
                    if slot.shape.records != 1 << record || slot.has(flag::RESTED | flag::REMOVING)
                    {
                        return None;
                    }
                    let sent = slot.kept.recent_at(header.tick);
                    if sent.0 & pace.reach != pace.sent.0 {
                        pace = filler.pace(sent)?;
                    }

                    let row = world.pool.row(watch.entity as usize, record)?;
                    let cell = cells.get(row as usize)?;
                    let changes = cell.changes.recent_at(header.tick);
                    let [a, b, c] = pace.ages;
                    let back =
                        [changes.count_under(a), changes.count_under(b), changes.count_under(c)];
                    if back[2] >= cell.held {
                        return None;
                    }
                    let value = |back: u32| {
                        world.pool.blocks(
                            &shelf,
                            row,
                            place_before(cell.newest, back, world.places),
                            models,
                        )
                    };
                    let levels = [value(back[0])?, value(back[1])?, value(back[2])?];

                    let keep =
                        !header.sparse || header.tick.wrapping_sub(slot.kept.latest()) >= spacing;
                    let mut prefix = (u64::from(keep && header.sparse), u32::from(header.sparse));
                    match index.checked_sub(cursor)? {
                        0 => prefix = (prefix.0 << 1 | 1, prefix.1 + 1),
                        gap => Op::Delta { gap }.write(&mut local).ok()?,
                    }
                    let op_bits = local.position() - mark.position() + prefix.1 as usize;
                    let baselines = Baselines { levels, stretch: pace.stretch };
                    delta::write_record::<L>(models, &baselines, value(0)?, prefix, &mut local)?;
                    if local.remaining() < END_BITS {
                        return None;
                    }

                    if keep {
                        slot.kept.insert_after(sent, header.tick);
                    }
                    (slot.last_sent, slot.waited) = (header.tick, 0);
                    slot.flags &= !flag::OWED;
                    note_carried(carried, index);
                    Some(op_bits)
                },
            );
            let Some(op_bits) = step else { break };
            (cursor, written, framing, mark) =
                (index + 1, written + 1, framing + op_bits, local.mark());
        }

        local.rewind(mark);
        *writer = local;
        filler.cursor = cursor;
        if let Some(total) = filler.bits_by_type.get_mut(record) {
            total.add((writer.position() - start - framing) as u64);
        }
        written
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
        let reach = Recent::reach(ages);
        let ages = padded(ages, self.baselines);
        Some(Pace { sent: Recent(sent.0 & reach), reach, ages, stretch: delta::stretch(ages) })
    }
}
