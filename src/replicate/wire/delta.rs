//! A record as its difference from a prediction.
//!
//! Each block of eight lanes starts with a flag. Clear, it says that no rotation drops another
//! component and that the lanes which were still in the baselines have not moved, and only the
//! other lanes follow. So a constant lane costs nothing.
//!
//! A slice of levels here runs on past its record to the end of its last block.

use posewire_simd::Lanes;
use posewire_simd::residual::{self, BLOCK, Block, Forecast, Model};

use super::rebase::rebased;
use crate::bits::{BitError, BitErrorKind, BitReader, BitWriter};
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

        let mut coded = u32::from(model.present) & !dropped;
        let (turned, woke) = (missed & dropped != 0, missed & coded & forecast.still != 0);
        if !woke {
            coded &= !forecast.still;
        }
        let (mut flags, mut flag_bits) = (u64::from(turned | woke), 1);
        if turned {
            (flags, flag_bits) = (0b11, 2);
            for lane in set_bits(dropped) {
                flags |= u64::from(*zigzags.get(lane)?) << flag_bits;
                flag_bits += 2;
            }
            flags |= u64::from(woke) << flag_bits;
        }
        flag_bits += u32::from(turned | woke);

        match residual::join::<L>(&zigzags, &forecast.orders, coded) {
            Some((codes, bits)) if flag_bits + bits <= residual::JOINED_BITS => {
                writer.write_wide(flags | codes << flag_bits, flag_bits + bits).ok()?;
            }
            _ => {
                writer.write_wide(flags, flag_bits).ok()?;
                for lane in set_bits(coded) {
                    writer.write_golomb(*zigzags.get(lane)?, *forecast.orders.get(lane)?).ok()?;
                }
            }
        }
    }
    Some(())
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
    // The owner's storage holds every block, so this is never returned.
    let missing = reader.error(BitErrorKind::OutOfRange);
    let mut mixed_before = false;
    for (index, model) in models.iter().enumerate() {
        let dropped = u32::from(model.dropped);
        let mut forecast = baselines.forecast::<L>(model, index).ok_or(missing)?;

        let mut turns = [0; BLOCK];
        let mut woke = reader.read_bool()?;
        let turned = woke && reader.read_bool()?;
        if turned {
            for lane in set_bits(dropped) {
                observer.lane(None, reader.position());
                *turns.get_mut(lane).ok_or(missing)? = reader.read_bits(2)?;
                observer.lane(Some(index * BLOCK + lane), reader.position());
            }
            woke = reader.read_bool()?;
        }
        observer.lane(None, reader.position());

        let mixed = turned || !forecast.still & dropped != 0;
        if mixed || mixed_before {
            let new = levels.as_chunks_mut().0.get_mut(index).ok_or(missing)?;
            residual::restore::<L>(model, &forecast, &turns, new);
            forecast = baselines.forecast_rebased::<L>(models, index, levels).ok_or(missing)?;
        }
        mixed_before = mixed;

        let coded = u32::from(model.present) & !dropped & if woke { !0 } else { !forecast.still };
        let mut zigzags = [0; BLOCK];
        match residual::split::<L>(reader.peek(), &forecast.orders, coded) {
            Some((all, bits)) if !O::ACTIVE => {
                reader.skip(bits as usize)?;
                zigzags = all;
            }
            _ => {
                for lane in set_bits(coded) {
                    let order = *forecast.orders.get(lane).ok_or(missing)?;
                    *zigzags.get_mut(lane).ok_or(missing)? = reader.read_golomb(order)?;
                    observer.lane(Some(index * BLOCK + lane), reader.position());
                }
            }
        }
        if turned {
            zigzags.iter_mut().zip(turns).for_each(|(zigzag, turn)| *zigzag |= turn);
        }
        let new = levels.as_chunks_mut().0.get_mut(index).ok_or(missing)?;
        residual::restore::<L>(model, &forecast, &zigzags, new);
    }
    Ok(())
}
