//! The ways into the kernels, each of which picks the narrowest copy that suits its transforms.
//!
//! They are inlined so that, for a constant layout, the linker drops the copies that it does not
//! use, and with them a microcontroller's `f64` emulation.

use super::plan::{DEFAULT, GENERAL, SINGLE, TransformPlan, WHOLE};
use super::records::TransformRecords;
use crate::codec::batch;
use crate::codec::parts::{Columns, ColumnsMut};
use crate::codec::steady::{Steady, TransformBand};
use crate::codec::tally::Tally;
use crate::codec::wire::Word;
use crate::{Backend, Strided, StridedMut, Transform};

impl TransformPlan {
    /// Quantizes all of `from` into the front of `out`.
    #[inline(always)]
    pub fn encode<W: Word>(
        &self,
        on: Backend,
        from: Strided<'_, Transform>,
        out: &mut [W],
    ) -> Tally {
        match self.shape {
            DEFAULT if from.is_dense() => {
                batch::encode(on, self, TransformRecords::<_, DEFAULT>(from), out)
            }
            WHOLE if from.is_dense() => {
                batch::encode(on, self, TransformRecords::<_, WHOLE>(from), out)
            }
            _ => self.encode_columns(on, Columns::of(from), out),
        }
    }

    /// Quantizes all of `from` into the front of `out`.
    #[inline(always)]
    pub fn encode_columns<W: Word>(&self, on: Backend, from: Columns<'_>, out: &mut [W]) -> Tally {
        if self.shape == GENERAL || !from.is_native() {
            batch::encode(on, self, TransformRecords::<_, GENERAL>(from), out)
        } else {
            batch::encode(on, self, TransformRecords::<_, SINGLE>(from), out)
        }
    }

    /// As [`encode`](Self::encode), but what is within `band` of its `previous` levels keeps them.
    /// `None` if that is left to the caller: without vectors, for `f64` arithmetic, or where
    /// `previous` is too short.
    #[inline(always)]
    pub fn encode_steady(
        &self,
        on: Backend,
        from: Strided<'_, Transform>,
        (band, previous): (&TransformBand, &[u32]),
        out: &mut [u32],
    ) -> Option<Tally> {
        let (on, plan) = (on.fitting(from.len()), self);
        match self.shape {
            _ if !cfg!(wide_backend) => None,
            DEFAULT if from.is_dense() => on.run(Steady {
                plan,
                band,
                records: TransformRecords::<_, DEFAULT>(from),
                previous,
                out,
            }),
            _ => self.encode_columns_steady(on, Columns::of(from), (band, previous), out),
        }
    }

    /// As [`encode_steady`](Self::encode_steady).
    #[inline(always)]
    pub fn encode_columns_steady(
        &self,
        on: Backend,
        from: Columns<'_>,
        (band, previous): (&TransformBand, &[u32]),
        out: &mut [u32],
    ) -> Option<Tally> {
        let is_whole = from.positions.is_some() && from.rotations.is_some() && from.is_native();
        if !cfg!(wide_backend) || self.shape == GENERAL || !is_whole {
            return None;
        }
        let records = TransformRecords::<_, SINGLE>(from);
        on.fitting(from.len).run(Steady { plan: self, band, records, previous, out })
    }

    /// Fills `to` from the front of `input`.
    #[inline(always)]
    pub fn decode<W: Word>(&self, on: Backend, input: &[W], to: StridedMut<'_, Transform>) {
        let dense = to.as_read().is_dense();
        match self.shape {
            DEFAULT if dense => batch::decode(on, self, input, TransformRecords::<_, DEFAULT>(to)),
            WHOLE if dense => batch::decode(on, self, input, TransformRecords::<_, WHOLE>(to)),
            _ => self.decode_columns(on, input, ColumnsMut::of(to)),
        }
    }

    /// Fills `to` from the front of `input`.
    #[inline(always)]
    pub fn decode_columns<W: Word>(&self, on: Backend, input: &[W], to: ColumnsMut<'_>) {
        if self.shape == GENERAL || !to.as_read().is_native() {
            batch::decode(on, self, input, TransformRecords::<_, GENERAL>(to));
        } else {
            batch::decode(on, self, input, TransformRecords::<_, SINGLE>(to));
        }
    }
}
