//! What a layout of transforms sends, and which copy of the kernel suits it.

use crate::DVec3;
use crate::codec::range::RangePlan;
use crate::codec::rotation::RotationPlan;
use crate::codec::wire::Packing;

pub(super) const TELEPORT_BITS: u32 = 8;
pub(super) const DEFAULT_PACKING: Packing<8> =
    Packing::new([16, 16, 16, 2, 10, 10, 10, TELEPORT_BITS]);

// The shapes: what each copy of the kernel may take for granted.
/// A slice of transforms, with ranges like the default and 10-bit rotations.
pub(super) const DEFAULT: u8 = 0;
/// A slice of transforms, every axis and `f32` arithmetic.
pub(super) const WHOLE: u8 = 1;
/// Parts as in a transform, and `f32` arithmetic.
pub(super) const SINGLE: u8 = 2;
/// Nothing.
pub(super) const GENERAL: u8 = 3;

/// The constants for quantizing transforms in one layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TransformPlan {
    pub(super) axes: [RangePlan; 3],
    pub(super) rotation: Option<RotationPlan>,
    pub(super) packing: Packing<8>,
    /// The narrowest copy of the kernel that suits the layout.
    pub(super) shape: u8,
}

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
    pub(super) fn axes<const SHAPE: u8>(&self) -> [RangePlan; 3] {
        let [x, y, z] = self.axes;
        if SHAPE == DEFAULT {
            [x.like_default(), y.like_default(), z.like_default()]
        } else {
            [x, y, z]
        }
    }
}
