//! Quantizing transforms under a dead band: each is also compared with what its previous levels
//! decode to, and keeps those that are near enough.
//!
//! `posewire::quantize::DeadBand` states the rule one value at a time. This gives the same levels.

use core::hint::cold_path;

use super::batch::{Runs, Source};
use super::pipeline::in_stages;
use super::range::RangePlan;
use super::rotation::{Precision, Unnormalized};
use super::tally::{Counter, Place, Tally};
use super::wire::{Sealed, load_levels};
use crate::lanes::{Kernel, Lanes, SIGN};

/// How far a number may be from its previous level.
#[derive(Clone, Copy, Debug)]
pub struct NumberBand {
    /// The most levels between the previous one and its own.
    pub reach: u32,
    /// The greatest level that is held.
    pub top: u32,
    /// The greatest distance from the previous level's value.
    pub limit: f32,
}

/// How far a rotation may be from its previous levels.
#[derive(Clone, Copy, Debug)]
pub struct RotationBand {
    /// The most levels between a previous component and its own, if both dropped the same one.
    pub reach: u32,
    /// The longest chord between the two unit quaternions.
    pub limit: f32,
}

/// The bands of a transform's parts.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct TransformBand {
    pub axes: [NumberBand; 3],
    pub rotation: RotationBand,
}

/// Transforms whose ranges are all single.
pub(super) trait Positioned: Source<8> {
    fn ranges(plan: &Self::Plan) -> [RangePlan; 3];
    /// The bits of x, y and z from `first` on, if they fill the lanes.
    fn position<L: Lanes>(&self, first: usize) -> Option<[L::U32; 3]>;
}

pub(super) struct Steady<'a, R: Positioned> {
    pub(super) plan: &'a R::Plan,
    pub(super) band: &'a TransformBand,
    pub(super) records: R,
    pub(super) previous: &'a [u32],
    pub(super) out: &'a mut [u32],
}

impl<R: Positioned> Kernel for Steady<'_, R> {
    /// `None` if it has left the work undone, which it does on one lane.
    type Output = Option<Tally>;

    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<Tally> {
        let Self { plan: &plan, band: &band, records, previous, out } = self;
        let (packing, [along_x, along_y, along_z]) = (R::packing(&plan), R::ranges(&plan));
        if L::WIDTH == 1 || previous.len() < u32::per_record(packing).checked_mul(records.len())? {
            return None;
        }
        let sent = R::precision::<L>(&plan);
        // A rotation that is not sent is worked on all the same, and then ignored.
        let precision = sent.unwrap_or(super::RotationPlan::DEFAULT.splat::<L, false>());
        let (mut rotations, mut others) = (Tally::CLEAN, Tally::CLEAN);
        for run in Runs::<L>::new(records.len()) {
            let lanes = u32::MAX << run.repeated;
            in_stages::<L, _, _>(
                run.blocks,
                #[inline(always)]
                |block| {
                    let given =
                        Unnormalized::<L>::measure(records.rotation::<L>(run.first(block))?);
                    let old = load_levels::<L, 8>(previous, packing, run.first(block))?;
                    Some((given, old, precision.restore([old[3], old[4], old[5], old[6]])))
                },
                #[inline(always)]
                |block, (given, _, restored)| {
                    let place = Place::From(run.first(block));
                    let counter = &mut Counter { tally: &mut rotations, lanes, place };
                    Some((precision.quantize(given, counter), restored.measure()))
                },
                #[inline(always)]
                |block, (given, [x, y, z, old @ .., _], _), (new, held)| {
                    let first = run.first(block);
                    let turn = band.rotation.hold(&precision, (old, held), (new, given));
                    let counter =
                        &mut Counter { tally: &mut others, lanes, place: Place::From(first) };
                    let mut levels = R::join::<L>(turn, records.rest::<L>(&plan, first, counter)?);
                    let position = records.position::<L>(first)?;
                    levels[0] = band.axes[0].hold::<L>(&along_x, x, levels[0], position[0]);
                    levels[1] = band.axes[1].hold::<L>(&along_y, y, levels[1], position[1]);
                    levels[2] = band.axes[2].hold::<L>(&along_z, z, levels[2], position[2]);
                    u32::store::<L, 8>(levels, packing, out, first)
                },
            )?;
        }
        Some(if sent.is_some() { rotations + others } else { others })
    }
}

