//! Transforms: three axes, a rotation and a teleport counter.

use core::hint::cold_path;

use super::batch::{self, Count, Records, Source, Target};
use super::parts::{Columns, ColumnsMut};
use super::range::RangePlan;
use super::rotation::{Precision, RotationPlan};
use super::steady::{Positioned, Steady, TransformBand};
use super::tally::{Counter, Tally};
use super::wire::{Packing, Word};
use crate::lanes::Lanes;
use crate::strided::{Rows, RowsMut};
use crate::{
    Backend, DVec3, Rotations, RotationsMut, Strided, StridedMut, Transform, Vectors, VectorsMut,
};

const TELEPORT_BITS: u32 = 8;
const DEFAULT_PACKING: Packing<8> = Packing::new([16, 16, 16, 2, 10, 10, 10, TELEPORT_BITS]);

// The shapes: what each copy of the kernel may take for granted.
/// A slice of transforms, with ranges like the default and 10-bit rotations.
const DEFAULT: u8 = 0;
/// A slice of transforms, every axis and `f32` arithmetic.
const WHOLE: u8 = 1;
/// Parts as in a transform, and `f32` arithmetic.
const SINGLE: u8 = 2;
/// Nothing.
const GENERAL: u8 = 3;

/// The constants for quantizing transforms in one layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TransformPlan {
    axes: [RangePlan; 3],
    rotation: Option<RotationPlan>,
    packing: Packing<8>,
    /// The narrowest copy of the kernel that suits the layout.
    shape: u8,
}

// The entry points are inlined so that, for a constant layout, the linker drops the copies of the
// kernel that it does not use, and with them a microcontroller's `f64` emulation.
impl TransformPlan {
    /// `None` is for what is not sent.
    pub const fn new(axes: [Option<RangePlan>; 3], rotation: Option<RotationPlan>) -> Self {
        const fn or_unsent(axis: Option<RangePlan>) -> RangePlan {
            if let Some(axis) = axis { axis } else { RangePlan::UNSENT }
        }

        let [x, y, z] = axes;
        let [x, y, z] = [or_unsent(x), or_unsent(y), or_unsent(z)];
        let ([dropped, a, b, c], single_rotation) = match rotation {
            Some(rotation) => (rotation.widths(), rotation.is_single()),
            None => ([0; 4], true),
        };
        let widths = [x.bits(), y.bits(), z.bits(), dropped, a, b, c, TELEPORT_BITS];
        let shape = match widths {
            _ if !(x.is_single() && y.is_single() && z.is_single() && single_rotation) => GENERAL,
            [.., 10, _] if x.is_like_default() && y.is_like_default() && z.is_like_default() => {
                DEFAULT
            }
            [1..=32, 1..=32, 1..=32, 2, ..] => WHOLE,
            _ => SINGLE,
        };
        Self { axes: [x, y, z], rotation, packing: Packing::new(widths), shape }
    }

    /// Which of x, y, z, the rotation's four levels and the counter is sent in `lane`.
    #[inline]
    pub fn part_of(&self, lane: usize) -> Option<usize> {
        self.packing.index_of(lane)
    }

    /// Whether an axis has more levels than `f32` tells apart.
    pub const fn is_fine(&self) -> bool {
        let [x, y, z] = &self.axes;
        !(x.is_single() && y.is_single() && z.is_single())
    }

    /// The position in one record's `levels`, with zero for an axis that is not sent.
    #[inline]
    pub fn position_f64(&self, levels: &[u32]) -> DVec3 {
        let mut levels = levels.iter();
        let mut along = |axis: &RangePlan| Some(axis.sent()?.dequantize_one_f64(*levels.next()?));
        self.axes.each_ref().map(|axis| along(axis).unwrap_or(0.0)).into()
    }

    #[inline(always)]
    fn axes<const SHAPE: u8>(&self) -> [RangePlan; 3] {
        let [x, y, z] = self.axes;
        if SHAPE == DEFAULT {
            [x.like_default(), y.like_default(), z.like_default()]
        } else {
            [x, y, z]
        }
    }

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

#[derive(Clone, Copy)]
struct TransformRecords<V, const SHAPE: u8>(V);

impl<V: Count, const SHAPE: u8> Records<8> for TransformRecords<V, SHAPE> {
    type Plan = TransformPlan;

    #[inline(always)]
    fn len(&self) -> usize {
        self.0.count()
    }

    #[inline(always)]
    fn packing(plan: &TransformPlan) -> &Packing<8> {
        if SHAPE == DEFAULT { &DEFAULT_PACKING } else { &plan.packing }
    }

    #[inline(always)]
    fn precision<L: Lanes>(plan: &TransformPlan) -> Option<Precision<L>> {
        Some(match SHAPE {
            DEFAULT => RotationPlan::DEFAULT.splat::<L, false>(),
            GENERAL => plan.rotation?.splat::<L, true>(),
            _ => plan.rotation?.splat::<L, false>(),
        })
    }
}

#[inline(always)]
fn rotation_and_rest<T>([x, y, z, rotation @ .., teleports]: [T; 8]) -> ([T; 4], [T; 4]) {
    (rotation, [x, y, z, teleports])
}

#[inline(always)]
fn teleport_level<L: Lanes>(teleports: L::U32) -> L::U32 {
    teleports & L::splat_u32((1 << TELEPORT_BITS) - 1)
}

impl<const SHAPE: u8> Source<8> for TransformRecords<Strided<'_, Transform>, SHAPE> {
    type Rest<L: Lanes> = [L::U32; 4];

    #[inline(always)]
    fn join<L: Lanes>(
        [dropped, a, b, c]: [L::U32; 4],
        [x, y, z, teleports]: [L::U32; 4],
    ) -> [L::U32; 8] {
        [x, y, z, dropped, a, b, c, teleports]
    }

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

impl<const SHAPE: u8> Target<8> for TransformRecords<StridedMut<'_, Transform>, SHAPE> {
    type Rest<L: Lanes> = [L::U32; 4];

    #[inline(always)]
    fn split<L: Lanes>(levels: [L::U32; 8]) -> ([L::U32; 4], [L::U32; 4]) {
        rotation_and_rest(levels)
    }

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

impl<const SHAPE: u8> Source<8> for TransformRecords<Columns<'_>, SHAPE> {
    type Rest<L: Lanes> = [L::U32; 4];

    #[inline(always)]
    fn join<L: Lanes>(
        [dropped, a, b, c]: [L::U32; 4],
        [x, y, z, teleports]: [L::U32; 4],
    ) -> [L::U32; 8] {
        [x, y, z, dropped, a, b, c, teleports]
    }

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

impl<const SHAPE: u8> Target<8> for TransformRecords<ColumnsMut<'_>, SHAPE> {
    type Rest<L: Lanes> = [L::U32; 4];

    #[inline(always)]
    fn split<L: Lanes>(levels: [L::U32; 8]) -> ([L::U32; 4], [L::U32; 4]) {
        rotation_and_rest(levels)
    }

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
