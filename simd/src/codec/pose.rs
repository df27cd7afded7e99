//! Poses: a slot to a lane, so that even a single character fills the vectors.

use core::mem::offset_of;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::range::{Grid, top_level};
use super::rotation::{Precision, RotationPlan};
use super::tally::{Counter, Tally};
use super::wire::Word;
use crate::lanes::{Kernel, Lanes};
use crate::strided::{Rows, RowsMut};
use crate::{Backend, Quat, Strided, StridedMut};

const SLOTS: usize = 24;
const COUNT_BITS: u32 = 8;
const ROTATIONS_AT: usize = offset_of!(Pose, rotations);

/// The local rotations of the joints that a selection picked from a rig.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Pose {
    /// How many slots are in use, from the first.
    pub count: u32,
    /// The slots. Those not in use are ignored, and arrive as the identity.
    pub rotations: [Quat; SLOTS],
}

impl Pose {
    /// The most slots that a pose has.
    pub const SLOTS: usize = SLOTS;
    /// No slot is in use.
    pub const EMPTY: Self = Self { count: 0, rotations: [Quat::IDENTITY; SLOTS] };

    /// A pose of the first 24 of `rotations`.
    pub fn new(rotations: &[Quat]) -> Self {
        let mut pose = Self::EMPTY;
        for (slot, rotation) in pose.rotations.iter_mut().zip(rotations) {
            *slot = *rotation;
            pose.count += 1;
        }
        pose
    }

    /// The slots that are in use.
    pub fn used(&self) -> &[Quat] {
        self.rotations.get(..self.count as usize).unwrap_or(&self.rotations)
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// The constants for quantizing poses in one layout, an array for each so that they load as lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PosePlan {
    scale: [u32; SLOTS],
    step: [u32; SLOTS],
    bits: [u32; SLOTS],
    half: [u32; SLOTS],
    /// Where each slot starts in a packed record, in bits.
    offsets: [u16; SLOTS],
    slots: usize,
    bytes: usize,
    grid: Grid,
}

impl PosePlan {
    /// The first `slots` slots are sent, with components of 10 `bits` at most.
    #[expect(clippy::indexing_slicing, reason = "a const fn has no `get`; the loop bounds it")]
    pub const fn new(bits: [u8; SLOTS], slots: usize, grid: Grid) -> Self {
        let slots = if slots < SLOTS { slots } else { SLOTS };
        let zeros = [0; SLOTS];
        let (scale, step, half, offsets) = (zeros, zeros, zeros, [0; SLOTS]);
        let mut plan = Self { scale, step, bits: zeros, half, offsets, slots, bytes: 0, grid };
        let (mut slot, mut end) = (0, COUNT_BITS);
        while slot < SLOTS {
            let rotation = RotationPlan::new(if bits[slot] < 10 { bits[slot] } else { 10 }, grid);
            plan.scale[slot] = rotation.scale.to_bits();
            plan.step[slot] = rotation.step.to_bits();
            plan.bits[slot] = rotation.bits as u32;
            plan.half[slot] = top_level(rotation.bits as u32) / 2;
            plan.offsets[slot] = end as u16;
            if slot < slots {
                end += 2 + 3 * rotation.bits as u32;
            }
            slot += 1;
        }
        plan.bytes = end.div_ceil(8) as usize;
        plan
    }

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
        };
    }

    #[inline(always)]
    fn per_record<W: Word>(&self) -> usize {
        if W::PACKED { self.bytes } else { 1 + 4 * self.slots }
    }

    #[inline(always)]
    fn precision<L: Lanes>(&self, first: usize, vixen: bool) -> Option<Precision<L>> {
        Some(Precision {
            scale: L::from_bits(L::load(self.scale.get(first..)?)),
            step: L::from_bits(L::load(self.step.get(first..)?)),
            bits: L::load(self.bits.get(first..)?),
            half: L::load(self.half.get(first..)?),
            vixen,
        })
    }
}

/// Which of the slots from `first` on are among the first `count`.
#[inline(always)]
fn in_use<L: Lanes>(first: usize, count: u32) -> L::Mask {
    L::lt_i32(L::load(&[0, 1, 2, 3, 4, 5, 6, 7]), L::splat_u32(count.wrapping_sub(first as u32)))
}

/// A packed slot is moved as the eight bytes from the one that it starts in. Offsets are reduced
/// modulo `REACH`, which changes none of them and spares a bounds check on each.
const REACH: usize = 128;
type Window = [u8; REACH + 8];

struct Encode<'a, W, const VIXEN: bool> {
    plan: &'a PosePlan,
    poses: Strided<'a, Pose>,
    out: &'a mut [W],
}

impl<W: Word, const VIXEN: bool> Kernel for Encode<'_, W, VIXEN> {
    type Output = Tally;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Tally {
        let mut tally = Tally::CLEAN;
        let size = self.plan.per_record::<W>();
        let end = size.saturating_mul(self.poses.len());
        let mut out = core::mem::take(&mut self.out).get_mut(..end).unwrap_or_default();
        for index in 0..self.poses.len() {
            self.pose::<L>(index, out, &mut tally);
            out = out.get_mut(size..).unwrap_or_default();
        }
        tally
    }
}

