//! Hiding a correction by spreading it over time.

use bytemuck::{Pod, Zeroable};

use super::MotionSettings;
use super::change::Change;
use crate::scene::Place;

/// How quickly a glide is to end.
#[derive(Clone, Copy)]
pub(super) struct Haste {
    /// Its speed, as a share of the entity's own.
    share: f32,
    /// It goes faster than that if it would take longer than this.
    most_seconds: f32,
}

impl Haste {
    /// For a wrong guess. It changes the entity's speed by less than the half that looks uneven.
    pub(super) const CORRECTION: Self = Self { share: 0.35, most_seconds: 0.7 };
    /// For a change of owner, where the server's glide and a client's add up.
    pub(super) const HANDOVER: Self = Self { share: 0.16, most_seconds: 3.0 };
}

/// An offset from where something should be, which shrinks evenly to nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Glide {
    offset: Change,
    /// For the shift and for the turn.
    ticks_left: [f32; 2],
}

impl Glide {
    pub(super) const NONE: Self = Self { offset: Change::NONE, ticks_left: [0.0; 2] };

    /// A glide for an entity that moves and turns at `speeds` a tick.
    pub(super) fn new(
        offset: Change,
        speeds: [f32; 2],
        haste: Haste,
        settings: &MotionSettings,
    ) -> Self {
        let ticks = |size: f32, speed: f32| match size > 0.0 {
            true => (size / (haste.share * speed)).min(haste.most_seconds * settings.second()),
            false => 0.0,
        };
        let ([distance, angle], [speed, spin]) = (offset.sizes(), speeds);
        let ticks_left = [ticks(distance, speed), ticks(angle, spin)];
        if distance.is_finite() { Self { offset, ticks_left } } else { Self::NONE }
    }

    /// Takes on an `offset` that is to last `ticks`. The larger of the two has more say in the time.
    pub(super) fn add(&mut self, offset: Change, ticks: f32) {
        let sizes = self.offset.sizes().into_iter().zip(offset.sizes());
        if sizes.clone().all(|(_, added)| added.is_finite()) {
            for (left, (had, added)) in self.ticks_left.iter_mut().zip(sizes) {
                if added > 0.0 {
                    *left += (ticks - *left) * (added / (had + added));
                }
            }
            self.offset = self.offset.plus(offset);
        }
    }

    #[inline]
    pub(super) fn is_over(&self) -> bool {
        self.ticks_left == [0.0; 2]
    }

    /// Lets `ticks` pass.
    pub(super) fn pass(&mut self, ticks: f32) {
        let parts = [&mut self.offset.shift, &mut self.offset.turn];
        for (part, left) in parts.into_iter().zip(&mut self.ticks_left) {
            let later = (*left - ticks.max(0.0)).max(0.0);
            (*part, *left) = (*part * if later > 0.0 { later / *left } else { 0.0 }, later);
        }
    }

    pub(super) fn apply(&self, transform: Place) -> Place {
        if self.is_over() { transform } else { self.offset.apply(transform) }
    }
}
