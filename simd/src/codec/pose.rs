//! Poses: a slot to a lane, so that even a single character fills the vectors.

use core::mem::offset_of;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::pipeline::{three_stages, two_stages};
use super::range::{Grid, top_level};
use super::rotation::{Precision, RotationPlan, Unnormalized};
use super::tally::{Counter, Tally};
use super::wire::{Word, little_endian};
use crate::lanes::{Kernel, Lanes};
use crate::strided::{Rows, RowsMut};
use crate::{Backend, Pose, Quat, Strided, StridedMut};

const SLOTS: usize = Pose::SLOTS;
const COUNT_BITS: u32 = 8;
const ROTATIONS_AT: usize = offset_of!(Pose, rotations);

/// The constants for quantizing poses in one layout, an array for each so that they load as lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PosePlan {
    scale: [u32; SLOTS],
    step: [u32; SLOTS],
    bits: [u32; SLOTS],
    half: [u32; SLOTS],
    /// Where each slot starts in a packed record: in which byte, and at which of its bits.
    byte: [u8; SLOTS],
    bit: [u32; SLOTS],
    slots: usize,
    bytes: usize,
    grid: Grid,
}

impl PosePlan {
    /// The first `slots` slots are sent, with components of 10 `bits` at most.
    #[expect(clippy::indexing_slicing, reason = "a const fn has no `get`; the loop bounds it")]
    pub const fn new(bits: [u8; SLOTS], slots: usize, grid: Grid) -> Self {
        let slots = if matches!(slots, 1..SLOTS) { slots } else { SLOTS };
        let zeros = [0; SLOTS];
        let (scale, step, half, byte, bit) = (zeros, zeros, zeros, [0; SLOTS], zeros);
        let mut plan = Self { scale, step, bits: zeros, half, byte, bit, slots, bytes: 0, grid };
        let (mut slot, mut end) = (0, COUNT_BITS);
        while slot < SLOTS {
            let rotation = RotationPlan::new(if bits[slot] < 10 { bits[slot] } else { 10 }, grid);
            plan.scale[slot] = rotation.scale.to_bits();
            plan.step[slot] = rotation.step.to_bits();
            plan.bits[slot] = rotation.bits as u32;
            plan.half[slot] = top_level(rotation.bits as u32) / 2;
            (plan.byte[slot], plan.bit[slot]) = ((end / 8) as u8, end % 8);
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
        }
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

/// The pose and first slot of each block of slots.
#[inline(always)]
fn blocks<L: Lanes>(poses: usize, slots: usize) -> impl Iterator<Item = (usize, usize)> {
    let (mut pose, mut first) = (0, 0);
    core::iter::from_fn(move || {
        let block = (pose < poses).then_some((pose, first % SLOTS))?;
        (pose, first) =
            if first + L::WIDTH < slots { (pose, first + L::WIDTH) } else { (pose + 1, 0) };
        Some(block)
    })
}

/// Which of the slots from `first` on are among the first `count`.
#[inline(always)]
fn in_use<L: Lanes>(first: usize, count: u32) -> L::Mask {
    L::lt_i32(L::load(&[0, 1, 2, 3, 4, 5, 6, 7]), L::splat_u32(count.wrapping_sub(first as u32)))
}

/// A packed slot is moved as up to 16 bytes from the one that it starts in, whose index is reduced
/// modulo `REACH`. That changes no index, and spares a bounds check on each.
const REACH: usize = 128;
type Window = [u8; REACH + 16];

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
        let (size, slots) = (plan.per_record::<W>(), plan.slots);
        let out = out.get_mut(..size.saturating_mul(poses.len())).unwrap_or_default();
        let (mut tally, mut packed) = (Tally::CLEAN, [0; SLOTS]);
        two_stages::<L, _, _>(
            blocks::<L>(poses.len(), slots),
            #[inline(always)]
            |(pose, first)| {
                let rotations = Rows::<L, Quat>::new(poses.array(pose, ROTATIONS_AT), first)?;
                Some(Unnormalized::<L>::measure(rotations.load_words::<0>()))
            },
            #[inline(always)]
            |(pose, first), rotation| {
                let given = poses.part::<u32>(0).get(pose)?;
                let count = given.min(slots as u32);
                let (precision, used) =
                    (plan.precision::<L>(first, VIXEN)?, in_use::<L>(first, count));
                let counter = &mut Counter { tally: &mut tally, lanes: L::bitmask(used) };
                let [dropped, a, b, c] = precision.quantize(rotation, counter);

                let (used, bits) = (L::mask_to_u32(used), precision.bits);
                let out = out.get_mut(pose.wrapping_mul(size)..)?;
                if W::PACKED {
                    let components = a | L::shl_each(b | L::shl_each(c, bits), bits);
                    L::store((dropped | L::shl(components, 2)) & used, packed.get_mut(first..)?);
                } else {
                    let levels = [dropped & used, a & used, b & used, c & used];
                    store_levels::<L>(levels, cast_slice_mut(out).get_mut(1 + 4 * first..size)?);
                }
                if first + L::WIDTH < slots {
                    return Some(());
                }
                tally.clamped = tally.clamped.saturating_add(u32::from(count != given));
                if W::PACKED {
                    write_packed(plan, count, &packed, cast_slice_mut(out))
                } else {
                    cast_slice_mut(out).first_mut().map(|level| *level = count)
                }
            },
        );
        tally
    }
}

