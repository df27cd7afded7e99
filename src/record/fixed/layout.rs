//! A layout for values in integers.

use core::marker::PhantomData;

use posewire_simd::invariant;

use super::packer::Packer;
use super::values::{FixedPlan, FixedPose, FixedTransform, FixedValue};
use crate::quantize::{FixedComponent, FixedQuat, FixedRange, LayoutError, Range, Tally};
use crate::record::codec::encode_with;
use crate::record::{
    Codec, CodecError, Dequantize, Encoded, Layout, PoseLayout, Quantize, RotationLayout,
    TransformLayout,
};

/// A layout of transforms, poses or rotations, for values `V` in integers. A constant one
/// quantizes and dequantizes with no float at all; only a dead band still takes them.
///
/// It is the same record type as the layout that it came from, and keeps that layout's error
/// bounds, so one end may use integers and the other floats. A value on the very edge between two
/// levels may get the other one. What is decoded is then rounded to the nearest integer.
///
/// ```
/// use posewire::quantize::FixedQuat;
/// use posewire::record::{Dequantize, FixedLayout, FixedTransform, Quantize, TransformLayout};
/// use posewire::{Transform, checked};
///
/// const TRANSFORM: TransformLayout = TransformLayout::DEFAULT;
/// // Millimetres, and rotations in Q14.
/// const SENSED: FixedLayout<FixedTransform<i16>> = checked!(TRANSFORM.fixed(1000));
///
/// let rotation = FixedQuat::new(0, 9830, 0, 13_107);
/// let (mut wire, mut received) = ([0; TRANSFORM.bytes()], [Transform::IDENTITY]);
/// SENSED.encode(&[FixedTransform { position: [12_500, 0, 0], teleports: 0, rotation }], &mut wire)?;
/// TRANSFORM.decode(&wire, &mut received)?;
/// assert!((received[0].position.x - 12.5).abs() < 0.016);
/// assert!((received[0].rotation.y - 0.6).abs() < 0.001);
/// # Ok::<(), posewire::record::CodecError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FixedLayout<'a, V> {
    layout: Layout<'a>,
    plan: FixedPlan<'a>,
    value: PhantomData<fn(V) -> V>,
}

impl<'a, V> FixedLayout<'a, V> {
    const fn new(layout: Layout<'a>) -> Self {
        let plan = FixedPlan { fields: layout.fields(), axes: [None; 3], units: 1 };
        Self { layout, plan, value: PhantomData }
    }

    /// The name and the fields.
    pub const fn layout(&self) -> Layout<'a> {
        self.layout
    }
}

impl TransformLayout<'_> {
    /// This layout for [`FixedTransform`]s, in whose positions `units` make one: 1,000 for
    /// millimetres, or `1 << 16` for Q16.
    pub const fn fixed<C: FixedComponent>(
        &self,
        units: u32,
    ) -> Result<FixedLayout<'_, FixedTransform<C>>, LayoutError> {
        const fn axis(
            range: Option<Range>,
            units: u32,
        ) -> Result<Option<(FixedRange, u32)>, LayoutError> {
            let Some(range) = range else { return Ok(None) };
            match FixedRange::new(range, units) {
                Ok(fixed) => Ok(Some((fixed, range.bits()))),
                Err(error) => Err(error),
            }
        }

        let (mut fixed, [x, y, z]) = (FixedLayout::new(self.layout()), self.position());
        match [axis(x, units), axis(y, units), axis(z, units)] {
            [Ok(x), Ok(y), Ok(z)] => (fixed.plan.axes, fixed.plan.units) = ([x, y, z], units),
            [Err(error), ..] | [_, Err(error), _] | [.., Err(error)] => return Err(error),
        }
        Ok(fixed)
    }
}

impl PoseLayout<'_> {
    /// This layout for [`FixedPose`]s.
    pub const fn fixed<C: FixedComponent>(&self) -> FixedLayout<'_, FixedPose<C>> {
        FixedLayout::new(self.layout())
    }
}

impl RotationLayout<'_> {
    /// This layout for [`FixedQuat`]s.
    pub const fn fixed<C: FixedComponent>(&self) -> FixedLayout<'_, FixedQuat<C>> {
        FixedLayout::new(self.layout())
    }
}

impl<V> Codec for FixedLayout<'_, V> {
    #[inline]
    fn layout(&self) -> Layout<'_> {
        self.layout
    }
}

/// Has `quantize` put each of the records from `first` on into its own `size` elements of `out`.
#[inline(always)]
fn each_record<V, T>(
    (values, first): (&[V], usize),
    (mut out, size): (&mut [T], usize),
    quantize: impl Fn(&V, &mut [T], &mut Tally),
) -> Tally {
    let mut tally = Tally::CLEAN;
    for (record, value) in values.iter().enumerate().skip(first) {
        let Some(out) = out.split_off_mut(..size) else { break };
        quantize(value, out, &mut tally);
        if tally.first_record.is_none() && !tally.is_clean() {
            tally.first_record = Some(record);
        }
    }
    tally
}

#[diagnostic::do_not_recommend]
impl<V: FixedValue, S: AsRef<[V]> + ?Sized> Quantize<S> for FixedLayout<'_, V> {
    fn count(&self, values: &S) -> usize {
        values.as_ref().len()
    }

    fn quantize(&self, values: &S, first: usize, levels: &mut [u32]) -> Tally {
        let out = (levels, self.layout.level_count());
        each_record((values.as_ref(), first), out, |value, mut levels, tally| {
            value.quantize(&self.plan, &mut levels, tally);
        })
    }

    fn unquantized(&self, values: &S, record: usize, lane: usize) -> Option<f64> {
        values.as_ref().get(record)?.unquantized(&self.plan, lane)
    }

    fn encode(&self, values: &S, out: &mut [u8]) -> Result<Encoded, CodecError> {
        encode_with(self.layout.summary(), self.count(values), out, |out| {
            each_record((values.as_ref(), 0), (out, self.layout.bytes()), |value, bytes, tally| {
                let mut packer = Packer::new(bytes);
                value.quantize(&self.plan, &mut packer, tally);
                packer.finish();
            })
        })
    }
}

#[diagnostic::do_not_recommend]
impl<V: FixedValue, S: AsRef<[V]> + AsMut<[V]> + ?Sized> Dequantize<S> for FixedLayout<'_, V> {
    fn capacity(&self, target: &S) -> usize {
        target.as_ref().len()
    }

    fn dequantize(&self, mut levels: &[u32], first: usize, target: &mut S) {
        for value in target.as_mut().iter_mut().skip(first) {
            let Some(levels) = levels.split_off(..self.layout.level_count()) else { break };
            invariant!(value.dequantize(&self.plan, levels));
        }
    }
}