impl<W: Word, const VIXEN: bool> Encode<'_, W, VIXEN> {
    /// Writes one pose to the front of `out`, and may spoil what follows it.
    #[inline(always)]
    fn pose<L: Lanes>(&self, index: usize, out: &mut [W], tally: &mut Tally) -> Option<()> {
        let plan = self.plan;
        let given = self.poses.part::<u32>(0).get(index)?;
        let count = given.min(plan.slots as u32);
        tally.clamped = tally.clamped.saturating_add(u32::from(count != given));

        let rotations = self.poses.array::<Quat>(index, ROTATIONS_AT);
        let mut packed = [0; SLOTS];
        for first in (0..plan.slots.min(SLOTS)).step_by(L::WIDTH) {
            let (precision, used) = (plan.precision::<L>(first, VIXEN)?, in_use::<L>(first, count));
            let rotation = Rows::<L, _>::new(rotations, first)?.load_words::<0>();
            let [dropped, a, b, c] =
                precision.quantize(rotation, &mut Counter { tally, lanes: L::bitmask(used) });
            let (used, bits) = (L::mask_to_u32(used), precision.bits);
            if W::PACKED {
                let components = a | L::shl_each(b | L::shl_each(c, bits), bits);
                L::store((dropped | L::shl(components, 2)) & used, packed.get_mut(first..)?);
            } else {
                let levels: &mut [u32] = cast_slice_mut(out);
                let slots = levels.get_mut(1 + 4 * first..=4 * plan.slots)?.as_chunks_mut().0;
                L::store_word_rows(
                    [dropped & used, a & used, b & used, c & used],
                    #[inline(always)]
                    |lane, row| slots.get_mut(lane).into_iter().for_each(|slot| *slot = row),
                );
            }
        }

        if !W::PACKED {
            *cast_slice_mut(out).first_mut()? = count;
        } else if let Some(window) = cast_slice_mut(out).first_chunk_mut() {
            join(plan, count, &packed, window);
        } else {
            let mut spare = [0; _];
            join(plan, count, &packed, &mut spare);
            let record = spare.get(..plan.bytes)?;
            cast_slice_mut(out).get_mut(..record.len())?.copy_from_slice(record);
        }
        Some(())
    }
}

/// Lays the count and the slots end to end.
#[inline(always)]
fn join(plan: &PosePlan, count: u32, slots: &[u32; SLOTS], window: &mut Window) {
    window[0] = count as u8;
    let (mut pending, mut byte) = (0u64, 1);
    for (&slot, &offset) in slots.iter().zip(&plan.offsets).take(plan.slots) {
        let next = usize::from(offset / 8) % REACH;
        pending = pending.wrapping_shr(8 * next.wrapping_sub(byte) as u32);
        pending |= u64::from(slot) << (offset % 8);
        byte = next;
        if let Some(bytes) = window.get_mut(byte..).and_then(<[u8]>::first_chunk_mut) {
            *bytes = pending.to_le_bytes();
        }
    }
}

/// Each slot, with the bits that follow it above its own.
#[inline(always)]
fn split(plan: &PosePlan, window: &Window) -> [u32; SLOTS] {
    let mut slots = [0; SLOTS];
    for (slot, &offset) in slots.iter_mut().zip(&plan.offsets) {
        let byte = usize::from(offset / 8) % REACH;
        if let Some(bytes) = window.get(byte..).and_then(<[u8]>::first_chunk) {
            *slot = (u64::from_le_bytes(*bytes) >> (offset % 8)) as u32;
        }
    }
    slots
}

struct Decode<'a, W, const VIXEN: bool> {
    plan: &'a PosePlan,
    input: &'a [W],
    poses: StridedMut<'a, Pose>,
}

impl<W: Word, const VIXEN: bool> Kernel for Decode<'_, W, VIXEN> {
    type Output = Option<()>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<()> {
        let mut input = self.input;
        for index in 0..self.poses.len() {
            self.pose::<L>(index, input)?;
            input = input.get(self.plan.per_record::<W>()..)?;
        }
        Some(())
    }
}

impl<W: Word, const VIXEN: bool> Decode<'_, W, VIXEN> {
    #[inline(always)]
    fn pose<L: Lanes>(&self, index: usize, input: &[W]) -> Option<()> {
        let plan = self.plan;
        let (count, packed) = if !W::PACKED {
            (*cast_slice(input).first()?, [0; SLOTS])
        } else if let Some(window) = cast_slice::<W, u8>(input).first_chunk::<{ REACH + 8 }>() {
            (u32::from(window[0]), split(plan, window))
        } else {
            let mut spare: Window = [0; _];
            let record = cast_slice(input).get(..plan.bytes)?;
            spare.get_mut(..record.len())?.copy_from_slice(record);
            (u32::from(spare[0]), split(plan, &spare))
        };
        let count = count.min(plan.slots as u32);
        self.poses.part(0).set(index, count);

        let rotations = self.poses.array::<Quat>(index, ROTATIONS_AT);
        let used = (count as usize).min(SLOTS);
        for first in (0..used).step_by(L::WIDTH) {
            let precision = plan.precision::<L>(first, VIXEN)?;
            let (bits, top) = (precision.bits, precision.half + precision.half + L::splat_u32(1));
            let levels = if W::PACKED {
                let slot = L::load(packed.get(first..)?);
                let a = L::shr(slot, 2);
                let b = L::shr_each(a, bits);
                [slot & L::splat_u32(3), a & top, b & top, L::shr_each(b, bits) & top]
            } else {
                let levels: &[u32] = cast_slice(input);
                let slots = levels.get(1 + 4 * first..=4 * plan.slots)?.as_chunks().0;
                let [dropped, a, b, c] = L::load_word_rows(
                    #[inline(always)]
                    |lane| slots.get(lane).copied().unwrap_or_default(),
                );
                let dropped = L::min_u32(dropped, L::splat_u32(3));
                [dropped, L::min_u32(a, top), L::min_u32(b, top), L::min_u32(c, top)]
            };
            RowsMut::<L, _>::new(rotations, first)?.store_words::<0>(precision.dequantize(levels));
        }
        for slot in used..SLOTS {
            rotations.set(slot, Quat::IDENTITY);
        }
        Some(())
    }
}
