//! A transform's eight levels, wherever its parts are kept.

use super::plan::{DEFAULT, DEFAULT_PACKING, GENERAL, TELEPORT_BITS, TransformPlan};
use crate::codec::batch::{Count, Records};
use crate::codec::rotation::{Precision, RotationPlan};
use crate::codec::wire::Packing;
use crate::lanes::Lanes;

/// The transforms in a view, for the copy of the kernel that takes `SHAPE` for granted.
#[derive(Clone, Copy)]
pub(super) struct TransformRecords<V, const SHAPE: u8>(pub(super) V);

impl<V: Count, const SHAPE: u8> Records<8> for TransformRecords<V, SHAPE> {
    type Plan = TransformPlan;
    /// x, y, z and the counter.
    type Rest<L: Lanes> = [L::U32; 4];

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

    #[inline(always)]
    fn join<L: Lanes>(
        [dropped, a, b, c]: [L::U32; 4],
        [x, y, z, teleports]: [L::U32; 4],
    ) -> [L::U32; 8] {
        [x, y, z, dropped, a, b, c, teleports]
    }

    #[inline(always)]
    fn split<L: Lanes>(
        [x, y, z, rotation @ .., teleports]: [L::U32; 8],
    ) -> ([L::U32; 4], [L::U32; 4]) {
        (rotation, [x, y, z, teleports])
    }
}

#[inline(always)]
pub(super) fn teleport_level<L: Lanes>(teleports: L::U32) -> L::U32 {
    teleports & L::splat_u32((1 << TELEPORT_BITS) - 1)
}
