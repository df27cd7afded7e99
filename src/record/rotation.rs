//! The record that is one rotation.

use posewire_simd::codec::{RotationsPlan, Word};
use posewire_simd::invariant;

use super::codec::{decode_with, encode_with};
use super::kernel::component;
use super::layout::Summary;
use super::typed::typed_layout;
use super::{
    AsRotations, AsRotationsMut, CodecError, Dequantize, Encoded, Field, FieldKind, Layout,
    Quantize, Rotations, RotationsMut,
};
use crate::Quat;
use crate::quantize::{Rotation, Tally};

/// How many rotations of another form than [`Quat`] are converted at once.
const CHUNK: usize = 32;
const LANES: usize = RotationLayout::DEFAULT.level_count();

/// How a batch of bare rotations crosses the wire: 4 bytes each by default.
#[derive(Clone, Copy, Debug)]
pub struct RotationLayout<'a> {
    summary: Summary<'a>,
    fields: [Field<'static>; 1],
    plan: RotationsPlan,
}

impl<'a> RotationLayout<'a> {
    /// [`Rotation::DEFAULT`], under the name `rotation`.
    pub const DEFAULT: Self = Self::new(Rotation::DEFAULT);

    /// A layout under the name `rotation`.
    pub const fn new(rotation: Rotation) -> Self {
        let fields = [Field::new("rotation", FieldKind::Rotation(rotation))];
        Self {
            summary: Summary::of("rotation", &fields),
            fields,
            plan: RotationsPlan::new(rotation.plan()),
        }
    }

    /// The layout that has these fields, if they are a bare rotation's.
    pub fn from_layout(layout: Layout<'a>) -> Option<Self> {
        let FieldKind::Rotation(rotation) = layout.fields().first()?.kind else { return None };
        Self::new(rotation).standing_for(layout)
    }

    const fn fields(&self) -> &[Field<'static>] {
        &self.fields
    }

    /// Quantizes all of `from` into `out`, which has `size` words for each.
    #[inline(always)]
    fn encode_all<W: Word>(&self, from: Rotations<'_>, out: &mut [W], size: usize) -> Tally {
        let backend = self.summary.backend();
        if let Rotations::Xyzw(from) = from {
            return self.plan.encode(backend, from, out);
        }
        let (mut chunk, mut tally) = ([Quat::IDENTITY; CHUNK], Tally::CLEAN);
        for (first, out) in
            (0..from.len()).step_by(CHUNK).zip(out.chunks_mut(size.saturating_mul(CHUNK).max(1)))
        {
            let from = from.window(first, CHUNK);
            let chunk = invariant!(chunk.get_mut(..from.len())).unwrap_or_default();
            for (index, to) in chunk.iter_mut().enumerate() {
                *to = invariant!(from.get(index)).unwrap_or_default();
            }
            tally += self.plan.encode(backend, (&*chunk).into(), out).starting_at(first);
        }
        tally
    }

    /// Fills `to` from `input`, which has `size` words for each.
    #[inline(always)]
    fn decode_all<W: Word>(&self, input: &[W], size: usize, to: RotationsMut<'_>) {
        let backend = self.summary.backend();
        if let RotationsMut::Xyzw(to) = to {
            return self.plan.decode(backend, input, to);
        }
        let (mut chunk, count) = ([Quat::IDENTITY; CHUNK], to.as_read().len());
        for (first, input) in
            (0..count).step_by(CHUNK).zip(input.chunks(size.saturating_mul(CHUNK).max(1)))
        {
            let to = to.window(first, CHUNK);
            let chunk = invariant!(chunk.get_mut(..to.as_read().len())).unwrap_or_default();
            self.plan.decode(backend, input, (&mut *chunk).into());
            chunk.iter().enumerate().for_each(|(index, &rotation)| to.set(index, rotation));
        }
    }
}

typed_layout!(RotationLayout);

#[diagnostic::do_not_recommend]
impl<S: AsRotations + ?Sized> Quantize<S> for RotationLayout<'_> {
    #[inline]
    fn count(&self, values: &S) -> usize {
        values.as_rotations().len()
    }

    #[inline(always)]
    fn quantize(&self, values: &S, first: usize, levels: &mut [u32]) -> Tally {
        let values = values.as_rotations().window(first, self.summary.records_in(levels.len()));
        self.encode_all(values, levels, LANES).starting_at(first)
    }

    #[inline]
    fn unquantized(&self, values: &S, record: usize, lane: usize) -> Option<f64> {
        component(values.as_rotations().get(record)?, lane)
    }

    #[inline(always)]
    fn encode(&self, values: &S, out: &mut [u8]) -> Result<Encoded, CodecError> {
        let values = values.as_rotations();
        encode_with(
            &self.summary,
            values.len(),
            out,
            #[inline(always)]
            |out| self.encode_all(values, out, self.bytes()),
        )
    }
}

#[diagnostic::do_not_recommend]
impl<T: AsRotationsMut + ?Sized> Dequantize<T> for RotationLayout<'_> {
    #[inline]
    fn capacity(&self, target: &T) -> usize {
        target.as_rotations().len()
    }

    #[inline(always)]
    fn dequantize(&self, levels: &[u32], first: usize, target: &mut T) {
        let records = self.summary.records_in(levels.len());
        self.decode_all(levels, LANES, target.as_rotations_mut().window(first, records));
    }

    #[inline(always)]
    fn decode(&self, input: &[u8], target: &mut T) -> Result<usize, CodecError> {
        let target = target.as_rotations_mut();
        decode_with(
            &self.summary,
            target.as_read().len(),
            input,
            #[inline(always)]
            |input| self.decode_all(input, self.bytes(), target),
        )
    }
}
