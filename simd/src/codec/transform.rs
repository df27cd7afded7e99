//! Transforms: three axes, a rotation and a teleport counter.

use super::batch::{self, Records, RecordsMut};
use super::range::RangePlan;
use super::rotation::RotationPlan;
use super::tally::{Counter, Tally};
use super::wire::Word;
use crate::lanes::Lanes;
use crate::strided::{Rows, RowsMut};
use crate::{Backend, DVec3, Quat, Strided, StridedMut, Transform, Vec3};

const TELEPORT_BITS: u32 = 8;
const DEFAULT_WIDTHS: [u32; 8] = [16, 16, 16, 2, 10, 10, 10, TELEPORT_BITS];

/// What a copy of the kernel may take for granted.
///
/// `DEFAULT`: a slice of transforms, the default widths and `f32` arithmetic.
const DEFAULT: u8 = 0;
/// A slice of transforms, every axis and `f32` arithmetic.
const WHOLE: u8 = 1;
/// `f32` positions and arithmetic.
const SINGLE: u8 = 2;
/// Nothing.
const GENERAL: u8 = 3;

/// The constants for quantizing transforms in one layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TransformPlan {
    axes: [Option<RangePlan>; 3],
    rotation: Option<RotationPlan>,
    widths: [u32; 8],
    /// The narrowest copy of the kernel that suits the layout.
    shape: u8,
}

/// Positions in either precision.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Positions<Singles, Doubles> {
    None,
    F32(Singles),
    F64(Doubles),
}

impl<S, D> Positions<S, D> {
    /// Applies whichever function suits.
    #[inline]
    pub fn map<T, E>(self, f32: impl FnOnce(S) -> T, f64: impl FnOnce(D) -> E) -> Positions<T, E> {
        match self {
            Self::None => Positions::None,
            Self::F32(positions) => Positions::F32(f32(positions)),
            Self::F64(positions) => Positions::F64(f64(positions)),
        }
    }
}

/// The parts of `len` transforms. One that is missing reads as the identity's.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Columns<'a> {
    pub len: usize,
    pub positions: Positions<Strided<'a, Vec3>, Strided<'a, DVec3>>,
    pub rotations: Option<Strided<'a, Quat>>,
    pub teleports: Option<Strided<'a, u32>>,
}

/// The parts of `len` transforms. One that is missing is not written.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct ColumnsMut<'a> {
    pub len: usize,
    pub positions: Positions<StridedMut<'a, Vec3>, StridedMut<'a, DVec3>>,
    pub rotations: Option<StridedMut<'a, Quat>>,
    pub teleports: Option<StridedMut<'a, u32>>,
}

// The entry points are inlined so that, for a constant layout, the linker drops the copies of the
// kernel that it does not use, and with them a microcontroller's `f64` emulation.
impl TransformPlan {
    /// `None` is for what is not sent.
    pub const fn new(axes: [Option<RangePlan>; 3], rotation: Option<RotationPlan>) -> Self {
        const fn width(axis: Option<RangePlan>) -> u32 {
            if let Some(axis) = axis { axis.bits() } else { 0 }
        }
        const fn is_single(axis: Option<RangePlan>) -> bool {
            if let Some(axis) = axis { axis.is_single() } else { true }
        }

        let [x, y, z] = axes;
        let ([dropped, a, b, c], single_rotation) = match rotation {
            Some(rotation) => (rotation.widths(), rotation.is_single()),
            None => ([0; 4], true),
        };
        let widths = [width(x), width(y), width(z), dropped, a, b, c, TELEPORT_BITS];
        let shape = match widths {
            _ if !(is_single(x) && is_single(y) && is_single(z) && single_rotation) => GENERAL,
            [16, 16, 16, 2, 10, ..] => DEFAULT,
            [1..=32, 1..=32, 1..=32, 2, ..] => WHOLE,
            _ => SINGLE,
        };
        Self { axes, rotation, widths, shape }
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
            DEFAULT if from.is_dense() => batch::encode(on, self.batch::<_, DEFAULT>(from), out),
            WHOLE if from.is_dense() => batch::encode(on, self.batch::<_, WHOLE>(from), out),
            _ => self.encode_columns(on, Columns::of(from), out),
        }
    }

    /// Quantizes all of `from` into the front of `out`.
    #[inline(always)]
    pub fn encode_columns<W: Word>(&self, on: Backend, from: Columns<'_>, out: &mut [W]) -> Tally {
        if self.shape == GENERAL || matches!(from.positions, Positions::F64(_)) {
            batch::encode(on, self.batch::<_, GENERAL>(from), out)
        } else {
            batch::encode(on, self.batch::<_, SINGLE>(from), out)
        }
    }

    /// Fills `to` from the front of `input`.
    #[inline(always)]
    pub fn decode<W: Word>(&self, on: Backend, input: &[W], to: StridedMut<'_, Transform>) {
        let dense = to.as_read().is_dense();
        match self.shape {
            DEFAULT if dense => batch::decode(on, input, self.batch::<_, DEFAULT>(to)),
            WHOLE if dense => batch::decode(on, input, self.batch::<_, WHOLE>(to)),
            _ => self.decode_columns(on, input, ColumnsMut::of(to)),
        }
    }

    /// Fills `to` from the front of `input`.
    #[inline(always)]
    pub fn decode_columns<W: Word>(&self, on: Backend, input: &[W], to: ColumnsMut<'_>) {
        if self.shape == GENERAL || matches!(to.positions, Positions::F64(_)) {
            batch::decode(on, input, self.batch::<_, GENERAL>(to));
        } else {
            batch::decode(on, input, self.batch::<_, SINGLE>(to));
        }
    }

    #[inline(always)]
    fn batch<V, const SHAPE: u8>(&self, values: V) -> Batch<'_, V, SHAPE> {
        Batch { plan: self, values }
    }
}

