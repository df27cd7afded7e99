//! One field of a game's own records, turned from floats into levels where it lies.

use super::range::{RangePlan, top_level};
use super::rotation::{RotationPlan, Unnormalized};
use super::tally::{Counter, Place, Tally};
use super::wire::limit;
use crate::Backend;
use crate::lanes::{Kernel, Lanes, Scalar};
use crate::strided::RowsMut;

/// What a field holds.
#[derive(Clone, Copy, Debug)]
pub enum Column {
    /// One word: the bits of an `f32`, or its level.
    Range(RangePlan),
    /// Four words: the bits of x, y, z and w, or their levels.
    Rotation(RotationPlan),
}

/// Quantizes the field that starts `words` and recurs every `stride` words to its end.
pub fn quantize_column(on: Backend, column: Column, words: &mut [u32], stride: usize) -> Tally {
    on.run(InPlace::<true> { column, words, stride })
}

/// The reverse of [`quantize_column`].
pub fn dequantize_column(on: Backend, column: Column, words: &mut [u32], stride: usize) {
    on.run(InPlace::<false> { column, words, stride });
}

struct InPlace<'a, const QUANTIZE: bool> {
    column: Column,
    words: &'a mut [u32],
    stride: usize,
}

impl<const QUANTIZE: bool> Kernel for InPlace<'_, QUANTIZE> {
    type Output = Tally;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Tally {
        let (mut tally, mut record) = (Tally::CLEAN, 0usize);
        self.stride = self.stride.max(1);
        while self.block::<L>(record, &mut tally).is_some() {
            record = record.saturating_add(L::WIDTH);
        }
        // Work done in place cannot be done twice, so the last block cannot step back.
        while L::WIDTH > 1 && self.block::<Scalar>(record, &mut tally).is_some() {
            record = record.saturating_add(1);
        }
        tally
    }
}

impl<const QUANTIZE: bool> InPlace<'_, QUANTIZE> {
    #[inline(always)]
    fn block<L: Lanes>(&mut self, first: usize, tally: &mut Tally) -> Option<()> {
        let at = first.checked_mul(self.stride)?;
        let counter = &mut Counter::all_lanes(tally, Place::From(first));
        match &self.column {
            Column::Range(plan) => {
                let rows = RowsMut::<L, u32>::within(self.words, at, self.stride)?;
                let word = rows.as_read().load_word::<0>();
                rows.store_word::<0>(if QUANTIZE {
                    plan.quantize::<L, true>(L::from_bits(word), counter)
                } else {
                    let level = L::min_u32(word, L::splat_u32(top_level(plan.bits())));
                    L::to_bits(plan.dequantize::<L, true>(level))
                });
            }
            Column::Rotation(plan) => {
                let rows = RowsMut::<L, [u32; 4]>::within(self.words, at, self.stride)?;
                let (words, precision) =
                    (rows.as_read().load_words::<0>(), plan.splat::<L, true>());
                rows.store_words::<0>(if QUANTIZE {
                    precision.quantize(Unnormalized::measure(words), counter)
                } else {
                    precision.restore(limit::<L, 4>(words, plan.widths())).measure().normalize()
                });
            }
        }
        Some(())
    }
}
