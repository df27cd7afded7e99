//! Batches of bare rotations.

use super::batch::{self, Count, Records, Source, Target};
use super::rotation::{Precision, RotationPlan};
use super::tally::{Counter, Tally};
use super::wire::{Packing, Word};
use crate::lanes::Lanes;
use crate::strided::{Rows, RowsMut};
use crate::{Backend, Quat, Strided, StridedMut};

const DEFAULT_PLAN: RotationsPlan = RotationsPlan::new(RotationPlan::DEFAULT);

/// The constants for a record that is one rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RotationsPlan {
    rotation: RotationPlan,
    packing: Packing<4>,
}

impl RotationsPlan {
    /// Records of `rotation` alone.
    pub const fn new(rotation: RotationPlan) -> Self {
        Self { rotation, packing: Packing::new(rotation.widths()) }
    }

    /// Quantizes all of `from` into the front of `out`.
    #[inline(always)]
    pub fn encode<W: Word>(&self, on: Backend, from: Strided<'_, Quat>, out: &mut [W]) -> Tally {
        if self.rotation.is_default() && from.is_dense() {
            batch::encode(on, self, RotationRecords::<_, true, false>(from), out)
        } else if self.rotation.is_single() {
            batch::encode(on, self, RotationRecords::<_, false, false>(from), out)
        } else {
            batch::encode(on, self, RotationRecords::<_, false, true>(from), out)
        }
    }

    /// Fills `to` from the front of `input`.
    #[inline(always)]
    pub fn decode<W: Word>(&self, on: Backend, input: &[W], to: StridedMut<'_, Quat>) {
        if self.rotation.is_default() && to.as_read().is_dense() {
            batch::decode(on, self, input, RotationRecords::<_, true, false>(to));
        } else if self.rotation.is_single() {
            batch::decode(on, self, input, RotationRecords::<_, false, false>(to));
        } else {
            batch::decode(on, self, input, RotationRecords::<_, false, true>(to));
        }
    }
}

/// `DEFAULT` stands for a slice of rotations at the default width.
#[derive(Clone, Copy)]
struct RotationRecords<V, const DEFAULT: bool, const DOUBLES: bool>(V);

impl<V: Count, const DEFAULT: bool, const DOUBLES: bool> Records<4>
    for RotationRecords<V, DEFAULT, DOUBLES>
{
    type Plan = RotationsPlan;
    type Rest<L: Lanes> = ();

    #[inline(always)]
    fn len(&self) -> usize {
        self.0.count()
    }

    #[inline(always)]
    fn packing(plan: &RotationsPlan) -> &Packing<4> {
        if DEFAULT { &DEFAULT_PLAN.packing } else { &plan.packing }
    }

    #[inline(always)]
    fn precision<L: Lanes>(plan: &RotationsPlan) -> Option<Precision<L>> {
        Some(if DEFAULT { DEFAULT_PLAN.rotation } else { plan.rotation }.splat::<L, DOUBLES>())
    }

    #[inline(always)]
    fn join<L: Lanes>(rotation: [L::U32; 4], (): ()) -> [L::U32; 4] {
        rotation
    }

    #[inline(always)]
    fn split<L: Lanes>(levels: [L::U32; 4]) -> ([L::U32; 4], ()) {
        (levels, ())
    }
}

impl<const DEFAULT: bool, const DOUBLES: bool> Source<4>
    for RotationRecords<Strided<'_, Quat>, DEFAULT, DOUBLES>
{
    #[inline(always)]
    fn rotation<L: Lanes>(&self, first: usize) -> Option<[L::U32; 4]> {
        let rotations = if DEFAULT { self.0.dense() } else { self.0 };
        Some(Rows::<L, _>::new(rotations, first)?.load_words::<0>())
    }

    #[inline(always)]
    fn rest<L: Lanes>(&self, _: &RotationsPlan, _: usize, _: &mut Counter<'_>) -> Option<()> {
        Some(())
    }
}

impl<const DEFAULT: bool, const DOUBLES: bool> Target<4>
    for RotationRecords<StridedMut<'_, Quat>, DEFAULT, DOUBLES>
{
    #[inline(always)]
    fn dequantize<L: Lanes>(
        &self,
        _: &RotationsPlan,
        first: usize,
        _: (),
        bits: [L::U32; 4],
    ) -> Option<()> {
        let rotations = if DEFAULT { self.0.dense() } else { self.0 };
        RowsMut::<L, _>::new(rotations, first)?.store_words::<0>(bits);
        Some(())
    }
}