const TELEPORTS_AT: usize = core::mem::offset_of!(Transform, teleports);
const ROTATION_AT: usize = core::mem::offset_of!(Transform, rotation);

impl<'a> Columns<'a> {
    /// The parts of whole transforms.
    #[inline(always)]
    pub fn of(transforms: Strided<'a, Transform>) -> Self {
        Self {
            len: transforms.len(),
            positions: Positions::F32(transforms.part(0)),
            rotations: Some(transforms.part(ROTATION_AT)),
            teleports: Some(transforms.part(TELEPORTS_AT)),
        }
    }
}

impl<'a> ColumnsMut<'a> {
    /// The parts of whole transforms.
    #[inline(always)]
    pub fn of(transforms: StridedMut<'a, Transform>) -> Self {
        Self {
            len: transforms.len(),
            positions: Positions::F32(transforms.part(0)),
            rotations: Some(transforms.part(ROTATION_AT)),
            teleports: Some(transforms.part(TELEPORTS_AT)),
        }
    }
}

struct Batch<'a, V, const SHAPE: u8> {
    plan: &'a TransformPlan,
    values: V,
}

impl<V, const SHAPE: u8> Batch<'_, V, SHAPE> {
    #[inline(always)]
    fn lane_widths(&self) -> [u32; 8] {
        if SHAPE == DEFAULT { DEFAULT_WIDTHS } else { self.plan.widths }
    }

    #[inline(always)]
    fn rotation(&self) -> Option<RotationPlan> {
        if SHAPE == DEFAULT { Some(RotationPlan::DEFAULT) } else { self.plan.rotation }
    }

    /// From the bits of floats to levels.
    #[inline(always)]
    fn quantize_axis<L: Lanes>(
        axis: &RangePlan,
        bits: L::U32,
        counter: &mut Counter<'_>,
    ) -> L::U32 {
        if SHAPE == GENERAL {
            axis.quantize::<L, true>(L::from_bits(bits), counter)
        } else {
            axis.quantize::<L, false>(L::from_bits(bits), counter)
        }
    }

    #[inline(always)]
    fn dequantize_axis<L: Lanes>(axis: &RangePlan, level: L::U32) -> L::U32 {
        L::to_bits(if SHAPE == GENERAL {
            axis.dequantize::<L, true>(level)
        } else {
            axis.dequantize::<L, false>(level)
        })
    }

    #[inline(always)]
    fn precision<L: Lanes>(&self) -> Option<super::rotation::Precision<L>> {
        let plan = self.rotation()?;
        Some(if SHAPE == GENERAL { plan.splat::<L, true>() } else { plan.splat::<L, false>() })
    }
}

#[inline(always)]
fn teleport_level<L: Lanes>(teleports: L::U32) -> L::U32 {
    teleports & L::splat_u32((1 << TELEPORT_BITS) - 1)
}

impl<const SHAPE: u8> Records<8> for Batch<'_, Strided<'_, Transform>, SHAPE> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn widths(&self) -> [u32; 8] {
        self.lane_widths()
    }

    #[inline(always)]
    fn quantize<L: Lanes>(&self, first: usize, counter: &mut Counter<'_>) -> Option<[L::U32; 8]> {
        let rows = Rows::<L, _>::new(self.values.dense(), first)?;
        let [Some(along_x), Some(along_y), Some(along_z)] = &self.plan.axes else { return None };
        let [dropped, a, b, c] = self.precision::<L>()?.quantize(rows.load_words::<4>(), counter);
        let [x, y, z, teleports] = rows.load_words::<0>();
        let x = Self::quantize_axis::<L>(along_x, x, counter);
        let y = Self::quantize_axis::<L>(along_y, y, counter);
        let z = Self::quantize_axis::<L>(along_z, z, counter);
        Some([x, y, z, dropped, a, b, c, teleport_level::<L>(teleports)])
    }
}

