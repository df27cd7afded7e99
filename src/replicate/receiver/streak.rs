//! The common case on its own: deltas for one slot after another, each with a single record of one
//! block and baselines from the last 64 ticks.
//!
//! It stages what the general check would, and stops before the first operation that is anything
//! else, or faulty. Where a code ends depends on its forecast, so it guesses that the next slots
//! will follow in order and makes their forecasts first, off the serial path.

use posewire_simd::residual::{self, Block, Forecast, Model};
use posewire_simd::{Backend, Kernel, Lanes, run_kernel};

use super::check::Progress;
use super::mirror::{Slot, Staged};
use crate::bits::BitReader;
use crate::replicate::batch::{BATCH, Sources};
use crate::replicate::pool::{PoolMut, Shelf, copy_levels, place_after};
use crate::replicate::timeline::{Pattern, Recent, padded};
use crate::replicate::wire::delta::{self, Baselines};
use crate::replicate::wire::header::Header;

pub(super) struct Streak<'a, 'p> {
    pub backend: Backend,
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

/// What follows from the ticks at which an entity's baselines came.
struct Pace {
    kept: Pattern,
    /// How far each baseline lies behind the newest kept value.
    back: [u32; 3],
    stretch: [u32; 2],
}

impl Pace {
    #[inline(always)]
    fn new(kept: Recent, age: u32, count: u32) -> Option<Self> {
        let (in_flight, ages) = kept.split(age);
        let kept = Pattern::new(kept, ages);
        let (ages, back) = (padded(ages, count), padded([0, 1, 2], count).map(|at| in_flight + at));
        let stretch = delta::stretch(ages);
        (ages[2] != 0).then_some(Self { kept, back, stretch })
    }
}

impl Kernel for Streak<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let Some(&shelf) = self.pool.shelves.get(self.record) else { return };
        let Some(&[model]) = self.pool.shared().models(&shelf) else { return };
        let mut pace = Pace { kept: Pattern::NONE, back: [0; 3], stretch: [0; 2] };
        let (mut sources, mut forecasts) = (Sources::EMPTY, [None; BATCH]);
        // The guess grows while it holds, so little is wasted where few slots follow each other.
        let mut guess = BATCH / 8;
        loop {
            let found = self.find(guess, &mut pace, &mut sources);
            sources.locate(&shelf, self.places);
            for (at, forecast) in forecasts.iter_mut().enumerate().take(found) {
                *forecast = sources.baselines(self.pool.levels, at).map(
                    #[inline(always)]
                    |(baselines, stretch)| residual::forecast::<L>(&model, baselines, stretch),
                );
            }
            let forecasts = forecasts.get(..found).unwrap_or_default();
            if self.read::<L>(&shelf, &model, &sources, forecasts) < guess {
                return;
            }
            guess = BATCH.min(2 * guess);
        }
    }
}

impl Streak<'_, '_> {
    /// Finds the baselines of up to `count` slots from the cursor on that are the common case, and
    /// returns how many those are.
    #[inline(always)]
    fn find(&self, count: usize, pace: &mut Pace, sources: &mut Sources) -> usize {
        let (first, pool) = (self.progress.cursor as usize, self.pool.shared());
        let mut find_one = |at: usize, slot: &Slot| {
            if slot.shape.records != 1 << self.record || slot.check == self.number {
                return None;
            }
            let kept = slot.kept.recent_at(self.header.tick);
            if !pace.kept.matches(kept) {
                *pace = Pace::new(kept, self.header.age, self.progress.baselines)?;
            }
            let back = pace.back.map(|back| back + u32::from(slot.passing));
            (back[2] < slot.held.into()).then_some(())?;
            sources.set(
                at,
                pool.row(first + at, self.record)?,
                slot.newest.into(),
                back,
                pace.stretch,
            )
        };
        let slots = self.slots.get(first..).unwrap_or_default();
        let mut found = 0;
        while found < count && slots.get(found).and_then(|slot| find_one(found, slot)).is_some() {
            found += 1;
        }
        found
    }

    /// Stages the deltas that follow for the slots from the cursor on, and returns how many did.
    #[inline(always)]
    fn read<L: Lanes>(
        &mut self,
        shelf: &Shelf,
        model: &Model,
        sources: &Sources,
        forecasts: &[Option<Forecast>],
    ) -> usize {
        let (first, Header { sparse, tick, .. }) = (self.progress.cursor, self.header);
        let slots = self.slots.get_mut(first as usize..).unwrap_or_default();
        let staged = self.staged.get_mut(self.progress.staged..).unwrap_or_default();
        let (levels, lanes, op_bits) =
            (&mut *self.pool.levels, ..shelf.lanes as usize, 1 + u32::from(sparse));
        let (mut reader, mut count) = (self.reader.clone(), 0);
        for ((slot, staged), forecast) in slots.iter_mut().zip(staged).zip(forecasts) {
            // The operation for the very next slot is a single one.
            let ahead = reader.peek();
            let Some(forecast) = forecast.as_ref().filter(|_| ahead & 1 != 0) else { break };
            let Some(&old) = sources.newest(levels, count) else { break };
            let new = match delta::decode_plain::<L>(model, forecast, ahead >> op_bits) {
                Some((new, bits)) if reader.skip((op_bits + bits) as usize).is_ok() => new,
                _ => {
                    let rare =
                        Rare { reader: reader.clone(), op_bits, model, levels, sources, at: count };
                    let Some((new, after)) = run_kernel(self.backend, rare) else { break };
                    reader = after;
                    new
                }
            };

            let changed = residual::differs::<L>(model, &old, &new);
            let spare = place_after(slot.newest.into(), self.places);
            let spare =
                sources.row(count).and_then(|row| levels.get_mut(shelf.offset(row, spare)..));
            copy_levels(spare.and_then(|spare| spare.get_mut(lanes)).unwrap_or_default(), &new);
            slot.check = self.number;
            *staged = Staged {
                slot: first + count as u32,
                kind: Staged::DELTA,
                keep: (!sparse || ahead & 2 != 0).into(),
                detail: u32::from(changed) << self.record,
                rest: [tick; 2],
            };
            count += 1;
        }
        *self.reader = reader;
        self.progress.cursor += count as u32;
        self.progress.staged += count;
        count
    }
}

/// Reads a record of a batch that is not plain, out of the loop's way.
struct Rare<'a, 'p> {
    /// Stands before the operation.
    reader: BitReader<'p>,
    op_bits: u32,
    model: &'a Model,
    levels: &'a [u32],
    sources: &'a Sources,
    at: usize,
}

impl<'p> Kernel for Rare<'_, 'p> {
    /// The levels, and the reader behind them.
    type Output = Option<(Block, BitReader<'p>)>;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Self::Output {
        self.reader.skip(self.op_bits as usize).ok()?;
        let ([a, b, c], stretch) = self.sources.baselines(self.levels, self.at)?;
        let (baselines, mut new) = (Baselines { levels: [a, b, c], stretch }, Block::default());
        let models = core::array::from_ref(self.model);
        delta::read_record::<L, ()>(models, &baselines, &mut new, &mut self.reader, &mut ())
            .ok()?;
        Some((new, self.reader))
    }
}
