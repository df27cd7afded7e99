//! What can be done with a batch of any record type.

use core::ops::Range;

use super::layout::Summary;
use super::{CodecError, Layout, Role};
use crate::bits::{BitReader, BitWriter};
use crate::quantize::{DeadBand, Tally};
use crate::{Backend, Quat};

/// A record type.
pub trait Codec {
    /// Its name and fields.
    fn layout(&self) -> Layout<'_>;

    /// What its batches run on.
    #[inline]
    fn backend(&self) -> Backend {
        self.layout().summary().backend()
    }
}

/// What [`Quantize::encode`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Encoded {
    /// How many bytes were written.
    pub bytes: usize,
    /// The values that could not be sent as they were.
    pub tally: Tally,
}

/// Turns the records in a `Source` into levels or bytes.
pub trait Quantize<Source: ?Sized>: Codec {
    /// How many records `values` holds.
    fn count(&self, values: &Source) -> usize;

    /// Writes the levels of the records from `first` on, one record after another, until either
    /// they or the room in `levels` run out. Each level fits its lane.
    fn quantize(&self, values: &Source, first: usize, levels: &mut [u32]) -> Tally;

    /// The number behind one lane of a record before it is quantized, which a dead band needs. The
    /// four lanes of a rotation give its x, y, z and w. `None` means that the lane is never held.
    fn unquantized(&self, values: &Source, record: usize, lane: usize) -> Option<f64>;

    /// As [`quantize`](Self::quantize), but a number or rotation within the dead band of its level
    /// in `previous` keeps that level. `previous` is laid out as `levels` is. Where it is shorter,
    /// or holds levels too wide for their lanes (such as `u32::MAX`), nothing is held.
    fn quantize_steady(
        &self,
        values: &Source,
        first: usize,
        previous: &[u32],
        dead_band: DeadBand,
        levels: &mut [u32],
    ) -> Tally {
        let tally = self.quantize(values, first, levels);
        let layout = self.layout();
        let records = first..self.count(values);
        hold(layout, dead_band, records, previous, levels, |record, lane| {
            self.unquantized(values, record, lane)
        });
        tally
    }

    /// Quantizes and packs every record into the front of `out`, each in
    /// [`bytes`](Layout::bytes) bytes. The rest of `out` is left alone.
    fn encode(&self, values: &Source, out: &mut [u8]) -> Result<Encoded, CodecError> {
        let (layout, count) = (self.layout(), self.count(values));
        encode_with(layout.summary(), count, out, |out| {
            let (widths, mut writer) = (widths(layout), BitWriter::new(out));
            let mut tally = Tally::CLEAN;
            for_each_chunk(layout, count, |first, levels| {
                tally += self.quantize(values, first, levels);
                for levels in levels.chunks(layout.level_count().max(1)) {
                    for (&level, &width) in levels.iter().zip(&widths) {
                        // There is room for every record.
                        let _ = writer.write_bits(level, width.into());
                    }
                    writer.align();
                }
            });
            writer.finish();
            tally
        })
    }
}

/// Turns levels or bytes into the records of a `Target`. What a layout does not send keeps the
/// value that it has there.
pub trait Dequantize<Target: ?Sized>: Codec {
    /// How many records `target` holds.
    fn capacity(&self, target: &Target) -> usize;

    /// Overwrites the records from `first` on, until either they or `levels` run out. A level
    /// that is too wide reads as its lane's largest.
    fn dequantize(&self, levels: &[u32], first: usize, target: &mut Target);

    /// Overwrites every record of `target` from the front of `input`, and returns how many bytes
    /// that took.
    fn decode(&self, input: &[u8], target: &mut Target) -> Result<usize, CodecError> {
        let (layout, count) = (self.layout(), self.capacity(target));
        decode_with(layout.summary(), count, input, |input| {
            let (widths, mut reader) = (widths(layout), BitReader::new(input));
            for_each_chunk(layout, count, |first, levels| {
                for levels in levels.chunks_mut(layout.level_count().max(1)) {
                    for (level, &width) in levels.iter_mut().zip(&widths) {
                        // The input holds every record.
                        *level = reader.read_bits(width.into()).unwrap_or(0);
                    }
                    reader.align();
                }
                self.dequantize(levels, first, target);
            });
        })
    }

