//! The transform record: a position, a rotation and a teleport counter.

use core::ops::BitOr;

use posewire_simd::codec::{
    Columns, NumberBand, RangePlan, RotationBand, TransformBand, TransformPlan,
};

use super::codec::{decode_with, encode_with, quantize_then_hold};
use super::kernel::{component, kernel_codec};
use super::layout::Summary;
use super::transforms::{window, window_mut};
use super::typed::typed_layout;
use super::{
    CodecError, Dequantize, Encoded, Field, FieldKind, Layout, Quantize, Strided, Transforms,
    TransformsMut,
};
use crate::constant::first;
use crate::quantize::{DeadBand, LayoutError, Range, Rotation, Tally};
use crate::{DVec3, Transform};

/// Which parts of a transform are sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Axes(u8);

impl Axes {
    /// Nothing, to build a mask from.
    pub const NONE: Self = Self(0);
    /// The position's x.
    pub const X: Self = Self(1);
    /// The position's y.
    pub const Y: Self = Self(2);
    /// The position's z.
    pub const Z: Self = Self(4);
    /// The whole rotation.
    pub const ROTATION: Self = Self(8);
    /// The position's x, y and z.
    pub const POSITION: Self = Self::X.with(Self::Y).with(Self::Z);
    /// The position and the rotation.
    pub const ALL: Self = Self::POSITION.with(Self::ROTATION);

    /// Both sets together: `|` for constants.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Axes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

/// How transforms cross the wire: x, y, z, the rotation, and 8 bits of the teleport counter.
///
/// ```
/// use posewire::checked;
/// use posewire::quantize::{Range, Rotation};
/// use posewire::record::{Axes, TransformLayout};
///
/// const MAP: Range = checked!(Range::new(-4096.0, 4096.0, 20));
/// const HEIGHT: Range = checked!(Range::new(-64.0, 448.0, 16));
/// const PLAYER: TransformLayout = TransformLayout::new([MAP, HEIGHT, MAP], Rotation::DEFAULT);
/// assert_eq!(PLAYER.bits(), 96);
///
/// const DOOR: TransformLayout = checked!(PLAYER.with_axes(Axes::ROTATION)).named("door");
/// assert_eq!(DOOR.bits(), 40);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct TransformLayout<'a> {
    summary: Summary<'a>,
    fields: [Field<'static>; 3],
    field_count: usize,
    plan: TransformPlan,
}

impl<'a> TransformLayout<'a> {
    /// [`Range::POSITION`] on each axis and [`Rotation::DEFAULT`]: 88 bits.
    pub const DEFAULT: Self = Self::new([Range::POSITION; 3], Rotation::DEFAULT);

    /// A layout that sends everything, under the name `transform`.
    pub const fn new([x, y, z]: [Range; 3], rotation: Rotation) -> Self {
        Self::of([Some(x), Some(y), Some(z)], Some(rotation))
    }

    /// The layout that has these fields, if they are a transform's.
    pub fn from_layout(layout: Layout<'a>) -> Option<Self> {
        let (position, rotation) = parts(layout.fields());
        Self::of(position, rotation).with_axes(Axes::ALL).ok()?.standing_for(layout)
    }

    /// Leaves out whatever is not in `axes`. That makes another type on the wire, so a game that
    /// uses both gives one of them another [name](Self::named).
    pub const fn with_axes(self, axes: Axes) -> Result<Self, LayoutError> {
        const fn keep<T: Copy>(part: Option<T>, axes: Axes, axis: Axes) -> Option<T> {
            if axes.contains(axis) { part } else { None }
        }

        let ([x, y, z], rotation) = parts(self.fields());
        let position = [keep(x, axes, Axes::X), keep(y, axes, Axes::Y), keep(z, axes, Axes::Z)];
        let mut narrowed = Self::of(position, keep(rotation, axes, Axes::ROTATION));
        narrowed.summary = self.summary.revise(self.summary.name, narrowed.fields());
        if narrowed.field_count > 1 { Ok(narrowed) } else { Err(LayoutError::NoAxes) }
    }

    /// The range of each axis that is sent.
    pub const fn position(&self) -> [Option<Range>; 3] {
        parts(self.fields()).0
    }

    /// The rotation's precision, if it is sent.
    pub const fn rotation(&self) -> Option<Rotation> {
        parts(self.fields()).1
    }

    /// What is sent.
    pub const fn axes(&self) -> Axes {
        let ([x, y, z], rotation) = parts(self.fields());
        let position = x.is_some() as u8 | (y.is_some() as u8) << 1 | (z.is_some() as u8) << 2;
        Axes(position | (rotation.is_some() as u8) << 3)
    }

    /// Whether an axis has more levels than `f32` tells apart.
    pub(crate) const fn is_fine(&self) -> bool {
        self.plan.is_fine()
    }

    /// The position in one record's `levels`, with zero for an axis that is not sent.
    #[inline]
    pub(crate) fn position_f64(&self, levels: &[u32]) -> DVec3 {
        self.plan.position_f64(levels)
    }

    const fn of(axes: [Option<Range>; 3], rotation: Option<Rotation>) -> Self {
        const fn plan(axis: Option<Range>) -> Option<RangePlan> {
            if let Some(range) = axis { Some(range.plan()) } else { None }
        }
        const fn turning(rotation: Rotation) -> Field<'static> {
            Field::new("rotation", FieldKind::Rotation(rotation))
        }

