//! The loop over a batch of records, a record to a lane.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::pipeline::{RUN, in_stages, overlapped};
use super::rotation::{Precision, Unnormalized};
use super::tally::{Counter, Place, Tally};
use super::wire::{Packing, Word};
use crate::invariant;
use crate::lanes::{Kernel, Lanes, Scalar};
use crate::{Backend, Strided, StridedMut};

/// Records of `N` levels, four of which are a rotation. That is the slow part, so the loop takes it
/// through its stages and leaves the rest to the record.
pub(super) trait Records<const N: usize> {
    type Plan: Copy;
    /// The levels that are not the rotation's.
    type Rest<L: Lanes>: Copy;

    fn len(&self) -> usize;
    fn packing(plan: &Self::Plan) -> &Packing<N>;
    /// `None` if no rotation is sent.
    fn precision<L: Lanes>(plan: &Self::Plan) -> Option<Precision<L>>;

    /// Puts the levels in wire order.
    fn join<L: Lanes>(rotation: [L::U32; 4], rest: Self::Rest<L>) -> [L::U32; N];
    /// Sets the rotation's levels apart.
    fn split<L: Lanes>(levels: [L::U32; N]) -> ([L::U32; 4], Self::Rest<L>);
}

/// Each method works on the records from `first` on, and gives `None` if they do not fill the lanes.
pub(super) trait Source<const N: usize>: Records<N> + Copy {
    /// The bits of x, y, z and w.
    fn rotation<L: Lanes>(&self, first: usize) -> Option<[L::U32; 4]>;

    /// Quantizes all but the rotation.
    fn rest<L: Lanes>(
        &self,
        plan: &Self::Plan,
        first: usize,
        counter: &mut Counter<'_>,
    ) -> Option<Self::Rest<L>>;
}

/// The mirror of [`Source`].
pub(super) trait Target<const N: usize>: Records<N> {
    /// Writes the records, given the bits of the rotation's x, y, z and w.
    fn dequantize<L: Lanes>(
        &self,
        plan: &Self::Plan,
        first: usize,
        rest: Self::Rest<L>,
        rotation: [L::U32; 4],
    ) -> Option<()>;
}

/// A view of some records, for reading or for writing.
pub(super) trait Count {
    fn count(&self) -> usize;
}

impl<T: Pod> Count for Strided<'_, T> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.len()
    }
}

impl<T: Pod> Count for StridedMut<'_, T> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.len()
    }
}

#[inline]
pub(super) fn encode<R: Source<N>, W: Word, const N: usize>(
    backend: Backend,
    plan: &R::Plan,
    records: R,
    out: &mut [W],
) -> Tally {
    backend.fitting(records.len()).run(Encode { plan, records, out })
}

#[inline]
pub(super) fn decode<R: Target<N>, W: Word, const N: usize>(
    backend: Backend,
    plan: &R::Plan,
    input: &[W],
    records: R,
) {
    backend.fitting(records.len()).run(Decode { plan, input, records });
}

struct Encode<'a, R: Records<N>, W, const N: usize> {
    plan: &'a R::Plan,
    records: R,
    out: &'a mut [W],
}

impl<R: Source<N>, W: Word, const N: usize> Kernel for Encode<'_, R, W, N> {
    type Output = Tally;

    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Tally {
        // No store can alias a copy, so what derives from it is worked out before the loop.
        let Self { plan: given_plan @ &plan, records, out } = self;
        let (packing, precision) = (R::packing(&plan), R::precision::<L>(&plan));
        // Stores run past their record, and must not reach what follows the last one.
        let end = W::per_record(packing).wrapping_mul(records.len());
        let out = invariant!(out.get_mut(..end)).unwrap_or_default();
        let (mut rotations, mut others, mut clean_records) = (Tally::CLEAN, Tally::CLEAN, 0);
        for run in Runs::<L>::new(records.len()) {
            let lanes = u32::MAX << run.repeated;
            macro_rules! stage {
                (measure $block:ident) => {
                    Unnormalized::<L>::measure(records.rotation::<L>(run.first($block))?)
                };
                (turn $block:ident $rotation:ident) => {{
                    let counter =
                        &mut Counter { tally: &mut rotations, lanes, place: run.place($block) };
                    match &precision {
                        Some(precision) => precision.quantize($rotation, counter),
                        None => [L::splat_u32(0); 4],
                    }
                }};
                (rest $block:ident) => {{
                    let counter =
                        &mut Counter { tally: &mut others, lanes, place: run.place($block) };
                    records.rest::<L>(&plan, run.first($block), counter)?
                }};
            }
            if const { L::WIDTH == 16 } {
                // Here the divider is the limit of the first stage, which has time for the rest.
                in_stages::<L, _, _>(
                    run.blocks,
                    #[inline(always)]
                    |block| Some((stage!(measure block), stage!(rest block))),
                    #[inline(always)]
                    |_, _| Some(()),
                    #[inline(always)]
                    |block, (rotation, rest), ()| {
                        let levels = R::join::<L>(stage!(turn block rotation), rest);
                        W::store::<L, N>(levels, packing, out, run.first(block))
                    },
                );
            } else {
                in_stages::<L, _, _>(
                    run.blocks,
                    #[inline(always)]
                    |block| Some(stage!(measure block)),
                    #[inline(always)]
                    |block, rotation| Some(stage!(turn block rotation)),
                    #[inline(always)]
                    |block, _, rotation| {
                        let levels = R::join::<L>(rotation, stage!(rest block));
                        W::store::<L, N>(levels, packing, out, run.first(block))
                    },
                );
            }
            if L::WIDTH > 1 && rotations.is_clean() && others.is_clean() {
                clean_records = run.first(run.blocks);
            }
        }
        let mut tally = rotations + others;
        if L::WIDTH > 1 && !tally.is_clean() {
            tally.first_record = first_replaced(given_plan, records, clean_records);
        }
        tally
    }
}