/// Writes as many lanes as `out` has room for.
#[inline(always)]
fn store_levels<L: Lanes>(levels: [L::U32; 4], out: &mut [u32]) {
    if let Some(rows) = RowsMut::<L, [u32; 4]>::within(out, 0, 4) {
        return rows.store_words::<0>(levels);
    }
    let slots = out.as_chunks_mut().0;
    L::store_word_rows(
        levels,
        #[inline(always)]
        |lane, row| slots.get_mut(lane).into_iter().for_each(|slot| *slot = row),
    );
}

/// Lays the count and the slots end to end at the front of `out`, and may spoil what follows.
#[inline(always)]
fn write_packed(plan: &PosePlan, count: u32, slots: &[u32; SLOTS], out: &mut [u8]) -> Option<()> {
    let mut spare = None;
    let window: &mut Window = match out.first_chunk_mut() {
        Some(window) => window,
        None => spare.insert([0; _]),
    };
    window[0] = count as u8;
    let (mut pending, mut previous) = (0u64, 1);
    for ((&slot, &byte), &bit) in slots.iter().zip(&plan.byte).zip(&plan.bit).take(plan.slots) {
        let written = 8 * u32::from(byte.wrapping_sub(previous));
        pending = pending.wrapping_shr(written) | u64::from(slot).wrapping_shl(bit);
        *window.get_mut(usize::from(byte) % REACH..)?.first_chunk_mut()? = pending.to_le_bytes();
        previous = byte;
    }
    if let Some(spare) = &spare {
        out.get_mut(..plan.bytes)?.copy_from_slice(spare.get(..plan.bytes)?);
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
        let (size, slots) = (plan.per_record::<W>(), plan.slots);
        let mut spare: Window = [0; _];
        three_stages::<L, _, _, _>(
            blocks::<L>(poses.len(), slots),
            #[inline(always)]
            |(pose, first)| {
                let input = input.get(pose.wrapping_mul(size)..)?;
                let precision = plan.precision::<L>(first, VIXEN)?;
                let (count, levels) = if W::PACKED {
                    let input = cast_slice(input);
                    if input.len() < spare.len() && first == 0 {
                        spare.get_mut(..input.len())?.copy_from_slice(input);
                    }
                    let window = input.first_chunk().unwrap_or(&spare);
                    (window[0].into(), read_packed(plan, &precision, window, first)?)
                } else {
                    let input = cast_slice(input);
                    (*input.first()?, load_levels(&precision, input.get(1 + 4 * first..size)?))
                };
                poses.part(0).set(pose, count.min(slots as u32));
                Some(precision.restore(levels))
            },
            #[inline(always)]
            |restored| restored.measure(),
            #[inline(always)]
            |(pose, first), rotation| {
                let rotations = poses.array::<Quat>(pose, ROTATIONS_AT);
                RowsMut::<L, _>::new(rotations, first)?.store_words::<0>(rotation.normalize());
                if first + L::WIDTH >= slots {
                    let count: u32 = poses.as_read().part(0).get(pose)?;
                    (count as usize..SLOTS).for_each(|slot| rotations.set(slot, Quat::IDENTITY));
                }
                Some(())
            },
        );
    }
}

/// The levels of the slots from `first` on.
#[inline(always)]
fn read_packed<L: Lanes>(
    plan: &PosePlan,
    precision: &Precision<L>,
    window: &Window,
    first: usize,
) -> Option<[L::U32; 4]> {
    let bytes = plan.byte.get(first..)?.get(..L::WIDTH)?;
    let [low, high, ..] = L::load_word_rows(
        #[inline(always)]
        |lane| {
            let byte = bytes.get(lane).map_or(0, |&byte| usize::from(byte) % REACH);
            let row = window.get(byte..).and_then(<[u8]>::first_chunk::<16>);
            cast(row.copied().unwrap_or_default())
        },
    );
    let (bit, bits) = (L::load(plan.bit.get(first..)?), precision.bits);
    let (low, high) = (little_endian::<L>(low), little_endian::<L>(high));
    let slot = L::shr_each(low, bit) | L::shl_each(high + high, L::splat_u32(31) - bit);

    let (a, top) = (L::shr(slot, 2), precision.top());
    let b = L::shr_each(a, bits);
    Some([slot & L::splat_u32(3), a & top, b & top, L::shr_each(b, bits) & top])
}

/// Reads as many lanes as `input` has.
#[inline(always)]
fn load_levels<L: Lanes>(precision: &Precision<L>, input: &[u32]) -> [L::U32; 4] {
    let [dropped, a, b, c] = match Rows::<L, [u32; 4]>::within(input, 0, 4) {
        Some(rows) => rows.load_words::<0>(),
        None => L::load_word_rows(
            #[inline(always)]
            |lane| input.as_chunks().0.get(lane).copied().unwrap_or_default(),
        ),
    };
    let (dropped, top) = (L::min_u32(dropped, L::splat_u32(3)), precision.top());
    [dropped, L::min_u32(a, top), L::min_u32(b, top), L::min_u32(c, top)]
}
