//! Poses: a slot to a lane, so that even a single character fills the vectors.

use core::mem::offset_of;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut, try_cast_slice};

use super::pipeline::{RUN, in_stages};
use super::pose_plan::{MAX_BYTES, PackedSlot, PosePlan, SLOTS};
use super::pose_wire::{Packed, Window, load_levels, read_packed, store_levels, write_packed};
use super::range::Grid;
use super::rotation::{Precision, Unnormalized};
use super::tally::{Counter, Place, Tally};
use super::wire::{Word, copy_to_front};
use crate::invariant;
use crate::lanes::{Kernel, Lanes, Scalar};
use crate::strided::{Rows, RowsMut};
use crate::{Backend, Pose, Quat, Strided, StridedMut};

const ROTATIONS_AT: usize = offset_of!(Pose, rotations);

impl PosePlan {
    /// Quantizes all of `poses` into the front of `out`.
    #[inline(always)]
    pub fn encode<W: Word>(&self, on: Backend, poses: Strided<'_, Pose>, out: &mut [W]) -> Tally {
        match self.grid {
            Grid::Centered => on.run(Encode::<W, false> { plan: self, poses, out }),
            Grid::Vixen => on.run(Encode::<W, true> { plan: self, poses, out }),
        }
    }

    /// Fills `poses` from the front of `input`.
    #[inline(always)]
    pub fn decode<W: Word>(&self, on: Backend, input: &[W], poses: StridedMut<'_, Pose>) {
        match self.grid {
            Grid::Centered => on.run(Decode::<W, false> { plan: self, input, poses }),
            Grid::Vixen => on.run(Decode::<W, true> { plan: self, input, poses }),
        }
    }

    #[inline(always)]
    fn per_record<W: Word>(&self) -> usize {
        if W::PACKED { self.bytes } else { 1 + 4 * self.slots }
    }

    #[inline(always)]
    fn precision<L: Lanes>(&self, first: usize, vixen: bool) -> Option<Precision<L>> {
        Some(Precision::new(self.lanes::<L>(first, |slot| slot.component_bits)?, vixen))
    }

    /// One entry of each of the slots from `first` on.
    #[inline(always)]
    fn lanes<L: Lanes>(&self, first: usize, entry: fn(&PackedSlot) -> u8) -> Option<L::U32> {
        let slots = self.table.get(first..)?.get(..L::WIDTH)?;
        Some(L::gather(
            #[inline(always)]
            |lane| invariant!(slots.get(lane)).map_or(0, entry).into(),
        ))
    }
}

/// Which of the slots from `first` on are among the first `count`.
#[inline(always)]
fn in_use<L: Lanes>(first: usize, count: u32) -> L::Mask {
    L::lt_i32(L::load(&[0, 1, 2, 3, 4, 5, 6, 7]), L::splat_u32(count.wrapping_sub(first as u32)))
}

struct Encode<'a, W, const VIXEN: bool> {
    plan: &'a PosePlan,
    poses: Strided<'a, Pose>,
    out: &'a mut [W],
}

impl<W: Word, const VIXEN: bool> Kernel for Encode<'_, W, VIXEN> {
    type Output = Tally;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Tally {
        let Self { plan, poses, out } = self;
        let size = plan.per_record::<W>();
        let out = invariant!(out.get_mut(..size.wrapping_mul(poses.len()))).unwrap_or_default();
        let (mut tally, mut packed) = (Tally::CLEAN, [Packed::zeroed(); RUN]);
        for pose in (0..poses.len()).step_by(RUN) {
            let out = invariant!(out.get_mut(pose.wrapping_mul(size)..)).unwrap_or_default();
            let run = (pose, poses.window(pose, RUN));
            encode_run::<L, W, VIXEN>(plan, run, &mut packed, out, &mut tally);
        }
        tally
    }
}

