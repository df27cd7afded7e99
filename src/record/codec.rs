//! What can be done with a batch of any record type.

use posewire_simd::invariant;

use super::chunk::for_each_chunk;
use super::layout::Summary;
use super::steady::hold;
use super::{CodecError, Layout};
use crate::Backend;
use crate::bits::{BitError, BitReader, BitWriter};
use crate::quantize::{DeadBand, Tally};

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

impl Codec for Layout<'_> {
    #[inline]
    fn layout(&self) -> Layout<'_> {
        *self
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
///
/// An engine may implement it for its own containers. Methods that are added will have defaults.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot read its records from a `{Source}`",
    note = "it takes a slice, an array or a `Vec` of its own values",
    note = "for fields of your own structs, see `Transforms::members` and `Strided::member`"
)]
pub trait Quantize<Source: ?Sized>: Codec {
    /// How many records `values` holds.
    fn count(&self, values: &Source) -> usize;

    /// Writes the levels of the records from `first` on, one record after another, until either
    /// they or the room in `levels` run out. Each level fits its lane. The tally names a record by
    /// its index in `values`: see [`Tally::starting_at`].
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
        quantize_then_hold(self, values, first, previous, dead_band, levels)
    }

    /// Quantizes and packs every record into the front of `out`, each in
    /// [`bytes`](Layout::bytes) bytes. The rest of `out` is left alone.
    fn encode(&self, values: &Source, out: &mut [u8]) -> Result<Encoded, CodecError> {
        encode_with(self.layout().summary(), self.count(values), out, |out| {
            let mut writer = BitWriter::new(out);
            let tally = pack(self, values, &mut writer, BitWriter::align);
            writer.finish();
            tally
        })
    }

    /// Quantizes every record and packs them where `writer` stands, with no padding, all or none.
    /// It suits a few records among a message's other fields; [`encode`](Self::encode) is faster.
    fn write(&self, values: &Source, writer: &mut BitWriter<'_>) -> Result<Tally, BitError> {
        writer.ensure_room(self.count(values).saturating_mul(self.layout().bits() as usize))?;
        Ok(pack(self, values, writer, |_| {}))
    }
}

/// Turns levels or bytes into the records of a `Target`. What a layout does not send keeps the
/// value that it has there.
///
/// An engine may implement it for its own containers. Methods that are added will have defaults.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot write its records to a `{Target}`",
    note = "it takes a slice, an array or a `Vec` of its own values",
    note = "for fields of your own structs, see `TransformsMut::members` and `StridedMut::member`"
)]
pub trait Dequantize<Target: ?Sized>: Codec {
    /// How many records `target` holds.
    fn capacity(&self, target: &Target) -> usize;

    /// Overwrites the records from `first` on, until either they or `levels` run out. A level
    /// that is too wide reads as its lane's largest.
    fn dequantize(&self, levels: &[u32], first: usize, target: &mut Target);

    /// Overwrites every record of `target` from the front of `input`, and returns how many bytes
    /// that took.
    fn decode(&self, input: &[u8], target: &mut Target) -> Result<usize, CodecError> {
        decode_with(self.layout().summary(), self.capacity(target), input, |input| {
            unpack(self, &mut BitReader::new(input), target, BitReader::align);
        })
    }

    /// Overwrites every record of `target` with what [`Quantize::write`] packed, all or none.
    fn read(&self, reader: &mut BitReader<'_>, target: &mut Target) -> Result<(), BitError> {
        reader.clone().skip(self.capacity(target).saturating_mul(self.layout().bits() as usize))?;
        unpack(self, reader, target, |_| {});
        Ok(())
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

/// [`Quantize::quantize_steady`] for any records, one value at a time.
pub(super) fn quantize_then_hold<S: ?Sized>(
    codec: &(impl Quantize<S> + ?Sized),
    values: &S,
    first: usize,
    previous: &[u32],
    dead_band: DeadBand,
    levels: &mut [u32],
) -> Tally {
    let tally = codec.quantize(values, first, levels);
    let records = first..codec.count(values);
    hold(codec.layout(), dead_band, records, previous, levels, |record, lane| {
        codec.unquantized(values, record, lane)
    });
    tally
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
            let record = invariant!(given.checked_div(summary.bytes())).unwrap_or(0);
            Err(CodecError::BufferFull { record, needed, given })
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
        let record = invariant!(given.checked_div(summary.bytes())).unwrap_or(0);
        return Err(CodecError::Truncated { record, needed, given });
    }
    unpack(input);
    Ok(needed)
}

/// Packs any layout's records lane by lane, into a writer that has room for them.
fn pack<'w, S: ?Sized>(
    codec: &(impl Quantize<S> + ?Sized),
    values: &S,
    writer: &mut BitWriter<'w>,
    end_record: impl Fn(&mut BitWriter<'w>),
) -> Tally {
    let (layout, mut tally) = (codec.layout(), Tally::CLEAN);
    let widths = widths(layout);
    for_each_chunk(layout, codec.count(values), |first, levels| {
        tally += codec.quantize(values, first, levels);
        for levels in levels.chunks(layout.level_count().max(1)) {
            for (&level, &width) in levels.iter().zip(&widths) {
                _ = invariant!(writer.write_bits(level, width.into()));
            }
            end_record(writer);
        }
    });
    tally
}

/// The inverse of [`pack`], from a reader that holds every record.
fn unpack<'r, T: ?Sized>(
    codec: &(impl Dequantize<T> + ?Sized),
    reader: &mut BitReader<'r>,
    target: &mut T,
    end_record: impl Fn(&mut BitReader<'r>),
) {
    let layout = codec.layout();
    let widths = widths(layout);
    for_each_chunk(layout, codec.capacity(target), |first, levels| {
        for levels in levels.chunks_mut(layout.level_count().max(1)) {
            for (level, &width) in levels.iter_mut().zip(&widths) {
                *level = invariant!(reader.read_bits(width.into())).unwrap_or(0);
            }
            end_record(reader);
        }
        codec.dequantize(levels, first, target);
    });
}

/// Each lane's width, looked up once for a whole batch.
fn widths(layout: Layout<'_>) -> [u8; Layout::MAX_LEVELS] {
    let mut widths = [0; Layout::MAX_LEVELS];
    widths.iter_mut().zip(layout.lanes()).for_each(|(width, lane)| *width = lane.width as u8);
    widths
}