        let position = Field::new("position", FieldKind::Vector(axes));
        let teleports = Field::new("teleports", FieldKind::Bits(8));
        let (fields, field_count) = match (position.kind.is_valid(), rotation) {
            (true, Some(rotation)) => ([position, turning(rotation), teleports], 3),
            (true, None) => ([position, teleports, teleports], 2),
            (false, Some(rotation)) => ([turning(rotation), teleports, teleports], 2),
            (false, None) => ([teleports; 3], 1),
        };
        let [x, y, z] = axes;
        let rotation = if let Some(rotation) = rotation { Some(rotation.plan()) } else { None };
        Self {
            summary: Summary::of("transform", first(&fields, field_count)),
            fields,
            field_count,
            plan: TransformPlan::new([plan(x), plan(y), plan(z)], rotation),
        }
    }

    #[inline]
    const fn fields(&self) -> &[Field<'static>] {
        first(&self.fields, self.field_count)
    }

    #[inline]
    fn band(&self, dead_band: DeadBand) -> TransformBand {
        let (axes, rotation) = parts(self.fields());
        let around = |axis: Option<Range>| Some(dead_band.around_number(axis?));
        let rotation = rotation.map(|rotation| dead_band.around_rotation(rotation));
        TransformBand {
            axes: axes.map(|axis| around(axis).unwrap_or(NumberBand::UNSENT)),
            rotation: rotation.unwrap_or(RotationBand::UNSENT),
        }
    }

    #[inline]
    fn lane_of(&self, values: Strided<'_, Transform>, record: usize, lane: usize) -> Option<f64> {
        self.lane_of_columns(&Columns::of(values), record, lane)
    }

    #[inline]
    fn lane_of_columns(&self, columns: &Columns<'_>, record: usize, lane: usize) -> Option<f64> {
        match self.plan.part_of(lane)? {
            axis @ 0..3 => columns.axis(record, axis),
            part => component(columns.rotations?.get(record)?, part - 3),
        }
    }
}

/// The position's ranges and the rotation's precision among `fields`.
const fn parts(mut fields: &[Field<'_>]) -> ([Option<Range>; 3], Option<Rotation>) {
    let (mut position, mut rotation) = ([None; 3], None);
    while let [field, rest @ ..] = fields {
        match field.kind {
            FieldKind::Vector(axes) => position = axes,
            FieldKind::Rotation(precision) => rotation = Some(precision),
            _ => {}
        }
        fields = rest;
    }
    (position, rotation)
}

typed_layout!(TransformLayout);
kernel_codec! {
    TransformLayout,
    Transform,
    fn quantize_steady(
        &self,
        values: &S,
        first: usize,
        previous: &[u32],
        dead_band: DeadBand,
        levels: &mut [u32],
    ) -> Tally {
        let from = values.as_strided().window(first, self.summary.records_in(levels.len()));
        let band = (&self.band(dead_band), previous);
        match self.plan.encode_steady(self.summary.backend(), from, band, levels) {
            Some(tally) => tally.starting_at(first),
            None => quantize_then_hold(self, values, first, previous, dead_band, levels),
        }
    }
}

macro_rules! quantize_columns {
    ($($view:ident),*) => {$(
        impl Quantize<$view<'_>> for TransformLayout<'_> {
            #[inline]
            fn count(&self, values: &$view<'_>) -> usize {
                values.len()
            }

            #[inline(always)]
            fn quantize(&self, values: &$view<'_>, first: usize, levels: &mut [u32]) -> Tally {
                let columns = window(values.columns(), first, self.summary.records_in(levels.len()));
                self.plan.encode_columns(self.summary.backend(), columns, levels).starting_at(first)
            }

            fn quantize_steady(
                &self,
                values: &$view<'_>,
                first: usize,
                previous: &[u32],
                dead_band: DeadBand,
                levels: &mut [u32],
            ) -> Tally {
                let from = window(values.columns(), first, self.summary.records_in(levels.len()));
                let band = (&self.band(dead_band), previous);
                match self.plan.encode_columns_steady(self.summary.backend(), from, band, levels) {
                    Some(tally) => tally.starting_at(first),
                    None => quantize_then_hold(self, values, first, previous, dead_band, levels),
                }
            }

            fn unquantized(&self, values: &$view<'_>, record: usize, lane: usize) -> Option<f64> {
                self.lane_of_columns(&values.columns(), record, lane)
            }

            #[inline(always)]
            fn encode(&self, values: &$view<'_>, out: &mut [u8]) -> Result<Encoded, CodecError> {
                encode_with(&self.summary, values.len(), out, |out| {
                    self.plan.encode_columns(self.summary.backend(), values.columns(), out)
                })
            }
        }
    )*};
}

quantize_columns!(Transforms, TransformsMut);

impl Dequantize<TransformsMut<'_>> for TransformLayout<'_> {
    #[inline]
    fn capacity(&self, target: &TransformsMut<'_>) -> usize {
        target.len()
    }

    #[inline(always)]
    fn dequantize(&self, levels: &[u32], first: usize, target: &mut TransformsMut<'_>) {
        let columns = window_mut(target.0, first, self.summary.records_in(levels.len()));
        self.plan.decode_columns(self.summary.backend(), levels, columns);
    }

    #[inline(always)]
    fn decode(&self, input: &[u8], target: &mut TransformsMut<'_>) -> Result<usize, CodecError> {
        decode_with(&self.summary, target.len(), input, |input| {
            self.plan.decode_columns(self.summary.backend(), input, target.0);
        })
    }
}
