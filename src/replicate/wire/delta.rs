//! A record as its difference from a prediction.
//!
//! Each block of eight lanes starts with a flag. Clear, it says that no rotation drops another
//! component and that the lanes which were still in the baselines have not moved, and only the
//! other lanes follow. So a constant lane costs nothing.
//!
//! A slice of levels here runs on past its record to the end of its last block.

use core::hint::cold_path;

use posewire_simd::Lanes;
use posewire_simd::residual::{self, BLOCK, Block, Forecast, Model};

use super::rebase::rebased;
use crate::bits::{BitError, BitErrorKind, BitReader, BitWriter};
use crate::replicate::FAST_PATHS;
use crate::replicate::pool::set_bits;

/// The earlier values that a record is predicted from.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Baselines<'a> {
    /// Newest first. Where there are fewer than three, the oldest is repeated.
    pub levels: [&'a [u32]; 3],
    /// From [`stretch`].
    pub stretch: [u32; 2],
}

/// How far the slopes from the newest baseline to the other two are to be extended, in
/// sixteenths, given how long ago each baseline was.
#[inline(always)]
pub(in crate::replicate) fn stretch([newest, second, oldest]: [u32; 3]) -> [u32; 2] {
    let over =
        |age: u32| newest.wrapping_mul(16).checked_div(age.wrapping_sub(newest)).unwrap_or(0);
    [over(second), over(oldest)]
}

impl Baselines<'_> {
    #[inline(always)]
    fn forecast<L: Lanes>(&self, model: &Model, index: usize) -> Option<Forecast> {
        let [a, b, c] = self.levels;
        let blocks = [block(a, index)?, block(b, index)?, block(c, index)?];
        Some(residual::forecast::<L>(model, blocks, self.stretch))
    }

    /// The forecast where not all baselines drop the components that `target` drops.
    #[inline(always)]
    fn forecast_rebased<L: Lanes>(
        &self,
        models: &[Model],
        index: usize,
        target: &[u32],
    ) -> Option<Forecast> {
        let [a, b, c] = &rebased(models, index, self.levels, target)?;
        Some(residual::forecast::<L>(models.get(index)?, [a, b, c], self.stretch))
    }
}

#[inline(always)]
fn block(levels: &[u32], index: usize) -> Option<&Block> {
    levels.as_chunks().0.get(index)
}

/// The most bits of a plain block, which leaves room in a word for the operation before it.
const PLAIN_BITS: u32 = residual::JOINED_BITS - 2;

/// What the forecast for a record of one block has missed.
#[derive(Clone, Copy)]
pub(in crate::replicate) struct Misses {
    zigzags: Block,
    orders: Block,
    still: u32,
    missed: u32,
}

impl Misses {
    /// Of a record that is not plain.
    pub(in crate::replicate) const NONE: Self =
        Self { zigzags: [u32::MAX; BLOCK], orders: [0; BLOCK], still: 0, missed: u32::MAX };

    #[inline(always)]
    pub(in crate::replicate) fn new<L: Lanes>(
        model: &Model,
        forecast: &Forecast,
        levels: &Block,
    ) -> Self {
        let (zigzags, missed) = residual::residuals::<L>(model, forecast, levels);
        Self { zigzags, orders: forecast.orders, still: forecast.still, missed }
    }
}

/// The bits of a record of one block, and their number, if it is *plain*: short, and with no
/// rotation to re-base. If not, the number is 0.
#[inline(always)]
pub(in crate::replicate) fn encode_plain<L: Lanes>(model: &Model, misses: &Misses) -> (u64, u32) {
    let Misses { zigzags, orders, still, missed } = misses;
    let (woke, mixed) = (missed & still != 0, (missed | !still) & u32::from(model.dropped));
    let Some((codes, bits)) =
        residual::join::<L>(zigzags, orders, coded_lanes(model, *still, woke))
    else {
        return (0, 0);
    };
    let flag_bits = 1 + u32::from(woke);
    // A mask and not a branch, since which records are plain cannot be predicted.
    let is_plain = (mixed == 0) & (flag_bits + bits <= PLAIN_BITS);
    (codes << flag_bits | u64::from(woke), (flag_bits + bits) & u32::from(is_plain).wrapping_neg())
}

/// The inverse of [`encode_plain`], from the bits `ahead`.
#[inline(always)]
pub(in crate::replicate) fn decode_plain<L: Lanes>(
    model: &Model,
    forecast: &Forecast,
    ahead: u64,
) -> Option<(Block, u32)> {
    if ahead & 0b11 == 0b11 || !forecast.still & u32::from(model.dropped) != 0 {
        return None;
    }
    let (woke, mut levels) = (ahead & 1 != 0, [0; BLOCK]);
    let (flag_bits, coded) = (1 + u32::from(woke), coded_lanes(model, forecast.still, woke));
    let (zigzags, bits) = residual::split::<L>(ahead >> flag_bits, &forecast.orders, coded)?;
    residual::restore::<L>(model, forecast, [&zigzags, &[0; BLOCK]], &mut levels);
    (flag_bits + bits <= PLAIN_BITS).then_some((levels, flag_bits + bits))
}

