//! Slices of [`Transform`], with every axis and in `f32`.

use core::hint::cold_path;

use super::plan::{DEFAULT, TransformPlan};
use super::records::{TransformRecords, teleport_level};
use crate::codec::batch::{Source, Target};
use crate::codec::range::RangePlan;
use crate::codec::steady::Positioned;
use crate::codec::tally::Counter;
use crate::lanes::Lanes;
use crate::strided::{Rows, RowsMut};
use crate::{Strided, StridedMut, Transform};

impl<const SHAPE: u8> Source<8> for TransformRecords<Strided<'_, Transform>, SHAPE> {
    #[inline(always)]
    fn rotation<L: Lanes>(&self, first: usize) -> Option<[L::U32; 4]> {
        Some(Rows::<L, _>::new(self.0.dense(), first)?.load_words::<4>())
    }

    #[inline(always)]
    fn rest<L: Lanes>(
        &self,
        plan: &TransformPlan,
        first: usize,
        counter: &mut Counter<'_>,
    ) -> Option<[L::U32; 4]> {
        let [along_x, along_y, along_z] = plan.axes::<SHAPE>();
        let [x, y, z, teleports] = Rows::<L, _>::new(self.0.dense(), first)?.load_words::<0>();
        let [x, y, z] = [L::from_bits(x), L::from_bits(y), L::from_bits(z)];
        let (mut level_x, outside_x) = along_x.attempt::<L>(x);
        let (mut level_y, outside_y) = along_y.attempt::<L>(y);
        let (mut level_z, outside_z) = along_z.attempt::<L>(z);
        if L::any(outside_x | outside_y | outside_z) {
            cold_path();
            level_x = along_x.repair::<L>(x, level_x, outside_x, counter);
            level_y = along_y.repair::<L>(y, level_y, outside_y, counter);
            level_z = along_z.repair::<L>(z, level_z, outside_z, counter);
        }
        Some([level_x, level_y, level_z, teleport_level::<L>(teleports)])
    }
}

impl Positioned for TransformRecords<Strided<'_, Transform>, DEFAULT> {
    #[inline(always)]
    fn ranges(plan: &TransformPlan) -> [RangePlan; 3] {
        plan.axes::<DEFAULT>()
    }

    #[inline(always)]
    fn position<L: Lanes>(&self, first: usize) -> Option<[L::U32; 3]> {
        let [x, y, z, _] = Rows::<L, _>::new(self.0.dense(), first)?.load_words::<0>();
        Some([x, y, z])
    }
}

impl<const SHAPE: u8> Target<8> for TransformRecords<StridedMut<'_, Transform>, SHAPE> {
    #[inline(always)]
    fn dequantize<L: Lanes>(
        &self,
        plan: &TransformPlan,
        first: usize,
        [x, y, z, teleports]: [L::U32; 4],
        rotation: [L::U32; 4],
    ) -> Option<()> {
        let [along_x, along_y, along_z] = plan.axes::<SHAPE>();
        let x = L::to_bits(along_x.dequantize::<L, false>(x));
        let y = L::to_bits(along_y.dequantize::<L, false>(y));
        let z = L::to_bits(along_z.dequantize::<L, false>(z));
        let [i, j, k, w] = rotation;
        RowsMut::<L, _>::new(self.0.dense(), first)?
            .store_eight_words([x, y, z, teleports, i, j, k, w]);
        Some(())
    }
}
