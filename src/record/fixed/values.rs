//! The library's records in integers, and their lanes.

use posewire_simd::invariant;

use super::packer::Sink;
use crate::quantize::{FixedComponent, FixedQuat, FixedRange, Rotation, Tally};
use crate::record::{Blank, Field, FieldKind, Pose};

/// The width of a pose's count, and of a transform's teleport counter.
const COUNTER_BITS: u32 = 8;

/// A [`Transform`](crate::Transform) in integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct FixedTransform<C> {
    /// x, y and z, in the units that its [layout](crate::record::TransformLayout::fixed) names.
    pub position: [i32; 3],
    /// Raise it to make receivers jump and not glide. Its low 8 bits are sent.
    pub teleports: u32,
    /// Need not be normalised.
    pub rotation: FixedQuat<C>,
}

/// A [`Pose`] in integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct FixedPose<C> {
    /// How many slots are in use, from the first.
    pub count: u32,
    /// The slots. Those not in use are ignored, and arrive as the identity.
    pub rotations: [FixedQuat<C>; Pose::SLOTS],
}

impl<C: FixedComponent> Default for FixedTransform<C> {
    fn default() -> Self {
        Self { position: [0; 3], teleports: 0, rotation: FixedQuat::IDENTITY }
    }
}

impl<C: FixedComponent> Default for FixedPose<C> {
    fn default() -> Self {
        Self { count: 0, rotations: [FixedQuat::IDENTITY; Pose::SLOTS] }
    }
}

macro_rules! blank_by_default {
    ($($type:ident),*) => {$(
        impl<C: FixedComponent> Blank for $type<C> {
            fn blank() -> Self {
                Self::default()
            }
        }
    )*};
}

blank_by_default!(FixedQuat, FixedTransform, FixedPose);

/// A layout's constants for integers.
#[derive(Clone, Copy, Debug)]
pub(super) struct FixedPlan<'a> {
    pub(super) fields: &'a [Field<'a>],
    /// Each axis of a transform that is sent, with its width.
    pub(super) axes: [Option<(FixedRange, u32)>; 3],
    /// How many of a position's units make one.
    pub(super) units: u32,
}

impl FixedPlan<'_> {
    /// The precision of a record's only rotation, if it sends one.
    fn rotation(&self) -> Option<Rotation> {
        self.fields.iter().find_map(precision)
    }

    /// A pose's fields after its count.
    fn slots(&self) -> &[Field<'_>] {
        invariant!(self.fields.get(1..)).unwrap_or_default()
    }
}

#[inline(always)]
fn precision(field: &Field<'_>) -> Option<Rotation> {
    if let FieldKind::Rotation(rotation) = field.kind { Some(rotation) } else { None }
}

pub(super) trait FixedValue {
    /// Gives each level to `sink`, and counts what it replaces.
    fn quantize(&self, plan: &FixedPlan<'_>, sink: &mut impl Sink, tally: &mut Tally);

    /// `levels` are those of exactly one record.
    fn dequantize(&mut self, plan: &FixedPlan<'_>, levels: &[u32]) -> Option<()>;

    fn unquantized(&self, plan: &FixedPlan<'_>, lane: usize) -> Option<f64>;
}

#[inline(never)]
fn put_rotation(
    precision: Rotation,
    components: [i32; 4],
    sink: &mut impl Sink,
    tally: &mut Tally,
) {
    let Some(levels) = precision.quantize_fixed(components) else {
        tally.zero_rotations = tally.zero_rotations.saturating_add(1);
        return put_rotation(precision, FixedQuat::<i16>::IDENTITY.components(), sink, tally);
    };
    sink.put_rotation(levels, precision.component_bits());
}

impl<C: FixedComponent> FixedValue for FixedQuat<C> {
    fn quantize(&self, plan: &FixedPlan<'_>, sink: &mut impl Sink, tally: &mut Tally) {
        if let Some(precision) = plan.rotation() {
            put_rotation(precision, self.components(), sink, tally);
        }
    }

    fn dequantize(&mut self, plan: &FixedPlan<'_>, levels: &[u32]) -> Option<()> {
        if let Some(precision) = plan.rotation() {
            *self = precision.dequantize_fixed(*levels.first_chunk()?);
        }
        Some(())
    }

    fn unquantized(&self, _: &FixedPlan<'_>, lane: usize) -> Option<f64> {
        self.real(lane)
    }
}

impl<C: FixedComponent> FixedValue for FixedTransform<C> {
    fn quantize(&self, plan: &FixedPlan<'_>, sink: &mut impl Sink, tally: &mut Tally) {
        for (&value, axis) in self.position.iter().zip(&plan.axes) {
            let Some((range, width)) = axis else { continue };
            let (Ok(level) | Err(level)) = range.quantize(value).inspect_err(|_| {
                tally.clamped = tally.clamped.saturating_add(1);
            });
            sink.put(level, *width);
        }
        self.rotation.quantize(plan, sink, tally);
        sink.put(self.teleports % (1 << COUNTER_BITS), COUNTER_BITS);
    }

    fn dequantize(&mut self, plan: &FixedPlan<'_>, mut levels: &[u32]) -> Option<()> {
        for (value, axis) in self.position.iter_mut().zip(&plan.axes) {
            if let Some((range, _)) = axis {
                *value = range.dequantize(*levels.split_off_first()?);
            }
        }
        self.teleports = (*levels.last()?).min((1 << COUNTER_BITS) - 1);
        self.rotation.dequantize(plan, levels)
    }

    fn unquantized(&self, plan: &FixedPlan<'_>, lane: usize) -> Option<f64> {
        let mut sent = self.position.iter().zip(&plan.axes).filter(|(_, axis)| axis.is_some());
        match lane.checked_sub(sent.clone().count()) {
            Some(component) => self.rotation.real(component),
            None => Some(f64::from(*sent.nth(lane)?.0) / f64::from(plan.units)),
        }
    }
}

impl<C: FixedComponent> FixedValue for FixedPose<C> {
    fn quantize(&self, plan: &FixedPlan<'_>, sink: &mut impl Sink, tally: &mut Tally) {
        let slots = plan.slots();
        let count = self.count.min(slots.len() as u32);
        tally.clamped = tally.clamped.saturating_add((count != self.count).into());
        sink.put(count, COUNTER_BITS);
        let mut used = invariant!(self.rotations.get(..count as usize)).unwrap_or_default().iter();
        for slot in slots {
            let Some(precision) = invariant!(precision(slot)) else { continue };
            match used.next() {
                Some(rotation) => put_rotation(precision, rotation.components(), sink, tally),
                None => sink.put_rotation([0; 4], precision.component_bits()),
            }
        }
    }

    fn dequantize(&mut self, plan: &FixedPlan<'_>, levels: &[u32]) -> Option<()> {
        let (count, levels) = levels.split_first()?;
        self.count = (*count).min(plan.slots().len() as u32);
        let mut sent = plan.slots().iter().zip(levels.as_chunks().0).take(self.count as usize);
        for rotation in &mut self.rotations {
            *rotation = match sent.next() {
                Some((slot, levels)) => precision(slot)?.dequantize_fixed(*levels),
                None => FixedQuat::IDENTITY,
            };
        }
        Some(())
    }

    fn unquantized(&self, _: &FixedPlan<'_>, lane: usize) -> Option<f64> {
        let (slot, component) = (lane.checked_sub(1)? / 4, lane.checked_sub(1)? % 4);
        self.rotations.get(slot).filter(|_| slot < self.count as usize)?.real(component)
    }
}
