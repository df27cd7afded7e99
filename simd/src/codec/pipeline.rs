//! Takes blocks of records through a kernel's stages, a run of blocks at a time.
//!
//! A rotation waits about 30 cycles for each square root and division. In a single loop, all that
//! depends on them waits too, and fills the processor's scheduler before it can look ahead to the
//! next block. A short loop for each stage keeps several blocks in flight. One lane takes each
//! block straight through, which suits a microcontroller and its stack.

use heapless::Vec;

use crate::lanes::Lanes;

/// The most blocks in a run. What lies between the stages stays in the nearest cache.
pub(super) const RUN: usize = if cfg!(wide_backend) { 16 } else { 1 };

/// Takes blocks `0..count` through the stages, which must be `#[inline(always)]` closures. One
/// that gives `None` ends the work. With several lanes, `count` is [`RUN`] at most.
#[inline(always)]
pub(super) fn in_stages<L: Lanes, Started: Copy, Advanced: Copy>(
    count: usize,
    mut start: impl FnMut(usize) -> Option<Started>,
    mut advance: impl FnMut(usize, Started) -> Option<Advanced>,
    mut finish: impl FnMut(usize, Started, Advanced) -> Option<()>,
) -> Option<()> {
    if const { L::WIDTH == 1 } {
        for block in 0..count {
            let started = start(block)?;
            finish(block, started, advance(block, started)?)?;
        }
        return Some(());
    }
    let (mut started, mut advanced) = (Vec::<_, RUN>::new(), Vec::<_, RUN>::new());
    for block in 0..count.min(RUN) {
        started.push(start(block)?).ok()?;
    }
    for (block, &started) in started.iter().enumerate() {
        advanced.push(advance(block, started)?).ok()?;
    }
    for (block, (&started, &advanced)) in started.iter().zip(&advanced).enumerate() {
        finish(block, started, advanced)?;
    }
    Some(())
}

/// As [`in_stages`], for a `start` that changes nothing and hands on many vectors. AVX-512 takes
/// longer to store those than to wait, so there each block is started while the last is finished.
#[inline(always)]
pub(super) fn overlapped<L: Lanes, Started: Copy, Advanced: Copy>(
    count: usize,
    mut start: impl FnMut(usize) -> Option<Started>,
    mut advance: impl FnMut(usize, Started) -> Option<Advanced>,
    mut finish: impl FnMut(usize, Started, Advanced) -> Option<()>,
) -> Option<()> {
    if const { L::WIDTH < 16 } {
        return in_stages::<L, _, _>(count, start, advance, finish);
    }
    let (last, mut next) = (count.checked_sub(1)?, start(0)?);
    for block in 0..count {
        let started = core::mem::replace(&mut next, start(last.min(block + 1))?);
        finish(block, started, advance(block, started)?)?;
    }
    Some(())
}