/// The first record from `start` on that has a value which must be replaced.
#[cold]
#[inline(never)]
fn first_replaced<R: Source<N>, const N: usize>(
    plan: &R::Plan,
    records: R,
    start: usize,
) -> Option<usize> {
    let (mut tally, precision) = (Tally::CLEAN, R::precision::<Scalar>(plan));
    for record in start..records.len() {
        let counter = &mut Counter::all_lanes(&mut tally, Place::Alone);
        let rotation = Unnormalized::measure(records.rotation::<Scalar>(record)?);
        precision.inspect(|precision| _ = precision.quantize(rotation, counter));
        records.rest::<Scalar>(plan, record, counter)?;
        if !tally.is_clean() {
            return Some(record);
        }
    }
    invariant!(None)
}

struct Decode<'a, R: Records<N>, W, const N: usize> {
    plan: &'a R::Plan,
    input: &'a [W],
    records: R,
}

impl<R: Target<N>, W: Word, const N: usize> Kernel for Decode<'_, R, W, N> {
    type Output = ();

    const TAKES_SIXTEEN: bool = true;

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { plan: &plan, input, records } = self;
        let (packing, precision) = (R::packing(&plan), R::precision::<L>(&plan));
        // A rotation that is not sent is decoded from zeros, and then ignored.
        let precision = precision.unwrap_or(super::RotationPlan::DEFAULT.splat::<L, false>());
        for run in Runs::<L>::new(records.len()) {
            overlapped::<L, _, _>(
                run.blocks,
                #[inline(always)]
                |block| {
                    let levels = W::load::<L, N>(input, packing, run.first(block))?;
                    let (rotation, rest) = R::split::<L>(levels);
                    Some((rest, precision.restore(rotation)))
                },
                #[inline(always)]
                |_, (_, restored)| Some(restored.measure()),
                #[inline(always)]
                |block, (rest, _), rotation| {
                    records.dequantize::<L>(&plan, run.first(block), rest, rotation.normalize())
                },
            );
        }
    }
}

/// Consecutive blocks of records.
pub(super) struct Run<L> {
    first: usize,
    pub(super) blocks: usize,
    /// How many of its records an earlier run has covered.
    pub(super) repeated: usize,
    lanes: PhantomData<L>,
}

impl<L: Lanes> Run<L> {
    #[inline(always)]
    pub(super) fn first(&self, block: usize) -> usize {
        self.first + block * L::WIDTH
    }

    /// Vectors have no register to spare for it, so [`first_replaced`] searches their run again.
    #[inline(always)]
    fn place(&self, block: usize) -> Place {
        if L::WIDTH == 1 { Place::From(self.first(block)) } else { Place::Alone }
    }
}

/// Cuts records into runs. What is left over makes one last block that steps back to end on the
/// last record, so that there is no second copy of the kernel for a remainder.
pub(super) struct Runs<L> {
    next: usize,
    len: usize,
    lanes: PhantomData<L>,
}

impl<L> Runs<L> {
    /// `len` is zero or at least `L::WIDTH`.
    #[inline(always)]
    pub(super) fn new(len: usize) -> Self {
        Self { next: 0, len, lanes: PhantomData }
    }
}

impl<L: Lanes> Iterator for Runs<L> {
    type Item = Run<L>;

    #[inline(always)]
    fn next(&mut self) -> Option<Run<L>> {
        let left = self.len.checked_sub(self.next).filter(|&left| left > 0)?;
        let (first, blocks, repeated) = match left / L::WIDTH {
            _ if L::WIDTH == 1 => (self.next, left, 0),
            0 => (self.len.checked_sub(L::WIDTH)?, 1, L::WIDTH - left),
            whole => (self.next, whole.min(RUN), 0),
        };
        self.next = first + blocks * L::WIDTH;
        Some(Run { first, blocks, repeated, lanes: PhantomData })
    }
}