    /// Replaces each value with exactly what the other end will decode from it, so that a
    /// predicting client and its server go on from the same numbers.
    ///
    /// Capture or encode the values first, and round them afterwards. Near a tie for its largest
    /// component, a rounded rotation can quantize to other levels than the original did.
    fn round(&self, values: &mut Target) -> Tally
    where
        Self: Quantize<Target> + Sized,
    {
        let mut tally = Tally::CLEAN;
        for_each_chunk(self.layout(), self.capacity(values), |first, levels| {
            tally += self.quantize(values, first, levels);
            self.dequantize(levels, first, values);
        });
        tally
    }
}

/// Checks that `count` records fit in `out`, and has `pack` write them.
#[inline(always)]
pub(super) fn encode_with(
    summary: &Summary<'_>,
    count: usize,
    out: &mut [u8],
    pack: impl FnOnce(&mut [u8]) -> Tally,
) -> Result<Encoded, CodecError> {
    let (needed, given) = (count.saturating_mul(summary.bytes()), out.len());
    match out.get_mut(..needed) {
        Some(out) => Ok(Encoded { bytes: needed, tally: pack(out) }),
        None => {
            let record = given.checked_div(summary.bytes()).unwrap_or(0);
            Err(CodecError::BufferTooShort { record, needed, given })
        }
    }
}

/// Checks that `input` holds `count` records, and has `unpack` read them.
#[inline(always)]
pub(super) fn decode_with(
    summary: &Summary<'_>,
    count: usize,
    input: &[u8],
    unpack: impl FnOnce(&[u8]),
) -> Result<usize, CodecError> {
    let (needed, given) = (count.saturating_mul(summary.bytes()), input.len());
    if needed > given {
        let record = given.checked_div(summary.bytes()).unwrap_or(0);
        return Err(CodecError::Truncated { record, needed, given });
    }
    unpack(input);
    Ok(needed)
}

/// Each lane's width, looked up once for a whole batch.
fn widths(layout: Layout<'_>) -> [u8; Layout::MAX_LEVELS] {
    let mut widths = [0; Layout::MAX_LEVELS];
    widths.iter_mut().zip(layout.lanes()).for_each(|(width, lane)| *width = lane.width as u8);
    widths
}

/// The levels that are worked on at a time on the stack, of which a microcontroller has little.
pub(crate) const CHUNK_LEVELS: usize =
    Layout::MAX_LEVELS * if cfg!(target_os = "none") { 1 } else { 4 };

/// How many records of that many levels make a chunk: whole vectors, where there is room for one.
#[inline]
pub(crate) fn records_per_chunk(levels: usize) -> usize {
    let fit = CHUNK_LEVELS / levels.max(1);
    (if fit >= 8 { fit & !7 } else { fit }).max(1)
}

/// Calls `work` with the first record of each chunk of `count` records, and room for its levels.
pub(super) fn for_each_chunk(
    layout: Layout<'_>,
    count: usize,
    mut work: impl FnMut(usize, &mut [u32]),
) {
    let mut levels = [0; CHUNK_LEVELS];
    let step = records_per_chunk(layout.level_count());
    let mut first = 0;
    while first < count {
        let records = step.min(count - first);
        work(first, levels.get_mut(..records * layout.level_count()).unwrap_or_default());
        first += records;
    }
}