/// Goes across the poses for each block of slots, so that its precision stays in registers. They
/// are those of the batch from `start` on.
#[inline(always)]
fn encode_run<L: Lanes, W: Word, const VIXEN: bool>(
    plan: &PosePlan,
    (start, poses): (usize, Strided<'_, Pose>),
    packed: &mut [Packed; RUN],
    out: &mut [W],
    tally: &mut Tally,
) -> Option<()> {
    let (size, slots, counts) =
        (plan.per_record::<W>(), plan.slots.min(SLOTS), poses.part::<u32>(0));
    for first in (0..slots).step_by(L::WIDTH) {
        let precision = plan.precision::<L>(first, VIXEN)?;
        in_stages::<L, _, _>(
            poses.len(),
            #[inline(always)]
            |pose| {
                let rotations = Rows::<L, Quat>::new(poses.array(pose, ROTATIONS_AT), first)?;
                Some(Unnormalized::<L>::measure(rotations.load_words::<0>()))
            },
            #[inline(always)]
            |pose, rotation| {
                let used = in_use::<L>(first, counts.get(pose)?.min(slots as u32));
                let counter = &mut Counter {
                    tally,
                    lanes: L::bitmask(used),
                    place: Place::Within(start + pose),
                };
                let [dropped, a, b, c] = precision.quantize(rotation, counter);
                let (used, bits) = (L::mask_to_u32(used), precision.bits);
                if W::PACKED {
                    let components = a | L::shl_each(b | L::shl_each(c, bits), bits);
                    let slot = (dropped | L::shl(components, 2)) & used;
                    L::store(slot, packed.get_mut(pose)?.slots.get_mut(first..)?);
                }
                Some([dropped & used, a & used, b & used, c & used])
            },
            #[inline(always)]
            |pose, _, levels| {
                if !W::PACKED {
                    let record = cast_slice_mut(out).get_mut(pose * size..)?;
                    store_levels::<L>(levels, record.get_mut(1 + 4 * first..size)?);
                }
                Some(())
            },
        )?;
    }
    for (pose, packed) in packed.iter_mut().enumerate().take(poses.len()) {
        let given = counts.get(pose)?;
        packed.count = given.min(slots as u32);
        if packed.count != given {
            tally.count_clamped(start + pose);
        }
        if !W::PACKED {
            *cast_slice_mut(out).get_mut(pose * size)? = packed.count;
        }
    }
    if W::PACKED {
        for pose in (0..poses.len()).step_by(L::WIDTH) {
            let out = cast_slice_mut(out).get_mut(pose * size..)?;
            write_packed::<L>(plan, packed.get(pose..)?, out)?;
        }
    }
    Some(())
}

struct Decode<'a, W, const VIXEN: bool> {
    plan: &'a PosePlan,
    input: &'a [W],
    poses: StridedMut<'a, Pose>,
}

impl<W: Word, const VIXEN: bool> Kernel for Decode<'_, W, VIXEN> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { plan, input, poses } = self;
        for pose in (0..poses.len()).step_by(RUN) {
            let input = invariant!(input.get(pose.wrapping_mul(plan.per_record::<W>())..))
                .unwrap_or_default();
            decode_run::<L, W, VIXEN>(plan, input, poses.window(pose, RUN));
        }
    }
}

#[inline(always)]
fn decode_run<L: Lanes, W: Word, const VIXEN: bool>(
    plan: &PosePlan,
    input: &[W],
    poses: StridedMut<'_, Pose>,
) -> Option<()> {
    let (size, slots) = (plan.per_record::<W>(), plan.slots.min(SLOTS));
    // The last records of the input are read from a copy that has room for their windows.
    let mut spare = None;
    let input: &[W] =
        if W::PACKED && input.len() < poses.len().saturating_sub(1) * size + size_of::<Window>() {
            let spare = spare.insert([0u8; (RUN - 1) * MAX_BYTES + size_of::<Window>()]);
            copy_to_front(spare, cast_slice(input))?;
            try_cast_slice(spare).ok()?
        } else {
            input
        };
    for first in (0..slots).step_by(L::WIDTH) {
        let precision = plan.precision::<L>(first, VIXEN)?;
        let table = plan.table.get(first..)?.get(..L::WIDTH)?;
        let bit = plan.lanes::<L>(first, |slot| slot.bit)?;
        in_stages::<L, _, _>(
            poses.len(),
            #[inline(always)]
            |pose| {
                let input = input.get(pose * size..)?;
                Some(precision.restore(if W::PACKED {
                    read_packed(table, bit, &precision, cast_slice(input).first_chunk()?)
                } else {
                    load_levels(&precision, cast_slice(input).get(1 + 4 * first..size)?)
                }))
            },
            #[inline(always)]
            |_, restored| Some(restored.measure()),
            #[inline(always)]
            |pose, _, rotation| {
                let rotations = RowsMut::<L, Quat>::new(poses.array(pose, ROTATIONS_AT), first)?;
                rotations.store_words::<0>(rotation.normalize());
                Some(())
            },
        )?;
    }
    for pose in 0..poses.len() {
        let count = (*input.get(pose * size)?).into().min(slots as u32);
        poses.part(0).set(pose, count);
        let rotations = poses.array(pose, ROTATIONS_AT);
        for slot in count as usize..SLOTS {
            // Word by word: a build for size would link `memcpy` to copy a whole `Quat`.
            let (zero, one) = (Scalar::splat_u32(0), Scalar::to_bits(1.0));
            RowsMut::<Scalar, Quat>::new(rotations, slot)?
                .store_words::<0>([zero, zero, zero, one]);
        }
    }
    Some(())
}

/// One rotation of one pose, if that uses the slot. The rest of the pose is not copied.
#[inline]
pub fn used_slot(poses: Strided<'_, Pose>, record: usize, slot: usize) -> Option<Quat> {
    let count: u32 = poses.part(offset_of!(Pose, count)).get(record)?;
    poses.array(record, ROTATIONS_AT).get(slot).filter(|_| slot < count as usize)
}
