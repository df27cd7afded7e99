//! Sets of slots, 32 to a word. Replication's bookkeeping works on whole words where it can.

use core::ops::Range;

/// The slots of a word.
pub(super) const WORD: usize = u32::BITS as usize;

/// The words that hold a bit for each of `slots`.
pub(super) const fn words_of(slots: usize) -> usize {
    slots.div_ceil(WORD)
}

/// A slot's word, and its bit there.
#[inline(always)]
pub(super) const fn locate(slot: usize) -> (usize, u32) {
    (slot / WORD, 1 << (slot % WORD))
}

/// The lowest `count` bits.
#[inline(always)]
pub(super) const fn lowest(count: usize) -> u32 {
    !u32::MAX.unbounded_shl(count as u32)
}

/// The indices of the bits that are set, from the lowest.
#[inline(always)]
pub(super) const fn ones(bits: u32) -> Ones {
    Ones(bits)
}

pub(super) struct Ones(u32);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize % WORD)?;
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}

/// The lowest run of ones in `bits`.
#[inline(always)]
const fn first_run(bits: u32) -> Range<usize> {
    let start = bits.trailing_zeros();
    start as usize..(start + bits.unbounded_shr(start).trailing_ones()) as usize
}

/// The runs of ones in `bits`, from the lowest.
#[inline(always)]
pub(super) fn runs(mut bits: u32) -> impl Iterator<Item = Range<usize>> {
    core::iter::from_fn(move || {
        let run = (bits != 0).then(|| first_run(bits))?;
        bits &= !lowest(run.end);
        Some(run)
    })
}

/// The words that `slots` reach into, each with their bits there.
#[inline(always)]
pub(super) fn words_in(slots: Range<usize>) -> impl Iterator<Item = (usize, u32)> {
    let (first, last) = (slots.start / WORD, slots.end.wrapping_sub(1) / WORD);
    let (head, tail) =
        (u32::MAX << (slots.start % WORD), u32::MAX >> (slots.end.wrapping_neg() % WORD));
    (first..words_of(slots.end)).map(move |word| {
        (
            word,
            if word == first { head } else { u32::MAX }
                & if word == last { tail } else { u32::MAX },
        )
    })
}