/// Returns `None` if the writer is full.
#[inline(always)]
pub(in crate::replicate) fn write_record<L: Lanes>(
    models: &[Model],
    baselines: &Baselines<'_>,
    levels: &[u32],
    writer: &mut BitWriter<'_>,
) -> Option<()> {
    let mut mixed_before = false;
    for (index, model) in models.iter().enumerate() {
        let (dropped, new) = (u32::from(model.dropped), block(levels, index)?);
        let mut forecast = baselines.forecast::<L>(model, index)?;
        let (mut zigzags, mut missed) = residual::residuals::<L>(model, &forecast, new);
        let mixed = (missed | !forecast.still) & dropped != 0;
        if mixed || mixed_before {
            forecast = baselines.forecast_rebased::<L>(models, index, levels)?;
            (zigzags, missed) = residual::residuals::<L>(model, &forecast, new);
        }
        mixed_before = mixed;

        let woke = missed & !dropped & forecast.still != 0;
        let coded = coded_lanes(model, forecast.still, woke);
        let (flags, flag_bits) = if missed & dropped == 0 {
            (u64::from(woke), 1 + u32::from(woke))
        } else {
            cold_path();
            turn_flags(dropped, zigzags, woke)
        };

        let joined =
            if FAST_PATHS { residual::join::<L>(&zigzags, &forecast.orders, coded) } else { None };
        match joined {
            Some((codes, bits)) if flag_bits + bits <= residual::JOINED_BITS => {
                writer.write_wide(flags | codes << flag_bits, flag_bits + bits).ok()?;
            }
            _ => {
                cold_path();
                writer.write_wide(flags, flag_bits).ok()?;
                let (zigzags, orders) = (zigzags, forecast.orders);
                for lane in set_bits(coded) {
                    writer.write_golomb(*zigzags.get(lane)?, *orders.get(lane)?).ok()?;
                }
            }
        }
    }
    Some(())
}

/// The lanes that have a code.
#[inline(always)]
fn coded_lanes(model: &Model, still: u32, woke: bool) -> u32 {
    u32::from(model.present & !model.dropped) & (!still | u32::from(woke).wrapping_neg())
}

/// The flags of a block in which a rotation drops another component, and their number.
#[inline(never)]
fn turn_flags(dropped: u32, zigzags: Block, woke: bool) -> (u64, u32) {
    let turns = set_bits(dropped).filter_map(|lane| zigzags.get(lane));
    let (flags, bits) =
        turns.fold((0b11, 2), |(flags, bits), &turn| (flags | u64::from(turn) << bits, bits + 2));
    (flags | u64::from(woke) << bits, bits + 1)
}

/// Is told what each run of bits holds, as it ends.
pub(in crate::replicate) trait LaneObserver {
    /// Whether anyone is looking. If not, lanes may be read several at once.
    const ACTIVE: bool;

    /// The bits up to `position` are those of `lane`, or flags if that is `None`.
    fn lane(&mut self, lane: Option<usize>, position: usize);
}

#[inline(always)]
pub(in crate::replicate) fn read_record<L: Lanes, O: LaneObserver>(
    models: &[Model],
    baselines: &Baselines<'_>,
    levels: &mut [u32],
    reader: &mut BitReader<'_>,
    observer: &mut O,
) -> Result<(), BitError> {
    // The storage holds every block, so this is never returned.
    let missing = reader.error(BitErrorKind::OutOfRange);
    let mut mixed_before = false;
    for (index, model) in models.iter().enumerate() {
        let dropped = u32::from(model.dropped);
        let mut forecast = baselines.forecast::<L>(model, index).ok_or(missing)?;

        // Whether a block is woken cannot be predicted, so its flags are read without a branch.
        let flags = reader.peek();
        let (mut woke, turned) = (flags & 1 != 0, flags & 0b11 == 0b11);
        reader.skip(1 + usize::from(woke))?;
        let mut turns = [0; BLOCK];
        let mixed = turned || !forecast.still & dropped != 0;
        if mixed || mixed_before {
            if turned {
                let mut read = [0; BLOCK];
                for lane in set_bits(dropped) {
                    observer.lane(None, reader.position());
                    *read.get_mut(lane).ok_or(missing)? = reader.read_bits(2)?;
                    observer.lane(Some(index * BLOCK + lane), reader.position());
                }
                (turns, woke) = (read, reader.read_bool()?);
            }
            let new = levels.as_chunks_mut().0.get_mut(index).ok_or(missing)?;
            residual::restore::<L>(model, &forecast, [&turns, &[0; BLOCK]], new);
            forecast = baselines.forecast_rebased::<L>(models, index, levels).ok_or(missing)?;
        }
        mixed_before = mixed;
        observer.lane(None, reader.position());

        let coded = coded_lanes(model, forecast.still, woke);
        let zigzags = match residual::split::<L>(reader.peek(), &forecast.orders, coded) {
            Some((zigzags, bits)) if !O::ACTIVE => {
                reader.skip(bits as usize)?;
                zigzags
            }
            _ => {
                cold_path();
                let (mut zigzags, orders) = ([0; BLOCK], forecast.orders);
                for lane in set_bits(coded) {
                    let order = *orders.get(lane).ok_or(missing)?;
                    *zigzags.get_mut(lane).ok_or(missing)? = reader.read_golomb(order)?;
                    observer.lane(Some(index * BLOCK + lane), reader.position());
                }
                zigzags
            }
        };
        let new = levels.as_chunks_mut().0.get_mut(index).ok_or(missing)?;
        residual::restore::<L>(model, &forecast, [&turns, &zigzags], new);
    }
    Ok(())
}