/// The lanes in which two levels under 2³¹ are more than `reach` apart.
#[inline(always)]
fn is_far<L: Lanes>(old: L::U32, new: L::U32, reach: u32) -> L::Mask {
    L::lt_i32(L::splat_u32(reach), L::abs_i32(old - new))
}

impl NumberBand {
    /// Stands for an axis that is not sent.
    pub const UNSENT: Self = Self { reach: 0, top: 0, limit: -1.0 };

    /// The level to send of the number whose bits are `value`.
    #[inline(always)]
    fn hold<L: Lanes>(&self, range: &RangePlan, old: L::U32, new: L::U32, value: L::U32) -> L::U32 {
        let held = range.dequantize::<L, false>(old);
        let (distance, limit) = (L::abs(L::from_bits(value) - held), L::splat(self.limit));
        let mut is_within = L::lt(distance, limit);
        if L::any(L::eq_u32(L::to_bits(distance), L::to_bits(limit))) {
            // Only here can it matter that the distance was rounded.
            cold_path();
            is_within = L::from_bitmask(
                self.within_exactly(L::to_array(value).iter().zip(&L::to_array(L::to_bits(held)))),
            );
        }
        let moved = is_far::<L>(old, new, self.reach) | L::lt_u32(L::splat_u32(self.top), old);
        L::select_u32(is_within & !moved, old, new)
    }

    /// A bit for each pair of floats that lie within the limit of each other.
    fn within_exactly<'a>(&self, pairs: impl Iterator<Item = (&'a u32, &'a u32)>) -> u32 {
        let exact = |&bits| f64::from(f32::from_bits(bits));
        let within = pairs.map(|(a, b)| (exact(a) - exact(b)).abs() <= self.limit.into());
        within.enumerate().fold(0, |bits, (lane, within)| bits | u32::from(within) << lane)
    }
}

impl RotationBand {
    /// Stands for a rotation that is not sent.
    pub const UNSENT: Self = Self { reach: 0, limit: 0.0 };

    /// The levels to send, of two sets that each come with their rotation.
    #[inline(always)]
    fn hold<L: Lanes>(
        &self,
        precision: &Precision<L>,
        (old, held): ([L::U32; 4], Unnormalized<L>),
        (new, given): ([L::U32; 4], Unnormalized<L>),
    ) -> [L::U32; 4] {
        let excess = L::shr(old[0], 2) | L::shr_each(old[1] | old[2] | old[3], precision.bits);
        let far = is_far::<L>(old[1], new[1], self.reach)
            | is_far::<L>(old[2], new[2], self.reach)
            | is_far::<L>(old[3], new[3], self.reach);
        let refused = far & L::eq_u32(old[0], new[0]) | given.is_unusable();

        let ([a, b, c, d], [x, y, z, w]) = (held.scaled(), given.components);
        let side = L::to_bits(x * a + y * b + z * c + w * d) & L::splat_u32(SIGN);
        let scale = L::from_bits(L::to_bits(given.length.inverse) | side);
        let [x, y, z, w] = [a - x * scale, b - y * scale, c - z * scale, d - w * scale];
        let is_within = L::le(x * x + y * y + z * z + w * w, L::splat(self.limit * self.limit));

        let keep = is_within & L::eq_u32(excess, L::splat_u32(0)) & !refused;
        [
            L::select_u32(keep, old[0], new[0]),
            L::select_u32(keep, old[1], new[1]),
            L::select_u32(keep, old[2], new[2]),
            L::select_u32(keep, old[3], new[3]),
        ]
    }
}
