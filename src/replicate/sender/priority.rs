//! The order in which due slots go.
//!
//! Slots are named by gaps, which are short only in ascending order. So they are sorted, stably,
//! into classes a fifth or so apart, and each class goes as one ascending run.

use super::view::{Slot, flag};
use crate::replicate::interest::Interest;

/// Four classes for each doubling of weight times wait.
const WEIGHTED: usize = 4 * u32::BITS as usize;
/// Entities that go "always" take turns too, if even they do not fit.
const ALWAYS: usize = 16;
/// Removals go first of all: they are short, and they make room at the receiver.
const CLASSES: usize = WEIGHTED + ALWAYS + 1;

/// All that a slot's class depends on. If it is the same for all, there is nothing to sort.
#[inline(always)]
pub(super) const fn standing(slot: &Slot) -> u32 {
    if slot.has(flag::REMOVING) { 0 } else { (slot.waited as u32) << 16 | slot.weight as u32 }
}

/// 0 is the most urgent.
fn class(slot: &Slot) -> usize {
    let urgency = if slot.has(flag::REMOVING) {
        CLASSES - 1
    } else if slot.weight == Interest::ALWAYS {
        WEIGHTED + usize::from(slot.waited).min(ALWAYS - 1)
    } else {
        let priority = u32::from(slot.weight) * (u32::from(slot.waited) + 1);
        let doublings = (priority | 1).ilog2();
        (4 * doublings + (priority << (31 - doublings) >> 29 & 3)) as usize
    };
    CLASSES - 1 - urgency
}

/// A counting sort of `queue`, by way of `spare`.
#[inline(never)]
pub(super) fn sort(queue: &mut [u32], spare: &mut [u32], slots: &[Slot]) {
    let class_of = |index: u32| slots.get(index as usize).map_or(0, class);
    let mut starts = [0u32; CLASSES];
    for (&index, copy) in queue.iter().zip(&mut *spare) {
        *copy = index;
        if let Some(count) = starts.get_mut(class_of(index)) {
            *count += 1;
        }
    }
    starts.iter_mut().fold(0, |before, start| before + core::mem::replace(start, before));
    for &index in spare.iter().take(queue.len()) {
        if let Some(start) = starts.get_mut(class_of(index))
            && let Some(entry) = queue.get_mut(*start as usize)
        {
            *entry = index;
            *start += 1;
        }
    }
}