impl<const SHAPE: u8> RecordsMut<8> for Batch<'_, StridedMut<'_, Transform>, SHAPE> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn widths(&self) -> [u32; 8] {
        self.lane_widths()
    }

    #[inline(always)]
    fn dequantize<L: Lanes>(&self, first: usize, levels: [L::U32; 8]) -> Option<()> {
        let [x, y, z, dropped, a, b, c, teleports] = levels;
        let rows = RowsMut::<L, _>::new(self.values.dense(), first)?;
        let [Some(along_x), Some(along_y), Some(along_z)] = &self.plan.axes else { return None };
        let rotation = self.precision::<L>()?.dequantize([dropped, a, b, c]);
        let x = Self::dequantize_axis::<L>(along_x, x);
        let y = Self::dequantize_axis::<L>(along_y, y);
        let z = Self::dequantize_axis::<L>(along_z, z);
        rows.store_words::<0>([x, y, z, teleports]);
        rows.store_words::<4>(rotation);
        Some(())
    }
}

impl<const SHAPE: u8> Records<8> for Batch<'_, Columns<'_>, SHAPE> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.values.len
    }

    #[inline(always)]
    fn widths(&self) -> [u32; 8] {
        self.lane_widths()
    }

    #[inline(always)]
    fn quantize<L: Lanes>(&self, first: usize, counter: &mut Counter<'_>) -> Option<[L::U32; 8]> {
        let zero = L::splat_u32(0);
        let rotation = match self.values.rotations {
            Some(rotations) => Rows::<L, _>::new(rotations, first)?.load_words::<0>(),
            None => [zero, zero, zero, L::to_bits(L::splat(1.0))],
        };
        let [dropped, a, b, c] = match self.precision::<L>() {
            Some(precision) => precision.quantize(rotation, counter),
            None => [zero; 4],
        };

        let mut position = [zero; 3];
        if let Positions::F32(positions) = self.values.positions {
            let rows = Rows::<L, _>::new(positions, first)?;
            let [x, y, z, _] = L::load_word_rows(
                #[inline(always)]
                |lane| {
                    let [x, y, z]: [u32; 3] = bytemuck::cast(rows.get(lane));
                    [x, y, z, 0]
                },
            );
            position = [x, y, z];
        }
        for (index, (value, axis)) in position.iter_mut().zip(&self.plan.axes).enumerate() {
            *value = match (axis, self.values.positions) {
                (None, _) => zero,
                (Some(axis), Positions::F64(positions)) if SHAPE == GENERAL => {
                    let rows = Rows::<L, f64>::new(positions.part(8 * index), first)?;
                    axis.quantize_f64::<L>(
                        #[inline(always)]
                        |lane| rows.get(lane),
                        counter,
                    )
                }
                (Some(axis), _) => Self::quantize_axis::<L>(axis, *value, counter),
            };
        }

        let teleports = match self.values.teleports {
            Some(teleports) => Rows::<L, _>::new(teleports, first)?.load_word::<0>(),
            None => zero,
        };
        let [x, y, z] = position;
        Some([x, y, z, dropped, a, b, c, teleport_level::<L>(teleports)])
    }
}

impl<const SHAPE: u8> RecordsMut<8> for Batch<'_, ColumnsMut<'_>, SHAPE> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.values.len
    }

    #[inline(always)]
    fn widths(&self) -> [u32; 8] {
        self.lane_widths()
    }

    #[inline(always)]
    fn dequantize<L: Lanes>(&self, first: usize, levels: [L::U32; 8]) -> Option<()> {
        let [x, y, z, dropped, a, b, c, counter] = levels;
        if let (Some(precision), Some(rotations)) = (self.precision::<L>(), self.values.rotations) {
            let rotation = precision.dequantize([dropped, a, b, c]);
            RowsMut::<L, _>::new(rotations, first)?.store_words::<0>(rotation);
        }
        for (index, (&level, axis)) in [x, y, z].iter().zip(&self.plan.axes).enumerate() {
            match (axis, self.values.positions) {
                (Some(axis), Positions::F32(positions)) => {
                    RowsMut::<L, f32>::new(positions.part(4 * index), first)?
                        .store_word::<0>(Self::dequantize_axis::<L>(axis, level));
                }
                (Some(axis), Positions::F64(positions)) if SHAPE == GENERAL => {
                    let rows = RowsMut::<L, f64>::new(positions.part(8 * index), first)?;
                    let values = axis.dequantize_f64::<L>(level);
                    for (lane, &value) in values.iter().take(L::WIDTH).enumerate() {
                        rows.set(lane, value);
                    }
                }
                _ => {}
            }
        }
        if let Some(teleports) = self.values.teleports {
            RowsMut::<L, _>::new(teleports, first)?.store_word::<0>(counter);
        }
        Some(())
    }
}
