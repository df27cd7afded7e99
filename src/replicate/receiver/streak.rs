//! The common case on its own: one delta after another, for entities with a single record and
//! baselines from the last 64 ticks. It stages what the general check would, in a loop small enough
//! to stay in registers, and stops before the first operation that is anything else, or faulty.

use posewire_simd::residual::{BLOCK, Model};
use posewire_simd::{Kernel, Lanes};

use super::check::Progress;
use super::mirror::{Slot, Staged};
use crate::bits::BitReader;
use crate::record::Layout;
use crate::replicate::attempt;
use crate::replicate::pool::{PoolMut, Shelf, copy_levels, place_after, place_before, same_levels};
use crate::replicate::timeline::{Recent, padded};
use crate::replicate::wire::delta::{self, Baselines};
use crate::replicate::wire::header::Header;
use crate::replicate::wire::op::Op;

pub(super) struct Streak<'a, 'p> {
    pub slots: &'a mut [Slot],
    pub staged: &'a mut [Staged],
    pub pool: PoolMut<'a>,
    pub places: u32,
    pub header: Header,
    pub number: u32,
    pub progress: &'a mut Progress,
    pub reader: &'a mut BitReader<'p>,
    /// The type of the one record.
    pub record: usize,
}

/// What follows from the ticks at which an entity's baselines came. Neighbours mostly share it.
struct Pace {
    /// Those ticks, as far back as matters, and the mask for that.
    kept: Recent,
    reach: u64,
    /// How far each baseline lies behind the newest kept value.
    back: [u32; 3],
    stretch: [u32; 2],
}

impl Pace {
    #[inline(always)]
    fn new(kept: Recent, age: u32, count: u32) -> Option<Self> {
        let (in_flight, ages) = kept.split(age);
        let reach = Recent::reach(ages);
        let (ages, back) = (padded(ages, count), padded([0, 1, 2], count).map(|at| in_flight + at));
        let stretch = delta::stretch(ages);
        (ages[2] != 0).then_some(Self { kept: Recent(kept.0 & reach), reach, back, stretch })
    }
}

impl Kernel for Streak<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let Some(&shelf) = self.pool.shelves.get(self.record) else { return };
        let models = &*core::mem::take(&mut self.pool.models);
        match shelf.models_in(models) {
            // A copy of the loop for records of one full block, which then stays in registers.
            Some(&[model]) if shelf.lanes as usize == BLOCK => {
                self.read::<L>(shelf, &[model], BLOCK, &mut [0; BLOCK]);
            }
            Some(models) => {
                self.read::<L>(shelf, models, shelf.lanes as usize, &mut [0; Layout::MAX_LEVELS]);
            }
            None => {}
        }
    }
}

impl Streak<'_, '_> {
    #[inline(always)]
    fn read<L: Lanes>(self, shelf: Shelf, models: &[Model], lanes: usize, new: &mut [u32]) {
        let Self { slots, staged, pool, places, header, number, progress, reader, record } = self;
        let mut pace = Pace { kept: Recent(1), reach: 0, back: [0; 3], stretch: [0; 2] };
        let (mut cursor, mut count, mut local) = (progress.cursor, progress.staged, reader.clone());
        let mut mark = local.mark();

        for staged in staged.get_mut(count..).unwrap_or_default() {
            let step = attempt(
                #[inline(always)]
                || {
                    let Ok(Op::Delta { gap }) = Op::read(&mut local) else { return None };
                    let keep = !header.sparse || local.read_bool().ok()?;
                    let index = cursor.checked_add(gap)?;
                    let slot = slots.get_mut(index as usize)?;
                    if slot.shape.records != 1 << record || slot.check == number {
                        return None;
                    }
                    let kept = slot.kept.recent_at(header.tick);
                    if kept.0 & pace.reach != pace.kept.0 {
                        pace = Pace::new(kept, header.age, progress.baselines)?;
                    }
                    let (newest, passing) = (u32::from(slot.newest), u32::from(slot.passing));
                    if pace.back[2] + passing >= slot.held.into() {
                        return None;
                    }

                    let shared = pool.shared();
                    let row = shared.row(index as usize, record)?;
                    let value = |back: u32| {
                        shared.blocks(&shelf, row, place_before(newest, back, places), models)
                    };
                    let [a, b, c] = pace.back;
                    let levels = [value(a + passing)?, value(b + passing)?, value(c + passing)?];
                    let baselines = Baselines { levels, stretch: pace.stretch };
                    delta::read_record::<L, ()>(models, &baselines, new, &mut local, &mut ())
                        .ok()?;

                    let new = new.get(..lanes)?;
                    let changed = !same_levels(new, value(0)?.get(..lanes)?);
                    let spare = shelf.offset(row, place_after(newest, places));
                    copy_levels(pool.levels.get_mut(spare..spare.wrapping_add(lanes))?, new);
                    slot.check = number;
                    let (detail, rest) = (u32::from(changed) << record, [header.tick; 2]);
                    *staged = Staged {
                        slot: index,
                        kind: Staged::DELTA,
                        keep: keep.into(),
                        detail,
                        rest,
                    };
                    Some(index)
                },
            );
            let Some(index) = step else { break };
            (cursor, count, mark) = (index + 1, count + 1, local.mark());
        }

        local.rewind(mark);
        (progress.cursor, progress.staged, *reader) = (cursor, count, local);
    }
}