/// Puts back the levels that the dead band holds, a lane at a time across all the records.
fn hold(
    layout: Layout<'_>,
    dead_band: DeadBand,
    records: Range<usize>,
    previous: &[u32],
    levels: &mut [u32],
    value: impl Fn(usize, usize) -> Option<f64> + Copy,
) {
    let size = layout.level_count().max(1);
    for (at, lane) in layout.columns() {
        let pairs = previous.chunks_exact(size).zip(levels.chunks_exact_mut(size));
        let pairs = records.clone().zip(pairs);
        match lane.role {
            Role::Range(range) => {
                let holds = dead_band.for_numbers(range);
                for (record, (old, new)) in pairs {
                    if let (Some(&old), Some(new)) = (old.get(at), new.get_mut(at))
                        && old != *new
                        && holds(old, *new, move || value(record, at))
                    {
                        *new = old;
                    }
                }
            }
            Role::Component(rotation) => {
                let holds = dead_band.for_rotations(rotation);
                for (record, (old, new)) in pairs {
                    let part = move |index| value(record, at + index).map(|part| part as f32);
                    let given = move || Some(Quat::new(part(0)?, part(1)?, part(2)?, part(3)?));
                    if let Some(&old) = old.get(at..).and_then(<[u32]>::first_chunk)
                        && let Some(new) = new.get_mut(at..).and_then(<[u32]>::first_chunk_mut)
                        && old != *new
                        && holds(old, *new, given)
                    {
                        *new = old;
                    }
                }
            }
            _ => {}
        }
    }
}

/// Component `index` of x, y, z and w.
#[inline]
pub(super) fn component(rotation: Quat, index: usize) -> Option<f64> {
    [rotation.x, rotation.y, rotation.z, rotation.w].get(index).map(|&part| part.into())
}

/// Implements both traits for runs of `$value`, through the kernels in the layout's `plan`.
/// The layout's `lane_of` answers for `unquantized`.
macro_rules! kernel_codec {
    ($layout:ident, $value:ty) => {
        impl<S: $crate::record::AsStrided<$value> + ?Sized> $crate::record::Quantize<S>
            for $layout<'_>
        {
            #[inline]
            fn count(&self, values: &S) -> usize {
                values.as_strided().len()
            }

            #[inline(always)]
            fn quantize(&self, values: &S, first: usize, levels: &mut [u32]) -> Tally {
                let values =
                    values.as_strided().window(first, self.summary.records_in(levels.len()));
                self.plan.encode(self.summary.backend(), values, levels)
            }

            #[inline]
            fn unquantized(&self, values: &S, record: usize, lane: usize) -> Option<f64> {
                self.lane_of(values.as_strided(), record, lane)
            }

            #[inline(always)]
            fn encode(
                &self,
                values: &S,
                out: &mut [u8],
            ) -> Result<$crate::record::Encoded, $crate::record::CodecError> {
                let values = values.as_strided();
                $crate::record::codec::encode_with(
                    &self.summary,
                    values.len(),
                    out,
                    #[inline(always)]
                    |out| self.plan.encode(self.summary.backend(), values, out),
                )
            }
        }

        impl<T: $crate::record::AsStridedMut<$value> + ?Sized> $crate::record::Dequantize<T>
            for $layout<'_>
        {
            #[inline]
            fn capacity(&self, target: &T) -> usize {
                target.as_strided().len()
            }

            #[inline(always)]
            fn dequantize(&self, levels: &[u32], first: usize, target: &mut T) {
                let records = self.summary.records_in(levels.len());
                let target = target.as_strided_mut().window(first, records);
                self.plan.decode(self.summary.backend(), levels, target);
            }

            #[inline(always)]
            fn decode(
                &self,
                input: &[u8],
                target: &mut T,
            ) -> Result<usize, $crate::record::CodecError> {
                let target = target.as_strided_mut();
                $crate::record::codec::decode_with(
                    &self.summary,
                    target.len(),
                    input,
                    #[inline(always)]
                    |input| self.plan.decode(self.summary.backend(), input, target),
                )
            }
        }
    };
}
pub(super) use kernel_codec;
