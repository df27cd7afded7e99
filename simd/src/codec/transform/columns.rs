//! Transforms whose parts lie apart, may be missing, and may be in an engine's own forms.

use super::plan::{GENERAL, SINGLE, TransformPlan};
use super::records::{TransformRecords, teleport_level};
use crate::codec::batch::{Source, Target};
use crate::codec::parts::{Columns, ColumnsMut};
use crate::codec::range::RangePlan;
use crate::codec::steady::Positioned;
use crate::codec::tally::Counter;
use crate::lanes::Lanes;
use crate::strided::{Rows, RowsMut};
use crate::{Rotations, RotationsMut, Vectors, VectorsMut};

impl<const SHAPE: u8> Source<8> for TransformRecords<Columns<'_>, SHAPE> {
    #[inline(always)]
    fn rotation<L: Lanes>(&self, first: usize) -> Option<[L::U32; 4]> {
        let zero = L::splat_u32(0);
        Some(match self.0.rotations {
            Some(Rotations::Xyzw(rotations)) => {
                Rows::<L, _>::new(rotations, first)?.load_words::<0>()
            }
            Some(rotations) if SHAPE == GENERAL => rotations.load::<L>(first)?,
            _ => [zero, zero, zero, L::to_bits(L::splat(1.0))],
        })
    }

    #[inline(always)]
    fn rest<L: Lanes>(
        &self,
        plan: &TransformPlan,
        first: usize,
        counter: &mut Counter<'_>,
    ) -> Option<[L::U32; 4]> {
        let zero = L::splat_u32(0);
        let [x, y, z] = match self.0.positions {
            Some(Vectors::F32(positions)) => {
                Rows::<L, _>::new(positions, first)?.load_three_words()
            }
            _ => [zero; 3],
        };
        let x = self.quantize_axis::<L, 0>(plan, first, x, counter)?;
        let y = self.quantize_axis::<L, 1>(plan, first, y, counter)?;
        let z = self.quantize_axis::<L, 2>(plan, first, z, counter)?;
        let teleports = match self.0.teleports {
            Some(teleports) => Rows::<L, _>::new(teleports, first)?.load_word::<0>(),
            None => zero,
        };
        Some([x, y, z, teleport_level::<L>(teleports)])
    }
}

impl<const SHAPE: u8> TransformRecords<Columns<'_>, SHAPE> {
    /// `bits` holds the axis, unless the positions are `f64`.
    #[inline(always)]
    fn quantize_axis<L: Lanes, const AXIS: usize>(
        &self,
        plan: &TransformPlan,
        first: usize,
        bits: L::U32,
        counter: &mut Counter<'_>,
    ) -> Option<L::U32> {
        Some(match (plan.axes.get(AXIS)?.sent(), self.0.positions, SHAPE) {
            (None, ..) => L::splat_u32(0),
            (Some(axis), Some(Vectors::F64(positions)), GENERAL) => {
                let rows = Rows::<L, f64>::new(positions.part(8 * AXIS), first)?;
                axis.quantize_f64::<L>(
                    #[inline(always)]
                    |lane| rows.get(lane),
                    counter,
                )
            }
            (Some(axis), _, GENERAL) => axis.quantize::<L, true>(L::from_bits(bits), counter),
            (Some(axis), ..) => axis.quantize::<L, false>(L::from_bits(bits), counter),
        })
    }
}

impl Positioned for TransformRecords<Columns<'_>, SINGLE> {
    #[inline(always)]
    fn ranges(plan: &TransformPlan) -> [RangePlan; 3] {
        plan.axes
    }

    #[inline(always)]
    fn position<L: Lanes>(&self, first: usize) -> Option<[L::U32; 3]> {
        let Some(Vectors::F32(positions)) = self.0.positions else { return None };
        Some(Rows::<L, _>::new(positions, first)?.load_three_words())
    }
}

impl<const SHAPE: u8> Target<8> for TransformRecords<ColumnsMut<'_>, SHAPE> {
    #[inline(always)]
    fn dequantize<L: Lanes>(
        &self,
        plan: &TransformPlan,
        first: usize,
        [x, y, z, teleports]: [L::U32; 4],
        rotation: [L::U32; 4],
    ) -> Option<()> {
        let [along_x, along_y, along_z] = &plan.axes;
        match self.0.positions {
            Some(VectorsMut::F32(positions))
                if plan.axes.iter().any(|axis| axis.sent().is_some()) =>
            {
                let rows = RowsMut::<L, _>::new(positions, first)?;
                let is_whole = plan.axes.iter().all(|axis| axis.sent().is_some());
                let kept = if is_whole { [x, y, z] } else { rows.as_read().load_three_words() };
                rows.store_three_words([
                    Self::dequantize_axis::<L>(along_x, x, kept[0]),
                    Self::dequantize_axis::<L>(along_y, y, kept[1]),
                    Self::dequantize_axis::<L>(along_z, z, kept[2]),
                ]);
            }
            Some(VectorsMut::F64(positions)) if SHAPE == GENERAL => {
                for (index, (&level, axis)) in [x, y, z].iter().zip(&plan.axes).enumerate() {
                    let Some(axis) = axis.sent() else { continue };
                    let rows = RowsMut::<L, f64>::new(positions.part(8 * index), first)?;
                    let values = axis.dequantize_f64::<L>(level);
                    for (lane, &value) in values.iter().take(L::WIDTH).enumerate() {
                        rows.set(lane, value);
                    }
                }
            }
            _ => {}
        }
        if let Some(counters) = self.0.teleports {
            RowsMut::<L, _>::new(counters, first)?.store_word::<0>(teleports);
        }
        match (self.0.rotations, plan.rotation) {
            (Some(RotationsMut::Xyzw(rotations)), Some(_)) => {
                RowsMut::<L, _>::new(rotations, first)?.store_words::<0>(rotation);
            }
            (Some(rotations), Some(_)) if SHAPE == GENERAL => {
                rotations.store::<L>(first, rotation)?
            }
            _ => {}
        }
        Some(())
    }
}

impl<const SHAPE: u8> TransformRecords<ColumnsMut<'_>, SHAPE> {
    /// The bits of the axis's value: `kept` if it is not sent.
    #[inline(always)]
    fn dequantize_axis<L: Lanes>(axis: &RangePlan, level: L::U32, kept: L::U32) -> L::U32 {
        match (axis.sent(), SHAPE) {
            (None, _) => kept,
            (Some(axis), GENERAL) => L::to_bits(axis.dequantize::<L, true>(level)),
            (Some(axis), _) => L::to_bits(axis.dequantize::<L, false>(level)),
        }
    }
}
