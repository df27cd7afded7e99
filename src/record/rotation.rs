//! The record that is one rotation.

use posewire_simd::codec::RotationsPlan;

use super::kernel::{component, kernel_codec};
use super::layout::Summary;
use super::typed::typed_layout;
use super::{Field, FieldKind, Layout, Strided};
use crate::Quat;
use crate::quantize::{Rotation, Tally};

/// How a batch of bare rotations crosses the wire: 4 bytes each by default.
#[derive(Clone, Copy, Debug)]
pub struct RotationLayout<'a> {
    summary: Summary<'a>,
    fields: [Field<'static>; 1],
    plan: RotationsPlan,
}

impl<'a> RotationLayout<'a> {
    /// [`Rotation::DEFAULT`], under the name `rotation`.
    pub const DEFAULT: Self = Self::new(Rotation::DEFAULT);

    /// A layout under the name `rotation`.
    pub const fn new(rotation: Rotation) -> Self {
        let fields = [Field::new("rotation", FieldKind::Rotation(rotation))];
        Self {
            summary: Summary::of("rotation", &fields),
            fields,
            plan: RotationsPlan::new(rotation.plan()),
        }
    }

    /// The layout that has these fields, if they are a bare rotation's.
    pub fn from_layout(layout: Layout<'a>) -> Option<Self> {
        let FieldKind::Rotation(rotation) = layout.fields().first()?.kind else { return None };
        Self::new(rotation).standing_for(layout)
    }

    const fn fields(&self) -> &[Field<'static>] {
        &self.fields
    }

    fn lane_of(&self, values: Strided<'_, Quat>, record: usize, lane: usize) -> Option<f64> {
        component(values.get(record)?, lane)
    }
}

typed_layout!(RotationLayout);
kernel_codec!(RotationLayout, Quat);
