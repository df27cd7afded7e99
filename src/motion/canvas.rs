//! Gathering a frame's placements, and counting how they came about.

use core::ops::Range;

use posewire_simd::slerp;

use super::blend::{Blend, Outcome};
use crate::scene::{Placement, Spot};
use crate::{Backend, Quat};

/// How many rotations are blended at once.
const BATCH: usize = 32;

/// What a [`Smoother`](super::Smoother) has done. A node that rests counts in none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SmootherCounters {
    /// Samples dropped because they were no newer than the newest.
    pub stale: u64,
    /// Values drawn between two samples.
    pub interpolated: u64,
    /// Values drawn past the newest sample.
    pub extrapolated: u64,
    /// Values held back because the next sample is a jump away, or its parent is missing.
    pub snapped: u64,
    /// Values held for want of a sample. Many mean that the delay or the depth is too small.
    pub starved: u64,
}

impl SmootherCounters {
    #[inline]
    pub(super) fn count(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Still => {}
            Outcome::Interpolated => self.interpolated += 1,
            Outcome::Extrapolated | Outcome::Boarding => self.extrapolated += 1,
            Outcome::Snapped => self.snapped += 1,
            Outcome::Starved => self.starved += 1,
        }
    }
}

/// A placement at either precision.
pub(super) trait Stroke: From<Spot> {
    fn rotation(&mut self) -> &mut Quat;
}

impl Stroke for Placement {
    #[inline]
    fn rotation(&mut self) -> &mut Quat {
        &mut self.transform.rotation
    }
}

impl Stroke for Spot {
    #[inline]
    fn rotation(&mut self) -> &mut Quat {
        &mut self.place.rotation
    }
}

/// A list of placements in the making. Their rotations wait for enough others to fill the lanes.
pub(super) struct Canvas<'a, T = Spot> {
    out: &'a mut [T],
    len: usize,
    /// The turns that wait: where each belongs, its two ends, and the share of the way.
    at: [u32; BATCH],
    rotations: [Quat; BATCH],
    targets: [Quat; BATCH],
    weights: [f32; BATCH],
    waiting: usize,
}

impl<'a, T: Stroke> Canvas<'a, T> {
    #[inline]
    pub(super) fn new(out: &'a mut [T]) -> Self {
        let (rotations, targets) = ([Quat::IDENTITY; BATCH], [Quat::IDENTITY; BATCH]);
        Self { out, len: 0, at: [0; BATCH], rotations, targets, weights: [0.0; BATCH], waiting: 0 }
    }

    /// `None` if it is full.
    #[inline(always)]
    pub(super) fn push(&mut self, node: u32, blend: &Blend) -> Option<()> {
        let Blend { parent_id, transform, turn, .. } = *blend;
        *self.out.get_mut(self.len)? = Spot { node, parent_id, place: transform }.into();
        if let Some((target, weight)) = turn {
            *self.at.get_mut(self.waiting)? = self.len as u32;
            *self.rotations.get_mut(self.waiting)? = transform.rotation;
            *self.targets.get_mut(self.waiting)? = target;
            *self.weights.get_mut(self.waiting)? = weight;
            self.waiting += 1;
            if self.waiting == BATCH {
                self.flush();
            }
        }
        self.len += 1;
        Some(())
    }

    /// Adds the placements that are already at the `indices` of its output. None of those lies before
    /// the end of the list.
    #[inline]
    pub(super) fn keep(&mut self, indices: Range<usize>) -> Option<()>
    where
        T: Copy,
    {
        if indices.start == self.len {
            self.len = indices.end;
            return Some(());
        }
        for index in indices {
            *self.out.get_mut(self.len)? = *self.out.get(index)?;
            self.len += 1;
        }
        Some(())
    }

    pub(super) fn finish(mut self) -> &'a [T] {
        self.flush();
        self.out.get(..self.len).unwrap_or(&[])
    }

    fn flush(&mut self) {
        let waiting = core::mem::take(&mut self.waiting);
        let weights = self.weights.get(..waiting).unwrap_or(&self.weights);
        slerp(Backend::detect(), &mut self.rotations, &self.targets, weights);
        for (&at, &rotation) in self.at.iter().zip(&self.rotations).take(waiting) {
            if let Some(placement) = self.out.get_mut(at as usize) {
                *placement.rotation() = rotation;
            }
        }
    }
}
